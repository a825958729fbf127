package oidctest

import (
	"cmp"
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
)

// ClientID is the client_id of the tokens that [Provider.Token] mints.
const ClientID = "test-client"

const tokenLifetime = time.Hour

// Claims are the body of a token. Given as a change, a nil value removes its claim.
type Claims map[string]any

// Token mints an access token, as if user had signed in asking for audience as
// the resource, with any changes made to its claims.
func (p *Provider) Token(user, audience string, changes ...Claims) string {
	claims := p.accessClaims(grant{user: user, client: ClientID, resource: audience})
	for _, change := range changes {
		maps.Copy(claims, change)
	}
	return sign(p.currentKey(), claims)
}

// BadTokens returns tokens that differ from p.Token(user, audience, changes...)
// in one way each, named by the key. Every one must be refused.
func (p *Provider) BadTokens(user, audience string, changes ...Claims) map[string]string {
	with := func(fault Claims) string {
		return p.Token(user, audience, append(slices.Clip(changes), fault)...)
	}
	good := strings.Split(with(nil), ".")
	wrongKey := newKey()
	wrongKey.KeyID = p.currentKey().KeyID
	var claims Claims
	body, _ := base64.RawURLEncoding.DecodeString(good[1])
	_ = json.Unmarshal(body, &claims)
	return map[string]string{
		"expired":        with(Claims{"iat": time.Now().Add(-2 * time.Hour).Unix(), "exp": time.Now().Add(-time.Hour).Unix()}),
		"no expiry":      with(Claims{"exp": nil}),
		"not yet valid":  with(Claims{"nbf": time.Now().Add(time.Hour).Unix()}),
		"wrong issuer":   with(Claims{"iss": p.Issuer + "/other"}),
		"wrong audience": with(Claims{"aud": "other", "client_id": "other"}),
		"wrong key":      sign(wrongKey, claims),
		"alg none":       base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + good[1] + ".",
		"not a JWT":      "opaque",
	}
}

// RotateKey signs with a new key from now on. The key before it stays published,
// and older ones are withdrawn.
func (p *Provider) RotateKey() {
	key := newKey()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.key = key
	p.published = append([]jose.JSONWebKey{key.Public()}, p.published[:min(1, len(p.published))]...)
}

func (p *Provider) currentKey() jose.JSONWebKey {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.key
}

func newKey() jose.JSONWebKey {
	key := must(rsa.GenerateKey(rand.Reader, 2048))
	return jose.JSONWebKey{Key: key, KeyID: rand.Text(), Algorithm: string(jose.RS256), Use: "sig"}
}

func (p *Provider) accessClaims(g grant) Claims {
	claims := p.userClaims(g.user, "access")
	claims["client_id"], claims["scope"] = g.client, g.scope
	if g.resource != "" || !p.opts.Cognito {
		claims["aud"] = cmp.Or(g.resource, g.client)
	}
	return claims
}

func (p *Provider) idClaims(g grant) Claims {
	claims := p.userClaims(g.user, "id")
	claims["aud"], claims["email"] = g.client, g.user+"@example.com"
	if g.nonce != "" {
		claims["nonce"] = g.nonce
	}
	return claims
}

func (p *Provider) userClaims(user, use string) Claims {
	now := time.Now()
	claims := Claims{"iss": p.Issuer, "sub": user, "jti": rand.Text(), "iat": now.Unix(), "exp": now.Add(tokenLifetime).Unix()}
	groupsClaim := "groups"
	if p.opts.Cognito {
		groupsClaim, claims["token_use"] = "cognito:groups", use
	}
	if groups := p.opts.Groups[user]; len(groups) > 0 {
		claims[groupsClaim] = groups
	}
	return claims
}

func sign(key jose.JSONWebKey, claims Claims) string {
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	signer := must(jose.NewSigner(jose.SigningKey{Algorithm: jose.RS256, Key: key}, nil))
	return must(must(signer.Sign(must(json.Marshal(claims)))).CompactSerialize())
}

// must stands in for testenv.Must. Importing testenv changes the process's environment, which
// would surprise the users of package apptest.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
