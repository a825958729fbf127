// The one message under a widget's view, which says why a button did not do what it says.

import { type Child, h } from "./dom.ts";
import { headline, reason } from "./failure.ts";
import { sendMessage } from "./model.ts";
import type { Outcome } from "./outcome.ts";
import { notice, redraw } from "./screen.ts";

type Alert = () => Child;

/** Draws the message, if there is one. */
export let drawAlert: Alert | undefined;

/** Shows a message until the next action, or until `clearAlert`. */
export function showAlert(title: string, text: string): void {
  drawAlert = () => notice(title, text);
}

export function waitingNotice(): Child {
  return notice("Still waiting for an answer", "");
}

/** Explains a button that has been busy for long, during which no other action runs. */
export function showWaiting(): void {
  drawAlert = waitingNotice;
  redraw();
}

/** Removes the message, or only the given one. Call it when the user moves on, or the cause has gone. */
export function clearAlert(alert = drawAlert): void {
  if (alert === drawAlert) drawAlert = undefined;
}

/**
 * Explains a call that brought no data, and offers to send its request to the chat instead.
 * `title` is called on each redraw, as a look-up may change what is known.
 */
export function showFailure(outcome: Outcome<unknown>, inChat: string, title = () => headline(outcome)): Alert {
  let chat: "sent" | "failed" | undefined;

  async function continueInChat(): Promise<void> {
    chat = "sent";
    redraw();
    if (!(await sendMessage(inChat))) chat = "failed";
    redraw();
  }

  drawAlert = () => {
    if (outcome.status === "ok") return notice("", outcome.text);
    if (chat === "sent") return notice("Sent to the chat", `“${inChat}”`);
    const advice = chat ? `Ask in the chat: “${inChat}”` : "The assistant can take it from here.";
    const button = !chat && h("button", { onclick: continueInChat }, "Continue in chat");
    return notice(title(), reason(outcome) || advice, button);
  };
  return drawAlert;
}
