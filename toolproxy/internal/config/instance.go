package config

import (
	"reflect"
	"slices"
	"sync"
)

// An Instance is an entry as it was expanded for one start of its server.
type Instance struct {
	Launch   Launch
	Redactor Redactor

	server    *Server
	secrets   Secrets
	workspace string

	mu       sync.Mutex
	files    []*source // the envFile and each ${file:path}, as they were last read
	outdated bool
	mistake  string // the last that Outdated has returned
}

// Outdated reports whether an edit of the envFile or of a ${file:path} would have the server started
// differently. An edit that breaks the entry does not count, and its error is returned once. It usually
// costs one stat for each file, and is safe to call from several goroutines.
func (i *Instance) Outdated() (bool, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.outdated || !slices.ContainsFunc(i.files, (*source).changed) {
		return i.outdated, nil
	}
	now, err := i.server.Instantiate(i.secrets, i.workspace)
	switch {
	case err == nil:
		i.files, i.mistake = now.files, ""
		i.outdated = !reflect.DeepEqual(now.Launch, i.Launch)
	case err.Error() != i.mistake:
		i.mistake = err.Error()
		return false, err
	}
	return i.outdated, nil
}
