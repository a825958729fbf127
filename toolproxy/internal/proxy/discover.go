package proxy

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/unicornrentals/toolproxy/internal/catalog"
	"example.com/unicornrentals/toolproxy/internal/host"
	"example.com/unicornrentals/toolproxy/internal/wire"
)

const (
	defaultHits   = 5
	maxHits       = 20
	alsoNames     = 15 // of the tools that come after the hits
	maxQueryBytes = 16 << 10

	// The first hit always comes with its whole definition. So do the first wholeHits, as long
	// as they take no more than wholeBytes together.
	wholeHits     = 3
	wholeBytes    = 3500
	summaryLength = 160 // characters
)

// A Query is what discover_tools is asked.
type Query struct {
	Text   string `json:"query"`
	Server string `json:"server"`
	Limit  int    `json:"limit"` // 0 is the default
}

// An Answer is what discover_tools says.
type Answer struct {
	Tools []Hit `json:"tools"`
	// Also names the tools that come next. A name costs little, and the right tool is often among them.
	Also []string `json:"also,omitempty"`
	// Instructions are those of the hits' servers, by server, unless the model has had them.
	Instructions map[string]string `json:"instructions,omitempty"`
	Notice       string            `json:"notice,omitempty"`
	// Instance is given behind a gateway, for an empty query. It changes when the session is moved
	// to a new proxy, whose servers have none of the old one's state.
	Instance string `json:"instance,omitempty"`
}

// A Hit is a tool that was found. One without an InputSchema has only a summary as its
// description.
type Hit struct {
	Name        string          `json:"name"`
	Effect      catalog.Effect  `json:"effect"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"input_schema,omitempty"`
}

// discoverTools is Discover as a tool.
func (p *Proxy) discoverTools(ctx context.Context, c caller, arguments string) wire.Object {
	members, err := readMembers(arguments, "query", "server", "limit")
	if err != nil {
		return wire.ErrorResult(err.Error())
	}
	text, server, limit := members.Get("query"), members.Get("server"), members.Get("limit")
	if text.Type == gjson.JSON || server.Type == gjson.JSON {
		return wire.ErrorResult(`"query" and "server" should be text.`)
	}
	if limit.Type != gjson.Null && (limit.IsBool() || limit.Int() < 1) {
		return wire.ErrorResult(fmt.Sprintf(`"limit" should be a number from 1 to %d.`, maxHits))
	}
	answer, err := p.discover(ctx, c, Query{text.String(), server.String(), int(min(limit.Int(), maxHits))})
	if err != nil {
		return wire.ErrorResult(err.Error())
	}
	return wire.TextResult(wire.JSON(answer))
}

// Discover is discover_tools for the command line. That will not be there to see a refresh in the
// background end, so it waits for one.
func (p *Proxy) Discover(ctx context.Context, q Query) (Answer, error) {
	c := p.caller(ctx, &host.Client{})
	p.waitForRefresh(ctx, c.Reaches)
	return p.discover(ctx, c, q)
}

// discover finds the tools that best answer a query, among those that the caller may use.
func (p *Proxy) discover(ctx context.Context, c caller, q Query) (Answer, error) {
	text, limit := strings.TrimSpace(q.Text), min(q.Limit, maxHits)
	if limit < 1 {
		limit = defaultHits
	}
	server, err := p.findServer(c, strings.TrimSpace(q.Server))
	switch {
	case c.signedOut:
		return Answer{}, errSignedOut
	case err != nil:
		return Answer{}, err
	case len(text) > maxQueryBytes:
		return Answer{}, fmt.Errorf("the query is longer than %d KiB; a few keywords work best", maxQueryBytes>>10)
	case text == "" && server == "":
		answer := Answer{Tools: []Hit{}, Notice: p.serversSentence(c)}
		if p.options.Gateway {
			answer.Instance = p.instance
		}
		return answer, nil
	}
	wanted := func(name string) bool { return (server == "" || name == server) && c.Reaches(name) }
	admit := func(tool *catalog.Tool) bool { return (server == "" || tool.Server == server) && c.maySee(tool) }
	p.waitForIndex(ctx, &p.searchWait, wanted)
	p.indexInWorkspace(ctx, c, wanted)
	notices := []string{p.editNotice(), p.notReady(wanted), p.heldNotice(c, wanted)}
	tools, named := find(p.known(), text, limit+alsoNames, admit)
	if len(tools) == 0 { // an upgraded server may have it
		p.waitForRefresh(ctx, wanted)
		tools, named = find(p.known(), text, limit+alsoNames, admit)
	}

	tools, others := tools[:min(limit, len(tools))], tools[min(limit, len(tools)):]
	if text == "" && len(others) > 0 {
		notices = append(notices, "Its other tools: "+nameList(bareNames(others))+".")
		others = nil
	}
	if len(tools) == 0 {
		notices = append(notices, "Nothing matched. Try other words, or give a server and an empty query to list its tools.")
	}
	notices = append(notices, p.widgetNotice(c, tools))
	notices = slices.DeleteFunc(notices, func(notice string) bool { return notice == "" })

	answer := Answer{Tools: hits(tools, named), Instructions: p.instructionsFor(c, tools, text == ""), Notice: strings.Join(notices, " ")}
	for _, tool := range others[:min(alsoNames, len(others))] {
		answer.Also = append(answer.Also, tool.ID)
	}
	return answer, nil
}

// instructionsFor returns the instructions of the tools' servers that the model has not had yet. A
// model that asks about a whole server may have forgotten them, and so gets them again.
func (p *Proxy) instructionsFor(c caller, tools []*catalog.Tool, wholeServer bool) map[string]string {
	byServer := map[string]string{}
	for _, tool := range tools {
		instructions := p.newInstructions(c, tool.Server)
		if wholeServer {
			instructions = p.instructions(tool.Server)
		}
		if instructions != "" {
			byServer[tool.Server] = instructions
		}
	}
	return byServer
}

// find returns the tools for a query, which for an empty one are all that are admitted. named is how
// many of them, at the start, it asked for by name.
func find(known *catalog.Catalog, text string, limit int, admit catalog.Filter) (tools []*catalog.Tool, named int) {
	exact := known.Named(text, admit)
	switch {
	case text == "":
		return catalog.Keep(known.Tools, admit), 0
	case len(exact) > 0 && strings.EqualFold(exact[0].ID, text):
		return exact, len(exact)
	}
	// A bare name may also be an ordinary word.
	return catalog.Join(exact, known.Search(text, limit, admit)), len(exact)
}

func (p *Proxy) widgetNotice(c caller, tools []*catalog.Tool) string {
	var pairs []string
	for _, tool := range tools {
		if tool.WidgetURI == "" {
			continue
		}
		if direct, ok := p.listing(c).find(func(l listed) bool { return l.ID == tool.ID }); ok && direct.uri != "" {
			pairs = append(pairs, tool.ID+" as "+direct.name)
		}
	}
	if pairs == nil {
		return ""
	}
	return "These show a widget only when called directly, not through call_tool: " + strings.Join(pairs, ", ") + "."
}

// hits returns the tools as hits. named is how many of them, at the start, the query asked for
// by name.
func hits(tools []*catalog.Tool, named int) []Hit {
	hits, size := make([]Hit, len(tools)), 0
	for i, tool := range tools {
		description := tool.Description()
		size += len(description) + len(tool.InputSchema)
		fits := named == 0 && i < wholeHits && size <= wholeBytes
		if i == 0 || i < named || fits {
			hits[i] = Hit{tool.ID, tool.Effect, description, json.RawMessage(tool.InputSchema)}
		} else {
			hits[i] = Hit{Name: tool.ID, Effect: tool.Effect, Description: Summary(description)}
		}
	}
	return hits
}

// Summary returns the opening of a description, on one line.
func Summary(description string) string {
	paragraph, _, _ := strings.Cut(strings.TrimSpace(description), "\n\n")
	return clip(strings.Join(strings.Fields(paragraph), " "), summaryLength)
}

func bareNames(tools []*catalog.Tool) []string {
	names := make([]string, len(tools))
	for i, tool := range tools {
		names[i] = tool.Name
	}
	return names
}

func clip(text string, characters int) string {
	for i := range text {
		if characters == 0 {
			return text[:i] + "…"
		}
		characters--
	}
	return text
}
