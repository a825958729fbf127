package proxy

import (
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/unicornrentals/toolproxy/internal/catalog"
	"example.com/unicornrentals/toolproxy/internal/config"
	"example.com/unicornrentals/toolproxy/internal/host"
	"example.com/unicornrentals/toolproxy/internal/policy"
)

// The states of a server.
const (
	Ready    = "ready"    // its tools are known, and it starts when called
	Starting = "starting" // it has not listed its tools yet
	Failed   = "failed"   // its last start failed, or it has crashed since
)

// A ServerStatus describes one server.
type ServerStatus struct {
	Name      string `json:"name"`
	State     string `json:"state"`
	Tools     int    `json:"tools"`
	LastError string `json:"last_error,omitempty"`
}

// A Status describes the whole proxy. Its token counts are estimates.
type Status struct {
	Servers       []ServerStatus `json:"servers"`
	Listed        []string       `json:"listed"`
	DirectTokens  int            `json:"direct_tokens"` // with every server's tools loaded
	ProxiedTokens int            `json:"proxied_tokens"`
	Warnings      []string       `json:"warnings,omitempty"`
}

// Status waits for indexing as a search does, and reports.
func (p *Proxy) Status(ctx context.Context) Status {
	// The function is called with p.mu held.
	p.waitForIndex(ctx, &p.searchWait, func(server string) bool { return !p.backends[server].entry.Indexed() })
	c := p.caller(ctx, &host.Client{Capabilities: indexCapabilities})
	status := Status{Servers: p.Servers()}
	var all []string
	tools := p.known().Tools
	for _, tool := range tools {
		all = append(all, tool.JSON)
	}
	listed := p.definitions(c)
	for _, definition := range listed {
		status.Listed = append(status.Listed, gjson.Get(definition, "name").Str)
	}
	status.DirectTokens, status.ProxiedTokens = tokens(all), tokens(listed)
	status.Warnings = slices.Concat(c.config.Warnings, p.unstartable(c.config, status.Servers), p.withheld(c), p.changeWarnings(c), p.listing(c).warnings,
		unmatched("always_on", c.config.AlwaysOn, tools), unmatched("write_tools", c.config.WriteTools, tools))
	for _, rule := range c.rules {
		status.Warnings = slices.Concat(status.Warnings, unmatched("deny", rule.Deny, tools), unmatched("ask", rule.Ask, tools))
	}
	return status
}

// Servers describes each server as it is now.
func (p *Proxy) Servers() []ServerStatus {
	var servers []ServerStatus
	for _, b := range p.setup.Load().backends {
		servers = append(servers, p.serverStatus(b))
	}
	return servers
}

// unstartable returns a warning for each server that is ready only because its tools are in the cache.
// That is no failure, as a host may give toolproxy variables that a terminal lacks.
func (p *Proxy) unstartable(file *config.Config, servers []ServerStatus) (warnings []string) {
	for _, server := range file.Servers {
		if !slices.ContainsFunc(servers, func(s ServerStatus) bool { return s.Name == server.Name && s.State == Ready }) {
			continue
		}
		if err := server.Check(p.options.Secrets); err != nil {
			warnings = append(warnings, server.Name+" would not start from here: "+err.Error())
		}
	}
	return warnings
}

// withheld returns a warning for each tool, prompt or resource that is not offered, though no rule names it.
func (p *Proxy) withheld(c caller) (warnings []string) {
	l := p.listing(c)
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, b := range c.backends {
		for _, tool := range b.tools {
			if tool.Unusable != "" {
				warnings = append(warnings, tool.ID+" is not offered: "+tool.Unusable)
			}
		}
		if len(b.entry.Prompts)+len(b.entry.Resources)+len(b.entry.Templates) > 0 && !c.mayBrowse(b) {
			warnings = append(warnings, b.name+": its prompts and resources are not offered, as the rules keep you from some of its tools")
		} else if all := slices.Concat(b.entry.Resources, b.entry.Templates); len(l.readable(b.name, all)) < len(all) {
			warnings = append(warnings, b.name+": its resources are not offered to a host that shows widgets, as those of "+l.otherReader(b.name)+
				" could read them; give one to the host directly, or set shared_widgets if you trust those widgets")
		}
	}
	return warnings
}

// unmatched returns a warning for each pattern that matches no tool, and so may be mistyped.
func unmatched(setting string, patterns policy.Patterns, tools []*catalog.Tool) (warnings []string) {
	for _, pattern := range patterns {
		if !slices.ContainsFunc(tools, func(tool *catalog.Tool) bool { return policy.Patterns{pattern}.Match(tool.ID) }) {
			warnings = append(warnings, setting+": no known tool matches "+pattern)
		}
	}
	return warnings
}

// tokens estimates how many tokens the definitions cost a model. The ratio was measured on AWS
// Labs' servers.
func tokens(definitions []string) int {
	const bytesPerToken = 4.5
	size := 0
	for _, definition := range definitions {
		size += len(gjson.Get(definition, "{name,description,inputSchema}|@ugly").Raw)
	}
	return int(float64(size) / bytesPerToken)
}

func (p *Proxy) serverStatus(b *backend) ServerStatus {
	p.mu.Lock()
	defer p.mu.Unlock()
	offered := catalog.Keep(b.tools, func(tool *catalog.Tool) bool { return !tool.Disabled && tool.Unusable == "" })
	return ServerStatus{Name: b.name, State: b.state(), Tools: len(offered), LastError: b.entry.LastError}
}

func (b *backend) state() string {
	switch {
	case !b.entry.Indexed() && (b.indexing != nil || b.entry.LastError == ""):
		return Starting
	case b.entry.LastError != "":
		return Failed
	}
	return Ready
}

// notReady returns a notice for the model that names the wanted servers whose tools are not
// known.
func (p *Proxy) notReady(wanted func(server string) bool) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var notices []string
	byState := map[string][]string{}
	for _, b := range p.setup.Load().backends {
		switch {
		case b.entry.Indexed() || !wanted(b.name):
		case b.signedOut && b.state() == Failed && p.options.SignIns != "":
			notices = append(notices, b.name+" is not searched, as "+b.entry.LastError+".")
		default:
			byState[b.state()] = append(byState[b.state()], b.name)
		}
	}
	if names := byState[Starting]; names != nil {
		notices = append(notices, "Still starting, so search again shortly: "+nameList(names)+".")
	}
	if names := byState[Failed]; names != nil {
		notices = append(notices, "Failed to start (`toolproxy status` says why): "+nameList(names)+".")
	}
	return strings.Join(notices, " ")
}
