package connect

import (
	"context"
	"sync"
	"time"

	"example.com/unicornrentals/toolproxy/internal/proxy"
	"example.com/unicornrentals/toolproxy/internal/wire"
)

// checkInterval is well within the 15 idle minutes after which AgentCore ends a microVM.
const checkInterval = 5 * time.Minute

// A microVM is where a gateway runs the proxy for our session, with the servers and their state.
// The session outlives it, and is then given a new one without a word. So once a tool has been called,
// the relay keeps the microVM busy. It can still end, as when the laptop sleeps, so the relay also
// looks whether it is the same one.
type microVM struct {
	keepAlive sync.Once

	mu       sync.Mutex
	instance string    // of the proxy in it
	checked  time.Time // by the wall clock, which goes on while a laptop sleeps
}

// watchMicroVM is called before each call of a tool through a gateway.
func (r *Relay) watchMicroVM(ctx context.Context, prefix string) {
	r.vm.keepAlive.Do(func() {
		go func() {
			for tick := time.Tick(checkInterval); ; {
				select {
				case <-r.life.Done():
					return
				case <-tick:
					r.checkMicroVM(r.life, prefix, 0)
				}
			}
		}()
	})
	r.checkMicroVM(ctx, prefix, 2*checkInterval)
}

// checkMicroVM starts a new session if the microVM has been replaced, unless it was seen within
// maxAge. Package upstream then has the model told that state was lost, before a tool runs.
func (r *Relay) checkMicroVM(ctx context.Context, prefix string, maxAge time.Duration) {
	vm := &r.vm
	vm.mu.Lock()
	defer vm.mu.Unlock()
	if time.Since(vm.checked) < maxAge {
		return
	}
	instance := r.describeProxy(ctx, prefix).Instance
	if instance == "" {
		return // a call will say what is wrong
	}
	if vm.instance != "" && instance != vm.instance {
		r.remote.Stop()
		instance = r.describeProxy(ctx, prefix).Instance
	}
	vm.instance, vm.checked = instance, time.Now().Round(0) // Round drops the monotonic clock
}

// isOutdated reports whether a result is the refusal of a microVM that a deploy has left behind.
func isOutdated(result wire.Object) bool {
	return result.Get("isError").Bool() && result.Get("content").Get("0.text").Str == proxy.Outdated
}

// leaveMicroVM ends the session, so that the next request starts one on the current release.
func (r *Relay) leaveMicroVM() {
	r.vm.mu.Lock()
	defer r.vm.mu.Unlock()
	r.remote.Stop()
	r.vm.instance, r.vm.checked = "", time.Time{}
}
