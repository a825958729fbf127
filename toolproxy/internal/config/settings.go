package config

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"example.com/unicornrentals/toolproxy/internal/policy"
)

// Settings are the contents of the file's "toolproxy" key.
type Settings struct {
	AlwaysOn       policy.Patterns
	Rules          policy.Rules
	ReadOnlyTools  policy.Patterns // tools that count as read-only, whatever their annotations say
	WriteTools     policy.Patterns // tools that never do; this overrules ReadOnlyTools too
	Pin            bool            // hold back each tool that is new or has changed, until it has been reviewed
	IndexWait      time.Duration   // how long the first search waits for servers that are not in the cache
	MaxWidgetTools int
	SharedWidgets  bool // the widgets of several servers may be listed, though they can call each other's tools
}

// Timeouts are the time limits for one server.
type Timeouts struct {
	Start time.Duration // to start and list its tools
	Call  time.Duration
	Idle  time.Duration // without a call, before it is stopped; zero unless the user set it
}

// DefaultTimeouts give a server time to download itself on its first start. A call ends when
// AgentCore Gateway would end it.
func DefaultTimeouts() Timeouts {
	return Timeouts{Start: time.Minute, Call: 15 * time.Minute}
}

// or takes from other each limit that t does not set.
func (t Timeouts) or(other Timeouts) Timeouts {
	return Timeouts{Start: cmp.Or(t.Start, other.Start), Call: cmp.Or(t.Call, other.Call), Idle: cmp.Or(t.Idle, other.Idle)}
}

const timeoutKeys = "start_timeout, call_timeout, idle_timeout"

// read takes one of timeoutKeys, and reports whether key was one.
func (t *Timeouts) read(key string, value node) bool {
	timeout := map[string]*time.Duration{"start_timeout": &t.Start, "call_timeout": &t.Call, "idle_timeout": &t.Idle}[key]
	if timeout != nil {
		*timeout = value.duration()
	}
	return timeout != nil
}

// readSettings refuses unknown keys, since a mistyped rule would otherwise forbid nothing. names
// has every server in the file, including disabled ones.
func (c *Config) readSettings(settings node, names []string) {
	c.IndexWait, c.MaxWidgetTools = 10*time.Second, 24
	var timeouts Timeouts
	var overrides node
	var reviews string
	for key, member := range settings.members() {
		switch key {
		case "always_on":
			c.AlwaysOn = readPatterns(member, names)
		case "read_only_tools":
			c.ReadOnlyTools = readPatterns(member, names)
		case "write_tools":
			c.WriteTools = readPatterns(member, names)
		case "pin":
			c.Pin = member.flag()
		case "reviews":
			reviews = member.text()
		case "ask", "allow", "deny":
			member.fail(`belongs in a rule: "rules": [{"allow": ["*"]}, {%q: [...]}]`, key)
		case "rules":
			c.Rules = readRules(member, names)
		case "index_wait":
			c.IndexWait = member.duration()
		case "max_widget_tools":
			c.MaxWidgetTools = member.count()
		case "shared_widgets":
			c.SharedWidgets = member.flag()
		case "servers":
			overrides = member
		default:
			if !timeouts.read(key, member) {
				member.fail("unknown setting; there are always_on, rules, read_only_tools, write_tools, pin, reviews, index_wait, max_widget_tools, shared_widgets, servers, %s", timeoutKeys)
			}
		}
	}

	c.reviewFolder = c.findReviewFolder(reviews)
	c.readServerSettings(overrides, timeouts, names)
}

// readServerSettings reads the setting "servers", and gives each server its timeouts. timeouts are
// those that are set for all servers.
func (c *Config) readServerSettings(overrides node, timeouts Timeouts, names []string) {
	byName, ignoresRoots := map[string]Timeouts{}, map[string]bool{}
	for name, override := range overrides.members() {
		name = norm.NFC.String(name)
		if !slices.Contains(names, name) {
			override.fail("the file has no such server")
		}
		var own Timeouts
		for key, member := range override.members() {
			if key == "ignore_roots" {
				ignoresRoots[name] = member.flag()
			} else if !own.read(key, member) {
				member.fail("unknown setting; there are %s, ignore_roots", timeoutKeys)
			}
		}
		byName[name] = own
	}
	for _, server := range c.Servers {
		server.Timeouts = byName[server.Name].or(timeouts).or(server.entryTimeouts).or(DefaultTimeouts())
		server.IgnoreRoots = ignoresRoots[server.Name]
	}
}

func readRules(list node, names []string) policy.Rules {
	var rules policy.Rules
	allows := false
	for _, entry := range list.items() {
		var rule policy.Rule
		for key, member := range entry.members() {
			switch key {
			case "users":
				rule.Users = readPeople(member)
			case "groups":
				rule.Groups = readPeople(member)
			case "allow":
				rule.Allow = readPatterns(member, names)
				allows = true
			case "deny":
				rule.Deny = readPatterns(member, names)
			case "ask":
				rule.Ask = readPatterns(member, names)
			case "read_only":
				rule.ReadOnly = member.flag()
			default:
				member.fail("unknown key; a rule has users, groups, allow, deny, ask and read_only")
			}
		}
		if rule.ReadOnly && len(rule.Allow) == 0 {
			entry.fail(`"read_only" limits the rule's own "allow", and it has none; add "allow": ["*"]`)
		}
		rules = append(rules, rule)
	}
	if len(rules) > 0 && !allows {
		list.fail(`no rule allows anything; add "allow": ["*"] to allow all that is not denied`)
	}
	return rules
}

func readPeople(list node) []string {
	people := list.words()
	if len(people) == 0 && (list.absent() || list.value.IsArray()) {
		list.fail("is empty; leave the key out if the rule is for everyone")
	}
	return people
}

func readPatterns(list node, names []string) policy.Patterns {
	var patterns policy.Patterns
	for _, item := range list.items() {
		pattern := strings.TrimSpace(item.text())
		if server, tool, ok := strings.Cut(pattern, "/"); ok {
			pattern = norm.NFC.String(server) + "/" + tool // as servers' names are
		}
		switch {
		case pattern != "*" && !strings.Contains(pattern, "/"):
			item.fail(`%q should be "server/tool", such as "%[1]s/*" or "*/%[1]s"`, pattern)
		case strings.HasSuffix(pattern, "/"):
			item.fail(`%q names no tool; "%[1]s*" is all of them`, pattern)
		case !slices.ContainsFunc(names, policy.Patterns{pattern}.Reach):
			item.fail("%q matches no server in the file", pattern)
		}
		patterns = append(patterns, pattern)
	}
	return patterns
}
