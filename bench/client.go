package main

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"os/exec"
	"testing"
	"time"

	"example.com/unicornrentals/internal/rawclient"
)

// The two eras of MCP.
const (
	handshakeEra = rawclient.HandshakeVersion
	statelessEra = rawclient.StatelessVersion
)

// A client makes one call at a time, and checks each reply.
type client struct {
	raw       rawclient.Client
	t         testing.TB
	lastReply []byte
}

func connect(t testing.TB, transport rawclient.Transport, era string) *client {
	c := &client{t: t, raw: rawclient.Client{Transport: transport, Name: "bench", Version: era}}
	reply, err := c.raw.Handshake(t.Context())
	check(t, err)
	check(t, call{name: reply.Method, want: []string{era}}.verify(reply.RequestID, reply.Body))
	return c
}

// do returns how long the reply took, not counting its check.
func (c *client) do(next call) (time.Duration, error) {
	params := object{}
	if next.method == "tools/call" {
		params["_meta"] = object{"openai/subject": "bench"}
	}
	maps.Copy(params, next.params)
	reply, err := c.raw.Call(c.t.Context(), next.method, params)
	if err != nil {
		return 0, err
	}
	if reply.Status >= http.StatusMultipleChoices {
		return 0, fmt.Errorf("%s: HTTP %d: %.500s", next.name, reply.Status, reply.Body)
	}
	if meta, _ := params["_meta"].(object); meta["progressToken"] != nil && len(reply.Others) == 0 {
		return 0, fmt.Errorf("%s reported no progress", next.name)
	}
	c.lastReply = reply.Body
	return reply.Took, next.verify(reply.RequestID, reply.Body)
}

func (c *client) mustDo(t testing.TB, next call) time.Duration {
	took, err := c.do(next)
	check(t, err)
	return took
}

// connectHTTP returns a client that has its own connection and session.
func connectHTTP(t testing.TB, url, era, token string) *client {
	web := &http.Client{Transport: &http.Transport{DisableCompression: true}, Timeout: time.Minute}
	t.Cleanup(web.CloseIdleConnections)
	return connect(t, &rawclient.HTTP{Client: web, URL: url, Token: token}, era)
}

// connectStdio starts a server, and returns a client that talks to its standard input and output.
func connectStdio(t testing.TB, cmd *exec.Cmd, era string) (process, *client) {
	in, err := cmd.StdinPipe()
	check(t, err)
	out, err := cmd.StdoutPipe()
	check(t, err)
	cmd.Stderr = io.Discard // unlike nil, this sends the log through a pipe, as a host does
	cmd.WaitDelay = time.Second
	p := start(t, cmd)
	return p, connect(t, rawclient.NewStdio(in, out), era)
}
