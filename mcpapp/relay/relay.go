// Package relay passes a service's reply on as a tool's result, whatever the reply holds.
//
//	Run: func(ctx context.Context, call *mcpapp.Call, in portQuery) (relay.Result, error) {
//		reply, err := client.Send(ctx, http.MethodGet, "/tides/"+url.PathEscape(in.Port), nil)
//		return relay.Reply(call, reply, err)
//	}
//
// The result's schema promises only an object. So a service that adds a field, or changes one's
// type, cannot make a client reject the result.
package relay

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/unicornrentals/mcpapp"
	"example.com/unicornrentals/mcpapp/internal/plainjson"
	"example.com/unicornrentals/mcpapp/service"
)

// MaxBytes is the most JSON in a result. A result is sent twice, as text and as data, and Claude
// takes about 150,000 characters in all.
const MaxBytes = 60_000

// maxFileBytes limits an attachment that is not a picture, as a model can make little of it.
const maxFileBytes = 1 << 20

// A Result is a JSON object:
//
//	The reply            The result
//	a JSON object        that object
//	a JSON list          {"items": [...]}
//	any other JSON       {"value": ...}
//	text                 {"text": "..."}
//	a picture or a file  {"type": "image/png", "bytes": 1234}, and the file as an attachment
//	nothing              {"status": "204 No Content"}, and any "location"
type Result struct{ object []byte }

// MarshalJSON implements [json.Marshaler].
func (r Result) MarshalJSON() ([]byte, error) {
	if r.object == nil {
		return []byte("{}"), nil
	}
	return r.object, nil
}

// Reply takes the results of a call to the service, such as those of [service.Read].
//
// A reply of more than [MaxBytes] is cut to fit. Lists lose their last items and texts their
// ends, so it is still JSON, and a note tells the model what is missing.
func Reply(call *mcpapp.Call, reply *service.Reply, err error) (Result, error) {
	isPartial := errors.Is(err, service.ErrTooLarge) && reply != nil
	if err != nil && !isPartial {
		return Result{}, err
	}
	if link := nextPage.FindStringSubmatch(strings.Join(reply.Header.Values("Link"), ",")); link != nil {
		call.Note(describeNextPage(link[1]))
	}
	if len(bytes.TrimSpace(reply.Body)) == 0 {
		return describeEmpty(reply)
	}

	mediaType, charset := typeOf(reply)
	if !isText(mediaType, reply.Body) {
		return attach(call, mediaType, reply.Body, isPartial)
	}
	text, err := decode(reply.Body, charset)
	if err != nil {
		return Result{}, err
	}
	object, err := asObject(text, mediaType, isPartial)
	if err != nil || (len(object) <= MaxBytes && !isPartial) {
		return Result{object}, err
	}
	cut := cutter{isPartial: isPartial}
	result := Result{cut.fit(object, MaxBytes)}
	call.Note(cut.notice())
	return result, nil
}

// nextPage finds an address in a Link header: https://www.rfc-editor.org/rfc/rfc8288.
var nextPage = regexp.MustCompile(`<([^>]*)>[^<]*;\s*rel="?next\b`)

// describeNextPage gives the address's query, as some services put their cursor nowhere else.
func describeNextPage(address string) string {
	_, query, _ := strings.Cut(address, "?")
	values, _ := url.ParseQuery(query) // it keeps the pairs that it can read
	if len(values) == 0 {
		return "The service has a next page."
	}
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, fmt.Sprintf("%q: %q", name, strings.Join(values[name], ",")))
	}
	return "The service has a next page, at " + strings.Join(pairs, ", ") + "."
}

func describeEmpty(reply *service.Reply) (Result, error) {
	object, err := plainjson.Marshal(struct {
		Status   string `json:"status"`
		Location string `json:"location,omitempty"`
	}{fmt.Sprint(reply.Status, " ", http.StatusText(reply.Status)), reply.Header.Get("Location")})
	return Result{object}, err
}

// typeOf returns the type that the service declares or, if that says nothing, what the body looks like.
func typeOf(reply *service.Reply) (mediaType, charset string) {
	mediaType, parameters, _ := mime.ParseMediaType(reply.Header.Get("Content-Type"))
	if mediaType == "" || mediaType == "application/octet-stream" {
		mediaType, parameters, _ = mime.ParseMediaType(http.DetectContentType(reply.Body))
	}
	return mediaType, parameters["charset"]
}

func isText(mediaType string, body []byte) bool {
	switch family, _, _ := strings.Cut(mediaType, "/"); family {
	case "text":
		return true
	case "application":
		return strings.HasSuffix(mediaType, "json") || strings.HasPrefix(http.DetectContentType(body), "text/")
	}
	return false
}

// decode returns valid UTF-8.
func decode(body []byte, charset string) ([]byte, error) {
	encoding, _ := htmlindex.Get(charset) // with none, or an unknown one, it is UTF-8
	text, _, err := transform.Bytes(unicode.BOMOverride(cmp.Or(encoding, unicode.UTF8).NewDecoder()), body)
	if !utf8.Valid(text) { // after UTF-8's byte order mark, the decoder passes any bytes on
		text = bytes.ToValidUTF8(text, []byte("\ufffd"))
	}
	return text, err
}

// asObject takes a list or an object for JSON whatever its declared type, as services get that
// wrong. The start of a reply that was too large to read gives JSON that lacks its end.
func asObject(text []byte, mediaType string, isPartial bool) ([]byte, error) {
	value := bytes.TrimSpace(text)
	mayBeJSON := strings.HasSuffix(mediaType, "json") || bytes.IndexAny(value, "{[") == 0
	var compact bytes.Buffer
	switch {
	case mayBeJSON && json.Compact(&compact, value) == nil:
		value = compact.Bytes()
	case mayBeJSON && isPartial && startsAsJSON(value):
		value = append(bytes.TrimRight(value, `\`), `…"`...) // it may end inside a string
	default:
		return plainjson.Marshal(map[string]string{"text": string(text)})
	}

	before, after := `{"value":`, "}"
	switch value[0] {
	case '{':
		before, after = "", ""
	case '[':
		before = `{"items":`
	}
	object := append(make([]byte, 0, len(before)+len(value)+len(after)), before...)
	return append(appendUnescaped(object, value), after...), nil
}

func attach(call *mcpapp.Call, mediaType string, data []byte, isPartial bool) (Result, error) {
	if isPartial || (len(data) > maxFileBytes && !strings.HasPrefix(mediaType, "image/")) {
		call.Note("The service sent a file that is too large to pass on, so it is left out.")
		object, err := plainjson.Marshal(map[string]string{"type": mediaType})
		return Result{object}, err
	}
	name := "reply"
	if extensions, _ := mime.ExtensionsByType(mediaType); extensions != nil {
		name += extensions[0]
	}
	call.AttachFile(mcpapp.File{Name: name, MIMEType: mediaType, Data: data})
	object, err := plainjson.Marshal(map[string]any{"type": mediaType, "bytes": len(data)})
	return Result{object}, err
}
