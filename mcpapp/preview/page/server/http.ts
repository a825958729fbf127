// One exchange over Streamable HTTP, with all of it logged.
// See https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#streamable-http.

import type { Message } from "mcpapp/bridge/rpc.ts";
import { isObject, parseExact } from "../json.ts";
import { logFailure, logMessage, titleOf } from "../log.ts";
import { RPCError, SessionEnded, SignInNeeded, Unreachable } from "./errors.ts";
import { eventsIn } from "./events.ts";
import { token } from "./token.ts";

export type HeaderFields = Record<string, string>;

export interface PostOptions {
  /** Cancels a tool call. */
  signal?: AbortSignal;
  /** Gets each notification or request that the server sends before its answer. */
  received?: (message: Message) => void;
}

const endpoint = document.documentElement.dataset.mcp ?? "";

/** How long the page waits for a reply. A tool call has no such limit, as it may take long and can be cancelled. */
const replySeconds = 30;

/** Sends a message. If it is a request, gives its result, and throws if there is none. */
export async function post(
  message: Message,
  headers: HeaderFields,
  { signal, received }: PostOptions = {},
): Promise<{ result: unknown; sessionId: string | null }> {
  const title = message.method ? titleOf(message) : "answer";
  const deadline = message.method === "tools/call" ? undefined : AbortSignal.timeout(replySeconds * 1000);
  logMessage("host → server", message);
  try {
    const response = await fetch(endpoint, {
      method: "POST",
      headers: {
        "Content-Type": "application/json",
        Accept: "application/json, text/event-stream",
        ...headers,
        ...(token() && { Authorization: `Bearer ${token()}` }),
      },
      body: JSON.stringify({ jsonrpc: "2.0", ...message }),
      signal: deadline ?? signal,
    });
    if (!response.ok) throw await failureOf(response, title, "Mcp-Session-Id" in headers);
    const isRequest = message.method && message.id !== undefined;
    const result = isRequest && (await resultIn(response, title, received));
    return { result, sessionId: response.headers.get("Mcp-Session-Id") };
  } catch (error) {
    if (deadline?.aborted) {
      const problem = `No reply to ${title} came within ${replySeconds} seconds.`;
      logFailure("server → host", `↳ ${title} failed: no reply`, problem);
      throw new Unreachable(problem);
    }
    // This is how fetch reports a connection that could not be made, or that broke.
    if (!(error instanceof TypeError)) throw error;
    logFailure("server → host", `↳ ${title} failed: no connection`, error.message);
    throw new Unreachable("The connection failed or broke off. Is the server still running?");
  }
}

async function resultIn(response: Response, title: string, received: PostOptions["received"]): Promise<unknown> {
  function noAnswer(detail: string): Error {
    logFailure("server → host", `↳ ${title} failed: not an answer`, detail);
    return new Error(`The server's reply to ${title} is not a JSON-RPC answer. ${detail.slice(0, 300)}`);
  }
  const isStream = response.headers.get("Content-Type")?.startsWith("text/event-stream");
  for await (const text of isStream ? eventsIn(response) : [await response.text()]) {
    const message = parseMessage(text);
    if (!message) throw noAnswer(text);
    logMessage("server → host", message, title);
    if (message.error) throw new RPCError(message.error.code, message.error.message);
    if (!message.method) return message.result;
    received?.(message);
  }
  throw noAnswer("It ended before the result.");
}

/** Logs an HTTP failure, and gives the error that it amounts to. */
async function failureOf(response: Response, title: string, hasSession: boolean): Promise<Error> {
  const { status, headers } = response;
  const body = await response.text();
  const headerLines = [...headers].map(([name, value]) => `${name}: ${value}\n`).join("");
  logFailure("server → host", `↳ ${title} failed: HTTP ${status}`, `${headerLines}\n${body}`);

  const challenge = headers.get("WWW-Authenticate");
  if (status === 401 || (status === 403 && (token() || challenge))) {
    const problem = token() ? "The server refused that token." : "This server asks its users to sign in.";
    return new SignInNeeded(problem, challenge);
  }
  const error = parseMessage(body)?.error;
  const explanation = `The server answered ${title} with HTTP ${status}. ${error?.message ?? body.slice(0, 300)}`;
  if (status === 404 && hasSession) return new SessionEnded(explanation);
  if (error) return new RPCError(error.code, explanation);
  return [502, 503, 504].includes(status) ? new Unreachable(explanation) : new Error(explanation);
}

function parseMessage(text: string): Message | undefined {
  try {
    const message = parseExact(text);
    return isObject(message) && (message.method || message.result || message.error) ? message : undefined;
  } catch {
    return undefined;
  }
}
