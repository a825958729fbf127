package toolgen

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"example.com/unicornrentals/mcpapp"
	"example.com/unicornrentals/mcpapp/internal/hostrules"
	"example.com/unicornrentals/mcpapp/internal/schema"
	"example.com/unicornrentals/mcpapp/scaffold/internal/openapi"
)

// The framework allows a string 200 characters unless told otherwise. That is too few for a
// cursor, let alone a comment, so a string that the document does not limit gets one of these.
const (
	maxParameterLength = 2000
	maxBodyLength      = mcpapp.MaxRequestBytes
)

// maxExample is the most characters in an example that is worth its place in a struct tag.
const maxExample = 60

// checkedFormats are those that a tool enforces, each with a valid value. Others are only
// described: documents often say "time" or "duration" and do not mean what JSON Schema does.
var checkedFormats = map[string]string{
	"date": "2027-01-31", "date-time": "2027-01-31T14:30:00Z", "email": "name@example.com", "hostname": "example.com",
	"ipv4": "192.0.2.1", "ipv6": "2001:db8::1", "uri": "https://example.com/", "uuid": "123e4567-e89b-12d3-a456-426614174000",
}

func isScalar(s *openapi.Schema) bool {
	return slices.Contains([]string{"string", "integer", "number", "boolean"}, s.Type)
}

// A scalar is what a tool enforces of a string, a number or a boolean.
type scalar struct {
	*jsonschema.Schema
	// sample is a value that fits, and example is the document's own if that fits.
	sample, example any
}

// newScalar keeps the limits that the framework can check. Limits that no value would meet are
// the document's mistake, and are left for the service to apply.
func newScalar(s *openapi.Schema, maxLength int) scalar {
	limits := limitsOf(s, maxLength)
	// The limits are tried whole, and then with more and more of them dropped.
	for _, relax := range []func(){
		func() {},
		func() { limits.Pattern = "" },
		func() { limits.Format = "" },
		func() { *limits = jsonschema.Schema{Type: s.Type} },
	} {
		relax()
		isValid := validator(limits)
		fits := func(value any) bool { return !isBlank(value) && isValid(value) }
		candidates := samplesOf(s, limits)
		if i := slices.IndexFunc(candidates, fits); i >= 0 {
			result := scalar{Schema: limits, sample: candidates[i]}
			if example := asType(s.Type, s.Example); fits(example) && limits.Enum == nil && s.Type != "boolean" {
				result.example = example
			}
			return result
		}
	}
	panic("no value has the type " + s.Type)
}

func limitsOf(s *openapi.Schema, maxLength int) *jsonschema.Schema {
	limits := &jsonschema.Schema{Type: s.Type}
	switch {
	case s.Type == "boolean":
	case s.Enum != nil:
		limits.Enum = slices.DeleteFunc(slices.Clone(s.Enum), func(choice any) bool { return !validator(limits)(asType(s.Type, choice)) })
		if len(limits.Enum) == 0 {
			limits.Enum = nil
		}
	case s.Type == "string":
		if s.MinLength != nil && *s.MinLength > 0 {
			limits.MinLength = s.MinLength
		}
		limits.MaxLength = cmp.Or(s.MaxLength, &maxLength)
		if checkedFormats[s.Format] != "" {
			limits.Format = s.Format
		}
		if limits.Format != "" && limits.Format != "uri" && limits.MinLength == nil {
			limits.MaxLength = s.MaxLength // the framework's own limit will do
		}
		if isPortable(s.Pattern) {
			limits.Pattern = s.Pattern
		}
	case s.Type == "integer":
		limits.Minimum, limits.Maximum = s.Minimum, s.Maximum
		if s.ExclusiveMinimum != nil {
			limits.Minimum = new(math.Floor(*s.ExclusiveMinimum) + 1)
		}
		if s.ExclusiveMaximum != nil {
			limits.Maximum = new(math.Ceil(*s.ExclusiveMaximum) - 1)
		}
	default:
		limits.Minimum, limits.Maximum = s.Minimum, s.Maximum
		limits.ExclusiveMinimum, limits.ExclusiveMaximum = s.ExclusiveMinimum, s.ExclusiveMaximum
	}
	// A bound this far out is only the range of the service's own type.
	for _, bound := range []**float64{&limits.Minimum, &limits.Maximum} {
		if *bound != nil && math.Abs(**bound) >= 1<<53 {
			*bound = nil
		}
	}
	return limits
}

// isPortable reports whether both Go and JavaScript read a pattern, and a struct tag can hold it.
// One between slashes is a JavaScript literal that was pasted whole, and matches nothing that was meant.
func isPortable(pattern string) bool {
	_, err := regexp.Compile(pattern)
	isLiteral := strings.HasPrefix(pattern, "/") && strings.LastIndex(pattern, "/") >= len(pattern)-2
	return err == nil && hostrules.Pattern(pattern) == nil && strconv.CanBackquote(pattern) && !isLiteral
}

// validator returns the framework's own test of a value.
func validator(limits *jsonschema.Schema) func(value any) bool {
	parsed, err := schema.Parse(mustEncode(limits))
	return func(value any) bool { return err == nil && parsed.Validate("value", mustEncode(value)) == nil }
}

// isBlank reports whether the framework would take a value for one that was left out.
func isBlank(value any) bool { return strings.TrimSpace(fmt.Sprint(value)) == "" }

// asType puts a number in quotes, or takes it out of them, as the type requires.
func asType(typeName string, value any) any {
	switch value := value.(type) {
	case json.Number:
		if typeName == "string" {
			return string(value)
		}
		if _, err := value.Int64(); err != nil && typeName == "integer" {
			return nil
		}
	case string:
		if _, err := strconv.ParseInt(value, 10, 64); err == nil && typeName != "string" && json.Valid([]byte(value)) {
			return json.Number(value)
		}
	}
	return value
}

// isFreeText reports whether an empty string is one of the values.
func (s scalar) isFreeText() bool {
	return s.Type == "string" && s.Enum == nil && s.Format == "" && s.Pattern == "" && s.MinLength == nil
}

// fitsTags reports whether struct tags can say all of it.
func (s scalar) fitsTags() bool {
	breaksList := func(choice any) bool {
		text := fmt.Sprint(choice)
		return text == "" || text != strings.TrimSpace(text) || strings.Contains(text, ",") || !strconv.CanBackquote(text)
	}
	return s.ExclusiveMinimum == nil && s.ExclusiveMaximum == nil && !slices.ContainsFunc(s.Enum, breaksList)
}

// tags returns the struct tags that enforce the limits.
func (s scalar) tags() (tags []tag) {
	var choices []string
	for _, choice := range s.Enum {
		choices = append(choices, fmt.Sprint(choice))
	}
	example := fmt.Sprint(cmp.Or(s.example, any("")))
	if len(example) > maxExample || !strconv.CanBackquote(example) {
		example = ""
	}
	return withValues([]tag{
		{"enum", strings.Join(choices, ",")},
		{"format", s.Format},
		{"minimum", formatNumber(s.Minimum)},
		{"maximum", formatNumber(s.Maximum)},
		{"minLength", formatNumber(s.MinLength)},
		{"maxLength", formatNumber(s.MaxLength)},
		{"pattern", s.Pattern},
		{"example", example},
	})
}

func formatNumber[Number int | float64](number *Number) string {
	if number == nil {
		return ""
	}
	return strconv.FormatFloat(float64(*number), 'f', -1, 64)
}

// describe returns a value's description, with what else the document says that no check carries.
func describe(s *openapi.Schema) string {
	notes := []string{prose(s.Description, maxFieldDescription)}
	if s.Type == "string" && s.Format != "" && checkedFormats[s.Format] == "" && s.Format != "string" {
		notes = append(notes, "Format: "+prose(strings.Replace(s.Format, "byte", "base64", 1), maxFieldDescription))
	}
	if s.Type == "string" && !isPortable(s.Pattern) {
		notes = append(notes, "Pattern: "+prose(s.Pattern, maxFieldDescription))
	}
	if s.MultipleOf != nil {
		notes = append(notes, "A multiple of "+formatNumber(s.MultipleOf))
	}
	if s.Object != nil {
		notes = append(notes, describeForms(s.Object))
	}
	if fallback := prose(fmt.Sprint(s.Default), maxFieldDescription); s.Default != nil && fallback != "" {
		notes = append(notes, "Default: "+fallback)
	}
	return sentences(notes...)
}

// describeForms says which fields go together in an object that was merged from alternatives.
func describeForms(object *openapi.Object) string {
	var forms []string
	for _, required := range object.Forms {
		particular := slices.DeleteFunc(slices.Clone(required), func(name string) bool { return slices.Contains(object.Required, name) })
		if len(particular) == 0 {
			return "" // one form needs nothing more
		}
		if form := strings.Join(particular, " and "); !slices.Contains(forms, form) {
			forms = append(forms, form)
		}
	}
	if len(forms) < 2 {
		return ""
	}
	return prose("Give "+strings.Join(forms, ", or "), maxFieldDescription)
}

func mustEncode(value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // it is a schema, or is made of what a document holds
	}
	return text
}
