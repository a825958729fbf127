// A tool call as a model would make it, with all that a chat keeps of it.

import type { CallToolResult, Progress, Tool } from "@modelcontextprotocol/client";
import { doubtful } from "mcpapp/bridge/failure.ts";
import { type Fields, isObject } from "./json.ts";
import { Transcript } from "./model.ts";
import { carriedTo } from "./server/carried.ts";
import { callTool } from "./server/client.ts";
import { isRefusal } from "./server/errors.ts";
import { subject } from "./settings.ts";
import { isVisibleTo, writes } from "./tool.ts";

export class Call {
  readonly tool: Tool;
  readonly args: unknown;
  /** The result, or else why there is none. It never rejects. */
  readonly outcome: Promise<CallToolResult | Error>;
  readonly transcript = new Transcript();
  /** What the widget has saved. It outlives each mount of the widget. */
  viewState: Fields | null = null;
  running = true;
  readonly #cancelling = new AbortController();

  constructor(tool: Tool, typed: unknown, progressed: (progress: Progress) => void) {
    this.tool = tool;
    this.args = isObject(typed) && !subject() ? { ...carriedTo(tool), ...typed } : typed;
    this.outcome = callTool(tool, this.args, { signal: this.#cancelling.signal, progressed })
      .catch((error: Error) => error)
      .then((outcome) => {
        this.running = false;
        if (isVisibleTo("model", tool)) this.#tellModel(outcome);
        return outcome;
      });
  }

  get cancelled(): boolean {
    return this.#cancelling.signal.aborted;
  }

  cancel(): void {
    this.#cancelling.abort(new Error("The user cancelled the call."));
  }

  /** Whether the tool may have written something, though the call ended in this error. */
  isInDoubt(error: Error): boolean {
    return writes(this.tool) && !isRefusal(error);
  }

  /** What the widget and the model are told in place of a result. */
  explain(error: Error): string {
    return this.isInDoubt(error) ? `${doubtful}. ${error.message}` : error.message;
  }

  #tellModel(outcome: CallToolResult | Error): void {
    if (outcome instanceof Error)
      this.transcript.add("No result", { content: [{ type: "text", text: this.explain(outcome) }] });
    else this.transcript.add(outcome.isError ? "Tool error" : "Tool result", outcome);
  }
}
