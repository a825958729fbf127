package toolgen

import (
	"slices"

	"example.com/unicornrentals/mcpapp/scaffold/internal/openapi"
)

const (
	// maxSchemaBytes is roughly the most that one body adds to the list of tools, which a model
	// reads in every conversation. Spelt out in full, some bodies run to megabytes.
	maxSchemaBytes = 24_000
	// maxDepth is how far lists and objects are followed into each other.
	maxDepth = 12
)

// withinSize returns a schema as it is if it is small enough. Otherwise it describes only as many
// levels as fit, the first at least, and the objects below those may hold anything.
func withinSize(s *openapi.Schema) *openapi.Schema {
	if fitsSize(s) {
		return s
	}
	c := shortener{map[atLevel[*openapi.Schema]]*openapi.Schema{}, map[atLevel[*openapi.Object]]*openapi.Object{}}
	fitting := c.schema(s, 1)
	for levels := 2; levels < maxDepth; levels++ {
		deeper := c.schema(s, levels)
		if !fitsSize(deeper) {
			break
		}
		fitting = deeper
	}
	return fitting
}

func fitsSize(s *openapi.Schema) bool {
	const bytesPerKeywords = 50
	room := maxSchemaBytes
	var measure func(s *openapi.Schema, outer []*openapi.Schema) bool
	measure = func(s *openapi.Schema, outer []*openapi.Schema) bool {
		room -= bytesPerKeywords + min(len(s.Description), maxFieldDescription) + len(mustEncode(s.Enum))
		if isInside(s, outer) {
			return room > 0
		}
		for _, inner := range s.Inner() {
			if room <= 0 || (!inner.ReadOnly && !measure(inner, append(outer, s))) {
				return false
			}
		}
		return room > 0
	}
	return measure(s, nil)
}

// isInside reports whether a schema is one of those that hold it.
func isInside(s *openapi.Schema, outer []*openapi.Schema) bool {
	return slices.ContainsFunc(outer, func(o *openapi.Schema) bool { return o == s || (s.Object != nil && o.Object == s.Object) })
}

// A shortener copies schemas down to some levels of objects. It copies each once, so that an
// object that is used twice still gets one Go type.
type shortener struct {
	schemas map[atLevel[*openapi.Schema]]*openapi.Schema
	objects map[atLevel[*openapi.Object]]*openapi.Object
}

type atLevel[T any] struct {
	original T
	levels   int
}

// schema returns s itself if nothing in it has to go.
func (c shortener) schema(s *openapi.Schema, levels int) *openapi.Schema {
	if s == nil || isScalar(s) {
		return s
	}
	key := atLevel[*openapi.Schema]{s, levels}
	if c.schemas[key] != nil {
		return c.schemas[key]
	}
	c.schemas[key] = &openapi.Schema{Description: s.Description} // stands in for s, should it contain itself

	short := *s
	short.Items, short.Object, short.Choices = c.schema(s.Items, levels), c.object(s.Object, levels), nil
	for _, choice := range s.Choices {
		short.Choices = append(short.Choices, c.schema(choice, levels))
	}
	c.schemas[key] = &short
	if slices.Equal(short.Inner(), s.Inner()) {
		c.schemas[key] = s
	}
	return c.schemas[key]
}

func (c shortener) object(object *openapi.Object, levels int) *openapi.Object {
	switch {
	case object == nil:
		return nil
	case object.Properties == nil:
		return &openapi.Object{Values: c.schema(object.Values, levels)}
	case levels == 0:
		return &openapi.Object{}
	}
	key := atLevel[*openapi.Object]{object, levels}
	if c.objects[key] == nil {
		short := *object
		short.Values, short.Properties = c.schema(object.Values, levels-1), nil
		for _, p := range object.Properties {
			short.Properties = append(short.Properties, openapi.Property{Name: p.Name, Schema: c.schema(p.Schema, levels-1)})
		}
		c.objects[key] = &short
	}
	return c.objects[key]
}
