package catalog

import (
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/hbollon/go-edlib"

	"example.com/unicornrentals/toolproxy/internal/search"
)

// A Filter reports whether to include a tool, usually because the caller may see it.
type Filter func(*Tool) bool

// A Catalog is a fixed set of tools, safe for concurrent use.
type Catalog struct {
	Tools  []*Tool
	byName map[string][]*Tool // by ID and by bare name, in lower case
	index  func() *search.Index
}

// New returns a catalogue of tools. Its search index is built when first needed.
func New(tools []*Tool) *Catalog {
	c := &Catalog{Tools: tools, byName: make(map[string][]*Tool, 2*len(tools))}
	for _, tool := range tools {
		for _, name := range []string{strings.ToLower(tool.ID), strings.ToLower(tool.Name)} {
			c.byName[name] = append(c.byName[name], tool)
		}
	}
	c.index = sync.OnceValue(func() *search.Index {
		index := search.New(len(tools), func(i int) search.Document {
			t := tools[i]
			return search.Document{Server: t.Server, Name: t.Name, Title: t.title, Description: t.Description(), InputSchema: t.InputSchema}
		})
		// Building it makes more garbage than anything else, and a proxy that then sits idle would
		// keep that memory. It is collected afterwards, so that the first search need not wait.
		limitGarbage(tools)
		go debug.FreeOSMemory()
		return index
	})
	return c
}

// Named returns the admitted tools that a name means, which is "server/tool" or a bare name. The
// letter case is ignored only if no tool has the name exactly. So a forbidden tool never
// resolves to a look-alike.
func (c *Catalog) Named(name string, admit Filter) []*Tool {
	matches := c.byName[strings.ToLower(name)]
	for _, exact := range []Filter{func(t *Tool) bool { return t.ID == name }, func(t *Tool) bool { return t.Name == name }} {
		if slices.ContainsFunc(matches, exact) {
			return Keep(Keep(matches, exact), admit)
		}
	}
	return Keep(matches, admit)
}

// Keep returns the admitted tools, in their order.
func Keep(tools []*Tool, admit Filter) []*Tool {
	var kept []*Tool
	for _, tool := range tools {
		if admit(tool) {
			kept = append(kept, tool)
		}
	}
	return kept
}

// Search returns the admitted tools that best answer query, best first.
func (c *Catalog) Search(query string, limit int, admit Filter) []*Tool {
	var hits []*Tool
	for _, i := range c.index().Search(query, limit, func(i int) bool { return admit(c.Tools[i]) }) {
		hits = append(hits, c.Tools[i])
	}
	return hits
}

// Near returns the admitted tools that an unknown name may have meant. Those with a similar
// spelling come first, then those that a search for its words finds.
func (c *Catalog) Near(name string, limit int, admit Filter) []*Tool {
	const maxTypos = 2
	bare := strings.ToLower(name[strings.LastIndex(name, "/")+1:])
	var byDistance [maxTypos + 1][]*Tool
	for _, tool := range c.Tools {
		longerBy := len(tool.Name) - len(bare)
		if longerBy < -maxTypos || longerBy > maxTypos || !admit(tool) {
			continue
		}
		distance := edlib.OSADamerauLevenshteinDistance(bare, strings.ToLower(tool.Name))
		if distance <= maxTypos {
			byDistance[distance] = append(byDistance[distance], tool)
		}
	}
	near := Join(slices.Concat(byDistance[:]...), c.Search(name, limit, admit))
	return near[:min(limit, len(near))]
}

// Join returns first, followed by those of rest that are not in it.
func Join(first, rest []*Tool) []*Tool {
	return slices.Concat(first, Keep(rest, func(t *Tool) bool { return !slices.Contains(first, t) }))
}
