// Signs in with Firebase's REST API, and hands the ID token to the service.

import { whileBusy } from "./api.js";

const [form, email, password, refusal] = ["firebase", "email", "password", "refusal"].map((id) =>
  document.getElementById(id),
);
const WRONG = "E-mail ou senha incorretos.";
const REASONS = {
  INVALID_LOGIN_CREDENTIALS: WRONG,
  INVALID_PASSWORD: WRONG,
  INVALID_EMAIL: WRONG,
  EMAIL_NOT_FOUND: WRONG,
  USER_DISABLED: "Esta conta foi desativada. Fale com um administrador.",
  TOO_MANY_ATTEMPTS_TRY_LATER: "Foram muitas tentativas. Espere alguns minutos e tente de novo.",
};

async function accounts(method, body) {
  const address = `${form.dataset.host}/v1/accounts:${method}?key=${encodeURIComponent(form.dataset.key)}`;
  const headers = { "Content-Type": "application/json", "X-Firebase-Locale": "pt-BR" };
  const reply = await fetch(address, { method: "POST", headers, body: JSON.stringify(body) })
    .then((response) => response.json())
    .catch(() => ({ error: { message: "" } }));
  if (!reply.error) return reply;
  throw new Error(REASONS[reply.error.message.split(" ")[0]] ?? "Não foi possível entrar agora. Tente de novo.");
}

async function signIn() {
  const credentials = { email: email.value, password: password.value, returnSecureToken: true };
  const { idToken } = await accounts("signInWithPassword", credentials);
  const { users } = await accounts("lookup", { idToken });
  if (!users[0].emailVerified) {
    await accounts("sendOobCode", { requestType: "VERIFY_EMAIL", idToken });
    throw new Error("Falta confirmar o seu e-mail. Abra o link que acabamos de enviar, e entre de novo.");
  }
  form.idToken.value = idToken;
  form.submit();
}

async function resetPassword() {
  if (!email.reportValidity()) return;
  await accounts("sendOobCode", { requestType: "PASSWORD_RESET", email: email.value });
  refusal.textContent = "Se este e-mail tem uma conta, enviamos a ele um link para criar outra senha.";
}

const attempt = (button, work) => whileBusy(button, work).catch((error) => (refusal.textContent = error.message));

form.addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(event.submitter, signIn);
});
document.getElementById("forgot").addEventListener("click", ({ target }) => attempt(target, resetPassword));
