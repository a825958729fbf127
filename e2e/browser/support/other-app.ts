// An App unlike ours, with the preview page in front: streamed answers, a paged tool list, one era of
// the protocol alone, and widgets that do not use our bridge.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { root } from "./programs.ts";
import { listen } from "./site.ts";

const read = (path) => readFileSync(join(root, path));
const example = (name) => read(`node_modules/@modelcontextprotocol/server-${name}/dist/mcp-app.html`);
const time = "2026-05-04T03:02:01Z";
const readOnly = { annotations: { readOnlyHint: true } };
const anything = { type: "object" };

const tools = [
  {
    name: "echo",
    inputSchema: {
      type: "object",
      required: ["note"],
      properties: {
        note: { type: "string", description: "<u>Any</u> text", "x-mcp-header": "Note" },
        count: { type: ["null", "integer"] },
        size: { enum: ["small", 2] },
        loud: { type: "boolean" },
        extra: {},
      },
    },
  },
  {
    name: "plan",
    inputSchema: {
      type: "object",
      required: ["day"],
      $defs: {
        guest: {
          type: "object",
          required: ["name"],
          properties: { name: { type: "string" }, friend: { $ref: "#/$defs/guest" } },
        },
      },
      properties: {
        day: { type: "string", format: "date" },
        start: { anyOf: [{ type: "string", format: "date-time" }, { type: "null" }] },
        room: { oneOf: [{ const: "attic" }, { const: "cellar" }], default: "attic" },
        seats: { type: "array", items: { type: "integer" } },
        guests: { type: "array", items: { $ref: "#/$defs/guest" } },
        payer: { $ref: "#/$defs/guest" },
      },
    },
  },
  {
    name: "get-time",
    inputSchema: { type: "object", required: ["zone"], properties: { zone: { type: "string", examples: ["UTC"] } } },
    ...readOnly,
    _meta: { ui: { resourceUri: "ui://clock" } },
  },
  { name: "probe", inputSchema: anything, ...readOnly, _meta: { ui: { resourceUri: "ui://probe" } } },
  { name: "slow", inputSchema: anything, _meta: { ui: { resourceUri: "ui://probe" } } },
  { name: "broken", inputSchema: anything },
  { name: "for-widgets", inputSchema: anything, ...readOnly, _meta: { ui: { visibility: ["app"] } } },
  { name: "for-models", inputSchema: anything, ...readOnly, _meta: { ui: { visibility: ["model"] } } },
];

const resources = {
  "ui://clock": () => ({ blob: example("basic-vanillajs").toString("base64") }),
  "ui://probe": () => ({ text: read("e2e/browser/support/probe.html").toString() }),
  "notes://menu": () => ({ text: "Oats" }),
};

/**
 * With `stateless` it speaks only 2026-07-28, and otherwise only the handshake, with sessions.
 * `ui` is what the probe's entry in resources/list declares.
 */
export async function serveOtherApp({ stateless = false, ui = {} } = {}) {
  const serverInfo = { name: "clock", version: "1" };
  const slowCalls = new EventTarget();
  const app = {
    time,
    /** The params of each tools/call, with the request's headers and its body as it was sent. */
    calls: [],
    notifications: [],
    session: "s1",
    down: false,
    /** A method whose requests get no reply. */
    silentOn: undefined,
    /** Makes the second page of tools lead to itself. */
    endlessList: false,
    finishSlowCalls: () => slowCalls.dispatchEvent(new Event("finish")),
  };
  const answers = {
    initialize: () => ({ protocolVersion: "2025-06-18", capabilities: {}, serverInfo }),
    "server/discover": () => ({
      supportedVersions: ["2026-07-28"],
      _meta: { "io.modelcontextprotocol/serverInfo": serverInfo },
    }),
    "tools/list": ({ cursor }) => ({
      tools: cursor ? tools.slice(2) : tools.slice(0, 2),
      nextCursor: !cursor || app.endlessList ? "2" : undefined,
    }),
    "resources/list": () => ({ resources: [{ uri: "ui://probe", name: "probe", _meta: { ui } }] }),
    "resources/read": ({ uri }) => ({ contents: [{ uri, ...resources[uri]() }] }),
    async "tools/call"({ name, _meta }, send) {
      if (name === "slow") {
        const params = { progressToken: _meta.progressToken, progress: 1, total: 4, message: "Grooming" };
        send({ method: "notifications/progress", params });
        await once(slowCalls, "finish");
      }
      const content = [{ type: "text", text: `${name} at ${time}` }];
      return { content, structuredContent: { time }, _meta: { hint: "for the widget" } };
    },
  };

  /** Gives the HTTP status with which a request is refused, if it is. */
  function refusal({ method, params }, headers) {
    if (stateless) {
      const described = params?._meta?.["io.modelcontextprotocol/protocolVersion"] === "2026-07-28";
      const routed = headers["mcp-method"] === method && headers["mcp-name"] === (params?.name ?? params?.uri);
      if (!described || !routed) return 400;
    } else if (method !== "initialize" && headers["mcp-session-id"] !== app.session) return 404;
    return params?.name === "broken" && 500;
  }

  const { url, stop } = await listen(async (request, response) => {
    if (request.method === "GET") {
      const page = read("mcpapp/preview/built/page.html").toString().replace("<html", '<html data-mcp="/mcp"');
      return response.writeHead(200, { "Content-Type": "text/html" }).end(page);
    }
    if (app.down) return response.destroy();
    const { headers } = request;
    const body = await text(request);
    const { id, method, params } = JSON.parse(body);
    if (method === app.silentOn) return;
    const status = refusal({ method, params }, headers);
    if (status) return response.writeHead(status).end("Not today");
    if (id === undefined) {
      app.notifications.push(method);
      return response.writeHead(202).end();
    }
    if (method === "tools/call") app.calls.push({ ...params, headers, body });
    response.writeHead(200, {
      "Content-Type": "text/event-stream",
      ...(!stateless && { "Mcp-Session-Id": app.session }),
    });
    response.write("id: 0\r\ndata:\r\n\r\n");
    const send = (message) =>
      response.write(`event: message\r\ndata: ${JSON.stringify({ jsonrpc: "2.0", ...message })}\r\n\r\n`);
    send({ id, result: await answers[method](params, send) });
    response.end();
  });
  return Object.assign(app, { url, stop });
}
