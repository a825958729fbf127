package review

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/tidwall/gjson"

	"example.com/unicornrentals/toolproxy/internal/catalog"
	"example.com/unicornrentals/toolproxy/internal/wire"
)

// A Change is a tool whose definition is not the one that was accepted, or the same of a server's instructions.
type Change struct {
	Server, Tool  string
	Before, After string // the JSON of its definition; Before is empty for a new tool
}

// Find returns a tool's change, from a list that [Record.Compare] gave.
func Find(changes []Change, tool string) (Change, bool) {
	i, found := slices.BinarySearchFunc(changes, tool, func(c Change, tool string) int { return strings.Compare(c.Tool, tool) })
	if !found {
		return Change{}, false
	}
	return changes[i], true
}

// ID returns "server/tool", or "server/(instructions)".
func (c Change) ID() string {
	if c.IsOfInstructions() {
		return c.Server + "/(instructions)"
	}
	return c.Server + "/" + c.Tool
}

// IsOfInstructions reports whether it is the server's instructions that have changed, and not a tool.
func (c Change) IsOfInstructions() bool { return c.Tool == catalog.InstructionsName }

// IsNew reports whether no definition of the tool has been accepted.
func (c Change) IsNew() bool { return c.Before == "" }

// reviewedParts are the paths in a definition that steer the model, or that decide who may call the
// tool. Others, such as its icons and the version in its widget's URI, may change freely.
var reviewedParts = []string{
	"instructions", "title", "description", "inputSchema", "outputSchema", "annotations",
	"_meta.ui.visibility", "_meta.anthropic/requiresUserInteraction",
}

// Parts returns the names of the parts that differ.
func (c Change) Parts() []string {
	var parts []string
	if c.Before == c.After {
		return nil
	}
	for _, path := range reviewedParts {
		if canonical(c.Before, path) != canonical(c.After, path) {
			parts = append(parts, path)
		}
	}
	if repeatsKey(gjson.Parse(c.Before)) || repeatsKey(gjson.Parse(c.After)) {
		parts = append(parts, wholeText)
	}
	return parts
}

// wholeText stands for all of a definition that repeats a key. Readers of JSON differ on which of the
// two counts, so any change to such a definition may be one that matters.
const wholeText = "JSON, which repeats a key"

// repeatsKey reports whether some object in a value has the same key twice.
func repeatsKey(value gjson.Result) bool {
	if value.Type != gjson.JSON {
		return false
	}
	seen := map[string]bool{}
	for key, member := range value.ForEach {
		if value.IsObject() && seen[key.Str] || repeatsKey(member) {
			return true
		}
		seen[key.Str] = true
	}
	return false
}

// Summary says in a few words what has happened to the tool.
func (c Change) Summary() string {
	if c.IsNew() {
		return "is new"
	}
	if c.IsOfInstructions() {
		return "has changed"
	}
	return "has changed its " + strings.Join(c.Parts(), ", ")
}

// Diff returns the change as a unified diff, with its invisible characters spelled out.
func (c Change) Diff() string {
	return udiff.Unified("accepted", "now", layOut(c.Before), layOut(c.After))
}

// canonical returns the JSON of one part, with its keys sorted and its spacing and escapes made
// uniform. It is empty for a part that is missing or null.
func canonical(definition, path string) string {
	decoder := json.NewDecoder(strings.NewReader(gjson.Get(definition, path).Raw))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil || value == nil {
		return ""
	}
	return wire.JSON(value)
}

// layOut returns the reviewed parts of a definition, on lines that a diff can tell apart.
func layOut(definition string) string {
	if repeatsKey(gjson.Parse(definition)) {
		return wholeText + ":\n" + wire.Readable(definition) + "\n"
	}
	var text strings.Builder
	for _, path := range reviewedParts {
		part := gjson.Parse(canonical(definition, path))
		if !part.Exists() {
			continue
		}
		body := wire.Readable(part.Raw)
		if part.Type == gjson.String {
			body = wire.Visible(part.Str)
		}
		text.WriteString(path + ":\n  " + strings.ReplaceAll(body, "\n", "\n  ") + "\n")
	}
	return text.String()
}
