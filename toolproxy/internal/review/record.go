// Package review remembers each tool's definition as the user last accepted it, and finds what has
// changed since. It keeps that apart from the cache, which anyone may delete.
package review

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
	"github.com/tidwall/gjson"

	"example.com/unicornrentals/toolproxy/internal/wire"
)

// Definitions holds the JSON of a server's tools, by their names.
type Definitions map[string]string

// A Dir is a folder with a file for each server. Several processes may share it.
type Dir string

// A Record is the accepted definitions of one server. A tool stays in it after the server has
// dropped it, so that it cannot come back changed and pass as new. It is not safe for concurrent use.
type Record struct {
	dir, server string
	unsaved     Definitions // accepted, but the file could not be written
}

// For returns a server's record.
func (d Dir) For(server string) *Record { return &Record{dir: string(d), server: server} }

// FileName returns the name of the record's file in its folder.
func (r *Record) FileName() string {
	sum := sha256.Sum256([]byte(r.server)) // two names may differ only in their case
	return fmt.Sprintf("%.60s-%x.json", url.QueryEscape(r.server), sum[:4])
}

func (r *Record) path() string { return filepath.Join(r.dir, r.FileName()) }

// Compare returns the tools that differ from the record, sorted by name. A tool that the record
// lacks is among them if pinned is true, and is otherwise accepted as it is. The changes hold even
// if there is an error. If the record cannot be read, every tool is one.
func (r *Record) Compare(tools Definitions, pinned bool) ([]Change, error) {
	// At nearly every start nothing has changed, and then the file need not be parsed.
	if r.dir != "" && tools.areSavedAt(r.path()) {
		return nil, nil
	}
	accepted, err := r.Accepted()
	var changes []Change
	firstSeen := Definitions{}
	for _, name := range slices.Sorted(maps.Keys(tools)) {
		change := Change{Server: r.server, Tool: name, Before: accepted[name], After: tools[name]}
		switch {
		case change.IsNew() && !pinned && err == nil:
			firstSeen[name] = change.After
		case change.IsNew() || len(change.Parts()) > 0:
			change.Before = strings.Clone(change.Before) // or it would keep the whole file in memory
			changes = append(changes, change)
		}
	}
	if len(firstSeen) > 0 {
		// Another process may have seen a tool first, and then its definition stands.
		if err = r.update(func(saved Definitions) Definitions { return merge(firstSeen, saved) }); err != nil {
			r.unsaved = merge(r.unsaved, firstSeen)
		}
	}
	return changes, err
}

// Accept puts a change into the record. It replaces a file that is damaged.
func (r *Record) Accept(changes []Change) error {
	accepted := Definitions{}
	for _, change := range changes {
		accepted[change.Tool] = change.After
	}
	return r.update(func(saved Definitions) Definitions { return merge(saved, accepted) })
}

// merge returns both sets of definitions. Where they have the same tool, the second decides.
func merge(first, second Definitions) Definitions {
	merged := Definitions{}
	maps.Copy(merged, first)
	maps.Copy(merged, second)
	return merged
}

var errDamaged = errors.New("is damaged")

// Accepted returns what the record holds.
func (r *Record) Accepted() (Definitions, error) {
	if r.dir == "" {
		return r.unsaved, nil
	}
	data, err := os.ReadFile(r.path())
	if errors.Is(err, fs.ErrNotExist) {
		return r.unsaved, nil
	}
	if err != nil {
		return nil, err
	}
	var tools wire.Object
	if wire.Valid(data) {
		tools = wire.ParseBytes(data)
	}
	if tools == nil {
		return nil, fmt.Errorf("%s %w", r.path(), errDamaged)
	}
	accepted := merge(r.unsaved, nil)
	for _, tool := range tools {
		accepted[tool.Key] = tool.JSON
	}
	return accepted, nil
}

// update changes the file, whole or not at all.
func (r *Record) update(change func(saved Definitions) Definitions) error {
	if r.dir == "" {
		return errors.New(`there is no home folder to keep reviews in; name a folder with the setting "reviews"`)
	}
	if err := os.MkdirAll(r.dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(r.dir, ".lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	saved, err := r.Accepted()
	if err != nil && !errors.Is(err, errDamaged) {
		return err
	}
	if err := os.WriteFile(r.path()+".new", change(saved).Bytes(), 0o600); err != nil {
		return err
	}
	return os.Rename(r.path()+".new", r.path())
}

// Bytes returns the definitions as a record's file holds them: a JSON object with a tool on each line.
func (d Definitions) Bytes() []byte { return []byte(strings.Join(d.pieces(), "")) }

func (d Definitions) pieces() []string {
	pieces, separator := []string{"{\n"}, ""
	for _, name := range slices.Sorted(maps.Keys(d)) {
		pieces = append(pieces, separator+string(gjson.AppendJSONString(nil, name))+": ", d[name])
		separator = ",\n"
	}
	return append(pieces, "\n}\n")
}

// areSavedAt reports whether a file is just what [Definitions.Bytes] would return. It holds only a
// little of the file in memory at a time.
func (d Definitions) areSavedAt(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	saved := bufio.NewReader(file)
	for _, piece := range d.pieces() {
		for piece != "" {
			next, err := saved.Peek(min(len(piece), saved.Size()))
			if err != nil || string(next) != piece[:len(next)] {
				return false
			}
			piece = piece[len(next):]
			_, _ = saved.Discard(len(next))
		}
	}
	_, err = saved.ReadByte()
	return errors.Is(err, io.EOF)
}
