package catalog

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"example.com/unicornrentals/toolproxy/internal/wire"
)

// A Cache is a folder with a file for each server's entry. Several processes may share it.
type Cache string

// cacheFormat is in each file's name, so that programs with different formats leave each other's files alone.
const cacheFormat = "v1"

func (c Cache) path(key string) string { return filepath.Join(string(c), key+"."+cacheFormat+".json") }

// Load returns the entry under key. A missing or damaged one is empty, and its server is indexed again.
func (c Cache) Load(key string) Entry {
	data, err := os.ReadFile(c.path(key))
	if err != nil || !wire.Valid(data) {
		return Entry{}
	}
	info, err := os.Stat(c.path(key))
	if err != nil {
		return Entry{}
	}
	// The time is the file's own, so that the same tools always give the same bytes.
	return readEntry(wire.ShareString(data), info.ModTime())
}

// readEntry reads a file's valid JSON, whose memory the lists share. Anything but an entry gives an empty one.
func readEntry(text string, listedAt time.Time) Entry {
	entry := Entry{ListedAt: listedAt}
	var others wire.Object
	file, lists := wire.NewCursor(text), entry.lists()
	for range file.Each('{') {
		key := wire.Text(file.Next())
		list := lists[key]
		if list == nil || !file.IsAt('[') {
			others = others.WithRaw(key, file.Next())
			continue
		}
		*list = []string{}
		for range file.Each('[') {
			if !file.IsAt('{') {
				return Entry{}
			}
			*list = append(*list, file.Next())
		}
	}
	if json.Unmarshal(others.Bytes(), &entry) != nil {
		return Entry{}
	}
	if others.Raw("capabilities") == "" { // such a file also lacks instructions, prompts and resources, so it counts as old
		entry.ListedAt = time.Unix(1, 0)
	}
	return entry
}

// Check returns an error if the folder cannot be written.
func (c Cache) Check() error {
	file, err := c.scratch()
	if err != nil {
		return fmt.Errorf("the cache cannot be written: %w", err)
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}

func (c Cache) scratch() (*os.File, error) {
	if err := os.MkdirAll(string(c), 0o755); err != nil {
		return nil, err
	}
	return os.CreateTemp(string(c), "unfinished-*")
}

// Save replaces the entry under key, whole or not at all.
func (c Cache) Save(key, server string, entry Entry) error {
	entry = entry.withoutSecrets()
	saved := wire.ObjectOf(entry).With("server", server)
	lists := entry.lists()
	for _, name := range slices.Sorted(maps.Keys(lists)) {
		if list := *lists[name]; list != nil {
			saved = saved.WithRaw(name, wire.Array(list))
		}
	}
	file, err := c.scratch()
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(saved.Bytes())
	if err := errors.Join(err, file.Close(), os.Chtimes(file.Name(), time.Time{}, entry.ListedAt)); err != nil {
		return err
	}
	return os.Rename(file.Name(), c.path(key))
}
