package openapi

import (
	"cmp"
	"slices"
)

// A Schema describes a value, with its references followed and its allOf merged. So are the
// alternatives of a oneOf or anyOf that have the same type. Schemas may form cycles.
type Schema struct {
	// Type is string, integer, number, boolean, array or object. It is empty if the value may be
	// anything, or any of the Choices.
	Type string
	// Choices each have a different Type.
	Choices  []*Schema
	Nullable bool

	Description         string
	ReadOnly, WriteOnly bool
	// Enum, Default and Example hold strings, json.Numbers and bools.
	Enum             []any
	Default, Example any

	Format, Pattern                    string
	MinLength, MaxLength               *int
	Minimum, Maximum                   *float64
	ExclusiveMinimum, ExclusiveMaximum *float64
	MultipleOf                         *float64

	Items              *Schema // set for an array
	MinItems, MaxItems *int
	UniqueItems        bool

	Object *Object // set for an object

	// onlyNull marks the schema that admits nothing but null.
	onlyNull bool
	// fill, until it has run, is what works out the fields above.
	fill func() Schema
	// nesting counts the merges that led to this schema.
	nesting int
	err     error
}

// An Object is shared by the schemas that differ only in words, or in being nullable.
type Object struct {
	// Name is that of the document's component, if it is one.
	Name       string
	Properties []Property
	Required   []string
	// Values is the schema of any other properties, if the document speaks of them.
	Values *Schema
	// Forms lists the required properties of each alternative that was merged into the object.
	Forms [][]string
}

// A Property is a field of an object.
type Property struct {
	Name   string
	Schema *Schema
}

// Inner returns the schemas directly inside s.
func (s *Schema) Inner() []*Schema {
	inner := append(slices.Clone(s.Choices), s.Items)
	if s.Object != nil {
		inner = append(inner, s.Object.Values)
		for _, p := range s.Object.Properties {
			inner = append(inner, p.Schema)
		}
	}
	return slices.DeleteFunc(inner, func(s *Schema) bool { return s == nil })
}

// load works out a schema's own fields, but not those of the schemas inside it. Schemas are loaded
// lazily so that they can contain each other. One that is in its own allOf counts as empty there.
func (s *Schema) load() *Schema {
	if fill := s.fill; fill != nil {
		s.fill = nil
		nesting := s.nesting
		*s = fill()
		s.nesting = nesting
	}
	return s
}

type schemaReader struct {
	document *Document
	byNode   map[*node]*Schema
	// bases holds the schemas that others extend, without the list of those others.
	bases  map[*node]*Schema
	merged map[string]*Schema
}

func newSchemaReader(d *Document) schemaReader {
	return schemaReader{document: d, byNode: map[*node]*Schema{}, bases: map[*node]*Schema{}, merged: map[string]*Schema{}}
}

// An unreadableError is a schema that is there, but makes no sense.
type unreadableError struct{ error }

// complete loads all that can be reached from the roots, and returns what is wrong with it.
func complete(roots []*Schema) (errs []error) {
	seen := map[*Schema]bool{}
	for queue := roots; len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		if seen[s] {
			continue
		}
		seen[s] = true
		if s.load().err != nil {
			errs = append(errs, s.err)
		}
		queue = append(queue, s.Inner()...)
	}
	return errs
}

// at returns the schema that is written at a node. It has yet to be loaded.
func (r *schemaReader) at(n *node) *Schema {
	if r.byNode[n] == nil {
		r.byNode[n] = &Schema{fill: func() Schema { return r.read(n, true) }}
	}
	return r.byNode[n]
}

// described returns the schema at a node, with the description and example of the parameter or
// body that owns it.
func (r *schemaReader) described(n, owner *node) *Schema {
	return &Schema{fill: func() Schema {
		s := *r.at(n).load()
		s.Description = cmp.Or(owner.get("description").text(), s.Description)
		s.Example = cmp.Or(owner.get("example").literal(), owner.get("x-example").literal(), s.Example)
		return s
	}}
}

func (r *schemaReader) read(n *node, withAlternatives bool) Schema {
	if n.is(stringKind) || n.is(numberKind) {
		return Schema{err: unreadableError{n.errorf("a schema must be an object, not %q", n.text())}}
	}
	s := r.readKeywords(n)
	if ref := n.get("$ref"); ref.is(stringKind) {
		s = r.both(s, r.referred(n, nil))
	}
	for _, part := range n.get("allOf").list() {
		if part.get("$ref").is(stringKind) {
			s = r.both(s, r.both(r.readKeywords(part), r.referred(part, n)))
		} else {
			s = r.both(s, *r.at(part).load())
		}
	}
	if alternatives := r.alternatives(n); withAlternatives && alternatives != nil {
		var schemas []*Schema
		for _, alternative := range alternatives {
			schemas = append(schemas, r.at(alternative))
		}
		s = r.both(s, r.either(schemas))
	}
	return s
}

// referred returns the schema that a reference points at. The heir, if any, is the schema that
// extends it with allOf. Where Cat extends Pet and Pet is one of Cat or Dog, Cat inherits Pet's
// own fields but not its alternatives.
func (r *schemaReader) referred(reference, heir *node) Schema {
	if _, err := r.document.resolve(reference); err != nil {
		return Schema{err: err}
	}
	target, name, _ := r.document.follow(reference.get("$ref"))
	s := r.at(target)
	if heir != nil && slices.ContainsFunc(r.alternatives(target), func(n *node) bool { return r.leadsTo(n, heir) }) {
		if r.bases[target] == nil {
			r.bases[target] = &Schema{fill: func() Schema { return r.read(target, false) }}
		}
		s = r.bases[target]
	}
	if s.load().Object != nil && s.Object.Name == "" {
		s.Object.Name = name
	}
	return *s
}

func (r *schemaReader) leadsTo(n, target *node) bool {
	n, _ = r.document.resolve(n) // the mistake is reported when the schema is read
	return n == target
}

// alternatives returns a schema's oneOf and anyOf. With a discriminator alone, they are the
// components that extend it: https://spec.openapis.org/oas/v3.1.0#discriminator-object.
func (r *schemaReader) alternatives(n *node) []*node {
	listed := slices.Concat(n.get("oneOf").list(), n.get("anyOf").list())
	if listed != nil || n.get("discriminator") == nil {
		return listed
	}
	root := r.document.root
	for _, component := range cmp.Or(root.get("components", "schemas"), root.get("definitions")).members {
		if slices.ContainsFunc(component.get("allOf").list(), func(part *node) bool { return r.leadsTo(part, n) }) {
			listed = append(listed, component)
		}
	}
	return listed
}
