package login

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
)

// A Request is what the user adds to a server's entry, for one sign-in.
type Request struct {
	Scopes []string // to ask for beside those that the user has now
	Port   *int     // of the callback
}

// SignIn runs MCP's authorization flow, and calls open with the page that the user must visit:
// https://modelcontextprotocol.io/specification/2025-11-25/basic/authorization#authorization-flow-steps.
func (s Server) SignIn(ctx context.Context, request Request, open func(url string)) (*Session, error) {
	provider, err := s.prepareSignIn(ctx, request)
	if err != nil {
		return nil, err
	}
	state, verifier := rand.Text(), oauth2.GenerateVerifier()
	callback, err := listen(s.redirectURL(request.Port), expected{state, provider.Issuer, provider.AuthorizationResponseIssParameterSupported})
	if err != nil {
		return nil, err
	}
	defer callback.close()
	session, err := s.findClient(ctx, provider, callback.url)
	if err != nil {
		return nil, err
	}
	session.Terms = s.terms()

	flow := session.oauth()
	flow.Endpoint.AuthURL, flow.RedirectURL, flow.Scopes = provider.AuthorizationEndpoint, callback.url, provider.scopes
	resource := oauth2.SetAuthURLParam("resource", session.Resource)
	open(flow.AuthCodeURL(state, oauth2.S256ChallengeOption(verifier), resource))
	return session, callback.await(ctx, func(code string) error {
		token, err := flow.Exchange(oidc.ClientContext(ctx, providerClient()), code, oauth2.VerifierOption(verifier), resource)
		if err != nil {
			return fmt.Errorf("the provider gave no tokens: %w", err)
		}
		session.setTokens(token)
		return nil
	})
}

// prepareSignIn returns the server's provider, with the scopes to ask for.
func (s Server) prepareSignIn(ctx context.Context, request Request) (*provider, error) {
	if err := s.whyNoOAuth(); err != nil {
		return nil, err
	}
	switch {
	case s.usesClientCredentials():
		return nil, errors.New("its entry has client credentials, with which toolproxy signs in by itself")
	case len(request.Scopes) > 0 && s.OAuth.Scopes != "":
		return nil, errors.New("its entry says which scopes may be asked for; add them there")
	}
	rejected, err := s.probe(ctx)
	if err != nil {
		return nil, err
	}
	p, err := s.discover(ctx, rejected)
	switch {
	case err != nil:
		return nil, err
	case p.AuthorizationEndpoint == "":
		return nil, errors.New("its provider has no page to sign in on")
	case !slices.Contains(p.CodeChallengeMethodsSupported, "S256"):
		return nil, errors.New(`its provider does not say that it has PKCE; if it has, as Cognito does, give "oauth" a clientId, an authorizationUrl and a tokenUrl`)
	}

	if len(request.Scopes) > 0 {
		p.scopes = slices.Concat(p.scopes, s.Store().Client().Scopes, request.Scopes)
	}
	if slices.Contains(p.ScopesSupported, oidc.ScopeOfflineAccess) { // some give no refresh token without it
		p.scopes = append(p.scopes, oidc.ScopeOfflineAccess)
	}
	p.scopes = slices.Compact(slices.Sorted(slices.Values(p.scopes)))
	return p, nil
}

// probe returns the server's rejection of a request that has no token, or nil if it takes that.
func (s Server) probe(ctx context.Context) (*rejection, error) {
	method, body := http.MethodPost, `{"jsonrpc":"2.0","id":0,"method":"ping"}`
	if s.Type == "sse" {
		method, body = http.MethodGet, ""
	}
	request, err := http.NewRequestWithContext(ctx, method, s.URL, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	for name, value := range s.Headers {
		request.Header.Set(name, value)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	client := providerClient()
	client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if len(via) > mostRedirects || origin(next.URL) != origin(request.URL) { // the headers may hold a key
			return http.ErrUseLastResponse
		}
		return nil
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if rejected, ok := readRejection(response, ""); ok {
		return &rejected, nil
	}
	return nil, nil
}

// redirectURL returns the callback's address. A client that registers itself can have any free port.
func (s Server) redirectURL(port *int) string {
	switch {
	case port != nil:
		return localCallback(*port)
	case s.OAuth.RedirectURL != "":
		return s.OAuth.RedirectURL
	case cmp.Or(s.OAuth.ClientID, s.OAuth.ClientMetadataURL) != "":
		return localCallback(DefaultPort)
	}
	return localCallback(0)
}

// findClient returns a session for the first kind of client that will do:
// https://modelcontextprotocol.io/specification/2025-11-25/basic/authorization#client-registration-approaches.
func (s Server) findClient(ctx context.Context, p *provider, redirectURL string) (*Session, error) {
	switch {
	case s.OAuth.ClientID != "":
		return p.newSession(s.OAuth.ClientID, s.OAuth.ClientSecret), s.checkSameProvider(p)
	case s.OAuth.ClientMetadataURL != "" && p.ClientIDMetadataDocumentSupported:
		return p.newSession(s.OAuth.ClientMetadataURL, ""), nil
	case p.RegistrationEndpoint == "":
		return nil, fmt.Errorf(`its provider does not let clients register; register one with the callback %s, and add "oauth": {"clientId": "..."} to its entry`, localCallback(DefaultPort))
	}

	method := noSecret
	for _, preferred := range []string{noSecret, secretInBody, secretInHeader} {
		if slices.Contains(p.TokenEndpointAuthMethodsSupported, preferred) {
			method = preferred
			break
		}
	}
	client, err := oauthex.RegisterClient(ctx, p.RegistrationEndpoint, &oauthex.ClientRegistrationMetadata{
		ClientName:              "toolproxy",
		ApplicationType:         "native",
		RedirectURIs:            []string{redirectURL},
		GrantTypes:              []string{"authorization_code", "refresh_token"},
		ResponseTypes:           []string{"code"},
		TokenEndpointAuthMethod: method,
		Scope:                   strings.Join(p.scopes, " "),
	}, providerClient())
	if err != nil {
		return nil, fmt.Errorf(`its provider did not register toolproxy, so its entry may need "oauth": {"clientId": "..."}: %w`, err)
	}
	session := p.newSession(client.ClientID, client.ClientSecret)
	session.SecretInHeader = client.ClientSecret != "" && cmp.Or(client.TokenEndpointAuthMethod, method) == secretInHeader
	return session, nil
}

// checkSameProvider keeps the entry's client, and its secret, from any provider but the one that it
// was last used with, unless the entry itself names the provider:
// https://modelcontextprotocol.io/specification/2026-07-28/basic/authorization/client-registration#authorization-server-binding.
func (s Server) checkSameProvider(p *provider) error {
	last := s.Store().Client()
	if s.namesProvider() || last.ID != s.OAuth.ClientID || last.Issuer == "" || last.Issuer == p.Issuer {
		return nil
	}
	return fmt.Errorf(`it now names the provider %q, but its entry's client is one of %q; `+
		`register a client with the new one or, if you trust it with this client, name it in "authServerMetadataUrl"`, p.Issuer, last.Issuer)
}
