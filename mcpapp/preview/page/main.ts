// The preview page: its parts, and what each does when another changes.

import { h } from "mcpapp/bridge/dom.ts";
import { ignoreDoubleClicks } from "./clicks.ts";
import { logView } from "./log.ts";
import { problemsView } from "./problems.ts";
import { reconnect, watchConnection } from "./server/connection.ts";
import { tokenButton, tokenForm, watchToken } from "./server/token.ts";
import { type Setting, settingsView } from "./settings.ts";
import { Sidebar } from "./sidebar.ts";
import { Stage } from "./stage.ts";
import { keepDisplayMode } from "./widget/display.ts";
import { buildStatus, watchEdits } from "./widget/edits.ts";
import "./styles/page.css";
import "./styles/sidebar.css";
import "./styles/stage.css";
import "./styles/panes.css";

const serverName = h("h1", {}, "MCP App");
const protocolTag = h("span", { class: "tag" }, "preview");
const connectingNote = h("p", { class: "note" }, "Connecting to the server…");
const stage = new Stage();
const sidebar = new Sidebar(stage);
/** False when the connection only comes back after a break, which calls no tool. */
let startsOnConnect = true;

/** What is on the stage belongs to the last token or protocol. */
async function startAfresh(): Promise<void> {
  startsOnConnect = true;
  stage.clear("");
  connectingNote.hidden = false;
  await reconnect();
  connectingNote.hidden = true;
}

const onSetting: Record<Setting, () => void> = {
  theme: () => stage.updateContext(),
  width: () => stage.updateContext(),
  customer: () => sidebar.start(),
  host: () => stage.remount(),
  protocol: startAfresh,
};

const switches = settingsView((name) => onSetting[name]());
switches.append(tokenButton);

document.title = "Preview";
document.head.append(h("link", { rel: "icon", href: "data:," }));
document.body.append(
  h("header", {}, serverName, protocolTag, buildStatus, switches),
  sidebar.element,
  h("main", {}, problemsView, tokenForm, connectingNote, stage.element),
  h(
    "aside",
    {},
    h("section", {}, h("h2", {}, "What the model reads"), stage.modelView),
    h("section", {}, h("h2", {}, "Messages"), logView),
  ),
);

ignoreDoubleClicks();
watchToken(startAfresh);
watchEdits({
  widgets() {
    keepDisplayMode();
    void stage.remount();
  },
  app() {
    keepDisplayMode();
    // A write is never repeated, so its result stays, under the widget as the new App has it.
    if (stage.showsWrite()) void stage.remount();
    else startsOnConnect = true;
    void reconnect();
  },
});
watchConnection(({ name, version, tools }) => {
  serverName.textContent = name;
  protocolTag.textContent = `MCP ${version}`;
  document.title = `${name} · preview`;
  sidebar.showTools(tools);
  if (startsOnConnect) sidebar.start();
  else stage.resume();
  startsOnConnect = false;
});
void startAfresh();
