// What a button does: it makes one tool call, and shows something useful however that call ends.

import { clearAlert, showAlert, showFailure, showWaiting, waitingNotice } from "./alert.ts";
import { send } from "./calls.ts";
import { type Child, h } from "./dom.ts";
import { doubtful, isInDoubt } from "./failure.ts";
import { type Arguments, host } from "./host.ts";
import { tellModel } from "./model.ts";
import type { Outcome } from "./outcome.ts";
import { redraw } from "./screen.ts";
import { secretIsOurs } from "./secret.ts";
import { pageChanged } from "./taps.ts";
import { sleep } from "./timers.ts";

export interface Action<Data> {
  tool: string;
  args?: Arguments;
  /** The request in the user's own words. It can be sent as a chat message if the host will not make the call. */
  inChat: string;
  /** Takes the structured result, or the text of a tool that has none. The widget is redrawn afterwards. */
  done(data: Data): void;
  /** Runs after the tool's refusal is shown. This is the place to correct stale data. */
  refused?(): void;
  /**
   * Every action that writes should have this. After a call that brought no data, it reads whether
   * the write happened all the same, and shows the truth. It answers undefined if it cannot tell.
   * `inDoubt` is false if the call was plainly refused.
   */
  lookUp?(inDoubt: boolean): Promise<boolean | undefined>;
}

/** A call that has not arrived after this long never will: the server's own deadline is shorter. */
const settlingTime = 30_000;
const maxLookUps = 5;
/** How long a button is busy before the widget says why. */
const slowAnswer = 10_000;

let running: string | undefined;
/** How many writes have been answered. Each such answer is newer than any doubt about an earlier one. */
let writesDone = 0;

/** Whether this action is waiting for its answer. */
export function isBusy(action: Action<never>): boolean {
  return running === identity(action);
}

function identity({ tool, args }: Action<never>): string {
  return JSON.stringify([tool, args]);
}

/** Runs an action and tells the model. While it runs other clicks are dropped, and it is never retried. */
export async function act<Data>(action: Action<Data>): Promise<void> {
  if (running) return;
  running = identity(action);
  clearAlert();
  redraw();
  const waiting = setTimeout(showWaiting, slowAnswer);
  // What is written under a secret that only this widget knows is lost when the widget is closed.
  // Every note carries the secret, so an empty one gives it to the model.
  const canSend = !action.lookUp || !secretIsOurs || (await tellModel("secret", ""));
  const outcome: Outcome<Data> = canSend
    ? await send(action.tool, action.args)
    : { status: "blocked", text: "", unsent: true };
  running = undefined;
  clearTimeout(waiting);
  clearAlert(waitingNotice);

  const { status, text, data, meta, unsent } = outcome;
  const silence = unsent ? "It could not be sent." : `No answer came. ${doubtful}.`;
  // mcpapp marks the results of tools that are hidden from the model.
  if (!meta?.["mcpapp/appOnly"])
    report(action, status, status === "blocked" ? silence : `${action.tool} answered: ${text}`);
  pageChanged();
  // The page is drawn when this function ends, even if a handler throws, so that no button stays busy.
  queueMicrotask(redraw);
  // If the opening result had data, this host passes it on, and it is the tool that has none.
  if (data || (status === "ok" && host.outcome?.data)) {
    if (action.lookUp) writesDone++;
    if (!data && text) showAlert("", text);
    action.done(data ?? (text as Data));
  } else if (action.lookUp && !unsent) {
    void findOut(action, outcome);
  } else {
    showFailure(outcome, action.inChat);
  }
  if (status === "refused" && !isInDoubt(outcome)) action.refused?.();
}

function report({ tool, inChat }: Action<never>, status: string, answer: string): void {
  void tellModel(tool + status, `In the widget the user asked: "${inChat}" ${answer}`);
}

/** Follows up a write that brought no data, until it is known whether it happened. */
async function findOut(action: Action<never>, outcome: Outcome<unknown>): Promise<void> {
  const inDoubt = isInDoubt(outcome);
  let happened: boolean | undefined;
  const verdict = (): string => (happened === false ? "No sign that it went through" : doubtful);
  const failure = showFailure(outcome, action.inChat, inDoubt ? verdict : undefined);
  const writesBefore = writesDone;
  for (let tries = 0; tries < maxLookUps && writesDone === writesBefore && !host.closed; tries++) {
    happened = await action.lookUp?.(inDoubt);
    if (happened) {
      clearAlert(failure);
      report(action, outcome.status, "It went through.");
    }
    redraw();
    // The first look may have overtaken the call itself.
    if (happened || !inDoubt || (happened === false && tries > 0)) return;
    await sleep(settlingTime * 2 ** tries);
  }
}

/** A button that runs an action. While busy it stays focusable, so that a keyboard keeps its place. */
export function actionButton<Data>(action: Action<Data>, label: Child, className = ""): HTMLElement {
  const busy = isBusy(action);
  return h("button", { class: className, "aria-busy": busy, "aria-disabled": busy, onclick: () => act(action) }, label);
}
