// As much of an MCP client as a host needs.

import type { CallToolResult, Progress, Tool } from "@modelcontextprotocol/client";
import type { Message } from "mcpapp/bridge/rpc.ts";
import { type Fields, isObject, rounded } from "../json.ts";
import { settings, subject } from "../settings.ts";
import { carryFrom } from "./carried.ts";
import { SessionEnded } from "./errors.ts";
import { openSession, type RequestOptions, type Session } from "./session.ts";

export interface Server {
  name: string;
  version: string;
  tools: Tool[];
}

interface CallOptions {
  signal?: AbortSignal;
  progressed(progress: Progress): void;
}

let opening: Promise<Session> | undefined;
let tools: Tool[] = [];
let lastProgressToken = 0;

/** Starts a new session, and lists the server's tools. */
export async function connect(): Promise<Server> {
  opening = undefined;
  const { server, version } = await session();
  tools = await list<Tool>("tools");
  return { name: server?.title ?? server?.name ?? "MCP App", version, tools };
}

export function findTool(name: string): Tool | undefined {
  return tools.find((tool) => tool.name === name);
}

/** Large integers in the result are as parseExact gives them. */
export async function request<Result>(method: string, params: Fields, options?: RequestOptions): Promise<Result> {
  const send = async () => (await (await session()).request(method, params, options)) as Result;
  try {
    return await send();
  } catch (error) {
    if (!(error instanceof SessionEnded)) throw error;
    opening = undefined;
    return send();
  }
}

/** Reads every page of a list. */
export async function list<Item>(kind: "tools" | "resources"): Promise<Item[]> {
  const items: Item[] = [];
  const cursors = new Set<unknown>();
  let cursor: unknown;
  do {
    const page = await request<Fields>(`${kind}/list`, { cursor });
    items.push(...rounded((page[kind] ?? []) as Item[]));
    cursor = page.nextCursor;
    if (cursors.has(cursor)) throw new Error(`The server's ${kind}/list never ends: it repeats a cursor.`);
    cursors.add(cursor);
  } while (cursor);
  return items;
}

/** Calls a tool as the chosen customer. The arguments are sent as they are, even if they are no object. */
export async function callTool(tool: Tool, args: unknown, options: CallOptions): Promise<CallToolResult> {
  function received({ method, params }: Message): void {
    if (method === "notifications/progress") options.progressed(rounded(params as Progress));
  }
  const user = subject();
  const _meta = { "openai/subject": user, progressToken: ++lastProgressToken };
  const params = { name: tool.name, arguments: args, _meta };
  const result = await request<CallToolResult>("tools/call", params, { tool, signal: options.signal, received });
  if (!user && isObject(result.structuredContent)) carryFrom(result.structuredContent, tools);
  return result;
}

function session(): Promise<Session> {
  opening ??= openSession(settings.protocol).catch((error) => {
    opening = undefined;
    throw error;
  });
  return opening;
}
