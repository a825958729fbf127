// The framework's views, on results in the shapes that real services give.

import assert from "node:assert/strict";
import { after, afterEach, test } from "node:test";
import { assertAccessible, backdrops } from "./support/axe.ts";
import { eventually, startHost } from "./support/host.ts";
import { resultOf, showView, text } from "./support/views.ts";

const host = await startHost();
afterEach(host.closePages);
after(host.stop);

const show = (json, options) => showView(host, resultOf(json), options);
const range = (length, make) => Array.from({ length }, (_, index) => make(index));
const sees = (actual, expected) => eventually(async () => assert.deepEqual(await actual(), expected));

/** Forty fields, most of them links and nulls, as in an issue tracker. */
const tickets = range(25, (n) => ({
  ...Object.fromEntries(range(16, (i) => [`link${i}_url`, `https://api.example/tickets/${n}/${i}{/id}`])),
  ...Object.fromEntries(range(16, (i) => [`unset${i}`, null])),
  id: 7000 + n,
  node_id: `T_${n}`,
  number: n + 1,
  title: `Ticket ${n + 1}`,
  user: { login: n % 2 ? "ada" : "grace", id: n % 2, type: "User", site_admin: false, url: "https://api.example/u" },
  state: n % 3 ? "open" : "closed",
  created_at: `2026-03-${10 + (n % 15)}T23:30:00Z`,
  labels: [{ name: "bug" }, { name: "urgent" }],
  body: "A long story. ".repeat(100),
}));

const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const picture = { type: "image", mimeType: "image/png", data: pixel };

test("a list is found inside its envelope, and what the envelope says of it is kept", async () => {
  const rows = [{ name: "a" }, { name: "b" }];
  const wrapped = (key) => rows.map((row) => ({ [key]: row }));
  for (const [reply, about] of [
    [rows],
    [{ items: rows }],
    [{ total_count: 40, incomplete_results: false, workflow_runs: rows }, "Total count: 40"],
    [{ object: "list", url: "/v1/charges", has_more: true, data: rows }, "Has more: Yes"],
    [{ kind: "PodList", metadata: { continue: "x" }, items: wrapped("metadata") }, "The service has more"],
    [{ hits: { total: { value: 9 }, hits: wrapped("_source") } }, "Total: 9"],
    [{ data: { team: { edges: wrapped("node") } }, errors: [{ path: [] }] }, "Errors: 1 item"],
    [{ nextPageToken: "x", items: rows }, "The service has more"],
    [{ next_delivery: "soon", after_tax: 9, items: rows }, "Next delivery: soon · After tax: 9"],
    [{ tags: [], unread: 1, messages: rows }, "Unread: 1"],
  ]) {
    const view = await show(reply);
    assert.deepEqual([await view.headers(), await view.column(0)], [["Name"], ["a", "b"]]);
    assert.deepEqual(await view.frame.locator(".about bdi").allTextContents(), about ? [about] : []);
    await host.closePages();
  }
});

test("an object with a list in it is a card, unless the tool has chosen a view", async () => {
  const order = { id: "A-1", lines: [{ sku: "oats" }] };
  const auto = await show(order);
  assert.deepEqual(await auto.fields(), { ID: "A-1", Lines: "1 item" });
  await auto.frame.getByRole("button", { name: "1 item" }).click();
  assert.deepEqual(await auto.column(0), ["oats"]);
  assert.deepEqual(await (await show(order, { view: "table" })).column(0), ["oats"]);
  assert.deepEqual(await (await show({ items: [1, 2] }, { view: "card" })).fields(), { Items: "1, 2" });
});

test("a dictionary is a table, with a column for its keys", async () => {
  const view = await show(Object.fromEntries(range(20, (n) => [`U${n}`, { age: n }])));
  assert.deepEqual(await view.headers(), ["Key", "Age"]);
  await view.press("U3");
  assert.deepEqual(await view.fields(), { Age: "3" });
});

test("a few columns keep their order, but one that names the row comes first", async () => {
  const view = await show([{ genres: ["Drama"], score: 7, title: "Carol", year: 2015 }, { title: "Pi" }]);
  assert.deepEqual(await view.headers(), ["Title", "Genres", "Score", "Year"]);
});

test("of forty columns the telling ones come first, and the rest are within reach", async () => {
  const view = await show({ items: tickets });
  assert.deepEqual((await view.headers()).slice(0, 5), ["Title", "Number", "State", "Created at", "User · Login"]);
  await view.press("All columns");
  assert.equal((await view.headers()).length, 45);

  await view.press("Ticket 2");
  const fields = await view.fields();
  assert.deepEqual(Object.keys(fields).slice(0, 4), ["Title", "ID", "Number", "State"]);
  assert.deepEqual([fields.User, fields.Labels, fields.Unset0], ["ada", "bug, urgent", "—"]);
  await view.frame.getByRole("button", { name: "Read all" }).click();
  assert.equal(await view.frame.locator(".text").textContent(), tickets[1].body);
});

test("a table is sorted, filtered, paged and opened by keyboard, and comes back as it was left", async () => {
  const view = await show({ items: tickets });
  const { keyboard } = view.page;
  const focused = () =>
    view.frame.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
  async function tabTo(name) {
    for (let presses = 0; (await focused()) !== name; presses++) {
      assert.ok(presses < 30, `Tab does not reach ${name}`);
      await keyboard.press("Tab");
    }
  }
  await tabTo("Filter the rows");
  await keyboard.type("OPEN tick");
  await view.sees("1–8 of 16");
  for (const [name, presses] of Object.entries({ Title: 2, "Next page": 2, "Ticket 3": 1 })) {
    if (name === "Ticket 3") await view.button("Title").focus();
    await tabTo(name);
    for (let press = 0; press < presses; press++) await keyboard.press("Enter");
  }
  await sees(focused, "Ticket 3");
  assert.equal((await view.fields()).Number, "3");

  await sees(async () => (await view.saved()).viewState.trail, [["items", "2"]]);
  const reopened = await show({ items: tickets }, { context: await view.saved() });
  assert.equal((await reopened.fields()).Number, "3");
  await reopened.press("Back");
  assert.deepEqual(await reopened.column(1), ["12", "11", "9", "8", "6", "5", "3", "2"]);
  assert.equal(await reopened.frame.locator(":focus").textContent(), "Ticket 3");
  assert.equal(await reopened.frame.locator("[aria-sort=descending]").textContent(), "Title");

  for (const viewState of [
    { trail: [["gone"]], tables: { '["items"]': { first: 1e9, sort: 3 } } },
    { trail: 1, tables: 2 },
  ]) {
    assert.ok((await (await show({ items: tickets }, { context: { viewState } })).column(0)).length > 0);
  }
});

test("cells sort by what they mean, with empty ones last in both directions", async () => {
  const view = await show([
    { name: "a", price: "10.5", at: "2026-01-01T00:30:00+02:00" },
    { name: "b", price: null, at: "2025-12-31T23:00:00Z" },
    { name: "c", price: "-2" },
    { name: "d", price: "10.25", at: "2025-12-31T20:00:00Z" },
  ]);
  for (const [column, order] of [
    ["Price", "cdab"],
    ["Price", "adcb"],
    ["Price", "abcd"],
    ["At", "dabc"],
  ]) {
    await view.button(column).press("Enter");
    assert.equal((await view.column(0)).join(""), order);
  }
});

test("ids past 2^53 keep every digit, or else are marked as rounded", async () => {
  const json = '{"items":[{"id":9007199254740993},{"id":9007199254740992},{"id":18446744073709551615}]}';
  const view = await show(json);
  await view.press("ID");
  assert.deepEqual(await view.column(0), ["9007199254740992", "9007199254740993", "18446744073709551615"]);
  const inWords = await showView(host, { ...resultOf(json), content: [text("Three posts.")] });
  assert.equal((await inWords.column(0))[0], "≈ 9.00719925474099e+15");
});

test("times are in the host's zone, and nothing else is taken for one", async () => {
  const reply = { at: "2026-03-01T02:30:00Z", created: 1772332200, day: "2026-03-01", local: "2026-03-01 02:30" };
  const others = { wrong: "2026-02-31", views: 1772332200, year: 2026, paid: false, zero: 0 };
  const view = await show({ ...reply, ...others }, { context: { timeZone: "America/New_York" } });
  const shown = Object.values(await view.fields()).map((value) => value.replace(/\s/g, " "));
  assert.deepEqual(shown.slice(0, 4), [
    "Feb 28, 2026, 9:30 PM",
    "Feb 28, 2026, 9:30 PM",
    "Mar 1, 2026",
    "Mar 1, 2026, 2:30 AM",
  ]);
  assert.deepEqual(shown.slice(4), ["2026-02-31", "1772332200", "2026", "No", "0"]);
});

test("users' text stays text, and only a web address is a link, which the host opens", async () => {
  const markup = '<img src="x" onerror="alert(1)">';
  const reply = {
    [markup]: markup,
    script: "javascript:alert(1)",
    data: "data:text/html,hello",
    disguised: "https://bank.example@other.example/",
    site: "https://shop.example/a?b=c",
  };
  for (const result of [reply, [reply]]) {
    const view = await show(result);
    await view.sees(markup);
    assert.equal(await view.frame.locator("img, a").count(), 0);
    assert.deepEqual(await view.frame.getByRole("link").allTextContents(), [reply.site]);
    await view.frame.getByRole("link").click();
    await sees(() => view.events("link"), [{ type: "link", url: reply.site }]);
    assert.deepEqual([view.errors, view.requests], [[], []]);
  }
  const refused = await show(reply, { unserved: ["link"] });
  await refused.frame.getByRole("link").click();
  await refused.sees("The link did not open");
});

test("results with no table in them are readable too", async () => {
  const cut = "The reply was too large, and has been cut.";
  for (const [result, words] of [
    [resultOf({ total: 0, items: [] }), "The list is empty."],
    [resultOf({}), "There are no fields."],
    [resultOf({ items: tickets }, text(cut)), cut],
    [resultOf({ items: tickets, notice: cut }), cut],
    [resultOf({ text: "Line one\n<b>two</b>" }), "Line one\n<b>two</b>"],
    [{ content: [text('[{"name": "half a ro')] }, '[{"name": "half a ro'],
    [{ content: [] }, "The answer was empty."],
    [{ isError: true, content: [text("No such ticket.\nList them first.")] }, "That didn’t work"],
  ]) {
    const view = await showView(host, result);
    assert.ok((await view.text()).includes(words), words);
    assert.deepEqual(view.errors, []);
    await host.closePages();
  }
  const onTheWindow = await show({ items: tickets }, { habit: "window" });
  await onTheWindow.sees("1–8 of 25");
});

test("a picture is shown as itself, and any other file is offered", async () => {
  const drawn = (view) => view.frame.evaluate(() => [...document.images].map((image) => image.naturalWidth));
  const svg = '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"><rect fill="#f00"/></svg>';
  const file = (name, mimeType, content) => ({
    type: "resource",
    resource: { uri: `file:///${name}`, mimeType, ...content },
  });
  const result = resultOf({ bytes: 70 }, picture, file("a.svg", "image/svg+xml", { text: svg }));
  const auto = await showView(host, result);
  await sees(() => drawn(auto), [1, 7]);
  await auto.sees("Bytes: 70");
  assert.doesNotMatch(await (await showView(host, result, { view: "image" })).text(), /Bytes/);

  const files = await showView(host, {
    content: [{ ...picture, data: "AAAA" }, file("my%20bill.pdf", "application/pdf", { blob: "JVBERg==" })],
  });
  await files.button("Download image.png").waitFor();
  await files.press("Download my bill.pdf");
  await sees(async () => (await files.events("download"))[0].contents[0].resource.blob, "JVBERg==");
});

test("of 5,000 rows only a page is drawn, and full screen keeps the place", async () => {
  const items = range(5000, (n) => ({ name: `Item ${n}`, size: (n * 7919) % 5000 }));
  const view = await show({ items }, { context: { availableDisplayModes: ["inline", "fullscreen"] } });
  await view.press("Size");
  await view.button("Next page").press("Enter");
  assert.deepEqual(
    await view.column(1),
    range(8, (n) => `${8 + n}`),
  );
  await view.button("Full screen").press("Enter");
  await view.sees("1–50 of 5,000");
  await view.button("Leave full screen").press("Enter");
  await view.sees("9–16 of 5,000");
});

test("each view fits 320 px, takes the host's theme, and passes axe", async () => {
  const context = { availableDisplayModes: ["inline", "fullscreen"] };
  const table = resultOf({ total: 400, items: tickets }, text("The service has a next page."));
  for (const result of [
    table,
    resultOf(tickets[0]),
    resultOf({ bytes: 70 }, picture),
    { content: [text("x".repeat(9000))] },
  ]) {
    const view = await showView(host, result, { width: 320, context });
    assert.ok((await view.settle(320)) <= 500);
    const spills = () =>
      [...document.querySelectorAll("html, main, .view, .bar, dl")].filter((box) => box.scrollWidth > box.clientWidth);
    assert.deepEqual(await view.frame.evaluate(`(${spills})().map((box) => box.outerHTML.slice(0, 80))`), []);
    for (const theme of ["light", "dark"]) {
      await view.setContext({ theme });
      await assertAccessible(view.frame, backdrops[theme]);
    }
    await host.closePages();
  }
});

test("a long first cell leaves room for the next", async () => {
  const view = await show([{ title: tickets[0].body, size: 1 }], { width: 320 });
  assert.ok(await view.frame.locator("td").evaluate((cell) => cell.getBoundingClientRect().right <= 320));
});
