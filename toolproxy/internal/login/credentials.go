package login

import (
	"context"
	"fmt"
	"sync"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"example.com/unicornrentals/toolproxy/internal/upstream"
)

// clientTokens are toolproxy's own, which it gets with the client credentials of a server's entry:
// https://www.rfc-editor.org/rfc/rfc6749#section-4.4. They are kept only in memory.
type clientTokens struct {
	server Server

	mu      sync.Mutex
	session *Session // nil until the server has first asked for a token
	current *oauth2.Token
}

func (t *clientTokens) token(ctx context.Context, after *rejection) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	settings := t.server.OAuth
	switch {
	case t.current.Valid() && t.current.AccessToken != after.rejectedToken():
		return t.current.AccessToken, nil
	case t.session == nil && after == nil:
		return "", nil // its rejection will say where to sign in
	case settings.ClientID == "" || settings.ClientSecret == "":
		return "", &upstream.AuthError{Reason: `it answered 401 Unauthorized, and here toolproxy signs in only as itself: its entry needs "oauth" with a clientId and a clientSecret`}
	}

	if t.session == nil {
		provider, err := t.server.discover(ctx, after)
		if err != nil {
			return "", &upstream.AuthError{Reason: "it answered 401 Unauthorized, and toolproxy could not learn how to sign in to it", Cause: err}
		}
		if !t.server.namesProvider() { // nobody is there to see that a server has named a provider of its own making
			return "", &upstream.AuthError{
				Reason: `its entry has client credentials, and must say where they go: add the provider's "tokenUrl" to its "oauth"`,
				Cause:  fmt.Errorf("it names the tokenUrl %q; use that only if it is your client's provider", provider.TokenEndpoint),
			}
		}
		t.session = provider.newSession(settings.ClientID, settings.ClientSecret)
	}
	token, err := t.session.tokenRequest(t.session.Scopes).Token(oidc.ClientContext(ctx, providerClient()))
	if err != nil {
		return "", &upstream.AuthError{Reason: "its provider gave no token for the entry's client credentials", Cause: err}
	}
	t.current = token
	return token.AccessToken, nil
}

func (t *clientTokens) explain(r rejection) string {
	if r.lacksScope {
		return "the entry's client credentials do not allow this (insufficient_scope)"
	}
	return "it does not accept the token for the entry's client credentials"
}
