// The list of tools, and the arguments of the chosen one.

import type { Tool } from "@modelcontextprotocol/client";
import { h } from "mcpapp/bridge/dom.ts";
import { opened } from "./address.ts";
import { type Draft, Editor } from "./form/editor.ts";
import { sameJSON } from "./json.ts";
import { clearProblem, showProblem } from "./problems.ts";
import type { Stage } from "./stage.ts";
import { isVisibleTo, widgetURI, writes } from "./tool.ts";

export class Sidebar {
  readonly #list = h("div", { class: "tools" });
  readonly #editorSlot = h("div");
  readonly element = h("nav", { "aria-label": "Tools" }, h("h2", {}, "Tools"), this.#list, this.#editorSlot);
  readonly #stage: Stage;
  /** What was typed for each tool, from the URL or before another tool was chosen. */
  readonly #drafts = new Map<string, Draft>();
  #editor?: Editor;
  #tools: Tool[] = [];

  constructor(stage: Stage) {
    this.#stage = stage;
    stage.onStatus = () => {
      if (this.#editor) this.#editor.running = stage.isRunning(this.#editor.tool);
    };
    const tool = opened.get("tool");
    const text = opened.get("args");
    if (tool && text !== null) this.#drafts.set(tool, { text, raw: opened.get("raw") === "true" });
  }

  /** Lists the tools. The chosen one stays chosen, and keeps its arguments. */
  showTools(tools: Tool[]): void {
    // Each reconnection lists them again, and new buttons would cost a keyboard its place.
    if (!sameJSON(tools, this.#tools)) this.#list.replaceChildren(...tools.map((tool) => this.#toolButton(tool)));
    this.#tools = tools;
    const wanted = this.#editor?.tool.name ?? opened.get("tool");
    const tool = wanted ? tools.find(({ name }) => name === wanted) : firstToShow(tools);
    if (tool) {
      this.#choose(tool);
      return;
    }
    this.#editorSlot.replaceChildren();
    showProblem("tool", wanted ? `The server has no tool named “${wanted}”.` : "This server has no tools.");
  }

  /** Calls the chosen tool if that needs no click. Otherwise it empties the stage. */
  start(): void {
    const editor = this.#editor;
    if (editor?.element.isConnected && runsUnasked(editor)) void this.#stage.run(editor.tool, editor.arguments);
    else this.#stage.clear("Fill in the arguments, then press “Call tool”.");
  }

  #choose(tool: Tool): void {
    clearProblem("tool");
    for (const button of this.#list.querySelectorAll("button")) button.ariaPressed = `${button.value === tool.name}`;
    if (this.#editor?.element.isConnected && sameJSON(tool, this.#editor.tool)) return;

    if (this.#editor) this.#drafts.set(this.#editor.tool.name, this.#editor.draft);
    const editor = new Editor(tool, this.#drafts.get(tool.name), () => this.#submit(editor));
    this.#editor = editor;
    this.#editorSlot.replaceChildren(editor.element);
    editor.remember();
    this.#scrollToChosen();
  }

  /** Only the list names the chosen tool. `scrollIntoView` would also move a narrow page away from the widget. */
  #scrollToChosen(): void {
    const list = this.#list.getBoundingClientRect();
    const chosen = this.#list.querySelector("[aria-pressed=true]")?.getBoundingClientRect() ?? list;
    this.#list.scrollTop += Math.min(chosen.top - list.top, Math.max(0, chosen.bottom - list.bottom));
  }

  #submit(editor: Editor): void {
    void this.#stage.run(editor.tool, editor.arguments);
    this.#stage.reveal();
  }

  #toolButton(tool: Tool): HTMLElement {
    const tags = [widgetURI(tool) && "widget", writes(tool) && "writes", !isVisibleTo("model", tool) && "app only"];
    const onclick = (): void => {
      this.#choose(tool);
      this.start();
      if (this.#stage.isRunning(tool)) this.#stage.reveal();
    };
    return h(
      "button",
      { value: tool.name, title: tool.title, onclick },
      h("code", {}, tool.name),
      h("small", {}, tags.filter(Boolean).join(" · ")),
    );
  }
}

/** The preview runs a tool without a click only if the tool is read-only. */
function runsUnasked(editor: Editor): boolean {
  return !writes(editor.tool) && editor.element.checkValidity();
}

/** Prefers a tool whose widget can be shown at once. */
function firstToShow(tools: Tool[]): Tool | undefined {
  const withWidgets = tools.filter((tool) => widgetURI(tool) && isVisibleTo("model", tool));
  return withWidgets.find((tool) => runsUnasked(new Editor(tool, undefined, () => {}))) ?? withWidgets[0] ?? tools[0];
}
