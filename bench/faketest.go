package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
)

// A fakeTest implements the part of testing.TB that the stand-ins in internal/testkit use.
type fakeTest struct {
	testing.TB
	ctx      context.Context
	cleanups []func()

	mu  sync.Mutex // a stand-in may report an error from any goroutine
	err error
}

// runAsTest runs a job as go test would: Fatal ends it, and its cleanups run afterwards.
func runAsTest(ctx context.Context, job func(testing.TB)) error {
	ctx, cancel := context.WithCancel(ctx)
	t, done := &fakeTest{ctx: ctx}, make(chan struct{})
	go func() {
		defer close(done)
		job(t)
	}()
	<-done
	cancel()
	for _, cleanup := range slices.Backward(t.cleanups) {
		cleanup()
	}
	return t.err
}

func (t *fakeTest) Helper()                           {}
func (t *fakeTest) Context() context.Context          { return t.ctx }
func (t *fakeTest) Cleanup(cleanup func())            { t.cleanups = append(t.cleanups, cleanup) }
func (t *fakeTest) Fatalf(format string, args ...any) { t.Fatal(fmt.Sprintf(format, args...)) }

func (t *fakeTest) Errorf(format string, args ...any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.err = errors.Join(t.err, fmt.Errorf(format, args...))
}

func (t *fakeTest) Fatal(args ...any) {
	t.Errorf("%s", fmt.Sprint(args...))
	runtime.Goexit()
}

func (t *fakeTest) TempDir() string {
	dir, err := os.MkdirTemp("", "bench")
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func tempFile(t testing.TB, content []byte) (path string) {
	path = filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(path, content, 0o600))
	return path
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
