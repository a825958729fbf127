// The bridge as a widget's author uses it, in small widgets that these tests build.

import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "./support/host.ts";
import { trialSuite } from "./support/trial.ts";

const show = await trialSuite();

const plain = `ui.start({ view: ({ day }) => h("p", {}, day) });`;

test("each request reaches the host, and a refusal is an answer", async () => {
  const askAll = async () => [
    await window.ui.openLink("https://example.com/"),
    await window.ui.download("a b.bin", "application/octet-stream", new Blob([new Uint8Array([0, 255])])),
    await window.ui.saveViewState({ page: 2 }),
    await window.ui.readResource("ui://any").then(
      ([{ text }]) => text,
      () => false,
    ),
    await window.ui.request("ui/request-display-mode", { mode: "pip" }).then(({ mode }) => mode),
  ];
  const widget = await show(plain);
  assert.deepEqual(await widget.frame.evaluate(askAll), [true, true, true, "The resource", "pip"]);
  const [{ resource }] = (await widget.events("download"))[0].contents;
  assert.deepEqual([resource.uri, resource.blob], ["file:///a%20b.bin", "AP8="]);
  assert.deepEqual(await widget.frame.evaluate(() => Object.keys(window.ui.host.outcome.meta)), ["grid"]);

  const refusing = await show(plain, { unserved: ["link", "download", "state", "resource"] });
  assert.deepEqual(await refusing.frame.evaluate(askAll), [false, false, false, false, "pip"]);
  assert.deepEqual(await refusing.frame.evaluate(() => window.ui.viewState()), { page: 2 });
});

test("partial input is drawn as it comes, and teardown waits for the widget", async () => {
  const widget = await show(
    `ui.start({ view() {}, skeleton: () => "For " + ui.host.args.day, teardown: () => ui.saveViewState({ closed: true }) });`,
    { result: null },
  );
  await widget.page.evaluate(() => window.bridge.sendToolInputPartial({ arguments: { day: "2027-0" } }));
  await widget.sees("For 2027-0");
  await widget.frame.evaluate(() => window.ui.requestTeardown());
  await eventually(async () => assert.equal((await widget.events("teardown")).length, 1));
  await widget.page.evaluate(() => window.bridge.teardownResource({}));
  assert.deepEqual(await widget.saved(), { viewState: { closed: true } });
});

test("a redraw sets each field that is given a value, and leaves the others as typed", async () => {
  const { frame, sees } = await show(`ui.start({ view: () => [
    h("input", { id: "text", value: "" }), h("textarea", { value: "Dear" }), h("input", { id: "free" }), "Form",
    h("input", { type: "checkbox", checked: false }), h("select", { value: "b" }, h("option", {}, "a"), h("option", {}, "b")),
  ] });`);
  await sees("Form");
  for (const field of ["#text", "textarea", "#free"]) await frame.locator(field).fill("typed");
  await frame.getByRole("checkbox").check();
  await frame.getByRole("combobox").selectOption("a");
  await frame.evaluate(() => window.ui.redraw());
  const state = (fields) => fields.map((field) => (field.type === "checkbox" ? field.checked : field.value));
  assert.deepEqual(await frame.locator("input, textarea, select").evaluateAll(state), [
    "",
    "Dear",
    "typed",
    false,
    "b",
  ]);
});

test("strings that look like HTML's comments and scripts do not keep a page from running", async () => {
  const widget = await show(`ui.start({ view: () => h("p", {}, "<!-- <script> </script> <script>") });`);
  await widget.sees("<!-- <script> </script> <script>");
});

test("any SVG tag is drawn", async () => {
  const { frame, sees } = await show(`ui.start({ view: () => h("svg", {},
    h("title", {}, "A chart"), h("defs", {}, h("linearGradient", {}, h("stop"))),
    h("a", { href: "#" }, h("text", { y: 20 }, h("tspan", {}, "Label"))),
    h("foreignObject", {}, h("a", { href: "#" }, "Link")),
  ) });`);
  await sees("Label");
  const inHTML = (all) => all.filter((element) => element instanceof HTMLElement).map((element) => element.textContent);
  assert.deepEqual(await frame.locator("svg *").evaluateAll(inHTML), ["Link"]);
});

test("an action gets a text tool's answer, and keeps an app-only tool's from the model", async () => {
  const widget = await show(`let got = "";
    const button = (tool, args) => ui.actionButton({ tool, args, inChat: tool, done: (data) => (got = typeof data) }, tool);
    ui.start({ view: ({ day }) => [button("day_grid", { day }), button("floor_plan"), h("p", {}, "Got ", got)] });`);
  await widget.press("day_grid");
  await widget.sees("Got object");
  await widget.press("floor_plan");
  await widget.sees("Got string");
  await widget.answered(2);
  const told = (await widget.events("context")).map(({ content }) => content[0].text);
  assert.deepEqual([told.length, /From left to right/.test(told[0]), /Birch/.test(told[0])], [1, true, false]);
});

const counter = `import { useState } from "react"; import { createRoot } from "react-dom/client";
  function Counter() { const [n, set] = useState(0); return <button onClick={() => set(n + 1)}>Pressed {n}</button>; }`;

for (const [where, source] of Object.entries({
  "an element of its own": `const box = document.createElement("div"); createRoot(box).render(<Counter />);
    ui.start({ view: () => h("section", {}, box) });`,
  "an empty element of the view": `ui.start({ view: () => h("div", { id: "box" }),
    received: () => setTimeout(() => createRoot(document.getElementById("box")).render(<Counter />)) });`,
})) {
  test(`a React root in ${where} lives through redraws, and keeps the focus`, async () => {
    const widget = await show(counter + source);
    await widget.press("Pressed 0");
    await widget.setContext({ theme: "dark" });
    await widget.frame.evaluate(() => window.ui.redraw());
    await widget.page.keyboard.press("Enter");
    await widget.sees("Pressed 2");
    assert.deepEqual(widget.errors, []);
  });
}

test("a redraw undoes nothing that the user or a library has done to an element", async () => {
  const { frame, sees, setContext } = await show(`window.count = 0; ui.start({ view() {
    const late = h("p", { id: "late" });
    late.title = late.innerHTML = "Drawing " + count;
    return [h("details", {}, h("summary", {}, "More"), "Hidden"), h("canvas", { class: "chart" }), late,
      h("form", {}, h("input", { name: "id" }))];
  } });`);
  await frame.getByText("More").click();
  await frame.locator("input").fill("typed");
  await frame.locator("canvas").evaluate((canvas) => {
    canvas.width = 77;
    canvas.classList.add("drawn");
    document.documentElement.style.setProperty("--own", "1");
    window.count++;
  });
  await setContext({ theme: "dark" });
  await sees("Drawing 1");
  const state = await frame.evaluate(() => {
    const [details, canvas, late, input] = document.querySelectorAll("details, canvas, #late, input");
    return [
      details.open,
      canvas.width,
      canvas.className,
      late.title,
      input.value,
      document.documentElement.style.length,
    ];
  });
  assert.deepEqual(state, [true, 77, "chart drawn", "Drawing 1", "typed", 1]);
});

test("an element that was made outside the view is itself put on the page, and is never drawn over", async () => {
  const { frame, sees } = await show(`window.box = h("div", {}, "Mine"); window.showBox = false;
    ui.start({ view: () => (showBox ? box : h("div", {}, "Other")) });`);
  await sees("Other");
  for (const shown of [true, false, true]) {
    const state = await frame.evaluate((showBox) => {
      window.showBox = showBox;
      window.ui.redraw();
      return [window.box.isConnected, window.box.textContent];
    }, shown);
    assert.deepEqual(state, [shown, "Mine"]);
  }
});

test("a field whose blur redraws can itself be taken away by a redraw", async () => {
  const widget = await show(`let editing = true;
    const save = () => { editing = false; ui.redraw(); };
    ui.start({ view: () => (editing ? h("input", { onkeydown: save, onblur: save }) : h("p", {}, "Saved")) });`);
  await widget.frame.locator("input").press("Enter");
  await widget.sees("Saved");
  assert.deepEqual(widget.errors, []);
});

test("a handler that throws leaves its button usable, and an empty answer shows no message", async () => {
  const action = `{ tool: "floor_plan", inChat: "Plan", done() { throw new Error("Oops"); } }`;
  const widget = await show(`ui.start({ view: () => ui.actionButton(${action}, "Plan") });`, {
    intercept: () => ({ content: [] }),
  });
  await widget.press("Plan");
  await widget.answered(1);
  assert.ok(await widget.button("Plan").isEnabled());
  assert.equal(await widget.frame.locator(".notice").count(), 0);
  await eventually(() => assert.deepEqual(widget.errors, ["Oops"]));
});

test("the prefix is found when one opening tool's name ends another's", async () => {
  const source = `ui.connect({ openedBy: ["rooms", "find_rooms"] }); ui.callTool("floor_plan");`;
  const widget = await show(source, { prefix: "office___" });
  await widget.answered(1);
  assert.deepEqual(await widget.calls(), ["office___floor_plan"]);
});

test("a time is shown in the host's zone, and a date stays the same day", async () => {
  const source = `ui.start({ view: ({ day }) => [ui.formatDate(day), " ", ui.formatDate(day + "T00:00:00Z")] });`;
  const widget = await show(source, { context: { timeZone: "America/Los_Angeles" } });
  await widget.sees("5/1/2027 4/30/2027");
});

test("a tall widget stops at 500 px, unless the host has fixed the frame's height", async () => {
  const { frame, sees, setContext } = await show(
    `ui.start({ view: () => h("p", { style: "min-height:2000px" }, "Tall") });`,
  );
  await sees("Tall");
  for (const [containerDimensions, height] of [
    [{ maxHeight: 800 }, 500],
    [{ height: 800 }, 800],
    [{}, 500],
  ]) {
    await setContext({ containerDimensions });
    assert.equal(await frame.evaluate(() => document.documentElement.offsetHeight), height);
  }
});

test("a widget's layered styles win over the bridge's", async () => {
  const sheet = "@layer theme, base, utilities; @layer utilities { .small { height: 20px; margin: 5px } }";
  const widget = await show(
    `ui.start({ view: () => [h("style", {}, "${sheet}"), h("button", { class: "small" }, "Go")] });`,
  );
  const box = await widget.button("Go").evaluate((button) => [button.offsetHeight, getComputedStyle(button).margin]);
  assert.deepEqual(box, [20, "5px"]);
});
