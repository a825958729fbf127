// A secret is a field of results, such as a guest's key. It is passed on with every call and to the
// model, and is never shown.

import { type Arguments, host } from "./host.ts";
import type { Outcome } from "./outcome.ts";
import { saveViewState, viewState } from "./state.ts";

let field = "";
/** The first value that the server gave. It is never replaced, since whatever was done under it would be lost. */
let value: string | undefined;
/** Whether the value came in the answer to the widget's own call, which the model does not see. */
export let secretIsOurs = false;

export function carrySecret(name = ""): void {
  field = name;
}

export function withSecret(args: Arguments): Arguments {
  return known() ? { ...args, [field]: known() } : args;
}

/** Keeps the secret in an outcome, and takes it out of the text. */
export function takeSecret(outcome: Outcome<unknown>): void {
  if (!field) return;
  value ??= valueIn(viewState());
  // Some hosts pass on only the text, where the secret has a line of its own.
  const line = RegExp(`^${field}: ([\\w-]+).*`, "m");
  value ??= valueIn(outcome.data as Arguments | undefined) ?? line.exec(outcome.text)?.[1];

  outcome.text = outcome.text.replace(line, "").trim();
  // A refusal may quote it too. A very short value is no secret, and may be an ordinary word.
  const secret = known() ?? "";
  if (secret.length > 12) outcome.text = outcome.text.replaceAll(secret, "••••");
}

/** Like `takeSecret`, for the answer to the widget's own call. */
export function takeOwnSecret(outcome: Outcome<unknown>): void {
  const hadOne = known();
  takeSecret(outcome);
  if (hadOne || !value) return;
  secretIsOurs = true;
  // The result that a host replays after a reload does not have it.
  void saveViewState({ [field]: value });
}

/** The model may have made up the value in its arguments, so only one from the server is passed back to it. */
export function noteOfSecret(): string {
  return value ? `All this was done under ${field}: ${value}` : "";
}

function known(): string | undefined {
  return value ?? valueIn(host.args);
}

function valueIn(fields: Arguments | undefined): string | undefined {
  const found = field && fields?.[field];
  return (typeof found === "string" && found.trim()) || undefined;
}
