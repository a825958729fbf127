package search

import (
	_ "embed"
	"iter"
	"slices"
	"strings"
	"sync"
)

var (
	//go:embed stopwords.txt
	stopWordList string
	//go:embed common.txt
	commonWordList string
	//go:embed thesaurus.txt
	thesaurus string
)

// builtinLexicon is read once, however often the catalogue changes.
var builtinLexicon = sync.OnceValue(func() *lexicon { return readLexicon(stopWordList, commonWordList, thesaurus) })

// Prepare reads the word lists now. Otherwise the first [New] does, while every core but one waits.
func Prepare() { builtinLexicon() }

// A lexicon is what the search knows of language, apart from any catalogue.
type lexicon struct {
	stopWords map[string]bool
	common    map[string]bool     // by stem
	related   map[string][]phrase // by phrase.key
	longest   int                 // the most words in a key
}

// A phrase is the stems of one or more words.
type phrase []string

func (p phrase) key() string {
	return strings.Join(p, " ")
}

// readLexicon reads the formats that the three files describe at their tops.
func readLexicon(stopWordList, commonWordList, thesaurus string) *lexicon {
	lex := &lexicon{stopWords: map[string]bool{}, common: map[string]bool{}, related: map[string][]phrase{}}
	for line := range uncommented(stopWordList) {
		for word := range words(line) {
			lex.stopWords[word] = true
		}
	}
	for line := range uncommented(commonWordList) {
		for word := range words(line) {
			lex.common[stem(word)] = true
		}
	}
	for line := range uncommented(thesaurus) {
		left, right, oneWay := strings.Cut(line, "->")
		sources := readPhrases(left)
		targets := sources
		if oneWay {
			targets = readPhrases(right)
		}
		for _, source := range sources {
			key := source.key()
			lex.longest = max(lex.longest, len(source))
			for _, target := range targets {
				same := func(p phrase) bool { return slices.Equal(p, target) }
				if !same(source) && !slices.ContainsFunc(lex.related[key], same) {
					lex.related[key] = append(lex.related[key], target)
				}
			}
		}
	}
	return lex
}

func readPhrases(list string) []phrase {
	var phrases []phrase
	for entry := range strings.SplitSeq(strings.ToLower(list), ",") {
		var p phrase
		for word := range words(entry) {
			p = append(p, stem(word))
		}
		if p != nil {
			phrases = append(phrases, p)
		}
	}
	return phrases
}

func uncommented(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(file) {
			if text, _, _ := strings.Cut(line, "#"); !yield(text) {
				return
			}
		}
	}
}
