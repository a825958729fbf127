package service

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"example.com/unicornrentals/mcpapp"
	"example.com/unicornrentals/mcpapp/internal/incoming"
	"example.com/unicornrentals/mcpapp/internal/tracing"
)

const (
	// tokenLifetime is the longest that a token is kept, whenever it says that it expires.
	tokenLifetime = time.Hour
	// expiryMargin is how long before a token expires we stop using it, so that it is still good
	// when it arrives.
	expiryMargin = 30 * time.Second

	accessTokenType = "urn:ietf:params:oauth:token-type:access_token"
)

// errClientRejected means that the provider does not accept the App's client id and secret.
var errClientRejected = errors.New("the token endpoint rejected the App's client id and secret")

// OAuth says where to get the service's tokens, and what to ask for. The credential is the App's
// own client: CLIENT_ID:CLIENT_SECRET, or the fields "client_id" and "client_secret".
type OAuth struct {
	// TokenURL is the provider's token endpoint. As in OpenAPI, it may be relative to the service's URL.
	TokenURL string
	Scopes   []string
	// Audience and Resource name the service. Providers differ in which of them they want.
	Audience string
	Resource string
}

// ClientCredentials sends a token that is issued to the App itself:
// https://www.rfc-editor.org/rfc/rfc6749#section-4.4.
func ClientCredentials(settings OAuth) Scheme {
	return oauthScheme(settings, func(context.Context) (url.Values, error) { return url.Values{}, nil })
}

// TokenExchange trades the signed-in user's token for one that is meant for the service, and sends
// that: https://www.rfc-editor.org/rfc/rfc8693. A caller who is not signed in is refused.
func TokenExchange(settings OAuth) Scheme {
	scheme := oauthScheme(settings, func(ctx context.Context) (url.Values, error) {
		token := incoming.Token(ctx)
		if token == "" {
			return nil, mcpapp.Refuse("This tool acts as the signed-in user, and this connection has no sign-in.")
		}
		return url.Values{
			"grant_type":           {"urn:ietf:params:oauth:grant-type:token-exchange"},
			"subject_token":        {token},
			"subject_token_type":   {accessTokenType},
			"requested_token_type": {accessTokenType},
		}, nil
	})
	scheme.required = true // without it, every user would act as nobody
	return scheme
}

// oauthScheme returns a scheme that asks for tokens with the parameters that grant returns.
func oauthScheme(settings OAuth, grant func(context.Context) (url.Values, error)) Scheme {
	return Scheme{start: func(c *Client) (authorizer, error) {
		if settings.TokenURL == "" {
			return nil, errors.New("the token URL is not set: give the provider's token endpoint as TokenURL in service.OAuth")
		}
		address, err := c.base.JoinPath("/").Parse(settings.TokenURL)
		if err != nil {
			return nil, fmt.Errorf("the token URL must be a URL, not %q", settings.TokenURL)
		}
		if err := c.requireEncryption(address); err != nil {
			return nil, fmt.Errorf("the token URL: %w", err)
		}
		endpoint := &tokenEndpoint{settings: settings, grant: grant}
		endpoint.settings.TokenURL = address.String()
		endpoint.client = &http.Client{
			Transport: tracing.Transport(c.transport),
			// A redirect would take the client's secret and the user's token with it.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}
		return endpoint.authorize, nil
	}}
}

// A tokenEndpoint gets the service's tokens from a provider, and keeps them until they expire.
type tokenEndpoint struct {
	settings OAuth
	grant    func(context.Context) (url.Values, error)
	client   *http.Client
	tokens   cache // by the user's token, which is "" for the App's own
}

func (e *tokenEndpoint) authorize(a *attempt) error {
	ctx := a.request.Context()
	params, err := e.grant(ctx)
	if err != nil {
		return err
	}
	id, clientSecret, err := a.credential.pair("client_id", "client_secret")
	if err != nil {
		return err
	}
	userToken := params.Get("subject_token")
	a.secrets.add(clientSecret)
	a.secrets.add(userToken)

	token, err := e.tokens.get(ctx, userToken, func(ctx context.Context) (string, time.Time, error) {
		return e.fetch(ctx, id, clientSecret, params)
	})
	if err != nil {
		return err
	}
	if token == incoming.Token(ctx) {
		return errors.New("the token endpoint gave the host's token back, which MCP forbids passing on")
	}
	a.secrets.add(token)
	a.forget = append(a.forget, func() { e.tokens.forget(userToken, token) })
	a.request.Header.Set("Authorization", "Bearer "+token)
	return nil
}

func (e *tokenEndpoint) fetch(ctx context.Context, id, clientSecret string, params url.Values) (token string, expires time.Time, err error) {
	if e.settings.Audience != "" {
		params.Set("audience", e.settings.Audience)
	}
	if e.settings.Resource != "" {
		params.Set("resource", e.settings.Resource)
	}
	config := clientcredentials.Config{
		ClientID:       id,
		ClientSecret:   clientSecret,
		TokenURL:       e.settings.TokenURL,
		Scopes:         e.settings.Scopes,
		EndpointParams: params,
	}
	issued, err := config.Token(context.WithValue(ctx, oauth2.HTTPClient, e.client))
	if err != nil {
		return "", expires, explainTokenError(err)
	}
	expires = time.Now().Add(tokenLifetime)
	if !issued.Expiry.IsZero() && issued.Expiry.Before(expires) {
		expires = issued.Expiry
	}
	return issued.AccessToken, expires.Add(-expiryMargin), nil
}

// explainTokenError leaves out the body of the provider's reply, which may quote the request.
func explainTokenError(err error) error {
	refused, ok := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case !ok:
		return fmt.Errorf("asking for a token: %w", withoutURL(err))
	case refused.ErrorCode == "invalid_client" || refused.Response.StatusCode == http.StatusUnauthorized:
		return errClientRejected
	}
	return fmt.Errorf("the token endpoint answered %d %q %q", refused.Response.StatusCode, refused.ErrorCode, refused.ErrorDescription)
}
