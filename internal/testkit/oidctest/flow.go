package oidctest

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/oauth2"

	"example.com/unicornrentals/internal/loopback"
)

// The form has no action, so it posts to the authorization URL, query included.
const signInPage = `<!doctype html>
<html lang="en">
<title>Sign in</title>
<form method="post">
  <label>User <input name="user" autofocus></label>
  <button>Sign in</button>
  <button name="deny" value="yes">Deny</button>
</form>
</html>`

// A grant is what a user allowed a client.
type grant struct {
	user, client, scope, resource string
	callback, challenge, nonce    string
}

// Approve fills in the sign-in page at authorizationURL as user, with no browser,
// and returns the callback, with its code or error, that a browser would open next.
func Approve(ctx context.Context, authorizationURL, user string) (callback *url.URL, err error) {
	form := url.Values{"user": {user}}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, authorizationURL, strings.NewReader(form.Encode()))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusSeeOther {
		reason, _ := io.ReadAll(resp.Body)
		return nil, fmt.Errorf("signing in: %s: %s", resp.Status, reason)
	}
	return resp.Location()
}

func (p *Provider) authorize(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	g := grant{
		user: r.PostFormValue("user"), client: query.Get("client_id"), scope: query.Get("scope"), resource: query.Get("resource"),
		callback: query.Get("redirect_uri"), challenge: query.Get("code_challenge"), nonce: query.Get("nonce"),
	}
	callbacks := p.clients[g.client]
	if p.opts.Directory != nil {
		known, scopes, err := p.opts.Directory.Client(g.client)
		if err != nil {
			refuse(w, "invalid_request", err.Error())
			return
		}
		callbacks = known
		g.scope = narrow(g.scope, scopes)
	}
	callback, err := url.Parse(g.callback)
	if err != nil || !p.isOneOf(callbacks, callback) {
		refuse(w, "redirect_mismatch", "unknown client_id, or a redirect_uri that it has not registered")
		return
	}

	answer := callback.Query()
	switch {
	case query.Get("response_type") != "code":
		answer.Set("error", "unsupported_response_type")
	case g.challenge == "" || query.Get("code_challenge_method") != "S256":
		answer.Set("error", "invalid_request")
		answer.Set("error_description", "PKCE with S256 is required")
	case p.opts.Cognito && g.has("offline_access"):
		answer.Set("error", "invalid_scope")
	case r.PostFormValue("deny") != "":
		answer.Set("error", "access_denied")
	case g.user == "":
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = io.WriteString(w, signInPage)
		return
	default:
		code := rand.Text()
		p.codes[code] = g
		answer.Set("code", code)
	}
	if query.Has("state") {
		answer.Set("state", query.Get("state"))
	}
	if !p.opts.Cognito {
		answer.Set("iss", p.Issuer)
	}
	callback.RawQuery = answer.Encode()
	http.Redirect(w, r, callback.String(), http.StatusSeeOther)
}

// narrow returns the requested scopes that are allowed, or all the allowed ones if none was requested.
func narrow(requested string, allowed []string) string {
	granted := slices.Clone(allowed)
	if requested != "" {
		granted = slices.DeleteFunc(granted, func(scope string) bool { return !slices.Contains(strings.Fields(requested), scope) })
	}
	return strings.Join(granted, " ")
}

// isOneOf lets a loopback callback use any port, as RFC 8252 asks, unless the options forbid it.
func (p *Provider) isOneOf(callbacks []string, callback *url.URL) bool {
	exactPort := p.opts.Cognito && p.opts.Directory == nil
	anyPort := !exactPort && loopback.IsHost(callback.Host)
	return slices.ContainsFunc(callbacks, func(registered string) bool {
		known, err := url.Parse(registered)
		if err != nil {
			return false
		}
		if anyPort && known.Hostname() == callback.Hostname() {
			known.Host = callback.Host
		}
		return known.String() == callback.String()
	})
}

func (g grant) has(scope string) bool { return slices.Contains(strings.Fields(g.scope), scope) }

func (p *Provider) token(w http.ResponseWriter, r *http.Request) {
	basicClient, _, _ := r.BasicAuth()
	client := cmp.Or(r.PostFormValue("client_id"), basicClient)
	var g grant
	var valid bool
	grantType := r.PostFormValue("grant_type")
	switch grantType {
	case "authorization_code":
		code := r.PostFormValue("code")
		g, valid = p.codes[code]
		delete(p.codes, code)
		valid = valid && g.callback == r.PostFormValue("redirect_uri") && g.challenge == oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier"))
	case "refresh_token":
		g, valid = p.refreshTokens[r.PostFormValue("refresh_token")]
		if !p.opts.Cognito {
			delete(p.refreshTokens, r.PostFormValue("refresh_token"))
		}
	default:
		refuse(w, "unsupported_grant_type", grantType)
		return
	}
	if !valid || g.client != client {
		refuse(w, "invalid_grant", "the code or refresh token is unknown, used, or not this request's")
		return
	}
	if resource := r.PostFormValue("resource"); resource != "" && resource != g.resource {
		refuse(w, "invalid_target", "the user did not authorize this resource")
		return
	}
	if p.opts.Directory != nil && g.resource != "" && !p.opts.Directory.HasResource(g.resource) {
		refuse(w, "invalid_grant", "no resource server has this identifier")
		return
	}

	tokens := map[string]any{
		"token_type":   "Bearer",
		"access_token": sign(p.key, p.accessClaims(g)),
		"expires_in":   int(tokenLifetime.Seconds()),
		"scope":        g.scope,
	}
	if g.has("openid") {
		tokens["id_token"] = sign(p.key, p.idClaims(g))
	}
	if grantType == "authorization_code" || !p.opts.Cognito {
		refreshToken := rand.Text()
		p.refreshTokens[refreshToken], tokens["refresh_token"] = g, refreshToken
	}
	writeJSON(w, http.StatusOK, tokens)
}

func (p *Provider) revoke(_ http.ResponseWriter, r *http.Request) {
	delete(p.refreshTokens, r.PostFormValue("token"))
}

// RevokeRefreshTokens ends every sign-in, as an administrator or old age would.
func (p *Provider) RevokeRefreshTokens() {
	p.mu.Lock()
	defer p.mu.Unlock()
	clear(p.refreshTokens)
}
