package openapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// parse reads a file's bytes. JSON has a parser of its own, which is several times as fast as YAML's.
func parse(f *file) (*node, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), f.data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.path, err)
	}
	// YAML may start with a brace too, and JSON as editors allow it may start with a comment.
	startsAsJSON := bytes.IndexAny(bytes.TrimSpace(text), "{[/") == 0
	if startsAsJSON && (strings.EqualFold(filepath.Ext(f.path), ".json") || json.Valid(text)) {
		return parseJSON(f, text)
	}
	return parseYAML(f, text)
}

func parseJSON(f *file, text []byte) (*node, error) {
	value, err := hujson.Parse(text)
	if err != nil {
		// hujson gives the line only as text.
		var line, column int
		if _, scanErr := fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column); scanErr == nil {
			// What follows the colon quotes the file, which may turn out to be no part of the document.
			reason, _, _ := strings.Cut(errors.Unwrap(err).Error(), ": ")
			return nil, fmt.Errorf("%s:%d: this is not JSON: %s", f.path, line, reason)
		}
		return nil, fmt.Errorf("%s: %w", f.path, err)
	}
	converter := jsonConverter{file: f, text: text, line: 1}
	return converter.convert(value), nil
}

// A jsonConverter makes nodes in the order of the text, and counts its lines on the way.
type jsonConverter struct {
	file         *file
	text         []byte
	offset, line int
}

func (c *jsonConverter) convert(value hujson.Value) *node {
	c.line += bytes.Count(c.text[c.offset:value.StartOffset], []byte("\n"))
	c.offset = value.StartOffset
	n := &node{file: c.file, line: c.line}
	switch value := value.Value.(type) {
	case *hujson.Object:
		n.kind = objectKind
		for _, member := range value.Members {
			n.set(unquote(member.Name.Value.(hujson.Literal)), c.convert(member.Value))
		}
	case *hujson.Array:
		n.kind = listKind
		for _, item := range value.Elements {
			n.items = append(n.items, c.convert(item))
		}
	case hujson.Literal:
		switch value.Kind() {
		case '"':
			n.kind, n.scalar = stringKind, unquote(value)
		case '0':
			n.kind, n.scalar = numberKind, string(value)
		case 't', 'f':
			n.kind, n.scalar = booleanKind, string(value)
		}
	}
	return n
}

// unquote is [hujson.Literal.String] at a fraction of its cost, as it does not check the text again.
func unquote(text hujson.Literal) string { return gjson.ParseBytes(text).Str }

func parseYAML(f *file, text []byte) (*node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		if failure, ok := errors.AsType[*yaml.LoadError](err); ok && failure.Mark.Line > 0 {
			return nil, fmt.Errorf("%s:%d: this is not YAML: %s", f.path, failure.Mark.Line, explainYAML(failure))
		}
		return nil, fmt.Errorf("%s: %w", f.path, err)
	}
	if len(document.Content) == 0 {
		return &node{file: f, line: 1}, nil
	}
	converter := yamlConverter{file: f, anchors: map[*yaml.Node]*node{}}
	root := converter.convert(document.Content[0])
	return root, converter.err
}

// explainYAML adds where the faulty part began, since an unclosed quote or bracket shows only later.
func explainYAML(failure *yaml.LoadError) string {
	if failure.ContextMark.Line == 0 || failure.ContextMark.Line == failure.Mark.Line {
		return failure.Message
	}
	return fmt.Sprintf("%s, %s from line %d", failure.Message, failure.ContextMsg, failure.ContextMark.Line)
}

type yamlConverter struct {
	file *file
	// anchors lets an alias share its anchor's node, so that aliases of aliases take no memory.
	anchors map[*yaml.Node]*node
	err     error
}

func (c *yamlConverter) convert(value *yaml.Node) *node {
	if value.Kind == yaml.AliasNode {
		return c.anchors[value.Alias]
	}
	n := &node{file: c.file, line: value.Line}
	if value.Anchor != "" {
		c.anchors[value] = n
	}
	switch value.Kind {
	case yaml.MappingNode:
		n.kind = objectKind
		c.convertMembers(n, value.Content)
	case yaml.SequenceNode:
		n.kind = listKind
		for _, item := range value.Content {
			n.items = append(n.items, c.convert(item))
		}
	default:
		n.kind, n.scalar = yamlScalar(value)
	}
	return n
}

// convertMembers takes keys and values in turn. The key << merges other objects in:
// https://yaml.org/type/merge.html.
func (c *yamlConverter) convertMembers(n *node, content []*yaml.Node) {
	var merged []*node
	for pair := range slices.Chunk(content, 2) {
		key, value := c.convert(pair[0]), c.convert(pair[1])
		switch {
		case pair[0].ShortTag() == "!!merge":
			merged = append(append(merged, value), value.list()...)
		case n.get(pair[0].Value) != nil && c.err == nil:
			c.err = key.errorf("the key %q is given twice", pair[0].Value)
		default:
			n.set(pair[0].Value, value)
		}
	}
	for _, other := range merged {
		for key, value := range other.members {
			if n.get(key) == nil {
				n.set(key, value)
			}
		}
	}
}

// yamlScalar keeps a date as text, and so a number that JSON could not hold, such as 007.
func yamlScalar(value *yaml.Node) (kind, string) {
	switch value.ShortTag() {
	case "!!null":
		return nullKind, ""
	case "!!bool":
		return booleanKind, strconv.FormatBool(strings.EqualFold(value.Value, "true"))
	case "!!int", "!!float":
		if json.Valid([]byte(value.Value)) {
			return numberKind, value.Value
		}
	}
	return stringKind, value.Value
}
