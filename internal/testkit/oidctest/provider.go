// Package oidctest runs an OpenID Connect provider on loopback, and mints the
// good and bad tokens that a test of a token check needs.
package oidctest

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/go-jose/go-jose/v4"
)

// Options configure a Provider.
type Options struct {
	// Clients maps the id of each pre-registered public client to its callbacks.
	Clients map[string][]string
	// Groups maps a user to the groups that their tokens claim. Anyone may sign in.
	Groups map[string][]string
	// Cognito makes the provider behave as a Cognito user pool does:
	//   - the issuer has a path, and no RFC 8414 metadata;
	//   - discovery omits code_challenge_methods_supported, though S256 works;
	//   - there is no dynamic registration, RFC 9207 iss or offline_access scope;
	//   - a loopback callback of one of the Clients must match in its port too;
	//   - an access token has no aud unless a resource was asked for;
	//   - groups are in cognito:groups, and a refresh token can be used again.
	Cognito bool
	// Issuer is the iss of its tokens, for a caller that publishes the metadata elsewhere.
	// It defaults to the provider's URL.
	Issuer string
	// Directory, if set, takes the place of Clients.
	Directory Directory
}

// A Directory knows the clients and the resources of a Provider.
type Directory interface {
	// Client returns what a client may ask for, or why it may not sign users in.
	Client(id string) (callbacks, scopes []string, err error)
	// HasResource reports whether tokens can be issued for a resource.
	HasResource(url string) bool
}

// A Provider serves until its test ends.
type Provider struct {
	URL          string // below which /authorize, /token, /revoke and /jwks are
	Issuer       string
	DiscoveryURL string

	opts Options

	mu            sync.Mutex
	key           jose.JSONWebKey
	published     []jose.JSONWebKey
	clients       map[string][]string
	codes         map[string]grant
	refreshTokens map[string]grant
	requests      map[string]int
}

// Start runs a provider. Nil options mean the defaults.
func Start(t testing.TB, opts *Options) *Provider {
	t.Helper()
	p := &Provider{
		opts:    *cmp.Or(opts, &Options{}),
		clients: map[string][]string{}, codes: map[string]grant{}, refreshTokens: map[string]grant{}, requests: map[string]int{},
	}
	maps.Copy(p.clients, p.opts.Clients)
	p.RotateKey()

	mux := http.NewServeMux()
	server := httptest.NewUnstartedServer(mux)
	path := ""
	if p.opts.Cognito {
		path = "/us-east-1_test"
	}
	p.URL = "http://" + server.Listener.Addr().String() + path
	p.Issuer = cmp.Or(p.opts.Issuer, p.URL)
	p.DiscoveryURL = p.Issuer + "/.well-known/openid-configuration"

	// Handlers run one at a time, with p.mu held.
	handle := func(method, endpoint string, handler http.HandlerFunc) {
		mux.HandleFunc(method+" "+path+endpoint, func(w http.ResponseWriter, r *http.Request) {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.requests[endpoint]++
			handler(w, r)
		})
	}
	handle("GET", "/.well-known/openid-configuration", p.metadata)
	handle("GET", "/jwks", p.jwks)
	handle("GET", "/authorize", p.authorize)
	handle("POST", "/authorize", p.authorize)
	handle("POST", "/token", p.token)
	handle("POST", "/revoke", p.revoke)
	if !p.opts.Cognito {
		handle("GET", "/.well-known/oauth-authorization-server", p.metadata)
		handle("POST", "/register", p.register)
	}
	server.Start()
	t.Cleanup(server.Close)
	return p
}

// Requests counts the requests so far to an endpoint, such as "/jwks" or "/token".
func (p *Provider) Requests(endpoint string) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.requests[endpoint]
}

func (p *Provider) metadata(w http.ResponseWriter, _ *http.Request) {
	metadata := map[string]any{
		"issuer":                                p.Issuer,
		"authorization_endpoint":                p.URL + "/authorize",
		"token_endpoint":                        p.URL + "/token",
		"revocation_endpoint":                   p.URL + "/revoke",
		"jwks_uri":                              p.URL + "/jwks",
		"response_types_supported":              []string{"code"},
		"subject_types_supported":               []string{"public"},
		"id_token_signing_alg_values_supported": []string{"RS256"},
		"scopes_supported":                      strings.Fields("openid email phone profile"),
		"token_endpoint_auth_methods_supported": []string{"client_secret_basic", "client_secret_post"},
	}
	if !p.opts.Cognito {
		metadata["registration_endpoint"] = p.URL + "/register"
		metadata["scopes_supported"] = strings.Fields("openid email profile offline_access")
		metadata["grant_types_supported"] = []string{"authorization_code", "refresh_token"}
		metadata["token_endpoint_auth_methods_supported"] = []string{"none"}
		metadata["code_challenge_methods_supported"] = []string{"S256"}
		metadata["authorization_response_iss_parameter_supported"] = true
	}
	writeJSON(w, http.StatusOK, metadata)
}

func (p *Provider) jwks(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusOK, jose.JSONWebKeySet{Keys: p.published})
}

// register is RFC 7591 dynamic registration, of public clients only.
func (p *Provider) register(w http.ResponseWriter, r *http.Request) {
	var client struct {
		ID         string   `json:"client_id"`
		Callbacks  []string `json:"redirect_uris"`
		AuthMethod string   `json:"token_endpoint_auth_method"`
	}
	if json.NewDecoder(r.Body).Decode(&client) != nil || len(client.Callbacks) == 0 {
		refuse(w, "invalid_redirect_uri", "redirect_uris is required")
		return
	}
	client.ID, client.AuthMethod = rand.Text(), "none"
	p.clients[client.ID] = client.Callbacks
	writeJSON(w, http.StatusCreated, client)
}

func refuse(w http.ResponseWriter, code, description string) {
	writeJSON(w, http.StatusBadRequest, map[string]string{"error": code, "error_description": description})
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
