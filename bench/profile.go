package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/google/pprof/profile"
)

// profilePath is where go build looks for the profile that guides its optimisation: https://go.dev/doc/pgo.
const profilePath = "cmd/mcpserver/default.pgo"

// profiler is added to the server for this one build, so that what ships has no such code. It
// records from the start until SIGUSR1.
const profiler = `package main

import ("os"; "os/signal"; "runtime/pprof"; "syscall")

func init() {
	file, _ := os.Create(os.Getenv("CPU_PROFILE"))
	pprof.StartCPUProfile(file)
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGUSR1)
	go func() { <-stop; pprof.StopCPUProfile(); os.Exit(0) }()
}`

// remakeProfile loads the deployed server with every call, and saves its CPU profile.
func remakeProfile(t testing.TB, results *table) {
	overlay, err := json.Marshal(object{"Replace": object{inRepository("cmd/mcpserver/profiler.go"): tempFile(t, []byte(profiler))}})
	check(t, err)
	recorded := filepath.Join(t.TempDir(), "cpu.pprof")
	server := program{args: []string{build(t, "cmd/mcpserver", runtime.GOARCH, "-pgo=off", "-overlay="+tempFile(t, overlay))}}
	lambda, trust := listenTLS(t, stubLambda(recordReplies(t)))

	loaded := startWithClients(t, server.behindLambda(lambda).withEnv(trust...).withEnv("CPU_PROFILE="+recorded), handshakeEra, "")
	for _, next := range everyCall {
		loaded.load(t, next, forCalls(30_000))
	}
	check(t, loaded.cmd.Process.Signal(syscall.SIGUSR1))
	check(t, loaded.cmd.Wait())

	data, err := os.ReadFile(recorded)
	check(t, err)
	p, err := profile.ParseData(data)
	check(t, err)
	// -trimpath has left this machine's paths out of all but the name of the program's own file.
	for _, mapping := range p.Mapping {
		mapping.File = filepath.Base(mapping.File)
	}
	check(t, p.Aggregate(true, true, true, true, false, false)) // the compiler needs lines, and no addresses

	file, err := os.Create(inRepository(profilePath))
	check(t, err)
	check(t, p.Compact().Write(file))
	check(t, file.Close())
	results.add("samples", "", ours, float64(len(p.Sample)))
}
