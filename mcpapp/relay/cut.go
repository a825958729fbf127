package relay

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/unicornrentals/mcpapp/internal/plainjson"
)

const (
	// minShare is the least room in which a value is worth showing. An object with too many
	// members to give each that much loses its last ones.
	minShare = 200
	// maxCutDepth bounds the work, since each level reads what is inside it again.
	maxCutDepth = 20
)

// startsAsJSON reports whether text is one JSON value that lacks only its end.
func startsAsJSON(text []byte) bool {
	var value json.RawMessage
	return errors.Is(json.NewDecoder(bytes.NewReader(text)).Decode(&value), io.ErrUnexpectedEOF)
}

// A cutter makes JSON fit a size, and remembers what it left out.
type cutter struct {
	// isPartial says that the JSON lacks its end, so that the length of a list is not known.
	isPartial bool
	losses    []string
}

func (c *cutter) fit(object []byte, room int) []byte {
	return []byte(c.fitValue(gjson.ParseBytes(object), nil, room))
}

func (c *cutter) notice() string {
	const mostLosses = 5
	losses := c.losses[:min(len(c.losses), mostLosses)]
	if len(c.losses) > mostLosses {
		losses = append(losses, "more is missing elsewhere")
	}
	notice := "The reply was too large, and has been cut"
	if len(losses) > 0 {
		notice += ": " + strings.Join(losses, "; ")
	}
	return notice + ". To see the rest, ask for less at a time."
}

func (c *cutter) lose(path []string, format string, args ...any) {
	name := cmp.Or(strings.Join(path, "."), "the reply")
	c.losses = append(c.losses, fmt.Sprintf("%.80s ", name)+fmt.Sprintf(format, args...))
}

func (c *cutter) fitValue(value gjson.Result, path []string, room int) string {
	switch {
	case isWhole(value, room):
		return value.Raw
	case value.Type == gjson.String:
		c.lose(path, "has only its start")
		return fitText(value, room)
	case value.IsArray() && len(path) < maxCutDepth:
		return c.fitList(value, path, room)
	case value.IsObject() && len(path) < maxCutDepth:
		return c.fitObject(value, path, room)
	}
	c.lose(path, "is left out")
	return "null"
}

func isWhole(value gjson.Result, room int) bool {
	return len(value.Raw) <= room && gjson.Valid(value.Raw)
}

func fitText(value gjson.Result, room int) string {
	text := value.Str
	for end := min(len(text), room); ; end = end * 9 / 10 {
		quoted, _ := plainjson.Marshal(strings.ToValidUTF8(text[:end], "") + "…") // a string always encodes
		if len(quoted) <= room || end == 0 {
			return string(quoted)
		}
	}
}

// fitList keeps whole items. It cuts into one only if the first alone is too large.
func (c *cutter) fitList(list gjson.Result, path []string, room int) string {
	var kept []string
	count, isFull := 0, false
	room -= len("[]")
	for _, item := range list.ForEach {
		count++
		switch {
		case isFull: // the rest are only counted
		case isWhole(item, room):
			kept = append(kept, item.Raw)
			room -= len(item.Raw) + len(",")
		case kept == nil:
			kept, isFull = []string{c.fitValue(item, append(path, "0"), room)}, true
		default:
			isFull = true
		}
	}
	switch {
	case c.isPartial:
		c.lose(path, "has only its first %d", len(kept))
	case len(kept) < count:
		c.lose(path, "has the first %d of %d", len(kept), count)
	}
	return "[" + strings.Join(kept, ",") + "]"
}

// fitObject keeps the small members whole, such as a total or a cursor, wherever they stand.
// The large ones share the room that is left.
func (c *cutter) fitObject(object gjson.Result, path []string, room int) string {
	type member struct {
		key, value gjson.Result
		text       string
	}
	var members []*member
	needed, count := len("{}"), 0
	for key, value := range object.ForEach {
		count++
		needed += len(key.Raw) + len(":,") + min(len(value.Raw), minShare)
		if needed <= room && gjson.Valid(key.Raw) {
			members = append(members, &member{key: key, value: value})
		}
	}
	if len(members) < count {
		c.lose(path, "has only its first %d fields", len(members))
	}

	room -= len("{}")
	for _, m := range members {
		room -= len(m.key.Raw) + len(":,")
	}
	smallestFirst := slices.SortedStableFunc(slices.Values(members), func(a, b *member) int {
		return len(a.value.Raw) - len(b.value.Raw)
	})
	for i, m := range smallestFirst {
		m.text = c.fitValue(m.value, append(path, m.key.Str), room/(len(members)-i))
		room -= len(m.text)
	}

	var texts []string
	for _, m := range members {
		texts = append(texts, m.key.Raw+":"+m.text)
	}
	return "{" + strings.Join(texts, ",") + "}"
}
