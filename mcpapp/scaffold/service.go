package scaffold

import (
	"fmt"
	"io"
	"maps"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"text/tabwriter"

	"example.com/unicornrentals/mcpapp/scaffold/internal/openapi"
	"example.com/unicornrentals/mcpapp/scaffold/internal/render"
	"example.com/unicornrentals/mcpapp/scaffold/internal/toolgen"
)

// A Source says which operations of which document become tools.
type Source struct {
	// Document is the path of a Swagger 2.0 or OpenAPI 3 file.
	Document string
	// Operations are tools' names or operationIds. Those with one of the Tags are added to them.
	// With neither, every operation is chosen.
	Operations, Tags []string
}

func (s Source) generate(module, framework string, deleted map[string]bool) (*openapi.Document, *toolgen.Code, error) {
	if address, err := url.Parse(s.Document); err == nil && address.Host != "" {
		return nil, nil, fmt.Errorf("a URL is not fetched: download %s, and give --openapi the file", address.Redacted())
	}
	document, err := openapi.Open(s.Document)
	if err != nil {
		return nil, nil, err
	}
	code, err := toolgen.Generate(document, toolgen.Options{
		Module:     module,
		Framework:  framework,
		ToolPrefix: appName(module) + "___",
		Operations: s.Operations,
		Tags:       s.Tags,
		Deleted:    deleted,
	})
	return document, code, err
}

// A serviceProject is the part of a project that comes from a document.
type serviceProject struct {
	*toolgen.Code
	Title, Server string
	// Source has the path of the module's own copy of the document.
	Source Source
	// copied counts the document's files that were copied into the module.
	copied int
}

func (p *project) addService(files *render.Batch, options Options) error {
	document, code, err := options.Source.generate(p.Module, p.Framework.Module, nil)
	if err != nil {
		return err
	}
	p.Service = &serviceProject{Code: code, Title: document.Title, Server: document.Server, Source: options.Source}
	before := len(files.Files)
	if p.Service.Source.Document, err = copyDocument(files, document, options); err != nil {
		return err
	}
	p.Service.copied = len(files.Files) - before
	maps.Copy(files.Files, code.Client)
	maps.Copy(files.Files, code.Tools)
	if p.React {
		// It differs from the record, so go generate will take it for edited and leave it alone.
		files.Files[code.Summaries[0].Path] = code.WithOwnWidget
	}
	files.Files[recordFile] = recordOf(code.Tools).text()
	return nil
}

// listTools shows each tool's effect, as that is a guess which only the service's owner can check.
func (s *serviceProject) listTools(w io.Writer) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, tool := range s.Summaries {
		fmt.Fprintf(table, "  %s\t%s\t%s\n", tool.Name, tool.Effect, tool.Endpoint)
	}
	_ = table.Flush() // as with the rest of the report, the module stands if this is not seen
	fmt.Fprintln(w, "\nHosts go by the second column when they decide whether to ask the user. If one is wrong,\n"+
		"as for a POST that only searches, set its Effect in the tool's file.")
}

// copyDocument puts the document's files in the module's openapi folder, so that go generate
// works in any clone. A document that is already in the module stays where it is.
func copyDocument(files *render.Batch, document *openapi.Document, options Options) (path string, err error) {
	dir, err := filepath.Abs(options.Dir)
	if err != nil {
		return "", err
	}
	main, err := filepath.Abs(options.Source.Document)
	if err != nil {
		return "", err
	}
	contents, top := map[string][]byte{}, filepath.Dir(main)
	for path, content := range document.Files() {
		if path, err = filepath.Abs(path); err != nil {
			return "", err
		}
		contents[path] = content
		for below(top, path) == "" && top != filepath.Dir(top) {
			top = filepath.Dir(top)
		}
	}
	if below(dir, top) != "" {
		return below(dir, main), nil
	}
	for path, content := range contents {
		files.Files["openapi/"+below(top, path)] = content
	}
	return "openapi/" + below(top, main), nil
}

// below returns a path from a folder, with slashes, or "" if it is not inside that folder.
func below(dir, path string) string {
	relative, err := filepath.Rel(dir, path)
	if err != nil || !filepath.IsLocal(relative) {
		return ""
	}
	return filepath.ToSlash(relative)
}

// Flags returns the source as the flags of a go:generate line.
func (s Source) Flags() string {
	flags := []string{"--openapi", generateWord(s.Document)}
	if s.Tags != nil {
		flags = append(flags, "--tags", generateWord(strings.Join(s.Tags, ",")))
	}
	if s.Operations != nil {
		flags = append(flags, "--operations", generateWord(strings.Join(s.Operations, ",")))
	}
	return strings.Join(flags, " ")
}

// generateWord keeps go generate from splitting a text, or expanding a variable in it.
func generateWord(text string) string {
	text = strings.ReplaceAll(text, "$", "${DOLLAR}")
	if quoted := strconv.Quote(text); strings.Contains(text, " ") || quoted != `"`+text+`"` {
		return quoted
	}
	return text
}
