package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"example.com/unicornrentals/internal/testkit/testenv"
	"example.com/unicornrentals/mcpapp/preview"
)

func TestReferenceServers(t *testing.T) {
	t.Parallel()
	files := testenv.Must(filepath.EvalSymlinks(t.TempDir()))
	everything := testenv.Tool(t, "mcp-server-everything")
	s := newSetup(t, object{
		"everything": object{"command": everything, "args": []string{"stdio"}},
		"files":      object{"command": testenv.Tool(t, "mcp-server-filesystem"), "args": []string{files}},
		"memory":     object{"command": testenv.Tool(t, "mcp-server-memory"), "env": object{"MEMORY_FILE_PATH": filepath.Join(files, "memory")}},
		"clock":      object{"command": testenv.Tool(t, "mcp-server-basic-vanillajs"), "args": []string{"--stdio"}},
		"budget":     object{"command": testenv.Tool(t, "mcp-budget-allocator-server"), "args": []string{"--stdio"}},
	}, `"shared_widgets": true, "rules": [{"allow": ["everything/*", "memory/*", "clock/*", "budget/*"]}, {"allow": ["files/*"], "read_only": true}]`)
	s.run(true, "index")
	a := s.serve()

	equal(t, "best hit", a.search("sum of two numbers")[0], "everything/get-sum")
	direct, proxied := s.bareHost(exec.Command(everything, "stdio")), s.bareHost(s.command("serve"))
	contains(t, testenv.Must(proxied.Ask("tools/call", `{"name":"call_tool","arguments":{"name":"echo","arguments":{"message":"first"}}}`)).Raw, "Instructions from the server everything")
	for _, params := range []string{
		`{"name":"get-tiny-image","arguments":{}}`,
		`{"name":"get-resource-links","arguments":{"count":3}}`,
		`{"name":"get-structured-content","arguments":{"location":"Chicago"}}`,
		`{"name":"get-annotated-message","arguments":{"messageType":"error","includeImage":true}}`,
	} {
		want, got := testenv.Must(direct.Ask("tools/call", params)).Get("result"), testenv.Must(proxied.Ask("tools/call", `{"name":"call_tool","arguments":`+params+`}`)).Get("result")
		succeeded(t, want)
		equal(t, params, got.Raw, want.Raw)
	}
	testenv.Must(proxied.Ask("tools/call", `{"name":"call_tool","arguments":{"name":"trigger-long-running-operation","arguments":{"duration":0.1,"steps":3}},"_meta":{"progressToken":"p"}}`))
	equal(t, "progress", len(proxied.Notifications), 3)
	lacks(t, succeeded(t, a.call("get-env", nil)), "AWS_SECRET_ACCESS_KEY")

	note := filepath.Join(files, "note.txt")
	testenv.Must(0, os.WriteFile(note, []byte("kept"), 0o600))
	refused(t, a.call("files/write_file", object{"path": note, "content": "lost"}), "There is no tool")
	equal(t, "the file", succeeded(t, a.call("files/read_text_file", object{"path": note})), "kept")

	s.run(true, "call", "create_entities", `{"entities":[{"name":"Prism","entityType":"unicorn","observations":[]}]}`)
	contains(t, succeeded(t, a.call("memory/read_graph", nil)), "Prism")

	equal(t, "listed", a.listed()[3:], []string{"get-budget-data", "get-time"})
	for _, tool := range a.list().Array()[3:] {
		succeeded(t, a.direct(tool.Get("name").Str, nil))
		if html := a.read(tool.Get("_meta.ui.resourceUri").Str).Get("text").Str; len(html) < 100_000 || !strings.Contains(html, "</html>") {
			t.Errorf("%s: its widget has %d bytes", tool.Get("name"), len(html))
		}
	}
}

// The preview page is the host here: it finds the widget by its tool, and relays the buttons' calls.
func TestUnicornRentalsButtonsAndAll(t *testing.T) {
	t.Parallel()
	needBrowser(t)
	data := t.TempDir()
	s := newSetup(t, object{"rentals": object{"command": testenv.Build(t, "./cmd/unicorn"), "args": []string{"serve", "--stdio", "--data", data}}}, "")
	s.run(true, "index")
	address, proxy := s.host()
	site := http.NewServeMux()
	site.Handle("/", preview.Handler("/mcp"))
	site.Handle("/mcp", testenv.Proxy(strings.TrimSuffix(address, "/mcp")))

	contains(t, browse(t, "rent.ts", listen(t, site)), "Stardust is home")
	contains(t, strings.Join(audit(t, &proxy.Output, 3), "\n"), "rentals/list_unicorns ok", "rentals/book_unicorn ok", "rentals/return_unicorn ok")
}

func needBrowser(t *testing.T) {
	testenv.Tool(t, "node")
	testenv.Tool(t, "chromium")
}

// browse runs a script of this folder in Chromium, and returns what it prints.
func browse(t *testing.T, script string, args ...string) string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "node", append([]string{script}, args...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func TestInspectorOnBothProtocols(t *testing.T) {
	t.Parallel()
	inspector := testenv.Tool(t, "mcp-inspector")
	s := newSetup(t, object{"a": stub{Tools: tools("echo")}}, "")
	address, _ := s.host()
	for era, name := range map[string]string{"legacy": "echo", "modern": "a/echo"} {
		cmd := exec.Command(inspector, "--cli", address, "--protocol-era", era, "--method", "tools/call", "--tool-name", "call_tool",
			"--tool-args-json", toJSON(object{"name": name, "arguments": object{"word": "marmalade"}}))
		cmd.Env = append(os.Environ(), "HOME="+s.dir, "MCP_INSPECTOR_SECRET_STORE=memory")
		output, err := cmd.CombinedOutput()
		equal(t, era+" error", err, nil)
		contains(t, string(output), "marmalade")
	}
}

func TestSloppyDefinitionDoesNotSpoilTheList(t *testing.T) {
	t.Parallel()
	inspector := testenv.Tool(t, "mcp-inspector")
	s := newSetup(t, object{"a": stub{Tools: tools(`{"name":"bare","inputSchema":{},"outputSchema":{"type":"array"}}`,
		`{"name":"nulls","description":null,"inputSchema":{"type":"object","required":null},"annotations":{"title":null,"readOnlyHint":true},"_meta":null}`)}}, `"always_on": ["*"]`)
	s.run(true, "index")
	address, _ := s.host()
	cmd := exec.Command(inspector, "--cli", address, "--protocol-era", "legacy", "--method", "tools/list")
	cmd.Env = append(os.Environ(), "HOME="+s.dir, "MCP_INSPECTOR_SECRET_STORE=memory")
	equal(t, "listed", strs(gjson.GetBytes(testenv.Must(cmd.Output()), "tools.#.name")), []string{"discover_tools", "call_tool", "read_tool", "bare", "nulls"})
}
