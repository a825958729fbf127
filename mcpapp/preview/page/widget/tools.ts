// Tool calls as a widget sees them: the one that opened it, and its own.

import type { CallToolRequest, CallToolResult, Progress, Tool } from "@modelcontextprotocol/client";
import type { Channel } from "mcpapp/bridge/rpc.ts";
import type { Call } from "../call.ts";
import { type Fields, isObject, rounded } from "../json.ts";
import { clearProblem } from "../problems.ts";
import { callTool, findTool } from "../server/client.ts";
import { showFailure } from "../server/connection.ts";
import { invalidParams, RPCError } from "../server/errors.ts";
import { host } from "../settings.ts";
import { isVisibleTo, writes } from "../tool.ts";
import { ask } from "./ask.ts";
import type { ToWidget } from "./messages.ts";
import { partialInputs } from "./partial.ts";

const pauseBetweenParts = 200;

/** The tool whose failure is on show. Another tool's success must not clear it. */
let lastFailed: string | undefined;

/** Raw JSON can send a server arguments that are no object, but a widget cannot be given those. */
export function inputOf({ args }: Call): Fields {
  return isObject(args) ? rounded(args) : {};
}

/** Sends the widget the input of the call that opened it, and then the result. */
export async function deliver(call: Call, widget: Channel<ToWidget>): Promise<void> {
  const { streamsInput, hasToolOutput, loses } = host();
  for (const part of streamsInput ? partialInputs(inputOf(call)) : []) {
    widget.notify("ui/notifications/tool-input-partial", { arguments: part });
    await new Promise((resolve) => setTimeout(resolve, pauseBetweenParts));
  }
  widget.notify("ui/notifications/tool-input", { arguments: inputOf(call) });
  const outcome = await call.outcome;
  if (outcome instanceof Error) widget.notify("ui/notifications/tool-cancelled", { reason: call.explain(outcome) });
  else if (!hasToolOutput && loses !== "all") widget.notify("ui/notifications/tool-result", rounded(outcome));
}

/** Makes a widget's own call. The model is told nothing of it. */
export async function relay(params: CallToolRequest["params"], widget: Channel<ToWidget>): Promise<CallToolResult> {
  const { repeatsResults, loses } = host();
  const tool = await permittedTool(params.name);
  const progressToken = params._meta?.progressToken;
  function progressed(progress: Progress): void {
    if (progressToken !== undefined) widget.notify("notifications/progress", { ...progress, progressToken });
  }

  if (repeatsResults) widget.notify("ui/notifications/tool-input", { arguments: params.arguments });
  const result = await callTool(tool, params.arguments, { progressed }).then(rounded, (error: Error) => {
    lastFailed = tool.name;
    showFailure("widget call", `The widget’s call to ${tool.name} failed.`, error);
    throw error;
  });
  if (tool.name === lastFailed) clearProblem("widget call");
  if (loses === "all" || (loses === "writes" && writes(tool))) throw new Error("Request timed out");
  if (repeatsResults) widget.notify("ui/notifications/tool-result", result);
  return result;
}

async function permittedTool(name: string): Promise<Tool> {
  const { refuses, toolPrefix = "" } = host();
  if (refuses) throw new Error("This host does not let widgets call tools");
  const tool = name.startsWith(toolPrefix) && findTool(name.slice(toolPrefix.length));
  if (!tool || !isVisibleTo("app", tool)) {
    throw new RPCError(invalidParams, `The server offers widgets no tool named ${name}`);
  }
  // Opening a URL must never write, even through a widget that makes a call as it loads.
  if (writes(tool) && !navigator.userActivation.hasBeenActive) {
    const agreed = await ask(`The widget wants to call ${tool.name}, which writes.`, "Allow");
    if (!agreed) throw new Error("The user declined the call");
  }
  return tool;
}
