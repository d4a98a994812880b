// The buttons that act, and the token that they need.
import { inWords, post, Refusal } from "./api.js";
import { byId, fill, find } from "./dom.js";

const dialog = find("#token-dialog", HTMLDialogElement);
const pause = find("#pause", HTMLButtonElement);
const approve = find("#approve", HTMLButtonElement);
const reject = find("#reject", HTMLButtonElement);

/** @type {State | undefined} */
let state;
/** A decision is always on the plan that the reader sees, even if the daemon has a newer one. */
let shownPlan = "";
let isBusy = false;

/** Returns the token, or an empty text if the reader cancels. */
async function askForToken() {
  const field = find("#token", HTMLInputElement);
  field.value = dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  if (dialog.returnValue !== "go") return "";
  sessionStorage.setItem("token", field.value.trim());
  sessionStorage.setItem("by", find("#by", HTMLInputElement).value.trim());
  return field.value.trim();
}

/** @param {Parameters<typeof post>[0]} route */
async function send(route) {
  const id = shownPlan;
  const token = state?.demo_token || sessionStorage.getItem("token") || (await askForToken());
  if (!token || isBusy) return;
  isBusy = true;
  try {
    await post(route, token, { id, by: sessionStorage.getItem("by") ?? "" });
    fill(byId("order-error"));
  } catch (error) {
    // A token that no header can hold fails before it is sent.
    const isWrongToken = (error instanceof Refusal && error.status === 401) || /[^ -~]/.test(token);
    if (isWrongToken) sessionStorage.removeItem("token");
    const cause = isWrongToken ? "That is not the token in --approve-token-file. Try again." : inWords(error);
    fill(byId("order-error"), `Could not ${route}. ${cause}`);
  } finally {
    isBusy = false;
  }
}

/**
 * @param {State | undefined} present It is undefined while the daemon does not answer.
 * @param {string} plan
 */
export function offerOrders(present, plan) {
  state = present;
  shownPlan = plan;
  pause.hidden = !present?.takes_orders || present.mode === "observe";
  fill(pause, present?.role === "paused" ? "Resume" : "Pause");
  byId("decide").hidden = !present?.takes_orders || present.approval?.id !== plan || present.approval.decision !== "";
}

approve.addEventListener("click", () => send("approve"));
reject.addEventListener("click", () => send("reject"));
pause.addEventListener("click", () => send(state?.role === "paused" ? "resume" : "pause"));
