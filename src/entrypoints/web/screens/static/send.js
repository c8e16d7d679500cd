// Packs the chosen files, shows their dry run, and sends the very same bytes.

import { Refusal, csrf, fill, finish, whileBusy } from "./api.js";

const [input, drop, progress, refused, rehearsal] = ["files", "drop", "progress", "refused", "rehearsal"].map((id) =>
  document.getElementById(id),
);
let packed;
let request;
let choices = 0;

/** A copy: a workbook that is saved again after the dry run is not what was checked. */
async function pack(files) {
  const limit = Number(input.dataset.maxBytes);
  if (files.reduce((sum, file) => sum + file.size, 0) > limit) {
    throw new Error(`Os arquivos passam de ${limit / 2 ** 20} MB. Divida-os em envios menores.`);
  }
  if (files.length > 1 && files.some((file) => /\.zip$/i.test(file.name))) {
    throw new Error("Um .zip vai sozinho. Escolha só ele, ou só as planilhas.");
  }
  const contents = await Promise.all(files.map((file) => file.arrayBuffer())).catch(() => {
    throw new Error("Não foi possível ler o que foi escolhido. Escolha os arquivos, e não a pasta, e tente de novo.");
  });
  if (files.length === 1) return new File(contents, files[0].name);
  // Their times order the lote, and a zip has none before 1980. The folders let two files have one name.
  const entries = files.map((file, index) => [
    `${index}/${file.name}`,
    [new Uint8Array(contents[index]), { level: 0, mtime: Math.max(file.lastModified, Date.UTC(1980, 0, 2)) }],
  ]);
  return new File([fflate.zipSync(Object.fromEntries(entries))], "planilhas.zip");
}

/** By XMLHttpRequest, for `fetch` tells nothing of an upload's progress. */
function post(address, waiting) {
  const [text, bar] = progress.querySelectorAll("span, progress");
  const body = new FormData();
  body.append("arquivo", packed);
  const own = (request = new XMLHttpRequest());
  own.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
  own.upload.onload = () => {
    text.textContent = waiting;
    bar.removeAttribute("value");
  };
  text.textContent = "Transferindo os arquivos…";
  bar.value = 0;
  refused.hidden = true;
  progress.hidden = false;
  progress.scrollIntoView({ block: "nearest" });
  return new Promise((resolve, reject) => {
    own.onload = own.onerror = () => {
      progress.hidden = true;
      if (own.status >= 200 && own.status < 300) resolve(own.response);
      else reject(new Refusal(own.status, own.response));
    };
    own.open("POST", address);
    for (const header of Object.entries(csrf)) own.setRequestHeader(...header);
    own.send(body);
  });
}

function refuse({ message, files = [] }) {
  const faults = files.map((file) => `${file.nomeArquivo}: ${file.motivo}`);
  const named = faults.includes(message);
  refused.querySelector("strong").textContent = named ? "Um arquivo foi recusado, e nada foi enviado." : message;
  fill(refused.querySelector("ul"), faults);
  refused.hidden = false;
  refused.scrollIntoView({ block: "nearest" });
}

async function check(files) {
  if (!files.length || rehearsal.querySelector("[aria-busy]")) return;
  const choice = ++choices;
  request?.abort();
  progress.hidden = true;
  rehearsal.replaceChildren();
  const file = await pack(files);
  if (choice !== choices) return;
  packed = file;
  rehearsal.innerHTML = await post("/enviar/conferir", "Conferindo cada célula…");
  rehearsal.querySelector("h2").focus();
}

async function send() {
  const { lote } = JSON.parse(await post("/api/xls/processar", "Guardando as planilhas…"));
  finish("Planilhas recebidas.", `/lotes/${lote}`);
}

input.addEventListener("change", () => {
  check([...input.files]).catch(refuse);
  input.value = ""; // So that the same file can be chosen again, once it is corrected.
});

rehearsal.addEventListener("click", ({ target }) => {
  const button = target.closest("#send");
  if (button) whileBusy(button, send).catch(refuse);
});

// Anywhere on the page: a file that missed the box would be opened by the browser instead.
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    event.preventDefault();
    drop.classList.toggle("over", type === "dragover");
    if (type === "drop") check([...event.dataTransfer.files]).catch(refuse);
  });
}
