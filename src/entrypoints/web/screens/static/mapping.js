// The editor of a mapping. A textarea's `defaultValue` is what is saved, so the draft is what differs from it.

import { call, fill, finish, memory, whileBusy } from "./api.js";

const form = document.getElementById("mapping");
const conflict = document.getElementById("conflict");
const note = document.getElementById("draft");
const refusal = form.querySelector(".refusal");
const { address, upload } = form.dataset;
const rows = [...form.querySelectorAll("[data-column]")].map((row) => ({
  ...row.dataset,
  text: row.querySelector("textarea"),
  choice: row.querySelector("select"),
}));
let revisao = Number(form.dataset.revisao);
let newer;

const lines = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);
const edited = () => rows.filter(({ text }) => text.value !== text.defaultValue);
const savedIn = (mapping, row) => mapping.colunas[row.column]?.join("\n") ?? row.standard;

function remember() {
  const edits = Object.fromEntries(edited().map((row) => [row.column, row.text.value]));
  const justificativa = form.justificativa.value;
  const dirty = edited().length > 0 || justificativa !== "";
  const kept = memory.put(address, dirty ? { revisao, edits, justificativa } : null);
  if (!kept) note.textContent = "Este navegador não deixa guardar o rascunho: salve antes de sair da página.";
  else note.textContent = dirty ? "Rascunho guardado nesta aba, ainda não salvo." : "";
}

/** A row's list shows the sheet's header that its text accepts. */
function follow(row) {
  row.text.rows = row.text.value.split("\n").length;
  if (!row.choice) return;
  const [accepted, options] = [lines(row.text.value), [...row.choice.options]];
  const chosen = options.find((option) => option.defaultSelected && row.text.value.includes(row.text.defaultValue));
  row.choice.value = row.chosen = (options.findLast((option) => accepted.includes(option.value)) ?? chosen)?.value ?? "";
}

/** The header is added to those accepted, so the sheets that load today still will. */
function choose(row) {
  const saved = lines(row.text.defaultValue);
  const others = lines(row.text.value).filter((line) => line !== row.chosen || saved.includes(line));
  row.chosen = row.choice.value;
  row.text.value = [...new Set([...others, ...lines(row.chosen)])].join("\n");
  row.text.rows = row.text.value.split("\n").length;
}

async function showConflict() {
  newer = await call("GET", address);
  const differing = rows.filter((row) => savedIn(newer, row) !== row.text.value);
  fill(conflict.querySelector("ul"), differing.map((row) => `${row.name}: ${lines(savedIn(newer, row)).join(", ")}`));
  conflict.hidden = false;
  conflict.focus();
}

function keepOnTop() {
  const own = edited();
  for (const row of rows) {
    const value = own.includes(row) ? row.text.value : savedIn(newer, row);
    row.text.defaultValue = savedIn(newer, row);
    row.text.value = value;
    follow(row);
  }
  revisao = newer.revisao;
  conflict.hidden = true;
  remember();
  note.textContent = `A sua edição está agora sobre a revisão ${revisao}. Confira e salve.`;
  form.querySelector("button:not([type])").focus();
}

async function save() {
  const mapped = rows.filter((row) => !["", row.standard].includes(lines(row.text.value).join("\n")));
  const colunas = Object.fromEntries(mapped.map((row) => [row.column, lines(row.text.value)]));
  refusal.replaceChildren();
  try {
    await call("PUT", address, { revisao, colunas, justificativa: form.justificativa.value });
  } catch (error) {
    if (error.status === 409) return showConflict();
    throw error;
  }
  memory.put(address, null);
  if (!upload) return finish("Mapeamento salvo.");
  const outcome = await call("POST", `/api/comercial/processamentos/${upload}/reprocessar`).then(
    () => "A planilha voltou para a fila.",
    (error) => error.message,
  );
  finish(`Mapeamento salvo. ${outcome}`, `/processamentos/${upload}`);
}

/** The API names tipos and columns as programs know them. What it quotes is the person's own. */
function refuse({ message }) {
  const label = (word) => rows.find((row) => row.column === word)?.name ?? word;
  refusal.textContent = message.replace(/"[^"]*"|\b[A-Z][A-Z\d_]+: |\w+(\.\w+)?/g, (word) =>
    word.endsWith(": ") ? "" : label(word),
  );
}

const draft = memory.get(address);
if (draft) {
  for (const row of rows) row.text.value = draft.edits[row.column] ?? row.text.value;
  form.justificativa.value = draft.justificativa;
  if (draft.revisao !== revisao && edited().length) {
    revisao = draft.revisao;
    showConflict().catch(refuse);
  }
}
for (const row of rows) {
  follow(row);
  row.text.addEventListener("input", () => follow(row));
  row.choice?.addEventListener("input", () => choose(row));
}
remember();

form.addEventListener("input", remember);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  whileBusy(event.submitter, save).catch(refuse);
});
form.addEventListener("click", ({ target }) => {
  if (target.id === "keep") keepOnTop();
  if ("discards" in target.dataset) {
    memory.put(address, null);
    finish("Edição descartada.");
  }
});
