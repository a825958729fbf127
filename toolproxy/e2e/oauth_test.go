package e2e

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/unicornrentals/internal/testkit/oidctest"
	"example.com/unicornrentals/internal/testkit/testenv"
)

func TestSignInToRealServers(t *testing.T) {
	t.Parallel()
	needBrowser(t)
	for name, command := range map[string]func(host, port string) *exec.Cmd{
		"FastMCP": func(host, port string) *exec.Cmd {
			return exec.Command(testenv.Tool(t, "fastmcp"), "run", "--no-banner", "--skip-env", "--transport", "http", "--host", host, "--port", port, "oauth_server.py")
		},
		"TypeScript": func(host, port string) *exec.Cmd {
			return exec.Command("node", "oauth_server.ts", "http://"+net.JoinHostPort(host, port))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			addr := testenv.FreeAddr(t)
			host, port, _ := net.SplitHostPort(addr)
			cmd := command(host, port)
			cmd.Env = append(os.Environ(), "BASE_URL=http://"+addr, "FASTMCP_CHECK_FOR_UPDATES=off", "PYTHONDONTWRITEBYTECODE=1")
			testenv.Start(t, cmd, addr)
			s := newSetup(t, object{"notes": object{"url": "http://" + addr + "/mcp"}}, `"index_wait": "1m"`)
			advice := "run `toolproxy login notes --config " + s.config() + "`"
			one, two := s.serve(), s.serve()
			contains(t, one.discover(object{"query": "token"}).Get("notice").Str, advice)
			refused(t, one.call("notes/show_token", nil), advice, "Nothing was run")

			output := testenv.Must(s.login(func(link string) { contains(t, browse(t, "signin.ts", link), "You are signed in") }, "notes"))
			contains(t, output, "Signed in to notes", "It has 1 tool")
			equal(t, "hits in a proxy that was running", one.search("token"), []string{"notes/show_token"})
			first := succeeded(t, one.call("notes/show_token", nil))

			// Both processes need a new token at once, and a refresh token works only once.
			get("http://" + addr + "/expire")
			var calls sync.WaitGroup
			for _, a := range []*agent{one, two, one, two} {
				calls.Go(func() { lacks(t, succeeded(t, a.call("notes/show_token", nil)), first) })
			}
			calls.Wait()

			second := succeeded(t, one.call("notes/show_token", nil))
			s.makeSignInsDue()
			lacks(t, succeeded(t, one.call("notes/show_token", nil)), first, second)

			equal(t, "logout", s.run(true, "logout", "notes"), "Signed out.\n")
			refused(t, two.call("notes/show_token", nil), advice)
			lacks(t, one.log.String()+string(testenv.Must(os.ReadFile(s.cacheFiles()[0]))), first, second)
		})
	}
}

// A lockedServer is a remote server and its provider, which agrees to everything that it is asked.
type lockedServer struct {
	url string // of the site; the server is at /mcp

	mu       sync.Mutex
	resource object // its protected resource metadata; nil if it has none
	provider object // its provider's
	needs    string // a scope that calls need
	tokens   map[string]string
	requests []string // the path and parameters of each to the provider
	seen     []string // the path and Authorization header of each to the server
}

func newLockedServer(t *testing.T) *lockedServer {
	l := &lockedServer{tokens: map[string]string{}}
	server, _ := webServer(nil)
	tools := streamable(server, nil)
	l.url = listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if l.guard(w, r) {
			tools.ServeHTTP(w, r)
		}
	}))
	l.resource = object{"resource": l.url + "/mcp", "authorization_servers": []string{l.url}, "scopes_supported": []string{"read"}}
	l.provider = object{
		"issuer": l.url, "authorization_endpoint": l.url + "/authorize", "token_endpoint": l.url + "/token",
		"registration_endpoint": l.url + "/register", "code_challenge_methods_supported": []string{"S256"},
	}
	return l
}

// guard answers all but the requests that the server takes, for which it reports true.
func (l *lockedServer) guard(w http.ResponseWriter, r *http.Request) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	var answer object
	switch r.URL.Path {
	case "/mcp", "/other":
		l.seen = append(l.seen, r.URL.Path+" "+r.Header.Get("Authorization"))
		scopes, known := l.tokens[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
		switch {
		case !known:
			w.WriteHeader(http.StatusUnauthorized)
		case r.Header.Get("Mcp-Method") == "tools/call" && !strings.Contains(scopes, l.needs):
			w.Header().Set("WWW-Authenticate", `Bearer error="insufficient_scope", scope="`+l.needs+`"`)
			w.WriteHeader(http.StatusForbidden)
		default:
			return true
		}
		return false
	case "/.well-known/oauth-protected-resource/mcp":
		answer = l.resource
	case "/.well-known/oauth-authorization-server":
		answer = l.provider
	case "/register", "/authorize", "/token":
		answer = l.provide(w, r)
	}
	if answer == nil {
		http.NotFound(w, r)
	} else {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, toJSON(answer))
	}
	return false
}

func (l *lockedServer) provide(w http.ResponseWriter, r *http.Request) object {
	_ = r.ParseForm()
	if id, secret, ok := r.BasicAuth(); ok {
		r.Form.Set("basic", id+":"+secret)
	}
	l.requests = append(l.requests, r.URL.Path+" "+testenv.Must(url.QueryUnescape(r.Form.Encode())))
	switch r.URL.Path {
	case "/register":
		return object{"client_id": "registered"}
	case "/authorize":
		w.Header().Set("Location", r.Form.Get("redirect_uri")+"?"+url.Values{"state": {r.Form.Get("state")}, "code": {r.Form.Get("scope")}}.Encode())
		w.WriteHeader(http.StatusFound)
		return object{}
	}
	token := "token-" + rand.Text()
	l.tokens[token] = cmp.Or(r.Form.Get("code"), r.Form.Get("scope"))
	return object{"access_token": token, "token_type": "bearer"}
}

// change runs edit while no request is being answered.
func (l *lockedServer) change(edit func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	edit()
}

// history returns what the provider and the server have been sent since it was last called.
func (l *lockedServer) history() (all string) {
	l.change(func() {
		all = strings.Join(append(l.requests, l.seen...), "\n")
		l.requests, l.seen = nil, nil
	})
	return all
}

func (l *lockedServer) entry(oauth object) object {
	return object{"web": object{"url": l.url + "/mcp", "oauth": oauth}}
}

func follow(link string) { get(link) }

func TestServerThatNamesAnotherResourceGetsNoToken(t *testing.T) {
	t.Parallel()
	l := newLockedServer(t)
	s := newSetup(t, object{}, "")
	for _, resource := range []string{listen(t, http.NotFoundHandler()) + "/mcp", l.url + "/other"} {
		l.change(func() { l.resource["resource"] = resource })
		s.configure(l.entry(nil), "")
		contains(t, s.run(false, "login", "web"), "for another resource", resource)
		s.configure(l.entry(object{"grantType": "client_credentials", "clientId": "robot", "clientSecret": "swordfish"}), "")
		contains(t, s.run(false, "call", "web/echo"), "toolproxy logs web")
		contains(t, s.run(true, "logs", "web"), "for another resource")
	}
	lacks(t, l.history(), "/register", "/authorize", "/token", "Bearer")
}

func TestTokenGoesOnlyToTheServerThatItIsFor(t *testing.T) {
	t.Parallel()
	l, elsewhere := newLockedServer(t), newLockedServer(t)
	s := newSetup(t, l.entry(nil), "")
	testenv.Must(s.login(follow, "web"))
	contains(t, l.history(), "/mcp Bearer token-")

	for _, servers := range []object{
		elsewhere.entry(nil),
		{"web": object{"url": l.url + "/other"}},
		{"web": object{"url": l.url + "/mcp", "oauth": false}},
		l.entry(object{"scopes": "less"}),
	} {
		s.configure(servers, "")
		contains(t, s.run(false, "call", "web/echo"), "401")
	}
	lacks(t, l.history()+elsewhere.history(), "Bearer")

	// A token that has no refresh token lasts until the server refuses it.
	s.configure(l.entry(nil), "")
	s.run(true, "call", "web/echo")
	l.change(func() { clear(l.tokens) })
	contains(t, s.run(false, "call", "web/echo"), "your sign-in has expired", "toolproxy login web")
}

func TestEachKindOfClient(t *testing.T) {
	t.Parallel()
	const document = "https://app.example.com/client.json"
	for name, test := range map[string]struct {
		oauth  object
		edit   func(*lockedServer)
		client string
	}{
		"configured":             {oauth: object{"clientId": "mine", "clientSecret": "swordfish", "clientMetadataUrl": document}, client: "basic=mine:swordfish"},
		"document":               {oauth: object{"clientMetadataUrl": document}, client: "client_id=" + document},
		"registered":             {client: "client_id=registered"},
		"no documents are taken": {oauth: object{"clientMetadataUrl": document}, client: "client_id=registered", edit: func(l *lockedServer) { l.provider["client_id_metadata_document_supported"] = false }},
		"no metadata":            {client: "client_id=registered", edit: func(l *lockedServer) { l.resource, l.provider = nil, nil }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := newLockedServer(t)
			l.change(func() {
				l.provider["client_id_metadata_document_supported"] = true
				if test.edit != nil {
					test.edit(l)
				}
			})
			testenv.Must(newSetup(t, l.entry(test.oauth), "").login(follow, "web", "--callback-port", "0"))
			authorization, exchange, _ := strings.Cut(l.history(), "/token ")
			contains(t, authorization, "code_challenge_method=S256", "resource="+l.url+"/mcp")
			contains(t, exchange, test.client, "code_verifier=", "resource="+l.url+"/mcp")
		})
	}
}

func TestProviderThatListsNoPKCENeedsItsEndpointsInTheEntry(t *testing.T) {
	t.Parallel()
	l := newLockedServer(t)
	l.change(func() { delete(l.provider, "code_challenge_methods_supported") })
	s := newSetup(t, l.entry(nil), "")
	contains(t, s.run(false, "login", "web"), "PKCE")
	s.configure(l.entry(object{"clientId": "mine", "authorizationUrl": l.url + "/authorize", "tokenUrl": l.url + "/token", "redirectUri": "http://127.0.0.1:0/oauth/back"}), "")
	testenv.Must(s.login(follow, "web"))
	contains(t, l.history(), "/oauth/back", "code_challenge_method=S256")
}

func TestCallThatNeedsAnotherScopeSaysHowToGetIt(t *testing.T) {
	t.Parallel()
	l := newLockedServer(t)
	l.change(func() { l.needs = "write" })
	s := newSetup(t, l.entry(nil), "")
	testenv.Must(s.login(follow, "web"))
	a := s.serve()
	refused(t, a.call("web/echo", nil), "toolproxy login web --scope write", "Nothing was run")
	testenv.Must(s.login(follow, "web", "--scope", "write"))
	contains(t, l.history(), "scope=read write")
	succeeded(t, a.call("web/echo", nil))

	s.configure(l.entry(object{"scopes": "read"}), "")
	contains(t, s.run(false, "login", "web", "--scope", "write"), "its entry says which scopes")
}

func TestHostedProxySignsInAsItselfAndNeverAsAPerson(t *testing.T) {
	t.Parallel()
	const rules = `"rules": [{"allow": ["*"]}]`
	l, provider := newLockedServer(t), oidctest.Start(t, nil)
	s := newSetup(t, l.entry(nil), rules)
	s.env = []string{"SECRET=swordfish"}
	testenv.Must(s.login(follow, "web"))
	l.history()
	address, proxy := s.host("--issuer", provider.Issuer, "--audience", "tools")
	bob := signedIn(t, address, provider.Token("bob", "tools"))
	lacks(t, refused(t, bob.call("web/echo", nil), "clientSecret"), "toolproxy login")
	lacks(t, l.history(), "Bearer")

	robot := object{"clientId": "robot", "clientSecret": "${SECRET}"}
	s.configure(l.entry(robot), rules)
	refused(t, bob.call("web/echo", nil), `add the provider's "tokenUrl"`)
	contains(t, s.run(true, "logs", "web"), l.url+"/token")
	lacks(t, l.history(), "swordfish")

	robot["tokenUrl"] = l.url + "/token"
	s.configure(l.entry(robot), rules)
	succeeded(t, bob.call("web/echo", nil))
	succeeded(t, bob.call("web/echo", nil))
	l.change(func() { clear(l.tokens) })
	succeeded(t, bob.call("web/echo", nil))
	equal(t, "requests for a token", strings.Count(l.history(), "/token basic=robot:swordfish&grant_type=client_credentials&resource="+l.url+"/mcp&scope=read"), 2)
	lacks(t, proxy.Output.String(), "swordfish")
}

func TestLoginSaysWhyAServerHasNoSignIn(t *testing.T) {
	t.Parallel()
	server, _ := webServer(nil)
	open := listen(t, streamable(server, nil))
	s := newSetup(t, object{"open": object{"url": open}, "keyed": object{"url": open, "headers": object{"authorization": "Bearer x"}}, "local": stub{}}, "")
	for name, want := range map[string]string{"open": "does not ask for a sign-in", "keyed": "Authorization header", "local": "a program on this machine", "typo": "keyed, local, open"} {
		contains(t, s.run(false, "login", name), want)
	}
	contains(t, s.run(false, "login", "open", "--client-id", "x"), `go under "oauth"`)
}

func TestClientIsNeverShownToTheServersNextProvider(t *testing.T) {
	t.Parallel()
	l, next := newLockedServer(t), newLockedServer(t)
	l.change(func() { l.provider = nil }) // a provider with no metadata is remembered too
	own := object{"clientId": "mine", "clientSecret": "swordfish"}
	registering, configured := newSetup(t, l.entry(nil), ""), newSetup(t, l.entry(own), "")
	testenv.Must(registering.login(follow, "web"))
	testenv.Must(configured.login(follow, "web", "--callback-port", "0"))
	l.change(func() {
		l.resource["authorization_servers"] = []string{next.url}
		clear(l.tokens)
	})
	accept := func(link string) {
		follow(link)
		next.change(func() { l.change(func() { maps.Copy(l.tokens, next.tokens) }) })
	}

	contains(t, configured.run(false, "login", "web", "--callback-port", "0"), "now names the provider", next.url, "authServerMetadataUrl")
	contains(t, registering.run(false, "call", "web/echo"), "toolproxy login web")
	equal(t, "what the next provider was sent", next.history(), "")

	// Each login may end before the server knows its token, which the call after it shows to be good.
	_, _ = registering.login(accept, "web")
	contains(t, next.history(), "/register")
	registering.run(true, "call", "web/echo")
	own["authServerMetadataUrl"] = next.url + "/.well-known/oauth-authorization-server"
	configured.configure(l.entry(own), "")
	_, _ = configured.login(accept, "web", "--callback-port", "0")
	configured.run(true, "call", "web/echo")
}

func TestLogoutSendsNothingToAProviderThatTheEntryHasOverruled(t *testing.T) {
	t.Parallel()
	l, named := newLockedServer(t), newLockedServer(t)
	l.change(func() { l.provider["revocation_endpoint"] = l.url + "/token" })
	s := newSetup(t, l.entry(object{"clientId": "mine", "clientSecret": "swordfish", "tokenUrl": named.url + "/token"}), "")
	_, _ = s.login(follow, "web", "--callback-port", "0") // the server does not know the token
	contains(t, s.run(true, "logout", "web"), "Signed out.")
	lacks(t, l.history(), "swordfish")
}

func TestRenewalOutlastsTheProcessThatIsToldToStop(t *testing.T) {
	t.Parallel()
	l := newLockedServer(t)
	renewing, answer := make(chan struct{}), make(chan struct{})
	provider := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("grant_type") == "refresh_token" {
			renewing <- struct{}{}
			<-answer
		}
		l.change(func() { l.tokens["access"] = "read" })
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, toJSON(object{"access_token": "access", "refresh_token": "after-" + r.FormValue("grant_type")}))
	}))
	l.change(func() { l.provider["token_endpoint"] = provider })
	s := newSetup(t, l.entry(nil), "")
	testenv.Must(s.login(follow, "web"))
	s.makeSignInsDue()

	cmd := s.command("call", "web/echo")
	testenv.Must(0, cmd.Start())
	<-renewing
	testenv.Must(0, cmd.Process.Signal(os.Interrupt))
	time.AfterFunc(time.Second, func() { close(answer) }) // time enough for a process that does not wait to end
	_ = cmd.Wait()
	saved := testenv.Must(filepath.Glob(filepath.Join(s.dir, "toolproxy", "server-*.json")))
	contains(t, string(testenv.Must(os.ReadFile(saved[0]))), "after-refresh_token")
}

func TestLogoutSaysWhenItHadNothingToForget(t *testing.T) {
	t.Parallel()
	l := newLockedServer(t)
	s := newSetup(t, l.entry(nil), "")
	equal(t, "logout", s.run(true, "logout", "web"), "You were not signed in.\n")

	// Tokens that cannot be read are removed all the same.
	testenv.Must(s.login(follow, "web"))
	saved := testenv.Must(filepath.Glob(filepath.Join(s.dir, "toolproxy", "server-*.json")))[0]
	testenv.Must(0, os.WriteFile(saved, []byte(`{"format": 1, "session": {"access_token": "token-`), 0o600))
	contains(t, s.run(true, "logout", "web"), "Signed out.", "not revoked")
	lacks(t, string(testenv.Must(os.ReadFile(saved))), "token-")
}
