package wire

import (
	"iter"
	"strings"

	"github.com/tidwall/gjson"
)

// A Cursor reads valid JSON from start to end, without copying it.
//
// gjson would read a long string byte by byte and decode it, once for each level that is opened.
// That would take most of the time of a large call, and of loading a large catalogue.
type Cursor struct{ rest string }

// NewCursor returns a cursor at the start of text.
func NewCursor(text string) *Cursor { return &Cursor{skipSeparators(text)} }

// Next moves past the next key or value, and returns its JSON.
func (c *Cursor) Next() string {
	length := len(c.rest)
	switch {
	case c.rest == "":
	case c.IsAt('"'):
		length = stringLength(c.rest)
	case c.IsAt('{') || c.IsAt('['):
		length = containerLength(c.rest)
	default:
		if end := strings.IndexAny(c.rest, ",]} \t\r\n"); end >= 0 {
			length = end
		}
	}
	value := c.rest[:length]
	c.skip(length)
	return value
}

// Each is a loop over the object or array that comes next and opens with bracket. Each turn must
// read one element, or one key and its value. A value of any other kind is skipped.
func (c *Cursor) Each(bracket byte) func(yield func() bool) {
	return func(yield func() bool) {
		if !c.IsAt(bracket) {
			c.Next()
			return
		}
		for c.skip(1); c.rest != ""; {
			if c.IsAt('}') || c.IsAt(']') {
				c.skip(1)
				return
			}
			if !yield() {
				return
			}
		}
	}
}

// IsAt reports whether what comes next starts with this character.
func (c *Cursor) IsAt(first byte) bool { return c.rest != "" && c.rest[0] == first }

func (c *Cursor) skip(length int) { c.rest = skipSeparators(c.rest[length:]) }

// Members yields the decoded key and the JSON of each member of an object, which must be valid.
// It yields nothing for any other value.
func Members(object string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		cursor := NewCursor(object)
		for range cursor.Each('{') {
			key, value := cursor.Next(), cursor.Next()
			if value == "" || !yield(Text(key), value) {
				return
			}
		}
	}
}

// Elements returns the JSON of each element of an array.
func Elements(array gjson.Result) []string {
	var elements []string
	cursor := NewCursor(array.Raw)
	for range cursor.Each('[') {
		elements = append(elements, cursor.Next())
	}
	return elements
}

func skipSeparators(text string) string {
	for text != "" && (text[0] <= ' ' || text[0] == ',' || text[0] == ':') {
		text = text[1:]
	}
	return text
}

// stringLength measures the string that text starts with, quotes included.
func stringLength(text string) int {
	for end := 0; ; {
		skipped := strings.IndexByte(text[end+1:], '"')
		if skipped < 0 {
			return len(text)
		}
		end += 1 + skipped
		backslashes := 0
		for text[end-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 { // they escape each other, and not the quote
			return end + 1
		}
	}
}

// containerLength measures the object or array that text starts with.
func containerLength(text string) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i += stringLength(text[i:]) - 1
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}
