package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// build compiles the program in a folder as a deploy with the default settings does, and returns its path.
func build(t testing.TB, folder, arch string, flags ...string) string {
	program := filepath.Join(t.TempDir(), filepath.Base(folder))
	asDeployed := []string{"build", "-trimpath", "-buildvcs=false", "-tags=lambda.norpc", "-ldflags=-s -w -buildid=", "-o", program}
	cmd := command(t, "go", slices.Concat(asDeployed, flags, []string{"./" + folder})...)
	cmd.Env = append(os.Environ(), "GOARCH="+arch, "CGO_ENABLED=0")
	run(t, cmd)
	return program
}

// A program is something to measure: its command line, and what to add to its environment.
type program struct{ args, env []string }

func native(t testing.TB, name string) program {
	return program{args: []string{build(t, "cmd/"+name, runtime.GOARCH)}}
}

func (p program) withArgs(args ...string) program { return program{slices.Concat(p.args, args), p.env} }
func (p program) withEnv(env ...string) program   { return program{p.args, slices.Concat(p.env, env)} }

// command passes on only testenv's dummy AWS settings, so that no GOGC or NODE_OPTIONS tunes the program.
func (p program) command(t testing.TB) *exec.Cmd {
	cmd := command(t, p.args[0], p.args[1:]...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(pair string) bool { return !strings.HasPrefix(pair, "AWS_") }), p.env...)
	return cmd
}
