// How the parts of a page that htmx fetches behave.

import { toast } from "./api.js";

const OFFLINE = "Não foi possível atualizar a página. O que você vê pode estar desatualizado.";
const announced = () => document.querySelector("[data-announce]")?.textContent.trim();
const isPoll = ({ detail }) => detail.ctx.sourceElement.id === "live";
let lastReply;
let lastAnnounced = announced();

document.addEventListener("htmx:before:request", (event) => {
  if (isPoll(event) && document.hidden) event.preventDefault();
});

// Preventing this event keeps the reply out of the page.
document.addEventListener("htmx:after:request", (event) => {
  const { response, text } = event.detail.ctx;
  // The session or the link has ended: the whole page says so.
  if (new URL(response.raw.url).pathname === "/entrar" || (isPoll(event) && response.status === 404)) {
    event.preventDefault();
    location.reload();
  } else if (response.status !== 200) {
    event.preventDefault();
    toast(OFFLINE, 0);
  } else {
    if (document.getElementById("toast").textContent === OFFLINE) toast("");
    // A swap would take away what is being read, selected or typed.
    if (isPoll(event) && (text === lastReply || document.querySelector("dialog[open]"))) event.preventDefault();
    else lastReply = text;
  }
});

// For who listens to the page, or has scrolled away from its top.
document.addEventListener("htmx:after:swap", () => {
  if (announced() !== lastAnnounced) toast((lastAnnounced = announced()));
});

document.addEventListener("htmx:error", () => toast(OFFLINE, 0));

// With a history entry of its own, Back from a search would change the address and keep the filtered page.
document.querySelector(".skip")?.addEventListener("click", (event) => {
  event.preventDefault();
  document.querySelector("main").focus();
});
