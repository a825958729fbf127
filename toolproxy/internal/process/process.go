// Package process runs a child process. When the child ends, or this program does, all of the
// child's descendants are ended too.
package process

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"example.com/unicornrentals/internal/procgroup"
)

// grace is how long a child gets to end, once after its input closes and once after a signal.
const grace = time.Second

// A Child is a running program.
type Child struct {
	Stdin  *Input
	Stdout io.Reader

	group  *procgroup.Group
	exited chan struct{}
	exit   error
}

// Start runs command in dir. Its environment is env and the few variables of ours that are
// listed in environment.go. The caller must call [Child.Stop], even if the child has ended.
// stderr is closed once the child has ended and its last output has been written there.
func Start(command string, args []string, env map[string]string, dir string, stderr io.WriteCloser) (*Child, error) {
	if _, err := os.Stat(cmp.Or(dir, ".")); err != nil { // exec would blame the command
		return nil, fmt.Errorf("cwd: %w", err)
	}
	cmd := exec.Command(findOnPath(command, env["PATH"]), args...)
	child := &Child{exited: make(chan struct{})}
	cmd.Env = environment(env)
	cmd.Dir = dir
	cmd.Stderr = stderr
	cmd.WaitDelay = grace / 4 // a grandchild may hold stderr open

	// cmd.StdoutPipe will not do: Wait closes it, perhaps before the child's last output has
	// been read.
	stdout, childStdout, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childStdout.Close()
	cmd.Stdout, child.Stdout = childStdout, stdout
	if child.Stdin, err = newInput(); err != nil {
		_ = stdout.Close()
		return nil, err
	}
	cmd.Stdin = child.Stdin.readEnd
	if child.group, err = procgroup.Start(cmd); err != nil {
		_ = stdout.Close()
		child.Stdin.BytesRead()
		return nil, err
	}
	go func() {
		child.exit = cmd.Wait()
		child.group.Kill()
		_ = stderr.Close()
		close(child.exited)
		time.AfterFunc(grace, func() { _ = stdout.Close() })
	}()
	return child, nil
}

// Stop ends the child and its descendants. It closes the child's input, then sends SIGTERM, then
// SIGKILL, with a pause after each. It may be called more than once.
func (c *Child) Stop() {
	defer c.Stdin.BytesRead() // which frees the pipe
	for _, step := range []func(){c.Stdin.close, c.group.Terminate, c.group.Kill} {
		select {
		case <-c.exited:
			return
		default:
			step()
			c.endsWithin(grace)
		}
	}
}

func (c *Child) endsWithin(limit time.Duration) bool {
	select {
	case <-c.exited:
		return true
	case <-time.After(limit):
		return false
	}
}

// Ending stops the child, and describes how it ended.
func (c *Child) Ending() error {
	c.Stop()
	switch {
	case !c.endsWithin(10 * grace):
		return errors.New("it closed its output")
	case c.exit == nil || errors.Is(c.exit, exec.ErrWaitDelay):
		return errors.New("it ended")
	}
	return fmt.Errorf("it ended: %w", c.exit)
}
