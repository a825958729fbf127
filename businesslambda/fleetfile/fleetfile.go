// Package fleetfile reads the file in which an operator lists unicorns: JSON, with
// comments and trailing commas allowed, shaped like unicorns.json in this folder.
package fleetfile

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"github.com/tidwall/jsonc"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/unicornrentals/businesslambda/rental"
)

const maxBytes = 128 << 20

// shape is what a fleet file should look like.
const shape = `{"unicorns": [...]}`

//go:embed unicorns.json
var starter []byte

// Starter returns the six unicorns with which a new store begins.
func Starter() []rental.Entry {
	updates, err := Read(bytes.NewReader(starter))
	if err = cmp.Or(err, rental.CheckUpdates(updates)); err != nil {
		panic(fmt.Errorf("unicorns.json: %w", err))
	}
	var entries []rental.Entry
	for _, update := range updates {
		entries = append(entries, update.Entry)
	}
	return entries
}

// Read returns an update for each entry in the file. Its error is for the file as a whole. What
// is wrong with one entry goes into that update's Problems, so that [rental.Service.Apply] can
// report every fault at once.
//
// It builds no tree of the JSON, so its memory depends on the file's size and not on its shape.
func Read(file io.Reader) ([]rental.Update, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxBytes {
		return nil, fmt.Errorf("the file is larger than %d MB", maxBytes>>20)
	}
	replaceLoneCRs(text)
	text = jsonc.ToJSONInPlace(text)
	if err := checkSyntax(text); err != nil {
		return nil, err
	}
	list, err := unicornList(gjson.ParseBytes(text))
	if err != nil {
		return nil, err
	}

	count := int(list.Get("#").Int())
	if err := rental.CheckCount(count); err != nil {
		return nil, err
	}
	updates := make([]rental.Update, 0, count)
	for _, entry := range list.ForEach {
		updates = append(updates, readEntry(entry))
	}
	return updates, nil
}

// replaceLoneCRs turns CR line ends into LF, which alone ends a comment or counts as a line. No
// value changes, since JSON allows neither character inside a string.
func replaceLoneCRs(text []byte) {
	for i, b := range text {
		if b == '\r' && !bytes.HasPrefix(text[i:], []byte("\r\n")) {
			text[i] = '\n'
		}
	}
}

// checkSyntax says why text is not JSON. gjson itself does not check.
func checkSyntax(text []byte) error {
	fault, invalid := errors.AsType[*json.SyntaxError](json.Unmarshal(text, &struct{}{}))
	if !invalid {
		return nil
	}
	switch content := bytes.TrimSpace(text); {
	case len(content) == 0:
		return errors.New("the file is empty, and must hold " + shape)
	case looksLikeCSV(content):
		return errors.New("the file looks like CSV, and must be JSON: " + shape)
	case strings.Contains(fault.Error(), "exceeded max depth"):
		return errors.New("the file has brackets nested far too deeply for " + shape)
	}
	before := text[:fault.Offset]
	line := 1 + bytes.Count(before, []byte("\n"))
	column := utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])
	return fmt.Errorf("not valid JSON at line %d, column %d: %s", line, column, describe(fault, text))
}

// describe returns the fault's message. For a character outside ASCII it writes its own, because
// encoding/json would quote only the first byte.
func describe(fault *json.SyntaxError, text []byte) string {
	if character, size := utf8.DecodeRune(text[fault.Offset-1:]); size > 1 {
		return fmt.Sprintf("%q cannot stand here; JSON has only straight quotes and plain spaces", character)
	}
	return fault.Error()
}

func looksLikeCSV(content []byte) bool {
	firstLine, _, _ := bytes.Cut(content, []byte("\n"))
	return bytes.ContainsAny(firstLine, ",;\t") && !bytes.ContainsAny(firstLine, "{[:")
}

// unicornList returns the file's list of entries.
func unicornList(root gjson.Result) (list gjson.Result, err error) {
	if !root.IsObject() {
		return list, errors.New("the file must hold " + shape + ", with the braces and that key around the list")
	}
	for key, value := range root.ForEach {
		switch {
		case key.Str == "$schema": // for editors
		case key.Str != "unicorns":
			return list, fmt.Errorf("the file has the key %.40q, and must hold only %s", key.Str, shape)
		case list.Exists():
			return list, errors.New(`the key "unicorns" is given twice`)
		default:
			list = value
		}
	}
	if !list.IsArray() {
		return list, errors.New("the file has no list of unicorns, and must hold " + shape)
	}
	return list, nil
}
