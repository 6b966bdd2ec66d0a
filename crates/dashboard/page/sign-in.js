// Asks for the caller's Kubernetes token.

import { byId, h } from "./dom.js";
import { hasToken, readSession, setToken } from "./server.js";

/** @param {string | null} token */
function startOver(token) {
  setToken(token);
  location.reload();
}

export function offerSignOut() {
  byId("sign-out").hidden = false;
  byId("sign-out").addEventListener("click", () => startOver(null));
}

/**
 * @param {boolean} hasKey
 * @param {string} [problem]
 */
export function showSignIn(hasKey, problem) {
  const pattern = "\\s*[!-~]+\\s*";
  const field = h("input", { id: "token", type: "password", required: true, autocomplete: "off", pattern });
  const form = h("form", { class: "panel sign-in" },
    h("h1", {}, "Sign in"),
    h("p", { class: "soft" }, "The dashboard acts with your Kubernetes token, so you see and change only what your roles allow. The token stays in this tab."),
    hasKey && h("p", { class: "soft" }, "If you started this dashboard, you can give the key that it printed instead."),
    problem && h("p", { class: "callout failing", role: "alert" }, problem),
    !isSecureContext && h("p", { class: "callout person" }, "This connection is not encrypted. Others on the network can read the token."),
    h("label", {}, "Token", field),
    h("p", { class: "soft small" }, "For a service account: ", h("code", {}, "kubectl create token NAME")),
    h("button", { class: "primary" }, "Sign in"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    startOver(field.value.trim());
  });
  byId("link").hidden = byId("sign-out").hidden = true;
  byId("view").replaceChildren(form);
  field.focus();
}

/**
 * After a 401. False if the dashboard uses credentials of its own, and it is those that the cluster refuses.
 * @param {string} problem
 */
export async function askForToken(problem) {
  const hadToken = hasToken();
  setToken(null);
  // The dashboard may have been restarted with other flags.
  const session = await readSession().catch(() => null);
  if (!hadToken && !session?.needsToken) return false;
  /** @type {HTMLDialogElement} */ (byId("dialog")).close();
  byId("outage").hidden = true;
  showSignIn(session?.hasKey ?? false, hadToken ? `The cluster did not accept the token: ${problem}` : undefined);
  return true;
}
