package openapi

import (
	"cmp"
	"net/url"
	"strings"
)

// A SecurityScheme is a way for a caller to prove who it is:
// https://spec.openapis.org/oas/v3.1.0#security-scheme-object.
type SecurityScheme struct {
	// ID is the scheme's name in the document.
	ID string
	// Type is apiKey, oauth2, openIdConnect or mutualTLS, or an HTTP scheme such as basic or bearer.
	Type        string
	Description string
	// In and Name say where an apiKey goes.
	In, Name string
	// TokenURL is set if OAuth's client credentials flow is offered. One on the document's own
	// server is relative, so that it follows the service to wherever that really is.
	TokenURL string
	// IsSigV4 marks an API Gateway method that is open to AWS roles.
	IsSigV4 bool
}

// SecuritySchemes returns those that the document declares, and an error for each that cannot be read.
func (d *Document) SecuritySchemes() (schemes []SecurityScheme, errs []error) {
	declared, err := d.resolve(cmp.Or(d.root.get("components", "securitySchemes"), d.root.get("securityDefinitions")))
	if err != nil {
		return nil, []error{err}
	}
	for id, n := range declared.members {
		n, err := d.resolve(n)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		scheme := SecurityScheme{
			ID:          id,
			Type:        n.get("type").text(),
			Description: n.get("description").text(),
			In:          n.get("in").text(),
			Name:        n.get("name").text(),
			TokenURL:    n.get("flows", "clientCredentials", "tokenUrl").text(),
			IsSigV4:     strings.EqualFold(n.get("x-amazon-apigateway-authtype").text(), "awsSigv4"),
		}
		if scheme.Type == "http" {
			scheme.Type = strings.ToLower(n.get("scheme").text())
		}
		if n.get("flow").text() == "application" {
			scheme.TokenURL = n.get("tokenUrl").text()
		}
		scheme.TokenURL = relativeTo(d.Server, scheme.TokenURL)
		schemes = append(schemes, scheme)
	}
	return schemes, errs
}

// relativeTo leaves the scheme and the host out of an address, if they are the server's.
func relativeTo(server, address string) string {
	base, err := url.Parse(server)
	if err != nil || base.Host == "" {
		return address
	}
	if path, isBelow := strings.CutPrefix(address, base.Scheme+"://"+base.Host+"/"); isBelow {
		return "/" + path
	}
	return address
}

// A Requirement is one way to be admitted to an operation.
type Requirement struct {
	// Schemes are the IDs of those that are needed together, and Scopes holds what is asked of each.
	Schemes []string
	Scopes  map[string][]string
}

// Security returns the ways to be admitted to the operation. Any one will do.
func (op *Operation) Security() (ways []Requirement) {
	for _, n := range cmp.Or(op.node.get("security"), op.document.root.get("security")).list() {
		way := Requirement{Schemes: n.keys, Scopes: map[string][]string{}}
		for id, scopes := range n.members {
			way.Scopes[id] = scopes.texts()
		}
		ways = append(ways, way)
	}
	return ways
}
