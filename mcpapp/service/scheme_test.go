package service_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"testing"

	"example.com/unicornrentals/internal/testkit/sigv4test"
	"example.com/unicornrentals/internal/testkit/testenv"
	"example.com/unicornrentals/mcpapp/apptest"
	"example.com/unicornrentals/mcpapp/service"
)

func schemes(list ...service.Scheme) []service.Scheme { return list }

func TestEachSchemeSendsItsCredential(t *testing.T) {
	for _, c := range []struct {
		schemes    []service.Scheme
		credential string
		want       []string
	}{
		{nil, "abc", []string{"Authorization: Bearer abc\r"}},
		{schemes(service.Bearer()), "\ufeff Bearer abc\r\n", []string{"Authorization: Bearer abc\r"}},
		{schemes(service.Bearer()), `{"token": "abc", "note": "x"}`, []string{"Authorization: Bearer abc\r"}},
		{schemes(service.Basic()), "ann:open:sesame", []string{"Authorization: Basic YW5uOm9wZW46c2VzYW1l\r"}},
		{schemes(service.Basic()), `{"username":"ann","password":"open:sesame","port":5432}`, []string{"Basic YW5uOm9wZW46c2VzYW1l\r"}},
		{schemes(service.HeaderKey("X-Api-Key")), `{"anyName":"abc"}`, []string{"X-Api-Key: abc\r"}},
		{schemes(service.HeaderKey("Authorization")), "token abc", []string{"Authorization: token abc\r"}},
		{schemes(service.QueryKey("key")), key, []string{"/v1/a?z=1,2&b=%20&key=" + url.QueryEscape(key) + "\r"}},
		{schemes(service.CookieKey("session")), "abc", []string{"Cookie: theme=dark; session=abc\r"}},
		{
			schemes(service.HeaderKey("X-Api-Key"), service.QueryKey("key")), `{"x-api-key":"one","key":"two"}`,
			[]string{"X-Api-Key: one\r", "b=%20&key=two\r"},
		},
	} {
		rest := record(t, nil)
		client := newClient(t, service.Config{URL: rest.URL + "/v1/", Schemes: c.schemes, Credential: c.credential})
		req := testenv.Must(http.NewRequest(http.MethodGet, client.URL()+"/a?z=1,2&key=forged&b=%20", nil))
		req.Header.Set("Cookie", "session=forged; theme=dark")
		req.Header.Set("X-Api-Key", "forged")
		testenv.Must(client.Call(t.Context(), req))
		mustHave(t, wire(rest.last()), c.want...)
		mustEqual(t, "the caller's own request", len(req.Header), 2)
	}
}

func TestWithNoCredentialNoneIsSent(t *testing.T) {
	rest := record(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	client := newClient(t, service.Config{URL: rest.URL, Schemes: schemes(service.Basic(), service.QueryKey("key"))})
	_, err := client.Send(t.Context(), http.MethodGet, "/", nil)
	mustFail(t, err, "the App has no credential", "SERVICE_CREDENTIAL")
	mustLack(t, wire(rest.last()), "Authorization", "key=")
}

func TestACredentialInTheWrongFormIsNamedButNotQuoted(t *testing.T) {
	rest := record(t, nil)
	for _, c := range []struct {
		scheme           service.Scheme
		credential, want string
	}{
		{service.Basic(), "hush", "USERNAME:PASSWORD"},
		{service.Basic(), `{"user":"a:b","password":"hush"}`, `"username"`},
		{service.Bearer(), `{"token": hush}`, "not JSON"},
		{service.Bearer(), `{"a":"hush","b":"hush"}`, `field "token"`},
		{service.Bearer(), "hush\r\nX-Evil: 1", "one line"},
		{service.CookieKey("id"), "hush; admin=1", "a cookie cannot hold"},
		{service.ClientCredentials(service.OAuth{TokenURL: "token"}), "hush", "CLIENT_ID:CLIENT_SECRET"},
	} {
		client := newClient(t, service.Config{URL: rest.URL, Schemes: schemes(c.scheme), Credential: c.credential})
		_, err := client.Send(t.Context(), http.MethodGet, "/", nil)
		mustFail(t, err, c.want)
		mustLack(t, err.Error(), "hush")
	}
	mustEqual(t, "requests", rest.count(), 0)
}

// New makes no network call, so these addresses are never dialled.
func TestBadSettingsAreRefusedAtTheStart(t *testing.T) {
	const plain, secure = "http://service.invalid", "https://service.invalid"
	for want, config := range map[string]service.Config{
		"SERVICE_URL is not set":   {},
		"must look like":           {URL: "service.invalid/v1"},
		"no user":                  {URL: "https://ann:hush@service.invalid"},
		"query":                    {URL: secure + "?key=hush"},
		"not both":                 {URL: secure, Secret: "name", Credential: "hush"},
		"AllowPlainHTTP":           {URL: plain, Credential: "hush"},
		"to carry a credential":    {URL: plain, Secret: "name"},
		"must be an https URL":     {URL: plain, Schemes: schemes(service.SigV4("lambda"))},
		"the token URL: ":          {URL: secure, Credential: "a:hush", Schemes: schemes(service.TokenExchange(service.OAuth{TokenURL: plain}))},
		"the token URL is not set": {URL: secure, Credential: "a:hush", Schemes: schemes(service.ClientCredentials(service.OAuth{}))},
	} {
		_, err := service.New(config)
		mustFail(t, err, want)
		mustLack(t, err.Error(), "hush")
	}
	newClient(t, service.Config{URL: plain})
	newClient(t, service.Config{URL: plain, Credential: "hush", AllowPlainHTTP: true})
}

func TestOnlyTheEnvironmentsWordAllowsPlainHTTP(t *testing.T) {
	t.Setenv("SERVICE_URL", "http://service.invalid")
	t.Setenv("SERVICE_SECRET", "name")
	t.Setenv("SERVICE_PLAIN_HTTP", "false")
	_, err := service.New(service.FromEnv())
	mustFail(t, err, "SERVICE_PLAIN_HTTP=true")
	t.Setenv("SERVICE_PLAIN_HTTP", "true")
	newClient(t, service.FromEnv())
}

func TestSigV4CoversTheUserAndTheOtherSchemes(t *testing.T) {
	rest := record(t, nil)
	config := service.Config{URL: rest.URL, Credential: key, Schemes: schemes(service.SigV4("execute-api"), service.QueryKey("key"))}
	app := startRelay(t, config, apptest.Options{SignIn: true, Gateway: true})
	app.As("ann").Call("relay", relayArgs{Path: "/a%20b/c%2Fd?q=x+y&r=1;2"})
	signed, err := sigv4test.Verify(rest.last().Request, nil, "execute-api")
	if err != nil || !slices.Contains(signed, "x-user-subject") || !slices.Contains(signed, "x-user-issuer") {
		t.Errorf("signed %v: %v", signed, err)
	}
	mustEqual(t, "the query", fmt.Sprint(rest.last().URL.Query()), "map[key:["+key+"] q:[x y] r:[1;2]]")

	testenv.Must(newClient(t, config).Send(t.Context(), http.MethodPost, "/", "a body"))
	mustEqual(t, "the body", string(rest.last().body), `"a body"`)
	if _, err := sigv4test.Verify(rest.last().Request, rest.last().body, "execute-api"); err != nil {
		t.Error(err)
	}
	if _, err := sigv4test.Verify(rest.last().Request, []byte("another"), "execute-api"); err == nil {
		t.Error("the signature fits another body")
	}
}
