package search

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/cases"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// Anything longer than maxWordBytes is data rather than a word, and could keep the stemmer busy for long.
const maxWordBytes = 80

// words cuts text into words without case or accents. Tools, queries and the word lists all pass through it.
func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var found []string
		for run := range runs(text) {
			if isASCII(run) {
				found = appendParts(found[:0], run)
			} else {
				found = appendScripts(found[:0], unaccent(run))
			}
			for _, word := range found {
				if len(word) <= maxWordBytes && !yield(foldCase(word)) {
					return
				}
			}
		}
	}
}

// runs yields each unbroken run of letters and digits. It is strings.FieldsFuncSeq with a table for
// ASCII, which matters because every byte of a catalogue passes through it.
func runs(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start := 0; start < len(text); {
			end := start + runLength(text[start:])
			if end > start && !yield(text[start:end]) {
				return
			}
			_, separator := utf8.DecodeRuneInString(text[end:])
			start = end + separator
		}
	}
}

// runLength measures the letters and digits that text starts with.
func runLength(text string) int {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			if end := strings.IndexFunc(text[i:], separates); end >= 0 {
				return i + end
			}
			break
		}
		if asciiSeparates[text[i]] {
			return i
		}
	}
	return len(text)
}

var asciiSeparates = func() (table [utf8.RuneSelf]bool) {
	for r := range table {
		table[r] = separates(rune(r))
	}
	return table
}()

// appendParts appends the parts of a mixed-case word and then the whole, since people type "DynamoDB" both ways.
func appendParts(found []string, word string) []string {
	start, previous := 0, 'A'
	for i, r := range word {
		if i > 0 && unicode.IsUpper(r) && (!unicode.IsUpper(previous) || isCapitalised(word[i:])) {
			found = append(found, word[start:i])
			start = i
		}
		previous = r
	}
	if start > 0 {
		found = append(found, word[start:])
	}
	return append(found, word)
}

// isCapitalised reports whether two lower-case letters follow the first. That finds a second
// word in "DBCluster", and none in "URLs".
func isCapitalised(s string) bool {
	return len(s) > 2 && 'a' <= s[1] && s[1] <= 'z' && 'a' <= s[2] && s[2] <= 'z'
}

// appendScripts appends the words in a run of letters that may mix scripts. Some scripts put no
// spaces between words. In those, each pair of neighbouring characters counts as a word.
func appendScripts(found []string, run string) []string {
	for letters := []rune(run); len(letters) > 0; {
		n, paired := 1, isUnspaced(letters[0])
		for n < len(letters) && isUnspaced(letters[n]) == paired {
			n++
		}
		if paired && n > 1 {
			for i := range n - 1 {
				found = append(found, string(letters[i:i+2]))
			}
		} else {
			found = appendParts(found, string(letters[:n]))
		}
		letters = letters[n:]
	}
	return found
}

// isUnspaced reports whether a character is of a script with no spaces between words. Korean
// counts, because its particles are joined to the word before them. So does the Japanese
// long-vowel mark, which Unicode puts in no script.
func isUnspaced(r rune) bool {
	return r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

func separates(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && (r < utf8.RuneSelf || !unicode.IsMark(r))
}

func isASCII(s string) bool {
	return utf8.RuneCountInString(s) == len(s)
}

func unaccent(s string) string {
	// These transformers have no way to fail.
	s, _, _ = transform.String(runes.Remove(runes.In(unicode.Mn)), norm.NFKD.String(s))
	return norm.NFC.String(s)
}

func foldCase(word string) string {
	if isASCII(word) {
		return strings.ToLower(word)
	}
	return cases.Fold().String(word)
}

func stem(word string) string {
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}
