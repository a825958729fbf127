package toolgen

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"example.com/unicornrentals/internal/loopback"
	"example.com/unicornrentals/mcpapp/scaffold/internal/openapi"
)

// A Credential is how the App proves itself to the service.
type Credential struct {
	// Schemes are Go expressions for package service. With none, the document asks for nothing
	// that the App can send.
	Schemes []string
	// Form says what to put in SERVICE_CREDENTIAL. It is empty if nothing is needed.
	Form string
	// Notes are sentences for whoever runs the App.
	Notes []string
}

// A mapping is a document's scheme as package service has it.
type mapping struct {
	expression, form string
	// fields are those of a credential that is a JSON object.
	fields []string
	// rank is lower for a scheme that suits a server better, and leaks less readily.
	rank int
}

func mapScheme(s openapi.SecurityScheme, scopes []string) (m mapping, ok bool) {
	key := func(function, place string, rank int) (mapping, bool) {
		form := fmt.Sprintf("the whole value of the %s %s", s.Name, place)
		return mapping{fmt.Sprintf("service.%s(%q)", function, s.Name), form, []string{s.Name}, rank}, httpguts.ValidHeaderFieldName(s.Name)
	}
	switch {
	case s.IsSigV4:
		return mapping{expression: `service.SigV4("execute-api")`}, true
	case s.Type == "bearer":
		return mapping{"service.Bearer()", "a bearer token", []string{"token"}, 1}, true
	case s.Type == "apiKey" && s.In == "header":
		return key("HeaderKey", "header", 2)
	case s.Type == "oauth2" && s.TokenURL != "":
		return mapping{clientCredentials(s.TokenURL, scopes), "CLIENT_ID:CLIENT_SECRET", []string{"client_id", "client_secret"}, 3}, true
	case s.Type == "oauth2" || s.Type == "openIdConnect":
		return mapping{"service.Bearer()", "an access token", []string{"token"}, 4}, true
	case s.Type == "basic":
		return mapping{"service.Basic()", "USER:PASSWORD", []string{"username", "password"}, 5}, true
	case s.Type == "apiKey" && s.In == "cookie":
		return key("CookieKey", "cookie", 6)
	case s.Type == "apiKey" && s.In == "query":
		return key("QueryKey", "query parameter", 7)
	}
	return mapping{}, false
}

// clientCredentials returns the Go expression for that scheme.
func clientCredentials(tokenURL string, scopes []string) string {
	settings := fmt.Sprintf("TokenURL: %q,\n", tokenURL)
	if isThirdParty(tokenURL) {
		settings = "// The credential is sent to the token URL. If you trust the document's, uncomment it.\n// " + settings
	}
	if scopes != nil {
		settings += fmt.Sprintf("Scopes: %#v,\n", scopes)
	}
	return "service.ClientCredentials(service.OAuth{\n" + settings + "})"
}

// isThirdParty reports whether a token URL leads anywhere but to SERVICE_URL's host or this machine.
// A document may come from anyone, so it does not choose who else gets the credential.
func isThirdParty(tokenURL string) bool {
	address, err := url.Parse(tokenURL)
	if err != nil {
		return true
	}
	isRelative := address.Scheme == "" && address.Host == ""
	return !isRelative && !loopback.IsHost(address.Host)
}

// credential picks the way in that most of the tools accept, since one client serves them all.
func (g *generator) credential() (c Credential) {
	schemes := map[string]openapi.SecurityScheme{}
	var ways [][]string
	for _, t := range g.tools {
		for _, way := range t.op.Security() {
			ways = append(ways, way.Schemes)
		}
	}
	// Many documents declare a scheme, and never apply it.
	isApplied := ways != nil
	for _, s := range g.schemes {
		schemes[s.ID] = s
		if !isApplied {
			ways = append(ways, []string{s.ID})
		}
	}

	var best []string
	bestScore := 0
	for _, way := range ways {
		if score := g.score(way, schemes); score > bestScore {
			best, bestScore = way, score
		}
	}

	var fields []string
	for _, id := range best {
		s := schemes[id]
		m, _ := mapScheme(s, g.scopes(id))
		c.Schemes, c.Form, fields = append(c.Schemes, m.expression), m.form, append(fields, m.fields...)
		if s.Type == "oauth2" && isThirdParty(s.TokenURL) {
			c.Notes = append(c.Notes, "Also set `TokenURL` in main.go, as the credential is sent there. "+
				"The document suggests `"+Line(s.TokenURL)+"`.")
		}
		if about := prose(s.Description, maxFieldDescription); about != "" {
			c.Notes = append(c.Notes, "The document says: "+sentences(about))
		}
	}
	if len(best) > 1 && fields != nil {
		c.Form = "a JSON object with the fields " + strings.Join(fields, " and ")
	}
	if names := g.refusing(best); names != nil {
		c.Notes = append(c.Notes, "The document asks for another kind of credential for "+strings.Join(names, ", ")+".")
	}
	return c
}

// score is higher for a way in that more tools accept, and then for a better rank. It is 0 for one
// that the App cannot use.
func (g *generator) score(way []string, schemes map[string]openapi.SecurityScheme) (score int) {
	const aboveAnyRank = 10
	for _, id := range way {
		m, ok := mapScheme(schemes[id], nil)
		if !ok {
			return 0
		}
		score = aboveAnyRank*(len(g.tools)-len(g.refusing(way))) - m.rank
	}
	return score
}

// refusing returns the tools whose operations need some other way in.
func (g *generator) refusing(schemes []string) (names []string) {
	isMet := func(way openapi.Requirement) bool {
		return !slices.ContainsFunc(way.Schemes, func(id string) bool { return !slices.Contains(schemes, id) })
	}
	for _, t := range g.tools {
		if ways := t.op.Security(); ways != nil && !slices.ContainsFunc(ways, isMet) {
			names = append(names, t.Name)
		}
	}
	return names
}

// scopes returns those that the tools need of an OAuth scheme.
func (g *generator) scopes(id string) (scopes []string) {
	for _, t := range g.tools {
		for _, way := range t.op.Security() {
			scopes = append(scopes, way.Scopes[id]...)
		}
	}
	slices.Sort(scopes)
	return slices.Compact(scopes)
}
