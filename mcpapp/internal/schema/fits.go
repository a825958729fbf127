package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// These checks refuse a value that its schema admits, but that its Go type cannot hold.

// fitsNumber returns a check that a number is within the range of t.
func fitsNumber(t reflect.Type) func(value any) error {
	zero := reflect.Zero(t)
	return func(value any) (err error) {
		switch text := string(value.(json.Number)); {
		case zero.CanInt():
			_, err = strconv.ParseInt(text, 10, t.Bits())
		case zero.CanUint():
			_, err = strconv.ParseUint(text, 10, t.Bits())
		default:
			return fitsFloat(text, t.Bits())
		}
		if err != nil {
			return errOutOfRange
		}
		return nil
	}
}

var errOutOfRange = errors.New("is out of range: send a number that is nearer to zero")

// fitsFloat also refuses a whole number that would be rounded. It may be an id, and a rounded id
// is that of something else.
func fitsFloat(text string, bits int) error {
	number, err := strconv.ParseFloat(text, bits)
	if err != nil {
		return errOutOfRange
	}
	isWhole := !strings.ContainsAny(text, ".eE")
	if rounded := strconv.FormatFloat(number, 'f', -1, bits); isWhole && rounded != text {
		return fmt.Errorf("has too many digits: it would be rounded to %.60s", rounded)
	}
	return nil
}

// fitsAny checks the numbers in a value for an interface, where encoding/json stores them as float64s.
func fitsAny(value any) error {
	var inner []any
	switch value := value.(type) {
	case json.Number:
		return fitsFloat(string(value), 64)
	case []any:
		inner = value
	case map[string]any:
		inner = slices.Collect(maps.Values(value))
	}
	if slices.ContainsFunc(inner, func(part any) bool { return fitsAny(part) != nil }) {
		return errors.New("holds a number that has too many digits, or is out of range")
	}
	return nil
}

// fitsKey returns a check that a name can be a key of type t.
func fitsKey(t reflect.Type) func(value any) error {
	set := reflect.MapOf(t, reflect.TypeFor[bool]())
	return func(name any) error {
		if convert(map[string]bool{name.(string): true}, reflect.New(set).Interface()) != nil {
			return errors.New("is out of range, or not in the form that the description gives")
		}
		return nil
	}
}
