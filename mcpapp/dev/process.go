package dev

import (
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"example.com/unicornrentals/internal/procgroup"
)

// stopTime is how long the App gets to finish its calls before it is killed.
const stopTime = 3 * time.Second

// A process is one run of the App.
type process struct {
	program string
	started time.Time
	exited  chan struct{}

	cmd    *exec.Cmd
	group  *procgroup.Group
	output tail
}

func startProcess(program string, args []string, listenAddr string, output io.Writer) (*process, error) {
	p := &process{program: program, started: time.Now(), exited: make(chan struct{}), cmd: exec.Command(program, args...)}
	p.cmd.Env = append(p.cmd.Environ(), "LISTEN_ADDR="+listenAddr)
	p.cmd.Stdout = io.MultiWriter(&p.output, output)
	p.cmd.Stderr = p.cmd.Stdout
	p.cmd.WaitDelay = 100 * time.Millisecond // a child of the App may hold its output open
	group, err := procgroup.Start(p.cmd)
	if err != nil {
		return nil, err
	}
	p.group = group
	go func() {
		_ = p.cmd.Wait() // exitError reads the outcome from ProcessState
		close(p.exited)
	}()
	return p, nil
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// stop ends the App and whatever it has started.
func (p *process) stop() {
	p.group.Terminate()
	select {
	case <-p.exited:
	case <-time.After(stopTime):
	}
	p.group.Kill()
	<-p.exited
}

// exitError describes how a process that has exited did so.
func (p *process) exitError() error {
	return &exitError{state: p.cmd.ProcessState.String(), lastWords: p.output.lastWords()}
}

type exitError struct{ state, lastWords string }

func (e *exitError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("%s\n%s", e.lastWords, e.state))
}

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const limit = 32 << 10
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-limit):]
	return len(p), nil
}

// lastWords returns a panic with its stack, or else the last few lines.
func (t *tail) lastWords() string {
	const lineCount = 15
	text := "\n" + strings.TrimSpace(string(*t))
	if at := max(strings.LastIndex(text, "\npanic: "), strings.LastIndex(text, "\nfatal error: ")); at >= 0 {
		return text[at+1:]
	}
	lines := strings.Split(text, "\n")
	return strings.Join(lines[max(1, len(lines)-lineCount):], "\n")
}
