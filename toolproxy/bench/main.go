// Command bench measures the built toolproxy through MCP, as a host uses it, beside FastMCP's search
// proxy if that is installed. The method is in ../docs/performance.md.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"example.com/unicornrentals/toolproxy/internal/proxytest"
)

// A bench is one run.
type bench struct {
	dir     string // for all that it writes
	program string
	python  string // that has FastMCP; "" if there is none
	rounds  int
	catalog []proxytest.Server
	queries []query
	report
}

func main() {
	proxytest.ServeIfStub()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "toolproxy/bench:", err)
		os.Exit(1)
	}
}

func run() error {
	b := &bench{}
	catalog := flag.String("catalog", "", `a JSON file: {"servers": [{"name", "tools": [...]}]}`)
	queries := flag.String("queries", "", `JSON lines: {"query", "relevant": ["server/tool"]}`)
	flag.StringVar(&b.python, "python", fastMCPsPython(), "a Python that has FastMCP 3.1 (default: the one beside fastmcp on the PATH)")
	flag.IntVar(&b.rounds, "rounds", 5, "how often to repeat each measurement")
	only := flag.String("only", "", "run one part: calls, relays, searches or growth")
	flag.StringVar(&b.program, "program", "", "a toolproxy to measure, such as an earlier one (default: build it)")
	asJSON := flag.Bool("json", false, "print JSON")
	flag.Parse()
	if b.rounds < 1 || *queries != "" && *catalog == "" {
		return fmt.Errorf("--rounds is at least 1, and --queries needs its --catalog")
	}
	parts := []step{{"calls", b.calls}, {"relays", b.relays}, {"searches", b.searches}, {"growth", b.growth}}
	if parts = slices.DeleteFunc(parts, func(part step) bool { return *only != "" && part.name != *only }); len(parts) == 0 {
		return fmt.Errorf("--only: there is no part %q", *only)
	}

	var err error
	if b.catalog, b.queries, err = readInputs(*catalog, *queries); err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp("", "bench-toolproxy"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if b.program == "" {
		b.program = filepath.Join(b.dir, "bin", "toolproxy")
		if err := succeed(exec.Command("go", "build", "-o", b.program, "example.com/unicornrentals/cmd/toolproxy")); err != nil {
			return err
		}
	}
	if b.python == "" {
		fmt.Fprintln(os.Stderr, "No fastmcp on the PATH, so no baseline. It is on conda-forge; or give --python.")
	}
	for _, part := range parts {
		if err := part.work(); err != nil {
			return err
		}
	}
	if *asJSON {
		return json.NewEncoder(os.Stdout).Encode(b.report)
	}
	b.print(os.Stdout)
	return nil
}

func fastMCPsPython() string {
	launcher, err := exec.LookPath("fastmcp")
	if err == nil {
		launcher, err = filepath.EvalSymlinks(launcher)
	}
	if err != nil {
		return ""
	}
	return filepath.Join(filepath.Dir(launcher), "python")
}
