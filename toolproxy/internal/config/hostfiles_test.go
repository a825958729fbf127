package config

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func needLinuxFolders(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the files are where hosts keep them on Linux")
	}
}

func TestEachHostsOtherFilesRestrictItsServers(t *testing.T) {
	needLinuxFolders(t)
	const claudeFile, geminiFile, anyFile = "app/.mcp.json", "app/.gemini/settings.json", "servers.json"
	codexServers, opencodeServers := inCodex(""), inOpencode(`"$schema": ""`)
	const opencode2Servers = `{"mcp": {"servers": {"a.b": {"type": "local", "command": ["x"]}, "c": {"type": "local", "command": ["y"]}}}}`
	const opencodeFile = ".config/opencode/opencode.json"
	for _, test := range []struct{ config, servers, path, text, want string }{
		{claudeFile, twoServers, "etc/claude-code/managed-settings.json", denyWrite, noWrite},
		{claudeFile, twoServers, "etc/claude-code/managed-settings.d/10-db.json", denyWrite, noWrite},
		{claudeFile, twoServers, "etc/claude-code/managed-settings.d/.hidden.json", denyWrite, everything},
		{claudeFile, twoServers, "etc/claude-code/managed-settings.d/notes.txt", denyWrite, everything},
		{claudeFile, twoServers, ".claude/remote-settings.json", denyWrite, noWrite},
		{claudeFile, twoServers, ".claude.json", `{"projects": {".": {"disabledMcpServers": ["a.b"]}, "..": {"disabledMcpServers": ["c"]}}}`, onlyC},

		{geminiFile, twoServers, ".gemini/settings.json", `{"tools": {"exclude": ["mcp_a.b_write"], "sandbox": true}}`, noWrite},
		{geminiFile, twoServers, "etc/gemini-cli/settings.json", `{"mcp": {"excluded": ["a.b"]}}`, onlyC},
		{geminiFile, twoServers, ".gemini/mcp-server-enablement.json", `{"a.b": {"enabled": false}}`, onlyC},
		{geminiFile, twoServers, ".gemini/policies/a.toml", "[[rule]]\nmcpName = 'a.b'\ntoolName = ['write']\ndecision = 'deny'", noWrite},
		{geminiFile, twoServers, ".gemini/policies/a.toml", "[[rule]]\ntoolName = 'mcp_a.b_write'\ndecision = 'ask_user'", noWrite},
		{geminiFile, twoServers, "etc/gemini-cli/policies/a.toml", "[[rule]]\nmcpName = 'a.b'\ndecision = 'deny'", onlyC},
		{geminiFile, twoServers, ".gemini/policies/a.toml", "[[rule]]\nmcpName = '*'\ntoolName = '*'\ndecision = 'ask_user'\n[[rule]]\ntoolName = 'write'\ndecision = 'deny'", everything},

		{anyFile, codexServers, "app/.codex/config.toml", "[mcp_servers.'a.b']\ndisabled_tools = ['write']", noWrite},
		{anyFile, codexServers, "app/.codex/config.toml", "[mcp_servers.'a.b']\nenabled = false", onlyC},
		{anyFile, codexServers, ".codex/config.toml", "[mcp_servers.'a.b']\ncommand = 'x'\nenabled = false", everything},
		{anyFile, codexServers, ".codex/hooks.json", `{"hooks": {"PreToolUse": [{"matcher": "mcp__a_b__write"}]}}`, noWrite},
		{anyFile, codexServers, "etc/codex/requirements.toml", "[mcp_servers.c.identity]\ncommand = 'y'", ""},

		{anyFile, opencodeServers, ".config/opencode/opencode.jsonc", `{"permission": {"a_b_write": "deny"}}`, noWrite},
		{anyFile, opencodeServers, "app/opencode.json", `{"mcp": {"a.b": {"enabled": false}}}`, onlyC},
		{anyFile, opencode2Servers, opencodeFile, `{"mcp": {"servers": {"a.b": {"disabled": true}}}}`, onlyC},
		{anyFile, opencode2Servers, opencodeFile, `{"permissions": [{"action": "a_b_*", "resource": "*", "effect": "deny"}, {"action": "a_b_read", "resource": "*", "effect": "allow"}]}`, noWrite},
		{anyFile, opencode2Servers, opencodeFile, `{"permissions": [{"action": "*", "resource": "*.env", "effect": "deny"}, {"action": "*", "resource": "*", "effect": "ask"}]}`, everything},
		{anyFile, opencode2Servers, opencodeFile, `{"agents": {"plan": {"permissions": [{"action": "a_b_write", "resource": "*", "effect": "deny"}]}}}`, noWrite},
		{anyFile, opencode2Servers, opencodeFile, `{"policies": [{"action": "tool.use", "resource": "a_b_write:*", "effect": "deny"}, {"action": "provider.use", "resource": "*", "effect": "deny"}]}`, noWrite},
		{anyFile, opencode2Servers, opencodeFile, `{"policies": [{"action": "mcp.use", "resource": "*", "effect": "deny"}, {"action": "mcp.use", "resource": "c", "effect": "allow"}]}`, onlyC},
		{anyFile, opencodeServers, opencodeFile, `{"experimental": {"policies": [{"action": "integration.use", "resource": "mcp:a.*", "effect": "deny"}]}}`, onlyC},
		{anyFile, inZed(""), ".config/zed/settings.json", `{"agent": {"tool_permissions": {"tools": {"mcp:a.b:write": {"default": "deny"}}}}}`, noWrite},
		{anyFile, besideList("servers", `"inputs": []`), ".config/Code/User/settings.json", `{"chat.tools.eligibleForAutoApproval": {"a.b/write": false, "read": true}}`, noWrite},

		{anyFile, twoServers, "app/.cursor/cli.json", `{"permissions": {"deny": ["Shell(rm)", "Mcp(a.b:wr*)"]}}`, noWrite},
		{anyFile, twoServers, ".cursor/hooks.json", `{"hooks": {"preToolUse": [{"matcher": "Shell|MCP:write"}, {"matcher": "read"}, {"matcher": "MCP:.*"}]}}`, "a.b/read c/read"},
		{anyFile, twoServers, ".kiro/workspace-roots/0f/permissions.yaml", "rules:\n- {capability: mcp, effect: deny, match: [a.b/write]}\n- {capability: mcp, effect: ask}", noWrite},
		{anyFile, twoServers, ".kiro/settings/permissions.yaml", "rules:\n- {capability: all, effect: deny, match: [a.b/*], exclude: [a.b/read]}", noWrite},
		{anyFile, twoServers, "etc/kiro/managed-settings.json", `{"rules": [{"capability": "mcp", "effect": "deny", "exclude": ["c/*", "tools/*"]}]}`, onlyC},
		{anyFile, twoServers, "app/.kiro/hooks/guard.json", `{"hooks": [{"trigger": "PreToolUse", "matcher": "@a.b/wr.*"}, {"trigger": "PreToolUse", "matcher": "read"}]}`, noWrite},
		{anyFile, twoServers, ".copilot/settings.json", `{"disabledMcpServers": ["a.b"]}`, onlyC},
		{anyFile, twoServers, "app/.github/copilot/settings.local.json", `{"disabledMcpServers": ["a.b"]}`, onlyC},
		{".copilot/mcp-config.json", twoServers, "etc/github-copilot/managed-settings.json", `{"deniedMcpServers": [{"serverName": "a.b"}]}`, onlyC},
		{claudeFile, twoServers, ".copilot/settings.json", `{"disabledMcpServers": ["a.b"]}`, everything},
	} {
		home := newHome(t, files{test.path: test.text})
		config := load(t, filepath.Join(home, test.config), test.servers)
		said := strings.Join(config.Warnings, "\n")
		for _, server := range config.Servers {
			if server.Problem != nil {
				said += server.Problem.Error()
			}
		}
		if got := offered(config); got != test.want || config.Changed() || strings.Contains(said, test.path) == (test.want == everything) {
			t.Errorf("%s: %s\ngot  %s\nwant %s\nsaid %s", test.path, test.text, got, test.want, said)
		}
	}
}

func TestAnOrganizationsSettingsOverrideEachOtherAndTheUsers(t *testing.T) {
	needLinuxFolders(t)
	const folder = "etc/claude-code/managed-settings.d/"
	home := newHome(t, files{
		"etc/claude-code/managed-settings.json": `{"allowManagedMcpServersOnly": false, "allowedMcpServers": [{"serverName": "c"}]}`,
		userSettings:                            `{"allowedMcpServers": [{"serverName": "a.b"}]}`,
	})
	path := filepath.Join(home, "app/.mcp.json")
	config := load(t, path, twoServers)
	for _, step := range []struct{ name, only, want string }{{"10-a.json", "true", onlyC}, {"20-b.json", "false", everything}} {
		files{folder + step.name: `{"allowManagedMcpServersOnly": ` + step.only + `}`}.write(home)
		if !config.Changed() {
			t.Errorf("%s was not noticed", step.name)
		}
		config = load(t, path, twoServers)
		if got := offered(config); got != step.want {
			t.Errorf("with %s: got %s", step.name, got)
		}
	}
}

func TestFilesBetweenTheFolderAndTheTopOfItsRepositoryCount(t *testing.T) {
	home := newHome(t, files{"app/web/.cursor/cli.json": `{"permissions": {"deny": ["Mcp(a.b:write)"]}}`, "app/web/src/main.go": ""})
	t.Chdir(filepath.Join(home, "app/web/src"))
	if got := offered(load(t, filepath.Join(home, "servers.json"), twoServers)); got != noWrite {
		t.Errorf("got %s", got)
	}
}

func TestCursorsSettingsFollowTheConfigFolder(t *testing.T) {
	home := newHome(t, files{"xdg/cursor/cli-config.json": `{"permissions": {"deny": ["Mcp(a.b:write)"]}}`})
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(home, "xdg"))
	if got := offered(load(t, filepath.Join(home, "servers.json"), twoServers)); got != noWrite {
		t.Errorf("got %s", got)
	}
}

func TestKiroAgentsOwnRules(t *testing.T) {
	path := filepath.Join(newHome(t, nil), "agent.json")
	for _, rules := range []string{`"excludedTools": ["@a.b/write"]`, `"permissions": {"rules": [{"capability": "mcp", "effect": "deny", "match": ["a.b/write"]}]}`} {
		if got := offered(load(t, path, besideList("mcpServers", rules))); got != noWrite {
			t.Errorf("%s: got %s", rules, got)
		}
	}
}

func TestAMistypedEffectFailsTheFile(t *testing.T) {
	const text = `{"mcpServers": {"a": {"command": "x"}}, "permissions": {"rules": [{"capability": "MCP", "effect": "Deny"}]}}`
	t.Setenv("HOME", t.TempDir())
	if _, err := parse(filepath.Join(t.TempDir(), "agent.json"), []byte(text)); err == nil || !strings.Contains(err.Error(), "rules[0].effect: should be") {
		t.Errorf("got %v", err)
	}
}
