package dev

import (
	"context"
	"errors"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/fsnotify/fsnotify"

	"example.com/unicornrentals/mcpapp/bundle"
)

// A watcher tells the builders of each change that concerns them. It watches folders and not
// files, because many editors save by renaming a new file over the old one.
type watcher struct {
	events  *fsnotify.Watcher
	log     *log.Logger
	app     *appBuilder
	widgets *widgetBuilder
	layout  atomic.Pointer[layout]
	folders sync.Map // its keys are the folders that are watched
}

func newWatcher(log *log.Logger, app *appBuilder, widgets *widgetBuilder) (*watcher, error) {
	events, err := fsnotify.NewWatcher()
	w := &watcher{events: events, log: log, app: app, widgets: widgets}
	w.layout.Store(&layout{})
	return w, err
}

func (w *watcher) close() { _ = w.events.Close() }

// follow takes on the App's latest layout.
func (w *watcher) follow(latest *layout) {
	earlier := w.layout.Swap(latest)
	for _, module := range latest.modules {
		if !slices.Contains(earlier.modules, module) {
			w.watchTree(module)
		}
	}
	w.widgets.setFolders(latest.widgetFolders)
}

// watchTree watches a folder and those inside it, and returns the files that it finds.
func (w *watcher) watchTree(top string) (files []string) {
	// Unlike filepath.WalkDir, this enters a top folder that is a symbolic link.
	err := fs.WalkDir(os.DirFS(top), ".", func(inner string, entry fs.DirEntry, err error) error {
		path := filepath.Join(top, inner)
		switch {
		case err != nil:
			return fs.SkipDir // it has gone already, or is not ours to read
		case !entry.IsDir():
			files = append(files, path)
			return nil
		case inner != "." && (isIgnored(path) || isModule(path)):
			return fs.SkipDir
		}
		w.folders.Store(path, nil)
		if err := w.events.Add(path); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return err
		}
		return fs.SkipDir
	})
	if err != nil {
		w.log.Printf("Some edits in %s will be missed, as not all its folders can be watched: %v", top, err)
	}
	return files
}

// isIgnored reports whether a path is hidden, is an editor's backup, or holds npm's packages.
func isIgnored(path string) bool {
	name := filepath.Base(path)
	return strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~") || name == "node_modules"
}

func isModule(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, "go.mod"))
	return err == nil
}

func (w *watcher) run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case event := <-w.events.Events:
			w.handle(event)
		case err := <-w.events.Errors:
			w.log.Printf("Building everything, as some edits may have been missed: %v", err)
			for _, module := range w.layout.Load().modules {
				w.watchTree(module)
			}
			w.changedAll()
		}
	}
}

func (w *watcher) handle(event fsnotify.Event) {
	if event.Op == fsnotify.Chmod || isIgnored(event.Name) {
		return
	}
	info, err := os.Stat(event.Name)
	switch {
	case err == nil && info.IsDir() && event.Has(fsnotify.Create):
		// Files may have been put in a new folder before it was watched.
		for _, file := range w.watchTree(event.Name) {
			w.changed(file)
		}
	case event.Has(fsnotify.Rename) && w.unwatchTree(event.Name):
		w.changedAll() // the files of a folder that is moved away have no events of their own
	default:
		w.changed(event.Name)
	}
}

// unwatchTree forgets a folder and those inside it. It reports whether it knew of any.
func (w *watcher) unwatchTree(top string) (wasWatched bool) {
	for key := range w.folders.Range {
		folder := key.(string)
		if _, isInside := within(top, folder); isInside {
			wasWatched = true
			w.folders.Delete(folder)
			_ = w.events.Remove(folder) // the system may have dropped it already
		}
	}
	return wasWatched
}

func (w *watcher) changedAll() {
	w.widgets.request(allFolders)
	w.app.requestForCode()
}

func (w *watcher) changed(file string) {
	layout := w.layout.Load()
	name := filepath.Base(file)
	folder, inner := layout.widgetFolderOf(file)
	switch {
	case name == "go.mod" || name == "go.sum" || name == "go.work":
		w.changedAll()
	case filepath.Ext(name) == ".go":
		if !strings.HasSuffix(name, "_test.go") {
			w.app.requestForCode()
		}
	case filepath.Dir(inner) == bundle.BuiltFolder:
		w.widgets.request(folder) // in case it was not the bundler that changed the page
	case inner == bundle.TypesFile: // dev writes it, and no page depends on it
	default:
		if layout.isEmbedded(file) {
			w.app.requestForCode()
		}
		if bundle.CanImport(name) {
			w.widgets.request(folder)
		}
	}
}
