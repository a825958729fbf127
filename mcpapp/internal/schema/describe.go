package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// describe says what to send. It completes a sentence such as "count must be".
func describe(n *node) string {
	if n.Enum != nil {
		var choices []string
		for _, choice := range n.Enum {
			choices = append(choices, show(choice))
		}
		return "one of " + strings.Join(choices, ", ")
	}
	switch typeOf(n) {
	case "null":
		return "null"
	case "boolean":
		return "true or false"
	case "integer":
		return "a whole number" + describeRange(n)
	case "number":
		return "a number" + describeRange(n)
	case "string":
		return describeText(n)
	case "array":
		return describeList(n)
	case "object":
		if len(n.Properties) == 0 {
			return "an object"
		}
		return "an object with " + listProperties(n)
	}
	if n.Format != "" || n.Pattern != "" {
		return describeText(n)
	}
	return "as its schema says"
}

func describeRange(n *node) string {
	switch least, most := n.Minimum, n.Maximum; {
	case least != nil && most != nil:
		return fmt.Sprintf(" from %.15g to %.15g", *least, *most)
	case least != nil:
		return fmt.Sprintf(", at least %.15g", *least)
	case most != nil:
		return fmt.Sprintf(", at most %.15g", *most)
	}
	return ""
}

func describeText(n *node) string {
	kind := "text"
	if format, known := formats[n.Format]; known {
		kind = format.description
		if n.MinLength != nil || n.MaxLength != nil {
			kind += ","
		}
	} else if n.ContentEncoding != "" {
		kind = n.ContentEncoding + " text"
	}
	kind += describeSize(n.MinLength, n.MaxLength, "character")
	if n.Pattern != "" {
		kind += " that matches " + n.Pattern
	}
	return kind
}

func describeList(n *node) string {
	kind := "a list" + describeSize(n.MinItems, n.MaxItems, "item")
	if n.Items != nil && typeOf(withoutNull(n.Items)) != "" {
		kind += ", each " + describe(withoutNull(n.Items))
	}
	return kind
}

func describeSize(least, most *int, unit string) string {
	count := func(n int) string {
		if n == 1 {
			return "1 " + unit
		}
		return fmt.Sprintf("%d %ss", n, unit)
	}
	switch {
	case least != nil && most != nil && *least == *most:
		return " of exactly " + count(*most)
	case least != nil && most != nil:
		return fmt.Sprintf(" of %d to %s", *least, count(*most))
	case least != nil:
		return " of at least " + count(*least)
	case most != nil:
		return " of at most " + count(*most)
	}
	return ""
}

func listProperties(n *node) string {
	names := n.PropertyOrder
	if len(names) != len(n.Properties) {
		names = slices.Sorted(maps.Keys(n.Properties))
	}
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}

// show returns a value as JSON, which is how a model would have to write it.
func show(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // a value that cannot be encoded also fails Schema.JSON
	return strings.TrimSpace(text.String())
}
