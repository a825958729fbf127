// Package upstream talks to the servers behind the proxy. It starts each when it is needed, relays
// a host's requests to it, and relays its questions back, whichever protocol version it speaks.
//
// A [Server] has one run at a time, which is a child process or a session with a remote server.
package upstream

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/unicornrentals/toolproxy/internal/catalog"
	"example.com/unicornrentals/toolproxy/internal/config"
	"example.com/unicornrentals/toolproxy/internal/host"
	"example.com/unicornrentals/toolproxy/internal/wire"
)

// sharedIdleTimeout stops a server that many users share, unless the config has its own timeout.
// Nobody would say when the last of them has left.
const sharedIdleTimeout = 5 * time.Minute

// Options say what a Server needs from its owner. Every field may be left out.
type Options struct {
	Secrets   config.Secrets
	Transport func(config.Launch) http.RoundTripper // for a remote server; it may return nil
	Log       io.Writer                             // for all that the server prints, and for its errors that answer no caller

	// Host returns the one host that the server is run for, or nil if there is none.
	Host func() *host.Client
	// Capabilities are announced to the server where there is no such host.
	Capabilities wire.Object
	// Shared is true if several users share each run.
	Shared bool

	// IsCurrent reports whether the verdict on a tool still holds. A server may be replaced, and list
	// other tools, between the verdict and the call.
	IsCurrent func(*catalog.Tool) bool

	OnListed          func(catalog.Entry)      // each time the server has listed what it offers
	OnFailure         func(error)              // when it fails to start, or ends unasked
	OnResourceUpdated func(params wire.Object) // for a resource that a host has subscribed to
}

// A Server is one configured server, running or not.
type Server struct {
	options       Options
	continuity    continuity
	askedForRoots atomic.Bool // in this run or an earlier one, while it was shared
	editedInStart atomic.Bool // a file that its entry reads changed during its last start
	subscribed    sync.Map    // its keys are the URIs of resources, to subscribe to again in a new run

	life    context.Context
	end     context.CancelCauseFunc
	running sync.WaitGroup

	mu      sync.Mutex
	config  *config.Server
	current *run // that new requests go to, or nil
	latest  *run // the same, but kept after it has been retired
}

// New returns a server that is not yet running.
func New(server *config.Server, options Options) *Server {
	if options.Log == nil {
		options.Log = io.Discard
	}
	life, end := context.WithCancelCause(context.Background())
	return &Server{config: server, options: options, life: life, end: end}
}

// Close stops the server for good, and waits until it has gone.
func (s *Server) Close() {
	s.mu.Lock()
	s.end(host.ErrShutdown)
	s.mu.Unlock()
	s.running.Wait()
}

// Configure gives the server a new entry. It is restarted only if it is now to be started differently.
func (s *Server) Configure(server *config.Server) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if server != s.config && server.Key() != s.config.Key() {
		s.retireLocked(s.current)
	}
	s.config = server
	if s.current != nil && s.current.users == 0 {
		s.startIdleTimer(s.current)
	}
}

// RetireIfOutdated stops the server if its envFile or a ${file:path} has been edited since its last
// start, so that it is now to be started differently. It reports whether that is so.
func (s *Server) RetireIfOutdated() bool {
	s.mu.Lock()
	r := s.latest
	s.mu.Unlock()
	if r == nil || r.instance.Load() == nil {
		return false
	}
	outdated, err := r.instance.Load().Outdated()
	if err != nil {
		r.logf("an edit is not in effect: %v", err)
	}
	if outdated {
		r.outdated.Store(true)
		s.retire(r)
	}
	return outdated
}

// Stop ends the server once it has answered the requests that it has. Another request starts it again.
func (s *Server) Stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.retireLocked(s.current)
}

// Running reports whether the server has been started for a request, and has not stopped since.
func (s *Server) Running() bool { return s.readySession() != nil }

// Index makes the server list what it offers. If it was not running, it is then stopped again,
// unless a request needs it.
func (s *Server) Index(ctx context.Context) error {
	if session := s.readySession(); session != nil {
		return session.relist(ctx)
	}
	r, err := s.acquire(ctx, nil)
	if err == nil && s.release(r, nil) {
		<-r.stopped
	}
	return err
}

// Start returns once the server is running and has listed what it offers.
func (s *Server) Start(ctx context.Context, client *host.Client) error {
	f := newFlight(client)
	r, err := s.acquire(ctx, f)
	if err == nil {
		r.session.catchUp(ctx)
		s.release(r, f)
	}
	return err
}

// Refresh is like [Server.Start], but a server that was running lists its tools again. That is for
// one that changes them without saying so.
func (s *Server) Refresh(ctx context.Context, client *host.Client) error {
	if session := s.readySession(); session != nil && session.relist(ctx) == nil {
		return nil
	}
	return s.Start(ctx, client)
}

// RootsChanged tells a running server that its host has other roots.
func (s *Server) RootsChanged() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current != nil {
		s.current.roots.hostChanged()
	}
}

func (s *Server) host() *host.Client {
	if s.options.Host == nil {
		return nil
	}
	return s.options.Host()
}

func (s *Server) timeouts() config.Timeouts {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.config.Timeouts
}

func (s *Server) readySession() *session {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil || !s.current.wanted {
		return nil
	}
	select {
	case <-s.current.ready:
		return s.current.session
	default:
		return nil
	}
}

// acquire returns a run that is ready, which the caller must release. f is nil if the run is needed
// only for its lists.
func (s *Server) acquire(ctx context.Context, f *flight) (*run, error) {
	s.mu.Lock()
	if s.life.Err() != nil {
		s.mu.Unlock()
		return nil, &NotRunError{context.Cause(s.life)}
	}
	if s.current != nil && f != nil && s.host() != nil && !Covers(s.current.capabilities.Keys(), f.client.Capabilities) {
		// A modern host may support more in this request than in its last. A server that believes
		// that it cannot ask may go ahead without asking.
		s.retireLocked(s.current)
	}
	if s.current == nil {
		s.current = s.newRun(f)
		s.latest = s.current
	} else {
		s.current.audience.add(f)
	}
	r := s.current
	r.users++
	r.wanted = r.wanted || f != nil
	s.mu.Unlock()

	select {
	case <-r.ready:
		if r.err == nil {
			return r, nil
		}
		s.release(r, f)
		return nil, &NotRunError{fmt.Errorf("it did not start: %w", r.err)}
	case <-ctx.Done():
		s.release(r, f) // the start goes on, for the next caller
		return nil, &NotRunError{context.Cause(ctx)}
	}
}

// release gives up one use of r, and reports whether that stops it at once.
func (s *Server) release(r *run, f *flight) bool {
	r.audience.remove(f)
	s.mu.Lock()
	defer s.mu.Unlock()
	r.users--
	if r.users > 0 {
		return false
	}
	if !r.wanted || s.current != r {
		s.retireLocked(r)
		return true
	}
	s.startIdleTimer(r)
	return false
}

// startIdleTimer needs s.mu. By default a server that has one user has no such timer, since it may
// hold that user's open transaction or browser.
func (s *Server) startIdleTimer(r *run) {
	limit := s.config.Timeouts.Idle
	if limit == 0 && s.options.Shared {
		limit = sharedIdleTimeout
	}
	if r.idle != nil {
		r.idle.Stop()
	}
	if limit == 0 {
		return
	}
	r.idle = time.AfterFunc(limit, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if r.users == 0 {
			s.retireLocked(r)
		}
	})
}

// retire sends new requests to a new run, and stops r once it has answered those that it has.
func (s *Server) retire(r *run) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.retireLocked(r)
}

func (s *Server) retireLocked(r *run) {
	if s.current == r {
		s.current = nil
	}
	if r != nil && r.users == 0 {
		r.stop(nil)
	}
}

// Covers reports whether names has each of a host's capabilities.
func Covers(names []string, capabilities wire.Object) bool {
	return !slices.ContainsFunc(capabilities, func(m wire.Member) bool { return !slices.Contains(names, m.Key) })
}
