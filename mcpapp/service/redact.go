package service

import (
	"bytes"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	// minSecret is the length below which a value is a placeholder, such as the password "X" that
	// some services want beside a key. Replacing it would garble their messages.
	minSecret = 4
	// minSecretInResult is the length from which a secret is also removed from a successful reply.
	// A shorter one, such as the password "admin", is more likely to be there as ordinary data.
	minSecretInResult = 12
)

// secrets are the credentials that went with a request. A service may quote them in an error, or
// in the link to its next page.
type secrets []secret

type secret struct {
	// label, such as "key=", is what comes before the value where even a short one is no ordinary data.
	label, value string
}

func (s *secrets) add(value string) { *s = append(*s, secret{value: value}) }

// redact replaces each secret, however it is escaped. One with no label must have minLength bytes.
func (s secrets) redact(text []byte, minLength int) []byte {
	for _, secret := range s {
		isLongEnough := len(secret.value) >= minLength || (secret.label != "" && len(secret.value) >= minSecret)
		// Few replies quote a secret, and looking for a part of it is much quicker than the pattern.
		if isLongEnough && bytes.Contains(text, []byte(longestWord(secret.value))) {
			pattern := regexp.MustCompile("(" + anySpelling(secret.label) + ")" + anySpelling(secret.value))
			text = pattern.ReplaceAll(text, []byte("${1}REDACTED"))
		}
	}
	return text
}

// needsNoEscape reports whether a character is one that encoders leave as it is.
func needsNoEscape(r rune) bool {
	return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

// longestWord returns the longest part of a secret that is the same in every spelling.
func longestWord(secret string) (longest string) {
	for word := range strings.FieldsFuncSeq(secret, func(r rune) bool { return !needsNoEscape(r) }) {
		if len(word) > len(longest) {
			longest = word
		}
	}
	return longest
}

// anySpelling returns a pattern for a secret as JSON, a URL or HTML may have it. Encoders differ in
// what they escape: in JSON, Gson writes = as \u003d, .NET writes + as \u002B, and PHP writes / as \/.
func anySpelling(secret string) string {
	var pattern strings.Builder
	for _, r := range secret {
		if needsNoEscape(r) {
			pattern.WriteRune(r)
			continue
		}
		var inJSON, inURL string
		for _, unit := range utf16.AppendRune(nil, r) {
			inJSON += fmt.Sprintf(`\\u%04x`, unit)
		}
		for _, b := range []byte(string(r)) {
			inURL += fmt.Sprintf("%%%02x", b)
		}
		inHTML := fmt.Sprintf("&#0*%d;|&#x0*%x;|&(?:amp|apos|gt|lt|quot);", r, r)
		inQuery := regexp.QuoteMeta(url.QueryEscape(string(r))) // where a space is a plus
		fmt.Fprintf(&pattern, `(?i:%s|%s|%s|%s|\\?%s)`, inJSON, inURL, inHTML, inQuery, regexp.QuoteMeta(string(r)))
	}
	return pattern.String()
}

func (s secrets) redactError(err error) error {
	return &redactedError{text: string(s.redact([]byte(err.Error()), minSecret)), cause: err}
}

// A redactedError has a text that is safe to log, and still works with errors.Is.
type redactedError struct {
	text  string
	cause error
}

func (e *redactedError) Error() string { return e.text }
func (e *redactedError) Unwrap() error { return e.cause }
