// Package bundle builds widgets with esbuild, and needs no Node. It needs npm only to install
// packages that a widget imports.
//
// In a folder of widgets, each subfolder NAME that has a main.ts or main.tsx becomes the
// self-contained page built/NAME.html, with the scripts, styles, images and fonts that
// it imports. The pages are committed and embedded, so servers never link esbuild.
package bundle

import (
	"errors"
	"fmt"
	"html"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// BuiltFolder holds the pages, inside a folder of widgets.
const BuiltFolder = "built"

// Pages holds each widget's HTML by the name of its folder.
type Pages map[string]string

// Build builds the widgets in dir, and writes nothing.
func Build(dir string) (Pages, error) {
	widgets, err := findWidgets(dir)
	if err != nil {
		return nil, err
	}
	pages := Pages{}
	for _, name := range slices.Sorted(maps.Keys(widgets)) {
		result := api.Build(widgets[name])
		if err := failure(result); err != nil {
			return nil, err
		}
		pages[name] = assemble(name, result)
	}
	return pages, nil
}

// Write builds the widgets in dir and brings dir/built up to date.
func Write(dir string) error {
	pages, err := Build(dir)
	if err != nil {
		return err
	}
	return pages.save(dir)
}

// Check reports whether dir/built is what Write would make it. It is meant for a test.
func Check(dir string) error {
	pages, err := Build(dir)
	if err != nil {
		return err
	}
	stale, err := pages.stale(dir)
	if err == nil && len(stale) > 0 {
		return fmt.Errorf("the built page of %s is out of date: run go generate", strings.Join(stale, ", "))
	}
	return err
}

// stale names the pages in dir/built that are missing, different or left over.
func (p Pages) stale(dir string) ([]string, error) {
	built := os.DirFS(filepath.Join(dir, BuiltFolder))
	files, err := fs.Glob(built, "*.html")
	if err != nil {
		return nil, err
	}
	stale := maps.Clone(p)
	for _, file := range files {
		saved, err := fs.ReadFile(built, file)
		if err != nil {
			return nil, err
		}
		name := strings.TrimSuffix(file, ".html")
		stale[name] = "" // until it turns out to be current
		// Git on Windows may have changed the line endings.
		if page, ok := p[name]; ok && page == strings.ReplaceAll(string(saved), "\r\n", "\n") {
			delete(stale, name)
		}
	}
	return slices.Sorted(maps.Keys(stale)), nil
}

func (p Pages) save(dir string) error {
	if err := os.MkdirAll(filepath.Join(dir, BuiltFolder), 0o755); err != nil {
		return err
	}
	stale, err := p.stale(dir)
	for _, name := range stale {
		file := filepath.Join(dir, BuiltFolder, name+".html")
		if page, ok := p[name]; ok {
			err = errors.Join(err, os.WriteFile(file, []byte(page), 0o644))
		} else {
			err = errors.Join(err, os.Remove(file))
		}
	}
	return err
}

// pageFormat takes a title, a style sheet and a script. esbuild has already escaped any closing
// tag in the last two. The server fills in the tool-prefix element at start.
//
// After "<!--" and then "<script" in a script's strings, HTML ignores </script> until it sees "-->":
// https://html.spec.whatwg.org/multipage/scripting.html#restrictions-for-contents-of-script-elements.
const pageFormat = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width,initial-scale=1">
<meta name="tool-prefix" content="">
<title>%s</title>
<style>%s</style>
</head>
<body>
<script type="module">%s//--></script>
</body>
</html>
`

// assemble joins a widget's script and style into a page.
func assemble(name string, result api.BuildResult) string {
	var script, style string
	for _, file := range result.OutputFiles {
		if code := strings.TrimSpace(string(file.Contents)); filepath.Ext(file.Path) == ".css" {
			style = code
		} else {
			script = code
		}
	}
	return fmt.Sprintf(pageFormat, html.EscapeString(title(name)), style, script)
}

// title turns "order-history" into "Order history", for screen readers.
func title(name string) string {
	words := []rune(strings.ReplaceAll(name, "-", " "))
	return strings.ToUpper(string(words[:1])) + string(words[1:])
}
