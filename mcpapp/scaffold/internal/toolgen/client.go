package toolgen

import (
	_ "embed" // for clientHeading
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/oapi-codegen/oapi-codegen/v2/pkg/codegen"

	"example.com/unicornrentals/mcpapp/scaffold/internal/openapi"
)

// This file has oapi-codegen write the client and its types. It is given a document of the chosen
// operations alone, in which every name is already one that Go accepts, and no two are the same.

// clientNames are declared in package api whatever the document says.
var clientNames = strings.Fields(`Client ClientInterface ClientOption HttpRequestDoer NewClient NewService Nullable Optional OrEmpty
	RequestEditorFn RequestEditors Segment Server Service WithBaseURL WithHTTPClient WithRequestEditorFn`)

// takeMethod reserves a name for the client's method, and those that the generator derives from it.
func (g *generator) takeMethod(name string) string {
	name = g.methods.take(name, name+"Operation")
	g.methods[name+"WithBody"] = true
	for _, suffix := range []string{"Params", "JSONRequestBody", "JSONBody", "FormdataRequestBody", "MultipartRequestBody"} {
		g.types.names[name+suffix] = true
	}
	g.types.names["New"+name+"Request"] = true
	return name
}

// clientHeading replaces the generator's own, which names the version of the program that ran it.
//
//go:embed templates/heading.txt
var clientHeading string

// generating guards oapi-codegen, which keeps its state in package variables.
var generating sync.Mutex

// generateClient returns the client's source, and what [api.Service] needs to know of its methods.
func (g *generator) generateClient() (source string, methods []method, err error) {
	spec := g.spec()
	generating.Lock()
	defer generating.Unlock()
	source, err = codegen.Generate(spec, codegen.Configuration{
		PackageName: "api",
		Generate:    codegen.GenerateOptions{Client: true, Models: true},
		OutputOptions: codegen.OutputOptions{
			SkipPrune:    true, // nothing refers to the types of replies
			Naming:       codegen.NamingOptions{ExplicitNames: codegen.ExplicitNamesVerbatim},
			ContentTypes: map[string][]string{"JSON": {"json$"}}, // or merge-patch+json would be in each name
			UserTemplates: map[string]string{
				"imports.tmpl": clientHeading,
				// ClientWithResponses fails on a reply that has drifted from the document, so api.Service replaces it.
				"client-with-responses.tmpl": "{{\"\"}}\n", // without a line end, it would be taken for a path
			},
		},
	})
	if err != nil {
		return "", nil, fmt.Errorf("oapi-codegen: %w", err)
	}
	definitions, err := codegen.OperationDefinitions(spec)
	if err != nil {
		return "", nil, fmt.Errorf("oapi-codegen: %w", err)
	}
	for _, t := range g.tools {
		i := slices.IndexFunc(definitions, func(d codegen.OperationDefinition) bool { return d.OperationId == t.Method })
		if i < 0 {
			return "", nil, fmt.Errorf("oapi-codegen wrote no method %s", t.Method)
		}
		methods = append(methods, newMethod(t, definitions[i].ClientMethodVariants()))
	}
	return source, methods, nil
}

// A method is one of api.Service.
type method struct {
	*tool
	// Inner is the generated client's method. Parameters and Passed each start with a comma.
	Inner, Parameters, Passed string
	IsMultipart, HasNoParams  bool
	Accept, ReplyType         string
}

// bodyOrEnd splits the parameters of a method into those of the path and those of the body.
var bodyOrEnd = regexp.MustCompile(`^(.*?)((?:, (?:contentType|body) .*)?)$`)

func newMethod(t *tool, variants []codegen.ClientMethodVariant) method {
	// The first variant takes the body as a reader, and any other as a Go value.
	variant := variants[len(variants)-1]
	if t.body != nil && t.body.goType == nil {
		variant = variants[0]
	}
	m := method{tool: t, Inner: t.Method + variant.Suffix, Parameters: variant.ArgsDecl, Passed: variant.CallArgs, Accept: t.accept}
	// Every method takes parameters, so that a tool still compiles when its operation gains the first.
	m.HasNoParams = !strings.Contains(m.Parameters, ", params *")
	if m.HasNoParams {
		m.Parameters = bodyOrEnd.ReplaceAllString(m.Parameters, "$1, _ *"+t.Method+"Params$2")
	}
	if t.body != nil && t.body.MediaType == openapi.MultipartForm {
		m.IsMultipart = true
		m.Parameters = strings.Replace(m.Parameters, "contentType string, body io.Reader", "form "+t.body.goType.name, 1)
	}
	if t.reply != nil && t.reply.kind != rawJSON {
		m.ReplyType = t.reply.in("")
	}
	return m
}

func (g *generator) spec() *openapi3.T {
	spec := &openapi3.T{
		OpenAPI:    "3.0.3",
		Info:       &openapi3.Info{},
		Paths:      openapi3.NewPaths(),
		Components: &openapi3.Components{Schemas: openapi3.Schemas{}},
	}
	components := components{}
	for _, t := range g.types.structures {
		components[t] = openapi3.NewObjectSchema()
		spec.Components.Schemas[t.name] = components[t].NewRef()
	}
	for _, t := range g.types.structures {
		components.fill(t)
	}
	for _, t := range g.tools {
		// A fragment, which is never sent, keeps apart two operations of one method and path.
		path := t.path
		if item := spec.Paths.Value(path); item != nil && item.GetOperation(t.op.Method) != nil {
			path += "#" + t.Name
		}
		spec.AddOperation(path, t.op.Method, components.operation(t))
	}
	return spec
}

// components holds the schema of each struct.
type components map[*goType]*openapi3.Schema

func (c components) fill(t *goType) {
	for i, f := range t.fields {
		extensions := extensionsOf(f)
		extensions["x-order"] = float64(i)
		if t.hasTags {
			extensions["x-oapi-codegen-extra-tags"] = extraTags(f)
		}
		property := c.schema(f.goType)
		if property.Ref != "" {
			property.Extensions = extensions
		} else {
			maps.Copy(property.Value.Extensions, extensions)
			if !t.hasTags {
				property.Value.Description = f.description
			}
		}
		c[t].Properties[f.jsonName] = property
		// To the generator, only an optional field can be a pointer.
		if f.omit == "" && !f.isPointer {
			c[t].Required = append(c[t].Required, f.jsonName)
		}
	}
	if t.fields == nil {
		c[t].Extensions = map[string]any{"x-go-type": "struct{}"}
	}
}

// extensionsOf has the generator declare a field as the tools expect it:
// https://github.com/oapi-codegen/oapi-codegen#openapi-extensions.
func extensionsOf(f field) map[string]any {
	return map[string]any{
		"x-go-name":                       f.Name,
		"x-go-type-skip-optional-pointer": !f.isPointer,
		"x-omitempty":                     f.omit == "omitempty",
		"x-omitzero":                      f.omit == "omitzero",
	}
}

// extraTags escapes each value, as the generator puts it between quotes as it is.
func extraTags(f field) map[string]any {
	tags := map[string]any{}
	for _, t := range f.schemaTags() {
		quoted := strconv.Quote(t.value)
		tags[t.key] = strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `\x22`)
	}
	return tags
}

func (c components) schema(t *goType) *openapi3.SchemaRef {
	var s *openapi3.Schema
	extensions := map[string]any{}
	switch {
	case t.kind == structure:
		return openapi3.NewSchemaRef("#/components/schemas/"+t.name, c[t])
	case t.kind == list:
		s = openapi3.NewArraySchema()
		s.Items = c.schema(t.elem)
	case t.kind == dictionary:
		s = openapi3.NewObjectSchema()
		s.AdditionalProperties.Schema = c.schema(t.elem)
	case t.name == "string":
		s = openapi3.NewStringSchema()
	case t.name == "int64":
		s = openapi3.NewInt64Schema()
	case t.name == "float64":
		s = openapi3.NewFloat64Schema().WithFormat("double")
	case t.name == "bool":
		s = openapi3.NewBoolSchema()
	default:
		s = openapi3.NewStringSchema()
		extensions["x-go-type"] = t.in("")
	}
	s.Extensions = extensions
	return s.NewRef()
}

func (c components) operation(t *tool) *openapi3.Operation {
	op := &openapi3.Operation{OperationID: t.Method, Responses: openapi3.NewResponses()}
	for _, p := range t.parameters {
		parameter := &openapi3.Parameter{Name: p.Name, In: p.In, Required: p.Required, Style: p.Style, Explode: p.Explode}
		if p.In == "path" {
			parameter.Name = p.field.Name
		} else {
			parameter.Extensions = extensionsOf(p.field)
		}
		if p.AsJSON {
			parameter.Content = openapi3.NewContentWithJSONSchemaRef(c.schema(p.field.goType))
		} else {
			parameter.Schema = c.schema(p.field.goType)
		}
		op.AddParameter(parameter)
	}
	if t.body == nil {
		return op
	}

	content := &openapi3.MediaType{Encoding: openapi3.Encodings{}}
	mediaType := "application/octet-stream" // the tool gives the type of a body that it writes itself
	if t.body.goType != nil {
		mediaType, content.Schema = t.body.MediaType, c.schema(t.body.goType)
	}
	if t.body.MediaType == openapi.Form {
		// The generator writes a list as name[0]=a unless it is told, though OpenAPI's default is name=a.
		for _, f := range t.body.goType.fields {
			if f.kind == list && !slices.Contains(t.body.Subscripted, f.jsonName) {
				content.Encoding[f.jsonName] = &openapi3.Encoding{Style: "form", Explode: new(true)}
			}
		}
	}
	body := openapi3.NewRequestBody().WithRequired(true).WithContent(openapi3.Content{mediaType: content})
	op.RequestBody = &openapi3.RequestBodyRef{Value: body}
	return op
}
