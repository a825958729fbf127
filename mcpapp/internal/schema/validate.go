package schema

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// A mismatch is where a value first breaks its schema. The path is built on the way out, so that
// a valid value pays nothing for it.
type mismatch struct {
	path    string // such as .guests[2].email
	problem string // completes a sentence that starts with the path

	isUnknownField bool
	unknownField   string
}

func (m *mismatch) inField(name string) *mismatch {
	m.path = fmt.Sprintf(".%.60s%s", name, m.path)
	return m
}

func (m *mismatch) inItem(index int) *mismatch {
	m.path = fmt.Sprintf("[%d]%s", index, m.path)
	return m
}

func (m *mismatch) sentence() string {
	return strings.TrimPrefix(m.path, ".") + " " + strings.TrimSuffix(m.problem, ".") + "."
}

// validate checks the keywords that a derived schema can have, and then the node's own checks.
func (s *Schema) validate(n *node, value any) *mismatch {
	if n == nil || (value == nil && allowsNull(n)) {
		return nil
	}
	plain := s.follow(withoutNull(n))
	if m := s.validateKeywords(plain, value); m != nil {
		return m
	}
	for _, layer := range slices.Compact([]*node{plain, withoutNull(n), n}) {
		for _, check := range s.checks[layer] {
			if err := check(value); err != nil {
				return &mismatch{problem: cmp.Or(s.missedAlternatives(plain, value), err.Error())}
			}
		}
	}
	return nil
}

// missedAlternatives says what to send if a value fits none of an anyOf or a oneOf, and is otherwise
// empty. jsonschema-go's own words for that name no alternative.
func (s *Schema) missedAlternatives(n *node, value any) string {
	var wanted []string
	_, isList := value.([]any)
	for _, alternative := range slices.Concat(n.AnyOf, n.OneOf) {
		switch m := s.validate(alternative, value); {
		case m == nil:
			return ""
		case m.path == "":
			wanted = append(wanted, describe(s.follow(withoutNull(alternative))))
		case isList:
			wanted = append(wanted, "a list in which "+strings.TrimSuffix(m.sentence(), "."))
		default:
			wanted = append(wanted, "an object in which "+strings.TrimSuffix(m.sentence(), "."))
		}
	}
	if wanted == nil {
		return ""
	}
	return "must be " + strings.Join(slices.Compact(wanted), "; or ")
}

func (s *Schema) validateKeywords(n *node, value any) *mismatch {
	if !hasType(n, value) || !isChoice(n, value) || !s.isWithinLimits(n, value) {
		return &mismatch{problem: "must be " + describe(n)}
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			if m := s.validate(itemOf(n, i), item); m != nil {
				return m.inItem(i)
			}
		}
	case map[string]any:
		return s.validateObject(n, value)
	}
	return nil
}

func (s *Schema) validateObject(n *node, object map[string]any) *mismatch {
	// The names are sorted so that the same call always gets the same refusal.
	for _, name := range slices.Sorted(maps.Keys(object)) {
		property := propertyOf(n, name)
		if property == nil && isClosed(n) {
			problem := fmt.Sprintf("has no field %.60q. It takes %s", name, listProperties(n))
			return &mismatch{problem: problem, isUnknownField: true, unknownField: name}
		}
		if m := s.validate(n.PropertyNames, name); m != nil {
			return &mismatch{problem: fmt.Sprintf("has the key %.60q, which %s", name, m.problem)}
		}
		if object[name] == "" && property != nil && s.clearable[withoutNull(property)] {
			continue
		}
		if m := s.validate(property, object[name]); m != nil {
			return m.inField(name)
		}
	}
	for _, name := range n.Required {
		if _, sent := object[name]; !sent {
			return s.missing(n.Properties[name]).inField(name)
		}
	}
	return nil
}

func (s *Schema) missing(property *node) *mismatch {
	switch {
	case property == nil:
		return &mismatch{problem: "is required"}
	case property.Description != "":
		return &mismatch{problem: "is required. " + property.Description}
	}
	return &mismatch{problem: "is required, and must be " + describe(s.follow(withoutNull(property)))}
}

func hasType(n *node, value any) bool {
	allows := func(name string) bool { return n.Type == name || slices.Contains(n.Types, name) }
	if n.Type == "" && n.Types == nil {
		return true
	}
	switch value := value.(type) {
	case string:
		return allows("string")
	case bool:
		return allows("boolean")
	case json.Number:
		number, _ := value.Float64()
		return allows("number") || (allows("integer") && number == math.Trunc(number))
	case []any:
		return allows("array")
	case map[string]any:
		return allows("object")
	}
	return allows("null")
}

func isChoice(n *node, value any) bool {
	if n.Enum == nil {
		return true
	}
	return slices.ContainsFunc(n.Enum, func(choice any) bool {
		switch value := value.(type) {
		case string:
			return choice == value
		case json.Number:
			return isSameNumber(value, choice)
		}
		return true // only a hand-written schema has other choices, and everyKeyword checks those
	})
}

// isSameNumber compares whole numbers as integers, because two large ids may round to one float64.
func isSameNumber(sent json.Number, choice any) bool {
	if number, ok := choice.(float64); ok { // as it is in a schema that Parse has read
		sentFloat, _ := sent.Float64()
		return sentFloat == number
	}
	offered, ok := choice.(json.Number)
	if !ok {
		return false
	}
	sentInt, sentErr := sent.Int64()
	offeredInt, offeredErr := offered.Int64()
	if sentErr == nil && offeredErr == nil {
		return sentInt == offeredInt
	}
	number, _ := offered.Float64()
	return isSameNumber(sent, number)
}

func (s *Schema) isWithinLimits(n *node, value any) bool {
	switch value := value.(type) {
	case string:
		if format, known := formats[n.Format]; known && !format.matches(value) {
			return false
		}
		return isBetween(n.MinLength, utf8.RuneCountInString(value), n.MaxLength) && s.matches(n.Pattern, value)
	case json.Number:
		number, _ := value.Float64() // on overflow it is an infinity, which compares as it should
		return isBetween(n.Minimum, number, n.Maximum)
	case []any:
		return isBetween(n.MinItems, len(value), n.MaxItems)
	}
	return true
}

func isBetween[Number int | float64](least *Number, value Number, most *Number) bool {
	return !isAbove(least, &value) && !isAbove(&value, most)
}

func (s *Schema) matches(pattern, text string) bool {
	if pattern == "" {
		return true
	}
	compiled, ok := s.patterns.Load(pattern)
	if !ok {
		// Every pattern was compiled once when the Schema was made, so this cannot panic.
		compiled, _ = s.patterns.LoadOrStore(pattern, regexp.MustCompile(pattern))
	}
	return compiled.(*regexp.Regexp).MatchString(text)
}
