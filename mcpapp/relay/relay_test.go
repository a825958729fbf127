package relay_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"example.com/unicornrentals/mcpapp"
	"example.com/unicornrentals/mcpapp/apptest"
	"example.com/unicornrentals/mcpapp/relay"
	"example.com/unicornrentals/mcpapp/service"
)

const png = "\x89PNG\r\n\x1a\n\x00\x00"

// relayed returns what a host gets when the service answers with this body and these headers.
func relayed(t *testing.T, body string, header ...string) *apptest.Result {
	t.Helper()
	standIn := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for _, line := range header {
			name, value, _ := strings.Cut(line, ": ")
			w.Header().Set(name, value)
		}
		_, _ = io.WriteString(w, body)
	}))
	defer standIn.Close()
	client, err := service.New(service.Config{URL: standIn.URL, MaxReplyBytes: 10 * relay.MaxBytes})
	if err != nil {
		t.Fatal(err)
	}
	app := mcpapp.New("test", &mcpapp.Options{Log: slog.New(slog.DiscardHandler)})
	mcpapp.AddTool(app, mcpapp.Tool[struct{}, relay.Result]{
		Name: "get",
		Run: func(ctx context.Context, call *mcpapp.Call, _ struct{}) (relay.Result, error) {
			reply, err := client.Send(ctx, http.MethodGet, "/", nil)
			return relay.Reply(call, reply, err)
		},
	})
	return apptest.Start(t, app, nil).Guest().Call("get", nil)
}

func TestAnyReplyBecomesAnObject(t *testing.T) {
	const asJSON = "Content-Type: application/json"
	for _, c := range []struct{ body, header, want string }{
		{`{"b": 9007199254740993, "a": null}`, asJSON, `{"b":9007199254740993,"a":null}`},
		{"\ufeff[1, 2]", asJSON, `{"items":[1,2]}`},
		{`null`, asJSON, `{"value":null}`},
		{`{"a": 1}`, "Content-Type: text/html", `{"a":1}`},
		{`{"a": `, asJSON, `{"text":"{\"a\": "}`},
		{"{\"a\": \"\xff\"}", asJSON, "{\"a\":\"\ufffd\"}"},
		{"caf\xe9", "Content-Type: text/plain; charset=iso-8859-1", `{"text":"café"}`},
		{"007", "Content-Type: text/plain", `{"text":"007"}`},
		{"1.10", "Content-Type: text/plain", `{"text":"1.10"}`},
		{"<a>b</a>", "Content-Type: application/xml", `{"text":"<a>b</a>"}`},
		{`["\u003ca\u003e \u0026 caf\u00E9 \ud83e\udd84 a\/b"]`, asJSON, `{"items":["<a> & café 🦄 a/b"]}`},
		{`["\\u003c \\\u003c \\/ \u0022\u005c\u000a\u0000"]`, asJSON, `{"items":["\\u003c \\< \\/ \"\\\n\u0000"]}`},
		{`["\ud83e \ud83e\u0041 \udd84\ud83e\udd84 \u001f\b\n"]`, asJSON, "{\"items\":[\"\ufffd \ufffdA \ufffd🦄 \\u001f\\b\\n\"]}"},
		{"\ufeff[\"\xff\"]", asJSON, "{\"items\":[\"\ufffd\"]}"},
		{"", "Location: /books?a=1&b=2", `{"status":"200 OK","location":"/books?a=1&b=2"}`},
		{"", "Location: /books/7", `{"status":"200 OK","location":"/books/7"}`},
		{"[]", `Link: <https://library.example/books/2>; rel="next"`, "{\"items\":[]}\nThe service has a next page."},
		{"[]", `Link: </books?before=a>; rel="prev", </books?n=5&after=b%3D>; rel=next`, "{\"items\":[]}\n" + `The service has a next page, at "after": "b=", "n": "5".`},
	} {
		if got := relayed(t, c.body, c.header).Text; got != c.want {
			t.Errorf("%q: got %s, want %s", c.body, got, c.want)
		}
	}
}

// The limit on a reply may fall anywhere: in an escape, a number, a key or between values.
func TestAReplyThatIsCutOffAnywhereIsStillJSON(t *testing.T) {
	const body = `{"a": [12.5e3, true, "\ud83e\udd84\\\"\/é", {"b\u00e9": null}], "c": {"d": [[], "e"]}}`
	for end := 1; end < len(body); end++ {
		reply := &service.Reply{Header: http.Header{"Content-Type": {"application/json"}}, Body: []byte(body[:end])}
		result, err := relay.Reply(&mcpapp.Call{}, reply, service.ErrTooLarge)
		if text, _ := result.MarshalJSON(); err != nil || !json.Valid(text) || text[0] != '{' {
			t.Errorf("%s: got %s, %v", reply.Body, text, err)
		}
	}
}

func TestAFileIsAttached(t *testing.T) {
	for _, c := range []struct{ body, declared, want string }{
		{png, "image/png", "image/png"},
		{png, "application/octet-stream", "image/png"},
		{"%PDF-1.7", "application/pdf", "application/pdf"},
	} {
		files := relayed(t, c.body, "Content-Type: "+c.declared).Files
		if len(files) != 1 || files[0].MIMEType != c.want || string(files[0].Data) != c.body {
			t.Errorf("%s: got %+v", c.declared, files)
		}
	}
	result := relayed(t, png+strings.Repeat("x", 10*relay.MaxBytes), "Content-Type: image/png")
	if len(result.Files) > 0 || !strings.Contains(result.Text, "too large") {
		t.Errorf("a part of a picture was passed on: %s", result.Text)
	}
}

func TestAnOversizedReplyIsCutWithANotice(t *testing.T) {
	repeat := func(count int, format string) string {
		var parts []string
		for i := range count {
			parts = append(parts, fmt.Sprintf(format, i))
		}
		return strings.Join(parts, ",")
	}
	text := strings.Repeat(`é\"<`, relay.MaxBytes)
	for name, c := range map[string]struct{ body, kept, notice string }{
		"a list":          {"[" + repeat(9000, `{"id":%d}`) + "]", `{"id":4000}`, " of 9000"},
		"an envelope":     {`{"rows":[` + repeat(9000, `{"id":%d}`) + `],"next":"abc"}`, `}],"next":"abc"}`, "rows has the first"},
		"one large item":  {`[{"text":"` + text + `","id":7}]`, `…","id":7}]`, "items.0.text has only its start"},
		"many fields":     {"{" + repeat(9000, `"key%d":true`) + "}", `"key3000":true`, "fields"},
		"text":            {text, `{"text":"é`, "text has only its start"},
		"deep lists":      {strings.Repeat("[", 5000) + `"` + text + `"` + strings.Repeat("]", 5000), "[[null]]", "is left out"},
		"an unread list":  {"[" + repeat(90000, `{"id": %d}`) + "]", `{"id":3000}`, "items has only its first"},
		"an unread field": {`{"id": 7, "text": "` + text + text + text + `"}`, `{"id":7,"text":"é`, "has been cut"},
	} {
		result := relayed(t, c.body)
		object, notice, _ := strings.Cut(result.Text, "\n")
		if !json.Valid([]byte(object)) || len(object) > relay.MaxBytes || len(object) < len(c.kept) || !strings.Contains(object, c.kept) {
			t.Errorf("%s: got %d bytes: %.80s…%s", name, len(object), object, object[max(0, len(object)-80):])
		}
		if !strings.Contains(notice, c.notice) {
			t.Errorf("%s: the notice is %q", name, notice)
		}
	}
}
