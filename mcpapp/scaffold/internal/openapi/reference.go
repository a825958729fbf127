package openapi

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// maxFileBytes is several times the size of the largest published documents.
const maxFileBytes = 128 << 20

// A file is one of a document's files.
type file struct {
	path string
	data []byte
	root *node
}

// A loadedFile is the outcome of reading a file, which many references may ask for.
type loadedFile struct {
	*file
	err error
}

// A RemoteError is a reference to a URL. It is not followed, so that reading a document calls nobody.
type RemoteError struct{ URL string }

func (e *RemoteError) Error() string {
	return fmt.Sprintf("it refers to %s, and a URL is not fetched", e.URL)
}

func load(path string) (*file, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file", path)
	case info.Size() > maxFileBytes:
		return nil, fmt.Errorf("%s is over %d MB", path, maxFileBytes>>20)
	}
	f := &file{path: path}
	if f.data, err = os.ReadFile(path); err != nil {
		return nil, err
	}
	if f.root, err = parse(f); err != nil {
		return nil, err
	}
	return f, nil
}

// resolve follows references until it reaches a node that is not one.
func (d *Document) resolve(n *node) (*node, error) {
	var seen []*node
	for n.get("$ref").is(stringKind) {
		if slices.Contains(seen, n) {
			return nil, n.get("$ref").errorf("this reference leads back to itself")
		}
		seen = append(seen, n)
		target, _, err := d.follow(n.get("$ref"))
		if err != nil {
			return nil, err
		}
		n = target
	}
	return n, nil
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// follow returns what the value of a $ref points at, and the name that it has there.
func (d *Document) follow(ref *node) (target *node, name string, err error) {
	path, pointer, _ := strings.Cut(ref.text(), "#")
	f := ref.file
	if path != "" {
		if f, err = d.loadReferred(ref, path); err != nil {
			return nil, "", err
		}
	}
	if pointer == "" {
		return f.root, strings.TrimSuffix(filepath.Base(f.path), filepath.Ext(f.path)), nil
	}

	// The fragment is a JSON Pointer: https://www.rfc-editor.org/rfc/rfc6901#section-6.
	target = f.root
	for step := range strings.SplitSeq(strings.TrimPrefix(pointer, "/"), "/") {
		name = pointerEscapes.Replace(unescape(step))
		index, err := strconv.Atoi(name)
		if err == nil && index >= 0 && index < len(target.list()) {
			target = target.items[index]
		} else {
			target = target.get(name)
		}
	}
	if target == nil {
		return nil, "", ref.errorf("the reference %q leads to nothing", ref.text())
	}
	return target, name, nil
}

func (d *Document) loadReferred(ref *node, path string) (*file, error) {
	if address, err := url.Parse(path); err == nil && (address.Scheme != "" || address.Host != "") {
		return nil, &RemoteError{URL: ref.text()}
	}
	if strings.HasPrefix(path, "/") {
		return nil, ref.errorf("the reference %q must be relative to this file", ref.text())
	}
	path = filepath.Join(filepath.Dir(ref.file.path), filepath.FromSlash(unescape(path)))
	if known, isKnown := d.files[path]; isKnown {
		return known.file, known.err
	}
	if err := d.boundary.check(path); err != nil {
		return nil, ref.errorf("the reference %q %v", ref.text(), err)
	}
	f, err := load(path)
	if err == nil {
		err = checkIsOpenAPI(f)
	}
	d.files[path] = loadedFile{f, err}
	return f, err
}

// unescape decodes percent signs. Where that fails, the author meant them as they are.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// Files returns the content of every file that the document refers to, and its own, by path.
// It passes over a reference that cannot be followed, as no chosen operation may need it.
func (d *Document) Files() map[string][]byte {
	seen := map[*node]bool{}
	var visit func(n *node)
	visit = func(n *node) {
		if !n.isCollection() || seen[n] {
			return
		}
		seen[n] = true
		if path, _, _ := strings.Cut(n.get("$ref").text(), "#"); path != "" {
			if f, err := d.loadReferred(n.get("$ref"), path); err == nil {
				visit(f.root)
			}
		}
		for _, value := range n.members {
			visit(value)
		}
		for _, item := range n.items {
			visit(item)
		}
	}
	visit(d.root)

	contents := map[string][]byte{}
	for path, f := range d.files {
		if f.err == nil {
			contents[path] = f.data
		}
	}
	return contents
}
