package login

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"

	"example.com/unicornrentals/internal/loopback"
	"example.com/unicornrentals/toolproxy/internal/config"
	"example.com/unicornrentals/toolproxy/internal/upstream"
)

// A Server is a remote server, which may want a sign-in.
type Server struct {
	Name string
	config.Launch
	// Config is the file that lists it.
	Config *config.Config
	// Dir holds the user's own sign-ins. It is empty in a hosted proxy, where one person's sign-in
	// must not serve everyone.
	Dir string
}

// Store returns where the user's sign-in to the server is kept. That depends on the server's whole
// address, so an entry that is pointed elsewhere takes no token with it. It depends on the name
// too, so that two entries can be two accounts.
func (s Server) Store() *Store {
	sum := sha256.Sum256([]byte(s.Name + "\x00" + s.URL))
	return &Store{command: s.Config.Command("login", s.Name), path: filepath.Join(s.Dir, fmt.Sprintf("server-%x.json", sum[:12]))}
}

// terms returns the settings that a sign-in was made under. After an edit of one, such as to fewer
// scopes, the old tokens are not used.
func (s Server) terms() string {
	return strings.Join([]string{s.OAuth.ClientID, s.OAuth.Resource, s.OAuth.Scopes}, "\n")
}

// whyNoOAuth returns nil if the server may be sent a token.
func (s Server) whyNoOAuth() error {
	for name := range s.Headers {
		if strings.EqualFold(name, "Authorization") {
			return errors.New("its entry has an Authorization header, which is sent in place of a sign-in")
		}
	}
	switch {
	case s.URL == "":
		return errors.New("it is a program on this machine; if it has a sign-in of its own, see `" + s.Config.Command("logs", s.Name) + "`")
	case s.OAuth.Disabled:
		return errors.New(`its entry switches "oauth" off`)
	case loopback.RequireHTTPS(s.URL) != nil:
		return errors.New("its url is not https, so a token could be read on the way")
	}
	return nil
}

// namesProvider reports whether the entry itself says where its client's secret goes.
func (s Server) namesProvider() bool {
	return s.OAuth.TokenURL != "" || s.OAuth.ProviderMetadataURL != ""
}

func (s Server) usesClientCredentials() bool {
	return s.OAuth.Grant == config.ClientCredentials || s.Dir == ""
}

// Transport returns one that signs in to the server when that is asked for, or nil if there is to be
// no sign-in.
func (s Server) Transport() http.RoundTripper {
	switch {
	case s.whyNoOAuth() != nil:
		return nil
	case s.usesClientCredentials():
		return bearer{&clientTokens{server: s}}
	}
	return bearer{userTokens{s, s.Store()}}
}

// userTokens are those of `toolproxy login SERVER`. They are read for each request, so a running
// proxy follows a login or a logout at once.
type userTokens struct {
	server Server
	store  *Store
}

func (t userTokens) token(ctx context.Context, after *rejection) (string, error) {
	session, err := t.store.Current(ctx, after.rejectedToken())
	signedOut := errors.Is(err, errSignedOut) || err == nil && session.Terms != t.server.terms()
	switch {
	case signedOut && after == nil:
		return "", nil // most servers need none
	case signedOut:
		return "", &upstream.AuthError{Reason: "it answered 401 Unauthorized, and needs a sign-in: " + t.store.Advice()}
	case errors.Is(err, errEnded):
		return "", &upstream.AuthError{Reason: err.Error()}
	case err != nil:
		return "", &upstream.AuthError{Reason: "your sign-in could not be read or renewed; if that lasts, " + t.store.Advice(), Cause: err}
	}
	return session.AccessToken, nil
}

// plainScopes matches the scopes that are fit to be quoted to a model. They are the server's words.
var plainScopes = regexp.MustCompile(`^[\w:./ -]+$`)

const longestScopes = 300 // bytes

func (t userTokens) explain(r rejection) string {
	switch {
	case !r.lacksScope:
		return "it does not accept your sign-in: " + t.store.Advice()
	case len(r.scopes) > longestScopes || !plainScopes.MatchString(r.scopes):
		return "your sign-in does not allow this (insufficient_scope)"
	case t.server.OAuth.Scopes != "":
		return fmt.Sprintf("it needs the scopes %q, and its entry's scopes are all that toolproxy may ask for", r.scopes)
	}
	return "it needs more than your sign-in allows: " + advise(t.server.Config.Command("login", t.server.Name, "--scope", r.scopes))
}
