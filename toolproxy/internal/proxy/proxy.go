// Package proxy puts any number of MCP servers behind discover_tools, call_tool and read_tool.
// It decides what each caller may find and run. Package host talks to the caller, and package
// upstream to the servers.
package proxy

import (
	"cmp"
	"context"
	"crypto/rand"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"

	"example.com/unicornrentals/toolproxy/internal/catalog"
	"example.com/unicornrentals/toolproxy/internal/config"
	"example.com/unicornrentals/toolproxy/internal/host"
	"example.com/unicornrentals/toolproxy/internal/recent"
	"example.com/unicornrentals/toolproxy/internal/serverlog"
	"example.com/unicornrentals/toolproxy/internal/wire"
)

// Options say where a Proxy runs. Only Cache is required.
type Options struct {
	Cache      catalog.Cache
	ServerLogs serverlog.Dir
	Secrets    config.Secrets
	// SignIns is the folder of the user's sign-ins to remote servers. Without it the proxy signs in only
	// with client credentials.
	SignIns string
	Log     *slog.Logger // for what goes wrong with servers and the config
	Audit   io.Writer    // gets a line for each call

	// SignIn refuses every caller who is not a verified user. Nothing is then allowed until a
	// rule allows it.
	SignIn bool
	// Shared is true if several hosts share each server.
	Shared bool
	// Gateway lists only the proxy's own tools, since a gateway keeps one list for everyone. The proxy then
	// serves a single session, and its children come from an image that never changes.
	Gateway bool
}

// A Proxy is the [host.Backend] for all the servers of one config. It takes the caller from the
// [policy.User] in each context.
type Proxy struct {
	options      Options
	instance     string // differs in each process
	life         context.Context
	end          context.CancelFunc
	setup        atomic.Pointer[setup]
	edits        edits
	reviewFolder folderWatch
	signInFolder folderWatch
	attached     attachedHost
	audit        *auditLog
	// Each call holds a read lock on this until it is in the audit log, so that Close can wait
	// for them all.
	calls sync.RWMutex

	links      recent.Map[link, linkTarget]
	instructed recent.Map[reader, instruction]

	indexSlots   chan struct{}
	refreshSlots chan struct{}
	listWait     waitBudget
	searchWait   waitBudget

	mu       sync.Mutex
	backends map[string]*backend    // of every config so far, since a server may come back
	catalog  *catalog.Catalog       // nil when it must be built again
	merged   map[string]mergedLists // the last of each kind of offer, by its key
}

// New returns a proxy that knows what the cache holds. It starts nothing.
func New(file *config.Config, options Options) *Proxy {
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	p := &Proxy{
		options:      options,
		instance:     rand.Text(),
		audit:        newAuditLog(options.Audit),
		indexSlots:   make(chan struct{}, parallelStarts),
		refreshSlots: make(chan struct{}, parallelRefreshes),
		listWait:     waitBudget{limit: file.IndexWait / 2},
		searchWait:   waitBudget{limit: file.IndexWait},
		backends:     map[string]*backend{},
		merged:       map[string]mergedLists{},
	}
	p.life, p.end = context.WithCancel(context.Background())
	p.apply(file)
	return p
}

// Answer implements [host.Backend].
func (p *Proxy) Answer(ctx context.Context, request host.Request) (wire.Object, error) {
	// Behind a gateway, the list of tools is the same under any rules.
	if isOutdated(ctx) && request.Method != "tools/list" {
		return refuseOutdated(request.Method)
	}
	p.catchUp() // so that no request is judged by rules that the file no longer has
	c := p.caller(ctx, request.Client)
	switch request.Method {
	case "tools/call":
		return p.call(ctx, c, request)
	case "prompts/get":
		return p.getPrompt(ctx, c, request)
	case "resources/read":
		return p.readResource(ctx, c, request)
	case "resources/subscribe", "resources/unsubscribe":
		return p.subscribe(ctx, c, request)
	case "completion/complete":
		return p.complete(ctx, c, request)
	}
	for _, list := range lists {
		if list.method == request.Method {
			return p.answerList(ctx, c, list), nil
		}
	}
	return nil, wire.MethodNotFound(request.Method)
}

// Close stops every server, and waits until they have gone and their calls are logged.
func (p *Proxy) Close() {
	p.end()
	p.edits.stop()
	var closing sync.WaitGroup
	p.mu.Lock()
	for _, b := range p.backends {
		closing.Go(b.Close)
	}
	p.mu.Unlock()
	closing.Wait()
	p.calls.Lock()
	defer p.calls.Unlock()
}

// known returns every tool that is known now.
func (p *Proxy) known() *catalog.Catalog {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.catalog == nil {
		var tools []*catalog.Tool
		for _, b := range p.setup.Load().backends {
			tools = append(tools, b.tools...)
		}
		p.catalog = catalog.New(tools)
	}
	return p.catalog
}
