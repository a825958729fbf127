package check

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// checkPage finds tags that load something which the CSP forbids. It runs no script.
func checkPage(s *Step, page string, csp map[string][]string) {
	whole, hasBase := false, false
	openTemplates := 0
	tags := html.NewTokenizer(strings.NewReader(page))
	for tags.Next() != html.ErrorToken {
		tag := tags.Token()
		if tag.Type == html.DoctypeToken || (tag.Type == html.StartTagToken && tag.Data == "html") {
			whole = true
		}
		if tag.Type != html.TextToken && tag.Data == "base" {
			hasBase = true
		}
		switch {
		case tag.Data == "template" && tag.Type == html.StartTagToken:
			openTemplates++
		case tag.Data == "template" && tag.Type == html.EndTagToken:
			openTemplates = max(0, openTemplates-1)
		}
		if openTemplates > 0 {
			continue // a browser loads nothing that is inside a template
		}
		address, field := loads(tag)
		target, err := url.Parse(address)
		switch {
		case address == "" || err != nil || target.Opaque != "":
			// It loads nothing, or its data is in the address itself.
		case target.Host == "" && !hasBase:
			s.fault("<%s> loads %s, but a widget has no folder of its own; inline it", tag.Data, address)
		case target.Host != "" && !slices.ContainsFunc(csp[field], func(source string) bool { return covers(source, target) }):
			s.fault("<%s> loads %s, which csp.%s does not allow", tag.Data, address, field)
		}
	}
	if strings.TrimSpace(page) == "" {
		s.fault("it is empty")
	} else if !whole {
		s.warn("it is not a whole HTML document, as MCP Apps requires")
	}
}

// loads returns the address that a tag fetches, if any, and the csp field that governs it.
func loads(tag html.Token) (address, field string) {
	attributes := map[string]string{}
	for _, a := range tag.Attr {
		attributes[a.Key] = strings.TrimSpace(a.Val)
	}
	switch {
	case tag.Data == "iframe":
		return attributes["src"], "frameDomains"
	case tag.Data == "link" && attributes["rel"] == "stylesheet":
		return attributes["href"], "resourceDomains"
	case slices.Contains([]string{"script", "img", "audio", "video", "source", "track", "embed", "input"}, tag.Data):
		return attributes["src"], "resourceDomains"
	}
	return "", "" // a custom element's src means whatever its script makes of it
}

// covers reports whether a CSP source allows an address. It compares only hosts and ports, so in
// doubt it allows.
func covers(source string, target *url.URL) bool {
	if _, rest, ok := strings.Cut(source, "://"); ok {
		source = rest
	}
	pattern, _, _ := strings.Cut(strings.ToLower(source), "/")
	pattern = strings.TrimSuffix(pattern, ":443") // the default port may be written or not
	host := strings.TrimSuffix(strings.ToLower(target.Host), ":443")
	matched, _ := path.Match(strings.Replace(pattern, ":*", "*", 1), host)
	return matched || pattern == host
}
