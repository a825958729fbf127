package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"example.com/unicornrentals/internal/testkit/testenv"
)

// promptLists gives a stub one prompt, whose description is the params that it was got with.
func promptLists(name string) map[string]string {
	return map[string]string{
		"prompts/list": fmt.Sprintf(`{"prompts":[{"name":%q,"description":null}]}`, name),
		"prompts/get":  `{"messages":[],"_meta":{"sent":$PARAMS}}`,
	}
}

// library returns a stub with a prompt, a resource and a template, whose resources hold its name.
func library(name string) stub {
	lists := promptLists("review")
	lists["resources/list"] = `{"resources":[{"uri":"doc://index","name":"index"}]}`
	lists["resources/templates/list"] = `{"resourceTemplates":[{"uriTemplate":"doc://page/{n}","name":"page"}]}`
	return stub{Tools: tools(readerTool, "write"), Lists: lists, Resources: map[string]string{"doc://index": name, "doc://page/7": name}}
}

func (a *agent) prompts() []string {
	return strs(gjson.Get(toJSON(testenv.Must(a.ListPrompts(a.t.Context(), nil))), "prompts.#.name"))
}

func (a *agent) resources() []string {
	return strs(gjson.Get(toJSON(testenv.Must(a.ListResources(a.t.Context(), nil))), "resources.#.uri"))
}

// link has a stub's tool answer with a link, and returns the URI that arrives.
func (a *agent) link(tool, uri string) string {
	result := object{"content": []object{{"type": "resource_link", "name": "link", "uri": uri}}}
	return a.call(tool, object{"do": "result", "with": result}).Get("content.0.uri").Str
}

func TestPromptsAndResourcesOfSeveralServers(t *testing.T) {
	t.Parallel()
	s := newSetup(t, object{"a": library("a"), "b": library("b")}, "")
	s.run(true, "index")
	a := s.serve()
	equal(t, "prompts", a.prompts(), []string{"review", "b__review"})
	equal(t, "resources", a.resources(), []string{"doc://index", "toolproxy://server/b/doc://index"})
	templates := testenv.Must(a.ListResourceTemplates(t.Context(), nil))
	equal(t, "templates", strs(gjson.Get(toJSON(templates), "resourceTemplates.#.uriTemplate")), []string{"doc://page/{n}", "toolproxy://server/b/doc://page/{n}"})
	equal(t, "starts with a warm cache", s.stubs["a"].Count("start")+s.stubs["b"].Count("start"), 2)

	prompt := testenv.Must(a.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "b__review", Arguments: map[string]string{"tone": "kind"}}))
	equal(t, "what the server got", toJSON(prompt.Meta["sent"]), `{"arguments":{"tone":"kind"},"name":"review"}`)
	equal(t, "starts", []int{s.stubs["a"].Count("start"), s.stubs["b"].Count("start")}, []int{1, 2})
	equal(t, "a link to a URI that an earlier server has", a.read(a.link("b/write", "doc://index")).Get("text").Str, "b")
	for prefix, server := range map[string]string{"": "a", "toolproxy://server/b/": "b"} {
		for _, uri := range []string{prefix + "doc://index", prefix + "doc://page/7"} {
			equal(t, "contents", strs(a.read(uri).Get("[uri,text]")), []string{uri, server})
		}
	}
}

func TestRulesThatKeepAUserFromAToolKeepThemFromResources(t *testing.T) {
	t.Parallel()
	for rules, open := range map[string]bool{
		`{"allow": ["a/*"], "read_only": true}`:  true,
		`{"allow": ["a/read"]}`:                  false,
		`{"allow": ["*"], "deny": ["*/read"]}`:   false,
		`{"allow": ["*"], "deny": ["a/*"]}`:      false,
		`{"groups": ["admins"], "allow": ["*"]}`: false,
	} {
		s := newSetup(t, object{"a": library("a")}, `"rules": [`+rules+`]`)
		s.run(true, "index")
		a := s.serve()
		_, err := a.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "review"})
		got := []bool{a.prompts() != nil, a.resources() != nil, err == nil, a.read("doc://index").Exists(), a.read("doc://page/7").Exists()}
		equal(t, rules, got, slices.Repeat([]bool{open}, len(got)))
		equal(t, "status is silent", !strings.Contains(s.run(true, "status"), "a: its prompts and resources are not offered"), open)
	}
}

func TestInstructionsComeWithTheFirstHitOrResult(t *testing.T) {
	t.Parallel()
	const instructions = "Always quote the ticket."
	s := newSetup(t, object{"a": stub{Tools: tools("refund"), Instructions: instructions}, "b": stub{Tools: tools("other")}}, "")
	s.run(true, "index")
	searcher, caller := s.serve(), s.serve()
	lacks(t, searcher.list().Raw+searcher.discover(object{"query": "other"}).Raw, instructions)
	equal(t, "first hit", searcher.discover(object{"query": "refund"}).Get("instructions.a").Str, instructions)
	contains(t, succeeded(t, caller.call("refund", nil)), instructions)
	for _, a := range []*agent{searcher, caller} {
		lacks(t, a.discover(object{"query": "refund"}).Raw+a.call("refund", nil).Raw, instructions)
	}
	contains(t, caller.discover(object{"query": "", "server": "a"}).Raw, instructions)
	lacks(t, s.run(true, "call", "refund"), instructions)
}

func TestToolThatCannotRunIsNotOffered(t *testing.T) {
	t.Parallel()
	const task = `{"name":"research","inputSchema":{"type":"object"},"execution":{"taskSupport":"required"}}`
	s := newSetup(t, object{"a": stub{Tools: tools(task)}}, `"always_on": ["*"]`)
	a := s.serve()
	equal(t, "offered", append(a.search("research"), a.listed()[3:]...), nil)
	refused(t, a.call("a/research", nil), "only as a task")
	equal(t, "calls", s.stubs["a"].Count("call"), 0)
	contains(t, s.run(true, "status"), "a/research is not offered: it runs only as a task")
}

func TestResourceThatHoldsASecretStaysOutOfTheCache(t *testing.T) {
	t.Parallel()
	const private = "postgres://ann:hunter2-hunter2@db/pets"
	lists := map[string]string{"resources/list": `{"resources":[{"uri":"` + private + `","name":"pets"},{"uri":"doc://help","name":"help"}]}`}
	s := newSetup(t, object{"a": stub{Tools: tools("query"), Lists: lists, Instructions: "Connected to " + private}}, "")
	entry := testenv.Must(s.stubs["a"].Entry())
	entry["env"].(map[string]string)["PASSWORD"] = "hunter2-hunter2"
	s.configure(object{"a": entry}, "")
	s.run(true, "index")
	a := s.serve()
	equal(t, "from the cache", a.resources(), []string{"doc://help"})
	succeeded(t, a.call("query", nil))
	equal(t, "from the server", a.resources(), []string{private, "doc://help"})
	lacks(t, string(testenv.Must(os.ReadFile(s.cacheFiles()[0]))), "hunter2")
}
