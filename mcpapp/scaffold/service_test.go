package scaffold

import (
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/unicornrentals/internal/testkit/testenv"
	"example.com/unicornrentals/mcpapp/apptest"
	"example.com/unicornrentals/mcpapp/check"
)

const library = "testdata/library/openapi.yaml"

// One module serves all of these, as building it is what takes the time.
func TestAnAppFromADocument(t *testing.T) {
	t.Parallel()
	dir, output := newModule(t, Options{Module: "team.example/library", Source: Source{Document: library}})
	wantAll(t, output,
		"upload_cover (PUT /books/{id}/cover) is skipped: it uploads a file",
		"add_review (POST /reviews) is skipped: it refers to https://library.example/review.json",
		`list_books: The parameter "anything" is left out`,
		"3 files in all, are copied",
		"set SERVICE_CREDENTIAL")
	wantAll(t, strings.Join(strings.Fields(output), " "), "list_books Reads GET /books", "set its Effect")
	files := readTree(t, dir)
	wantAll(t, files["README.md"], "https://eu.library.example/v1", "the X-Api-Key header")
	wantAll(t, files["tools/list_books.go"], "views.Table()")
	wantAll(t, files["tools/get_cover_test_tool.go"], "views.Image()")
	wantAll(t, files["openapi/shared/people.json"], `"Author"`)

	t.Run("passes its own tests and the linter", func(t *testing.T) {
		wantAll(t, mustRun(t, dir, "go", "test", "-v", "./tools"), "PASS: TestEachToolMakesItsRequest")
		mustRun(t, dir, testenv.Tool(t, "golangci-lint"), "run", "--allow-parallel-runners", "--config", filepath.Join(testenv.Root(), ".golangci.yml"))
	})
	t.Run("links no generator", func(t *testing.T) {
		generators := regexp.MustCompile(`.*(kin-openapi|oapi-codegen/oapi-codegen|esbuild|mcpapp/scaffold).*`)
		if linked := generators.FindString(mustRun(t, dir, "go", "list", "-deps", ".")); linked != "" {
			t.Errorf("the server links %s", linked)
		}
	})
	t.Run("calls its service", func(t *testing.T) { testRequests(t, dir) })
	t.Run("keeps an edited tool when its operation gains a parameter", func(t *testing.T) {
		edited := strings.Replace(files["tools/delete.go"], `"Delete"`, `"Throw a book away"`, 1)
		writeFile(t, dir, "tools/delete.go", edited)
		const before, after = "{operationId: delete,", "{operationId: delete, parameters: [{name: reason, in: query}],"
		writeFile(t, dir, "openapi/openapi.yaml", strings.Replace(files["openapi/openapi.yaml"], before, after, 1))
		wantAll(t, mustRun(t, dir, "go", "generate"), "tools/delete.go is yours")
		wantAll(t, readTree(t, dir)["tools/delete.go"], edited, "Throw a book away")
		wantAll(t, readTree(t, dir)["api/client.gen.go"], "Reason *string")
		mustRun(t, dir, "go", "build", "./tools")
	})
	t.Run("takes a widget as its README says", func(t *testing.T) {
		steps := regexp.MustCompile("(?s)write `(widgets/[^`]+)`:\n\n```\\w+\n(.*?)```").FindAllStringSubmatch(files["README.md"], -1)
		for _, step := range steps {
			writeFile(t, dir, step[1], step[2])
		}
		mustRun(t, dir, "go", "generate", "./widgets")
		wantAll(t, mustRun(t, dir, "go", "test", "-v", "./widgets"), "PASS: TestThePagesAreBuiltFromTheirSource")
		wantAll(t, readTree(t, dir)["widgets/built/result.html"], "JSON.stringify")
	})
	t.Run("has a deploy that compiles", func(t *testing.T) { mustRun(t, filepath.Join(dir, "infra"), "go", "vet", ".") })
}

// describeRequest returns all that a tool decides of a request, in one line.
func describeRequest(r *http.Request) string {
	parts := []string{r.Method, r.RequestURI}
	for _, name := range []string{"Accept", "X-Note", "Cookie", "X-User-Subject"} {
		if value := r.Header.Get(name); value != "" {
			parts = append(parts, name+"="+value)
		}
	}
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if r.ParseMultipartForm(1<<20) == nil {
		return strings.Join(append(parts, mediaType, fmt.Sprint(r.MultipartForm.Value)), " ")
	}
	body, _ := io.ReadAll(r.Body)
	return strings.TrimSpace(strings.Join(append(parts, mediaType, r.PostForm.Encode()+string(body)), " "))
}

func testRequests(t *testing.T, dir string) {
	requests := make(chan string, 100)
	standIn := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests <- describeRequest(r)
		switch {
		case r.Header.Get("X-Api-Key") != "the-secret-key":
			w.WriteHeader(http.StatusUnauthorized)
		case strings.HasSuffix(r.URL.Path, "/lost"):
			http.Error(w, "There is no such book.", http.StatusNotFound)
		case strings.HasSuffix(r.URL.Path, "/broken"):
			http.Error(w, "stack trace", http.StatusServiceUnavailable)
		default:
			_, _ = io.WriteString(w, `{"title": 7, "unheard_of": null}`) // the service has drifted from its document
		}
	}))
	defer standIn.Close()
	program, addr := filepath.Join(t.TempDir(), "app"), testenv.FreeAddr(t)
	mustRun(t, dir, "go", "build", "-ldflags=-s", "-o", program, ".")
	cmd := exec.Command(program)
	cmd.Env = []string{"LISTEN_ADDR=" + addr}
	if output, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(output), "SERVICE_URL") {
		t.Errorf("with no SERVICE_URL: %v, %s", err, output)
	}
	cmd = exec.Command(program)
	cmd.Env = []string{"LISTEN_ADDR=" + addr, "SERVICE_URL=" + standIn.URL + "/v1", "SERVICE_CREDENTIAL=the-secret-key"}
	testenv.Start(t, cmd, addr)
	host := apptest.NewClient(t, "http://"+addr+"/mcp")

	const asJSON, drifted = " Accept=application/json", `{"title":7,"unheard_of":null}`
	long := strings.Repeat("x", 5000)
	for _, c := range []struct{ tool, arguments, request, text string }{
		{"list_books", `{"q": "", "limit": null, "since": ""}`, "GET /v1/books" + asJSON, drifted},
		{"list_books", `{"q": "a&b=c #ü+", "limit": "5"}`, "GET /v1/books?q=a%26b%3Dc%20%23%C3%BC%2B&limit=5" + asJSON, drifted},
		{"list_books", `{"genre": ["Crime", "poetry"], "ids": [1, 2]}`, "GET /v1/books?genre=crime&genre=poetry&ids=1,2" + asJSON, drifted},
		{"list_books", `{"words": "a b", "filter_year": 0, "sort": "title,asc"}`, "GET /v1/books?words=a%20b&filter%5Byear%5D=0&sort=title%2Casc" + asJSON, drifted},
		{"list_books", `{"range": {"to": "&"}, "where": {"shelf": "3"}}`, "GET /v1/books?range[to]=%26&where=%7B%22shelf%22%3A%223%22%7D" + asJSON, drifted},
		{"list_books", `{"X-Note": "a: b", "theme": "dark"}`, "GET /v1/books" + asJSON + " X-Note=a: b Cookie=theme=dark", drifted},
		{"list_books", `{"X-Note": "a\r\nX-Other: b"}`, "", "X-Note must be"},
		{"list_books", `{"theme": "a; admin=1"}`, "", "theme must be"},
		{"list_books", `{"X-User-Subject": "ann"}`, "", "There is no argument"},
		{"list_books", `{"X-Api-Key": "other"}`, "", "There is no argument"},
		{"list_books", `{"limit": 0}`, "", "limit must be"},
		{"list_books", `{"sort": "title"}`, "", "sort must be"},
		{"list_books", `{"since": "May"}`, "", "since must be a date"},

		{"get_books_id", `{"id": "a/b?c#d %2e"}`, "GET /v1/books/a%2Fb%3Fc%23d%20%252e" + asJSON, drifted},
		{"get_books_id", `{"id": "lost"}`, "GET /v1/books/lost" + asJSON, "There is no such book."},
		{"delete", `{"id": ".."}`, "", "id is not valid"},
		{"delete", `{"id": "."}`, "", "id is not valid"},
		{"delete", `{"id": "a/../b"}`, "", "id is not valid"},
		{"delete", `{"id": ""}`, "", "id is required"},
		{"list_shelves", `{"path": "a", "ids": ["b", "c,d"]}`, "GET /v1/shelves/a/b,c%2Cd", drifted},
		{"list_shelves", `{"path": "a", "ids": [".."]}`, "", "ids[0] is not valid"},
		{"list_shelves", `{"path": "a", "ids": []}`, "", "ids must be"},
		{"delete", `{"id": "broken"}`, "DELETE /v1/books/broken", "on our side"},

		{
			"add_book", `{"title": "A", "price": 0.1, "edition": 9007199254740993, "author": {"name": "B", "books": [{"title": "C"}]}}`,
			"POST /v1/books" + asJSON + ` application/json {"title":"A","price":0.1,"edition":9007199254740993,"author":{"name":"B","books":[{"title":"C"}]}}`, drifted,
		},
		{"add_book", `{"title": "` + long + `"}`, "POST /v1/books" + asJSON + ` application/json {"title":"` + long + `"}`, drifted},
		{"add_book", `{"title": "A", "id": "1"}`, "", "There is no argument"},
		{"add_book", `{"title": "A", "price": 0}`, "", "price does not fit"},
		{"add_book", `{"title": "A", "edition": "second"}`, "", "edition must be a whole number; or one of"},
		{"add_book", `{"title": "A", "sequel": {"title": "B", "author": {"name": "C", "code": "x"}}}`, "", "sequel.author.code must be"},
		{"replace_books", `{"body": [{"title": "A"}]}`, `PUT /v1/books application/json [{"title":"A"}]`, drifted},
		{"update_book", `{"id": "a"}`, `PATCH /v1/books/a application/merge-patch+json {}`, drifted},
		{
			"update_book", `{"id": "a", "body_id": 2, "note": null, "series": "3", "blurb": "", "lent": false, "labels": [], "extra": {"n": 9007199254740993}}`,
			`PATCH /v1/books/a application/merge-patch+json {"id":2,"note":null,"series":3,"blurb":"","lent":false,"labels":[],"extra":{"n":9007199254740993}}`, drifted,
		},
		{"update_book", `{"id": "a", "undescribed": 1}`, `PATCH /v1/books/a application/merge-patch+json {"undescribed":1}`, drifted},
		{"update_book", `{"id": "a", "note": "more than ten"}`, "", "note must be"},
		{"lend", `{"type": "a", "url": "b", "kind": "school", "school": "Oak"}`, "POST /v1/loans/a/b" + asJSON + ` application/json {"kind":"school","school":"Oak"}`, drifted},
		{"lend_2", `{"reason": "a&b", "books": ["x", "y"]}`, "POST /v1/loans/renew application/x-www-form-urlencoded books=x&books=y&reason=a%26b", drifted},
		{"send_letter", `{"to": ["a@example.com", "b@example.com"], "text": "Hi"}`, "POST /v1/letters multipart/form-data map[text:[Hi] to:[a@example.com b@example.com]]", drifted},
		{"import_letters", `{"body": "a,b"}`, "PUT /v1/letters text/csv a,b", drifted},
		{"touch_letters", `{}`, "PATCH /v1/letters application/json {}", drifted},
	} {
		result := host.Try(c.tool, json.RawMessage(c.arguments))
		var made []string
		for len(requests) > 0 {
			made = append(made, <-requests)
		}
		if got := strings.Join(made, "\n"); got != c.request || !strings.Contains(result.Text, c.text) || result.IsError == (c.text == drifted) {
			t.Errorf("%s %.200s\n sent %.300s\n want %.300s\n and answered %s\n want %s", c.tool, c.arguments, got, c.request, result.Text, c.text)
		}
	}
	if report := check.Run(t.Context(), "http://"+addr+"/mcp", nil); !report.OK() {
		t.Error(report)
	}
}
