// The preview with the real programs: the rental App and sign-in.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible } from "./support/axe.ts";
import { controls, eventually } from "./support/host.ts";
import { startIssuer } from "./support/issuer.ts";
import { findInHistory, ride } from "./support/journey.ts";
import { openPreview } from "./support/preview.ts";
import { serveUnicorns } from "./support/programs.ts";
import { listen } from "./support/site.ts";
import { suite } from "./support/suite.ts";

const { host, app } = await suite();

async function open(url) {
  const preview = await openPreview(host.browser, url);
  return { ...preview, widget: controls(preview.frame) };
}

test("it opens on the list, where a customer makes the whole journey", async () => {
  const { page, widget, choose, set, modelReads, logged } = await open(app.origin);
  await page.getByText("MCP 2026-07-28").waitFor();
  await modelReads("Stardust (uc-001)");
  const receipt = await ride(widget);
  await modelReads(new RegExp(`${receipt.id}.*returned at`));
  await logged(/host → server.*return_unicorn/).click();
  await page.getByText(`"booking_id": "${receipt.id}"`).waitFor();

  await choose("view_bookings");
  await findInHistory(widget, receipt);
  await set("B");
  await widget.sees("No rides yet");
});

test("with no customer named, the key is passed on as a model would, also after a reload", async () => {
  const { page, widget, choose, set, modelReads } = await open(`${app.origin}/?protocol=2025-11-25`);
  await page.getByText("MCP 2025-11-25").waitFor();
  await choose("view_bookings");
  await set("None");
  await widget.sees("No rides here yet");
  await choose("list_unicorns");
  await modelReads("Stardust (uc-001)");
  const receipt = await ride(widget);
  await page.reload();
  await choose("view_bookings");
  await set("B");
  await widget.sees("No rides yet");
  await set("None");
  await findInHistory(widget, receipt);
});

test("a tool that writes runs only when asked, and Replay does not run it again", async () => {
  const { page, widget, choose, set, call, logged } = await open(app.origin);
  await widget.sees("Stardust");
  await choose("book_unicorn");
  await page.getByLabel("unicorn_id").fill("Zephyr");
  await set("B");
  await call();
  await widget.press("Return Zephyr");
  await widget.sees("Receipt");
  await page.clock.setFixedTime(Date.now() + 30_000);
  await page.getByRole("button", { name: "Replay" }).click();
  await eventually(async () => assert.equal(await logged("ui/notifications/tool-result").count(), 3));
  await widget.sees("Receipt");
  assert.equal(await logged(/host → server.*book_unicorn/).count(), 1);
});

test("a Book whose reply breaks off is not called cancelled, and its booking is found", async () => {
  const query = new URLSearchParams({ tool: "book_unicorn", args: '{"unicorn_id":"Prism"}', customer: "b" });
  const { page, widget, call } = await open(`${app.origin}/?${query}`);
  await page.route("**/mcp", async (route) => {
    if (route.request().postDataJSON().params.name !== "book_unicorn") return route.continue();
    await route.fetch();
    await route.abort();
  });
  await call();
  await widget.sees(/^It may have gone through$/);
  await widget.press("Check my booking");
  await widget.press("Return Prism");
  await widget.sees("Receipt");
});

test("theme and width reach the widget, and the page is accessible in both themes", async () => {
  const { page, iframe, widget, set } = await open(app.origin);
  await widget.sees("Stardust");
  const look = () =>
    iframe
      .contentFrame()
      .locator("html")
      .evaluate((html) => [getComputedStyle(html).colorScheme, innerWidth]);
  assert.deepEqual(await look(), ["light", 736]);
  await assertAccessible(page);
  await set("Dark");
  await set("Phone");
  await eventually(async () => assert.deepEqual(await look(), ["dark", 360]));
  await assertAccessible(page);
});

test("the frame has the declared pictures, and neither the page nor other origins", async (t) => {
  let reached = 0;
  const elsewhere = await listen((_, response) => response.end(`${++reached}`));
  t.after(elsewhere.stop);
  const { iframe } = await open(app.origin);
  const picture = iframe.contentFrame().locator("img:visible").first();
  const tried = await picture.evaluate(async (img, url) => {
    const refusal = (attempt) =>
      Promise.try(attempt).then(
        () => "allowed",
        ({ name }) => name,
      );
    const image = Object.assign(new Image(), { src: url });
    return [
      img.naturalWidth > 0,
      await refusal(() => parent.document),
      await refusal(() => fetch(url)),
      await refusal(() => image.decode()),
    ];
  }, elsewhere.url);
  assert.deepEqual(tried, [true, "SecurityError", "TypeError", "EncodingError"]);
  assert.equal(reached, 0);
});

test("a token can be pasted, changed and dropped, and the form stays", async (t) => {
  const issuer = await startIssuer();
  t.after(issuer.stop);
  const server = await serveUnicorns({ flags: ["--issuer", issuer.url, "--audience", "rentals"] });
  t.after(server.stop);
  const { page, widget, alerts, choose, press, call, problems, logged } = await open(server.origin);
  async function paste(token) {
    await page.getByLabel("Access token").fill(token);
    await page.keyboard.press("Enter");
  }
  await alerts("This server asks its users to sign in");
  await logged("failed: HTTP 401").waitFor();
  await paste("eyJhbGci…");
  await page.getByText("A token cannot contain “…”").waitFor();
  await assertAccessible(page);
  await paste(issuer.token("user-1", "another-app"));
  await alerts("The server refused that token");
  await paste(`Bearer ${issuer.token("user-1", "rentals")} `);
  await ride(widget);

  await choose("book_unicorn");
  await page.getByLabel("unicorn_id").fill("Zephyr");
  await press("Change token");
  await press("Drop token");
  await alerts("This server asks its users to sign in");
  await paste(issuer.token("user-2", "rentals"));
  await eventually(async () => assert.equal(await problems(), ""));
  await call();
  await widget.sees("Zephyr is yours");
});
