// The preview as `mcpapp dev` and `mcpapp preview` serve it.

import assert from "node:assert/strict";
import { cpSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { launchChromium } from "./support/chromium.ts";
import { controls, eventually } from "./support/host.ts";
import { startIssuer } from "./support/issuer.ts";
import { serveOtherApp } from "./support/other-app.ts";
import { openPreview } from "./support/preview.ts";
import { launch, program, root, scratch, serveUnicorns } from "./support/programs.ts";
import { listen } from "./support/site.ts";

const browser = await launchChromium();
after(() => browser.close());

/** Runs the command, and opens the page that it serves. */
async function open(t, args, env, ready = /(?<=Preview +)http:\S+/) {
  const command = await launch(program("./cmd/mcpapp"), [...args, "--addr", "127.0.0.1:0"], ready, env);
  t.after(command.stop);
  const preview = await openPreview(browser, command.match);
  t.after(() => preview.page.close());
  return { ...preview, command, widget: controls(preview.frame) };
}

/** Runs `mcpapp dev` on a copy of the greeter App in a module of its own, once `prepare` has edited that. */
async function develop(t, prepare = () => {}) {
  const dir = mkdtempSync(join(scratch, "greeter-"));
  cpSync(join(root, "mcpapp/dev/testdata/greeter"), dir, { recursive: true });
  for (const file of ["go.mod", "go.sum"]) cpSync(join(root, file), join(dir, file));
  const read = (file) => readFileSync(join(dir, file), "utf8");
  const edit = (file, old, replacement) => writeFileSync(join(dir, file), read(file).replace(old, replacement));
  edit("go.mod", /^module (.*)/, `module team.example/greeter\nrequire $1 v0.0.0\nreplace $1 => "${root}"`);
  prepare(edit);
  const afterFirstBuild = /(?<=Preview +)http:\S+(?=.*(started the App|does not build))/s;
  return { ...(await open(t, ["dev", dir], { LISTEN_ADDR: "127.0.0.1:0" }, afterFirstBuild)), read, edit };
}

const widgetFile = "widgets/greeting/main.ts";

test("under dev, saved files are shown, a mistake stays until it is mended, and no write is repeated", async (t) => {
  const { page, widget, alerts, problems, choose, call, logged, read, edit, command } = await develop(t);
  await widget.sees("Hello, world");
  edit(widgetFile, "world", "moon");
  await widget.sees("Hello, moon");
  assert.match(read("widgets/built/greeting.html"), /moon/);

  edit(widgetFile, "start<", "const = 1; start<");
  await alerts("greeting/main.ts:");
  for (const act of [call, () => page.reload()]) {
    await act();
    await widget.sees("Hello, moon");
    assert.match(await problems(), /from an earlier build.*greeting\/main.ts:/s);
  }
  edit(widgetFile, /const = 1; (.*)moon/, "$1world");
  await widget.sees("Hello, world");
  assert.equal(await problems(), "");

  edit("main.go", '"Hello"', '"Howdy"');
  await widget.sees("Howdy, world");

  await choose("send");
  await call();
  await widget.sees("Howdy, world");
  edit("main.go", 'Name: "crash"', 'Name: "stumble"');
  await page.getByRole("button", { name: "stumble" }).waitFor();
  await widget.sees("Howdy, world");
  assert.equal(await logged(/host → server.*send/).count(), 1);

  await command.stop();
  await alerts("mcpapp dev has stopped");
});

test("with the App down, a widget's build does not clear the page's explanation", async (t) => {
  const { widget, alerts, problems, edit } = await develop(t, (edit) => edit("main.go", '"Hello"', "hello"));
  await alerts("undefined: hello");
  await alerts("Is the App running?");
  edit(widgetFile, "start<", "const = 1; start<");
  await alerts("greeting/main.ts:");
  edit(widgetFile, "const = 1; ", "");
  await eventually(async () => assert.doesNotMatch(await problems(), /main.ts/));
  assert.match(await problems(), /Is the App running/);
  assert.match(await problems(), /undefined: hello/);

  edit("main.go", "hello", '"Hello"');
  await widget.sees("Hello, world");
  assert.equal(await problems(), "");
});

test("preview shows an App that sends no CORS headers, and another site's page cannot use it", async (t) => {
  const app = await serveOtherApp();
  t.after(app.stop);
  const { page, frame, command } = await open(t, ["preview", `${app.url}/mcp`]);
  await frame.getByText(app.time).waitFor();

  const site = await listen((_, response) => response.end("Another site"));
  t.after(site.stop);
  await page.goto(site.url);
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params: {} });
  const [response] = await Promise.all([
    page.waitForResponse(`${command.match}mcp`),
    page.evaluate(
      ([url, body]) => void fetch(url, { method: "POST", mode: "no-cors", body }),
      [`${command.match}mcp`, body],
    ),
  ]);
  assert.equal(response.status(), 403);
});

test("preview signs in with the token that it was given", async (t) => {
  const issuer = await startIssuer();
  t.after(issuer.stop);
  const server = await serveUnicorns({ flags: ["--issuer", issuer.url, "--audience", "rentals"] });
  t.after(server.stop);
  const { widget } = await open(t, ["preview", server.url], { MCP_TOKEN: issuer.token("user-1", "rentals") });
  await widget.sees("Stardust");
});
