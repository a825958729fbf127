package wire

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"
)

// An Object is a JSON object whose members keep their order and their exact text. Its methods
// never change it, so it may be shared. The nil Object is {}.
type Object []Member

// A Member is one key of an [Object], and the JSON of its value.
type Member struct{ Key, JSON string }

// ParseObject splits valid JSON into its members, without copying them. It returns nil for
// anything but an object.
func ParseObject(text string) Object {
	if !gjson.Parse(text).IsObject() {
		return nil
	}
	object := Object{}
	for key, value := range Members(text) {
		object = append(object, Member{key, value})
	}
	return object
}

// ParseBytes is [ParseObject] for text that will not be written to again, such as the params of a
// message. The object shares its memory.
func ParseBytes(payload []byte) Object { return ParseObject(ShareString(payload)) }

// ShareString returns text as a string without copying it, so text must not be written to again.
func ShareString(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// Raw returns the JSON of a member, or "". Of a key that is given twice it returns the last, as
// the parsers of JavaScript, Python and Go do.
func (o Object) Raw(key string) string {
	for _, member := range slices.Backward(o) {
		if member.Key == key {
			return member.JSON
		}
	}
	return ""
}

// Keys returns the members' keys, in order.
func (o Object) Keys() []string {
	keys := make([]string, len(o))
	for i, member := range o {
		keys[i] = member.Key
	}
	return keys
}

// Has reports whether a member is there and is not null.
func (o Object) Has(key string) bool {
	value := strings.TrimSpace(o.Raw(key))
	return value != "" && value != "null"
}

// Get returns the value of a member.
func (o Object) Get(key string) gjson.Result { return gjson.Parse(o.Raw(key)) }

// Object returns the value of a member, or nil if that is not an object.
func (o Object) Object(key string) Object { return ParseObject(o.Raw(key)) }

// With returns a copy in which key has the value, as [JSON] encodes it.
func (o Object) With(key string, value any) Object { return o.WithRaw(key, JSON(value)) }

// WithRaw returns a copy in which key has the value that text spells.
func (o Object) WithRaw(key, text string) Object {
	changed, found := slices.Clone(o), false
	for i := range changed {
		if changed[i].Key == key {
			changed[i].JSON, found = text, true
		}
	}
	if !found {
		changed = append(changed, Member{key, text})
	}
	return changed
}

// Without returns a copy that lacks the keys.
func (o Object) Without(keys ...string) Object {
	return slices.DeleteFunc(slices.Clone(o), func(m Member) bool { return slices.Contains(keys, m.Key) })
}

// Only returns a copy that has no other keys, and each of them at most once.
func (o Object) Only(keys ...string) Object {
	kept := Object{}
	for _, key := range keys {
		if o.Has(key) {
			kept = append(kept, Member{key, o.Raw(key)})
		}
	}
	return kept
}

// Bytes returns the object's JSON.
func (o Object) Bytes() []byte { return bytes.Join(o.parts(), nil) }

// parts returns the object's JSON in pieces, which must not be written to. A large value is a piece
// of its own, and is not copied.
func (o Object) parts() [][]byte {
	const large = 4 << 10
	var parts [][]byte
	text := append(make([]byte, 0, 256), '{')
	for i, member := range o {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(gjson.AppendJSONString(text, member.Key), ':')
		if len(member.JSON) < large {
			text = append(text, member.JSON...)
			continue
		}
		parts = append(parts, text, unsafe.Slice(unsafe.StringData(member.JSON), len(member.JSON)))
		text = nil
	}
	return append(parts, append(text, '}'))
}

func (o Object) String() string { return string(o.Bytes()) }

// MarshalJSON lets an Object be part of any value that is encoded.
func (o Object) MarshalJSON() ([]byte, error) { return o.Bytes(), nil }

// ObjectOf returns the members of a struct or map.
func ObjectOf(value any) Object { return ParseObject(JSON(value)) }

// Array returns the JSON of an array, from the JSON of its elements.
func Array(elements []string) string { return "[" + strings.Join(elements, ",") + "]" }

// JSON encodes a value that cannot fail to encode. It leaves <, > and & alone, since a model reads it.
func JSON(value any) string {
	if object, ok := value.(Object); ok {
		return object.String()
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSuffix(text.String(), "\n")
}
