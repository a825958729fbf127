package upstream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"example.com/unicornrentals/toolproxy/internal/config"
	"example.com/unicornrentals/toolproxy/internal/wire"
)

// relistPause is the least time between two lists of what a server offers, in case it announces
// changes without end.
const relistPause = 250 * time.Millisecond

// A run is one child process, or one session with a remote server.
type run struct {
	server       *Server
	config       *config.Server
	version      string      // that it is offered in the handshake
	capabilities wire.Object // that are announced to it
	audience     audience
	roots        *roots
	secrets      config.Redactor
	instance     atomic.Pointer[config.Instance] // nil until its start has ended
	outdated     atomic.Bool                     // a file that its entry reads has been edited since

	ctx     context.Context
	stop    context.CancelCauseFunc
	ready   chan struct{} // closes once session or err is set
	session *session
	err     error
	stopped chan struct{}

	losses    int          // how many earlier runs of the server may have taken state with them
	toolCalls atomic.Int64 // that may have left state in this run

	// Guarded by Server.mu.
	users  int
	wanted bool // by a request; if not, it was started only to be indexed
	idle   *time.Timer
}

// newRun starts the server in the background, and needs s.mu. The start itself counts as a user of
// the run, so it goes on even if the request that needed it is given up.
func (s *Server) newRun(first *flight) *run {
	r := &run{
		server:       s,
		config:       s.config,
		version:      wire.LegacyVersion,
		capabilities: s.options.Capabilities,
		secrets:      config.Redactor{Replacer: strings.NewReplacer()},
		ready:        make(chan struct{}),
		stopped:      make(chan struct{}),
		users:        1,
	}
	r.ctx, r.stop = context.WithCancelCause(s.life)
	r.roots = newRoots(r)
	r.audience.add(first)
	if s.options.Shared && !s.config.IgnoreRoots {
		r.capabilities = r.capabilities.With("roots", wire.Object{}) // see checkSharedRoots
	}
	if client := s.host(); client != nil {
		if first != nil && first.client.IsModern() {
			client = first.client // each of its requests may name other capabilities
		}
		r.capabilities = client.Capabilities
		if wire.IsLegacy(client.Version) {
			r.version = client.Version // so that the server sends nothing that is too new for the host
		}
	}
	var previous <-chan struct{}
	if s.latest != nil {
		r.follow(s.latest)
		if s.latest.ctx.Err() != nil {
			previous = s.latest.stopped
		}
	}

	s.running.Go(func() {
		defer close(r.stopped)
		defer r.stop(nil)
		if previous != nil {
			<-previous // it may still hold a file or a port
		}
		if r.session, r.err = r.start(); r.err != nil {
			r.fail(r.err)
		}
		s.release(r, nil)
		close(r.ready)
		if r.err == nil {
			r.watch()
			r.session.close()
		}
	})
	return r
}

func (r *run) start() (*session, error) {
	limit := r.config.Timeouts.Start
	ctx, cancel := context.WithTimeoutCause(r.ctx, limit, timeout{limit, "start_timeout"})
	defer cancel()

	workspace := r.roots.findWorkspace(ctx)
	instance, err := r.config.Instantiate(r.server.options.Secrets, workspace)
	r.secrets = instance.Redactor
	defer r.followFiles(instance, workspace)
	if err != nil {
		return nil, err
	}
	session, err := connect(ctx, r, instance.Launch)
	if err != nil {
		return nil, r.describe(err)
	}
	if err := session.list(ctx); err != nil {
		session.close()
		return nil, r.describe(err)
	}
	for uri := range r.server.subscribed.Range {
		_ = session.subscribe(ctx, uri.(string)) // the resource may have gone
	}
	return session, nil
}

// followFiles has [Server.RetireIfOutdated] look for edits of the files that the entry reads.
//
// Files that change during two starts in a row are taken to be written by the server itself, as when
// it saves a new token to its envFile. Restarting it for that would never end.
func (r *run) followFiles(instance *config.Instance, workspace string) {
	edited, _ := instance.Outdated()
	if editedBefore := r.server.editedInStart.Swap(edited); edited && editedBefore {
		r.logf("its entry's files changed during this start and the last, so only a later edit restarts it")
		instance, _ = r.config.Instantiate(r.server.options.Secrets, workspace) // only to note what the files now hold
	}
	r.instance.Store(instance)
}

// watch follows the server's changes until it ends or is told to stop.
func (r *run) watch() {
	var pause <-chan time.Time
	changed, closed := r.session.changed, r.session.peer.Closed()
	for {
		select {
		case <-r.ctx.Done():
			return
		case <-closed.Done():
			r.fail(r.describe(context.Cause(closed)))
			return
		case <-changed:
			_ = r.session.relist(r.ctx) // what is known so far stays
			changed, pause = nil, time.After(relistPause)
		case <-pause:
			changed = r.session.changed
		}
	}
}

func (r *run) fail(err error) {
	stopping := r.ctx.Err() != nil
	r.server.retire(r)
	if onFailure := r.server.options.OnFailure; onFailure != nil && !stopping && r.isConfigured() {
		onFailure(err)
	}
}

// isConfigured is false once the server's entry has been changed, so that r says nothing about it.
func (r *run) isConfigured() bool {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	return r.config.Key() == r.server.config.Key() && !r.outdated.Load()
}

// describe returns an error that may be shown to anyone, and kept in the cache. It holds no secret
// and none of the server's own words, which go to its log.
func (r *run) describe(err error) error {
	if refusal, ok := errors.AsType[*AuthError](err); ok {
		if refusal.Cause == nil {
			return refusal
		}
		r.logf("%v", withoutURL(refusal.Cause))
		return &AuthError{Reason: refusal.Reason + r.seeLogs()}
	}
	text := r.secrets.Replace(withoutURL(err).Error())
	answer, answered := errors.AsType[*jsonrpc.Error](err)
	if answered {
		r.logf("it answered with an error: %s", answer.Message)
		text = fmt.Sprintf("it answered with the error %d", answer.Code)
	}
	if answered || r.config.Command != "" {
		text += r.seeLogs()
	}
	return errors.New(text)
}

func (r *run) seeLogs() string {
	if r.config.Name == "" { // the team's proxy, which has no log on this machine
		return ""
	}
	return fmt.Sprintf("; see `toolproxy logs %s`", r.config.Name)
}

// Write adds whole lines to the server's log. A stream needs a serverlog.Masker instead.
func (r *run) Write(p []byte) (int, error) {
	_, _ = io.WriteString(r.server.options.Log, r.secrets.Replace(string(p)))
	return len(p), nil
}

// logf adds a line of the proxy's own to the server's log.
func (r *run) logf(format string, args ...any) {
	fmt.Fprintf(r, "[toolproxy %s] %s\n", time.Now().Format(time.RFC3339), fmt.Sprintf(format, args...))
}

// A timeout is the error for a time limit that ran out. It names the setting that would raise
// the limit.
type timeout struct {
	limit   time.Duration
	setting string
}

func (t timeout) Error() string { return fmt.Sprintf("no answer within %v (%s)", t.limit, t.setting) }
