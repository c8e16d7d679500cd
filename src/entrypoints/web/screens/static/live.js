// How the parts of a page that htmx fetches behave.

import { toast } from "./api.js";

const OFFLINE = "Não foi possível atualizar a página. O que você vê pode estar desatualizado.";
const announced = () => document.querySelector("[data-announce]")?.textContent.trim();
const isPoll = ({ detail }) => detail.requestConfig.elt.id === "live";
let lastReply;
let lastAnnounced = announced();

document.addEventListener("htmx:beforeRequest", (event) => {
  if (isPoll(event) && document.hidden) event.preventDefault();
});

document.addEventListener("htmx:beforeSwap", (event) => {
  const { xhr } = event.detail;
  // The session or the link has ended: the whole page says so.
  if (new URL(xhr.responseURL).pathname === "/entrar" || (isPoll(event) && xhr.status === 404)) {
    event.detail.shouldSwap = false;
    location.reload();
  } else if (xhr.status === 200) {
    if (document.getElementById("toast").textContent === OFFLINE) toast("");
    // A swap would take away what is being read, selected or typed.
    if (isPoll(event) && (xhr.response === lastReply || document.querySelector("dialog[open]"))) {
      event.detail.shouldSwap = false;
    } else {
      lastReply = xhr.response;
    }
  }
});

// For who listens to the page, or has scrolled away from its top.
document.addEventListener("htmx:afterSettle", () => {
  if (announced() !== lastAnnounced) toast((lastAnnounced = announced()));
});

for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(failure, () => toast(OFFLINE, 0));
}
