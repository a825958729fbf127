package proxy

import (
	"crypto/rand"
	"strings"

	"example.com/unicornrentals/toolproxy/internal/catalog"
	"example.com/unicornrentals/toolproxy/internal/wire"
)

// A link is the URI of a resource that a tool's result gave to a user, who may then read it.
type link struct{ user, uri string }

// A linkTarget is the tool that gave a link, and the URI that it gave.
type linkTarget struct {
	tool *catalog.Tool
	uri  string
}

// relayLinks remembers where the links in a result lead. A link gets a private URI if its own would
// be taken for another server's, or if another server's widget could guess it and read the resource.
func (p *Proxy) relayLinks(c caller, tool *catalog.Tool, result wire.Object) wire.Object {
	content := result.Get("content")
	if !strings.Contains(content.Raw, "resource_link") { // which spares most results a second scan
		return result
	}
	known, blocks, renamed := p.directory(c), wire.Elements(content), false
	for i, text := range blocks {
		block := wire.ParseObject(text)
		if block.Get("type").Str != "resource_link" {
			continue
		}
		own := strings.Clone(block.Get("uri").Str) // or it would keep the whole result in memory
		owner, found := known.find(own)
		isTaken := found && owner.server.name != tool.Server
		switch needsPrivate := isTaken || !known.mayRead(tool.Server, own); {
		case needsPrivate && !hasMeaningToHosts(own):
			private := "toolproxy://link/" + rand.Text() + "/" + own
			p.links.Set(link{c.Subject, private}, linkTarget{tool, own})
			blocks[i], renamed = block.With("uri", private).String(), true
		case !isTaken:
			p.links.Set(link{c.Subject, own}, linkTarget{tool, own})
		}
	}
	if !renamed {
		return result
	}
	return result.WithRaw("content", wire.Array(blocks))
}

// hasMeaningToHosts is true of a web address, which a host opens by itself, and of a widget's URI.
func hasMeaningToHosts(uri string) bool {
	return strings.HasPrefix(uri, "https://") || strings.HasPrefix(uri, "http://") || isWidgetURI(uri)
}

// followLink returns where a link that the caller was given leads, while they may still use its tool.
func (p *Proxy) followLink(c caller, l listing, uri string) (source, bool) {
	target := p.links.Get(link{c.Subject, uri})
	if target.tool == nil || len(p.known().Named(target.tool.ID, c.mayUse)) != 1 {
		return source{}, false
	}
	server, isPrivate := c.byName[target.tool.Server], uri != target.uri
	return source{server, target.uri}, server != nil && (isPrivate || l.mayRead(server.name, uri))
}
