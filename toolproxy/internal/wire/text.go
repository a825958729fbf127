package wire

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/tidwall/gjson"
)

// Text returns the text of a valid JSON string, and "" for any other value. It copies the stretches
// between escapes whole, where gjson would go over each byte twice.
func Text(value string) string {
	if len(value) < 2 || value[0] != '"' {
		return ""
	}
	rest := value[1 : len(value)-1]
	escape := strings.IndexByte(rest, '\\')
	if escape < 0 {
		return rest
	}
	var text strings.Builder
	text.Grow(len(rest))
	for ; escape >= 0; escape = strings.IndexByte(rest, '\\') {
		character, _, tail, err := strconv.UnquoteChar(rest[escape:], '"')
		if err != nil { // Go has all of JSON's escapes but \/ and surrogate pairs
			return gjson.Parse(value).Str
		}
		text.WriteString(rest[:escape])
		text.WriteRune(character)
		rest = tail
	}
	text.WriteString(rest)
	return text.String()
}

// ReplaceStrings returns valid JSON with each of its strings, keys included, passed through
// replace. That gets the decoded text, so nothing can hide from it behind an escape. A string that
// it leaves alone keeps its spelling.
func ReplaceStrings(text string, replace func(string) string) string {
	return replaceLiterals(text, func(literal string) string {
		decoded := Text(literal)
		if replaced := replace(decoded); replaced != decoded {
			return JSON(replaced)
		}
		return literal
	})
}

// replaceLiterals passes each string of valid JSON through replace, as it is written and with its quotes.
func replaceLiterals(text string, replace func(literal string) string) string {
	var replaced strings.Builder
	replaced.Grow(len(text))
	for {
		start := strings.IndexByte(text, '"')
		if start < 0 {
			replaced.WriteString(text)
			return replaced.String()
		}
		literal := text[start : start+stringLength(text[start:])]
		replaced.WriteString(text[:start])
		replaced.WriteString(replace(literal))
		text = text[start+len(literal):]
	}
}

// Readable lays out valid JSON for a person who is to judge it. Letters are never written as
// escapes, and invisible characters always are.
func Readable(text string) string {
	plain := replaceLiterals(text, func(literal string) string { return JSON(Text(literal)) })
	return Visible(strings.TrimSpace(gjson.Get(plain, "@pretty").Raw))
}

// invisible matches what a model reads and a person does not see: control characters other than
// newlines and tabs, format characters such as Unicode's tags, and variation selectors.
var invisible = regexp.MustCompile(`[^\P{Cc}\n\t]|[\p{Cf}\x{FE00}-\x{FE0F}\x{E0100}-\x{E01EF}]`)

// Visible spells out a text's invisible characters, as JSON would.
func Visible(text string) string {
	return invisible.ReplaceAllStringFunc(text, func(character string) string {
		var escapes strings.Builder
		for _, unit := range utf16.Encode([]rune(character)) {
			fmt.Fprintf(&escapes, `\u%04x`, unit)
		}
		return escapes.String()
	})
}
