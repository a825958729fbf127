// The two eras of MCP. Up to 2025-11-25 a client starts with a handshake. From 2026-07-28 on,
// each request describes the client instead.

import type { Implementation, InitializeResult, Tool } from "@modelcontextprotocol/client";
import { type Message, methodNotFound } from "mcpapp/bridge/rpc.ts";
import type { Fields } from "../json.ts";
import { SignInNeeded, Unreachable } from "./errors.ts";
import { routingHeaders } from "./headers.ts";
import { type HeaderFields, type PostOptions, post } from "./http.ts";

export interface RequestOptions extends PostOptions {
  /** The tool that is being called. */
  tool?: Tool;
}

export interface Session {
  version: string;
  server?: Implementation;
  request(method: string, params: Fields, options?: RequestOptions): Promise<unknown>;
}

export const previewInfo = { name: "mcpapp-preview", version: "1" };

const statelessVersion = "2026-07-28";
const handshakeVersion = "2025-11-25";
const capabilities = { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } } };
let lastId = 0;

/** Speaks the given version. For "auto", speaks the newest that the server does. */
export async function openSession(protocol: string): Promise<Session> {
  if (protocol === handshakeVersion) return initialize();
  try {
    return await discover();
  } catch (error) {
    // Older servers refuse server/discover in many ways, so any refusal is a reason to try the handshake.
    if (protocol === statelessVersion || error instanceof Unreachable || error instanceof SignInNeeded) throw error;
    return initialize();
  }
}

async function discover(): Promise<Session> {
  const { supportedVersions = [], _meta } = (await statelessRequest("server/discover", {})) as {
    supportedVersions?: string[];
    _meta?: { "io.modelcontextprotocol/serverInfo"?: Implementation };
  };
  if (!supportedVersions.includes(statelessVersion)) throw new Error(`The server does not speak ${statelessVersion}.`);
  const server = _meta?.["io.modelcontextprotocol/serverInfo"];
  return { version: statelessVersion, server, request: statelessRequest };
}

async function statelessRequest(method: string, params: Fields, options: RequestOptions = {}): Promise<unknown> {
  const _meta = {
    ...(params._meta as Fields),
    "io.modelcontextprotocol/protocolVersion": statelessVersion,
    "io.modelcontextprotocol/clientInfo": previewInfo,
    "io.modelcontextprotocol/clientCapabilities": capabilities,
  };
  const headers = {
    "Mcp-Protocol-Version": statelessVersion,
    ...routingHeaders(method, params, options.tool?.inputSchema),
  };
  const { result } = await post({ id: ++lastId, method, params: { ...params, _meta } }, headers, options);
  const { resultType = "complete" } = result as { resultType?: string };
  if (resultType !== "complete") throw new Error(`The preview cannot continue from a result of type ${resultType}.`);
  return result;
}

async function initialize(): Promise<Session> {
  const hello = { protocolVersion: handshakeVersion, clientInfo: previewInfo, capabilities };
  const { result, sessionId } = await post({ id: ++lastId, method: "initialize", params: hello }, {});
  const { protocolVersion, serverInfo } = result as InitializeResult;
  const headers: HeaderFields = { "Mcp-Protocol-Version": protocolVersion };
  if (sessionId) headers["Mcp-Session-Id"] = sessionId;
  await post({ method: "notifications/initialized" }, headers);

  /** Sends a message that nothing waits for. A failure shows in the log. */
  function send(message: Message): void {
    post(message, headers).catch(() => {});
  }

  /** A server would wait for ever if its own request got no answer. */
  function answer({ id, method }: Message): void {
    if (method === "ping") send({ id, result: {} });
    else send({ id, error: { code: methodNotFound, message: `The preview does not offer ${method}` } });
  }

  async function request(method: string, params: Fields, options: RequestOptions = {}): Promise<unknown> {
    const id = ++lastId;
    const { signal } = options;
    // In this era, closing the connection does not cancel a request.
    signal?.addEventListener("abort", () => send({ method: "notifications/cancelled", params: { requestId: id } }));
    const received = (message: Message) => (message.id === undefined ? options.received?.(message) : answer(message));
    return (await post({ id, method, params }, headers, { signal, received })).result;
  }
  return { version: protocolVersion, server: serverInfo, request };
}
