// Command bench measures Unicorn Rentals, beside a peer where there is one, and
// prints Markdown tables. docs/performance.md gives the method.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"

	"example.com/unicornrentals/internal/testkit/testenv"
)

// A suite is either a function here, or a program in another folder.
type suite struct {
	name, about string
	measure     func(testing.TB, *table)
	folder      string // of the program. If the folder has been deleted, the suite is left out
	onlyByName  bool
}

func suites() []suite {
	all := []suite{
		{name: "app", about: "the deployed server beside one on Node", measure: measureApp},
		{name: "local", about: "unicorn serve on SQLite, by each transport, era and mode", measure: measureLocal},
		{name: "dynamodb", about: "round trips and capacity units", measure: measureDynamoDB},
		{name: "deployed", about: "the programs' sizes, and the Lambda function's start", measure: measureDeployed},
		{name: "commands", about: "unicorn fleet", measure: measureCommands},
		{name: "features", about: "nested arguments, progress and traces, in examples/rooms", measure: measureFeatures},
		{name: "firstpaint", about: "the widgets in a browser", folder: "bench/firstpaint"},
		{name: "devloop", about: "mcpapp new, mcpapp dev and a table of 5,000 rows, in a browser", measure: measureDevLoop},
		{name: "toolproxy", about: "toolproxy's commands and search", folder: "toolproxy/bench"},
		{name: "profile", about: "remakes " + profilePath, measure: remakeProfile, onlyByName: true},
		{name: "firstrun", about: "go run with an empty build cache", measure: measureFirstRun, onlyByName: true},
		{name: "tests", about: "./test.sh", measure: measureTests, onlyByName: true},
	}
	return slices.DeleteFunc(all, func(s suite) bool {
		source, _ := filepath.Glob(inRepository(s.folder, "*.go"))
		return s.measure == nil && source == nil
	})
}

func main() {
	asJSON := flag.Bool("json", false, "print one JSON object for each suite")
	flag.Usage = usage
	flag.Parse()
	chosen := choose(flag.Args())

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	useTools()
	// The clients and stubs live here, and their pauses would count as the servers' latency.
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(512 << 20)
	if !*asJSON {
		fmt.Println(machine())
	}
	for _, s := range chosen {
		fmt.Fprintf(os.Stderr, "measuring %s\n", s.name)
		if !*asJSON {
			fmt.Printf("\n### %s\n\n", s.name)
		}
		if err := runAsTest(ctx, func(t testing.TB) { s.run(t, *asJSON) }); err != nil {
			fmt.Fprintf(os.Stderr, "bench %s: %v\n", s.name, err)
			defer os.Exit(1)
		}
		if ctx.Err() != nil {
			return
		}
	}
}

func (s suite) run(t testing.TB, asJSON bool) {
	if s.measure == nil {
		program := command(t, "go", "run", "./"+s.folder, fmt.Sprint("--json=", asJSON))
		program.Stdout, program.Stderr = os.Stdout, os.Stderr
		check(t, program.Run())
		return
	}
	var results table
	s.measure(t, &results)
	if asJSON {
		check(t, results.writeJSON(os.Stdout))
	} else {
		results.writeMarkdown(os.Stdout)
	}
}

func choose(names []string) (chosen []suite) {
	all := suites()
	if len(names) == 0 {
		return slices.DeleteFunc(all, func(s suite) bool { return s.onlyByName })
	}
	for _, name := range names {
		i := slices.IndexFunc(all, func(s suite) bool { return s.name == name })
		if i < 0 {
			fmt.Fprintf(os.Stderr, "there is no suite %q\n", name)
			usage()
			os.Exit(2)
		}
		chosen = append(chosen, all[i])
	}
	return chosen
}

func usage() {
	fmt.Fprint(os.Stderr, "Usage: go run ./bench [--json] [SUITE...]\n\n")
	for _, s := range suites() {
		if s.onlyByName {
			s.about += " (slow: runs only when named)"
		}
		fmt.Fprintf(os.Stderr, "  %-12s%s\n", s.name, s.about)
	}
}

// useTools finds programs where test.sh does, and makes a missing one an error.
func useTools() {
	path := []string{
		inRepository(".tools/bin"), inRepository(".tools/node/bin"), inRepository("node_modules/.bin"),
		os.Getenv("PATH"), inRepository(".tools/moto/bin"),
	}
	_ = os.Setenv("PATH", strings.Join(path, string(os.PathListSeparator)))
	_ = os.Setenv("TEST_ALL", "1")
}

func inRepository(path ...string) string {
	return filepath.Join(testenv.Root(), filepath.Join(path...))
}

func machine() string {
	node, _ := exec.Command("node", "--version").Output()
	return fmt.Sprintf("Measured on %d cores of %s (%s/%s), with %s and Node %s.", runtime.NumCPU(), procField("/proc/cpuinfo", "model name"),
		runtime.GOOS, runtime.GOARCH, runtime.Version(), cmp.Or(strings.TrimSpace(string(node)), "missing"))
}
