package proxy

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/unicornrentals/mcpapp"
	"example.com/unicornrentals/toolproxy/internal/catalog"
	"example.com/unicornrentals/toolproxy/internal/host"
	"example.com/unicornrentals/toolproxy/internal/wire"
)

// renameURI returns another URI, or template, for one that an earlier server has too.
func renameURI(server, uri string) string {
	return "toolproxy://server/" + url.PathEscape(server) + "/" + uri
}

func (p *Proxy) resources(c caller) []offer {
	l := p.listing(c)
	return p.offers(c, func(b *backend) []string { return l.readable(b.name, b.entry.Resources) }, "uri", renameURI)
}

func (p *Proxy) templates(c caller) []offer {
	l := p.listing(c)
	return p.offers(c, func(b *backend) []string { return l.readable(b.name, b.entry.Templates) }, "uriTemplate", renameURI)
}

func (p *Proxy) templateDefinitions(c caller) []string { return definitionsOf(p.templates(c)) }

// resourceDefinitions lists the servers' resources, and the widgets of the tools in the caller's listing.
func (p *Proxy) resourceDefinitions(c caller) []string {
	if c.signedOut {
		return nil
	}
	offers := p.resources(c)
	for _, tool := range p.listing(c).tools {
		if _, listed := findOffer(offers, tool.uri); !listed && tool.uri != "" {
			widget := mcp.Resource{URI: tool.uri, Name: tool.name, MIMEType: mcpapp.WidgetMIMEType}
			offers = append(offers, offer{definition: wire.ObjectOf(widget), public: tool.uri})
		}
	}
	return definitionsOf(offers)
}

// relistResources asks the servers that are running anyway, since few announce a new resource.
func (p *Proxy) relistResources(ctx context.Context, c caller) {
	ctx, cancel := context.WithTimeout(ctx, p.listWait.limit)
	defer cancel()
	var listing sync.WaitGroup
	for _, b := range p.resourceServers(c) {
		if b.Running() {
			listing.Go(func() { _ = b.Index(ctx) }) // what is known so far stays
		}
	}
	listing.Wait()
}

// resourceServers returns the servers that have resources for the caller.
func (p *Proxy) resourceServers(c caller) []*backend {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.backends), func(b *backend) bool { return b.entry.Resources == nil || !c.mayBrowse(b) })
}

// A source is a server that may have a resource, and the URI by which it knows it.
type source struct {
	server *backend
	uri    string
}

// A directory is the resources that one caller has been told of.
type directory struct {
	listing
	proxy                *Proxy
	caller               caller
	resources, templates []offer
}

func (p *Proxy) directory(c caller) directory {
	return directory{p.listing(c), p, c, p.resources(c), p.templates(c)}
}

// find returns the source of a widget, a link, a listed resource or one that fits a template.
func (d directory) find(uri string) (source, bool) {
	if tool, ok := d.listing.find(func(l listed) bool { return l.uri == uri && uri != "" }); ok {
		return source{d.caller.byName[tool.Server], tool.WidgetURI}, true
	}
	if linked, ok := d.proxy.followLink(d.caller, d.listing, uri); ok {
		return linked, true
	}
	if resource, ok := findOffer(d.resources, uri); ok {
		return source{resource.server, resource.own}, true
	}
	template, ok := matchTemplate(d.templates, uri)
	renaming := strings.TrimSuffix(template.public, template.own)
	return source{template.server, strings.TrimPrefix(uri, renaming)}, ok
}

// sources returns where the caller may look for a resource, in order. There are several only for a
// widget that no tool names, whose URI is no secret.
func (p *Proxy) sources(ctx context.Context, c caller, uri string) []source {
	if c.signedOut {
		return nil
	}
	p.waitForIndex(ctx, &p.listWait, c.Reaches)
	known := p.directory(c)
	if found, ok := known.find(uri); ok {
		return []source{found}
	}

	// A server need not list all its resources, and a host may have kept an earlier widget's URI.
	var sources []source
	if isWidgetURI(uri) {
		for _, b := range p.openWidgetServers(c, known.listing) {
			sources = append(sources, source{b, uri})
		}
	} else if servers := p.resourceServers(c); len(servers) == 1 && known.mayRead(servers[0].name, uri) {
		sources = append(sources, source{servers[0], uri})
	}
	return sources
}

// matchTemplate returns the template that has the longest fixed start in common with uri. Whether the
// rest fits is for its server to say.
func matchTemplate(templates []offer, uri string) (best offer, ok bool) {
	longest := 0
	for _, template := range templates {
		if fixed, _, _ := strings.Cut(template.public, "{"); strings.HasPrefix(uri, fixed) && len(fixed) > longest {
			best, longest = template, len(fixed)
		}
	}
	return best, longest > 0
}

// openWidgetServers returns the servers that may be asked for a widget by an unknown URI. Those
// are the listed servers in which the caller may use every tool that has a widget.
func (p *Proxy) openWidgetServers(c caller, l listing) []*backend {
	var servers []*backend
	for _, tool := range l.tools {
		if tool.uri != "" {
			servers = append(servers, c.byName[tool.Server])
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Compact(servers), func(b *backend) bool {
		return slices.ContainsFunc(b.listable, func(t *catalog.Tool) bool { return t.WidgetURI != "" && !c.isAllowed(t) })
	})
}

func (p *Proxy) readResource(ctx context.Context, c caller, request host.Request) (wire.Object, error) {
	uri := request.Params.Get("uri").Str
	err := resourceNotFound(uri)
	for _, from := range p.sources(ctx, c, uri) {
		var result wire.Object
		if result, err = send(ctx, from.server, request, request.Params.With("uri", from.uri)); err == nil {
			return withPublicURI(result, from.uri, uri), nil
		}
	}
	return nil, err
}

func resourceNotFound(uri string) error {
	return &jsonrpc.Error{Code: host.CodeResourceNotFound, Message: "Resource not found", Data: wire.Object{}.With("uri", uri).Bytes()}
}

// withPublicURI gives the contents of a result the URI that the host asked for.
func withPublicURI(result wire.Object, own, public string) wire.Object {
	if own == public {
		return result
	}
	contents := wire.Elements(result.Get("contents"))
	for i, text := range contents {
		if content := wire.ParseObject(text); content.Get("uri").Str == own {
			contents[i] = content.With("uri", public).String()
		}
	}
	return result.WithRaw("contents", wire.Array(contents))
}

// subscribe relays the start or the end of a subscription.
func (p *Proxy) subscribe(ctx context.Context, c caller, request host.Request) (wire.Object, error) {
	uri := request.Params.Get("uri").Str
	sources := p.sources(ctx, c, uri)
	if len(sources) == 0 {
		return nil, resourceNotFound(uri)
	}
	from := sources[0]
	if request.Method == "resources/subscribe" {
		from.server.watched.Store(from.uri, uri)
	}
	return send(ctx, from.server, request, request.Params.With("uri", from.uri))
}

func (p *Proxy) announceUpdate(b *backend, params wire.Object) {
	if uri, ok := b.watched.Load(params.Get("uri").Str); ok {
		params = params.With("uri", uri)
	}
	if client := p.attached.client.Load(); client != nil {
		client.Notify("notifications/resources/updated", params)
	}
}
