import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "./support/host.ts";
import { findInHistory, ride } from "./support/journey.ts";
import { aged, withData } from "./support/states.ts";
import { suite } from "./support/suite.ts";

const fleet = Array.from({ length: 12 }, (_, i) => ({
  unicorn_id: `uc-1${i + 10}`,
  name: `Pony ${i}`,
  type: i % 2 ? "woodland" : "Woodland",
  description: "Small.",
  hourly_rate: 19.99,
}));
const { host, app, customer } = await suite({ fleet });
const names = (widget) => widget.frame.locator("li h2").allInnerTexts();
const silent = () => new Promise(() => {});

for (const prefix of ["", "rent___"]) {
  test(`list, Book, meter, Return, receipt and history, with the prefix "${prefix}"`, async () => {
    const list = await host.show(app, "list_unicorns", {}, { prefix });
    const { rental_key } = list.result.structuredContent;
    const receipt = await ride(list);
    const writes = (await list.calls()).filter((name) => !name.endsWith("view_bookings"));
    assert.deepEqual(writes, [`${prefix}book_unicorn`, `${prefix}return_unicorn`]);

    const told = (await list.events("context")).at(-1).content[0].text;
    assert.match(told, new RegExp(`${receipt.id}.*still out.*returned at.*rental_key: ${rental_key}`, "s"));

    const bookings = await host.show(app, "view_bookings", { rental_key }, { prefix });
    assert.equal(`$${bookings.result.structuredContent.history[0].total_cost.toFixed(2)}`, receipt.total);
    await findInHistory(bookings, receipt);
    assert.deepEqual([...list.errors, ...bookings.errors], []);
  });

  test(`the confirmation and the bookings each return a unicorn, with the prefix "${prefix}"`, async () => {
    const guest = await customer();
    const confirmation = await guest.show("book_unicorn", { unicorn_id: "Prism" }, { prefix });
    await confirmation.press("Return Prism");
    await confirmation.sees("Receipt");

    await guest.call("book_unicorn", { unicorn_id: "Zephyr" });
    const bookings = await guest.show("view_bookings", {}, { prefix });
    await bookings.press("Return Zephyr");
    await bookings.sees("Back home");
    const { active, history } = await guest.bookings();
    assert.deepEqual([active, ...history.map((b) => b.unicorn_name)], [undefined, "Zephyr", "Prism"]);
  });
}

test("further pages reach every unicorn once, and a filter asks the server when pages are missing", async () => {
  const list = await host.show(app, "list_unicorns", { max_hourly_rate: "200" });
  await list.press("Winged");
  await eventually(async () => assert.deepEqual(await names(list), ["Zephyr"]));
  await list.press("All");
  for (const count of [16, 17]) {
    await list.press("Show more");
    await eventually(async () => assert.equal(new Set(await names(list)).size, count));
  }
  assert.equal((await names(list)).length, 17);
  assert.equal(await list.button("Show more").count(), 0);
  assert.equal(await list.frame.locator(":focus").innerText(), (await names(list))[16], "the first new card");
});

test("a whole list is filtered with no call, and the arrows slide it", async () => {
  const list = await host.show(app, "list_unicorns", { limit: 50 });
  await list.press("Next");
  await eventually(async () => assert.ok(await list.button("Previous").isEnabled()));
  await list.press("Rainbow");
  assert.deepEqual(await names(list), ["Prism", "Aurora"]);
  assert.deepEqual(await list.calls(), []);
});

test("filters are read as the server reads them", async () => {
  const free = await host.show(app, "list_unicorns", { limit: 50, max_hourly_rate: 0, available_only: " True" });
  await free.sees("No unicorn fits that");
  await free.sees("Available only. Up to $0 an hour.");

  const pressed = (list) => list.frame.getByRole("button", { pressed: true }).innerText();
  assert.equal(await pressed(await host.show(app, "list_unicorns", { unicorn_type: " " })), "All");
  const list = await host.show(app, "list_unicorns", { unicorn_type: "rainBOW " });
  assert.equal(await pressed(list), "Rainbow");
  await list.sees("Type: Rainbow.");

  const whole = await host.show(app, "list_unicorns", { limit: 50 });
  await whole.frame.getByRole("button", { name: /^woodland$/i }).click();
  assert.equal((await names(whole)).length, 12);
});

test("a stale card on a later page is corrected, and its neighbours are left alone", async () => {
  for (const [available_only, status] of [
    [false, "Out riding"],
    [true, "Not on offer"],
  ]) {
    const [guest, other] = [await customer(), await customer()];
    const list = await guest.show("list_unicorns", { available_only });
    await list.press("Show more");
    await list.answered(1);
    await other.call("book_unicorn", { unicorn_id: "Pony 5" });
    await list.press("Book Pony 5");
    await list.frame.locator("li", { hasText: "Pony 5" }).getByText(status).waitFor();
    assert.equal(await list.button("Unavailable").count(), 1);
    await other.call("return_unicorn");
  }
});

test("a mouse can reach every filter and card, with arrows or a scroll bar", async () => {
  for (const width of [320, 736]) {
    const list = await host.show(app, "list_unicorns", {}, { width });
    const hasBar = (row) => list.frame.locator(row).evaluate((e) => getComputedStyle(e).scrollbarWidth !== "none");
    assert.ok(await hasBar(".filters"));
    assert.ok((await hasBar(".cards")) || (await list.button("Next").isVisible()));
  }
});

test("right-to-left text runs its own way, and turns none of our words round", async () => {
  const guest = await customer();
  const listed = await guest.call("list_unicorns");
  const name = "\u202eקשת בענן";
  const unicorns = [{ ...listed.structuredContent.unicorns[0], name, description: "רגועה וסבלנית." }];
  async function renamed(_, forward) {
    const result = await forward();
    return withData(result, { booking: { ...result.structuredContent.booking, unicorn_name: name } });
  }
  const list = await guest.show("list_unicorns", {}, { result: withData(listed, { unicorns }), intercept: renamed });
  await list.sees("רגועה");
  assert.equal(await list.frame.locator(".card :dir(rtl)").count(), 2);
  await list.frame.getByRole("button", { name: "Book" }).click();
  const [is, yours] = await list.frame.getByRole("heading", { name: "is yours" }).evaluate(({ lastChild: words }) =>
    ["is", "yours"].map((word) => {
      const range = new Range();
      range.setStart(words, words.data.lastIndexOf(word));
      range.setEnd(words, range.startOffset + word.length);
      return range.getBoundingClientRect().x;
    }),
  );
  assert.ok(is < yours);
});

test("the history pages through every ride, and back", async () => {
  const guest = await customer();
  const rides = Array.from({ length: 23 }, (_, i) => `Pony ${i % 12}`);
  for (const unicorn_id of rides) {
    await guest.call("book_unicorn", { unicorn_id });
    await guest.call("return_unicorn");
  }
  const bookings = await guest.show("view_bookings");
  assert.ok(bookings.result.structuredContent.next_cursor);
  const seen = [];
  for (const range of ["1–5", "6–10", "11–15", "16–20", "21–23"]) {
    if (seen.length) await bookings.press("Older rides");
    await bookings.sees(range);
    seen.push(...(await bookings.text()).match(/Pony \d+/g));
  }
  assert.deepEqual(seen, rides.toReversed());
  assert.ok(await bookings.button("Older rides").isDisabled());
  await bookings.press("Newer rides");
  await bookings.sees("16–20");
});

test("if the host asks for older rides as a stranger, the history says so and keeps its page", async () => {
  const guest = await customer();
  await guest.call("book_unicorn", { unicorn_id: "Prism" });
  await guest.call("return_unicorn");
  const result = withData(await guest.call("view_bookings"), { next_cursor: "older" });
  const bookings = await guest.show("view_bookings", {}, { result, intercept: (tool) => app.call(tool) });
  await bookings.press("Older rides");
  await bookings.sees("Older rides can’t be shown here");
  assert.match(await bookings.text(), /Prism/);
  assert.ok(await bookings.button("Older rides").isEnabled());
});

test("the arrows are off when every card is in view", async () => {
  const list = await host.show(app, "list_unicorns", { limit: 2 });
  await eventually(async () => assert.ok(await list.button("Next").isDisabled()));
  await list.press("Show more");
  await list.answered(1);
  await eventually(async () => assert.ok(await list.button("Next").isEnabled()));
});

test("the meter follows the pricing rule, and the receipt is the server's", async () => {
  const guest = await customer();
  const result = await guest.call("book_unicorn", { unicorn_id: "Pony 1" });
  const start = Date.parse(result.structuredContent.booking.booked_at);
  const widget = await guest.show(
    "book_unicorn",
    {},
    {
      result,
      prepare: (page) => page.clock.setFixedTime(start),
      intercept: (tool, forward) => (tool === "view_bookings" ? silent() : forward()),
    },
  );
  for (const [seconds, reading] of [
    [0, "00:00 So far $0.33"],
    [60, "01:00 So far $0.33"],
    [61, "01:01 So far $0.67"],
    [5400, "01:30:00 If still out $29.99"],
    [90_000, "24:00:00 If still out $479.76"],
  ]) {
    await widget.page.clock.setFixedTime(start + seconds * 1000);
    await eventually(async () => assert.ok((await widget.text()).replaceAll(/\s+/g, " ").includes(reading), reading));
  }
  await widget.press("Return Pony 1");
  await widget.sees("Receipt");
  assert.ok((await widget.text()).includes(`$${(await guest.bookings()).history[0].total_cost}`));
});

for (const hours of [-3, 3]) {
  test(`a device clock that is ${hours} hours out does not show on the meter`, async () => {
    const prepare = (page) => page.clock.setFixedTime(Date.now() + hours * 3_600_000);
    const list = await (await customer()).show("list_unicorns", {}, { prepare });
    await list.press("Book Stardust");
    await list.sees("Stardust is yours");
    assert.match(await list.text(), /00:00\s+So far\s+\$1\.25/);
  });
}

/** Shows a booking that has just been made, on a clock that moves only by `wait`. */
async function watchMeter(guest, options) {
  const result = await guest.call("book_unicorn", { unicorn_id: "Aurora" });
  let now = Date.parse(result.structuredContent.booking.booked_at);
  const prepare = (page) => page.clock.setFixedTime(now);
  const widget = await guest.show("book_unicorn", {}, { result, prepare, ...options });
  await widget.sees("00:00");
  function wait(seconds) {
    now += seconds * 1000;
    return widget.page.clock.setFixedTime(now);
  }
  return { ...widget, wait };
}

test("a meter checks its booking ever less often, and stops when it has ended elsewhere", async () => {
  const guest = await customer();
  const meter = await watchMeter(guest);
  await meter.wait(59);
  await meter.sees("00:59");
  assert.deepEqual(await meter.calls(), []);
  await meter.wait(2);
  await meter.answered(1);
  await guest.call("return_unicorn");
  const before = await meter.text();
  await meter.wait(119);
  await eventually(async () => assert.notEqual(await meter.text(), before));
  assert.deepEqual(await meter.calls(), ["view_bookings"]);
  await meter.wait(2);
  await meter.sees("Receipt");
  assert.deepEqual(await meter.events("context"), []);
});

test("a list that told the model of a booking also tells it when that has ended elsewhere", async () => {
  const guest = await customer();
  const list = await guest.show("list_unicorns", {}, { prepare: (page) => page.clock.setFixedTime(Date.now()) });
  await list.press("Book Aurora");
  await list.sees("Aurora is yours");
  await guest.call("return_unicorn");
  await list.page.clock.setFixedTime(Date.now() + 61_000);
  await list.sees("Receipt");
  const told = async () => (await list.events("context")).at(-1).content[0].text;
  await eventually(async () => assert.match(await told(), /still out.*has since ended/s));
});

test("a failed check marks the meter, and a later one clears it", async () => {
  let checks = 0;
  const intercept = (_, forward) => (checks++ ? forward() : Promise.reject(new Error("No")));
  const meter = await watchMeter(await customer(), { intercept });
  await meter.wait(61);
  await meter.sees("Unconfirmed");
  await meter.sees("If still out");
  await meter.wait(121);
  await meter.sees("So far");
  assert.doesNotMatch(await meter.text(), /Unconfirmed/);
});

test("a meter that is in sight is never more than a few minutes out of date", async () => {
  const guest = await customer();
  const meter = await watchMeter(guest);
  for (const [checks, seconds] of [61, 121, 241, 241].entries()) {
    await meter.wait(seconds);
    await meter.answered(checks + 1);
  }
  await guest.call("return_unicorn");
  await meter.wait(241);
  await meter.sees("Receipt");
});

test("a meter checks no more once its host has closed it", async () => {
  const meter = await watchMeter(await customer());
  await meter.page.evaluate(() => window.bridge.teardownResource({}));
  await meter.wait(7200);
  await meter.page.waitForTimeout(500);
  assert.deepEqual(await meter.calls(), []);
});

test("the server's key stands over a blank one from the model, and a made-up one is not vouched for", async () => {
  const list = await host.show(app, "list_unicorns", { rental_key: " " });
  const receipt = await ride(list);
  const { rental_key } = list.result.structuredContent;
  const { history } = (await app.call("view_bookings", { rental_key })).structuredContent;
  assert.equal(history[0].booking_id, receipt.id);

  const refused = await host.show(app, "list_unicorns", { rental_key: "key" });
  await refused.sees("That rental_key is not one of ours");
  await refused.press("Show all unicorns");
  await refused.button("Continue in chat").waitFor();
  await eventually(async () =>
    assert.doesNotMatch((await refused.events("context"))[0].content[0].text, /rental_key: /),
  );
});

test("impatient clicks make one call", async () => {
  const { promise: released, resolve: release } = Promise.withResolvers();
  const list = await (await customer()).show(
    "list_unicorns",
    {},
    { intercept: (_, forward) => released.then(forward) },
  );
  await list.press("Book Stardust");
  await list.page.keyboard.press("Enter");
  await list.press("Book Moonbeam");
  release();
  await list.button("Return Stardust").dispatchEvent("click", { detail: 2 });
  await list.press("All unicorns");
  await list.sees("Yours");
  assert.deepEqual(await list.calls(), ["book_unicorn"]);
});

test("when the host refuses a call, or cannot make one, the request goes on in the chat", async () => {
  const refusing = { intercept: () => Promise.reject(new Error("Sign in")) };
  for (const [options, calls] of [
    [refusing, ["book_unicorn", "view_bookings"]],
    [{ unserved: ["call"] }, []],
  ]) {
    const list = await host.show(app, "list_unicorns", {}, options);
    await list.press("Book Stardust");
    await list.press("Continue in chat");
    await eventually(async () => {
      const said = (await list.events("message")).map(({ role, content }) => [role, content]);
      assert.deepEqual(said, [["user", [{ type: "text", text: "Book the unicorn Stardust at $75 an hour." }]]]);
    });
    assert.deepEqual(await list.calls(), calls);
  }
  const mute = await host.show(app, "list_unicorns", {}, { unserved: ["call", "message"] });
  await mute.press("Book Stardust");
  await mute.sees("That can’t be done from here");
  await mute.press("Continue in chat");
  await mute.sees("Ask in the chat: “Book the unicorn Stardust at $75 an hour.”");
});

test("the key is not shown even when a refusal quotes it", async () => {
  const guest = await customer();
  const content = [{ type: "text", text: `There is no unicorn called "${guest.key}".` }];
  const widget = await guest.show("book_unicorn", {}, { result: { isError: true, content } });
  await widget.sees("There is no unicorn called");
  assert.ok(!(await widget.frame.content()).includes(guest.key));
});

test("a keyboard alone books and returns, and never loses its place", async () => {
  const list = await (await customer()).show("list_unicorns");
  const focused = list.frame.locator(":focus");
  async function tabToAndPress(name) {
    await eventually(async () => {
      await list.page.keyboard.press("Tab");
      assert.equal(await focused.textContent({ timeout: 1000 }), name);
    });
    await list.page.keyboard.press("Enter");
  }
  async function focusIsOn(text) {
    await eventually(async () => assert.equal(await focused.innerText(), text));
    assert.equal(await focused.evaluate((element) => getComputedStyle(element).outlineStyle), "solid");
  }
  await list.frame.getByRole("status").getByText("Unicorn list: ready").waitFor();
  await tabToAndPress("Book Aurora");
  await focusIsOn("Aurora is yours");
  await tabToAndPress("Return Aurora");
  await focusIsOn("Aurora is home");
  assert.match(await list.frame.getByRole("status").innerText(), /^Returned. Total: \$/);
  await tabToAndPress("All unicorns");
  await focusIsOn("Aurora");
});

test("the host's locale, time zone, fonts and safe area apply, also when they change", async () => {
  const guest = await customer();
  await guest.call("book_unicorn", { unicorn_id: "Prism" });
  const returned = await guest.call("return_unicorn");
  const booking = { ...aged(returned.structuredContent.booking, 600), booked_at: "2026-03-01T23:30:00Z" };
  const widget = await guest.show("return_unicorn", {}, { result: withData(returned, { booking }) });
  await widget.sees("Mar 1, 11:30 PM");
  const before = await widget.frame.locator(".ticket").boundingBox();

  const styles = {
    variables: { "--font-sans": "Host" },
    css: { fonts: '@font-face{font-family:Host;src:local("x")}' },
  };
  const safeAreaInsets = { top: 10, right: 20, bottom: 30, left: 40 };
  await widget.setContext({ locale: "de-DE", timeZone: "Asia/Tokyo", styles, safeAreaInsets });
  assert.match(await widget.text(), /1\.200,00\s\$.*2\. März, 0?8:30/s);
  const after = await widget.frame.locator(".ticket").boundingBox();
  assert.deepEqual([after.x - before.x, after.y - before.y, before.width - after.width], [40, 10, 60]);
  const fonts = await widget.frame.evaluate(() => [getComputedStyle(document.body).fontFamily, document.fonts.size]);
  assert.deepEqual(fonts, ["Host", 1]);

  await widget.setContext({ locale: "en_US", timeZone: "Nowhere", containerDimensions: { maxHeight: 200 } });
  assert.match(await widget.text(), /Receipt.*200/s);
  assert.equal(await widget.settle(), 200);
});

test("nothing moves for those who ask for reduced motion", async () => {
  const list = await host.show(app, "list_unicorns", {}, { intercept: silent });
  await list.press("Book Stardust");
  const animations = () => list.frame.evaluate(() => document.getAnimations().length);
  assert.equal(await animations(), 1);
  await list.page.emulateMedia({ reducedMotion: "reduce" });
  await eventually(async () => assert.equal(await animations(), 0));
});
