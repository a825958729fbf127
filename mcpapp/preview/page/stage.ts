// The latest tool call, shown as a host would show it.

import type { CallToolResult, Progress, Tool } from "@modelcontextprotocol/client";
import { h } from "mcpapp/bridge/dom.ts";
import { doubtful } from "mcpapp/bridge/failure.ts";
import { Call } from "./call.ts";
import { Transcript } from "./model.ts";
import { clearProblem } from "./problems.ts";
import { showFailure } from "./server/connection.ts";
import { host } from "./settings.ts";
import { isVisibleTo, widgetURI, writes } from "./tool.ts";
import { displayButtons } from "./widget/display.ts";
import { Frame } from "./widget/frame.ts";
import { readWidget } from "./widget/resource.ts";

export class Stage {
  readonly #title = h("code");
  readonly #status = h("span", { role: "status" });
  readonly #cancelButton = h("button", { hidden: true, onclick: () => this.#call?.cancel() }, "Cancel");
  readonly #replayButton = h(
    "button",
    { hidden: true, title: "As when a user comes back to the chat", onclick: () => this.remount() },
    "Replay",
  );
  readonly #slot = h("div", { class: "slot" });
  readonly #loadingNote = h("p", { class: "note", hidden: true }, "Loading the widget…");
  readonly element = h(
    "section",
    { class: "stage", "aria-label": "Widget", tabindex: -1 },
    h("div", { class: "caption" }, this.#title, this.#status, this.#cancelButton, this.#replayButton, displayButtons),
    this.#slot,
    this.#loadingNote,
  );
  readonly modelView = h("div", { class: "pane" }, new Transcript().element);
  /** Runs whenever a call starts, ends or leaves the stage. */
  onStatus?: () => void;
  #call?: Call;
  #frame?: Frame;
  #mounts = 0;
  #mountFailed = false;

  /** Leaves only a line of advice. */
  clear(advice: string): void {
    this.#show(undefined, advice);
  }

  /** In a narrow window the tools are below the stage, so what they start would be out of sight. */
  reveal(): void {
    if (this.element.getBoundingClientRect().top >= 0) return;
    scrollTo(0, 0);
    this.element.focus({ preventScroll: true });
  }

  async run(tool: Tool, args: unknown): Promise<void> {
    const call: Call = new Call(tool, args, (progress) => {
      if (call === this.#call) this.#setStatus(describeProgress(progress));
    });
    this.#show(call, "Running…");
    const outcome = await call.outcome;
    if (call !== this.#call) return;
    this.#setStatus(describeOutcome(call, outcome));
    if (outcome instanceof Error && !call.cancelled) showFailure("call", `The call to ${tool.name} failed.`, outcome);
  }

  showsWrite(): boolean {
    return !!this.#call && writes(this.#call.tool);
  }

  isRunning(tool: Tool): boolean {
    return this.#call?.tool.name === tool.name && this.#call.running;
  }

  /** Loads the widget afresh and gives it the same result. The tool is not called again. */
  async remount(): Promise<void> {
    const mount = ++this.#mounts;
    this.#mountFailed = false;
    const call = this.#call;
    const uri = call && widgetURI(call.tool);
    this.#title.textContent = call ? describeCall(call) : "";
    this.#replayButton.hidden = !uri;

    const last = this.#frame;
    const removed = last?.remove();
    clearProblem("widget");
    clearProblem("widget call");
    this.#loadingNote.hidden = !uri;
    if (!uri) return;
    try {
      const resource = await readWidget(uri);
      // A widget may save its view state as it is torn down.
      if (last?.call === call) await removed;
      const outcome = host().hasToolOutput ? await call.outcome : undefined;
      if (mount === this.#mounts) this.#frame = new Frame(this.#slot, resource, call, outcome);
    } catch (error) {
      if (mount !== this.#mounts) return;
      this.#mountFailed = true;
      showFailure("widget", `The widget ${uri} cannot be read.`, error as Error);
    } finally {
      if (mount === this.#mounts) this.#loadingNote.hidden = true;
    }
  }

  /** Mounts a widget that could not be read while the server was away. */
  resume(): void {
    if (this.#mountFailed) void this.remount();
  }

  /** Tells the widget of a new theme or width. */
  updateContext(): void {
    this.#frame?.updateContext();
  }

  #show(call: Call | undefined, status: string): void {
    this.#call = call;
    clearProblem("call");
    this.#setStatus(status);
    this.modelView.replaceChildren((call?.transcript ?? new Transcript()).element);
    void this.remount();
  }

  #setStatus(status: string): void {
    const running = !!this.#call?.running;
    this.#status.textContent = status;
    this.#status.classList.toggle("running", running);
    if (!running && document.activeElement === this.#cancelButton) this.element.focus();
    this.#cancelButton.hidden = !running;
    this.onStatus?.();
  }
}

function describeCall({ tool, args }: Call): string {
  const text = JSON.stringify(args);
  return `${host().toolPrefix ?? ""}${tool.name}(${text === "{}" ? "" : text})`;
}

function describeProgress({ progress, total, message }: Progress): string {
  return `Running… ${progress}${total ? ` of ${total}` : ""}${message ? `: ${message}` : ""}`;
}

function describeOutcome(call: Call, outcome: CallToolResult | Error): string {
  const { tool, cancelled } = call;
  if (outcome instanceof Error) {
    const ending = cancelled ? "Cancelled." : "No result.";
    return call.isInDoubt(outcome) ? `${ending} ${doubtful}.` : ending;
  }
  if (!isVisibleTo("model", tool)) return "This tool is for widgets only. Its result is under Messages.";
  return widgetURI(tool) ? "" : "This tool has no widget.";
}
