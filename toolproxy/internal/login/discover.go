package login

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"example.com/unicornrentals/internal/loopback"
)

// This file finds out how to sign in to a server:
// https://modelcontextprotocol.io/specification/2025-11-25/basic/authorization#authorization-server-discovery.
//
// It uses the steps in go-sdk, and not the whole flow of its AuthorizationCodeHandler. That one signs
// in all the same when the metadata names another resource, cannot be given a host's endpoints, and
// does not tell what is needed to renew or revoke a token in another process.

// A provider is a server's authorization server, and what to ask of it.
type provider struct {
	*oauthex.AuthServerMeta
	resource string
	scopes   []string
}

// discover takes the server's rejection of a request without a token, which is nil if there was none.
func (s Server) discover(ctx context.Context, rejected *rejection) (*provider, error) {
	address, err := url.Parse(s.URL)
	if err != nil {
		return nil, err
	}
	address.User, address.RawQuery, address.Fragment = nil, "", "" // they may hold a key
	challenge := cmp.Or(rejected, &rejection{})
	resource, err := s.describeResource(ctx, address, challenge.metadataURL)
	switch {
	case err != nil:
		return nil, err
	case resource == nil && rejected == nil && s.OAuth.ClientID == "":
		return nil, errors.New("it does not ask for a sign-in")
	case resource == nil: // in MCP 2025-03-26, a server is its own provider
		resource = &oauthex.ProtectedResourceMetadata{Resource: address.String(), AuthorizationServers: []string{origin(address)}}
	}

	p := &provider{
		resource: cmp.Or(s.OAuth.Resource, resource.Resource),
		scopes:   strings.Fields(cmp.Or(s.OAuth.Scopes, challenge.scopes, strings.Join(resource.ScopesSupported, " "))),
	}
	if p.AuthServerMeta, err = s.describeProvider(ctx, resource.AuthorizationServers, origin(address)); err != nil {
		return nil, err
	}
	p.AuthorizationEndpoint = cmp.Or(s.OAuth.AuthorizationURL, p.AuthorizationEndpoint)
	if s.OAuth.TokenURL != "" && s.OAuth.TokenURL != p.TokenEndpoint {
		p.TokenEndpoint = s.OAuth.TokenURL
		if s.OAuth.ProviderMetadataURL == "" {
			p.RevocationEndpoint = "" // it is the server's choice, and would be sent another provider's token and secret
		}
	}
	for _, endpoint := range []string{p.AuthorizationEndpoint, p.RegistrationEndpoint, p.RevocationEndpoint} {
		if endpoint != "" {
			err = errors.Join(err, s.checkEndpoint(endpoint))
		}
	}
	return p, errors.Join(err, s.checkEndpoint(p.TokenEndpoint))
}

func origin(address *url.URL) string { return address.Scheme + "://" + address.Host }

// describeResource returns the server's protected resource metadata, or nil if it has none.
func (s Server) describeResource(ctx context.Context, address *url.URL, named string) (*oauthex.ProtectedResourceMetadata, error) {
	root := origin(address) + "/.well-known/oauth-protected-resource"
	for _, place := range []string{named, root + strings.TrimSuffix(address.EscapedPath(), "/"), root} {
		if place == "" {
			continue
		}
		var metadata oauthex.ProtectedResourceMetadata
		err := s.getJSON(ctx, place, &metadata)
		switch {
		case errors.Is(err, errNoDocument) || err == nil && metadata.Resource == "":
			continue
		case err != nil:
			return nil, err
		case !covers(metadata.Resource, address) && metadata.Resource != s.OAuth.Resource:
			// A token for that resource would let this server act there as the user.
			return nil, fmt.Errorf("its metadata is for another resource, %q, so it gets no token", metadata.Resource)
		}
		return &metadata, nil
	}
	return nil, nil
}

// covers reports whether a resource is the server at address, or a path above it on the same site.
func covers(resource string, address *url.URL) bool {
	named, err := url.Parse(resource)
	if err != nil || !strings.EqualFold(origin(named), origin(address)) {
		return false
	}
	folder := func(u *url.URL) string { return strings.TrimSuffix(path.Clean("/"+u.Path), "/") + "/" }
	return strings.HasPrefix(folder(address), folder(named))
}

// describeProvider returns the metadata of the first of a server's providers, unless the entry has its own.
func (s Server) describeProvider(ctx context.Context, issuers []string, serverOrigin string) (*oauthex.AuthServerMeta, error) {
	// Where a provider has no metadata to say so, PKCE is taken for granted.
	assumed := &oauthex.AuthServerMeta{CodeChallengeMethodsSupported: []string{"S256"}}
	switch settings := s.OAuth; {
	case settings.ProviderMetadataURL != "":
		metadata := &oauthex.AuthServerMeta{}
		return metadata, s.getJSON(ctx, settings.ProviderMetadataURL, metadata)
	case settings.TokenURL != "" && settings.ClientID != "" && (settings.AuthorizationURL != "" || s.usesClientCredentials()):
		return assumed, nil
	case len(issuers) == 0:
		return nil, errors.New("its metadata names no authorization server")
	}
	issuer := issuers[0]
	if err := s.checkEndpoint(issuer); err != nil {
		return nil, err
	}
	metadata, err := auth.GetAuthServerMetadata(ctx, issuer, s.metadataClient())
	switch {
	case err != nil:
		return nil, fmt.Errorf("asking %q how to sign in: %w", issuer, err)
	case metadata != nil:
		return metadata, nil
	case issuer != serverOrigin:
		return nil, fmt.Errorf("its authorization server %q has no metadata", issuer)
	}
	// https://modelcontextprotocol.io/specification/2025-03-26/basic/authorization#fallbacks-for-servers-without-metadata-discovery
	assumed.Issuer = issuer
	assumed.AuthorizationEndpoint, assumed.TokenEndpoint, assumed.RegistrationEndpoint = issuer+"/authorize", issuer+"/token", issuer+"/register"
	return assumed, nil
}

// checkEndpoint refuses an address that is not https. A server that is not on this machine may not
// send us to this machine either.
func (s Server) checkEndpoint(endpoint string) error {
	if err := loopback.RequireHTTPS(endpoint); err != nil {
		return fmt.Errorf("the sign-in's endpoint %w", err)
	}
	isLocal := func(address string) bool {
		parsed, err := url.Parse(address)
		return err == nil && loopback.IsHost(parsed.Host)
	}
	if isLocal(endpoint) && !isLocal(s.URL) {
		return fmt.Errorf("the sign-in's endpoint %q is on this machine, and the server is not", endpoint)
	}
	return nil
}

// metadataClient follows a few redirects, since a request for metadata holds no secret. go-sdk
// keeps its transport, since that has a dialer, so a provider may be on a company's private network.
func (s Server) metadataClient() *http.Client {
	client := providerClient()
	client.CheckRedirect = func(request *http.Request, via []*http.Request) error {
		if len(via) > mostRedirects {
			return http.ErrUseLastResponse
		}
		return s.checkEndpoint(request.URL.String())
	}
	return client
}

const mostRedirects = 5

var errNoDocument = errors.New("has no metadata")

func (s Server) getJSON(ctx context.Context, address string, document any) error {
	const mostBytes = 1 << 20
	if err := s.checkEndpoint(address); err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	response, err := s.metadataClient().Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusInternalServerError {
		return fmt.Errorf("%q answered %d", address, response.StatusCode)
	}
	// Many sites answer any address with their home page.
	if response.StatusCode != http.StatusOK || json.NewDecoder(io.LimitReader(response.Body, mostBytes)).Decode(document) != nil {
		return fmt.Errorf("%q %w", address, errNoDocument)
	}
	return nil
}

// newSession returns a session with no tokens yet, for a client of the provider.
func (p *provider) newSession(clientID, secret string) *Session {
	return &Session{
		Client:        Client{Issuer: p.Issuer, ID: clientID, Scopes: p.scopes},
		TokenURL:      p.TokenEndpoint,
		RevocationURL: p.RevocationEndpoint,
		Resource:      p.resource,
		Secret:        secret,
		// Every provider must take a secret in the header: https://www.rfc-editor.org/rfc/rfc6749#section-2.3.1.
		SecretInHeader: secret != "" && !slices.Contains(p.TokenEndpointAuthMethodsSupported, secretInBody),
	}
}

// The ways in which a client may prove itself to a provider.
const (
	noSecret       = "none"
	secretInBody   = "client_secret_post"
	secretInHeader = "client_secret_basic"
)
