// Calling tools from the preview: the form, the URL, and what shows while a call runs or after it fails.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { assertAccessible } from "./support/axe.ts";
import { launchChromium } from "./support/chromium.ts";
import { eventually } from "./support/host.ts";
import { serveOtherApp } from "./support/other-app.ts";
import { openPreview } from "./support/preview.ts";

const browser = await launchChromium();
after(() => browser.close());

async function open(t, query, options) {
  const app = await serveOtherApp();
  const preview = await openPreview(browser, `${app.url}/?${new URLSearchParams(query)}`, options);
  t.after(() => preview.page.close().then(app.stop));
  return {
    ...preview,
    app,
    field: (name) => preview.page.getByLabel(name, { exact: true }),
    /** Presses Call tool, and gives the call as the server got it. */
    async send() {
      const before = app.calls.length;
      await preview.call();
      await eventually(() => assert.equal(app.calls.length, before + 1));
      return app.calls.at(-1);
    },
  };
}

test("a tool that the URL names is in sight in a long list", async (t) => {
  const { page } = await open(t, { tool: "for-models" }, { viewport: { width: 1440, height: 300 } });
  const list = await page.locator(".tools:has([aria-pressed=true])").boundingBox();
  const chosen = await page.locator(".tools [aria-pressed=true]").boundingBox();
  assert.ok(chosen.y >= list.y && chosen.y + chosen.height <= list.y + list.height + 1);
});

test("the form sends text, numbers, choices and JSON with their types", async (t) => {
  const { page, app, field, call, send } = await open(t, { tool: "echo" });
  await page.getByText("<u>Any</u> text").waitFor();
  await field("note").fill("007");
  await field("count").fill("3");
  await field("size").selectOption("2");
  await field("loud").selectOption("false");
  await field("extra").fill("[1,");
  await call();
  assert.match(await field("extra").evaluate((area) => area.validationMessage), /JSON/);
  await field("extra").fill('["a"]');
  assert.deepEqual((await send()).arguments, { note: "007", count: 3, size: 2, loud: false, extra: ["a"] });
  await field("count").fill("09007199254740993");
  assert.match((await send()).body, /"count":9007199254740993,/);
  assert.equal(app.calls.length, 2);
});

test("the form has dates, lists and nested objects, and a reload keeps them", async (t) => {
  const { page, field, press, button, send } = await open(t, { tool: "plan" }, { timezoneId: "America/St_Johns" });
  const group = (name) => page.getByRole("group", { name, exact: true });
  await field("day").fill("2027-03-01");
  assert.equal(await field("day").getAttribute("type"), "date");
  assert.deepEqual((await send()).arguments, { day: "2027-03-01", room: "attic" });

  await field("start").fill("2027-03-01T09:30");
  await field("room").selectOption("cellar");
  for (const seat of ["4", "5", "6"]) {
    await press("Add to seats");
    await page.keyboard.type(seat);
  }
  await press("Add to guests");
  await page.keyboard.type("Ada");
  await press("Add friend");
  await group("friend").first().getByLabel("name").fill("Bo");
  await press("Add payer");
  await press("Remove payer");
  await button("Remove from seats").nth(1).click();
  await assertAccessible(page);
  const expected = {
    day: "2027-03-01",
    start: "2027-03-01T09:30:00-03:30",
    room: "cellar",
    seats: [4, 6],
    guests: [{ name: "Ada", friend: { name: "Bo" } }],
  };
  assert.deepEqual((await send()).arguments, expected);
  await page.reload();
  assert.equal(await field("start").inputValue(), "2027-03-01T09:30");
  assert.deepEqual((await send()).arguments, expected);
});

test("raw JSON sends bad arguments and large integers as they are", async (t) => {
  const { page, field, send, logged } = await open(t, { tool: "echo" });
  const json = field("Arguments as JSON");
  await field("note").fill("Hi");
  await field("Raw JSON").check();
  assert.deepEqual(JSON.parse(await json.inputValue()), { note: "Hi" });
  for (const text of ["null", "[1]", "{}", '{"note":7,"unknown":-123456789012345678901234567890}']) {
    await json.fill(text);
    assert.ok((await send()).body.includes(`"arguments":${text},`), text);
  }
  await logged(/host → server.*echo/)
    .last()
    .click();
  await page.locator(".log").getByText("-123456789012345678901234567890").waitFor();

  await field("Raw JSON").click();
  await page.getByText("The form cannot hold these arguments").waitFor();
  await assertAccessible(page);
  await json.fill('{"count": 2, "note": "Back"}');
  await field("Raw JSON").uncheck();
  assert.equal(await field("note").inputValue(), "Back");
});

test("a double click makes one call, which shows that it is running and can be cancelled", async (t) => {
  const { page, app, button, call, choose, logged, modelReads } = await open(t, {
    tool: "echo",
    args: '{"note":"x"}',
  });
  const called = () => app.calls.map(({ name }) => name);
  // The answer comes between the two clicks, as it does from a local server.
  await button("Call tool").click();
  await modelReads("echo at");
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });

  await choose("slow");
  await call();
  await page.getByRole("status").getByText("Running… 1 of 4: Grooming").waitFor();
  await logged("notifications/progress").waitFor();
  await button("Calling…").press("Enter");
  await assertAccessible(page);
  app.finishSlowCalls();
  await modelReads("slow at");
  assert.deepEqual(called(), ["echo", "slow"]);

  await call();
  await page.getByRole("status").getByText("Grooming").waitFor();
  await button("Cancel").press("Enter");
  await page.getByRole("status").getByText("Cancelled. It may have gone through.").waitFor();
  await page.locator(".stage:focus").waitFor();
  await logged("ui/notifications/tool-cancelled").waitFor();
  await eventually(() => assert.ok(app.notifications.includes("notifications/cancelled")));

  // A call that has left the stage can no longer be cancelled, so it must not keep the button.
  await call();
  await button("Calling…").waitFor();
  await choose("slow");
  await button("Call tool").waitFor();
});

test("an HTTP failure is shown and logged, and no method's name is cut short", async (t) => {
  const { page, call, choose, set, alerts, problems, logged } = await open(t, { tool: "broken" });
  await call();
  await alerts("HTTP 500. Not today");
  await logged("↳ tools/call broken failed: HTTP 500").click();
  await page.locator(".log").getByText("Not today").waitFor();
  await set("Phone");
  assert.match(await problems(), /HTTP 500/);

  await choose("probe");
  await logged("ui/notifications/tool-result").waitFor();
  assert.equal(await problems(), "");
  await set("Dark");
  const name = logged("ui/notifications/host-context-changed").locator("code");
  assert.ok(await name.evaluate((code) => code.scrollWidth <= code.clientWidth));
});

test("while the App is down the page says so, and it carries on when the App is back", async (t) => {
  const { page, app, frame, field, call, choose, press, alerts, problems, logged, send } = await open(t, {
    tool: "echo",
  });
  await field("note").fill("Kept");
  app.down = true;
  await call();
  await alerts("The App does not answer");
  await logged("↳ tools/call echo failed: no connection").waitFor();
  await page.getByRole("status").getByText("No result. It may have gone through.").waitFor();
  await page.reload();
  await alerts("The App does not answer");
  app.down = false;
  assert.deepEqual((await send()).arguments, { note: "Kept" });
  assert.equal(await problems(), "");

  await choose("get-time");
  await frame.getByText(app.time).waitFor();
  app.down = true;
  await press("Replay");
  await alerts("The App does not answer");
  await page.locator('.tools [value="plan"]').focus();
  app.down = false;
  await frame.getByText(app.time).waitFor();
  assert.equal(await page.evaluate(() => document.activeElement.value), "plan");
  assert.equal(app.calls.length, 2);
});

test("a reply that never comes is asked for again, and a list that never ends is given up", async (t) => {
  const { page, app, frame, alerts, button } = await open(t, { tool: "get-time" });
  await page.clock.install();
  for (const [method, note] of [
    ["tools/list", "Connecting to the server…"],
    ["resources/read", "Loading the widget…"],
  ]) {
    app.silentOn = method;
    const asked = page.waitForRequest((request) => request.postData()?.includes(method));
    await page.reload();
    await asked;
    await page.getByText(note).waitFor();
    // The clock stays still until the App answers again, so that the page does not try too soon.
    await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 30_000);
    await alerts(`No reply to ${method}`);
    await button("Try again").focus();
    app.silentOn = undefined;
    await page.clock.resume();
    await frame.getByText(app.time).waitFor();
    assert.equal(await page.evaluate(() => document.activeElement.role), "alert");
  }
  app.endlessList = true;
  await page.reload();
  await alerts("tools/list never ends");
});

test("on a phone, Tab follows the layout, and a call brings its result into sight", async (t) => {
  const { page, button, field, modelReads } = await open(
    t,
    { tool: "echo" },
    { viewport: { width: 320, height: 600 } },
  );
  await field("note").fill("Hi");
  await button("Call tool").press("Enter");
  await modelReads("echo at");
  assert.ok((await page.locator(".stage:focus").boundingBox()).y > 0);

  await page.locator('.tools [value="probe"]').press("Enter");
  await button("Replay").waitFor();
  await button("Set token").press("Tab");
  assert.equal(await page.evaluate(() => document.activeElement.textContent), "Replay");
});

test("the URL holds the state, and opening it runs only a tool that is read-only", async (t) => {
  const query = { tool: "get-time", args: '{"zone":"CET"}', theme: "dark", width: "phone", customer: "b" };
  const { page, app, field, choose, set, pick, send, modelReads, alerts } = await open(t, query);
  const checked = () => page.locator(".settings :checked").evaluateAll((all) => all.map(({ value }) => value));
  await modelReads("get-time at");
  assert.deepEqual(app.calls[0].arguments, { zone: "CET" });
  assert.deepEqual(await checked(), ["dark", "phone", "b", "standard", "auto"]);

  await choose("echo");
  await field("note").fill("a&b=c #1+é");
  await set("Light");
  await pick("Host", "gateway");
  await send();
  await page.reload();
  await page.getByText("Fill in the arguments").waitFor();
  assert.equal(await field("note").inputValue(), "a&b=c #1+é");
  assert.deepEqual(await checked(), ["light", "phone", "b", "gateway", "auto"]);

  await page.goto(`${app.url}/?tool=get-time&args={"zone":&theme=pink`);
  await alerts("unknown theme");
  assert.equal(await field("Arguments as JSON").inputValue(), '{"zone":');
  await page.goto(`${app.url}/?tool=gone`);
  await alerts("no tool named “gone”");
  assert.deepEqual(
    app.calls.map(({ name }) => name),
    ["get-time", "echo"],
  );
});
