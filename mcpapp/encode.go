package mcpapp

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"example.com/unicornrentals/mcpapp/internal/plainjson"
	"example.com/unicornrentals/mcpapp/internal/schema"
)

// A resultEncoder turns a tool's Out into JSON that fits its output schema.
type resultEncoder struct {
	schema *schema.Schema
	// sent lists the fields to send if [Tool.Without] names any of the others. Otherwise it is nil.
	sent []schema.Field
	// sentType is a struct with just those fields.
	sentType reflect.Type
}

func newResultEncoder(t reflect.Type, without []string) (*resultEncoder, error) {
	derived, err := schema.ForResult(t, without)
	if err != nil {
		return nil, err
	}
	e := &resultEncoder{schema: derived}
	fields, err := schema.Fields(t)
	isOmitted := func(f schema.Field) bool { return slices.Contains(without, f.JSONName) }
	if slices.ContainsFunc(fields, isOmitted) {
		e.sent = slices.DeleteFunc(fields, isOmitted)
		e.sentType = structOf(e.sent)
	}
	return e, err
}

// encode takes a pointer to an Out whose nil collections have been filled.
func (e *resultEncoder) encode(out any) (json.RawMessage, error) {
	if e.sent != nil {
		out = e.sentFields(reflect.ValueOf(out).Elem())
	}
	encoded, err := plainjson.Marshal(out)
	if err != nil {
		return nil, err
	}
	// A client would reject a result that breaks its schema, and nothing in our log would say why.
	// An Out with a MarshalJSON of its own may break it by writing something other than an object.
	if isObject := encoded[0] == '{'; e.schema.IsNarrow() || !isObject {
		return encoded, e.schema.Validate("result", encoded)
	}
	return encoded, nil
}

// sentFields copies the fields to send into a new struct, and returns a pointer to it.
func (e *resultEncoder) sentFields(out reflect.Value) any {
	var fields []schema.Field
	var values []reflect.Value
	for _, f := range e.sent {
		// There is an error if the field is behind a nil embedded pointer. JSON leaves it out then.
		if value, err := out.FieldByIndexErr(f.Index); err == nil {
			fields = append(fields, f)
			values = append(values, value)
		}
	}
	sentType := e.sentType
	if len(fields) < len(e.sent) {
		sentType = structOf(fields)
	}
	sent := reflect.New(sentType)
	for i, value := range values {
		sent.Elem().Field(i).Set(exported(value))
	}
	return sent.Interface()
}

// structOf returns a flat struct type whose fields are encoded as the given ones are.
func structOf(fields []schema.Field) reflect.Type {
	flat := make([]reflect.StructField, len(fields))
	for i, f := range fields {
		flat[i] = reflect.StructField{Name: fmt.Sprint("Field", i), Type: f.Type, Tag: f.JSONTag()}
	}
	return reflect.StructOf(flat)
}

// fillNilCollections is the [rewriter] that replaces nil slices and maps with empty ones.
// They would be encoded as null, which the output schema does not allow.
func fillNilCollections(v reflect.Value, hidden bool) (replacement reflect.Value, lookInside bool) {
	switch v.Kind() {
	case reflect.Pointer:
		return reflect.Value{}, !hidden
	case reflect.Struct, reflect.Array, reflect.Slice, reflect.Map:
		if hidden || encodesItself(v.Addr()) {
			return reflect.Value{}, false
		}
	default:
		return reflect.Value{}, false // a scalar, or an interface, inside which the schema allows null
	}
	switch {
	case v.Kind() == reflect.Slice && v.IsNil():
		return reflect.MakeSlice(v.Type(), 0, 0), false
	case v.Kind() == reflect.Map && v.IsNil():
		return reflect.MakeMap(v.Type()), false
	}
	return reflect.Value{}, true
}

func encodesItself(pointer reflect.Value) bool {
	switch pointer.Interface().(type) {
	case json.Marshaler, encoding.TextMarshaler:
		return true
	}
	return false
}
