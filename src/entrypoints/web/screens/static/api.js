// Calls to the service's API, and how their outcome is told.

export const csrf = { "X-CSRF-Token": document.querySelector("meta[name=csrf]").content };

/** Its message is for the person. `status` is 0 when there was no reply. */
export class Refusal extends Error {
  constructor(status, body = "") {
    let problem = {};
    try {
      problem = JSON.parse(body);
    } catch {
      // A gateway's own error page.
    }
    const known = {
      0: "Sem conexão com o sistema. Confira a internet e tente de novo.",
      401: "A sua sessão terminou. Recarregue a página e entre de novo.",
    };
    super(known[status] ?? problem.detail ?? "O sistema não respondeu como deveria. Tente de novo em instantes.");
    this.status = status;
    this.files = problem.arquivos ?? [];
  }
}

export async function call(method, address, body) {
  let reply, text;
  try {
    const headers = { ...csrf, "Content-Type": "application/json" };
    reply = await fetch(address, { method, headers, body: JSON.stringify(body) });
    text = await reply.text();
  } catch {
    throw new Refusal(0);
  }
  if (!reply.ok) throw new Refusal(reply.status, text);
  return text ? JSON.parse(text) : {};
}

/** Runs `work` once, however often the button is pressed meanwhile. */
export async function whileBusy(button, work) {
  if (button.ariaBusy) return;
  button.ariaBusy = "true";
  try {
    await work();
  } finally {
    button.ariaBusy = null;
  }
}

export function fill(list, lines) {
  list.replaceChildren(...lines.map((line) => Object.assign(document.createElement("li"), { textContent: line })));
}

/** What this tab remembers through a reload. A browser may forbid it, and then `put` says false. */
export const memory = {
  get(key) {
    try {
      return JSON.parse(sessionStorage.getItem(key));
    } catch {
      return null;
    }
  },
  put(key, value) {
    try {
      if (value === null) sessionStorage.removeItem(key);
      else sessionStorage.setItem(key, JSON.stringify(value));
      return true;
    } catch {
      return false;
    }
  },
};

let fading;

export function toast(text, seconds = 6) {
  const place = document.getElementById("toast");
  place.textContent = text;
  clearTimeout(fading);
  if (seconds) fading = setTimeout(() => (place.textContent = ""), seconds * 1000);
}

/** Loads a page, this one by default, and says there what was done. */
export function finish(done, address) {
  memory.put("done", done);
  if (address) location.assign(address);
  else location.reload();
}

toast(memory.get("done") ?? "");
memory.put("done", null);
