package search

import (
	"runtime"
	"slices"
	"strings"
	"sync"
)

// A builder makes an [Index]. A host's first search waits for that, so documents are read on every core.
type builder struct {
	index *Index

	mu    sync.Mutex // guards the index and these while documents are read
	ids   map[string]termID
	terms []*term // by termID
}

// A termID stands for a term while the index is built. It takes half the memory of a pointer, and
// the garbage collector need not follow it.
type termID int32

// A wordList is the words of each field of a document.
type wordList [fieldCount][]termID

// New indexes size documents, and keeps no reference to them. It asks for each once, from
// several goroutines.
func New(size int, document func(doc int) Document) *Index {
	ix := &Index{size: size, terms: map[string]*term{}, stems: map[string]*postings{}, lexicon: builtinLexicon()}
	build := &builder{index: ix, ids: map[string]termID{}}

	// Counts depend on the mean length of each field, so every document is read before any is counted.
	lists := make([]wordList, size)
	const leastShare = 200 // a reader starts with no words known, so it must have enough to do
	readers := min(runtime.GOMAXPROCS(0), 1+size/leastShare)
	var reading sync.WaitGroup
	for first := range readers {
		reading.Go(func() {
			r := reader{builder: build, inNames: map[string][]termID{}, inProse: map[string][]termID{}}
			for doc := first; doc < size; doc += readers {
				lists[doc] = r.read(document(doc))
			}
		})
	}
	reading.Wait()

	// The two kinds of postings share nothing, so they are counted at the same time.
	exact, stems := make([]*postings, len(build.terms)), make([]*postings, len(build.terms))
	for id, t := range build.terms {
		exact[id], stems[id] = &t.exact, t.stem
	}
	var counting sync.WaitGroup
	counting.Go(func() { count(lists, exact) })
	counting.Go(func() { count(lists, stems) })
	counting.Wait()
	return ix
}

// A reader turns documents into terms, in one goroutine.
type reader struct {
	*builder
	// These hold the words in each run of letters so far. Nearly every run has been seen before.
	inNames, inProse map[string][]termID
	scratch          wordList
}

func (r *reader) read(d Document) wordList {
	d.eachText(func(field int, text string) {
		known, skipped := r.inProse, r.index.lexicon.stopWords
		if field == name { // in a name even a stop word counts: turn_on is not turn_off
			known, skipped = r.inNames, nil
		}
		ids := r.scratch[field]
		for run := range runs(text) {
			found, ok := known[run]
			if !ok {
				found = r.intern(run, skipped)
				known[strings.Clone(run)] = found
			}
			ids = append(ids, found...)
		}
		r.scratch[field] = ids
	})
	var list wordList
	for field, ids := range r.scratch {
		list[field], r.scratch[field] = slices.Clone(ids), ids[:0]
	}
	return list
}

// intern returns the terms for a text's words, and adds those that are new to the index.
func (build *builder) intern(text string, skipped map[string]bool) []termID {
	var ids []termID
	for word := range words(text) {
		if !skipped[word] {
			ids = append(ids, build.idOf(word))
		}
	}
	return ids
}

func (build *builder) idOf(word string) termID {
	build.mu.Lock()
	defer build.mu.Unlock()
	id, ok := build.ids[word]
	if !ok {
		word = strings.Clone(word) // a substring would keep the whole description in memory
		id = termID(len(build.terms))
		build.ids[word] = id
		build.terms = append(build.terms, build.index.addTerm(word))
	}
	return id
}

func (ix *Index) addTerm(word string) *term {
	root := stem(word)
	if ix.stems[root] == nil {
		ix.stems[root] = new(postings)
	}
	ix.terms[word] = &term{stem: ix.stems[root]}
	ix.spellings = append(ix.spellings, spell(word))
	return ix.terms[word]
}

// count adds each word of each document to the postings that its id has in byID.
func count(lists []wordList, byID []*postings) {
	var meanLength [fieldCount]float32
	for _, list := range lists {
		for field, ids := range list {
			meanLength[field] += float32(len(ids)) / float32(len(lists))
		}
	}
	reserve(lists, byID)
	for doc, list := range lists {
		for field, ids := range list {
			count := fieldWeights[field] / (1 - b + b*float32(len(ids))/meanLength[field])
			for _, id := range ids {
				byID[id].add(int32(doc), count)
			}
		}
	}
}

// reserve makes room for the postings. Growing them step by step would take three times the memory.
func reserve(lists []wordList, byID []*postings) {
	tallies := make([]struct{ docs, lastDoc int32 }, len(byID))
	for doc, list := range lists {
		for _, ids := range list {
			for _, id := range ids {
				if tally := &tallies[id]; tally.docs == 0 || tally.lastDoc != int32(doc) {
					tally.docs++
					tally.lastDoc = int32(doc)
				}
			}
		}
	}
	room := make(map[*postings]int, len(byID)) // at most, since a document may have two forms of a word
	for id, p := range byID {
		room[p] += int(tallies[id].docs)
	}
	for p, docs := range room {
		*p = make(postings, 0, min(docs, len(lists)))
	}
}
