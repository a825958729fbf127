// The preview as a host: what it does for a widget, and how each choice of host changes that.

import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import { assertAccessible } from "./support/axe.ts";
import { launchChromium } from "./support/chromium.ts";
import { eventually } from "./support/host.ts";
import { serveOtherApp } from "./support/other-app.ts";
import { openPreview } from "./support/preview.ts";
import { listen } from "./support/site.ts";

const browser = await launchChromium();
after(() => browser.close());

/** Opens the probe widget, and waits for its handshake. */
async function probe(t, query = {}, options = {}) {
  const app = await serveOtherApp(options);
  const preview = await openPreview(browser, `${app.url}/?${new URLSearchParams({ tool: "probe", ...query })}`);
  t.after(() => preview.page.close().then(app.stop));
  async function run(script) {
    const iframe = await preview.iframe.elementHandle();
    return (await iframe.contentFrame()).evaluate(script);
  }
  const heard = async (name) =>
    (await run("heard")).filter(({ method }) => method.endsWith(name)).map(({ params }) => params);
  const widget = {
    run,
    heard,
    hears: (name, expected) => eventually(async () => assert.deepEqual(await heard(name), expected)),
    hello: () => eventually(() => run("({ ...hello.hostContext, capabilities: hello.hostCapabilities })")),
    ask: (method, params) => run(`ask("${method}", ${JSON.stringify(params)})`),
    callTool: (name) => widget.ask("tools/call", { name, arguments: { note: "own" } }),
  };
  await widget.hello();
  return { ...preview, app, widget };
}

const resultOf = (name, { time }) => ({
  content: [{ type: "text", text: `${name} at ${time}` }],
  structuredContent: { time },
  _meta: { hint: "for the widget" },
});

for (const [version, stateless] of [
  ["2025-06-18", false],
  ["2026-07-28", true],
]) {
  test(`on ${version}, a widget gets its result with _meta, calls tools and reads resources`, async (t) => {
    const { page, app, widget, model } = await probe(t, { args: '{"a":1}' }, { stateless });
    await page.getByText(`MCP ${version}`).waitFor();
    await widget.hears("tool-result", [resultOf("probe", app)]);
    await widget.hears("tool-input", [{ arguments: { a: 1 } }]);
    assert.doesNotMatch(await model.textContent(), /for the widget/);

    app.session = "s2"; // as after a restart
    const echoed = await widget.ask("tools/call", { name: "echo", arguments: { note: "né" } });
    assert.deepEqual(echoed.result, resultOf("echo", app));
    assert.equal(app.calls.at(-1).headers["mcp-param-note"], stateless ? "=?base64?bsOp?=" : undefined);
    assert.match((await widget.callTool("for-models")).error.message, /no tool named for-models/);
    assert.equal((await widget.ask("resources/read", { uri: "notes://menu" })).result.contents[0].text, "Oats");

    await widget.run('void ask("tools/call", { name: "slow", _meta: { progressToken: "mine" } })');
    await widget.hears("progress", [{ progressToken: "mine", progress: 1, total: 4, message: "Grooming" }]);
  });
}

test("a web link opens in a new tab, and a download is saved once the user agrees", async (t) => {
  const elsewhere = await listen((_, response) => response.end("Elsewhere"));
  t.after(elsewhere.stop);
  const { page, widget, press } = await probe(t);
  const tab = page.context().waitForEvent("page");
  assert.deepEqual(await widget.ask("ui/open-link", { url: elsewhere.url }), { result: {} });
  await (await tab).getByText("Elsewhere").waitFor();
  assert.deepEqual(await widget.ask("ui/open-link", { url: "javascript:1" }), { result: { isError: true } });

  const saved = [];
  page.on("download", async (file) =>
    saved.push(`${file.suggestedFilename()}: ${await text(await file.createReadStream())}`),
  );
  const contents = [
    { type: "resource", resource: { uri: "file:///my%20rides.csv", text: "né,1" } },
    { type: "resource", resource: { uri: "file:///b.bin", blob: btoa("bytes") } },
    { type: "resource_link", uri: "notes://menu", name: "menu.txt" },
  ];
  const declined = widget.ask("ui/download-file", { contents });
  await page.getByRole("dialog").getByText("my rides.csv, b.bin, menu.txt").waitFor();
  await assertAccessible(page);
  await press("Decline");
  assert.deepEqual(await declined, { result: { isError: true } });
  const agreed = widget.ask("ui/download-file", { contents });
  await press("Download");
  assert.deepEqual(await agreed, { result: {} });
  await eventually(() => assert.deepEqual(saved.toSorted(), ["b.bin: bytes", "menu.txt: Oats", "my rides.csv: né,1"]));
});

test("full screen fills the window, survives a reload, and is only for the modes that a widget declares", async (t) => {
  const { page, iframe, widget, press } = await probe(
    t,
    {},
    { ui: { availableDisplayModes: ["inline", "fullscreen"] } },
  );
  const request = async (mode) => (await widget.ask("ui/request-display-mode", { mode })).result.mode;
  assert.equal(await request("pip"), "inline");
  assert.equal(await request("fullscreen"), "fullscreen");
  const { x, y, width, height } = await iframe.boundingBox();
  assert.deepEqual([x, width, Math.round(y + height)], [0, 1440, 900]);
  assert.ok(y < 50);
  const containerDimensions = { width, height: Math.round(height) };
  await widget.hears("context-changed", [{ displayMode: "fullscreen", containerDimensions }]);
  await assertAccessible(page);

  await page.reload();
  assert.equal((await widget.hello()).displayMode, "fullscreen");
  await press("Exit full screen");
  await widget.hears("context-changed", [{ displayMode: "inline", containerDimensions: { maxWidth: 736 } }]);
  await press("Full screen");
  await page.keyboard.press("Escape");
  assert.equal((await iframe.boundingBox()).width, 736);
});

test("a widget starts in the mode that it prefers", async (t) => {
  const { iframe, widget } = await probe(t, {}, { ui: { preferredDisplayMode: "pip" } });
  const { displayMode, containerDimensions } = await widget.hello();
  const { width, height } = await iframe.boundingBox();
  assert.deepEqual([displayMode, containerDimensions], ["pip", { width, height }]);
});

test("view state survives Replay and teardown, but belongs to one call", async (t) => {
  const { page, iframe, widget, press, call, model, logged } = await probe(t);
  const restored = (state) => eventually(async () => assert.deepEqual((await widget.hello()).viewState, state));
  await restored(null);
  assert.deepEqual(await widget.ask("ui/set-view-state", { state: { tab: "second" } }), { result: {} });
  const { maxBytes } = (await widget.hello()).capabilities.viewState;
  const tooLarge = await widget.ask("ui/set-view-state", { state: { text: "é".repeat(maxBytes / 2) } });
  assert.match(tooLarge.error.message, /the limit is/);
  await press("Replay");
  await restored({ tab: "second" });
  assert.doesNotMatch(await model.textContent(), /second/);

  await widget.run('window.unsaved = { tab: "last" }; tell("ui/notifications/request-teardown")');
  await page.getByText("The widget asked to be closed").waitFor();
  assert.equal(await iframe.count(), 0);
  await press("Replay");
  await restored({ tab: "last" });
  assert.equal(await logged("↳ ui/resource-teardown").count(), 2);
  await call();
  await restored(null);
});

test("the model pane has every message and the latest context, and nothing that is only for widgets", async (t) => {
  const { page, app, widget, model, modelReads, choose } = await probe(t);
  await modelReads("probe at");
  const say = (method, text) => widget.ask(method, { role: "user", content: [{ type: "text", text }] });
  await say("ui/message", "First");
  await say("ui/message", "Second");
  await say("ui/update-model-context", "Replaced");
  await say("ui/update-model-context", "Latest");
  await widget.callTool("for-widgets");
  assert.deepEqual(await model.locator("div > pre").allInnerTexts(), [
    `probe at ${app.time}`,
    "First",
    "Second",
    "Latest",
  ]);
  await choose("for-widgets");
  await page.getByText("This tool is for widgets only").waitFor();
  assert.equal(await model.innerText(), "");
});

test("a widget's exceptions are shown until it is mounted again", async (t) => {
  const { page, widget, frame, alerts, problems, press, set } = await probe(t);
  await widget.run('document.querySelector("button").onclick = () => { throw new Error("<b>Thrown</b>") }; 0');
  await frame.getByRole("button").click();
  await alerts("Error: <b>Thrown</b>");
  await widget.run('void Promise.reject(new Error("Rejected"))');
  await alerts(/Thrown.*Rejected/s);
  await set("Dark");
  await assertAccessible(page);
  assert.match(await problems(), /Thrown/);
  await press("Replay");
  assert.equal(await problems(), "");
});

test("a widget that a URL opened cannot write before the user agrees", async (t) => {
  const app = await serveOtherApp();
  const page = await browser.newPage();
  t.after(() => page.close().then(app.stop));
  // To the page, each of Playwright's queries counts as a user's gesture. So it reports the dialog itself.
  await page.addInitScript(() => setInterval(() => document.querySelector("dialog") && console.log("asked"), 20));
  const asked = page.waitForEvent("console", (message) => message.text() === "asked");
  await page.goto(`${app.url}/?tool=probe&args={"callOnLoad":"echo"}`);
  await asked;
  const called = () => app.calls.map(({ name }) => name);
  assert.deepEqual(called(), ["probe"]);
  await page.getByRole("button", { name: "Allow" }).click();
  await eventually(() => assert.deepEqual(called(), ["probe", "echo"]));
});

test("each host behaves as its name says", async (t) => {
  const args = { story: "Once upon a time there was a unicorn", tags: ["a", "b"] };
  const { app, widget, frame, pick, logged, modelReads } = await probe(t, { args: JSON.stringify(args) });
  const context = { content: [{ type: "text", text: "Told" }] };
  const opening = resultOf("probe", app);

  async function under(host, check) {
    await t.test(host, async () => {
      await frame.locator("html").evaluate((html) => html.classList.add("old"));
      await pick("Host", host);
      await frame.locator("html:not(.old)").waitFor();
      if (host !== "strict") await widget.hears("tool-input", [{ arguments: args }]);
      await check();
    });
  }

  await under("streaming", async () => {
    const stories = (await widget.heard("tool-input-partial")).map((part) => part.arguments.story ?? "");
    assert.ok(new Set(stories).size > 3 && stories.every((story) => args.story.startsWith(story)), `${stories}`);
    await widget.hears("tool-result", [opening]);
  });
  await under("repeating", async () => {
    await widget.callTool("echo");
    await widget.hears("tool-input", [{ arguments: args }, { arguments: { note: "own" } }]);
    await widget.hears("tool-result", [opening, resultOf("echo", app)]);
  });
  await under("refusing", async () => {
    const before = app.calls.length;
    assert.ok((await widget.callTool("echo")).error);
    assert.ok((await widget.ask("ui/update-model-context", context)).error);
    assert.equal(app.calls.length, before);
  });
  await under("undeclared", async () => {
    assert.deepEqual((await widget.hello()).capabilities, {});
    assert.ok((await widget.callTool("echo")).result);
    await widget.ask("ui/update-model-context", context);
    await modelReads("Told");
  });
  await under("openai", async () => {
    assert.deepEqual(await widget.run("openai"), { toolInput: args, toolOutput: { time: app.time } });
    await widget.ask("ping", {});
    assert.deepEqual(await widget.heard("tool-result"), []);
  });
  await under("late", async () => {
    await logged("ui/initialize missed").first().waitFor();
    await widget.hears("tool-result", [opening]);
  });
  await under("gateway", async () => {
    assert.equal((await widget.hello()).toolInfo.tool.name, "target___probe");
    assert.ok((await widget.callTool("echo")).error);
    assert.deepEqual((await widget.callTool("target___echo")).result, resultOf("echo", app));
  });
  await under("lost-write", async () => {
    assert.ok((await widget.callTool("for-widgets")).result);
    assert.ok((await widget.callTool("echo")).error);
    assert.equal(app.calls.at(-1).name, "echo");
  });
  await under("lost-all", async () => {
    assert.ok((await widget.callTool("for-widgets")).error);
    assert.equal(app.calls.at(-1).name, "for-widgets");
    assert.deepEqual(await widget.heard("tool-result"), []);
  });

  const tryExtras = () =>
    frame.locator("html").evaluate(async () => {
      const attempts = [() => localStorage.setItem("a", "b"), () => import("data:text/javascript,")];
      return (await Promise.allSettled(attempts.map((attempt) => Promise.try(attempt)))).map(({ status }) => status);
    });
  await under("standard", async () => assert.deepEqual(await tryExtras(), ["fulfilled", "fulfilled"]));
  await under("strict", async () => {
    assert.deepEqual(await tryExtras(), ["rejected", "rejected"]);
    await logged("blocked by the CSP: data").waitFor();
  });
  assert.equal(app.calls.filter(({ name }) => name === "probe").length, 1);
});

test("a widget on the official SDK runs, and follows the theme", async (t) => {
  const app = await serveOtherApp();
  const { page, frame, set, modelReads, problems } = await openPreview(browser, app.url);
  t.after(() => page.close().then(app.stop));
  await frame.getByText(app.time).waitFor();
  assert.deepEqual(app.calls[0].arguments, { zone: "UTC" });
  await frame.getByRole("button", { name: "Send Message" }).click();
  await modelReads("Message from the widget");
  const look = () =>
    frame.locator("html").evaluate((html) => [html.dataset.theme, matchMedia("(prefers-color-scheme: dark)").matches]);
  await set("Dark");
  await eventually(async () => assert.deepEqual(await look(), ["dark", true]));
  assert.equal(await problems(), "");
});
