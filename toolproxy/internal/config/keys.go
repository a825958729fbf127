package config

import (
	"encoding/json"
	"time"

	"example.com/unicornrentals/toolproxy/internal/policy"
)

// entryKeys are the keys that hosts allow in a server's entry. Each is honoured in every file, since
// the file's host may be unknown. They are read in this order, so the later of two overrides.
var entryKeys = []struct {
	name string
	read func(*entry, node)
}{
	// A child process.
	{"command", (*entry).readCommand},
	{"args", (*entry).readArgs},
	{"cwd", func(e *entry, n node) { e.Dir = e.text(n) }},
	{"envFile", func(e *entry, n node) { e.EnvFile = e.text(n) }}, // Cursor, VS Code
	{"env_vars", (*entry).readPassedVariables},                    // Codex
	{"env", (*entry).readEnv},
	{"environment", (*entry).readEnv}, // opencode

	// A remote server.
	{"url", (*entry).readURL},
	{"serverUrl", (*entry).readURL},      // Windsurf
	{"httpUrl", (*entry).readURL},        // Gemini
	{"transport", (*entry).readType},     // when it is text, and not Cline's object
	{"transportType", (*entry).readType}, // Cline
	{"type", (*entry).readType},
	{"headers", (*entry).readHeaders},
	{"http_headers", (*entry).readHeaders},             // Codex
	{"env_http_headers", (*entry).readPassedHeaders},   // Codex
	{"bearer_token_env_var", (*entry).readBearerToken}, // Codex

	// Time limits.
	{"timeout", (*entry).readTimeout},
	{"startup_timeout_ms", func(e *entry, n node) { e.allowToStart(n.amount(time.Millisecond)) }}, // Codex
	{"startup_timeout_sec", func(e *entry, n node) { e.allowToStart(n.amount(time.Second)) }},     // Codex
	{"tool_timeout_sec", func(e *entry, n node) { e.entryTimeouts.Call = n.amount(time.Second) }}, // Codex

	// Restrictions that toolproxy enforces.
	{"disabled", (*entry).offIfTrue},                          // Cline, Kiro, Windsurf
	{"enabled", (*entry).offIfFalse},                          // Codex, opencode, Zed
	{"disabledTools", (*entry).denyTools},                     // Kiro, Windsurf
	{"disabled_tools", (*entry).denyTools},                    // Codex
	{"excludeTools", (*entry).denyTools},                      // Gemini
	{"enabled_tools", (*entry).allowOnlyTools},                // Codex
	{"includeTools", (*entry).allowOnlyTools},                 // Gemini
	{"tools", (*entry).readTools},                             // Codex, Copilot
	{"default_tools_approval_mode", (*entry).readDefaultMode}, // Codex
	{"toolFilters", (*entry).readFilters},                     // written by Config.Export

	// Restrictions and ways to connect that it cannot carry over.
	{"sandboxEnabled", refuseIfSet(noSandbox)},            // VS Code
	{"sandbox", (*entry).readSandbox},                     // VS Code
	{"remote", refuseIfSet(noOtherMachine)},               // Zed
	{"environment_id", (*entry).readEnvironmentID},        // Codex
	{"omit_tools_from", refuseIfSet(noSurfaces)},          // Codex
	{"headersHelper", refuseIfSet(noHeadersHelper)},       // Claude Code
	{"http_headers_helper", refuseIfSet(noHeadersHelper)}, // Codex
	{"tcp", refuseIfSet(noWebSocket)},                     // Gemini

	// Signing in.
	{"oauth", (*entry).readOAuth},
	{"auth", (*entry).readAuth},                                                 // Codex, Cursor
	{"scopes", (*entry).readScopes},                                             // Codex
	{"oauthScopes", (*entry).readScopes},                                        // Kiro
	{"oauth_resource", func(e *entry, n node) { e.OAuth.Resource = e.text(n) }}, // Codex
	{"oauthClientId", func(e *entry, n node) { e.OAuth.ClientID = e.text(n) }},  // Copilot
	{"oauthGrantType", (*entry).readGrant},                                      // Copilot
	{"oauthPublicClient", ignore},                                               // Copilot; a client is public unless it has a secret
	{"authProviderType", (*entry).readAuthProvider},                             // Gemini
	{"oidc", warnOfHostsAccount},                                                // Copilot
	{"targetAudience", warnOfHostsAccount},                                      // Gemini
	{"targetServiceAccount", warnOfHostsAccount},                                // Gemini

	// Keys that only spare the user a question, or that concern the host alone.
	{"autoApprove", ignore},                  // Cline, Kiro
	{"trust", ignore},                        // Gemini
	{"description", ignore},                  // Gemini
	{"alwaysLoad", ignore},                   // Claude Code
	{"metadata", ignore},                     // Cline
	{"remoteConfigured", ignore},             // Cline
	{"name", ignore},                         // Codex
	{"required", ignore},                     // Codex
	{"startup_readiness", ignore},            // Codex
	{"supports_parallel_tool_calls", ignore}, // Codex
	{"tool_input_schema_max_bytes", ignore},  // Codex
	{"dev", ignore},                          // VS Code
	{"gallery", ignore},                      // VS Code
	{"version", ignore},                      // VS Code
	{"source", ignore},                       // Zed
	{"settings", ignore},                     // Zed
}

// Reasons to refuse a server.
const (
	noSandbox       = "toolproxy has no sandbox"
	noOtherMachine  = "toolproxy cannot run a server on another machine"
	noSurfaces      = "toolproxy offers a tool wherever call_tool is offered"
	noHeadersHelper = "toolproxy does not run a command to get headers"
	noWebSocket     = "toolproxy does not speak WebSocket"
)

func ignore(*entry, node) {}

func refuseIfSet(reason string) func(*entry, node) {
	return func(e *entry, n node) {
		if n.isSet() {
			e.refuse(n, reason)
		}
	}
}

// readSandbox refuses an entry that has a sandbox's rules, unless it says that they are not in use.
func (e *entry) readSandbox(n node) {
	if n.isSet() && !e.node.has("sandboxEnabled") {
		e.refuse(n, noSandbox)
	}
}

func (e *entry) readEnvironmentID(n node) {
	if n.text() != "local" {
		e.refuse(n, noOtherMachine)
	}
}

func (e *entry) readFilters(n node) {
	var filters []policy.Filter
	n.expect(json.Unmarshal([]byte(n.value.Raw), &filters) == nil, "as a deploy wrote it")
	e.filters = append(e.filters, filters...)
}

// readTimeout reads the limit for a call, or in opencode for the start.
func (e *entry) readTimeout(n node) {
	// Cline counts seconds, up to an hour, and the other hosts that use "mcpServers" count
	// milliseconds. A number that could be either is read as the longer time.
	const clinesLongest = 3600
	switch {
	case e.host == opencode:
		e.allowToStart(n.amount(e.host.timeoutUnit))
	case e.host.timeoutUnit != 0:
		e.entryTimeouts.Call = n.amount(e.host.timeoutUnit)
	case n.value.Float() <= clinesLongest:
		e.entryTimeouts.Call = n.amount(time.Second)
	default:
		e.entryTimeouts.Call = n.amount(time.Millisecond)
	}
}

// allowToStart only ever lengthens the time to start. A short limit keeps a host's own start quick,
// and toolproxy's does not wait for servers.
func (e *entry) allowToStart(limit time.Duration) {
	e.entryTimeouts.Start = max(limit, DefaultTimeouts().Start)
}
