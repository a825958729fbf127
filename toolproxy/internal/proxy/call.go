package proxy

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"example.com/unicornrentals/toolproxy/internal/catalog"
	"example.com/unicornrentals/toolproxy/internal/host"
	"example.com/unicornrentals/toolproxy/internal/upstream"
	"example.com/unicornrentals/toolproxy/internal/wire"
)

var errSignedOut = errors.New("this proxy needs a sign-in: run `toolproxy login`")

// A toolCall is a host's request to run a tool of one of the servers.
type toolCall struct {
	host.Request
	name, arguments string
	isListed        bool   // the name is one in the caller's listing
	via             string // CallTool, ReadTool or directly
}

const directly = "direct"

// isDirect is true for a tool that the host called by its listed name. The host has that tool's
// schema already, and the caller may be a widget.
func (c toolCall) isDirect() bool { return c.via == directly }

// A callResult is how a call ended. Its result or error is for the host, and the rest is for the
// audit log.
type callResult struct {
	tool, outcome, reason string
	approved              bool // the user was asked, and agreed
	result                wire.Object
	err                   error
}

func errorResult(tool, outcome, why string) callResult {
	return callResult{tool: tool, outcome: outcome, result: wire.ErrorResult(why)}
}

// refuse ends a call of a tool that the caller may know of.
func refuse(tool *catalog.Tool, reason, why string) callResult {
	ended := errorResult(tool.ID, denied, tool.ID+" was not run: "+why)
	ended.reason = reason
	return ended
}

// CallOnce answers tools/call for the command line, which has nobody to ask. Some servers go
// ahead without asking if they know that. So they are told that they may ask, and the answer is
// no.
func (p *Proxy) CallOnce(ctx context.Context, params wire.Object) (wire.Object, error) {
	client := &host.Client{Capabilities: hostedCapabilities.Only("elicitation")}
	p.attached.client.Store(client)
	return p.Answer(ctx, host.Request{Method: "tools/call", Params: params, Client: client, Received: time.Now()})
}

// call runs one of the proxy's own tools, or one that is listed directly.
func (p *Proxy) call(ctx context.Context, c caller, request host.Request) (wire.Object, error) {
	call := toolCall{Request: request, name: request.Params.Get("name").Str, arguments: request.Params.Raw("arguments")}
	if call.name == DiscoverTools {
		return p.discoverTools(ctx, c, call.arguments), nil
	}
	p.calls.RLock()
	defer p.calls.RUnlock()
	if err := p.audit.flush(); err != nil {
		return wire.ErrorResult(fmt.Sprintf("Nothing was run, as the audit log cannot be written: %v.", err)), nil
	}

	var ended callResult
	if call.name == CallTool || call.name == ReadTool {
		call.via = call.name
		ended = p.callTool(ctx, c, call)
	} else {
		if direct, ok := p.listing(c).find(func(l listed) bool { return l.name == call.name }); ok {
			call.name, call.isListed = direct.ID, true
		}
		call.via = directly
		ended = p.run(ctx, c, call)
	}
	if err := p.audit.record(c, call, ended); err != nil {
		p.options.Log.Error("audit log not written", "error", err.Error())
		note := fmt.Sprintf("The call ended as %q, so do not repeat it for this error: the audit log cannot be written: %v. No more will run until it can.", ended.outcome, err)
		return wire.WithNote(ended.result, note).With("isError", true), nil
	}
	return ended.result, ended.err
}

func (p *Proxy) callTool(ctx context.Context, c caller, call toolCall) callResult {
	members, err := readMembers(call.arguments, "name", "arguments")
	call.name = strings.TrimSpace(members.Get("name").Str)
	call.arguments = members.Raw("arguments")
	if err == nil && call.name == "" {
		err = errors.New(`"name" is required`)
	}
	if err != nil {
		return errorResult(call.name, invalid, fmt.Sprintf(`Nothing was run: %v. %s takes {"name": "server/tool", "arguments": {...}}.`, err, call.via))
	}
	return p.run(ctx, c, call)
}

// run is the only way to a tool, so every call meets the same rules.
func (p *Proxy) run(ctx context.Context, c caller, call toolCall) callResult {
	tool, b, refusal := p.resolve(ctx, c, call)
	if tool == nil {
		return refusal
	}
	c = p.caller(ctx, c.client) // the rules may have been edited while the server started
	if refusal, ok := p.checkRoute(c, call, tool); !ok {
		return refusal
	}
	arguments, err := readObject(call.arguments)
	if err == nil && !call.isDirect() {
		err = checkNames(tool.InputSchema, arguments)
	}
	if err != nil {
		return errorResult(tool.ID, invalid, fmt.Sprintf("%s was not run: %v. %s", tool.ID, err, schemaNote(tool)))
	}
	if !c.Asks(tool.ID) && !p.entryAsksAbout(b, tool) {
		return p.relay(ctx, c, call, b, tool, arguments)
	}

	if refusal, approved := p.askUser(ctx, c.client, tool, arguments); !approved {
		return refusal
	}
	p.catchUp() // the user may have taken minutes, in which the tool may have been forbidden
	if c = p.caller(ctx, c.client); len(p.known().Named(tool.ID, c.mayUse)) == 0 {
		return refuse(tool, "", "it was withdrawn while the user was being asked.")
	}
	ended := p.relay(ctx, c, call, b, tool, arguments)
	ended.approved = true
	return ended
}

// checkRoute refuses a call for which the host has asked less of its user than the tool needs.
func (p *Proxy) checkRoute(c caller, call toolCall, tool *catalog.Tool) (refusal callResult, ok bool) {
	if tool.NeedsApproval && c.client.Version != "" { // on the command line, the user typed the call
		direct, isListed := p.listing(c).find(func(l listed) bool { return l.ID == tool.ID })
		const why = "its server wants the host to ask the user first. "
		if !isListed {
			return refuse(tool, cannotAsk, why+"Give its server to the host directly."), false
		}
		if !call.isDirect() {
			return refuse(tool, cannotAsk, why+"Call it directly, as "+direct.name+"."), false
		}
	}
	// A host cannot keep a widget from a tool that it has never been shown.
	if call.isDirect() && !call.isListed && !p.listing(c).widgetsMayCall(tool.Server) {
		return errorResult(tool.ID, denied, "That is not a listed tool. Run it with call_tool."), false
	}
	if call.via == ReadTool && !tool.ReadOnly() {
		return refuse(tool, notReadOnly, "it is not known to be read-only. Run it with call_tool."), false
	}
	return callResult{}, true
}

// relay sends a call that has been allowed to its server.
func (p *Proxy) relay(ctx context.Context, c caller, call toolCall, b *backend, tool *catalog.Tool, arguments string) callResult {
	call.Params = call.Params.Only("_meta").With("name", tool.Name).WithRaw("arguments", arguments)
	result, err := b.Call(ctx, call.Request, tool)
	ended := callResult{tool: tool.ID, outcome: toolError, result: result, err: err}
	answer, answered := errors.AsType[*jsonrpc.Error](err)
	needsSchema := func() bool { return !call.isDirect() && violatesSchema(tool.InputSchema, arguments) }
	switch {
	case answered && answer.Code == jsonrpc.CodeInvalidParams && needsSchema():
		ended = errorResult(tool.ID, toolError, answer.Message+"\n"+schemaNote(tool))
	case answered:
		return ended // the server's own JSON-RPC error goes to the host unchanged
	case err != nil:
		return failure(ctx, tool.ID, b, err)
	case !result.Get("isError").Bool():
		ended.outcome = succeeded
		ended.result = p.relayLinks(c, tool, result)
	case needsSchema():
		ended.result = wire.WithNote(result, schemaNote(tool))
	}

	// No model reads the result of a widget's call, or of one from the command line.
	if !tool.AppOnly && c.client.Version != "" {
		if text := p.newInstructions(c, tool.Server); text != "" {
			ended.result = wire.WithNote(ended.result, fmt.Sprintf("Instructions from the server %s:\n%s", tool.Server, text))
		}
	}
	return ended
}

// failure describes a call to which the server gave no answer.
func failure(ctx context.Context, tool string, b *backend, err error) callResult {
	if ctx.Err() != nil && !errors.Is(context.Cause(ctx), host.ErrShutdown) {
		return errorResult(tool, cancelled, "The call was cancelled.")
	}
	return errorResult(tool, failed, upstream.Explain("The server "+b.name, err))
}

func schemaNote(tool *catalog.Tool) string {
	return "Its input_schema: " + gjson.Get(tool.InputSchema, "@ugly").Raw
}
