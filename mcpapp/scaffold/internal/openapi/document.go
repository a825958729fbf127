// Package openapi reads Swagger 2.0, OpenAPI 3.0 and OpenAPI 3.1 into one plain model.
//
// It reads an operation only when asked. kin-openapi's loader resolves a whole document or none
// of it, so there a reference to a URL, or a slip in an operation that nobody chose, would cost
// every tool.
package openapi

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"
)

// A Document describes a service.
type Document struct {
	Title       string
	Description string
	// Server is the address that the document suggests, with its base path. It may be only a
	// path, or empty.
	Server string
	// Operations are in the order of the document.
	Operations []*Operation

	root      *node
	isSwagger bool
	files     map[string]loadedFile
	boundary  boundary
	schemas   schemaReader
}

var methods = []string{"get", "put", "post", "delete", "options", "head", "patch", "trace"}

// Open reads a JSON or YAML document, and lists its operations. An error starts with the file
// and line of the mistake.
func Open(path string) (*Document, error) {
	f, err := load(filepath.Clean(path))
	if err != nil {
		return nil, err
	}
	d := &Document{root: f.root, files: map[string]loadedFile{f.path: {file: f}}}
	d.schemas = newSchemaReader(d)
	if d.boundary, err = boundaryOf(path); err != nil {
		return nil, err
	}
	if err := d.readVersion(); err != nil {
		return nil, err
	}
	d.Title = d.root.get("info", "title").text()
	d.Description = d.root.get("info", "description").text()
	d.Server = d.server()

	paths, err := d.resolveKind(d.root.get("paths"), objectKind, "paths")
	if err != nil {
		return nil, err
	}
	for path, item := range paths.members {
		if strings.HasPrefix(path, "x-") {
			continue
		}
		if err := d.listOperations(path, item); err != nil {
			return nil, err
		}
	}
	if len(d.Operations) == 0 {
		return nil, cmp.Or(paths, d.root).errorf("the document has no operations under paths")
	}
	return d, nil
}

func (d *Document) readVersion() error {
	version := cmp.Or(d.root.get("openapi"), d.root.get("swagger"))
	if version == nil {
		return d.root.errorf(`this is not an OpenAPI document: it has neither "openapi" nor "swagger" at its top`)
	}
	major, _, _ := strings.Cut(version.text(), ".")
	if major != "2" && major != "3" {
		return version.errorf("the version is %q, and only Swagger 2.0 and OpenAPI 3 can be read", version.text())
	}
	d.isSwagger = major == "2"
	return nil
}

func (d *Document) server() string {
	if d.isSwagger {
		host, basePath := d.root.get("host").text(), d.root.get("basePath").text()
		if host == "" {
			return basePath
		}
		schemes := d.root.get("schemes").texts()
		if len(schemes) == 0 || slices.Contains(schemes, "https") {
			return "https://" + host + basePath
		}
		return "http://" + host + basePath
	}
	servers := d.root.get("servers").list()
	if len(servers) == 0 {
		return ""
	}
	address := servers[0].get("url").text()
	for name, variable := range servers[0].get("variables").members {
		address = strings.ReplaceAll(address, "{"+name+"}", variable.get("default").text())
	}
	return address
}

// listOperations adds those of one path. What lies behind a URL is listed too, so that it can be
// skipped by name.
func (d *Document) listOperations(path string, item *node) error {
	item, err := d.resolveKind(item, objectKind, path)
	if remote, ok := errors.AsType[*RemoteError](err); ok {
		d.Operations = append(d.Operations, &Operation{Path: path, remote: remote})
		return nil
	}
	if err != nil {
		return err
	}
	for method, value := range item.members {
		if !slices.Contains(methods, method) {
			continue
		}
		op := &Operation{Method: strings.ToUpper(method), Path: path, document: d, item: item}
		op.node, err = d.resolveKind(value, objectKind, op.String())
		if err != nil && !errors.As(err, &op.remote) {
			return err
		}
		op.ID = op.node.get("operationId").text()
		op.Summary = cmp.Or(op.node.get("summary"), item.get("summary")).text()
		op.Description = op.node.get("description").text()
		op.Tags = op.node.get("tags").texts()
		op.Deprecated = op.node.get("deprecated").isTrue()
		d.Operations = append(d.Operations, op)
	}
	return nil
}

// resolveKind is resolve for a value that must be an object, or a list, if it is there at all.
func (d *Document) resolveKind(n *node, want kind, what string) (*node, error) {
	n, err := d.resolve(n)
	switch {
	case err != nil || n == nil || n.is(nullKind):
		return nil, err
	case n.kind != want && want == listKind:
		return nil, n.errorf("%s must be a list", what)
	case n.kind != want:
		return nil, n.errorf("%s must be an object", what)
	}
	return n, nil
}
