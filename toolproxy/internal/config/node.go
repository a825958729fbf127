package config

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"example.com/unicornrentals/toolproxy/internal/wire"
)

// A node is a value in the file together with its path, such as mcpServers.git.args. Reading it
// as the wrong type records a mistake under that path. A missing or null value reads as empty.
type node struct {
	value gjson.Result
	path  string
	found *findings

	file   string // set only for a value in another file than the config
	layers []node // see overlay
}

// overlay reads several nodes as one, in the way that Claude Code merges its settings files. Lists
// are joined, and for any other value the first node that has one decides.
func overlay(layers []node) node {
	first := max(0, slices.IndexFunc(layers, func(n node) bool { return !n.absent() }))
	merged := layers[first]
	merged.layers = layers
	return merged
}

// findings are what is wrong with the whole file, or with one entry of it.
type findings struct {
	mistakes, warnings []string
}

// err returns the mistakes, one on each line, or nil.
func (f *findings) err() error {
	if len(f.mistakes) == 0 {
		return nil
	}
	return errors.New(strings.Join(f.mistakes, "\n"))
}

// appendNew keeps a key that is read once for each server from being reported as often.
func appendNew(messages []string, message string) []string {
	if slices.Contains(messages, message) {
		return messages
	}
	return append(messages, message)
}

func (n node) fail(format string, args ...any) {
	n.found.mistakes = appendNew(n.found.mistakes, n.describe(format, args...))
}

func (n node) warn(format string, args ...any) {
	n.found.warnings = appendNew(n.found.warnings, n.describe(format, args...))
}

func (n node) warnOfUnknownKey() { n.warn("unknown key, which toolproxy ignores") }

func (n node) describe(format string, args ...any) string {
	place := "the file"
	if n.path != "" {
		place = n.path + ":"
	}
	if n.file != "" {
		place = n.file + ": " + place
	}
	return place + " " + fmt.Sprintf(format, args...)
}

func (n node) absent() bool { return n.value.Type == gjson.Null }

// isSet reports whether n is anything but absent, false, empty text or an empty list.
func (n node) isSet() bool {
	switch {
	case n.value.IsArray():
		return len(n.value.Array()) > 0
	case n.value.Type == gjson.String:
		return n.value.Str != ""
	default:
		return !n.absent() && n.value.Type != gjson.False
	}
}

// expect returns right. If that is false and the node is present, it records that the node
// should be of the given kind.
func (n node) expect(right bool, kind string) bool {
	if !right && !n.absent() {
		n.fail("should be %s", kind)
	}
	return right
}

func (n node) child(key string, value gjson.Result) node {
	return node{value: value, path: strings.TrimPrefix(n.path+"."+key, "."), found: n.found, file: n.file}
}

// get follows keys down from n. The result is absent if something on the way is not an object,
// since one host's object may be another's text.
func (n node) get(keys ...string) node {
	if n.layers != nil {
		var members []node
		for _, layer := range n.layers {
			members = append(members, layer.get(keys...))
		}
		return overlay(members)
	}
	for _, key := range keys {
		member := n.child(key, gjson.Result{})
		for name, value := range wire.Members(n.value.Raw) {
			if name != key {
				continue
			}
			if member.value.Exists() {
				member.fail("is given twice")
			}
			member.value = gjson.Parse(value)
		}
		n = member
	}
	return n
}

// has reports whether n has any of the keys.
func (n node) has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return n.value.Get(key).Exists() })
}

func (n node) members() iter.Seq2[string, node] {
	return func(yield func(string, node) bool) {
		if !n.expect(n.value.IsObject(), "an object: {...}") {
			return
		}
		seen := map[string]bool{}
		for key, value := range n.value.ForEach {
			member := n.child(key.Str, value)
			if seen[key.Str] {
				member.fail("is given twice")
				continue
			}
			seen[key.Str] = true
			if !yield(key.Str, member) {
				return
			}
		}
	}
}

func (n node) items() []node {
	var items []node
	for _, layer := range n.layers {
		items = append(items, layer.items()...)
	}
	if n.layers != nil || !n.expect(n.value.IsArray(), "a list: [...]") {
		return items
	}
	for i, value := range n.value.Array() {
		items = append(items, node{value: value, path: n.path + "[" + strconv.Itoa(i) + "]", found: n.found, file: n.file})
	}
	return items
}

func (n node) text() string {
	n.expect(n.value.Type == gjson.String, "text in quotes")
	return n.value.Str
}

// word reads an argument or a variable's value. People leave the quotes off numbers and booleans
// there.
func (n node) word() string {
	if n.value.Type == gjson.Number || n.value.IsBool() {
		return n.value.Raw
	}
	return n.text()
}

func (n node) words() []string {
	var words []string
	for _, item := range n.items() {
		words = append(words, item.word())
	}
	return words
}

// oneOrMore reads a list of words, or a single one.
func (n node) oneOrMore() []string {
	if n.value.Type == gjson.String {
		return []string{n.value.Str}
	}
	return n.words()
}

func (n node) flag() bool {
	return n.expect(n.value.IsBool(), "true or false, without quotes") && n.value.Bool()
}

func (n node) count() int {
	count, err := strconv.Atoi(n.value.Raw)
	n.expect(err == nil && count >= 0, "a whole number")
	return count
}

// amount reads a host's time limit, in the given unit. A mistake in one need not stop a server.
func (n node) amount(unit time.Duration) time.Duration {
	const longest = 365 * 24 * time.Hour // keeps the product from overflowing
	number, err := strconv.ParseFloat(n.value.String(), 64)
	if err == nil && number >= 0 {
		return time.Duration(min(number*float64(unit), float64(longest)))
	}
	n.warn("ignored, as it is not a number")
	return 0
}

func (n node) duration() time.Duration {
	duration, err := time.ParseDuration(n.value.Str)
	if err != nil || duration <= 0 {
		n.fail(`should be a time with its unit, such as "90s" or "5m"`)
	}
	return duration
}
