package schema

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
)

// MaxLength is the most characters in a string of the arguments that has no maxLength tag.
const MaxLength = 200

// ForArguments returns the schema of what encoding/json can read into t, without the named fields.
func ForArguments(t reflect.Type, without []string) (*Schema, error) {
	return derive(t, without, true)
}

// ForResult returns the schema of what encoding/json writes for a pointer to t, without the named
// fields. It assumes that nil slices and maps have been replaced by empty ones.
func ForResult(t reflect.Type, without []string) (*Schema, error) {
	return derive(t, without, false)
}

// A deriver builds one Schema.
type deriver struct {
	*Schema
	isInput bool
	// maxLength is the limit on a string that has no tag of its own, at the place being derived.
	maxLength int
	// unfinished holds the named types that are being derived. One that is met again is recursive.
	unfinished map[variant]bool
	// defNames holds the name under $defs of each recursive type.
	defNames map[variant]string
	defs     map[string]*node
	// tagged holds the nodes whose example is still the text of a tag.
	tagged []*node
	// structs holds the nodes that stand for a struct or for a recursive type.
	structs map[*node]bool
	// opaque holds the nodes that admit any value because only their type's own code knows its form.
	opaque map[*node]bool
}

// A variant is a type with a limit on the strings inside it. Each has a schema of its own.
type variant struct {
	reflect.Type
	maxLength int
}

func derive(t reflect.Type, without []string, isInput bool) (*Schema, error) {
	d := &deriver{
		Schema:     newSchema(),
		isInput:    isInput,
		maxLength:  MaxLength,
		unfinished: map[variant]bool{},
		defNames:   map[variant]string{},
		defs:       map[string]*node{},
		structs:    map[*node]bool{},
		opaque:     map[*node]bool{},
	}
	root, err := d.outermost(t, without)
	if err != nil {
		return nil, err
	}
	d.root = root
	d.root.Defs = d.defs
	if err := d.checkWithout(t, without); err != nil {
		return nil, err
	}

	// An example may be of a recursive type, whose definition is only now complete.
	for _, n := range d.tagged {
		n.Examples[0] = d.coerce(n, n.Examples[0])
	}
	return d.Schema, d.CheckExamples()
}

// outermost returns the schema of a whole In or Out, which MCP requires to be an object.
func (d *deriver) outermost(t reflect.Type, without []string) (*node, error) {
	isOpaque := hasOwnSchema(t) || (d.codesAsJSON(t) && !d.isInput)
	switch {
	case isOpaque && slices.ContainsFunc(without, func(name string) bool { return hasField(t, name) }):
		return nil, fmt.Errorf("%v has its own schema or encoding, from which Without cannot take a field", t)
	case hasOwnSchema(t) || t.Kind() == reflect.Map:
		return d.nonNull(t)
	case t.Kind() != reflect.Struct:
		return nil, fmt.Errorf("%v must be a struct", t)
	case d.codesAsText(t):
		return nil, fmt.Errorf("%v is text in JSON, and must be an object; if it embeds a time or a date, give that field a name", t)
	case isOpaque:
		return &node{Type: "object"}, nil
	}
	return d.object(t, without, true)
}

// nullable returns the schema of t, which admits null if t is a pointer.
func (d *deriver) nullable(t reflect.Type) (*node, error) {
	n, err := d.nonNull(pointee(t))
	if err != nil || t.Kind() != reflect.Pointer {
		return n, err
	}
	return orNull(n), nil
}

// nonNull returns the schema of a type that is not a pointer.
func (d *deriver) nonNull(t reflect.Type) (*node, error) {
	if n, err := d.custom(t); n != nil || err != nil {
		return n, err
	}
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Bool:
		return &node{Type: "boolean"}, nil
	case t.Kind() == reflect.String:
		return d.text(), nil
	case zero.CanInt() || zero.CanUint() || zero.CanFloat():
		return d.number(t), nil
	case t.Kind() == reflect.Interface && d.isInput && t.NumMethod() > 0:
		return nil, fmt.Errorf("JSON cannot be read into the interface %v", t)
	case t.Kind() == reflect.Interface:
		n := anyValue()
		if d.isInput {
			d.addCheck(n, fitsAny)
		}
		return n, nil
	case t.Name() == "":
		return d.composite(t)
	}
	return d.named(t)
}

func (d *deriver) text() *node {
	if d.isInput {
		return &node{Type: "string", MaxLength: new(d.maxLength)}
	}
	return &node{Type: "string"}
}

// number declares the range of a type of up to 32 bits. A larger range would tell a model nothing.
func (d *deriver) number(t reflect.Type) *node {
	n := &node{Type: "integer"}
	values := math.Exp2(float64(t.Bits()))
	switch zero := reflect.Zero(t); {
	case zero.CanFloat():
		n.Type = "number"
	case zero.CanUint() && t.Bits() <= 32:
		n.Minimum, n.Maximum = new(0.0), new(values-1)
	case zero.CanUint():
		n.Minimum = new(0.0)
	case t.Bits() <= 32:
		n.Minimum, n.Maximum = new(-values/2), new(values/2-1)
	}
	if d.isInput {
		d.addCheck(n, fitsNumber(t))
	}
	return n
}

// named returns a named type's schema in place, as not every host follows references. Only a
// type that contains itself goes under $defs.
func (d *deriver) named(t reflect.Type) (*node, error) {
	v := variant{t, d.maxLength}
	if d.unfinished[v] && d.defNames[v] == "" {
		name, _, _ := strings.Cut(t.Name(), "[") // without the arguments of a generic type
		d.defNames[v] = fmt.Sprintf("%s%d", name, len(d.defNames)+1)
	}
	if d.defNames[v] == "" {
		d.unfinished[v] = true
		n, err := d.composite(t)
		delete(d.unfinished, v)
		if err != nil || d.defNames[v] == "" {
			return n, err
		}
		d.defs[d.defNames[v]] = n
	}
	reference := &node{Ref: defsPrefix + d.defNames[v]}
	d.structs[reference] = true
	return reference, nil
}

func (d *deriver) composite(t reflect.Type) (*node, error) {
	switch t.Kind() {
	case reflect.Struct:
		return d.object(t, nil, false)
	case reflect.Map:
		return d.dictionary(t)
	case reflect.Slice, reflect.Array:
		return d.list(t)
	}
	return nil, fmt.Errorf("JSON cannot hold a %v", t)
}

func (d *deriver) list(t reflect.Type) (*node, error) {
	item := t.Elem()
	if t.Kind() == reflect.Slice && item.Kind() == reflect.Uint8 && !d.codesItself(item) {
		n := &node{Type: "string", ContentEncoding: "base64"}
		d.mustDecode(n, t)
		return n, nil
	}
	items, err := d.nullable(item)
	n := &node{Type: "array", Items: items}
	if t.Kind() == reflect.Array {
		n.MinItems, n.MaxItems = new(t.Len()), new(t.Len())
	}
	return n, err
}

func (d *deriver) dictionary(t reflect.Type) (*node, error) {
	keys := &node{Type: "string", MaxLength: new(max(MaxLength, d.maxLength))} // a low limit is meant for the values
	switch key := reflect.Zero(t.Key()); {
	case d.isInput && d.codesAsText(t.Key()), !d.isInput && t.Key().Implements(textMarshaler):
	case key.CanInt() || key.CanUint():
		keys = &node{Type: "string", Pattern: integerPattern}
	case key.Kind() != reflect.String:
		return nil, fmt.Errorf("JSON cannot hold a map whose keys are %v", t.Key())
	}
	if !d.isInput && needsAddress(t.Elem()) {
		return nil, fmt.Errorf("encoding/json cannot call a method of a pointer on the values of %v; make them pointers", t)
	}

	values, err := d.nullable(t.Elem())
	n := &node{Type: "object", Properties: map[string]*node{}, AdditionalProperties: values}
	if d.isInput {
		n.PropertyNames = keys
		if t.Key().Kind() != reflect.String || d.codesAsText(t.Key()) { // a plain string takes any name
			d.addCheck(keys, fitsKey(t.Key()))
		}
	}
	return n, err
}

func (d *deriver) object(t reflect.Type, without []string, isOutermost bool) (*node, error) {
	fields, err := Fields(t)
	if err != nil {
		return nil, err
	}
	if d.isInput {
		if err := checkEmbeddedDecoder(t, fields); err != nil {
			return nil, err
		}
	}
	// Properties is never nil, because OpenAI's API refuses an object that lacks the keyword.
	n := &node{Type: "object", Properties: map[string]*node{}, AdditionalProperties: noValue()}
	d.structs[n] = true
	for _, field := range fields {
		if slices.Contains(without, field.JSONName) {
			continue
		}
		property, err := d.property(field, isOutermost)
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", field.Name, err)
		}
		n.Properties[field.JSONName] = property
		n.PropertyOrder = append(n.PropertyOrder, field.JSONName)
		mayBeUnreachable := !d.isInput && len(field.pointers) > 0
		if !field.isOptional() && !mayBeUnreachable {
			n.Required = append(n.Required, field.JSONName)
		}
	}
	return n, nil
}

func (d *deriver) property(field Field, isOutermost bool) (*node, error) {
	for _, pointer := range append(slices.Clip(field.pointers), field.StructField) {
		if d.isInput && pointer.Type.Kind() == reflect.Pointer && !pointer.IsExported() {
			return nil, fmt.Errorf("encoding/json cannot set the embedded pointer %v; export its type, or embed it by value", pointer.Type)
		}
	}
	// The tag reaches into a struct, because a generated one cannot be given tags of its own.
	var limit *int
	if d.isInput && parseCount(field.Tag.Get("maxLength"), &limit) == nil {
		outer := d.maxLength
		defer func() { d.maxLength = outer }()
		d.maxLength = *limit
	}
	t := pointee(field.Type)
	n, err := d.nonNull(t)
	if err != nil {
		return nil, err
	}
	if d.isQuoted(field) {
		n = d.quoted(t)
	}
	if err := d.applyTags(n, field); err != nil {
		return nil, err
	}

	isPointer := field.Type.Kind() == reflect.Pointer
	// An optional nil pointer is left out of a result, but a pointer to one is not.
	isNullable := isPointer && (!field.isOptional() || field.Type.Elem().Kind() == reflect.Pointer)
	if d.isInput {
		isPlainString := t.Kind() == reflect.String && !d.isQuoted(field) && !d.codesItself(t)
		forbidsEmpty := n.MinLength != nil && *n.MinLength > 0
		d.clearable[n] = isPointer && isPlainString && !forbidsEmpty
		// An argument has one plain type. Given a choice of types, some clients put every value in quotes.
		isNullable = isPointer && !field.isOptional() && !isOutermost
	}
	if isNullable {
		description := n.Description
		n.Description = ""
		n = orNull(n)
		n.Description = description
	}
	return n, nil
}
