// Book and Return never surprise the customer: not with a rate, a lost reply or a second tap.

import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "./support/host.ts";
import { aged, withData } from "./support/states.ts";
import { suite } from "./support/suite.ts";

const { host, app, customer } = await suite();
const lost = () => Promise.reject(new Error("Timed out"));
const failed = {
  isError: true,
  content: [{ type: "text", text: "Something went wrong on our side. It may have gone through. (request abc123)" }],
};
const told = async (widget) => (await widget.events("context")).at(-1).content[0].text;
const alert = (widget) => widget.frame.getByRole("alert").innerText();

test("a guest with no key gets a quote, whose Book button books", async () => {
  const quote = await host.show(app, "book_unicorn", { unicorn_id: "Prism" });
  const { rental_key } = quote.result.structuredContent;
  await quote.sees("Not booked yet");
  await quote.sees("$120 an hour");
  await quote.press("Book Prism");
  await quote.sees("Prism is yours");
  const booking = (await quote.events("call")).find(({ name }) => name === "book_unicorn");
  assert.deepEqual(booking.arguments, { unicorn_id: "uc-003", hourly_rate: 120, rental_key });
  assert.equal((await app.call("return_unicorn", { rental_key })).structuredContent.booking.unicorn_name, "Prism");
});

test("a quote that the model has taken up turns into the booking", async () => {
  const guest = await customer();
  const result = await guest.call("book_unicorn", { unicorn_id: "Prism", hourly_rate: 12 });
  const quote = await guest.show(
    "book_unicorn",
    { hourly_rate: 12 },
    { result, prepare: (page) => page.clock.install() },
  );
  await quote.sees("The rate has changed");
  await quote.answered(1);
  await guest.call("book_unicorn", { unicorn_id: "Prism" });
  await quote.page.clock.fastForward(6000);
  await quote.sees("Prism is yours");
  assert.equal(await alert(quote), "");
});

/** A list as a ChatGPT user gets it, with no key. The widget's own calls then name nobody. */
const listForSubject = () => app.client.callTool({ name: "list_unicorns", _meta: { "openai/subject": "ann" } });

test("a widget that gets a key of its own tells the model before it books", async () => {
  const list = await host.show(app, "list_unicorns", {}, { result: await listForSubject() });
  await list.press("Book Stardust");
  await list.sees("Stardust is yours");
  const events = await list.events();
  const booking = events.findLastIndex(({ type }) => type === "call");
  const { rental_key } = events[booking].arguments;
  assert.ok(events.slice(0, booking).some(({ content }) => content?.[0].text.includes(rental_key)));

  const reopened = await host.show(app, "list_unicorns", {}, { result: list.result, context: await list.saved() });
  await reopened.press("Return Stardust");
  await reopened.sees("Receipt");
});

test("a widget that is taken for a stranger starts no second meter", async (t) => {
  const asAnn = (name, args) => app.client.callTool({ name, arguments: args, _meta: { "openai/subject": "ann" } });
  await asAnn("book_unicorn", { unicorn_id: "Prism" });
  t.after(() => asAnn("return_unicorn"));
  const list = await host.show(app, "list_unicorns", {}, { result: await listForSubject() });
  await list.press("Book Stardust");
  await list.sees("You already have a unicorn");
  assert.ok(await list.button("Book Stardust").isDisabled());
  assert.deepEqual(await list.calls(), ["book_unicorn"]);
});

test("a widget that cannot pass its key on leaves the booking to the chat", async () => {
  const list = await host.show(app, "list_unicorns", {}, { result: await listForSubject(), unserved: ["context"] });
  await list.press("Book Stardust");
  await list.button("Continue in chat").waitFor();
  assert.ok((await app.call("list_unicorns")).structuredContent.unicorns.every(({ available }) => available));
});

test("a rate that has changed books nothing, and the card shows the new one", async (t) => {
  const guest = await customer();
  const list = await guest.show("list_unicorns");
  app.apply({ unicorn_id: "uc-001", hourly_rate: 750 });
  t.after(() => app.apply({ unicorn_id: "uc-001", hourly_rate: 75 }));
  await list.press("Book Stardust");
  await list.sees("The rate has changed");
  assert.match(await list.frame.locator("li", { hasText: "Stardust" }).innerText(), /\$750/);
  assert.equal((await guest.bookings()).active, undefined);
  await list.press("Book Stardust");
  await list.sees("Stardust is yours");
  assert.equal((await guest.bookings()).active.hourly_rate, 750);
});

for (const [how, answer] of [
  ["never comes", lost],
  ["says that it may have gone through", () => failed],
]) {
  test(`when the reply to Book or Return ${how}, the widget says so, and then shows the truth`, async () => {
    let lookUp = Promise.withResolvers();
    function intercept(tool, forward) {
      if (tool === "view_bookings") return lookUp.promise.then(forward);
      lookUp = Promise.withResolvers();
      return forward().then(answer);
    }
    const list = await (await customer()).show("list_unicorns", {}, { intercept });
    for (const [button, truth] of [
      ["Book Stardust", "Stardust is yours"],
      ["Return Stardust", "Receipt"],
    ]) {
      await list.press(button);
      await list.sees("Unconfirmed");
      assert.match(await alert(list), /^It may have gone through/);
      lookUp.resolve();
      await list.sees(truth);
      await eventually(async () => assert.equal(await alert(list), ""));
      await eventually(async () =>
        assert.match(await told(list), new RegExp(`${button.slice(0, 4)}.*It went through`)),
      );
    }
  });
}

test("a Book that arrives after the first look, or a failed look, is found by a later one", async () => {
  let [arrive, looks] = [undefined, 0];
  function intercept(tool, forward) {
    if (tool === "view_bookings") return looks++ === 1 ? lost() : forward();
    arrive = forward;
    return lost();
  }
  const list = await (await customer()).show(
    "list_unicorns",
    {},
    { intercept, prepare: (page) => page.clock.install() },
  );
  await list.press("Book Stardust");
  await list.sees("No sign that it went through");
  await arrive();
  await list.page.clock.fastForward(30_000);
  await list.sees("It may have gone through");
  await list.page.clock.fastForward(60_000);
  await list.sees("Stardust is yours");
});

test("a Book whose reply is withheld says that it waits, and ends as this press's booking", async () => {
  const guest = await customer();
  const booked = Promise.withResolvers();
  async function intercept(tool, forward) {
    const answer = await forward();
    if (tool === "view_bookings") return withData(answer, { active: aged(answer.structuredContent.active, 3) });
    booked.resolve();
    return new Promise(() => {});
  }
  const list = await guest.show("list_unicorns", {}, { intercept, prepare: (page) => page.clock.install() });
  await list.press("Book Stardust");
  await booked.promise;
  await list.page.clock.fastForward(10_000);
  await list.sees("Still waiting for an answer");
  await list.page.clock.fastForward(110_000);
  await list.sees("Stardust is yours");
  assert.equal(await alert(list), "");
});

test("a refused write does not end the search for an earlier one", async () => {
  let arrive = null;
  function intercept(tool, forward) {
    if (tool !== "book_unicorn" || arrive) return forward();
    arrive = forward;
    return lost();
  }
  const list = await (await customer()).show(
    "list_unicorns",
    {},
    { intercept, prepare: (page) => page.clock.install() },
  );
  await (await customer()).call("book_unicorn", { unicorn_id: "Moonbeam" });
  await list.press("Book Stardust");
  await list.sees("No sign that it went through");
  await list.press("Book Moonbeam");
  await list.answered(5);
  await arrive();
  await list.page.clock.fastForward(30_000);
  await list.sees("Stardust is yours");
});

test("a check that the host makes as nobody does not end the ride", async () => {
  const guest = await customer();
  const intercept = (tool, _, { rental_key, ...args }) => app.call(tool, args);
  const widget = await guest.show("book_unicorn", { unicorn_id: "Prism" }, { intercept });
  await widget.press("Return Prism");
  await widget.sees("Nothing was returned");
  await widget.answered(2);
  await widget.sees("Prism is yours");
});

/** Taps a button, and taps the same spot again once the page has changed. */
async function doubleTap(widget, button, changed) {
  await widget.settle();
  const { x, y, width, height } = await widget.button(button).boundingBox();
  const tap = () => widget.page.touchscreen.tap(x + width / 2, y + height / 2);
  await tap();
  await widget.sees(changed);
  await tap();
  await widget.page.waitForTimeout(200);
}

test("a second tap on Return leaves the receipt", async () => {
  for (const width of [320, 736]) {
    const list = await (await customer()).show("list_unicorns", {}, { width, browser: { hasTouch: true } });
    await list.press("Book Stardust");
    await list.sees("Stardust is yours");
    await doubleTap(list, "Return Stardust", "Receipt");
    assert.match(await list.text(), /Receipt/);
  }
});

for (const [hourly_rate, answer, second] of [
  [120, "Prism is yours", "Return Prism"],
  [12, "The rate has changed", "Book Prism"],
]) {
  test(`the second half of a double tap on Book does nothing after "${answer}"`, async () => {
    const guest = await customer();
    const quoted = await guest.call("book_unicorn", { unicorn_id: "Prism", hourly_rate: 1 });
    const result = withData(quoted, { quote: { ...quoted.structuredContent.quote, hourly_rate } });
    const widget = await guest.show("book_unicorn", {}, { result, prepare: (page) => page.clock.install() });
    await widget.answered(1);
    await widget.page.clock.pauseAt(Date.now() + 2000);
    // Both events are made at once, so that a slow machine cannot put a pause between them.
    await widget.frame.evaluate(() => {
      window.taps = [1, 2].map(() => new MouseEvent("click", { bubbles: true, detail: 1, clientX: 500, clientY: 200 }));
    });
    const tap = (name) => widget.button(name).evaluate((button) => button.dispatchEvent(window.taps.shift()));
    await tap("Book Prism");
    await widget.sees(answer);
    await tap(second);
    await widget.answered(2);
    assert.deepEqual(await widget.calls(), ["view_bookings", "book_unicorn"]);
  });
}
