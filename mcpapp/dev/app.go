package dev

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"
)

// pagesDelay is how long the App's build waits after a widget has changed. The preview shows the
// new page at once. The build is for other hosts, and would only slow the preview down.
const pagesDelay = time.Second

// An appBuilder compiles the App after each change, and hands the program to its runner.
type appBuilder struct {
	tool    *goTool
	status  *status
	widgets *widgetBuilder
	runner  *runner
	wake    signal
	// described is called with the App's layout after each build, as the edit may have changed it.
	described func(*layout)

	mu         sync.Mutex
	hasNewCode bool               // more than pages has changed since the last build that was run
	cancel     context.CancelFunc // stops the build that is under way
	pagesTimer *time.Timer

	programCount int
}

func newAppBuilder(tool *goTool, status *status, widgets *widgetBuilder, runner *runner) *appBuilder {
	b := &appBuilder{tool: tool, status: status, widgets: widgets, runner: runner, wake: newSignal(), cancel: func() {}}
	b.pagesTimer = time.AfterFunc(pagesDelay, b.wake.send)
	widgets.changed = func() { b.pagesTimer.Reset(pagesDelay) }
	b.requestForCode()
	return b
}

// requestForCode asks for a build at once, in place of any that is under way.
func (b *appBuilder) requestForCode() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.hasNewCode = true
	b.cancel()
	b.wake.send()
}

func (b *appBuilder) run(ctx context.Context) {
	defer b.runner.stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-b.runner.exited():
			attempt, _ := b.begin(ctx)
			b.runner.recoverFromCrash(attempt)
		case <-b.wake:
			time.Sleep(settleTime)
			b.rebuild(ctx)
		}
	}
}

// begin returns a context that ends at the next save of code. It also reports whether code has
// been saved since the last build that was run.
func (b *appBuilder) begin(ctx context.Context) (attempt context.Context, hasNewCode bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.cancel()
	attempt, b.cancel = context.WithCancel(ctx)
	return attempt, b.hasNewCode
}

func (b *appBuilder) rebuild(ctx context.Context) {
	b.pagesTimer.Stop()
	b.wake.clear()
	attempt, hasNewCode := b.begin(ctx)
	b.buildAndRun(attempt, hasNewCode)
	if attempt.Err() != nil {
		b.wake.send()
		return
	}
	b.status.setBuilding(false)
	b.runner.release()
	if !hasNewCode {
		return
	}
	// This comes last, so that the user does not wait for it.
	if layout, err := b.tool.describe(attempt); err == nil {
		b.described(layout)
	}
}

func (b *appBuilder) buildAndRun(ctx context.Context, hasNewCode bool) {
	start := time.Now()
	embedded := b.status.latestPages()
	b.status.setBuilding(hasNewCode)
	program, err := b.compile(ctx)
	b.status.report(ctx, goCause, "The App does not build. Any result that is shown is from an earlier build.", err)
	if err != nil {
		b.runner.runLastGood(ctx) // this save may have cut a restart short
		return
	}
	switch {
	case b.runner.isRunning(program):
		_ = os.Remove(program) // the change was to nothing that the App uses
	case b.runner.replace(ctx, program):
		b.status.appStarted(embedded, hasNewCode, time.Since(start))
		if hasNewCode {
			b.widgets.requestTypes()
		}
	default:
		return
	}
	b.status.report(ctx, crashCause, "", nil)

	b.mu.Lock()
	defer b.mu.Unlock()
	b.hasNewCode = ctx.Err() != nil
}

// compile builds the App, and returns its program under a name that the next build will leave alone.
func (b *appBuilder) compile(ctx context.Context) (string, error) {
	built := b.tool.program("app")
	if err := b.tool.build(ctx, b.tool.pkg, built); err != nil {
		return "", err
	}
	b.programCount++
	program := b.tool.program(fmt.Sprint("app-", b.programCount))
	return program, os.Link(built, program)
}
