// Package scaffold creates a Go module that holds an MCP App, and renews the code that it wrote
// from an OpenAPI document. It is what mcpapp new and mcpapp generate run.
//
// A server never links this package, nor the generators that it uses.
package scaffold

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/mod/module"

	"example.com/unicornrentals/mcpapp/scaffold/internal/render"
	"example.com/unicornrentals/mcpapp/scaffold/internal/toolgen"
)

// Options configure New.
type Options struct {
	// Dir is the new module's folder. It may exist, if it has none of the module's files.
	Dir string
	// Module is its module path. The last element names the App.
	Module string
	// Source, if it names a document, gives the App tools for that service in place of the sample tool.
	Source Source
	// React writes the App's widget in React. With a document, that widget shows the first tool's result.
	React bool
	// Framework is a checkout of the framework, to use in place of a published version.
	Framework string
	// Output is told what was done, and what to do next.
	Output io.Writer
}

// A project is what the templates are filled in from.
type project struct {
	Module, Name string
	Framework    framework
	React        bool
	// Service is nil for an App with the sample tool.
	Service *serviceProject
}

// New creates a module. If it cannot write all of the files, it leaves none. It never overwrites one.
func New(ctx context.Context, options Options) error {
	if err := options.check(); err != nil {
		return err
	}
	p := &project{Module: options.Module, Name: appName(options.Module), React: options.React}
	var err error
	if p.Framework, err = findFramework(options.Framework, options.Dir); err != nil {
		return err
	}
	files := templates.NewBatch()
	if options.Source.Document == "" {
		p.addSample(files)
	} else if err := p.addService(files, options); err != nil {
		return err
	}
	if p.HasWidget() {
		p.addWidget(files)
	}
	p.addCommon(files)
	if files.Err != nil {
		return files.Err
	}

	if err := create(options.Dir, files.Files, p.installedFiles()); err != nil {
		return err
	}
	output := cmp.Or(options.Output, io.Discard)
	fmt.Fprintln(output, "Getting the dependencies, which takes a while the first time.")
	if err := p.install(ctx, options.Dir); err != nil {
		return fmt.Errorf("the App is in %s, but it lacks its dependencies: %w", options.Dir, err)
	}
	p.report(output, options.Dir)
	return nil
}

func (o Options) check() error {
	isChoosing := len(o.Source.Operations)+len(o.Source.Tags) > 0
	switch {
	case o.Dir == "":
		return errors.New("the folder's name is empty")
	case isChoosing && o.Source.Document == "":
		return errors.New("--operations and --tags choose from a document: name it with --openapi")
	case o.Module == frameworkModule || strings.HasPrefix(o.Module, frameworkModule+"/mcpapp"):
		return fmt.Errorf("--module %s is the framework's own path", o.Module)
	}
	if err := module.CheckImportPath(o.Module); err != nil {
		return fmt.Errorf("--module must be a path such as github.com/acme/shop: %w", err)
	}
	programs := []string{"go"}
	if o.React {
		programs = append(programs, "npm")
	}
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("this needs %s, which is not on PATH", program)
		}
	}
	return nil
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// appName returns a name that the deploy accepts: up to 15 lower-case letters, digits and hyphens.
func appName(modulePath string) string {
	const maxLength = 15
	withoutVersion, _, _ := module.SplitPathVersion(modulePath)
	name := notInName.ReplaceAllString(strings.ToLower(path.Base(withoutVersion)), "-")
	name = strings.TrimLeft(name, "0123456789-")
	// Parameter Store, which holds a deployment's settings under this name, keeps these prefixes for itself.
	if strings.HasPrefix(name, "aws") || strings.HasPrefix(name, "ssm") {
		name = "my-" + name
	}
	return cmp.Or(strings.TrimRight(name[:min(len(name), maxLength)], "-"), "app")
}

//go:embed templates
var templateFiles embed.FS

var templates = render.Parse(templateFiles, map[string]any{"wrap": render.Wrap, "line": toolgen.Line})

func (p *project) addCommon(files *render.Batch) {
	for _, file := range []string{"README.md", "go.mod", "main.go", "deploy.sh"} {
		files.Add(file, file, p)
	}
	// The pipeline deploys the stages in the order of their names.
	for _, stage := range []string{"beta", "prod"} {
		files.Add("stages/"+stage+".jsonc", "stage.jsonc", struct {
			*project
			Stage string
		}{p, stage})
	}
	files.Add(".gitignore", "gitignore", p)
	files.Add("infra/go.mod", "infra-go.mod", p)
	files.Add("infra/main.go", "infra-main.go", p)
	files.Add(".github/workflows/test.yml", "test.yml", p)
	// With the checkout's checksums, Go need not ask its database for each again.
	for _, file := range []string{"go.sum", "infra/go.sum"} {
		files.Files[file] = p.Framework.read(file)
	}
	files.Copy(".github/workflows/deploy.yml", "deploy.yml")
}

func (p *project) addSample(files *render.Batch) {
	files.Add("tools/tools.go", "tools.go", p)
	files.Add("tools/list_tasks.go", "list_tasks.go", p)
	files.Add("tools/tools_test.go", "tools_test.go", p)
	files.Add("widgets/tasks/style.css", "style.css", p)
}

// HasWidget reports whether the App has a widget of its own. Tools from a document need none.
func (p *project) HasWidget() bool { return p.Service == nil || p.React }

func (p *project) addWidget(files *render.Batch) {
	files.Add("widgets/widgets.go", "widgets.go", p)
	files.Add("widgets/widgets_test.go", "widgets_test.go", p)
	switch {
	case p.Service != nil:
		files.Add("widgets/result/main.tsx", "result.tsx", p)
	case p.React:
		files.Add("widgets/tasks/main.tsx", "tasks.tsx", p)
	default:
		files.Add("widgets/tasks/main.ts", "tasks.ts", p)
	}
	if p.React {
		files.Add("package.json", "package.json", p)
	}
}

func (p *project) report(w io.Writer, dir string) {
	run := "go tool mcpapp dev"
	if p.Service == nil {
		fmt.Fprintf(w, "Created %s in %s, with a tool and its widget.\n", p.Name, dir)
	} else {
		for _, sentence := range p.Service.Skipped {
			fmt.Fprintln(w, sentence)
		}
		fmt.Fprintf(w, "Created %s in %s, with these tools:\n\n", p.Name, dir)
		p.Service.listTools(w)
		if p.Service.copied > 1 {
			fmt.Fprintf(w, "\nThe document and its parts, %d files in all, are copied to its openapi folder.\n", p.Service.copied)
		}
		if p.Service.Credential.Form != "" {
			fmt.Fprintln(w, "\nThe service wants a credential. Before you run the App, set SERVICE_CREDENTIAL as README.md says.")
		}
		run = "SERVICE_URL=http://127.0.0.1:9000 " + run + "   # your service's address, with its base path"
	}
	if p.Framework.Dir != "" {
		fmt.Fprintf(w, "\nIt uses the framework in %s. Its CI will need that folder too:\n"+
			"README.md says how to check it out there, or to move to a published version.\n", p.Framework.Dir)
	}
	fmt.Fprintf(w, "\nTo see it:\n\n  cd %s\n  %s\n", shellWord(filepath.Clean(dir)), run)
}

var isPlainWord = regexp.MustCompile(`^[\w./:\\-]+$`).MatchString

func shellWord(text string) string {
	if isPlainWord(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
