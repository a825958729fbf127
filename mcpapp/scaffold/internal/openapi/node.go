package openapi

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
)

// A node is a value in a JSON or YAML file, which remembers where it was written. Its methods
// take a nil node as a value that is absent, and they pass over a value of the wrong kind, as
// published documents are full of those.
type node struct {
	file *file
	line int

	kind kind
	// scalar is the text of a string, a number or a boolean.
	scalar string
	// keys are an object's, in the order of the file, and fields holds their values.
	keys   []string
	fields map[string]*node
	items  []*node
}

type kind int

const (
	nullKind kind = iota
	stringKind
	numberKind
	booleanKind
	listKind
	objectKind
)

func (n *node) is(k kind) bool { return n != nil && n.kind == k }

func (n *node) isCollection() bool { return n.is(objectKind) || n.is(listKind) }

func (n *node) set(key string, value *node) {
	if n.fields == nil {
		n.fields = map[string]*node{}
	}
	if n.fields[key] == nil {
		n.keys = append(n.keys, key)
	}
	n.fields[key] = value
}

// get follows keys into nested objects.
func (n *node) get(keys ...string) *node {
	for _, key := range keys {
		if n == nil {
			return nil
		}
		n = n.fields[key]
	}
	return n
}

// members ranges over an object.
func (n *node) members(yield func(string, *node) bool) {
	if n == nil {
		return
	}
	for _, key := range n.keys {
		if !yield(key, n.fields[key]) {
			return
		}
	}
}

func (n *node) list() []*node {
	if n == nil {
		return nil
	}
	return n.items
}

func (n *node) text() string {
	if n == nil {
		return ""
	}
	return n.scalar
}

func (n *node) texts() (texts []string) {
	for _, item := range n.list() {
		texts = append(texts, item.text())
	}
	return texts
}

func (n *node) isTrue() bool { return n.text() == "true" }

func (n *node) number() *float64 {
	number, err := strconv.ParseFloat(n.text(), 64)
	if err != nil || math.IsInf(number, 0) || math.IsNaN(number) {
		return nil
	}
	return &number
}

// count returns a length. It takes one in the billions as no limit.
func (n *node) count() *int {
	number := n.number()
	if number == nil || *number < 0 || *number >= math.MaxInt32 {
		return nil
	}
	return new(int(*number))
}

// literal returns a string, a json.Number or a bool, and nil for any other kind of value.
func (n *node) literal() any {
	switch {
	case n.is(stringKind):
		return n.scalar
	case n.is(numberKind):
		return json.Number(n.scalar)
	case n.is(booleanKind):
		return n.isTrue()
	}
	return nil
}

// errorf returns an error that starts with the node's file and line.
func (n *node) errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", n.file.path, n.line, fmt.Errorf(format, args...))
}
