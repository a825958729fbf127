package toolgen

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"example.com/unicornrentals/mcpapp/scaffold/internal/openapi"
)

// A tool is an operation, with all that its file and its part of the client are written from.
type tool struct {
	op *openapi.Operation

	Name, Title, Description string
	Effect, View             string
	Idempotent               bool
	// File and Func are where package tools declares it. Method is the client's.
	File, Func, Method string

	ArgumentsType string
	Arguments     []field
	// CallArguments are the Go expressions that are passed to the client after the context.
	CallArguments []string
	// Sample is the JSON of valid arguments, and SampleRequest is the method and path that they lead to.
	Sample, SampleRequest string

	// LeftOut has a sentence for each optional part of the request that the tool cannot send.
	LeftOut []string

	// path names its parameters as the client's variables do.
	path       string
	parameters []parameter
	body       *body
	// reply is the type of a reply that is JSON, and accept is its media type.
	reply  *goType
	accept string

	argumentNames, fieldNames nameSet
	sample                    map[string]any
}

// Endpoint returns the method and the path, for a comment.
func (t *tool) Endpoint() string { return prose(t.op.String(), maxToolDescription) }

// A skipError is why an operation cannot become a tool.
type skipError struct{ reason string }

func (e *skipError) Error() string { return e.reason }

func skip(format string, args ...any) error { return &skipError{fmt.Sprintf(format, args...)} }

// A request is the part of an operation that a tool can send. It is worked out before any type is
// declared, so that an operation that is skipped leaves none behind.
type request struct {
	op           *openapi.Operation
	method       string // the client's
	path         string // with each parameter in braces
	replies      []openapi.Content
	parameters   []openapi.Parameter
	body         *openapi.Content
	bodyRequired bool
	leftOut      []string
}

func (g *generator) plan(op *openapi.Operation) (*request, error) {
	signature, err := op.Signature()
	if err != nil {
		return nil, err
	}
	if op.Method == http.MethodTrace {
		return nil, skip("a TRACE would show the App's credential to the caller")
	}
	r := &request{op: op, path: withBraces(op.Path, signature.Parameters), replies: signature.Replies}
	if err := r.chooseParameters(signature, g.schemes); err != nil {
		return nil, err
	}
	return r, r.chooseBody(op, signature)
}

func (g *generator) newTool(r *request) *tool {
	op, name := r.op, g.toolNames[r.op]
	t := &tool{
		op:            op,
		Name:          name,
		File:          fileName(name, g.files),
		Func:          g.locals.takeLocal(unexportedName(name), "Tool"),
		Method:        r.method,
		LeftOut:       r.leftOut,
		argumentNames: nameSet{},
		fieldNames:    nameSet{},
		sample:        map[string]any{},
	}
	t.Effect, t.Idempotent = effectOf(op)
	t.addParameters(g.types, r)
	forms := ""
	if r.body != nil {
		forms = t.addBody(g.types, *r.body, r.bodyRequired)
	}
	t.ArgumentsType = "struct{}"
	if t.Arguments != nil {
		t.ArgumentsType = g.locals.take(t.Func + "Arguments")
	}
	t.Sample = inBackticks(mustEncode(t.sample))
	t.describe(forms)
	t.readReplies(g.types, r.replies)
	return t
}

// effectOf goes by what HTTP promises of a method (https://www.rfc-editor.org/rfc/rfc9110#section-9.2),
// unless the operation says that it does more. Hosts may run a tool that only reads or adds
// without asking the user, and mcpapp check calls one that only reads.
func effectOf(op *openapi.Operation) (effect string, idempotent bool) {
	name := nameWords(op)
	saysItChanges := slices.ContainsFunc(name, isChangingVerb)
	switch op.Method {
	case http.MethodGet, http.MethodHead, http.MethodOptions:
		// Beside a verb such as "get", a word such as "archive" is a noun.
		if !saysItChanges || slices.ContainsFunc(name, isReadingVerb) {
			return "Reads", false // the framework takes every read to be idempotent
		}
	case http.MethodPost:
		if !saysItChanges && !slices.ContainsFunc(words(op.Summary), isChangingVerb) {
			return "Adds", false
		}
	case http.MethodPut, http.MethodDelete:
		return "Changes", true
	}
	return "Changes", false
}

var (
	isChangingVerb = regexp.MustCompile(`^(abort|archive|cancel|clear|close|delete|destroy|disable|drop|edit|erase|kill|logout|modify|` +
		`overwrite|prune|purge|remove|rename|replace|reset|restore|revoke|set|stop|swap|terminate|truncate|uninstall|update|upsert|wipe)$`).MatchString
	isReadingVerb = regexp.MustCompile(`^(check|describe|download|fetch|find|get|info|list|read|retrieve|search|show|status|view)$`).MatchString
)

// addArgument adds a field to the tool's arguments, and returns the Go expression for its value.
// If its name is taken, the place where it goes in the request tells the two apart.
func (t *tool) addArgument(f field, place string, sample any) string {
	name := argumentName(f.jsonName)
	if strings.ContainsFunc(f.jsonName, func(r rune) bool { return r > unicode.MaxASCII }) {
		f.description = sentences(Line(f.jsonName), f.description) // the argument's name keeps only ASCII
	}
	f.jsonName = t.argumentNames.take(name, place+"_"+name)
	f.Name = t.fieldNames.take(exportedName(f.jsonName))
	t.Arguments = append(t.Arguments, f)
	if f.omit == "" {
		t.sample[f.jsonName] = sample
	}
	return "in." + f.Name
}

func (t *tool) describe(forms string) {
	const maxTitle = 60
	summary := prose(t.op.Summary, maxToolDescription)
	t.Title = capitalize(strings.TrimSuffix(summary, "."))
	if t.Title == "" || len(t.Title) > maxTitle {
		t.Title = capitalize(strings.ReplaceAll(t.Name, "_", " "))
	}

	details := opening(t.op.Description)
	if strings.HasPrefix(strings.ToLower(details), strings.ToLower(strings.TrimSuffix(summary, "."))) {
		summary = ""
	}
	warning := ""
	if t.op.Deprecated {
		warning = "This is deprecated"
	}
	t.Description = sentences(cmp.Or(sentences(capitalize(summary), capitalize(details)), "Calls "+t.Endpoint()), forms, warning)
}

// readReplies picks the widget, and the type into which the owner may decode the reply.
// Where a document does not say enough, the widget goes by the reply itself.
func (t *tool) readReplies(types *typeSet, replies []openapi.Content) {
	t.View = "Auto"
	i := slices.IndexFunc(replies, func(c openapi.Content) bool { return openapi.IsJSON(c.MediaType) && isToken(c.MediaType) })
	if i < 0 {
		if replies != nil && strings.HasPrefix(replies[0].MediaType, "image/") {
			t.View = "Image"
		}
		return
	}
	t.accept = openapi.Essence(replies[i].MediaType)
	t.reply = types.of(replies[i].Schema, t.Method+"Reply", inReply, 0)
	if t.reply.kind == list {
		t.View = "Table"
	}
}

// isToken reports whether a media type can be sent in a header as it is.
func isToken(mediaType string) bool { return plainMediaType.MatchString(openapi.Essence(mediaType)) }

var plainMediaType = regexp.MustCompile(`^[\w.+-]+/[\w.+-]+$`)
