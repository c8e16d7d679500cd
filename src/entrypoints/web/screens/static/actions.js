// A form with `data-route="METHOD /path"` sends its fields, over `data-body`, to that route of the API as JSON.

import { call, finish, toast, whileBusy } from "./api.js";

async function bodyOf(form) {
  const body = JSON.parse(form.dataset.body ?? "{}");
  for (const field of form.querySelectorAll("[name]")) {
    if (field.type === "checkbox") body[field.name].push(...(field.checked ? [field.value] : []));
    else if (field.type === "file") body[field.name] = await field.files[0].text();
    else body[field.name] = field.type === "number" ? field.valueAsNumber : field.value;
  }
  return body;
}

function reveal(form, secret) {
  const dialog = form.closest("dialog");
  const field = dialog.querySelector(".secret input");
  form.hidden = true;
  dialog.querySelector(".secret").hidden = false;
  field.value = secret;
  field.focus();
  field.select();
  dialog.addEventListener("close", () => location.reload());
}

async function submit(form) {
  const refusal = form.querySelector(".refusal");
  refusal?.replaceChildren();
  try {
    const reply = await call(...form.dataset.route.split(" "), await bodyOf(form));
    if (form.dataset.reveal) reveal(form, reply[form.dataset.reveal]);
    else finish(form.dataset.done.replace(/\{(\w+)\}/, (_, name) => reply[name].toLocaleString("pt-BR")));
  } catch (error) {
    if (refusal) refusal.textContent = error.message;
    else toast(error.message);
  }
}

document.addEventListener("submit", (event) => {
  if (!event.target.dataset.route) return;
  event.preventDefault();
  whileBusy(event.submitter, () => submit(event.target));
});

document.addEventListener("click", ({ target }) => {
  target.closest("[data-opens]")?.nextElementSibling.showModal();
  target.closest("[data-closes]")?.closest("dialog").close();
  if (target.closest("[data-copies]")) {
    // Unlike `navigator.clipboard`, this also works over plain HTTP on an office's network.
    target.closest(".secret").querySelector("input").select();
    target.textContent = document.execCommand("copy") ? "Copiado" : "Use Ctrl+C";
  }
});
