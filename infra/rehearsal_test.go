package main

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/wafv2"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/unicornrentals/businesslambda/dynamostore"
	"example.com/unicornrentals/businesslambda/fleetfile"
	"example.com/unicornrentals/businesslambda/rental"
	"example.com/unicornrentals/infra/allowlist"
	"example.com/unicornrentals/infra/testkit/cfntest"
	"example.com/unicornrentals/infra/testkit/stagetest"
	"example.com/unicornrentals/internal/testkit/awstest"
	"example.com/unicornrentals/internal/testkit/journey"
	"example.com/unicornrentals/internal/testkit/oidctest"
	"example.com/unicornrentals/internal/testkit/testenv"
	"example.com/unicornrentals/mcpapp/check"
)

// TestRehearsal runs what would ship, wired from the templates.
func TestRehearsal(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("what ships runs only on Linux")
	}
	moto := awstest.Moto(t)
	t.Run("guest", func(t *testing.T) { rehearse(t, guest, moto, "") })
	t.Run("Cognito and a domain", func(t *testing.T) { rehearseCompany(t, moto) })
	t.Run("sign-in and guardrail, on arm64", func(t *testing.T) { rehearse(t, shipped, moto, testenv.Tool(t, "qemu-aarch64")) })
}

type rehearsal struct {
	*stagetest.Stage
	t         *testing.T
	moto      string
	provider  *oidctest.Provider
	serverURL string
	endpoint  journey.Endpoint
}

const (
	user     = "alice-subject"
	failures = "FailedToolCallsFilter"
)

func rehearse(t *testing.T, v cfntest.Variant, moto, emulator string) {
	addr := testenv.FreeAddr(t)
	r := rehearsal{t: t, moto: moto, provider: oidctest.Start(t, nil)}
	r.Stage = stagetest.New(t, v.Load(t), moto, emulator)
	r.Actual[issuer], r.Actual[audience] = r.provider.Issuer, "http://"+addr+"/mcp"
	r.createTable()
	r.refreshAllowlist()
	r.StartLambda(r.One(t, "Lambda::Function", "Service"))
	r.serverURL = r.StartServer()
	r.endpoint = journey.Endpoint{
		URL:         r.StartGateway(addr, r.serverURL),
		ToolPrefix:  r.One(t, "BedrockAgentCore::GatewayTarget").Text("Name") + "___",
		NoStateless: true,
	}
	if v := r.One(t, "BedrockAgentCore::Gateway").Text("AuthorizerType"); v != "NONE" {
		r.endpoint.Token = r.provider.Token(user, r.endpoint.URL, oidctest.Claims{"scope": "rent"})
	}

	before := r.Gateway.MicroVMs()
	journey.Run(t, r.endpoint)
	// Guests share one, and the time to move on may come during the test. Signed-in, one user has one.
	if started := r.Gateway.MicroVMs() - before; started != 1 && (started != 2 || r.endpoint.Token != "") {
		t.Errorf("two conversations started %d microVMs", started)
	}
	if report := check.Run(t.Context(), r.endpoint.URL, &check.Options{Token: r.endpoint.Token}); !report.OK() {
		t.Errorf("unicorn check:\n%s", report)
	}
	t.Run("widgets and pictures are where results say", r.checkWidgets)
	if len(r.All("Bedrock::Guardrail")) > 0 {
		t.Run("the guardrail screens a call", r.checkGuardrail)
	}
	if r.Counted(t, failures) > 0 {
		t.Errorf("a healthy run would raise the alarm:\n%s", r.Logs["server"])
	}
	if r.endpoint.Token != "" {
		t.Run("only a good token runs a tool, and a bad one past the Gateway reaches the alarm", func(t *testing.T) {
			r.Raises(t, failures, func() { r.checkTokens(t) })
		})
	}
	t.Run("one call can be followed, and no log holds a secret", r.checkLogs)
	t.Run("each grant that the programs have was needed", r.checkGrantsUsed)
	t.Run("a failed call reaches the alarm", r.checkAlarm)
}

func (r rehearsal) createTable() {
	table, client := r.One(r.t, "DynamoDB::Table"), awstest.DynamoDB(r.t, r.moto)
	definition := &dynamodb.CreateTableInput{TableName: new(rand.Text())}
	table.Decode(r.t, "", definition)
	testenv.Must(client.CreateTable(r.t.Context(), definition))
	testenv.Must(rental.NewService(dynamostore.New(client, *definition.TableName), time.Now).Seed(r.t.Context(), fleetfile.Starter()))
	r.Actual[table.Ref()] = *definition.TableName
}

func (r rehearsal) refreshAllowlist() {
	list := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"prefixes": [{"ipv4Prefix": "198.51.100.0/28"}]}`)
	}))
	defer list.Close()
	refresher := r.One(r.t, "Lambda::Function", "Refresher")
	if refresher.Text("Environment.Variables.LIST_URL") != allowlist.OpenAIList {
		r.t.Fatal("the refresher would read a list that has no stand-in")
	}
	r.Actual[allowlist.OpenAIList] = list.URL

	ctx, set := r.t.Context(), r.One(r.t, "WAFv2::IPSet", "OpenAI")
	waf := wafv2.NewFromConfig(testenv.Must(config.LoadDefaultConfig(ctx, config.WithBaseEndpoint(r.moto))))
	var definition wafv2.CreateIPSetInput
	set.Decode(r.t, "", &definition)
	definition.Name = new(rand.Text())
	id := testenv.Must(waf.CreateIPSet(ctx, &definition)).Summary.Id
	r.Actual[set.Ref()] = fmt.Sprintf("%s|%s|%s", *definition.Name, *id, definition.Scope)

	r.StartLambda(refresher)
	reply := testenv.Must(stagetest.LambdaClient(r.t, r.Lambdas[refresher.ID]).Invoke(ctx, &lambda.InvokeInput{FunctionName: new("function"), Payload: []byte("{}")}))
	filled := testenv.Must(waf.GetIPSet(ctx, &wafv2.GetIPSetInput{Name: definition.Name, Id: id, Scope: definition.Scope}))
	if !slices.Equal(filled.IPSet.Addresses, []string{"198.51.100.0/28"}) {
		r.t.Errorf("the refresher said %s, and left %v", reply.Payload, filled.IPSet.Addresses)
	}
}

// post calls list_unicorns in plain HTTP, and returns the status.
func post(t *testing.T, url, prefix string, header http.Header) int {
	body := `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "` + prefix + `list_unicorns", "arguments": {}}}`
	request := testenv.Must(http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body)))
	request.Header = header
	header.Set("Content-Type", "application/json")
	header.Set("Accept", "application/json, text/event-stream")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}

func (r rehearsal) tokenHeader() string {
	return r.One(r.t, "BedrockAgentCore::GatewayTarget").Text("MetadataConfiguration.AllowedRequestHeaders.0")
}

func (r rehearsal) checkTokens(t *testing.T) {
	bad := r.provider.BadTokens(user, r.endpoint.URL)
	bad["none"] = ""
	for fault, token := range bad {
		// The forwarding header is no way past the Gateway, and the server trusts no gateway.
		atGateway := post(t, r.endpoint.URL, r.endpoint.ToolPrefix, http.Header{"Authorization": {"Bearer " + token}, r.tokenHeader(): {r.endpoint.Token}})
		atServer := post(t, r.serverURL, "", http.Header{r.tokenHeader(): {token}})
		if atGateway != http.StatusUnauthorized || atServer != http.StatusUnauthorized {
			t.Errorf("%s: the Gateway said %d and the server %d", fault, atGateway, atServer)
		}
	}

	customer := func(token string) *journey.Customer {
		endpoint := r.endpoint
		endpoint.Token = token
		return &journey.Customer{Client: journey.Connect(t, endpoint, "2025-11-25"), Read: journey.Structured, ToolPrefix: endpoint.ToolPrefix}
	}
	scope := oidctest.Claims{"scope": "rent"}
	bob, carol := customer(r.provider.Token("bob", r.endpoint.URL, scope)), customer(r.provider.Token("carol", r.endpoint.URL, scope))
	bob.Call(t, "book_unicorn", journey.Args{"unicorn_id": "Prism"})
	if seen := carol.Call(t, "view_bookings", nil).Bookings; len(seen) > 0 {
		t.Errorf("another user sees %v", seen)
	}
	bob.Call(t, "return_unicorn", nil)
}

func (r rehearsal) list(t *testing.T, arguments journey.Args) *mcp.CallToolResult {
	params := &mcp.CallToolParams{Name: r.endpoint.ToolPrefix + "list_unicorns", Arguments: arguments}
	return testenv.Must(journey.Connect(t, r.endpoint, "2025-11-25").CallTool(t.Context(), params))
}

func (r rehearsal) checkWidgets(t *testing.T) {
	page := testenv.Must(journey.Connect(t, r.endpoint, "2025-11-25").ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "ui://widget/unicorn-list"}))
	if !strings.Contains(page.Contents[0].Text, `content="`+r.endpoint.ToolPrefix+`"`) {
		t.Error("the widget does not know the Gateway's prefix")
	}
	origin := r.Resolve("https://" + r.One(t, "CloudFront::Distribution").Attr("DomainName"))
	uploaded := r.Asset(r.One(t, "Custom::CDKBucketDeployment").Text("SourceObjectKeys"))
	for _, unicorn := range r.list(t, nil).StructuredContent.(map[string]any)["unicorns"].([]any) {
		url := unicorn.(map[string]any)["image_url"].(string)
		if _, err := os.Stat(filepath.Join(uploaded, path.Base(url))); err != nil || url != origin+"/"+path.Base(url) {
			t.Errorf("%s is not a picture at %s: %v", url, origin, err)
		}
	}
}

func (r rehearsal) checkGuardrail(t *testing.T) {
	result := r.list(t, journey.Args{"unicorn_type": "someone@example.com"})
	if text := result.Content[0].(*mcp.TextContent).Text; !result.IsError || !strings.Contains(text, "content policy") {
		t.Errorf("got %s", text)
	}
}

func (r rehearsal) checkLogs(t *testing.T) {
	const trace = "Root=1-67891233-abcdef012345678912345678;Sampled=1"
	header := http.Header{"X-Amzn-Trace-Id": {trace}}
	if r.endpoint.Token != "" {
		header.Set(r.tokenHeader(), r.endpoint.Token)
	}
	post(t, r.serverURL, "", header)
	if !r.Traced(trace) {
		t.Error("the trace did not reach the Lambda")
	}

	id := regexp.MustCompile(`"outcome":"ok".*"request_id":"([^"]+)"`).FindStringSubmatch(r.Logs["server"].String())
	if service := r.Logs[r.One(t, "Lambda::Function", "Service").ID].String(); id == nil || !strings.Contains(service, id[1]) {
		t.Errorf("the Lambda's log lacks the request id in %q", id)
	}
	for name, log := range r.Logs {
		if secret := regexp.MustCompile(`rk_\w+|eyJ[\w-]+\.|` + user).FindString(log.String()); secret != "" {
			t.Errorf("the log of %s holds %s", name, secret)
		}
	}
}

func (r rehearsal) checkGrantsUsed(t *testing.T) {
	platforms := regexp.MustCompile(`^(logs|xray|ecr|bedrock-agentcore):`) // used by AWS on the programs' behalf
	for _, role := range []string{"Service", "Refresher", "RuntimeRole", "GatewayRole"} {
		for _, grant := range r.Grants(t, r.One(t, "IAM::Role", role)) {
			if !r.Used(grant) && !platforms.MatchString(grant) {
				t.Errorf("%s never used %s", role, grant)
			}
		}
	}
}

func (r rehearsal) checkAlarm(t *testing.T) {
	testenv.Must(awstest.DynamoDB(t, r.moto).DeleteTable(t.Context(), &dynamodb.DeleteTableInput{TableName: new(r.Actual[r.One(t, "DynamoDB::Table").Ref()])}))
	r.Raises(t, failures, func() { r.list(t, nil) })
}
