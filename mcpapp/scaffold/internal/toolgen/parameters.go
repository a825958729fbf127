package toolgen

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"example.com/unicornrentals/mcpapp/scaffold/internal/openapi"
	"example.com/unicornrentals/mcpapp/service"
)

// A parameter is one that the client's method takes, with the Go field or variable that holds it.
type parameter struct {
	openapi.Parameter
	field field
}

var placeholder = regexp.MustCompile(`\{([^{}/]+)\}`)

// clientHeaders are the client's to set. OpenAPI itself has the first three ignored as parameters,
// and with the last two a caller could pass for another user.
var clientHeaders = []string{
	"Accept", "Content-Type", "Authorization",
	"Accept-Encoding", "Connection", "Content-Length", "Cookie", "Host", "Transfer-Encoding", "Upgrade",
	service.SubjectHeader, service.IssuerHeader,
}

// These keep a header or a cookie to the characters that HTTP can carry in one:
// https://www.rfc-editor.org/rfc/rfc9110#section-5.5 and https://www.rfc-editor.org/rfc/rfc6265#section-4.1.1.
var safeText = map[string]string{"header": `^[^\x00-\x1f\x7f]*$`, "cookie": `^[ !#-:<-\[\]-~]*$`}

// routerPlaceholder is a parameter as Express or Flask writes one: /:id, /<id> or /<int:id>.
var routerPlaceholder = regexp.MustCompile(`/(?::(\w+)|<(?:\w+:)?(\w+)>)`)

// withBraces corrects a path that was copied from a router. It goes by the declared parameters, as a
// real path may have a colon too.
func withBraces(path string, declared []openapi.Parameter) string {
	return routerPlaceholder.ReplaceAllStringFunc(path, func(text string) string {
		name := routerPlaceholder.ReplaceAllString(text, "$1$2")
		if slices.ContainsFunc(declared, func(p openapi.Parameter) bool { return p.In == "path" && p.Name == name }) {
			return "/{" + name + "}"
		}
		return text
	})
}

// chooseParameters puts those of the path first, in the path's order.
func (r *request) chooseParameters(signature *openapi.Signature, schemes []openapi.SecurityScheme) error {
	bare := placeholder.ReplaceAllString(r.path, "x")
	if _, err := url.Parse("/" + strings.TrimLeft(bare, "/")); err != nil || strings.ContainsAny(bare, "{}\"`\\") {
		return skip("its path is not that of a URL")
	}
	if _, query, _ := strings.Cut(r.path, "?"); placeholder.MatchString(query) {
		return skip("its path has a parameter after a question mark; the document should declare that in the query")
	}

	var parameters []openapi.Parameter
	for _, match := range placeholder.FindAllStringSubmatch(r.path, -1) {
		name := match[1]
		isNamed := func(p openapi.Parameter) bool { return p.In == "path" && p.Name == name }
		p := openapi.Parameter{Name: name, In: "path", Required: true, Schema: &openapi.Schema{}} // if it is not declared
		if i := slices.IndexFunc(signature.Parameters, isNamed); i >= 0 {
			p = signature.Parameters[i]
		}
		if !slices.ContainsFunc(parameters, isNamed) {
			parameters = append(parameters, p)
		}
	}
	for _, p := range signature.Parameters {
		if p.In != "path" && !isSetByClient(p, schemes) {
			parameters = append(parameters, p)
		}
	}

	for _, p := range parameters {
		p = simplify(p)
		switch problem := whyUnsendable(p); {
		case problem == "":
			r.parameters = append(r.parameters, p)
		case p.Required:
			return skip("its parameter %q %s", p.Name, problem)
		default:
			r.leftOut = append(r.leftOut, fmt.Sprintf("The parameter %q is left out, as it %s.", p.Name, problem))
		}
	}
	return nil
}

// isSetByClient reports whether a parameter is one of clientHeaders, or a credential. A model must
// never be asked for those.
func isSetByClient(p openapi.Parameter, schemes []openapi.SecurityScheme) bool {
	isNamed := func(name string) bool { return strings.EqualFold(name, p.Name) }
	isCredential := func(s openapi.SecurityScheme) bool { return s.In == p.In && isNamed(s.Name) }
	return (p.In == "header" && slices.ContainsFunc(clientHeaders, isNamed)) || slices.ContainsFunc(schemes, isCredential)
}

var hasDotSegment = regexp.MustCompile(`(^|[/\\])\.\.?($|[/\\])`).MatchString

// simplify gives a parameter one type, and a style that the generator writes correctly.
func simplify(p openapi.Parameter) openapi.Parameter {
	p.Schema = withinSize(p.Schema)
	if p.AsJSON {
		return p
	}
	p.Schema = new(*asText(p.Schema))

	styles := map[string][]string{"path": {"label", "matrix"}, "query": {"spaceDelimited", "tabDelimited", "pipeDelimited", "deepObject"}}
	if !slices.Contains(styles[p.In], p.Style) || (p.In == "query" && isScalar(p.Schema)) {
		p.Style = ""
	}
	isExploded := *cmp.Or(p.Explode, new(p.Style == "" && p.In == "query"))
	p.Explode = new(isExploded || p.Style == "deepObject")
	if separator, ok := strings.CutSuffix(p.Style, "Delimited"); ok && separator != "pipe" {
		// The generator would put a bare space in the URL, so the caller joins the values.
		if !isExploded {
			p.Schema = &openapi.Schema{Type: "string", Description: sentences(p.Schema.Description, "Put a "+separator+" between values")}
		}
		p.Style = ""
	}

	guardText(p)
	return p
}

// guardText adds the limits that keep a value to its own place in the request.
func guardText(p openapi.Parameter) {
	if p.In == "path" {
		// A list with no items would leave a gap in the path.
		p.Schema.MinItems = new(max(1, *cmp.Or(p.Schema.MinItems, new(0))))
		// The tool refuses a segment of dots, so that cannot be its example or its sample.
		for _, value := range []*any{&p.Schema.Example, &p.Schema.Default} {
			if hasDotSegment(fmt.Sprint(*value)) {
				*value = nil
			}
		}
	}
	if pattern := safeText[p.In]; pattern != "" {
		text := p.Schema
		if text.Type == "array" {
			text.Items = new(*asText(text.Items))
			text = text.Items
		}
		if text.Type == "string" && checkedFormats[text.Format] == "" && (text.Pattern == "" || !isPortable(text.Pattern)) {
			text.Pattern = pattern
		}
	}
}

// whyUnsendable completes a sentence that starts with the parameter, or returns "".
func whyUnsendable(p openapi.Parameter) string {
	switch {
	case !fitsTag(p.Name), safeText[p.In] != "" && !httpguts.ValidHeaderFieldName(p.Name):
		return "has a name that cannot be sent"
	case p.AsJSON, p.Style == "deepObject", isFlat(p.Schema):
		return ""
	case p.In != "query" || p.Schema.Object == nil:
		return "is nested, and OpenAPI does not say how to write that"
	case p.Schema.Object.Properties == nil:
		return "is an object with no named fields, which could set any other parameter"
	case slices.ContainsFunc(p.Schema.Object.Properties, func(p openapi.Property) bool { return !isFlat(p.Schema) }):
		return "is nested, and OpenAPI does not say how to write that"
	}
	return ""
}

// isFlat reports whether a value is a scalar, or a list of them.
func isFlat(s *openapi.Schema) bool {
	s = asText(s)
	return isScalar(s) || (s.Type == "array" && isScalar(asText(s.Items)))
}

// clientLocals are the names that the generator's functions use for themselves.
var clientLocals = strings.Fields(`accept body bodyReader bodyStr buf bytes c contentType context ctx err fmt form http io json
	multipartForm operationPath params queryURL queryValues req reqEditors runtime s server serverURL service strings url`)

// numberedLocal matches those that they number.
var numberedLocal = regexp.MustCompile(`^(pathParam|pathParamBuf|headerParam|cookieParam|cookie)\d+$`)

func (t *tool) addParameters(types *typeSet, r *request) {
	// A path may end in a fragment, by which a document lists several operations at one address.
	path, _, _ := strings.Cut("/"+strings.TrimPrefix(r.path, "/"), "#")
	variableOf, sampleOf := map[string]string{}, map[string]string{}
	variables, paramsFields := newNameSet(clientLocals...), nameSet{}
	var settings []string
	for _, p := range r.parameters {
		u := inParameter
		if p.AsJSON {
			u = inJSON
		}
		f := types.field(openapi.Property{Name: p.Name, Schema: p.Schema}, p.Required, t.Method, u)
		if p.AsJSON && f.omit != "" {
			f.isPointer = true
		}
		example := sampleAs(u, p.Schema)
		if p.In == "path" {
			f.goType = asSegment(f.goType)
			t.CallArguments = append(t.CallArguments, t.addArgument(f, p.In, example))
			f.Name = variables.takeLocal(numberedLocal.ReplaceAllString(unexportedName(p.Name), "${0}Param"), "Param")
			if p.Style == "matrix" {
				f.Name = p.Name // only in this style is the name sent
			}
			variableOf[p.Name], sampleOf[p.Name] = "{"+f.Name+"}", inPath(p, example)
		} else {
			value := t.addArgument(f, p.In, example)
			if f.name == "string" && f.omit != "" && !f.isPointer {
				value, f.isPointer = "api.Optional("+value+")", true
			}
			f.Name = paramsFields.take(f.Name)
			settings = append(settings, f.Name+": "+value)
		}
		t.parameters = append(t.parameters, parameter{p, f})
	}
	if settings != nil {
		t.CallArguments = append(t.CallArguments, "&"+structLiteral(t.Method+"Params", settings))
	} else {
		t.CallArguments = append(t.CallArguments, "nil")
	}

	fill := func(values map[string]string) string {
		return placeholder.ReplaceAllStringFunc(path, func(name string) string { return values[strings.Trim(name, "{}")] })
	}
	t.path = fill(variableOf)
	path, _, _ = strings.Cut(path, "?")
	path, _ = url.PathUnescape(path) // chooseParameters has parsed it
	t.SampleRequest = t.op.Method + " " + fill(sampleOf)
}

// asSegment guards text in a path. The client resolves dots as a browser does, so a name of ".."
// would send the request to another operation.
func asSegment(t *goType) *goType {
	guarded := *t
	switch {
	case t.kind == list:
		guarded.elem = asSegment(t.elem)
	case t.name == "string" && !slices.ContainsFunc(t.tags, func(t tag) bool { return t.key == "enum" }):
		guarded.kind, guarded.name = namedScalar, "Segment"
	}
	return &guarded
}

// inPath returns a sample as the service finds it in the path.
func inPath(p openapi.Parameter, sample any) string {
	if p.AsJSON {
		return string(mustEncode(sample))
	}
	prefix := map[string]string{"label": ".", "matrix": ";" + p.Name + "="}[p.Style]
	items, isList := sample.([]any)
	if !isList {
		return prefix + fmt.Sprint(sample)
	}
	var texts []string
	for _, item := range items {
		texts = append(texts, fmt.Sprint(item))
	}
	if *p.Explode && prefix != "" {
		return prefix + strings.Join(texts, prefix)
	}
	return prefix + strings.Join(texts, ",")
}

func structLiteral(typeName string, settings []string) string {
	if settings == nil {
		return "api." + typeName + "{}"
	}
	return "api." + typeName + "{\n" + strings.Join(settings, ",\n") + ",\n}"
}
