package openapi

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// This file tells a part of a document from the other JSON and YAML in its project. Where a file
// is does not show that, since a stranger's document may be saved beside settings and keys. So a
// file is used only if all of it is written in OpenAPI's own words.

// keywords are the fields of the objects that a reference may stand for, in any version of
// OpenAPI, and of the objects that hold those.
var keywords = strings.Fields(`
	$defs additionalItems additionalProperties allOf anyOf const contains
	contentEncoding contentMediaType contentSchema default definitions dependencies dependentRequired dependentSchemas
	deprecated description discriminator else enum example examples exclusiveMaximum exclusiveMinimum externalDocs
	format id if items maxContains maximum maxItems maxLength maxProperties minContains minimum minItems minLength
	minProperties multipleOf not nullable oneOf pattern patternProperties prefixItems properties propertyNames
	readOnly required then title type unevaluatedItems unevaluatedProperties uniqueItems writeOnly xml

	allowEmptyValue allowReserved collectionFormat content encoding explode headers in links name schema style
	authorizationUrl bearerFormat flow flows openIdConnectUrl scheme scopes tokenUrl
	callbacks consumes operationId parameters produces requestBody responses schemes security servers summary tags
	delete get head options patch post put trace

	basePath components host info jsonSchemaDialect openapi paths securityDefinitions swagger webhooks
	pathItems requestBodies schemas securitySchemes`)

// remarks are the keywords that an object may have with nothing else to show that it is OpenAPI,
// as in a response that has only a description.
var remarks = strings.Fields(`deprecated description example format nullable readOnly required summary title writeOnly`)

// samples are the keywords whose values may be anything, and so show nothing.
var samples = strings.Fields(`const default enum example examples`)

var securityTypes = strings.Fields(`apiKey basic http mutualTLS oauth2 openIdConnect`)

// checkIsOpenAPI returns an error if a file holds anything else. The error quotes none of the file.
func checkIsOpenAPI(f *file) error {
	found := survey{}.of(f.root)
	isEmptySchema := string(bytes.TrimSpace(f.data)) == "{}"
	if found.foreign == nil && (found.hasOpenAPI || isEmptySchema) {
		return nil
	}
	return cmp.Or(found.foreign, f.root).errorf("this is not OpenAPI, so the file may be private data. " +
		"If the file is a part of the document, correct this line, or make its key an extension that starts with x-")
}

// A finding is what some value is made of.
type finding struct {
	hasOpenAPI bool
	// foreign is the first thing in the value that is not OpenAPI.
	foreign *node
}

// A survey remembers its findings, as YAML's aliases can repeat a value without end.
type survey map[*node]finding

func (s survey) of(n *node) finding {
	if _, isKnown := s[n]; !isKnown {
		s[n] = finding{}
		s[n] = s.examine(n)
	}
	return s[n]
}

// examine takes an OpenAPI object whole, with its examples and extensions. Any other object or
// list may only be a collection of those.
func (s survey) examine(n *node) (found finding) {
	otherKey := slices.IndexFunc(n.keys, func(key string) bool { return !isKeyword(key) })
	switch {
	case n.is(stringKind), n.is(numberKind):
		return finding{foreign: n}
	case otherKey < 0 && (isDefinition(n) || s.holdsDefinitions(n)):
		return finding{hasOpenAPI: true}
	case isDefinition(n):
		return finding{foreign: n.get(n.keys[otherKey])}
	}

	add := func(inner finding) {
		found = finding{found.hasOpenAPI || inner.hasOpenAPI, cmp.Or(found.foreign, inner.foreign)}
	}
	for key, value := range n.members {
		switch {
		case slices.Contains(remarks, key) && isPlain(value):
			add(finding{hasOpenAPI: key == "description"})
		case strings.HasPrefix(key, "x-") && n.get("description").is(stringKind):
			// This is an extension of a response, or of a schema that has no type.
		default:
			add(s.of(value))
		}
	}
	for _, item := range n.items {
		add(s.of(item))
	}
	return found
}

// isPlain reports whether a value is a scalar, or a list of them.
func isPlain(n *node) bool {
	return !n.is(objectKind) && !slices.ContainsFunc(n.items, (*node).isCollection)
}

// isKeyword also takes an extension, and JSON Schema's own keywords such as $ref and $id.
func isKeyword(key string) bool {
	return slices.Contains(keywords, key) || strings.HasPrefix(key, "x-") || strings.HasPrefix(key, "$")
}

// holdsDefinitions reports whether one of an object's keywords holds OpenAPI and nothing else.
// A keyword alone is no sign, as settings have "parameters" and "headers" too.
func (s survey) holdsDefinitions(n *node) bool {
	return slices.ContainsFunc(n.keys, func(key string) bool {
		if !slices.Contains(keywords, key) || slices.Contains(samples, key) {
			return false
		}
		inner := s.of(n.get(key))
		return inner.hasOpenAPI && inner.foreign == nil
	})
}

// isDefinition reports whether an object has a keyword with a value that OpenAPI would give it.
func isDefinition(n *node) bool {
	isType := func(name string) bool {
		return typeNames[strings.ToLower(name)] != "" || name == "null" || slices.Contains(securityTypes, name)
	}
	return slices.ContainsFunc(append(n.get("type").texts(), n.get("type").text()), isType) ||
		slices.Contains(parameterPlaces, n.get("in").text()) || hasMediaType(n.get("content")) ||
		n.get("$ref").is(stringKind) || n.get("operationId").is(stringKind) || n.get("enum").is(listKind) ||
		(n.get("info").is(objectKind) && cmp.Or(n.get("openapi"), n.get("swagger")).text() != "")
}

// hasMediaType reports whether an object has a key such as application/json. A response may show
// nothing else of OpenAPI, if it has an example and no schema.
func hasMediaType(content *node) bool {
	return content.is(objectKind) && slices.ContainsFunc(content.keys, isMediaType)
}

var isMediaType = regexp.MustCompile(`^(application|audio|image|multipart|text|video|\*)/`).MatchString
