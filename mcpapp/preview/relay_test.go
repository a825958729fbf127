package preview_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"example.com/unicornrentals/mcpapp/preview"
)

// startEcho starts an App that answers with what it was sent.
func startEcho(t *testing.T) *httptest.Server {
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/old" {
			http.Redirect(w, r, "/v1/mcp", http.StatusTemporaryRedirect)
			return
		}
		w.Header().Set("Set-Cookie", "a=c")
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Mcp-Session-Id", "s1")
		fmt.Fprint(w, r.URL)
		for _, name := range []string{"Origin", "Referer", "Cookie", "Authorization"} {
			if value := r.Header.Get(name); value != "" {
				fmt.Fprint(w, " ", value)
			}
		}
	}))
	t.Cleanup(app.Close)
	return app
}

func mustRelay(t *testing.T, serverURL, token string) http.Handler {
	t.Helper()
	relay, err := preview.Relay(serverURL, token)
	if err != nil {
		t.Fatal(err)
	}
	return relay
}

func post(handler http.Handler, host string, header http.Header) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodPost, "http://"+host+"/mcp?to=elsewhere", nil)
	request.Header = header
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, request)
	return response
}

func TestRequestsAreRelayedOnlyForThePreviewsOwnPage(t *testing.T) {
	app := startEcho(t)
	server, err := url.Parse(app.URL + "/v1/mcp")
	if err != nil {
		t.Fatal(err)
	}
	handlers := map[string]http.Handler{"Relay": mustRelay(t, server.String(), ""), "Live": preview.NewLive(server)}
	for name, handler := range handlers {
		own := http.Header{"Origin": {"http://localhost:8001"}, "Referer": {"http://localhost:8001/?args=1"}, "Cookie": {"a=b"}}
		response := post(handler, "localhost:8001", own)
		if got := response.Body.String(); got != "/v1/mcp" {
			t.Errorf("%s: the App saw %s, want only /v1/mcp", name, got)
		}
		header := response.Header()
		if header.Get("Mcp-Session-Id") != "s1" || header.Get("Set-Cookie") != "" || header.Get("Access-Control-Allow-Origin") != "" {
			t.Errorf("%s: the page got the headers %v", name, header)
		}

		for _, foreign := range []struct{ host, origin string }{
			{"localhost:8001", "http://other.example"},
			{"localhost:8001", "http://localhost:3000"},
			{"localhost:8001", "null"}, // a sandboxed frame
			{"other.example:8001", "http://other.example:8001"},
			{"localhost.other.example", "http://localhost.other.example"},
		} {
			if got := post(handler, foreign.host, http.Header{"Origin": {foreign.origin}}).Code; got != http.StatusForbidden {
				t.Errorf("%s: a request from %s to %s got %d, want 403", name, foreign.origin, foreign.host, got)
			}
		}
		for _, path := range []string{"/", "/edits"} {
			ended, end := context.WithCancel(t.Context())
			end() // or a stream of edits would never return
			response := httptest.NewRecorder()
			handler.ServeHTTP(response, httptest.NewRequestWithContext(ended, http.MethodGet, "http://other.example"+path, nil))
			if response.Code != http.StatusForbidden {
				t.Errorf("%s: GET %s under a foreign name got %d, want 403", name, path, response.Code)
			}
		}
	}

	app.Close()
	for name, handler := range handlers {
		if got := post(handler, "127.0.0.1:8001", http.Header{}).Body.String(); !strings.Contains(got, "Is the App running?") {
			t.Errorf("%s, with the App stopped: %s", name, got)
		}
	}
}

func TestTheTokenGoesToTheAppAndNotToTheBrowser(t *testing.T) {
	relay := mustRelay(t, startEcho(t).URL+"/mcp?key=1", " Bearer s3cret\n")
	if got, want := post(relay, "localhost", http.Header{}).Body.String(), "/mcp?key=1 Bearer s3cret"; got != want {
		t.Errorf("the App saw %s, want %s", got, want)
	}
	pasted := http.Header{"Authorization": {"Bearer pasted"}}
	if got, want := post(relay, "localhost", pasted).Body.String(), "/mcp?key=1 Bearer pasted"; got != want {
		t.Errorf("with a token from the page, the App saw %s, want %s", got, want)
	}
	page := httptest.NewRecorder()
	relay.ServeHTTP(page, httptest.NewRequest(http.MethodGet, "http://localhost/", nil))
	if page.Code != http.StatusOK || strings.Contains(page.Body.String(), "s3cret") {
		t.Errorf("the page has the status %d, or holds the token", page.Code)
	}
}

func TestATokenFromThePageIsNotSentOverPlainHTTP(t *testing.T) {
	// Only plain loopback names are trusted, though this address too leads to the test's own server.
	relay := mustRelay(t, strings.Replace(startEcho(t).URL, "127.0.0.1", "0.0.0.0", 1), "")
	response := post(relay, "localhost", http.Header{"Authorization": {"Bearer pasted"}})
	if response.Code != http.StatusBadRequest || !strings.Contains(response.Body.String(), "use https") {
		t.Errorf("got %d %s", response.Code, response.Body)
	}
}

func TestARedirectIsNamedAndNotFollowed(t *testing.T) {
	app := startEcho(t)
	response := post(mustRelay(t, app.URL+"/old", "s3cret"), "localhost", http.Header{})
	if response.Header().Get("Location") != "" || !strings.Contains(response.Body.String(), "redirects to "+app.URL+"/v1/mcp") {
		t.Errorf("got %d %v %s", response.Code, response.Header(), response.Body)
	}
}

func TestRelayRefusesABadAddress(t *testing.T) {
	for _, test := range []struct{ url, token, want string }{
		{"127.0.0.1:8000/mcp", "", "http or https URL"},
		{"localhost:8000", "", "http or https URL"},
		{"file:///mcp", "", "http or https URL"},
		{"https://me:s3cret@app.example/mcp", "", "user name"},
		{"http://app.example/mcp", "s3cret", "use https"},
	} {
		_, err := preview.Relay(test.url, test.token)
		if err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: got %v, want an error with %q", test.url, err, test.want)
		}
	}
}

func TestListen(t *testing.T) {
	for _, addr := range []string{":0", "0.0.0.0:0"} {
		if _, err := preview.Listen(addr); err == nil || !strings.Contains(err.Error(), "loopback") {
			t.Errorf("%s: got %v, want a refusal", addr, err)
		}
	}

	// The second of these finds the default taken, whether or not the first does.
	var listeners [2]net.Listener
	for i := range listeners {
		listener, err := preview.Listen("")
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		listeners[i] = listener
	}
	if _, err := preview.Listen(listeners[1].Addr().String()); err == nil {
		t.Error("an address that was asked for is taken, but there is no error")
	}
}

// Chromium sends a POST again if a connection that it has used before closes with no response at all.
func TestAReplyThatBreaksOffStillGivesTheBrowserAResponse(t *testing.T) {
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		fmt.Fprint(w, `{"jsonrpc":`)
	}))
	defer app.Close()
	relay := httptest.NewServer(mustRelay(t, app.URL, ""))
	defer relay.Close()

	response, err := relay.Client().Post(relay.URL+"/mcp", "application/json", strings.NewReader("{}"))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if _, err := io.ReadAll(response.Body); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("reading the body gave %v, want it to break off", err)
	}
}

// lateEnd is the end of a request's body, as read by a goroutine that a busy machine has kept waiting.
type lateEnd struct {
	body    io.Reader
	reached chan struct{}
}

func (l lateEnd) Read(p []byte) (int, error) {
	time.Sleep(50 * time.Millisecond)
	defer close(l.reached)
	return l.body.Read(p)
}

func TestAReplyThatStartsAtOnceArrivesWhole(t *testing.T) {
	endReached := make(chan struct{})
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(w, r.Body)
		_ = http.NewResponseController(w).Flush()
		<-endReached
		time.Sleep(20 * time.Millisecond)
		fmt.Fprint(w, " and the rest")
	}))
	defer app.Close()
	handler := mustRelay(t, app.URL, "")
	relay := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		slow := r.Clone(r.Context())
		slow.Body = io.NopCloser(io.MultiReader(io.LimitReader(r.Body, r.ContentLength), lateEnd{r.Body, endReached}))
		handler.ServeHTTP(w, slow)
	}))
	defer relay.Close()

	response, err := relay.Client().Post(relay.URL+"/mcp", "application/json", strings.NewReader("{}"))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if got, err := io.ReadAll(response.Body); err != nil || string(got) != "{} and the rest" {
		t.Errorf("got %q, %v", got, err)
	}
}
