// Package gatewaytest stands in for an AgentCore Gateway whose one target is an
// MCP server on AgentCore Runtime.
//
// It follows AWS's documentation, and where that is silent it assumes the worst:
// the _meta of requests and results is dropped. A server that works behind it
// relies on nothing that the real Gateway may withhold.
package gatewaytest

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	lastWithHandshake = "2025-11-25"
	versionHeader     = "Mcp-Protocol-Version"
	sessionHeader     = "Mcp-Session-Id"
	maxPayload        = 6 << 20
)

// codeBlocked is the JSON-RPC error for a request that the firewall has blocked.
const codeBlocked = -32002

// Options mirror the settings of a Gateway and its target.
type Options struct {
	// Addr is where to listen, by default a free loopback port. Set it when the
	// URL, "http://" + Addr + "/mcp", must be known first, to serve as an audience.
	Addr string
	// TargetName goes before each tool's name, with three underscores. It defaults to "target".
	TargetName string
	// Instructions replace the server's own, which clients never see.
	Instructions string
	// Versions are the MCP versions accepted, by default all four that a Gateway knows.
	Versions []string
	// AllowedHeaders are the request headers listed on both the target and the
	// Runtime. No other reaches the server, from the client or the interceptor.
	// With Mcp-Session-Id among them, requests that have the same id share a microVM.
	AllowedHeaders []string
	// AllowedResponseHeaders are the server's headers that reach the client. They never do so
	// on the reply to initialize, which the Gateway writes itself.
	AllowedResponseHeaders []string
	// Firewall is the web ACL. It reports whether a request may go on. Nil admits all.
	Firewall func(*http.Request) bool
	// Authorizer is the CUSTOM_JWT authorizer. Nil admits everyone.
	Authorizer *Authorizer
	// PublicOrigin is the DomainOverride, with its scheme: what the Authorizer's challenge and
	// metadata name in place of the Gateway's own origin.
	PublicOrigin string
	// Interceptor is a REQUEST interceptor with PassRequestHeaders: it takes the
	// Lambda's event and returns the Lambda's reply, both as JSON.
	Interceptor func(ctx context.Context, event []byte) ([]byte, error)
	// Streaming relays the notifications that the server sends during a call.
	Streaming bool
	// Sessions gives each client a session id that it must send back, and the
	// server one id for that whole session. It applies up to MCP 2025-11-25.
	Sessions bool
}

// A Gateway serves until its test ends.
type Gateway struct {
	URL string // the MCP endpoint

	opts      Options
	serverURL string
	client    *http.Client
	catalogue atomic.Pointer[catalogue]
	sessions  sync.Map // id → *session
	microVMs  microVMs
}

// Start creates a Gateway in front of the MCP endpoint at serverURL. Like a
// deploy, it fails the test if the server cannot be listed with no user.
func Start(t testing.TB, serverURL string, opts *Options) *Gateway {
	t.Helper()
	g := &Gateway{opts: *cmp.Or(opts, &Options{}), serverURL: serverURL, client: &http.Client{Transport: &http.Transport{}}}
	t.Cleanup(g.client.CloseIdleConnections)
	g.opts.TargetName = cmp.Or(g.opts.TargetName, "target")
	if g.opts.Versions == nil {
		g.opts.Versions = []string{"2026-07-28", lastWithHandshake, "2025-06-18", "2025-03-26"}
	}
	if i := slices.IndexFunc(g.opts.AllowedHeaders, barred); i >= 0 {
		t.Fatalf("a Gateway target cannot allow the header %s", g.opts.AllowedHeaders[i])
	}
	if g.opts.Sessions && hasHeader(slices.Concat(g.opts.AllowedHeaders, g.opts.AllowedResponseHeaders), sessionHeader) {
		t.Fatalf("a Gateway that has sessions of its own cannot pass %s", sessionHeader)
	}
	if err := g.Synchronize(t.Context()); err != nil {
		t.Fatal(err)
	}

	listener, err := net.Listen("tcp", cmp.Or(g.opts.Addr, "127.0.0.1:0"))
	if err != nil {
		t.Fatal(err)
	}
	origin := "http://" + listener.Addr().String()
	g.URL = origin + "/mcp"
	mux := http.NewServeMux()
	mux.HandleFunc("POST /mcp", g.post)
	mux.HandleFunc("DELETE /mcp", g.endSession)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: mux}}
	if g.opts.Authorizer != nil {
		server.Config.Handler = g.opts.Authorizer.guard(t, cmp.Or(g.opts.PublicOrigin, origin), mux)
	}
	if g.opts.Firewall != nil {
		server.Config.Handler = g.behindFirewall(server.Config.Handler)
	}
	server.Start()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return g
}

func (g *Gateway) behindFirewall(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !g.opts.Firewall(r) {
			blocked := &exchange{w: w}
			blocked.fail(http.StatusForbidden, codeBlocked, "Request blocked")
			return
		}
		next.ServeHTTP(w, r)
	}
}

func (g *Gateway) post(w http.ResponseWriter, r *http.Request) {
	x := &exchange{w: w, r: r, version: cmp.Or(r.Header.Get(versionHeader), "2025-03-26")}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxPayload))
	if err != nil {
		x.fail(http.StatusRequestEntityTooLarge, jsonrpc.CodeInvalidRequest, "Payload too large")
		return
	}
	if json.Unmarshal(body, &x.request) != nil {
		x.fail(http.StatusBadRequest, jsonrpc.CodeParseError, "Parse error")
		return
	}
	if g.opts.Interceptor != nil && !g.intercept(x, body) {
		return
	}
	if x.request.Method == "initialize" {
		g.initialize(x)
		return
	}
	if !slices.Contains(g.opts.Versions, x.version) {
		x.reply(http.StatusBadRequest, message{Error: &jsonrpc.Error{
			Code:    mcp.CodeUnsupportedProtocolVersion,
			Message: "Unsupported protocol version",
			Data:    encode(mcp.UnsupportedProtocolVersionData{Supported: g.opts.Versions, Requested: x.version}),
		}})
		return
	}
	if g.joinSession(x) {
		g.answer(x)
	}
}

var (
	identity     = mcp.Implementation{Name: "agentcore-gateway", Version: "1.0.0"}
	capabilities = json.RawMessage(`{"tools": {}, "prompts": {}, "resources": {}}`)
)

func (g *Gateway) initialize(x *exchange) {
	version := text(x.request.Params["protocolVersion"])
	offered := slices.DeleteFunc(slices.Clone(g.opts.Versions), func(v string) bool { return v > lastWithHandshake })
	if len(offered) == 0 {
		x.fail(http.StatusBadRequest, mcp.CodeUnsupportedProtocolVersion, "Unsupported protocol version")
		return
	}
	if !slices.Contains(offered, version) {
		version = slices.Max(offered)
	}
	g.beginSession(x)
	x.reply(http.StatusOK, message{Result: object{
		"protocolVersion": encode(version),
		"serverInfo":      encode(identity),
		"capabilities":    capabilities,
		"instructions":    encode(g.opts.Instructions),
	}})
}

func (g *Gateway) answer(x *exchange) {
	listed := g.catalogue.Load()
	switch method := x.request.Method; {
	case x.request.ID == nil:
		x.w.WriteHeader(http.StatusAccepted)
	case method == "ping":
		x.reply(http.StatusOK, message{Result: object{}})
	case method == "server/discover" && x.version > lastWithHandshake:
		x.replyCacheable(object{
			"_meta":             encode(map[string]any{mcp.MetaKeyServerInfo: identity}),
			"supportedVersions": encode(g.opts.Versions),
			"capabilities":      capabilities,
			"instructions":      encode(g.opts.Instructions),
		})
	case listFields[method] != "":
		x.replyCacheable(object{listFields[method]: encode(listed.items[method])})
	case method == "tools/call", method == "prompts/get":
		name := text(x.request.Params["name"])
		if !listed.has(method, name) {
			x.fail(http.StatusOK, jsonrpc.CodeInvalidParams, "Unknown tool or prompt: "+name)
			return
		}
		x.request.Params["name"] = encode(strings.TrimPrefix(name, g.prefix()))
		g.forward(x)
	case method == "resources/read":
		g.forward(x)
	default:
		x.fail(http.StatusOK, jsonrpc.CodeMethodNotFound, "Method not found")
	}
}

// forward relays a request to the server, and its answer back, without their _meta.
func (g *Gateway) forward(x *exchange) {
	var meta object
	_ = json.Unmarshal(x.request.Params["_meta"], &meta)
	delete(x.request.Params, "_meta")
	maps.DeleteFunc(meta, func(key string, _ json.RawMessage) bool {
		needed := strings.HasPrefix(key, "io.modelcontextprotocol/") || key == "progressToken" && g.opts.Streaming
		return !needed
	})
	if len(meta) > 0 {
		x.request.Params["_meta"] = encode(meta)
	}

	link := &link{gateway: g, session: x.session, version: x.version, header: http.Header{}, replyHeader: x.w.Header()}
	for _, name := range g.opts.AllowedHeaders {
		if value := x.r.Header.Get(name); value != "" {
			link.header.Set(name, value)
		}
	}
	if g.opts.Streaming {
		link.notify = x.stream
	}
	status, response := link.call(x.r.Context(), x.request)
	delete(response.Result, "_meta")
	x.reply(status, response)
}
