package toolgen

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/unicornrentals/mcpapp/scaffold/internal/openapi"
)

func open(t *testing.T, text string) *openapi.Document {
	t.Helper()
	path := filepath.Join(t.TempDir(), "api.yaml")
	if err := os.WriteFile(path, []byte("openapi: 3.0.0\n"+text), 0o600); err != nil {
		t.Fatal(err)
	}
	document, err := openapi.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	return document
}

func generate(t *testing.T, text string, options Options) *Code {
	t.Helper()
	options.Module, options.Framework = "team.example/app", "team.example/framework"
	code, err := Generate(open(t, text), options)
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func TestToolsAreNamedInSnakeCase(t *testing.T) {
	long := "list" + strings.Repeat("Nested", 10) + "Things"
	ids := []string{"getHTTPStatus", "issues/list-for-repo", "listUserIDs", "OAuth2Token", "créerÉlève", "一覧", "2fa", "list_windows", "tools", "Tools", long}
	paths := "paths:\n"
	for i, id := range ids {
		paths += fmt.Sprintf("  /p%d/{id}: {get: {operationId: %s}}\n", i, id)
	}
	var got []string
	for _, tool := range generate(t, paths, Options{ToolPrefix: "fifteen-letters___"}).Summaries {
		got = append(got, tool.Name+" "+strings.TrimPrefix(strings.TrimPrefix(tool.Path, "tools/"), tool.Name))
	}
	want := []string{
		"get_http_status .go", "issues_list_for_repo .go", "list_user_ids .go", "o_auth2_token .go", "creer_eleve .go", "get_p5_id .go", "2fa .go",
		"list_windows _tool.go", "tools _tool.go", "tools_2 .go", "list_nested_nested_nested_nested_nested_things .go",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTheMethodGivesTheEffect(t *testing.T) {
	code := generate(t, "paths: {/a: {get: {}, head: {}, post: {}, put: {}, patch: {}, delete: {}, trace: {}}}", Options{})
	for method, want := range map[string]string{
		"get": "Reads, Widget", "head": "Reads, Widget", "post": "Adds, Widget",
		"put": "Changes, Idempotent: true", "patch": "Changes, Widget", "delete": "Changes, Idempotent: true",
	} {
		if source := strings.Join(strings.Fields(string(code.Tools["tools/"+method+"_a.go"])), " "); !strings.Contains(source, "Effect: mcpapp."+want) {
			t.Errorf("%s: want %s in %s", method, want, source)
		}
	}
	if len(code.Skipped) != 1 || !strings.HasPrefix(code.Skipped[0], "trace_a (TRACE /a) is skipped") {
		t.Errorf("skipped %q", code.Skipped)
	}
}

func TestAnOperationThatSaysItDestroysIsAChange(t *testing.T) {
	code := generate(t, `paths:
  /a: {post: {operationId: deleteByFilter}}
  /b/cancel: {post: {}}
  /c: {post: {operationId: createPreset}}
  /d: {get: {operationId: auth.revoke}}
  /e: {get: {operationId: repoGetArchive}}
  /f: {post: {operationId: addRows, summary: Add or replace rows}}
  /g: {post: {operationId: upsertRow}}
  /h: {get: {operationId: rows, summary: The rows to delete}}`, Options{})
	for name, want := range map[string]string{
		"delete_by_filter": "Changes", "post_b_cancel": "Changes", "create_preset": "Adds", "auth_revoke": "Changes", "repo_get_archive": "Reads",
		"add_rows": "Changes", "upsert_row": "Changes", "rows": "Reads",
	} {
		if source := string(code.Tools["tools/"+name+".go"]); !strings.Contains(source, "mcpapp."+want+",") {
			t.Errorf("%s: want %s in %s", name, want, source)
		}
	}
}

func TestAPathMayNameItsParametersAsARouterDoes(t *testing.T) {
	for path, want := range map[string]string{
		"/tasks/:id":         "/tasks/1",
		"/tasks/:id.json":    "/tasks/1.json",
		"/tasks/<id>/log":    "/tasks/1/log",
		"/tasks/<int:id>":    "/tasks/1",
		"/tasks/{id}:id":     "/tasks/1:id",
		"/tasks/:identities": "/tasks/:identities",
	} {
		code := generate(t, fmt.Sprintf("paths: {%q: {get: {parameters: [{name: id, in: path, schema: {type: integer}}]}}}", path), Options{})
		if test := string(code.Tools["tools/tools_test.go"]); !strings.Contains(test, `"GET `+want+`"`) {
			t.Errorf("%s: want a request for %s in %s", path, want, test)
		}
	}
}

func TestEachOperationsMistakeIsNamedInOneRun(t *testing.T) {
	_, err := Generate(open(t, `paths:
  /a: {get: {parameters: [$ref: '#/shared']}}
  /b: {get: {parameters: [$ref: '#/missing']}}
  /c: {get: {parameters: [$ref: '#/shared']}}
  /d: {get: {}}
shared: {in: query}`), Options{})
	for _, want := range []string{"api.yaml:7: a parameter must have a name", "part of get_a, get_c.", `api.yaml:4: the reference "#/missing"`, "part of get_b."} {
		if strings.Count(fmt.Sprint(err), want) != 1 {
			t.Errorf("want %q once in: %v", want, err)
		}
	}
}

func TestOperationsAndTagsAddUp(t *testing.T) {
	const paths = `paths:
  /a: {get: {operationId: getA, tags: [Domain Records]}, put: {operationId: putA}, post: {}, patch: {}, delete: {operationId: dropA}}
  /broken: {get: {parameters: [$ref: '#/nothing']}}`
	var got []string
	for _, tool := range generate(t, paths, Options{Tags: []string{"domain-records"}, Operations: []string{"putA", " post_a", "DELETE /a"}}).Summaries {
		got = append(got, tool.Name)
	}
	if diff := cmp.Diff([]string{"get_a", "put_a", "post_a", "drop_a"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestSecuritySchemesMapToTheClients(t *testing.T) {
	const document = `
security: %s
paths: {/a: {get: {}}}
components:
  securitySchemes:
    digest: {type: http, scheme: digest}
    query: {type: apiKey, in: query, name: key}
    cookie: {type: apiKey, in: cookie, name: session}
    basic: {type: http, scheme: Basic}
    header: {type: apiKey, in: header, name: X-Key}
    bearer: {type: http, scheme: bearer}
    user: {type: openIdConnect}
    machine: {type: oauth2, flows: {clientCredentials: {tokenUrl: /token}}}
    aws: {type: apiKey, in: header, name: Authorization, x-amazon-apigateway-authtype: awsSigv4}`
	for security, want := range map[string]string{
		"[query: []]":               `service.QueryKey("key")`,
		"[cookie: []]":              `service.CookieKey("session")`,
		"[query: [], basic: []]":    `service.Basic()`,
		"[basic: [], header: []]":   `service.HeaderKey("X-Key")`,
		"[{header: [], basic: []}]": `service.HeaderKey("X-Key") service.Basic()`,
		"[{}, bearer: []]":          `service.Bearer()`,
		"[digest: [], user: []]":    `service.Bearer()`,
		"[machine: [read]]":         `service.ClientCredentials(service.OAuth{ TokenURL: "/token", Scopes: []string{"read"}, })`,
		"[aws: []]":                 `service.SigV4("execute-api")`,
		"[digest: []]":              "",
	} {
		credential := generate(t, fmt.Sprintf(document, security), Options{}).Credential
		if got := strings.ReplaceAll(strings.Join(credential.Schemes, " "), "\n", " "); got != want {
			t.Errorf("%s: got %s, want %s", security, got, want)
		}
		if isUnmet := strings.Contains(strings.Join(credential.Notes, " "), "another kind of credential for get_a"); isUnmet != (want == "") {
			t.Errorf("%s: the notes are %q", security, credential.Notes)
		}
	}
}

func TestADocumentDoesNotChooseWhoGetsTheCredential(t *testing.T) {
	const document = `
servers: [url: "https://api.example/v1"]
paths: {/a: {get: {}}}
components: {securitySchemes: {machine: {type: oauth2, flows: {clientCredentials: {tokenUrl: %q}}}}}`
	for tokenURL, want := range map[string]string{
		"https://api.example/oauth/token":         `TokenURL: "/oauth/token",`,
		"http://127.0.0.1:9000/token":             `TokenURL: "http://127.0.0.1:9000/token",`,
		"https://api.example.other.example/token": `// TokenURL: "https://api.example.other.example/token",`,
		"https://api.example//other.example/":     `// TokenURL: "//other.example/",`,
	} {
		credential := generate(t, fmt.Sprintf(document, tokenURL), Options{}).Credential
		if !strings.Contains(credential.Schemes[0], "\n"+want+"\n") || (credential.Notes != nil) != strings.HasPrefix(want, "//") {
			t.Errorf("%s: got %q, want %s", tokenURL, credential, want)
		}
	}
}

func TestASchemeThatCannotBeReadIsNamed(t *testing.T) {
	code := generate(t, "paths: {/a: {get: {}}}\ncomponents: {securitySchemes: {key: {$ref: none.yaml}}}", Options{})
	if len(code.Skipped) != 1 || !strings.Contains(code.Skipped[0], `api.yaml:3: the reference "none.yaml"`) {
		t.Errorf("skipped %q", code.Skipped)
	}
}

// Each level has ten fields of the next, so spelt out in full there would be ten thousand million.
func TestAVastBodyIsDescribedOnlyAsFarAsFits(t *testing.T) {
	document := "paths: {/a: {post: {requestBody: {content: {application/json: {schema: {$ref: '#/levels/l0'}}}}}}}\nlevels:\n  l10: {type: string}\n"
	for level := range 10 {
		document += fmt.Sprintf("  l%d:\n    properties:\n", level)
		for field := range 10 {
			document += fmt.Sprintf("      f%d: {$ref: '#/levels/l%d'}\n", field, level+1)
		}
	}
	client := string(generate(t, document, Options{}).Client["api/client.gen.go"])
	if !strings.Contains(client, "type L1Input struct") || !strings.Contains(client, "map[string]json.RawMessage") || strings.Count(client, " struct {") > 5 {
		t.Errorf("want one struct for each level that fits, and then maps:\n%s", client)
	}
}

func TestADocumentsTextStaysText(t *testing.T) {
	const text = `"a\n}\n//go:generate b\r\u0000\ufeff` + "`" + `\"*/ \\"`
	code := generate(t, fmt.Sprintf(`paths:
  /a:
    post:
      operationId: a
      summary: %[1]s
      description: %[1]s
      parameters: [{name: q, in: query, description: %[1]s, schema: {default: %[1]s, example: %[1]s, type: string}}, {name: %[1]s, in: query}]
      requestBody:
        content: {application/json: {schema: {properties: {a: {properties: {b: {description: %[1]s, enum: [%[1]s]}, c: {pattern: %[1]s, type: string}}}}}}}
      responses: {200: {content: {application/json: {schema: {properties: {a: {description: %[1]s}, %[1]s: {}}}}}}}`, text), Options{})
	for _, files := range []map[string][]byte{code.Client, code.Tools} {
		for name, source := range files {
			if strings.Contains(string(source), "\n//go:generate") || strings.ContainsAny(string(source), "\x00\r\ufeff") {
				t.Errorf("%s:\n%s", name, source)
			}
		}
	}
}
