// Words for a call that brought no data. The message under a view and the hooks both use them.

import type { Outcome } from "./outcome.ts";

/** These are mcpapp's words for a tool that failed after it may have written. */
export const doubtful = "It may have gone through";

/** Whether the tool may have done its work all the same. */
export function isInDoubt({ status, text, unsent }: Outcome<unknown>): boolean {
  return status === "blocked" ? !unsent : text.includes(doubtful);
}

export function headline({ status, text, unsent }: Outcome<unknown>): string {
  if (status === "blocked") return unsent ? "That can’t be done from here" : "No answer came back";
  if (text.includes(doubtful)) return doubtful;
  return status === "cancelled" ? "The request was cancelled" : "That didn’t work";
}

/**
 * What goes under the headline, without repeating it. A refusal's first line is for people, and any
 * others are advice for the model.
 */
export function reason({ text }: Outcome<unknown>): string {
  return (text.split("\n")[0] as string).replace(RegExp(`${doubtful}[^.]*\\. ?`), "");
}

/** Says why a call failed in one line, for a widget that has no place for a headline. */
export function describeFailure(outcome: Outcome<unknown>): string {
  const [refusal] = outcome.text.split("\n");
  if (refusal) return refusal;
  return isInDoubt(outcome) ? `${headline(outcome)}. ${doubtful}.` : `${headline(outcome)}.`;
}
