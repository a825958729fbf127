package e2e

import (
	"fmt"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"example.com/unicornrentals/internal/testkit/testenv"
)

const appOnly = `{"name":"poll","inputSchema":{"type":"object"},"_meta":{"ui":{"visibility":["app"]}}}`

func showingWidgets() hostKind {
	capabilities := &mcp.ClientCapabilities{}
	capabilities.AddExtension("io.modelcontextprotocol/ui", nil)
	return hostKind{options: mcp.ClientOptions{Capabilities: capabilities}}
}

func widgetTool(name, uri string) string {
	return fmt.Sprintf(`{"name":%q,"inputSchema":{"type":"object"},"_meta":{"ui":{"resourceUri":%q},"ui/resourceUri":%[2]q}}`, name, uri)
}

func (a *agent) read(uri string) gjson.Result {
	result, _ := a.ReadResource(a.t.Context(), &mcp.ReadResourceParams{URI: uri})
	return gjson.Parse(toJSON(result)).Get("contents.0")
}

func TestWidgetsAndTheirCallbacksAreListed(t *testing.T) {
	t.Parallel()
	s := newSetup(t, object{"a": stub{
		Tools:     tools(widgetTool("chart", "ui://chart"), appOnly, "zoom", "unrelated"),
		Resources: map[string]string{"ui://chart": `<script>callTool('zoom')</script>`, "ui://chart?v=old": "older", "file:///private": "private"},
	}}, "")
	s.run(true, "index")
	plain := s.serve()
	equal(t, "listed to a host without widgets", plain.listed()[3:], []string{"chart", "zoom"})
	refused(t, plain.direct("poll", nil), "There is no tool")

	a := s.agentOf(showingWidgets(), "serve")
	equal(t, "listed", a.listed()[3:], []string{"chart", "poll", "zoom"})
	equal(t, "visibility", a.list().Get("4._meta.ui.visibility").Raw, `["app"]`)
	equal(t, "resources", len(testenv.Must(a.ListResources(t.Context(), nil)).Resources), 1)
	equal(t, "starts", s.stubs["a"].Count("start"), 1)

	equal(t, "widget", a.read("ui://chart").Get("[mimeType,_meta.ui.prefersBorder]").Raw, `["text/html;profile=mcp-app",true]`)
	equal(t, "a URI that a host has kept", a.read("ui://chart?v=old").Get("text").Str, "older")
	equal(t, "a resource of no tool", a.read("file:///private").Exists(), false)
	contains(t, a.discover(object{"query": "chart"}).Get("notice").Str, "a/chart as chart")

	succeeded(t, a.direct("poll", nil))
	equal(t, "hits for the model", a.search("poll"), nil)
	refused(t, a.call("a/poll", nil), "There is no tool")
}

func TestWidgetsOfSeveralServers(t *testing.T) {
	t.Parallel()
	app := func(html string, more ...string) stub {
		return stub{Tools: tools(append(more, widgetTool("show", "ui://app"))...), Resources: map[string]string{"ui://app": html}}
	}
	s := newSetup(t, object{
		"a": app(`a "refresh"`, "refresh"), "b": app("b"), "clashing": app(`"refresh"`, "refresh"), "d": app("d"), "excess": app("e"),
		"denied": stub{Tools: tools(widgetTool("secret", "ui://secret")), Resources: map[string]string{"ui://secret": "secret"}},
	}, `"shared_widgets": true, "max_widget_tools": 4, "rules": [{"allow": ["*"], "deny": ["denied/*"]}]`)
	s.run(true, "index")
	contains(t, s.run(true, "status"), `clashing: its widgets are left out, as they call "refresh"`, "excess: not all of its widgets fit")
	a := s.serve()
	equal(t, "listed", a.listed()[3:], []string{"refresh", "a__show", "b__show", "d__show"})
	for i, html := range []string{`a "refresh"`, "b", "d"} {
		meta := a.list().Array()[4+i].Get("_meta")
		uri := meta.Get("ui.resourceUri").Str
		equal(t, "widget", strs(a.read(uri).Get("[uri,text]")), []string{meta.Get("ui/resourceUri").Str, html})
	}
	equal(t, "a forbidden tool's widget", a.read("ui://secret").Exists(), false)
	succeeded(t, a.call("clashing/show", nil))
}

func TestWidgetsMayNotCallOtherServersTools(t *testing.T) {
	t.Parallel()
	app := func(name, html string) stub {
		return stub{Tools: tools(widgetTool(name, "ui://"+name), name+"_button", name+"_unlisted"), Resources: map[string]string{"ui://" + name: html}}
	}
	servers := object{"a": app("a", `"a_button"`), "b": app("b", `"b_button"`), "files": stub{Tools: tools("wipe", "unlisted", appOnly)}}
	const alwaysOn = `"always_on": ["files/wipe", "files/poll", "b/b"]`
	s := newSetup(t, servers, alwaysOn)
	s.run(true, "index")
	a := s.agentOf(showingWidgets(), "serve")
	// Each listed tool's name, with "widget" if it has one and "open" if a widget may call it.
	describe := func() (all []string) {
		for _, tool := range a.list().Array() {
			line := tool.Get("name").Str
			if tool.Get("_meta.ui.resourceUri").Exists() || tool.Get("_meta.ui/resourceUri").Exists() {
				line += " widget"
			}
			if tool.Get("_meta.ui.visibility").Raw != `["model"]` {
				line += " open"
			}
			all = append(all, line)
		}
		equal(t, "the proxy's own", all[:3], []string{"discover_tools", "call_tool", "read_tool"})
		return all[3:]
	}
	equal(t, "listed", describe(), []string{"a widget open", "a_button open", "b", "wipe"})
	contains(t, s.run(true, "status"), "b: its widgets are left out, as they and those of a could call each other's tools")
	for _, name := range []string{"unlisted", "files/wipe", "poll", "b_button"} {
		refused(t, a.direct(name, nil), "not a listed tool")
	}
	equal(t, "calls", s.stubs["files"].Count("call")+s.stubs["b"].Count("call"), 0)
	succeeded(t, a.direct("a_unlisted", nil))
	succeeded(t, a.call("b/b_button", nil))

	s.configure(servers, alwaysOn+`, "shared_widgets": true`)
	equal(t, "listed when shared", describe(), []string{"a widget open", "a_button open", "b widget open", "b_button open", "wipe"})

	s.configure(object{"a": app("a", ""), "b": app("b", "")}, "")
	s.run(true, "index")
	a = s.agentOf(showingWidgets(), "serve")
	equal(t, "listed when no widget calls a tool", describe(), []string{"a widget", "b widget"})
}

func TestWidgetThatNeverComesCostsNoTool(t *testing.T) {
	t.Parallel()
	s := newSetup(t, object{"a": stub{Tools: tools(widgetTool("chart", "ui://chart")), Ignores: "resources/read"}}, `"start_timeout": "12s"`)
	contains(t, s.run(true, "index"), "a: 1 tool")
}

func TestWidgetsMayNotReadOtherServersResources(t *testing.T) {
	t.Parallel()
	withResource := func(name string, specs ...string) stub {
		return stub{
			Tools:     tools(specs...),
			Resources: map[string]string{"ui://chart": "chart", "file:///" + name: name, name + "://1": name},
			Lists: map[string]string{
				"resources/list":           `{"resources":[{"name":"file","uri":"file:///` + name + `"}]}`,
				"resources/templates/list": `{"resourceTemplates":[{"name":"row","uriTemplate":"` + name + `://{id}"}]}`,
			},
		}
	}
	servers := object{"app": withResource("app", widgetTool("chart", "ui://chart")), "db": withResource("db", "query")}
	s := newSetup(t, servers, "")
	s.run(true, "index")
	readable := func(a *agent) (uris []string) {
		for _, uri := range []string{"ui://chart", "file:///app", "file:///db", "db://1"} {
			if a.read(uri).Exists() {
				uris = append(uris, uri)
			}
		}
		return uris
	}
	all := []string{"ui://chart", "file:///app", "file:///db", "db://1"}

	a := s.agentOf(showingWidgets(), "serve")
	private := a.link("db/query", "db://1")
	equal(t, "through its link", strs(a.read(private).Get("[uri,text]")), []string{private, "db"})
	equal(t, "a link to the web", a.link("db/query", "https://example.com/1"), "https://example.com/1")
	equal(t, "a link of the widgets' own server", a.link("app/chart", "app://1"), "app://1")
	equal(t, "readable", readable(a), all[:2])
	lacks(t, toJSON(testenv.Must(a.ListResources(t.Context(), nil)))+toJSON(testenv.Must(a.ListResourceTemplates(t.Context(), nil))), "db")
	contains(t, s.run(true, "status"), "db: its resources are not offered to a host that shows widgets, as those of app could read them")
	equal(t, "readable in a host without widgets", readable(s.serve()), all)
	s.configure(servers, `"shared_widgets": true`)
	equal(t, "readable when shared", readable(a), all)
}
