package config

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// This file reads the restrictions whose form is particular to one of a host's other files.

// applyOtherEntry reads the server's entry in another of its host's files, which the host would have
// merged with this one.
func (e *entry) applyOtherEntry(list node) {
	other := list.get(e.Name)
	// A whole entry that is switched off is the copy that the user left behind when they moved the
	// server here.
	if !other.has("command", "url") {
		e.offIfFalse(other.get("enabled"))
		e.offIfTrue(other.get("disabled"))
	}
	for _, key := range []restriction{
		{[]string{"enabled_tools"}, (*entry).allowOnlyTools},
		{[]string{"disabled_tools"}, (*entry).denyTools},
		{[]string{"tools"}, (*entry).readTools},
		{[]string{"default_tools_approval_mode"}, (*entry).readDefaultMode},
	} {
		if value := other.get(key.keys...); !value.absent() {
			key.apply(e, value)
		}
	}
}

// applyGeminiEnablement reads what `gemini mcp disable` has written.
func (e *entry) applyGeminiEnablement(servers node) {
	e.offIfFalse(servers.get(strings.ToLower(strings.TrimSpace(e.Name)), "enabled"))
}

// applyGeminiPolicy reads the rules of Gemini's policy engine that deny or ask. Each counts whatever
// its conditions and its priority. One for every server's every tool is left to Gemini.
func (e *entry) applyGeminiPolicy(rules node) {
	for _, rule := range rules.items() {
		decision, server := rule.get("decision"), rule.get("mcpName").text()
		verdict := readDecision(decision, "ask_user")
		if verdict == allow {
			continue
		}
		tools := rule.get("toolName").oneOrMore()
		if len(tools) == 0 {
			tools = []string{"*"}
		}
		for _, tool := range tools {
			switch {
			case server == "" && strings.HasPrefix(tool, geminiNames.before) && tool != "mcp_*":
				e.restrict(geminiNames, toolRule{decision, tool, verdict})
			case e.isNamed(server) || server == "*" && tool != "*":
				e.restrict(ownNames, toolRule{decision, tool, verdict})
			}
		}
	}
}

// readDecision reads "allow", "deny" or the host's word for asking. Any other is a mistake, since a
// mistyped "deny" would otherwise forbid nothing.
func readDecision(word node, asking string) verdict {
	decision, known := map[string]verdict{"allow": allow, "deny": deny, asking: ask}[word.text()]
	if !known {
		word.fail(`should be "allow", "deny" or %q`, asking)
		return deny
	}
	return decision
}

// applyVSCodeApprovals reads the tools that VS Code always asks about.
func (e *entry) applyVSCodeApprovals(tools node) {
	for name, eligible := range tools.members() {
		if eligible.value.Type == gjson.False {
			e.restrict(ownNames, toolRule{eligible, strings.TrimPrefix(name, e.Name+"/"), ask})
		}
	}
}

// applyCursorDenials reads rules such as Mcp(github:delete_*).
func (e *entry) applyCursorDenials(list node) {
	for _, rule := range rulesFrom(list, deny) {
		if inner, ok := strings.CutPrefix(rule.pattern, "Mcp("); ok {
			rule.pattern = strings.TrimSuffix(inner, ")")
			e.restrict(cursorNames, rule)
		}
	}
}

// applyCursorHooks withholds the tools that a matcher such as MCP:drop_table names.
func (e *entry) applyCursorHooks(hooks node) {
	for _, hook := range hooks.items() {
		if matcher := hook.get("matcher"); strings.Contains(matcher.text(), cursorHookNames.before) {
			e.applyHook(cursorHookNames, matcher)
		}
	}
}

// applyKiroPermissions reads the rules that deny or ask. One for every tool, with no exception, is
// left to Kiro.
func (e *entry) applyKiroPermissions(rules node) {
	for _, rule := range rules.items() {
		effect, capability := rule.get("effect"), strings.ToLower(rule.get("capability").value.Str)
		if capability != "mcp" && capability != "all" {
			continue
		}
		verdict := readDecision(effect, "ask")
		if verdict == allow {
			continue
		}
		matches, exceptions := rulesFrom(rule.get("match"), verdict), rulesFrom(rule.get("exclude"), allow)
		switch {
		case len(exceptions) == 0:
			matches = slices.DeleteFunc(matches, isForEveryServer)
		case len(matches) == 0:
			matches = []toolRule{{effect, "*", verdict}}
		}
		e.restrict(kiroPermissionNames, slices.Concat(matches, exceptions)...)
	}
}

// applyKiroHookFile withholds the tools that a matcher such as @github/delete_.* names.
func (e *entry) applyKiroHookFile(hooks node) {
	for _, hook := range hooks.items() {
		matcher, isOn := hook.get("matcher"), hook.get("enabled").value.Type != gjson.False
		if isOn && hook.get("trigger").text() == "PreToolUse" && strings.Contains(matcher.text(), kiroNames.before+e.Name) {
			e.applyHook(kiroNames, matcher)
		}
	}
}
