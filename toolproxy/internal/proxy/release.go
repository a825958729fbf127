package proxy

import (
	"context"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"example.com/unicornrentals/internal/rpcerror"
	"example.com/unicornrentals/toolproxy/internal/wire"
)

// On AgentCore, a session keeps its microVM for up to eight hours, and that keeps the rules that it
// started with. So the gateway names the current release in each request, and a proxy of any other
// release serves nobody.

// ReleaseHeader names the release that is deployed. A client cannot choose it, as the gateway's
// interceptor replaces whatever the client has sent.
const ReleaseHeader = "X-Amzn-Bedrock-AgentCore-Runtime-Custom-Release"

// Outdated is the answer of a proxy whose release has been replaced. Package connect knows it by its
// words, since a gateway may drop the other parts of a result.
const Outdated = "Nothing was run, as the team's proxy has been updated since this session began. " +
	"The user must reconnect to it. If they just have, the update is still under way: try again in a minute."

type outdatedKey struct{}

// CheckRelease returns the context in which a proxy of the given release is to answer a request.
func CheckRelease(ctx context.Context, release string, header http.Header) context.Context {
	// The gateway's own requests, for the list of tools, do not pass its interceptor.
	if current := header.Get(ReleaseHeader); release == "" || current == "" || current == release {
		return ctx
	}
	return context.WithValue(ctx, outdatedKey{}, true)
}

func isOutdated(ctx context.Context) bool { return ctx.Value(outdatedKey{}) != nil }

func refuseOutdated(method string) (wire.Object, error) {
	if method == "tools/call" {
		return wire.ErrorResult(Outdated), nil
	}
	return nil, rpcerror.New(jsonrpc.CodeInvalidRequest, "%s", Outdated)
}
