// Package testenv gives tests the programs they need and keeps them off the network.
//
// Importing it replaces the process's AWS credentials with dummies and turns off
// third-party telemetry, for the test and for every child that it starts.
package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

func init() {
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "AWS_") {
			_ = os.Unsetenv(name)
		}
	}
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID":           "testing",
		"AWS_SECRET_ACCESS_KEY":       "testing",
		"AWS_REGION":                  "us-east-1",
		"AWS_EC2_METADATA_DISABLED":   "true",
		"AWS_CONFIG_FILE":             os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
		"CDK_DISABLE_CLI_TELEMETRY":   "true",
		"DO_NOT_TRACK":                "1",
		"NO_UPDATE_NOTIFIER":          "1",
	} {
		_ = os.Setenv(name, value)
	}
}

// Root returns the repository's top folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

var announced sync.Map

// Tool returns the path of a program that test.sh installs. Under test.sh a
// missing one fails the test; under plain go test the test is skipped.
func Tool(t testing.TB, name string) string {
	t.Helper()
	if os.Getenv("TEST_ALL") == "" {
		if _, again := announced.LoadOrStore(name, true); !again {
			announceSkip(name)
		}
		t.Skipf("needs %s; ./test.sh runs it", name)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// announceSkip writes to the terminal itself, as go test hides a passing package's output.
func announceSkip(tool string) {
	terminal, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0)
	if err != nil {
		return
	}
	defer terminal.Close()
	fmt.Fprintf(terminal, "skip\t%s: the tests that need %s; ./test.sh runs them\n", strings.TrimSuffix(filepath.Base(os.Args[0]), ".test"), tool)
}

// sharedFolder holds the programs of all a package's tests, if it uses [RunSharingBuilds].
var sharedFolder string

// RunSharingBuilds is a TestMain with which [Build] links each program once, and not once for each
// test. The tests that call Build must not run in parallel.
func RunSharingBuilds(m *testing.M) {
	sharedFolder = Must(os.MkdirTemp("", "programs"))
	defer os.RemoveAll(sharedFolder)
	m.Run()
}

// Build compiles a main package, such as "./cmd/unicorn", and returns the program's path.
func Build(t testing.TB, pkg string) string {
	t.Helper()
	folder := sharedFolder
	if folder == "" {
		folder = t.TempDir()
	}
	program := filepath.Join(folder, filepath.Base(pkg))
	if _, err := os.Stat(program); err == nil {
		return program
	}
	build := exec.CommandContext(t.Context(), "go", "build", "-pgo=off", "-ldflags=-s -w", "-o", program, pkg) // a profile would recompile every dependency
	build.Dir = Root()
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", pkg, err, output)
	}
	return program
}

// Must returns the value of a step that no test expects to fail, and panics if it does.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
