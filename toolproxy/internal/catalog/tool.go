// Package catalog holds the tools of many servers: in memory to be found, and on disk for the next start.
package catalog

import (
	"cmp"

	"github.com/tidwall/gjson"

	"example.com/unicornrentals/toolproxy/internal/wire"
)

// A Tool is a definition as its server gave it, with the parts that the proxy reads.
type Tool struct {
	ID     string // "server/tool"
	Server string
	Name   string
	JSON   string // the whole definition

	InputSchema   string // a part of JSON
	Effect        Effect // as its server claims, until the proxy has judged that
	WidgetURI     string // of its MCP Apps widget, if it has one
	AppOnly       bool   // for widgets, and hidden from the model
	Callback      bool   // a widget calls it, so it must be listed under its own Name
	NeedsApproval bool   // its server wants the host to ask the user before each call
	Disabled      bool   // its server's entry switches it off
	Held          bool   // it is pinned, and is new or has changed since its review
	Unusable      string // why it cannot run through the proxy, or ""

	title       string // its name for people, if it has one
	description string // a part of JSON
}

// ReadOnly reports whether the tool is known to change nothing.
func (t *Tool) ReadOnly() bool { return t.Effect == Reads }

// Description decodes the description on each call. Descriptions are most of a catalogue's bytes,
// so no second copy is kept.
func (t *Tool) Description() string { return wire.Text(t.description) }

func readTool(server, definition string) *Tool {
	tool := &Tool{Server: server, JSON: definition, Effect: Unknown, InputSchema: `{"type":"object"}`}
	for key, text := range wire.Members(definition) {
		if key == "description" {
			tool.description = text
			continue
		}
		switch value := gjson.Parse(text); key {
		case "title":
			tool.title = cmp.Or(value.Str, tool.title)
		case "name":
			tool.Name = value.Str
		case "inputSchema":
			if value.IsObject() {
				tool.InputSchema = value.Raw
			}
		case "annotations":
			tool.Effect = claimedEffect(value)
			tool.title = cmp.Or(tool.title, value.Get("title").Str)
		case "_meta":
			tool.WidgetURI = cmp.Or(value.Get("ui.resourceUri").Str, value.Get("ui/resourceUri").Str, value.Get("openai/outputTemplate").Str)
			// https://code.claude.com/docs/en/mcp#require-approval-for-a-specific-tool
			tool.NeedsApproval = value.Get("anthropic/requiresUserInteraction").Type == gjson.True
			if visibility := value.Get("ui.visibility"); visibility.IsArray() {
				tool.AppOnly = !visibility.Get(`#(=="model")`).Exists()
				tool.Callback = visibility.Get(`#(=="app")`).Exists()
			}
		}
	}
	tool.ID = server + "/" + tool.Name
	return tool
}
