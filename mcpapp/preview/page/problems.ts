// Errors above the widget. Each stays until its own cause is gone, whatever else succeeds meanwhile.

import { type Child, h } from "mcpapp/bridge/dom.ts";

export type Cause = `build ${number}` | "server" | "setting" | "tool" | "call" | "widget" | "widget call";

export const problemsView = h("div", { class: "problems", role: "alert", tabindex: -1 });

const shown = new Map<Cause, HTMLElement>();

/** Shows a problem in place of the last one with that cause. */
export function showProblem(cause: Cause, title: string, detail?: string, action?: Child): void {
  const problem = h("div", { class: "problem" }, h("strong", {}, title), detail && h("pre", {}, detail), action);
  // A screen reader would read the same words out again.
  if (shown.get(cause)?.textContent === problem.textContent) return;
  clearProblem(cause);
  shown.set(cause, problem);
  problemsView.append(problem);
}

export function clearProblem(cause: Cause): void {
  const problem = shown.get(cause);
  // A keyboard that is on the problem's button keeps its place.
  if (problem?.contains(document.activeElement)) problemsView.focus();
  problem?.remove();
  shown.delete(cause);
}

/** Shows these in place of all earlier problems with builds. */
export function showBuildProblems(problems: { title: string; detail?: string }[]): void {
  for (const [index, { title, detail }] of problems.entries()) showProblem(`build ${index}`, title, detail);
  for (let index = problems.length; shown.has(`build ${index}`); index++) clearProblem(`build ${index}`);
}
