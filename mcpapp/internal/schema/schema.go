// Package schema derives a JSON Schema from a Go type, and holds JSON to a schema.
//
// jsonschema-go can do both, but not as a tool needs. Its inference differs from encoding/json
// for bytes, embedded structs and types that encode themselves, and it refuses recursive types.
// Its validator ignores formats, and cannot say where in a value the mistake is. So it supplies
// the type of a schema, and checks the rarer keywords of the schemas that people write by hand.
package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

// A node is a schema, or a part of one.
type node = jsonschema.Schema

// A Schema is safe for concurrent use.
type Schema struct {
	root *node
	// checks holds the tests that a node's common keywords cannot express, such as whether a Go
	// type will take the value. An error completes a sentence that starts with the value's path.
	checks map[*node][]func(value any) error
	// clearable holds the properties to which an empty string is a value, and not an absence.
	clearable map[*node]bool
	// patterns caches a *regexp.Regexp for each pattern.
	patterns sync.Map
	// isNarrow is set if some value of the Go type does not fit the schema.
	isNarrow bool
}

func newSchema() *Schema {
	return &Schema{checks: map[*node][]func(any) error{}, clearable: map[*node]bool{}}
}

// Parse reads a schema that a server has listed. It fetches nothing.
func Parse(text []byte) (*Schema, error) {
	s := newSchema()
	s.root = &node{}
	if err := json.Unmarshal(text, s.root); err != nil {
		return nil, err
	}
	check, err := everyKeyword(s.root)
	if err != nil {
		return nil, err
	}
	s.addCheck(s.root, check)
	return s, nil
}

// JSON returns the schema as it is listed.
func (s *Schema) JSON() (json.RawMessage, error) { return json.Marshal(s.root) }

// IsNarrow reports whether a value of the Go type can break the schema, as a string can break
// an enum. If it cannot, any result that is an object fits.
func (s *Schema) IsNarrow() bool { return s.isNarrow }

// Validate checks JSON as it is, forgiving nothing. An error calls the whole value by name.
func (s *Schema) Validate(name string, text []byte) error {
	value, err := ParseJSON(text)
	if err != nil {
		return fmt.Errorf("%s is not JSON: %w", name, err)
	}
	if m := s.validate(s.root, value); m != nil {
		return errors.New(m.inField(name).sentence())
	}
	return nil
}

// maxDepth limits the nesting of arguments. The time that a recursive type's UnmarshalJSON takes
// grows with the square of the depth, and so does the time to word a refusal.
const maxDepth = 100

func isDeeperThan(levels int, value any) bool {
	isTooDeep := func(inner any) bool { return isDeeperThan(levels-1, inner) }
	switch value := value.(type) {
	case []any:
		return levels == 0 || slices.ContainsFunc(value, isTooDeep)
	case map[string]any:
		for _, member := range value {
			if levels > 0 && isTooDeep(member) {
				return true
			}
		}
		return levels == 0
	}
	return false
}

// Decode corrects the slips in a call's arguments, validates them, and stores them in the value
// that into points to. The text of an error is meant for the model that sent them.
func (s *Schema) Decode(arguments []byte, into any) error {
	value, _ := ParseJSON(arguments) // what go-sdk passes on is either JSON or empty
	if value == nil || isBlank(value) {
		value = map[string]any{}
	}
	value = s.coerce(s.root, value)
	if _, isObject := value.(map[string]any); !isObject {
		return errors.New("The arguments must be a JSON object. " + s.listArguments())
	}
	if isDeeperThan(maxDepth, value) {
		return errors.New(s.refusal(&mismatch{problem: fmt.Sprintf("may be nested %d levels deep at most", maxDepth)}))
	}
	if m := s.validate(s.root, value); m != nil {
		return errors.New(s.refusal(m))
	}
	if err := convert(value, into); err != nil {
		return errors.New(s.refusal(&mismatch{problem: "is not valid: " + err.Error()}))
	}
	return nil
}

func (s *Schema) refusal(m *mismatch) string {
	switch {
	case m.path != "":
		return m.sentence()
	case m.isUnknownField:
		return fmt.Sprintf("There is no argument %.60q. %s", m.unknownField, s.listArguments())
	}
	return m.inField("The input").sentence()
}

func (s *Schema) listArguments() string { return "This tool takes " + listProperties(s.root) + "." }

func (s *Schema) addCheck(n *node, check func(value any) error) {
	s.checks[n] = append(s.checks[n], check)
}

// ParseJSON decodes a value. It keeps numbers as they were written, because a float64 would round a large id.
func ParseJSON(text []byte) (value any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return nil, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("there is more text after the value")
	}
	return value, nil
}

// convert stores a parsed value in the Go value that into points to.
func convert(value, into any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

func isBlank(value any) bool {
	text, isText := value.(string)
	return isText && strings.TrimSpace(text) == ""
}
