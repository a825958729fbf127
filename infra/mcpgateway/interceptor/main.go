// Interceptor is the Lambda that a Gateway calls with each request. It adds the headers that its
// environment names. Nothing is logged: an event may hold a token.
//
// HEADERS is a JSON object of headers to set as they are.
//
// TOKEN_HEADER gets the user's token, for the server to verify again. The Gateway signs its own
// request to the Runtime, which takes up the Authorization header.
//
// SESSION_HEADER gets a session id, unless the client has one, so that the request goes to a warm
// microVM. Most clients take an id only from the reply to initialize, where the Gateway gives none.
// The id changes with RUNTIME_VERSION, because a microVM keeps the code and settings that it started
// with, and one that is in use never falls idle.
package main

import (
	"cmp"
	"encoding/json"
	"log"
	"maps"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/lambda"
)

type request struct {
	Headers map[string]string `json:"headers"`
	Body    json.RawMessage   `json:"body,omitempty"`
}

type event struct {
	MCP struct {
		Request request `json:"gatewayRequest"`
	} `json:"mcp"`
}

type reply struct {
	Version string `json:"interceptorOutputVersion"`
	MCP     struct {
		Request request `json:"transformedGatewayRequest"`
	} `json:"mcp"`
}

// An interceptor leaves out a header whose name is empty.
type interceptor struct {
	tokenHeader, sessionHeader, runtimeVersion string
	headers                                    map[string]string
}

func main() {
	i := interceptor{tokenHeader: os.Getenv("TOKEN_HEADER"), sessionHeader: os.Getenv("SESSION_HEADER"), runtimeVersion: os.Getenv("RUNTIME_VERSION")}
	if err := json.Unmarshal([]byte(cmp.Or(os.Getenv("HEADERS"), "{}")), &i.headers); err != nil {
		log.Fatalf("HEADERS: %v", err)
	}
	lambda.Start(func(in event) (reply, error) { return i.forward(in.MCP.Request, time.Now()), nil })
}

func (i interceptor) forward(in request, now time.Time) reply {
	out := reply{Version: "1.0"}
	out.MCP.Request = request{Headers: map[string]string{}, Body: in.Body}
	maps.Copy(out.MCP.Request.Headers, i.headers)

	var token string
	if i.tokenHeader != "" {
		// It is set even when there is no token. Otherwise the Gateway would pass on a value that the
		// client sent in it.
		token = bearerToken(in.header("Authorization"))
		out.MCP.Request.Headers[i.tokenHeader] = token
	}
	// A client would reject a reply that had another id than its own.
	if i.sessionHeader != "" && in.header(i.sessionHeader) == "" && in.header("Mcp-Protocol-Version") < firstWithoutSessions {
		out.MCP.Request.Headers[i.sessionHeader] = sessionID(i.runtimeVersion, token, now)
	}
	return out
}

func (r request) header(wanted string) string {
	for name, value := range r.Headers {
		if strings.EqualFold(name, wanted) {
			return value
		}
	}
	return ""
}

func bearerToken(authorization string) string {
	if words := strings.Fields(authorization); len(words) == 2 && strings.EqualFold(words[0], "Bearer") {
		return words[1]
	}
	return ""
}
