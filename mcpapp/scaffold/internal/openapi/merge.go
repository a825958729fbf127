package openapi

import (
	"cmp"
	"fmt"
	"slices"
)

// maxNesting ends the merging of schemas that contain each other, where each merge of two
// objects calls for a merge of their properties.
const maxNesting = 6

// both returns the schema of a value that fits a and b. Where both have a description, a
// default or the like, it takes a's.
func (r *schemaReader) both(a, b Schema) Schema {
	isOpen := func(s Schema) bool { return s.Type == "" && s.Choices == nil }
	s := Schema{
		Type:             cmp.Or(a.Type, b.Type),
		Nullable:         a.Nullable || b.Nullable,
		onlyNull:         a.onlyNull || b.onlyNull,
		Description:      cmp.Or(a.Description, b.Description),
		ReadOnly:         a.ReadOnly || b.ReadOnly,
		WriteOnly:        a.WriteOnly || b.WriteOnly,
		Enum:             commonChoices(a.Enum, b.Enum),
		Default:          cmp.Or(a.Default, b.Default),
		Example:          cmp.Or(a.Example, b.Example),
		Format:           cmp.Or(a.Format, b.Format),
		Pattern:          cmp.Or(a.Pattern, b.Pattern),
		MinLength:        tighter(a.MinLength, b.MinLength, higher),
		MaxLength:        tighter(a.MaxLength, b.MaxLength, lower),
		Minimum:          tighter(a.Minimum, b.Minimum, higher),
		Maximum:          tighter(a.Maximum, b.Maximum, lower),
		ExclusiveMinimum: tighter(a.ExclusiveMinimum, b.ExclusiveMinimum, higher),
		ExclusiveMaximum: tighter(a.ExclusiveMaximum, b.ExclusiveMaximum, lower),
		MultipleOf:       cmp.Or(a.MultipleOf, b.MultipleOf),
		MinItems:         tighter(a.MinItems, b.MinItems, higher),
		MaxItems:         tighter(a.MaxItems, b.MaxItems, lower),
		UniqueItems:      a.UniqueItems || b.UniqueItems,
		err:              cmp.Or(a.err, b.err),
	}
	switch {
	case a.Type == "number" && b.Type == "integer":
		s.Type = "integer"
	case a.Choices != nil && isOpen(b):
		s.Choices = a.Choices
	case b.Choices != nil:
		// The alternatives say more than a type beside them, which is often wrong.
		s.Type = ""
		for _, choice := range b.Choices {
			if choice.Type == a.Type {
				choice = new(r.both(a, *choice))
			}
			s.Choices = append(s.Choices, choice)
		}
	}
	switch s.Type {
	case "array":
		s.Items = r.allOf(a.Items, b.Items)
	case "object":
		s.Object = r.bothObjects(a.Object, b.Object)
	}
	return s
}

func commonChoices(a, b []any) []any {
	common := slices.DeleteFunc(slices.Clone(a), func(choice any) bool { return !slices.Contains(b, choice) })
	switch {
	case len(common) > 0:
		return common
	case a != nil:
		return a
	}
	return b
}

func (r *schemaReader) bothObjects(a, b *Object) *Object {
	saysNothing := func(o *Object) bool {
		return o == nil || o.Properties == nil && o.Required == nil && o.Values == nil && o.Forms == nil
	}
	switch {
	case b == nil || a == b || (a != nil && saysNothing(b)):
		return a
	case saysNothing(a):
		return b
	}
	return &Object{
		Properties: mergeProperties([]*Object{a, b}, r.allOf),
		Required:   slices.Concat(a.Required, b.Required),
		Values:     r.allOf(a.Values, b.Values),
		Forms:      slices.Concat(a.Forms, b.Forms),
	}
}

// either returns the schema of a value that fits any of the alternatives.
func (r *schemaReader) either(alternatives []*Schema) Schema {
	var s Schema
	var types []string
	byType := map[string][]*Schema{}
	for _, alternative := range alternatives {
		alternative.load()
		s.err = cmp.Or(s.err, alternative.err)
		s.Nullable = s.Nullable || alternative.Nullable || alternative.onlyNull
		choices := alternative.Choices
		if choices == nil && !alternative.onlyNull {
			choices = []*Schema{alternative}
		}
		for _, choice := range choices {
			if byType[choice.Type] == nil {
				types = append(types, choice.Type)
			}
			byType[choice.Type] = append(byType[choice.Type], choice)
		}
	}
	if byType[""] != nil {
		return s // one alternative admits anything
	}

	for _, typeName := range types {
		s.Choices = append(s.Choices, r.eitherOfOneType(byType[typeName]))
	}
	if len(s.Choices) == 1 {
		only := *s.Choices[0]
		only.Nullable, only.err = s.Nullable, s.err
		return only
	}
	return s
}

func (r *schemaReader) eitherOfOneType(alternatives []*Schema) *Schema {
	if len(alternatives) == 1 {
		return alternatives[0]
	}
	s := *alternatives[0]
	var items []*Schema
	var objects []*Object
	for _, other := range alternatives {
		if s.Enum != nil && other.Enum != nil {
			s.Enum = withoutRepeats(slices.Concat(s.Enum, other.Enum))
		} else {
			s.Enum = nil
		}
		s.Description = ifSame(s.Description, other.Description)
		s.Default = ifSame(s.Default, other.Default)
		s.Format = ifSame(s.Format, other.Format)
		s.Pattern = ifSame(s.Pattern, other.Pattern)
		s.ReadOnly = s.ReadOnly && other.ReadOnly
		s.UniqueItems = s.UniqueItems && other.UniqueItems
		s.MinLength = looser(s.MinLength, other.MinLength, lower)
		s.MaxLength = looser(s.MaxLength, other.MaxLength, higher)
		s.Minimum = looser(s.Minimum, other.Minimum, lower)
		s.Maximum = looser(s.Maximum, other.Maximum, higher)
		s.ExclusiveMinimum = looser(s.ExclusiveMinimum, other.ExclusiveMinimum, lower)
		s.ExclusiveMaximum = looser(s.ExclusiveMaximum, other.ExclusiveMaximum, higher)
		s.MinItems = looser(s.MinItems, other.MinItems, lower)
		s.MaxItems = looser(s.MaxItems, other.MaxItems, higher)
		items = append(items, other.Items)
		objects = append(objects, other.Object)
	}
	s.MultipleOf = nil
	switch s.Type {
	case "array":
		s.Items = r.anyOf(items...)
	case "object":
		s.Object = r.eitherObject(withoutRepeats(objects))
	}
	return &s
}

// eitherObject returns one object with the properties of all. Hosts refuse alternatives at the
// top of a tool's arguments, and the service still checks which go together.
func (r *schemaReader) eitherObject(objects []*Object) *Object {
	if len(objects) == 1 {
		return objects[0]
	}
	merged := &Object{Properties: mergeProperties(objects, r.anyOf), Required: slices.Clone(objects[0].Required)}
	var values []*Schema
	for _, object := range objects {
		merged.Required = slices.DeleteFunc(merged.Required, func(name string) bool { return !slices.Contains(object.Required, name) })
		merged.Forms = append(merged.Forms, object.Required)
		values = append(values, object.Values)
		if isFree := object.Properties == nil && object.Required == nil && object.Values == nil; isFree {
			values = append(values, r.at(nil))
		}
	}
	merged.Values = r.anyOf(values...)
	return merged
}

// mergeProperties returns the properties of all the objects, and merges those that share a name.
func mergeProperties(objects []*Object, merge func(...*Schema) *Schema) (properties []Property) {
	byName := map[string][]*Schema{}
	for _, object := range objects {
		for _, p := range object.Properties {
			if byName[p.Name] == nil {
				properties = append(properties, p)
			}
			byName[p.Name] = append(byName[p.Name], p.Schema)
		}
	}
	for i, p := range properties {
		properties[i].Schema = merge(byName[p.Name]...)
	}
	return properties
}

// allOf is [schemaReader.both] for schemas that cannot be loaded yet.
func (r *schemaReader) allOf(parts ...*Schema) *Schema {
	return r.mergeLater("allOf", parts, func(parts []*Schema) (s Schema) {
		// A later part refines an earlier one, so its description wins.
		for _, part := range parts {
			s = r.both(*part.load(), s)
		}
		return s
	})
}

// anyOf is [schemaReader.either] for schemas that cannot be loaded yet.
func (r *schemaReader) anyOf(alternatives ...*Schema) *Schema {
	return r.mergeLater("anyOf", alternatives, func(alternatives []*Schema) Schema {
		s := r.either(alternatives)
		s.Description = cmp.Or(s.Description, alternatives[0].Description)
		return s
	})
}

// mergeLater gives the same result for the same schemas, so that merging a cycle closes a cycle.
func (r *schemaReader) mergeLater(keyword string, schemas []*Schema, merge func([]*Schema) Schema) *Schema {
	schemas = slices.DeleteFunc(withoutRepeats(schemas), func(s *Schema) bool { return s == nil })
	switch len(schemas) {
	case 0:
		return nil
	case 1:
		return schemas[0]
	}
	key, nesting := keyword, 0
	for _, s := range schemas {
		key += fmt.Sprintf(" %p", s)
		nesting = max(nesting, s.nesting+1)
	}
	if nesting > maxNesting {
		return r.at(nil)
	}
	if r.merged[key] == nil {
		r.merged[key] = &Schema{nesting: nesting, fill: func() Schema { return merge(schemas) }}
	}
	return r.merged[key]
}

// A direction says which of two bounds to keep.
type direction bool

const (
	higher direction = true
	lower  direction = false
)

// tighter returns the bound that holds if both apply. Nil is no bound.
func tighter[Number int | float64](a, b *Number, keep direction) *Number {
	return cmp.Or(looser(a, b, keep), a, b)
}

// looser returns the bound that holds if either applies.
func looser[Number int | float64](a, b *Number, keep direction) *Number {
	switch {
	case a == nil || b == nil:
		return nil
	case keep == higher:
		return new(max(*a, *b))
	}
	return new(min(*a, *b))
}

func ifSame[T comparable](a, b T) (same T) {
	if a == b {
		return a
	}
	return same
}

func withoutRepeats[T comparable](values []T) (distinct []T) {
	seen := map[T]bool{}
	for _, value := range values {
		if !seen[value] {
			seen[value] = true
			distinct = append(distinct, value)
		}
	}
	return distinct
}
