package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"example.com/unicornrentals/internal/testkit/testenv"
)

func TestVariables(t *testing.T) {
	project := t.TempDir()
	t.Setenv("TOKEN", "a${TOKEN}b")
	t.Setenv("API_KEY", "prompted")
	t.Setenv("EMPTY", "")
	if err := os.WriteFile(filepath.Join(project, ".env"), []byte("\ufeffA=file\r\nexport B='file'\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	got := launches(t, filepath.Join(project, ".vscode", "mcp.json"), `{"servers": {"s": {"command": "run", "envFile": ".env", "env": {"B": "own"},
		"args": ["${TOKEN}", "${env:TOKEN}", "${input:api-key}", "${EMPTY}", "${EMPTY:-x}", "${MISSING:-}", "${workspaceFolder}", "$TOKEN", "${1}"]}}}`)["s"]
	if diff := cmp.Diff([]string{"a${TOKEN}b", "a${TOKEN}b", "prompted", "", "x", "", project, "$TOKEN", "${1}"}, got.Args); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(map[string]string{"A": "file", "B": "own"}, got.Env); diff != "" {
		t.Error(diff)
	}
}

func TestVariablesFollowTheirHostsSyntax(t *testing.T) {
	t.Setenv("KEY", "ours")
	t.Setenv("INPUT_PATH", "/chosen")
	type values = map[string]string
	for name, test := range map[string]struct {
		text string
		want Launch
	}{
		"an unknown host": {
			`{"mcpServers": {"a": {"command": "x", "args": ["$KEY", "${KEY:0:2}", "{env:KEY}", "${$}{KEY}"], "env": {"A": "$KEY", "B": "pa$KEY", "C": "$ECRET"}}}}`,
			Launch{Command: "x", Args: []string{"$KEY", "${KEY:0:2}", "{env:KEY}", "${KEY}"}, Env: values{"A": "ours", "B": "pa$KEY", "C": "$ECRET"}},
		},
		"Gemini": {
			`{"mcpServers": {"a": {"command": "x", "args": ["$KEY/${KEY}", "$unset"], "env": {"A": "a:$KEY"}}, "b": {"url": "u", "trust": true}}}`,
			Launch{Command: "x", Args: []string{"ours/ours", "$unset"}, Env: values{"A": "a:ours"}},
		},
		"Copilot": {
			`{"mcpServers": {"a": {"command": "x", "args": ["$KEY"], "env": {"A": "a:$KEY"}, "tools": ["*"]}}}`,
			Launch{Command: "x", Args: []string{"$KEY"}, Env: values{"A": "a:ours"}},
		},
		"Copilot in JetBrains": {
			`{"servers": {"a": {"url": "u", "requestInit": {"headers": {"X-Readonly": "true"}}}}}`,
			Launch{URL: "u", Headers: values{"X-Readonly": "true"}},
		},
		"VS Code": {
			`{"servers": {"a": {"command": "x", "args": ["${input:path}"], "env": {"DOCKER_HOST": null}}}}`,
			Launch{Command: "x", Args: []string{"/chosen"}, Env: values{"DOCKER_HOST": ""}},
		},
		"opencode": {
			`{"mcp": {"a": {"command": ["{env:KEY}"], "environment": {"A": "${KEY}", "B": "{env:UNSET}", "C": "$KEY"}}}}`,
			Launch{Command: "ours", Env: values{"A": "${KEY}", "B": "", "C": "$KEY"}},
		},
		"Zed": {
			`{"context_servers": {"a": {"command": "x", "args": ["${KEY}"]}}}`,
			Launch{Command: "x", Args: []string{"${KEY}"}},
		},
		"Codex": {
			"[mcp_servers.a]\ncommand = 'x'\nargs = ['${KEY}']\nenv = {A = '$KEY'}\nenv_vars = ['KEY', {name = 'UNSET'}]",
			Launch{Command: "x", Args: []string{"${KEY}"}, Env: values{"A": "$KEY", "KEY": "ours"}},
		},
		"Codex, remote": {
			"[mcp_servers.a]\nurl = 'u'\nbearer_token_env_var = 'KEY'\nhttp_headers = {A = 'KEY'}\nenv_http_headers = {B = 'KEY', C = 'UNSET'}",
			Launch{URL: "u", Headers: values{"Authorization": "Bearer ours", "A": "KEY", "B": "ours"}},
		},
		"the entry's own env": {
			`{"mcpServers": {"a": {"command": "x", "args": ["${KEY}", "${env:KEY}"], "env": {"KEY": "not ${KEY}"}}}}`,
			Launch{Command: "x", Args: []string{"not ours", "ours"}, Env: values{"KEY": "not ours"}},
		},
		"a shell fills in its own": {
			`{"mcpServers": {"a": {"command": "/bin/sh", "args": ["-lc", "x \"${OWN}\" ${KEY}"], "env": {"OWN": "$(reboot)"}}}}`,
			Launch{Command: "/bin/sh", Args: []string{"-lc", `x "${OWN}" ours`}, Env: values{"OWN": "$(reboot)"}},
		},
		"mcp-remote fills in its own": {
			`{"mcpServers": {"a": {"command": "npx", "args": ["mcp-remote", "--header", "Key:${KEY}"], "env": {"KEY": "own"}}}}`,
			Launch{Command: "npx", Args: []string{"mcp-remote", "--header", "Key:${KEY}"}, Env: values{"KEY": "own"}},
		},
	} {
		for _, config := range withExport(t, loadText(t, test.text)) {
			if diff := cmp.Diff(test.want, expandAll(t, config)["a"], cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("%s:\n%s", name, diff)
			}
		}
	}
}

func TestAPromptIsNotAnsweredByTheSystemsVariables(t *testing.T) {
	for _, id := range []string{"path", "home", "user", "pwd", "hostname", "aws-profile"} {
		t.Setenv(strings.ToUpper(strings.ReplaceAll(id, "-", "_")), "the system's")
		_, _, err := loadText(t, `{"servers": {"a": {"url": "${input:`+id+`}"}}}`).Servers[0].Expand(nil, "")
		if !strings.Contains(fmt.Sprint(err), "the variable INPUT_") {
			t.Errorf("%s: got %v", id, err)
		}
	}
}

func TestWhatIsMasked(t *testing.T) {
	config := loadText(t, `{"servers": {"a": {"command": "x",
		"env": {"NODE_ENV": "production", "PASSWORD": "development", "DB": "Server=db;Password=swordfish"}}}}`)
	_, redactor, err := config.Servers[0].Expand(nil, "")
	if got := redactor.Replace("production development swordfish"); got != "production *** ***" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAServerFromVSCodesGalleryHasNoUnknownKey(t *testing.T) {
	if warnings := loadText(t, `{"servers": {"a": {"command": "x", "gallery": true, "version": "1.0.0"}}}`).Warnings; len(warnings) > 0 {
		t.Error(warnings)
	}
}

func TestAVariableFromAFileIsASecret(t *testing.T) {
	for _, text := range []string{`{"mcpServers": {"a": {"command": "x", "args": ["${file:~/key}"]}}}`, `{"mcp": {"a": {"command": ["x", "{file:key}"]}}}`} {
		config, home := loadText(t, text), t.TempDir()
		t.Setenv("HOME", home)
		dir := filepath.Dir(config.Path)
		if strings.Contains(text, "~/") {
			dir = home
		}
		testenv.Must(0, os.WriteFile(filepath.Join(dir, "key"), []byte("swordfish\r\n"), 0o600))
		launch, redactor, err := config.Servers[0].Expand(nil, "")
		if err != nil || launch.Args[0] != "swordfish" || redactor.Replace("bad swordfish") != "bad ***" {
			t.Errorf("%s: got %q, %v", text, launch.Args, err)
		}
	}
}

func TestTheWorkspaceIsNeverGuessed(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	app, open := filepath.Join(home, "app"), filepath.Join(home, "open")
	for _, test := range []struct{ file, startedIn, root, want string }{
		{"servers.json", home, open, open},
		{"servers.json", home, "", ""},
		{".cursor/mcp.json", home, open, open},
		{".cursor/mcp.json", home, "", ""},
		{".mcp.json", home, "", ""},
		{".config/servers.json", home, "", ""},
		{"app/.vscode/mcp.json", home, open, app},
		{"app/.mcp.json", home, "", app},
		{"app/servers.json", app, "", app},
		{"app/servers.json", app, open, open},
	} {
		config := load(t, filepath.Join(home, test.file), `{"servers": {"a": {"command": "x", "cwd": "${workspaceFolder}"}}}`)
		t.Chdir(test.startedIn)
		launch, _, err := config.Servers[0].Expand(nil, test.root)
		if launch.Dir != test.want || errors.Is(err, errNoWorkspace) != (test.want == "") {
			t.Errorf("%+v: got %q, %v", test, launch.Dir, err)
		}
	}
}

func TestARelativeEnvFileIsNotTakenFromHome(t *testing.T) {
	home, open := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	for _, dir := range []string{home, open} {
		testenv.Must(0, os.WriteFile(filepath.Join(dir, ".env"), []byte("FROM="+dir), 0o600))
	}
	server := load(t, filepath.Join(home, "servers.json"), `{"servers": {"a": {"command": "x", "envFile": ".env"}}}`).Servers[0]
	if launch, _, err := server.Expand(nil, open); err != nil || launch.Env["FROM"] != open {
		t.Errorf("got %v, %v", launch.Env, err)
	}
	if _, _, err := server.Expand(nil, ""); !errors.Is(err, errNoWorkspace) {
		t.Errorf("with no workspace, got %v", err)
	}
}

func TestEnvFileKeepsEachValueAsItIsWritten(t *testing.T) {
	for text, want := range map[string]string{
		`A=pa$1word`:                           `pa$1word`,
		`A="C:\Users\$B"`:                      `C:\Users\$B`,
		`A="C:\"`:                              `C:\`,
		"A=\"C:\\\"\nB=\"#fff\"":               `C:\`,
		`A={"a":"b"}`:                          `{"a":"b"}`,
		"# note\n\n export A = b#c # note\r\n": "b#c",
		"A= # note":                            "",
		`A: 'it \n "is" # so' # note`:          `it \n "is" # so`,
		"A=\"one\r\ntwo\\n\\\"3\\\"\"\nB=\"\"": "one\ntwo\n\"3\"",
	} {
		env, err := parseEnvFile(text)
		if got, isSet := env["A"]; err != nil || !isSet || got != want {
			t.Errorf("%s: got %q, %v", text, env, err)
		}
	}
	for _, text := range []string{"A=1\nhunter2", "A=1\nB=\"hunter2\nC=3"} {
		if _, err := parseEnvFile(text); err == nil || !strings.Contains(err.Error(), "line 2") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestGeminiHasPercentVariablesOnlyOnWindows(t *testing.T) {
	for system, want := range map[string]string{"windows": "${A} ${B} a%20b%20", "linux": "%A% ${B} a%20b%20"} {
		if got := geminiValues(system)("%A% $B a%20b%20"); got != want {
			t.Errorf("%s: got %s", system, got)
		}
	}
}
