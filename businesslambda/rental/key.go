package rental

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Key returns the form in which ids, names and types are stored and looked up. Texts that differ
// only in letter case, Unicode normal form or spacing have the same key. Stored data depends on
// it, so it cannot change.
func Key(text string) string {
	if isASCII(text) {
		text = strings.ToLower(text) // far quicker
	} else {
		text = norm.NFKC.String(cases.Fold().String(norm.NFKD.String(text)))
	}
	return strings.Join(strings.Fields(text), " ")
}

func isASCII(text string) bool { return utf8.RuneCountInString(text) == len(text) }

// visibleKey is like [Key], but leaves out invisible characters.
func visibleKey(text string) string {
	if isASCII(text) {
		return Key(text)
	}
	return Key(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			return -1 // drops it
		}
		return r
	}, text))
}

// lookupKeys returns the text's Key. If the text has invisible characters, or ones that look like
// ASCII, it also returns the Key of the plain text that it looks like.
func lookupKeys(text string) []string {
	if isASCII(text) {
		return []string{Key(text)}
	}
	return slices.Compact([]string{Key(text), visibleKey(strings.Map(asciiTwin, norm.NFD.String(text)))})
}

// Each character in lookAlikes looks like the one at the same place in asciiTwins. The groups are
// Cyrillic letters, Greek letters, and punctuation.
var (
	lookAlikes = []rune("АВСЕНІЈКМОРЅТХУасԁеһіјӏорԛѕԝху" + "ΑΒΕΖΗΙΚΜΝΟΡΤΥΧαικνορυχ" + "‘’ʼ“”‐‒–—−")
	asciiTwins = []rune("ABCEHIJKMOPSTXYacdehijlopqswxy" + "ABEZHIKMNOPTYXaikvopux" + `'''""-----`)
)

func asciiTwin(r rune) rune {
	if i := slices.Index(lookAlikes, r); i >= 0 {
		return asciiTwins[i]
	}
	return r
}
