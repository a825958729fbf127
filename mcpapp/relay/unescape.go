package relay

import (
	"bytes"
	"encoding/hex"
	"unicode/utf16"
	"unicode/utf8"
)

// shortEscapes are for the common characters that a JSON string cannot hold as they are.
var shortEscapes = [...]string{'"': `\"`, '\\': `\\`, '\n': `\n`, '\r': `\r`, '\t': `\t`}

// appendUnescaped appends JSON without the escapes that it does not need, such as \u00e9 for é.
// Many services escape every slash, < or letter outside ASCII, which wastes a model's context.
//
// Decoding and encoding again would lose the order of fields, and fail on JSON that lacks its end.
func appendUnescaped(plain, text []byte) []byte {
	for {
		start := bytes.IndexByte(text, '\\')
		if start < 0 {
			return append(plain, text...)
		}
		plain, text = append(plain, text[:start]...), text[start:]
		r, size := readEscape(text)
		switch {
		case int(r) < len(shortEscapes) && shortEscapes[r] != "":
			plain = append(plain, shortEscapes[r]...)
		case r < ' ':
			plain = append(plain, text[:size]...)
		default:
			plain = utf8.AppendRune(plain, r)
		}
		text = text[size:]
	}
}

// readEscape takes text that starts with a backslash. It returns 0 for an escape that is to stay.
func readEscape(text []byte) (r rune, size int) {
	const unitSize = len(`\u0000`)
	first, isUnit := readCodeUnit(text)
	switch {
	case bytes.HasPrefix(text, []byte(`\/`)):
		return '/', len(`\/`)
	case !isUnit:
		return 0, min(len(text), len(`\n`))
	case !utf16.IsSurrogate(first):
		return first, unitSize
	}
	second, _ := readCodeUnit(text[unitSize:])
	if r := utf16.DecodeRune(first, second); r != utf8.RuneError {
		return r, 2 * unitSize
	}
	return utf8.RuneError, unitSize // half of a pair, which some clients cannot read
}

// readCodeUnit reads the \uXXXX at the start of text, if there is one.
func readCodeUnit(text []byte) (unit rune, ok bool) {
	digits, ok := bytes.CutPrefix(text, []byte(`\u`))
	if !ok || len(digits) < 4 {
		return 0, false
	}
	var pair [2]byte
	_, err := hex.Decode(pair[:], digits[:4])
	return rune(pair[0])<<8 | rune(pair[1]), err == nil
}
