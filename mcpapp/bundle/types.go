package bundle

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// declareTools returns the TypeScript types of an App's tools, with which the bridge checks each call.
func declareTools(tools []*mcp.Tool) (string, error) {
	encoded, err := json.Marshal(tools)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	var definitions []string
	out.WriteString("// Generated from the App's tools. Do not edit.\n\ninterface McpTools {\n")
	for _, tool := range gjson.ParseBytes(encoded).Array() {
		const indent = "    "
		fmt.Fprintf(&out, "%s  %s: {\n", docComment(tool, "  "), propertyName(tool.Get("name").Str))
		for _, part := range [][2]string{{"arguments", "inputSchema"}, {"result", "outputSchema"}} {
			declared := "undefined"
			if schema := tool.Get(part[1]); schema.Exists() {
				writer := typeWriter{root: schema, names: map[string]string{}, definitions: &definitions}
				declared = writer.typeOf(schema, indent)
			}
			fmt.Fprintf(&out, "%s%s: %s;\n", indent, part[0], declared)
		}
		out.WriteString("  };\n")
	}
	out.WriteString("}\n")
	if len(definitions) > 0 {
		out.WriteString("\ndeclare namespace McpDefinitions {\n")
		for index, definition := range definitions {
			fmt.Fprintf(&out, "  type Type%d = %s;\n", index, definition)
		}
		out.WriteString("}\n")
	}
	return out.String(), nil
}

// A typeWriter turns one JSON schema into a TypeScript type.
type typeWriter struct {
	root gjson.Result
	// names holds the name of the type for each reference that has been followed.
	names map[string]string
	// definitions holds those types, for all the tools.
	definitions *[]string
}

func (w *typeWriter) typeOf(schema gjson.Result, indent string) string {
	keywords := schema.Map()
	union := func(list gjson.Result, write func(gjson.Result) string) string {
		var parts []string
		for _, item := range list.Array() {
			parts = append(parts, write(item))
		}
		return strings.Join(parts, " | ")
	}
	literal := func(value gjson.Result) string { return value.Raw }
	nested := func(schema gjson.Result) string { return w.typeOf(schema, indent) }

	switch {
	case keywords["$ref"].Exists():
		return w.follow(keywords["$ref"].Str)
	case keywords["const"].Exists():
		return keywords["const"].Raw
	case keywords["enum"].Exists():
		return union(keywords["enum"], literal)
	case keywords["type"].Exists():
		return union(keywords["type"], func(kind gjson.Result) string { return w.ofKind(kind.Str, keywords, indent) })
	case keywords["anyOf"].Exists():
		return union(keywords["anyOf"], nested)
	case keywords["oneOf"].Exists():
		return union(keywords["oneOf"], nested)
	}
	return "unknown"
}

// follow returns the name of the type that a reference points at, and declares it if it is new.
// Written out in place, types that refer to each other would grow with every path between them.
func (w *typeWriter) follow(reference string) string {
	pointer, isLocal := strings.CutPrefix(reference, "#")
	if !isLocal {
		return "unknown"
	}
	if w.names[reference] == "" {
		target := w.root
		for _, step := range strings.Split(pointer, "/")[1:] {
			target = target.Map()[step]
		}
		// It is named before it is written, as it may contain itself.
		index := len(*w.definitions)
		*w.definitions = append(*w.definitions, "")
		w.names[reference] = fmt.Sprintf("McpDefinitions.Type%d", index)
		definition := w.typeOf(target, "  ")
		(*w.definitions)[index] = definition
	}
	return w.names[reference]
}

func (w *typeWriter) ofKind(kind string, keywords map[string]gjson.Result, indent string) string {
	switch kind {
	case "string", "number", "boolean", "null":
		return kind
	case "integer":
		return "number"
	case "array":
		return "Array<" + w.typeOf(keywords["items"], indent) + ">"
	case "object":
		return w.object(keywords, indent)
	}
	return "unknown"
}

func (w *typeWriter) object(keywords map[string]gjson.Result, indent string) string {
	if others := keywords["additionalProperties"]; len(keywords["properties"].Map()) == 0 {
		if others.Type == gjson.False {
			return "Record<string, never>"
		}
		return "Record<string, " + w.typeOf(others, indent) + ">"
	}
	var out strings.Builder
	inner := indent + "  "
	for name, property := range keywords["properties"].ForEach {
		optional := "?"
		if slices.ContainsFunc(keywords["required"].Array(), func(required gjson.Result) bool { return required.Str == name.Str }) {
			optional = ""
		}
		fmt.Fprintf(&out, "%s%s%s%s: %s;\n", docComment(property, inner), inner, propertyName(name.Str), optional, w.typeOf(property, inner))
	}
	return "{\n" + out.String() + indent + "}"
}

var identifier = regexp.MustCompile(`^[A-Za-z_$][\w$]*$`)

func propertyName(name string) string {
	if identifier.MatchString(name) {
		return name
	}
	quoted, _ := json.Marshal(name) // a string always encodes
	return string(quoted)
}

// docComment returns a tool's or a schema's description as a line for an editor to show, or "".
func docComment(described gjson.Result, indent string) string {
	words := strings.Join(strings.Fields(described.Get("description").Str), " ")
	if words == "" {
		return ""
	}
	return indent + "/** " + strings.ReplaceAll(words, "*/", `*\/`) + " */\n"
}
