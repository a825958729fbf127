package toolgen

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strconv"

	"example.com/unicornrentals/mcpapp/scaffold/internal/openapi"
)

// A body is what the client sends.
type body struct {
	openapi.Content
	// goType is nil for a body that the tool writes itself.
	goType *goType
}

// chooseBody picks the form of the body that a model can best fill in.
func (r *request) chooseBody(op *openapi.Operation, signature *openapi.Signature) error {
	r.bodyRequired = signature.BodyRequired
	switch {
	case signature.Bodies == nil:
		return nil
	case !r.bodyRequired && (op.Method == http.MethodGet || op.Method == http.MethodHead):
		if hasProperties(signature.Bodies[0].Schema) {
			r.leftOut = append(r.leftOut, "The optional body is left out, as proxies may refuse a read that has one.")
		}
		return nil
	}
	preferences := []func(openapi.Content) bool{
		func(c openapi.Content) bool { return c.MediaType == "application/json" && !isFile(c.Schema) },
		func(c openapi.Content) bool { return openapi.IsJSON(c.MediaType) && !isFile(c.Schema) },
		func(c openapi.Content) bool { return c.MediaType == openapi.Form && hasProperties(c.Schema) },
		func(c openapi.Content) bool { return c.MediaType == openapi.MultipartForm && hasProperties(c.Schema) },
		isTextBody,
	}

	bodies := slices.Clone(signature.Bodies)
	for i, c := range bodies {
		bodies[i].MediaType = openapi.Essence(c.MediaType)
		if bodies[i].MediaType == "*/*" || bodies[i].MediaType == "application/*+json" {
			bodies[i].MediaType = "application/json"
		}
	}
	for _, prefers := range preferences {
		i := slices.IndexFunc(bodies, func(c openapi.Content) bool { return isToken(c.MediaType) && prefers(c) })
		if i < 0 {
			continue
		}
		r.body = &bodies[i]
		r.body.Schema = withinSize(r.body.Schema)
		if isForm(*r.body) {
			return r.chooseFormFields()
		}
		return nil
	}

	switch first := bodies[0]; {
	case first.MediaType == openapi.Form && !signature.BodyRequired:
		return nil // a form with no fields
	case isFile(first.Schema) || first.MediaType == "application/octet-stream":
		return skip("it uploads a file, and a model has none to give")
	default:
		return skip("its body is %s, and a tool sends only JSON, a form or text", prose(first.MediaType, maxFieldDescription))
	}
}

func hasProperties(s *openapi.Schema) bool { return s.Object != nil && s.Object.Properties != nil }

func isFile(s *openapi.Schema) bool {
	return s.Format == "binary" || (s.Items != nil && s.Items.Format == "binary") || slices.ContainsFunc(s.Choices, isFile)
}

func isForm(c openapi.Content) bool {
	return c.MediaType == openapi.Form || c.MediaType == openapi.MultipartForm
}

var isTextual = regexp.MustCompile(`^text/|xml$|yaml$`).MatchString

// isTextBody reports whether a model can write the body itself.
func isTextBody(c openapi.Content) bool {
	if isTextual(c.MediaType) {
		return c.Schema.Type == "string" || c.Schema.Type == ""
	}
	return c.Schema.Type == "string" && !isFile(c.Schema) && c.MediaType != "application/octet-stream"
}

// chooseFormFields leaves out a form's files, unless they are what the form is for.
func (r *request) chooseFormFields() error {
	form := *r.body.Schema.Object
	form.Properties, form.Required, form.Values = nil, nil, nil
	for _, p := range writable(r.body.Schema.Object) {
		required := isRequired(r.body.Schema.Object, p)
		problem := ""
		switch {
		case isFile(p.Schema):
			problem = "is a file, and a model has none to give"
		case !fitsTag(p.Name):
			problem = "has a name that cannot be sent"
		case r.body.MediaType == openapi.MultipartForm && !isFlat(p.Schema):
			problem = "is nested, and a multipart form is sent only with plain fields"
		}
		switch {
		case problem == "":
			form.Properties = append(form.Properties, p)
			if required {
				form.Required = append(form.Required, p.Name)
			}
		case required:
			return skip("its field %q %s", p.Name, problem)
		default:
			r.leftOut = append(r.leftOut, "The field "+strconv.Quote(p.Name)+" is left out, as it "+problem+".")
		}
	}
	// A form with a file and this few other fields is an upload: they only name or describe the file.
	const mostFieldsOfUpload = 2
	hasFile := slices.ContainsFunc(r.body.Schema.Object.Properties, func(p openapi.Property) bool { return isFile(p.Schema) })
	if hasFile && len(form.Properties) <= mostFieldsOfUpload {
		return skip("it uploads a file, and a model has none to give")
	}
	r.body.Schema = &openapi.Schema{Type: "object", Object: &form}
	return nil
}

// addBody puts an object's fields beside the parameters. Any other body is one argument.
// It returns what a model should know of which fields go together.
func (t *tool) addBody(types *typeSet, content openapi.Content, required bool) (forms string) {
	t.body = &body{Content: content}
	s := content.Schema
	u := inJSON
	if isForm(content) {
		u = inForm
	} else if !openapi.IsJSON(content.MediaType) {
		text := &openapi.Schema{Type: "string", Description: cmp.Or(s.Description, "The text to send, as "+content.MediaType)}
		f := types.field(openapi.Property{Name: "body", Schema: text}, true, t.Method, inJSON)
		value := t.addArgument(f, "request", "text")
		t.CallArguments = append(t.CallArguments, strconv.Quote(content.MediaType), "strings.NewReader("+value+")")
		return ""
	}

	// Where a body may be an object or some shorthand for it, the object has names to guide a model.
	if i := slices.IndexFunc(s.Choices, hasProperties); i >= 0 {
		s = s.Choices[i]
	}
	// The named fields become arguments even if the object admits others, which are rarely needed.
	hasFields := hasProperties(s) && hasPlainNames(s.Object)
	if !hasFields && u == inJSON {
		// An object with no fields is often how a document says that there is nothing to send.
		required = required || s.Type != "object" || s.Object.Required != nil
		notNull := *s
		notNull.Nullable = false
		f := types.field(openapi.Property{Name: "body", Schema: &notNull}, required, t.Method, u)
		value := t.addArgument(f, "request", sampleAs(u, s))
		if f.kind == dictionary && !required {
			value, types.HasOrEmpty = "api.OrEmpty("+value+")", true
		}
		t.body.goType = f.goType
		t.CallArguments = append(t.CallArguments, value)
		return ""
	}

	t.body.goType = types.declare(t.Method + "Body")
	fieldNames := nameSet{}
	var settings []string
	for _, p := range writable(s.Object) {
		f := types.field(p, isRequired(s.Object, p), t.Method, u)
		f.Name = fieldNames.take(f.Name)
		settings = append(settings, f.Name+": "+t.addArgument(f, "body", sampleAs(u, p.Schema)))
		t.body.goType.fields = append(t.body.goType.fields, f)
	}
	t.CallArguments = append(t.CallArguments, structLiteral(t.body.goType.name, settings))
	types.HasMultipart = types.HasMultipart || content.MediaType == openapi.MultipartForm
	return describeForms(s.Object)
}
