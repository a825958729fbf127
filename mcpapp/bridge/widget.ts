// Starts a widget. It shows a skeleton, and then either its view or the reason why it has no data.

import { clearAlert, drawAlert } from "./alert.ts";
import { type Connection, connect } from "./connect.ts";
import { type Child, h } from "./dom.ts";
import { headline, reason } from "./failure.ts";
import { type Arguments, change, host, onChange } from "./host.ts";
import type { Outcome } from "./outcome.ts";
import { announce, mount, notice, redraw, skeleton } from "./screen.ts";
import { ignoreSecondTaps } from "./taps.ts";

export interface Widget<Data> extends Connection {
  /** Draws the tool's structured result. It runs on every redraw, so it must change nothing. */
  view(data: Data): Child;
  /** Runs once for each result, before it is drawn. */
  received?(data: Data, args: Arguments): void;
  /** Stands in for the view until the result arrives. It is drawn again as `host.args` fills in. */
  skeleton?(): Child;
  /** A button for when the host brings no data. Its action must be read-only, and hand its result to `show`. */
  recover?(show: (data: Data) => void): Child;
}

/** How long the skeleton is shown before the widget says that nothing has arrived. */
const skeletonTimeout = 5000;

/** Connects to the host and keeps the page drawn. Call it once. */
export function start<Data>(widget: Widget<Data>): void {
  let outcome: Outcome<Data> | undefined;
  let overdue = false;

  function update(): void {
    if (outcome !== host.outcome) {
      outcome = host.outcome as Outcome<Data>;
      clearAlert();
      withData((data) => widget.received?.(data, host.args));
      announce(`${document.title}: ${outcome.status === "ok" ? "ready" : headline(outcome)}`);
    }
    redraw();
  }

  /**
   * If the data cannot be used, its text is shown instead. A host may replay a result from before its
   * shape changed.
   */
  function withData<Value>(use: (data: Data) => Value): Value | undefined {
    try {
      return outcome?.data ? use(outcome.data) : undefined;
    } catch (error) {
      reportError(error);
      delete outcome?.data;
      return undefined;
    }
  }

  function explain(): HTMLElement {
    const button = widget.recover?.((data) => change({ args: {}, outcome: { status: "ok", text: "", data } }));
    if (!outcome) return notice("Nothing has arrived yet", "The request may still be on its way.", button);
    if (outcome.status !== "ok") return notice(headline(outcome), reason(outcome), button);
    return notice("", outcome.text || "The answer was empty.", button);
  }

  function body(): Child {
    // While the model is still writing the arguments, no result is due.
    if (!outcome && (!overdue || host.argsArePartial)) {
      const shapes = widget.skeleton?.() ?? skeleton(96);
      return h("div", { id: "loading", role: "img", "aria-label": "Loading" }, shapes);
    }
    return withData((data) => widget.view(data)) || explain();
  }

  mount(() => [body(), h("div", { role: "alert" }, drawAlert?.())]);
  ignoreSecondTaps();
  setTimeout(() => {
    overdue = true;
    redraw();
  }, skeletonTimeout);
  onChange(update);
  connect(widget);
}
