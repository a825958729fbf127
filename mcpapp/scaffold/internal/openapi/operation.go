package openapi

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

// An Operation is one method of one path.
type Operation struct {
	ID           string // may be empty
	Method, Path string
	Summary      string
	Description  string
	Tags         []string
	Deprecated   bool

	document   *Document
	node, item *node
	// remote is set if the operation itself is written at a URL.
	remote *RemoteError
}

// String returns the method and the path.
func (op *Operation) String() string { return strings.TrimSpace(op.Method + " " + op.Path) }

// A Signature is what an operation takes and gives.
type Signature struct {
	Parameters []Parameter
	// Bodies are the forms in which the request's body may be sent.
	Bodies       []Content
	BodyRequired bool
	// Replies are the forms of the reply to a request that succeeds.
	Replies []Content
}

// A Parameter goes in a request's path, query, header or cookie.
type Parameter struct {
	Name, In string
	Required bool
	// Schema has the parameter's description and example.
	Schema *Schema
	// Style and Explode say how a list or an object is written:
	// https://spec.openapis.org/oas/v3.1.0#style-values. Style is empty for the default.
	Style   string
	Explode *bool
	// AsJSON says that the value is written as JSON instead.
	AsJSON bool
}

// A Content is a body in one media type.
type Content struct {
	MediaType string
	Schema    *Schema
	// Subscripted names the lists in a form that are written as name[0]=a&name[1]=b.
	Subscripted []string
}

// Signature reads the operation. The error is a [*RemoteError] if the request depends on a URL.
// Any other error is a mistake in the document, and starts with its file and line.
func (op *Operation) Signature() (*Signature, error) {
	if op.remote != nil {
		return nil, op.remote
	}
	s := &Signature{}
	parameters, err := op.parameters()
	if err != nil {
		return nil, err
	}
	if op.document.isSwagger {
		op.readSwaggerRequest(s, parameters)
	} else if err := op.readRequest(s, parameters); err != nil {
		return nil, err
	}
	if err := op.readReplies(s); err != nil {
		return nil, err
	}

	var request, replies []*Schema
	for _, p := range s.Parameters {
		request = append(request, p.Schema)
	}
	for _, body := range s.Bodies {
		request = append(request, body.Schema)
	}
	for _, reply := range s.Replies {
		replies = append(replies, reply.Schema)
	}
	// A reply is passed on whatever it holds, so a tool can do without knowing a part of it.
	for _, err := range complete(replies) {
		if _, isUnreadable := errors.AsType[unreadableError](err); !isUnreadable && unlessRemote(err) != nil {
			return nil, err
		}
	}
	if errs := complete(request); errs != nil {
		return nil, errs[0]
	}
	return s, nil
}

// parameterPlaces are the values of "in". The last two are Swagger 2.0's.
var parameterPlaces = []string{"path", "query", "header", "cookie", "body", "formData"}

// parameters returns those of the path and of the operation, which overrides them.
func (op *Operation) parameters() (parameters []*node, err error) {
	for _, owner := range []*node{op.item, op.node} {
		list, err := op.document.resolveKind(owner.get("parameters"), listKind, "parameters")
		if err != nil {
			return nil, err
		}
		for _, item := range list.list() {
			p, err := op.document.resolve(item)
			if err != nil {
				return nil, err
			}
			name, in := p.get("name").text(), p.get("in").text()
			if name == "" && in != "body" {
				return nil, p.errorf("a parameter must have a name")
			}
			if !slices.Contains(parameterPlaces, in) {
				return nil, cmp.Or(p.get("in"), p).errorf(`the parameter %q must be "in" the path, query, header or cookie`, name)
			}
			parameters = slices.DeleteFunc(parameters, func(other *node) bool {
				return other.get("name").text() == name && other.get("in").text() == in
			})
			parameters = append(parameters, p)
		}
	}
	return parameters, nil
}

func (op *Operation) readRequest(s *Signature, parameters []*node) error {
	for _, n := range parameters {
		p := newParameter(n)
		if p.In == "body" || p.In == "formData" {
			return n.get("in").errorf("a parameter in %s belongs to Swagger 2.0; OpenAPI 3 has requestBody", p.In)
		}
		p.Style = n.get("style").text()
		if explode := n.get("explode"); explode != nil {
			p.Explode = new(explode.isTrue())
		}
		schema := n.get("schema")
		for mediaType, content := range n.get("content").members {
			schema, p.AsJSON = content.get("schema"), IsJSON(mediaType)
		}
		p.Schema = op.document.schemas.described(schema, n)
		s.Parameters = append(s.Parameters, p)
	}

	body, err := op.document.resolveKind(op.node.get("requestBody"), objectKind, "requestBody")
	s.BodyRequired = body.get("required").isTrue()
	for mediaType, content := range body.get("content").members {
		c := Content{MediaType: mediaType, Schema: op.document.schemas.described(content.get("schema"), body)}
		for name, encoding := range content.get("encoding").members {
			if encoding.get("style").text() == "deepObject" {
				c.Subscripted = append(c.Subscripted, name)
			}
		}
		s.Bodies = append(s.Bodies, c)
	}
	return err
}

func newParameter(n *node) Parameter {
	p := Parameter{Name: n.get("name").text(), In: n.get("in").text()}
	p.Required = n.get("required").isTrue() || p.In == "path"
	return p
}

// readReplies reads the first reply to a success that has a body.
func (op *Operation) readReplies(s *Signature) error {
	replies, err := op.document.resolveKind(op.node.get("responses"), objectKind, "responses")
	if err != nil {
		return unlessRemote(err)
	}
	var statuses []string
	for status := range replies.members {
		if strings.HasPrefix(status, "2") {
			statuses = append(statuses, status)
		}
	}
	if statuses == nil {
		statuses = []string{"default"}
	}
	slices.Sort(statuses)
	for _, status := range statuses {
		reply, err := op.document.resolve(replies.get(status))
		if unlessRemote(err) != nil {
			return err
		}
		if op.document.isSwagger {
			s.Replies = op.swaggerReplies(reply)
		}
		for mediaType, content := range reply.get("content").members {
			s.Replies = append(s.Replies, Content{MediaType: mediaType, Schema: op.document.schemas.at(content.get("schema"))})
		}
		if s.Replies != nil {
			break
		}
	}
	return nil
}

func unlessRemote(err error) error {
	if _, isRemote := errors.AsType[*RemoteError](err); isRemote {
		return nil
	}
	return err
}

// IsJSON reports whether a media type is JSON, or is built on it as application/problem+json is.
func IsJSON(mediaType string) bool {
	essence := Essence(mediaType)
	return strings.HasSuffix(essence, "/json") || strings.HasSuffix(essence, "+json")
}

// Essence returns a media type in lower case, without parameters such as its charset.
func Essence(mediaType string) string {
	essence, _, _ := strings.Cut(mediaType, ";")
	return strings.ToLower(strings.TrimSpace(essence))
}
