package launch

import (
	"os"
	"runtime"
	"runtime/debug"
)

// tuneRuntime suits Go to a microVM that serves few calls and is billed for CPU and
// memory. Setting GOGC or GOMAXPROCS turns it off.
func tuneRuntime() {
	if os.Getenv("GOGC")+os.Getenv("GOMAXPROCS") != "" {
		return
	}
	// The live heap is small, so by default Go would collect very often. A memory limit would
	// collect more rarely still, but thrashes when many calls arrive at once.
	debug.SetGCPercent(180)
	// One thread serves many times the Gateway's quota, and with a second each call takes more CPU.
	runtime.GOMAXPROCS(1)
}
