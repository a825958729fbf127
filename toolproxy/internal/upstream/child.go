package upstream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"example.com/unicornrentals/internal/rpcerror"
	"example.com/unicornrentals/internal/stdio"
	"example.com/unicornrentals/toolproxy/internal/config"
	"example.com/unicornrentals/toolproxy/internal/process"
	"example.com/unicornrentals/toolproxy/internal/serverlog"
	"example.com/unicornrentals/toolproxy/internal/wire"
)

var errTooLarge = fmt.Errorf("it sent a message of more than %d MiB", wire.MaxBytes>>20)

// A childConn is the mcp.Connection to a server that runs as a child process.
type childConn struct {
	*process.Child
	*stdio.Conn
	log io.Writer
}

func (s *session) openChild(launch config.Launch) error {
	s.run.logf("starting")
	stderr := serverlog.NewMasker(s.run.server.options.Log, s.run.secrets.Values)
	child, err := process.Start(launch.Command, launch.Args, launch.Env, launch.Dir, stderr)
	if err != nil {
		s.run.logf("%v", err)
		return err
	}
	s.child = &childConn{child, stdio.NewConn(child.Stdout, child.Stdin, wire.MaxBytes), s.run}
	s.peer, s.disconnect = wire.NewPeer(s.child, s.handle), child.Stop
	go s.read(s.child)
	return nil
}

// callChild makes a call. If the child ends without having read any of it, that is an unsentError.
func (s *session) callChild(ctx context.Context, method string, params wire.Object) (wire.Object, error) {
	before := s.child.Stdin.BytesWritten()
	result, err := s.peer.Call(ctx, method, params)
	closed := s.peer.Closed()
	if errors.Is(err, stdio.ErrUnsent) { // its input is closed only when it has ended or is being stopped
		<-closed.Done()
		return nil, unsentError{context.Cause(closed)}
	}
	if err != nil && errors.Is(err, context.Cause(closed)) && s.child.Stdin.BytesRead() <= before {
		return nil, unsentError{err}
	}
	return result, err
}

func (c *childConn) Close() error {
	c.Stop()
	return nil
}

// Read sends banners and stray prints to the log. Its error says how the child ended.
func (c *childConn) Read(context.Context) (jsonrpc.Message, error) {
	for {
		line, err := c.ReadLine()
		if errors.Is(err, stdio.ErrTooLarge) {
			return nil, errTooLarge
		}
		if err != nil {
			return nil, c.Ending()
		}
		message, stray := messageIn(line)
		if len(bytes.TrimSpace(stray)) > 0 {
			fmt.Fprintf(c.log, "%s\n", stray)
		}
		if message != nil {
			return message, nil
		}
	}
}

// messageIn returns the message in a line, or nil, and whatever else the line holds. The message may
// come after a stray print that had no newline. For an answer that is not valid JSON, such as one
// with Python's NaN, it returns a response with no result, so that the caller stops waiting.
func messageIn(line []byte) (message jsonrpc.Message, stray []byte) {
	const mostTries = 8
	for start, tries := 0, 0; tries < mostTries; start, tries = start+1, tries+1 {
		skipped := bytes.IndexByte(line[start:], '{')
		if skipped < 0 {
			break
		}
		start += skipped
		message, rest, err := wire.Decode(line[start:])
		// What looks like a message, but is followed by a comma or a bracket, is data inside a broken one.
		if rest = bytes.TrimSpace(rest); err == nil && (len(rest) == 0 || !bytes.ContainsAny(rest[:1], ",]}")) {
			return message, slices.Concat(line[:start], rest)
		}
		if id := brokenAnswerID(line[start:]); id.IsValid() {
			return &jsonrpc.Response{ID: id}, line
		}
	}
	return nil, line
}

// trailingID finds the id where TypeScript's servers write it, after a result that may be unreadable.
var trailingID = regexp.MustCompile(`"jsonrpc":\s*"2.0",\s*("id":\s*\d+\s*})\s*$`)

func brokenAnswerID(text []byte) jsonrpc.ID {
	if gjson.GetBytes(text, "jsonrpc").Exists() && !gjson.GetBytes(text, "method").Exists() {
		return rpcerror.FindID(text)
	}
	if match := trailingID.FindSubmatch(text[max(0, len(text)-100):]); match != nil && bytes.HasPrefix(text, []byte(`{"result"`)) {
		return rpcerror.FindID(slices.Concat([]byte("{"), match[1]))
	}
	return jsonrpc.ID{}
}
