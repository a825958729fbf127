package dev

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"
)

const (
	// provenAfter is how long a program must run to count as good. One that crashes later is started again.
	provenAfter = 2 * time.Second
	// slowStart is how long the App may take to listen before the user is told that it does not.
	slowStart = 5 * time.Second
)

// A runner keeps one process of the App running. It stops one before it starts the next, because
// they share an address, and perhaps a database. The preview's requests wait meanwhile.
type runner struct {
	args    []string
	address address
	output  io.Writer
	status  *status

	current *process // nil while the App is down
	// lastGood is the program to fall back on: the last that was running well.
	lastGood string
	resume   func() // set while requests are held
}

func (r *runner) hold() {
	if r.resume == nil {
		r.resume = r.status.live.Hold()
	}
}

func (r *runner) release() {
	if r.resume != nil {
		r.resume()
		r.resume = nil
	}
}

// exited returns a channel that is closed when the running App ends.
func (r *runner) exited() <-chan struct{} {
	if r.current == nil {
		return nil
	}
	return r.current.exited
}

// isRunning reports whether the App is running from that very file, under whatever name.
func (r *runner) isRunning(program string) bool {
	if r.current == nil {
		return false
	}
	running, _ := os.Stat(r.current.program)
	built, _ := os.Stat(program)
	return os.SameFile(running, built)
}

// replace runs a new program, and reports whether it came up. If not, the last good one runs again.
// Requests stay held, so that the caller can first tell the preview.
func (r *runner) replace(ctx context.Context, program string) bool {
	r.hold()
	if r.current != nil && !r.current.hasExited() {
		r.keep(r.current.program)
	}
	r.stop()
	err := r.start(ctx, program)
	if err != nil {
		_ = os.Remove(program)
		r.fallBack(ctx, "The App stopped as it started.", err)
	}
	return err == nil
}

// recoverFromCrash reports why the App has ended, and runs the last good program.
func (r *runner) recoverFromCrash(ctx context.Context) {
	r.hold()
	defer r.release()
	crashed := r.current
	r.stop()
	if time.Since(crashed.started) >= provenAfter {
		r.keep(crashed.program)
	} else if crashed.program == r.lastGood {
		r.keep("") // or it would be started without end
	}
	r.fallBack(ctx, "The App crashed.", crashed.exitError())
}

func (r *runner) keep(program string) {
	if r.lastGood != "" && r.lastGood != program {
		_ = os.Remove(r.lastGood) // a long session would fill the disk
	}
	r.lastGood = program
}

func (r *runner) fallBack(ctx context.Context, title string, failure error) {
	if r.runLastGood(ctx) {
		title += " The last build that worked is running."
	} else {
		title += " Save a Go file to try again."
	}
	r.status.report(ctx, crashCause, title, failure)
}

// runLastGood starts the last good program if the App is down, and reports whether it is now up.
func (r *runner) runLastGood(ctx context.Context) bool {
	if r.current == nil && r.lastGood != "" && ctx.Err() == nil {
		_ = r.start(ctx, r.lastGood) // the user is told of the failure that led here
	}
	return r.current != nil
}

// start runs a program, and returns once it listens.
func (r *runner) start(ctx context.Context, program string) error {
	if r.address.answers() {
		return fmt.Errorf("another program has taken %s", r.address.dial)
	}
	started, err := startProcess(program, r.args, r.address.listen, r.output)
	if err != nil {
		return err
	}
	if err := r.awaitListening(ctx, started); err != nil {
		started.stop()
		return err
	}
	r.current = started
	return nil
}

func (r *runner) awaitListening(ctx context.Context, started *process) error {
	overdue := time.After(slowStart)
	for pause := time.Millisecond; !r.address.answers(); pause = min(pause+time.Millisecond, 100*time.Millisecond) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-started.exited:
			return started.exitError()
		case <-overdue:
			advice := fmt.Errorf("it must listen on %s, the address in LISTEN_ADDR", r.address.listen)
			r.status.report(ctx, crashCause, "The App is running, but does not listen yet.", advice)
		case <-time.After(pause):
		}
	}
	return nil
}

func (r *runner) stop() {
	if r.current != nil {
		r.current.stop()
		r.current = nil
	}
}
