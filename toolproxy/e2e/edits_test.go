package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"example.com/unicornrentals/internal/testkit/testenv"
)

// entryWith returns a stub's entry, with one more key.
func (s *setup) entryWith(name, key string, value any) object {
	entry := testenv.Must(s.stubs[name].Entry())
	entry[key] = value
	return entry
}

func TestEditTakesEffectInARunningProxy(t *testing.T) {
	t.Parallel()
	inBothEras(t, func(t *testing.T, version string) {
		kept, changed := stub{Tools: tools("write", "wipe")}, stub{Tools: tools("change")}
		s := newSetup(t, object{"kept": kept, "changed": changed, "removed": stub{Tools: tools("remove")}}, "")
		s.run(true, "index")
		a := s.agentOf(hostKind{version: version}, "serve")
		for _, name := range []string{"wipe", "change", "remove"} {
			succeeded(t, a.call(name, nil))
		}

		env := map[string]string{"MODE": "other"}
		maps.Copy(env, testenv.Must(s.stubs["changed"].Entry())["env"].(map[string]string))
		s.configure(object{"kept": kept, "changed": s.entryWith("changed", "env", env), "added": stub{Tools: tools("add")}}, `"rules": [{"allow": ["*"], "deny": ["*/wipe"]}]`)
		<-a.changed
		contains(t, a.list().Get("0.description").Str, "Servers: added, changed, kept.")
		refused(t, a.call("kept/wipe", nil), "There is no tool")
		refused(t, a.call("removed/remove", nil), "There is no tool")
		eventually(t, "the removed server stops", func() bool { return len(s.stubs["removed"].Running()) == 0 })
		succeeded(t, a.call("added/add", nil))
		refused(t, a.call("changed/change", nil), stateLost)
		contains(t, succeeded(t, a.call("changed/change", object{"do": "env"})), "MODE=other")
		lacks(t, succeeded(t, a.call("write", nil)), stateLost)
		equal(t, "starts of the server that stayed", s.stubs["kept"].Count("start"), 2)
	})
}

func TestEditOfAnEntrysFilesTakesEffect(t *testing.T) {
	t.Parallel()
	s := newSetup(t, object{"a": stub{Tools: tools("write")}}, "")
	save := func(name, text string) {
		path := filepath.Join(s.dir, name)
		testenv.Must(0, os.WriteFile(path+".new", []byte(text), 0o600))
		testenv.Must(0, os.Rename(path+".new", path))
	}
	save(".env", "READ_ONLY=false")
	save("token", "first")
	entry := s.entryWith("a", "envFile", "~/.env")
	entry["env"].(map[string]string)["TOKEN"] = "${file:~/token}"
	s.configure(object{"a": entry}, "")
	a := s.serve()
	env := func() gjson.Result { return a.call("a/write", object{"do": "env"}) }
	contains(t, succeeded(t, env()), "READ_ONLY=false", "TOKEN=first")

	for _, text := range []string{"# a comment\nREAD_ONLY=false", `READ_ONLY="tr`} {
		save(".env", text)
		contains(t, succeeded(t, env()), "READ_ONLY=false")
	}
	contains(t, s.run(true, "logs", "a"), "an edit is not in effect", "line 1 should be NAME=value")
	contains(t, s.run(true, "status"), "a would not start from here: envFile")

	save(".env", "READ_ONLY=true")
	refused(t, env(), stateLost)
	contains(t, succeeded(t, env()), "READ_ONLY=true")
	lacks(t, s.run(true, "status"), "would not start")

	testenv.Must(stub{Dir: s.stubs["a"].Dir, Tools: tools("write", "upload")}.Entry()) // for its next start
	save("token", "second")
	eventually(t, "its new tools are found", func() bool { return slices.Contains(a.search("upload"), "a/upload") })
	refused(t, env(), stateLost)
	contains(t, succeeded(t, env()), "TOKEN=second")
}

func TestBrokenEditKeepsTheLastGoodRules(t *testing.T) {
	t.Parallel()
	servers := object{"a": stub{Tools: tools("write", "wipe")}}
	s := newSetup(t, servers, "")
	a := s.serve()
	succeeded(t, a.call("a/wipe", nil))
	s.configure(servers, `"rules": [{"allow": ["a/write"]}]`)
	refused(t, a.call("a/wipe", nil), "There is no tool") // at once, without waiting to be told

	for _, breakIt := range []func(){
		func() { s.replaceConfig(`{"mcpServers": `) },
		func() { s.configure(servers, `"ruels": []`) },
		func() { testenv.Must(0, os.Remove(s.config())) },
	} {
		breakIt()
		refused(t, a.call("a/wipe", nil), "There is no tool")
		succeeded(t, a.call("a/write", nil))
		contains(t, a.discover(object{"query": "write"}).Get("notice").Str, "last edit is not in effect")
	}
	eventually(t, "each mistake is logged once", func() bool { return strings.Count(a.log.String(), "config not reloaded") == 3 })

	s.configure(servers, "")
	succeeded(t, a.call("a/wipe", nil))
	equal(t, "notice", a.discover(object{"query": "write"}).Get("notice").Str, "")
}

func TestEntrysOwnRestrictionsHoldOnEveryRoute(t *testing.T) {
	t.Parallel()
	s := newSetup(t, object{"a": stub{Tools: tools("read", "wipe")}, "b": stub{Tools: tools("boxed")}}, "")
	s.run(true, "index")
	restricted := s.entryWith("a", "disabledTools", []string{"wipe"})
	restricted["colour"] = "red"
	s.configure(object{"a": restricted, "b": s.entryWith("b", "sandboxEnabled", true)}, `"always_on": ["*"]`)
	a := s.serve()
	equal(t, "offered", slices.Concat(a.search("wipe"), a.search("boxed"), a.listed()[3:]), []string{"read"})
	refused(t, a.call("a/wipe", nil), "There is no tool")
	refused(t, a.direct("wipe", nil), "There is no tool")
	refused(t, a.call("b/boxed", nil), "sandboxEnabled", "Nothing was run")
	equal(t, "audit", audit(t, a.log, 3), []string{"local a/wipe denied", "local a/wipe denied", "local b/boxed failed"})
	equal(t, "calls and starts", []int{s.stubs["a"].Count("call"), s.stubs["b"].Count("start")}, []int{0, 1})
	contains(t, a.log.String(), "colour")
	contains(t, s.run(true, "status"), "sandboxEnabled", "colour")
	contains(t, s.run(false, "index"), "sandboxEnabled")
}

func TestClaudeCodesSettingsHoldInARunningProxy(t *testing.T) {
	t.Parallel()
	s := newSetup(t, object{"a": stub{Tools: tools("write", "wipe")}}, "")
	s.env = []string{"CLAUDE_PROJECT_DIR=" + s.dir, "CLAUDE_CONFIG_DIR=" + s.dir}
	settings := filepath.Join(s.dir, "settings.json")
	a := s.serve()
	succeeded(t, a.call("a/wipe", nil))
	for _, text := range []string{`{"permissions": {"deny": ["mcp__a__wipe"]}}`, `{"permissions": `} {
		testenv.Must(0, os.WriteFile(settings+".new", []byte(text), 0o600))
		testenv.Must(0, os.Rename(settings+".new", settings))
		refused(t, a.call("a/wipe", nil), "There is no tool")
		lacks(t, succeeded(t, a.call("a/write", nil)), stateLost)
	}
	testenv.Must(0, os.Remove(settings))
	succeeded(t, a.call("a/wipe", nil))
}
