// Package connect relays a host on the developer's machine to the team's hosted proxy.
package connect

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"example.com/unicornrentals/internal/loopback"
	"example.com/unicornrentals/toolproxy/internal/catalog"
	"example.com/unicornrentals/toolproxy/internal/config"
	"example.com/unicornrentals/toolproxy/internal/host"
	"example.com/unicornrentals/toolproxy/internal/proxy"
	"example.com/unicornrentals/toolproxy/internal/upstream"
	"example.com/unicornrentals/toolproxy/internal/wire"
)

const (
	gatewaySeparator = "___"
	listWait         = 20 * time.Second
)

// A Relay is a [host.Backend] that shows the hosted proxy as if it were local.
type Relay struct {
	remote *upstream.Server
	client atomic.Pointer[host.Client]
	vm     microVM
	life   context.Context
	end    context.CancelFunc

	mu     sync.Mutex
	tools  []*catalog.Tool // nil until a toolproxy has listed them
	prefix string          // that the gateway puts before their names
}

// New returns a relay to the proxy, or its gateway, at url. It connects when first used.
func New(url string, transport http.RoundTripper) (*Relay, error) {
	if err := loopback.RequireHTTPS(url); err != nil {
		return nil, fmt.Errorf("the proxy's address %w, since your token goes there", err)
	}
	r := &Relay{}
	r.life, r.end = context.WithCancel(context.Background())
	r.remote = upstream.New(&config.Server{Launch: config.Launch{URL: url}, Timeouts: config.DefaultTimeouts()}, upstream.Options{
		Transport: func(config.Launch) http.RoundTripper { return transport },
		Host:      r.client.Load,
		OnListed:  r.setTools,
	})
	return r, nil
}

// Close ends the session.
func (r *Relay) Close() {
	r.end()
	r.remote.Close()
}

// Attach implements [host.Backend].
func (r *Relay) Attach(client *host.Client) { r.client.Store(client) }

// RootsChanged implements [host.Backend]. A hosted proxy keeps no roots.
func (*Relay) RootsChanged() {}

// setTools keeps the proxy's tools from a list that may also have the gateway's own, and those
// of its other targets.
func (r *Relay) setTools(entry catalog.Entry) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tools = nil
	all := entry.Tools("")
	for _, tool := range all {
		prefix, found := strings.CutSuffix(tool.Name, proxy.DiscoverTools)
		if found && (prefix == "" || strings.HasSuffix(prefix, gatewaySeparator)) {
			r.prefix = prefix
			r.tools = catalog.Keep(all, func(t *catalog.Tool) bool { return strings.HasPrefix(t.Name, prefix) })
			return
		}
	}
}

func (r *Relay) connect(ctx context.Context, client *host.Client) (tools []*catalog.Tool, prefix string, err error) {
	if err := r.remote.Start(ctx, client); err != nil {
		return nil, "", err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.tools == nil {
		return nil, "", &upstream.NotRunError{Reason: errors.New("the server at that address is not a toolproxy")}
	}
	return r.tools, r.prefix, nil
}

// listKeys has the member that holds each list's items, other than tools.
var listKeys = map[string]string{"prompts/list": "prompts", "resources/list": "resources", "resources/templates/list": "resourceTemplates"}

// Answer implements [host.Backend].
func (r *Relay) Answer(ctx context.Context, request host.Request) (wire.Object, error) {
	switch key, isList := listKeys[request.Method]; {
	case request.Method == "tools/list":
		return wire.Object{}.WithRaw("tools", wire.Array(r.definitions(ctx, request.Client))), nil
	case request.Method == "tools/call":
		result, err := r.call(ctx, request)
		if isOutdated(result) {
			r.leaveMicroVM()
			result, err = r.call(ctx, request)
		}
		if _, answered := errors.AsType[*jsonrpc.Error](err); err != nil && !answered {
			return wire.ErrorResult(upstream.Explain("The team's proxy", err)), nil
		}
		return result, err
	case isList:
		ctx, cancel := context.WithTimeout(ctx, listWait)
		defer cancel()
		// What a gateway lists belongs to its other targets. A failure is left for a call to report,
		// since a host may give up on a server whose list fails.
		if _, prefix, err := r.connect(ctx, request.Client); err != nil || prefix != "" {
			return wire.Object{}.WithRaw(key, "[]"), nil
		}
	}
	return r.remote.Send(ctx, request)
}

// definitions returns the proxy's own tools even when the proxy cannot be reached. A host would hide a
// failed list from the user, whereas the result of a call can say what to do.
func (r *Relay) definitions(ctx context.Context, client *host.Client) []string {
	ctx, cancel := context.WithTimeout(ctx, listWait)
	defer cancel()
	tools, prefix, err := r.connect(ctx, client)
	if err != nil {
		return proxy.OwnTools(proxy.AskForServers)
	}
	definitions := make([]string, len(tools))
	for i, tool := range tools {
		definition := wire.ParseObject(tool.JSON).With("name", strings.TrimPrefix(tool.Name, prefix))
		// The gateway has one list for all users, so that list cannot name this user's servers.
		if opening, generic := strings.CutSuffix(tool.Description(), proxy.AskForServers); generic {
			definition = definition.With("description", opening+cmp.Or(r.describeProxy(ctx, prefix).Notice, proxy.AskForServers))
		}
		definitions[i] = definition.String()
	}
	return definitions
}

// describeProxy returns the answer to an empty query, which is empty too if there is none.
func (r *Relay) describeProxy(ctx context.Context, prefix string) proxy.Answer {
	params := wire.Object{}.With("name", prefix+proxy.DiscoverTools).With("arguments", map[string]string{"query": ""})
	result, _ := r.remote.Send(ctx, host.Request{Method: "tools/call", Params: params, Client: &host.Client{}})
	var answer proxy.Answer
	_ = json.Unmarshal([]byte(result.Get("content").Get("0.text").Str), &answer)
	return answer
}

// call passes a call on, under the gateway's name for the tool.
func (r *Relay) call(ctx context.Context, request host.Request) (wire.Object, error) {
	tools, prefix, err := r.connect(ctx, request.Client)
	if err != nil {
		return nil, err
	}
	name := request.Params.Get("name").Str
	request.Params = request.Params.With("name", prefix+name)
	if name == proxy.DiscoverTools {
		return r.remote.Send(ctx, request) // it neither leaves state nor depends on any
	}
	tool := &catalog.Tool{}
	if i := slices.IndexFunc(tools, func(t *catalog.Tool) bool { return t.Name == prefix+name }); i >= 0 {
		tool = tools[i]
	}
	if prefix != "" {
		r.watchMicroVM(ctx, prefix)
	}
	return r.remote.Call(ctx, request, tool)
}
