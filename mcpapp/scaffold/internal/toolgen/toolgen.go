// Package toolgen writes an App's tools, and the client that they call, from an OpenAPI document.
//
// Package tools gets a file for each tool, which is its owner's to edit. Package api gets the
// client and its types, which are only ever generated.
package toolgen

import (
	"embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/unicornrentals/mcpapp/scaffold/internal/openapi"
	"example.com/unicornrentals/mcpapp/scaffold/internal/render"
)

// Options configure Generate.
type Options struct {
	// Module is the App's module path, and Framework is that of the module that holds mcpapp.
	Module, Framework string
	// ToolPrefix is what the Gateway puts before each tool's name. It counts towards the name's length.
	ToolPrefix string
	// Operations and Tags choose what becomes a tool. With neither, everything does.
	Operations, Tags []string
	// Deleted holds the files that their owner has deleted. Their tools are not brought back.
	Deleted map[string]bool
}

// Code is what Generate has written. Files are held by their path in the module, with slashes.
type Code struct {
	// Client and Tools are the files of packages api and tools.
	Client, Tools map[string][]byte
	// WithOwnWidget is the file of the first tool, as it would be if it used package widgets.
	WithOwnWidget []byte
	// Summaries list the tools.
	Summaries []Summary
	// Skipped has a sentence for each operation that is no tool, and each other part that is left out.
	Skipped    []string
	Credential Credential
}

// A Summary is a tool in a line.
type Summary struct{ Name, Effect, Endpoint, Path string }

type generator struct {
	schemes   []openapi.SecurityScheme
	toolNames map[*openapi.Operation]string
	tools     []*tool
	types     *typeSet
	// files and locals hold the names in package tools, and methods those of the client.
	files, locals, methods nameSet
}

// toolsLocals are the names that the templates of package tools use.
var toolsLocals = strings.Fields(`api app apptest calls client context http httptest init io json mcpapp
	relay service start strings testing views widgets`)

// Generate writes the code for the chosen operations. It writes nothing to disk.
func Generate(document *openapi.Document, options Options) (*Code, error) {
	const maxToolName = 64
	schemes, schemeErrs := document.SecuritySchemes()
	g := &generator{
		schemes:   schemes,
		toolNames: toolNames(document.Operations, maxToolName-len(options.ToolPrefix)),
		types:     &typeSet{names: newNameSet(clientNames...), byObject: map[objectUse]*goType{}, unfinished: map[*goType]bool{}},
		// Windows keeps the names of its devices from every folder.
		files:   newNameSet("tools", "aux", "con", "nul", "prn"),
		locals:  newNameSet(toolsLocals...),
		methods: newNameSet(clientNames...),
	}
	chosen, err := g.choose(document.Operations, options)
	if err != nil {
		return nil, err
	}
	// Some operations may yet be skipped, but never half of them, and reading each takes time.
	if len(chosen) > 2*MaxTools {
		return nil, g.tooMany(chosen)
	}
	code := &Code{}
	if code.Skipped, err = g.addTools(chosen); err != nil {
		return nil, err
	}
	for _, err := range schemeErrs {
		code.Skipped = append(code.Skipped, fmt.Sprintf("A security scheme is left out: %v.", err))
	}
	switch {
	case len(g.tools) == 0:
		return nil, fmt.Errorf("no operation can become a tool:\n  %s", strings.Join(code.Skipped, "\n  "))
	case len(g.tools) > MaxTools:
		return nil, g.tooMany(chosen)
	}
	code.Credential = g.credential()
	return code, g.write(code, options)
}

func (g *generator) addTools(operations []*openapi.Operation) (skipped []string, err error) {
	var requests []*request
	toolsByMistake := map[string][]string{}
	for _, op := range operations {
		name := g.toolNames[op]
		r, err := g.plan(op)
		_, isRemote := errors.AsType[*openapi.RemoteError](err)
		_, isSkipped := errors.AsType[*skipError](err)
		switch {
		case isRemote || isSkipped:
			skipped = append(skipped, fmt.Sprintf("%s (%s) is skipped: %v.", name, prose(op.String(), maxFieldDescription), err))
		case err != nil:
			toolsByMistake[err.Error()] = append(toolsByMistake[err.Error()], name)
		default:
			// Methods are named before any type is, since oapi-codegen derives fixed type names from them.
			r.method = g.takeMethod(exportedName(name))
			requests = append(requests, r)
			for _, sentence := range r.leftOut {
				skipped = append(skipped, name+": "+sentence)
			}
		}
	}
	if len(toolsByMistake) > 0 {
		return nil, describeMistakes(toolsByMistake)
	}
	for _, r := range requests {
		g.tools = append(g.tools, g.newTool(r))
	}
	return skipped, nil
}

// describeMistakes names each mistake once, though several operations may share the part that has it.
func describeMistakes(toolsByMistake map[string][]string) error {
	var text strings.Builder
	for _, mistake := range slices.Sorted(maps.Keys(toolsByMistake)) {
		fmt.Fprintf(&text, "%s\n  That is part of %s.\n", mistake, strings.Join(toolsByMistake[mistake], ", "))
	}
	return fmt.Errorf("%sMend the document, or choose other operations with --operations or --tags", &text)
}

//go:embed templates
var templateFiles embed.FS

var templates = render.Parse(templateFiles, map[string]any{"literal": literal, "wrapped": wrappedLiteral})

func (g *generator) write(code *Code, options Options) error {
	client, methods, err := g.generateClient()
	if err != nil {
		return err
	}
	g.tools = slices.DeleteFunc(g.tools, func(t *tool) bool { return options.Deleted["tools/"+t.File] })
	data := struct {
		Options
		helpers
		Tools   []*tool
		Tool    *tool
		Methods []method
		Own     []ownType
		// HasOwnWidget gives Tool the App's widget in place of the framework's.
		HasOwnWidget bool
	}{Options: options, helpers: g.types.helpers, Tools: g.tools, Methods: methods, Own: g.types.own}

	api := templates.NewBatch()
	api.Files["api/client.gen.go"] = []byte(client)
	api.Add("api/service.gen.go", "service.go", data)
	api.Add("api/arguments.gen.go", "arguments.go", data)

	tools := templates.NewBatch()
	tools.Add("tools/tools.go", "tools.go", data)
	tools.Add("tools/tools_test.go", "tools_test.go", data)
	for _, data.Tool = range g.tools {
		path := "tools/" + data.Tool.File
		tools.Add(path, "tool.go", data)
		code.Summaries = append(code.Summaries, Summary{data.Tool.Name, data.Tool.Effect, data.Tool.Endpoint(), path})
	}
	for name, source := range tools.Files {
		tools.Files[name] = suppressMisspell(source)
	}
	variant := templates.NewBatch()
	if len(g.tools) > 0 {
		data.Tool, data.HasOwnWidget = g.tools[0], true
		variant.Add("tool.go", "tool.go", data)
	}
	code.Client, code.Tools, code.WithOwnWidget = api.Files, tools.Files, suppressMisspell(variant.Files["tool.go"])
	return errors.Join(api.Err, tools.Err, variant.Err)
}
