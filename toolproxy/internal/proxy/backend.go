package proxy

import (
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"example.com/unicornrentals/mcpapp"
	"example.com/unicornrentals/toolproxy/internal/catalog"
	"example.com/unicornrentals/toolproxy/internal/config"
	"example.com/unicornrentals/toolproxy/internal/review"
	"example.com/unicornrentals/toolproxy/internal/upstream"
	"example.com/unicornrentals/toolproxy/internal/wire"
)

// A backend is one server behind the proxy, and what we know about it.
type backend struct {
	*upstream.Server
	name    string
	saving  sync.Mutex // held during an update, so that the cache is written in the order of the updates
	watched sync.Map   // for each URI that the host has subscribed to, the one by which it knows it

	// Guarded by Proxy.mu. The slices are replaced, never changed.
	config    *config.Server
	settings  config.Settings
	key       string
	entry     catalog.Entry
	tools     []*catalog.Tool
	listable  []*catalog.Tool // those of tools that may be listed directly
	record    *review.Record
	changes   []review.Change // to its tools or instructions, that wait for a review
	indexing  chan struct{}   // nil unless it is being indexed; closed when that ends
	lastTried time.Time       // when indexing last failed
	signedOut bool            // its last failure was for want of a sign-in

	triedInWorkspace bool // see indexInWorkspace
}

// Where no one host can be described to a server, it is told that its client can be asked. Each
// question then goes to the caller, or is answered with no. A server that believed that it could not
// ask might go ahead without asking.
var (
	hostedCapabilities = wire.ParseObject(`{"elicitation":{"form":{},"url":{}},"sampling":{}}`).
				With("extensions", map[string]any{wire.AppsExtension: map[string]any{"mimeTypes": []string{mcpapp.WidgetMIMEType}}})
	// An index should have the tools that any host would get.
	indexCapabilities = hostedCapabilities.With("roots", wire.Object{})
)

func (p *Proxy) newBackend(server *config.Server) *backend {
	b := &backend{name: server.Name}
	capabilities := indexCapabilities
	if p.options.Shared || p.options.Gateway {
		capabilities = hostedCapabilities
	}
	b.Server = upstream.New(server, upstream.Options{
		Secrets:           p.options.Secrets,
		Log:               p.options.ServerLogs.For(server.Name),
		Transport:         func(launch config.Launch) http.RoundTripper { return p.transport(b.name, launch) },
		Host:              p.attached.client.Load,
		Capabilities:      capabilities,
		Shared:            p.options.Shared,
		IsCurrent:         func(tool *catalog.Tool) bool { return p.isCurrent(b, tool) },
		OnListed:          func(listed catalog.Entry) { p.noteListed(b, listed) },
		OnFailure:         func(err error) { p.noteFailure(b, err) },
		OnResourceUpdated: func(params wire.Object) { p.announceUpdate(b, params) },
	})
	return b
}

func (p *Proxy) noteListed(b *backend, listed catalog.Entry) {
	p.update(b, func(known *catalog.Entry) {
		if listed.SameTools(*known) { // so the list holds for the hosts that it held for before, too
			listed.Capabilities = append(listed.Capabilities, known.Capabilities...)
		}
		listed.Capabilities = slices.Compact(slices.Sorted(slices.Values(listed.Capabilities)))
		*known = listed
	})
}

func (p *Proxy) noteFailure(b *backend, err error) {
	p.options.Log.Warn("server failed", "server", b.name, "error", err.Error())
	p.update(b, func(known *catalog.Entry) {
		known.LastError = err.Error()
		_, b.signedOut = errors.AsType[*upstream.AuthError](err)
	})
}

// update changes what is known of a server, in memory and in the cache.
func (p *Proxy) update(b *backend, change func(*catalog.Entry)) {
	b.saving.Lock()
	defer b.saving.Unlock()
	p.mu.Lock()
	before, key := b.entry, b.key
	entry := before
	change(&entry)
	b.entry = entry
	if !entry.SameTools(before) || entry.Instructions != before.Instructions {
		p.setEntry(b, entry)
	}
	p.mu.Unlock()

	if entry.Same(before) && !before.Expired() {
		return
	}
	if !entry.Indexed() {
		// We have no tools to save. Do not erase any that another process has saved meanwhile.
		entry = p.options.Cache.Load(key)
		change(&entry)
	}
	if err := p.options.Cache.Save(key, b.name, entry); err != nil {
		p.options.Log.Warn("cache not written", "server", b.name, "error", err.Error())
	}
	p.announceChanges()
}

// setEntry replaces a server's tools. The caller holds p.mu.
func (p *Proxy) setEntry(b *backend, entry catalog.Entry) {
	p.catalog = nil
	p.setTools(b, entry)
}

// setTools is the part of setEntry that changes only b, and so may run for several servers at once.
func (p *Proxy) setTools(b *backend, entry catalog.Entry) {
	b.entry = entry
	b.tools = entry.Tools(b.name)
	b.changes = p.findChanges(b)
	b.listable = nil
	for _, tool := range b.tools {
		if change, ok := review.Find(b.changes, tool.Name); ok {
			distrust(tool, change, b.settings.Pin)
		}
		tool.Effect = overrule(tool, b.settings)
		tool.Disabled = !b.config.AllowsTool(tool.Name)
		if tool.WidgetURI != "" || tool.Callback || tool.NeedsApproval || b.settings.AlwaysOn.Match(tool.ID) {
			b.listable = append(b.listable, tool)
		}
	}
}

// overrule returns a tool's effect once the settings have had their say.
func overrule(tool *catalog.Tool, settings config.Settings) catalog.Effect {
	writes := settings.WriteTools.Match(tool.ID)
	switch {
	case writes && tool.Effect != catalog.Destroys:
		return catalog.Writes
	case !writes && settings.ReadOnlyTools.Match(tool.ID):
		return catalog.Reads
	}
	return tool.Effect
}

// isCurrent reports whether a tool that was allowed to run is still there, and no less safe.
func (p *Proxy) isCurrent(b *backend, judged *catalog.Tool) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.ContainsFunc(b.tools, func(tool *catalog.Tool) bool {
		return tool.Name == judged.Name && !tool.Held && (tool.ReadOnly() || !judged.ReadOnly())
	})
}
