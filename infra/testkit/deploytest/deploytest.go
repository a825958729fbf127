// Package deploytest stands in for the AWS account that a deploy works on, and for the sites that it
// calls. moto provides STS, SSM, Secrets Manager, DynamoDB, EC2, Route 53 and WAF. This package
// imitates the CDK CLI, CloudFormation, AgentCore, Cognito, ECR, Service Quotas and X-Ray.
package deploytest

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/unicornrentals/infra/driver"
	"example.com/unicornrentals/internal/testkit/cognitotest"
	"example.com/unicornrentals/internal/testkit/testenv"
)

// An Account starts empty. Its fields may be used while no deploy is running.
type Account struct {
	// Moto is for a test's own calls, which are not among the Operations.
	Moto aws.Config
	// Cognito holds the user pools.
	Cognito *cognitotest.Service
	// Registry is the host of its image registry, which demands ECR's token.
	Registry string
	// Create plays CloudFormation for one stack, and returns its outputs. The default is [Account.CreateApp].
	Create func(Change) (driver.Outputs, error)
	// Fail, if set, picks the operations to refuse, from names such as
	// "PutParameter", "cdk bootstrap REGION", "cdk deploy STACK", "pull", "push" and "tools/call".
	Fail func(operation string) bool

	Stacks     map[string]*Stack
	Operations []string // in order, refused ones too
	// Answer is what the operator types, or "--yes". Output is that of the last run.
	Answer, Output string

	// Runtime and Target are the statuses that they are about to report. The last one stays.
	Runtime, Target []string
	// SyncResult is the status in which a synchronisation ends.
	SyncResult string
	// RuntimeQuota is the most Runtimes that the Region may have, and Runtimes the number it has.
	RuntimeQuota, Runtimes int
	// TraceDestination is "CloudWatchLogs" while Transaction Search is on.
	TraceDestination string

	// SignInURLs gives some stacks another Gateway URL than [SignInURL].
	SignInURLs map[string]string
	// Web is the address at which every https site is played.
	Web string
	// OpenAIList is what OpenAI publishes.
	OpenAIList string
	// Tools answers for any deployed Gateway, once its firewall has let a request through.
	Tools *mcp.Server
	// FirewallLag is how many more requests the firewall blocks although they have a pass.
	FirewallLag int

	t            *testing.T
	mu           sync.Mutex
	images       http.Handler
	bootstrapped map[string]bool // by Region
	syncs        int
}

// Start empties moto. Until the test ends, it points the AWS SDK, npx and net/http at a new Account.
func Start(t *testing.T, moto string) *Account {
	t.Helper()
	testenv.Tool(t, "node")
	testenv.Must(http.Post(moto+"/moto-api/reset", "", nil)).Body.Close() //nolint:bodyclose // it is closed on this line
	a := &Account{
		Moto:   testenv.Must(config.LoadDefaultConfig(t.Context(), config.WithBaseEndpoint(moto))),
		Stacks: map[string]*Stack{}, Runtime: []string{"READY"}, Target: []string{"READY"}, SyncResult: "READY",
		RuntimeQuota: 1000, TraceDestination: "CloudWatchLogs",
		t: t, images: registry.New(registry.Logger(log.New(io.Discard, "", 0))), bootstrapped: map[string]bool{},
	}
	a.Create = a.CreateApp
	a.Cognito = cognitotest.Start(t)
	toMoto := testenv.Proxy(moto)

	server := httptest.NewServer(a.serve(func(w http.ResponseWriter, r *http.Request, body string) {
		operation, handler := a.route(r, body)
		switch {
		case a.Do(operation) != nil:
			w.Header().Set("X-Amzn-Errortype", "AccessDeniedException")
			http.Error(w, `{"message": "injected failure"}`, http.StatusForbidden)
		case handler != nil:
			handler(w, r)
		default:
			toMoto.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	a.Registry = strings.TrimPrefix(server.URL, "http://")
	t.Setenv("AWS_ENDPOINT_URL", server.URL)
	a.startWeb()

	bin := t.TempDir()
	host, port, _ := strings.Cut(a.Registry, ":")
	testenv.Must(0, os.WriteFile(filepath.Join(bin, "npx"), fmt.Appendf(nil, npx, host, port), 0o755))
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	return a
}

// serve answers one request at a time.
func (a *Account) serve(answer func(w http.ResponseWriter, r *http.Request, body string)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		a.mu.Lock()
		defer a.mu.Unlock()
		answer(w, r, string(body))
	}
}

// route names a request's operation, and gives its handler unless that is moto.
func (a *Account) route(r *http.Request, body string) (string, http.HandlerFunc) {
	form, _ := url.ParseQuery(body)
	_, target, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
	switch path := r.URL.Path; {
	case path == "/npx":
		return a.cdk(r.URL.Query().Get("region"), strings.Split(body, "\n"))
	case strings.HasPrefix(path, "/v2/") && strings.Contains(path, "/manifests/") && r.Method == http.MethodGet:
		return "pull", requireLogin(a.images)
	case strings.HasPrefix(path, "/v2/"):
		return "push", requireLogin(a.images)
	case target == "GetAuthorizationToken":
		return target, a.registryToken()
	case strings.HasPrefix(path, "/gateways"), strings.HasPrefix(path, "/runtimes"):
		return a.agentCore(path)
	case strings.HasPrefix(r.Header.Get("X-Amz-Target"), cognitotest.APIPrefix):
		return target, a.Cognito.ServeHTTP
	case target == "GetServiceQuota":
		return target, reply(`{"Quota": {"Value": %d}}`, a.RuntimeQuota)
	case path == "/GetTraceSegmentDestination":
		return path[1:], reply(`{"Destination": %q, "Status": "ACTIVE"}`, a.TraceDestination)
	case strings.HasSuffix(path, "/rrset"):
		return "ListResourceRecordSets", nil
	case strings.Contains(path, "/hostedzone/"):
		return "GetHostedZone", nil
	case form.Has("StackName"):
		return form.Get("Action") + " " + form.Get("StackName"), a.cloudFormation(regionOf(r), form)
	case strings.Contains(body, "/cdk-bootstrap/") && a.bootstrapped[regionOf(r)]:
		return target, reply(`{"Parameter": {"Value": "34"}}`)
	default:
		return cmp.Or(target, form.Get("Action")), nil
	}
}

// regionOf reads the Region from a request's signature: Credential=KEY/DATE/REGION/SERVICE/aws4_request.
func regionOf(r *http.Request) string { return strings.Split(r.Header.Get("Authorization"), "/")[2] }

func reply(format string, args ...any) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, format, args...) }
}
