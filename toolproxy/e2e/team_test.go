package e2e

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"example.com/unicornrentals/internal/testkit/awstest"
	"example.com/unicornrentals/internal/testkit/gatewaytest"
	"example.com/unicornrentals/internal/testkit/oidctest"
	"example.com/unicornrentals/internal/testkit/testenv"
	"example.com/unicornrentals/mcpapp"
	"example.com/unicornrentals/toolproxy/internal/proxy"
)

// A team has a provider, and a hosted proxy behind a gateway.
type team struct {
	t        *testing.T
	provider *oidctest.Provider
	port     string // of the callback
	proxy    hosted
	gateway  *gatewaytest.Gateway
	release  atomic.Pointer[release]
}

func newTeam(t *testing.T, options oidctest.Options) *team {
	// A port that is chosen now may be taken by the time of a login, so login picks its own where the
	// provider allows that. Cognito does not.
	port := "0"
	if options.Cognito {
		_, port, _ = net.SplitHostPort(testenv.FreeAddr(t))
	}
	callbacks := []string{"http://localhost:" + port + "/callback"}
	options.Clients = map[string][]string{"cli": callbacks, "another": callbacks}
	options.Groups = map[string][]string{"ann": {"ops"}, "bob": {"sales"}}
	return &team{t: t, provider: oidctest.Start(t, &options), port: port}
}

// deploy starts a proxy, to which new sessions go. Earlier sessions stay with theirs, as with a microVM.
func (m *team) deploy(cloud *setup) {
	cloud.run(true, "index")
	current := &release{id: rand.Text()}
	var address string
	address, m.proxy = cloud.host("--gateway", "--issuer", m.provider.Issuer, "--client-id", "cli", "--release", current.id)
	current.microVM = testenv.Proxy(strings.TrimSuffix(address, "/mcp"))
	m.release.Store(current)
	if m.gateway == nil {
		m.startGateway()
	}
}

type release struct {
	id      string
	microVM http.Handler
}

func (m *team) startGateway() {
	var sessions sync.Map
	runtime := listen(m.t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		microVM, _ := sessions.LoadOrStore(r.Header.Get("Mcp-Session-Id"), m.release.Load().microVM)
		microVM.(http.Handler).ServeHTTP(w, r)
	}))
	m.gateway = gatewaytest.Start(m.t, runtime+"/mcp", &gatewaytest.Options{
		TargetName: "team", Streaming: true, Sessions: true, AllowedHeaders: []string{mcpapp.TokenHeader, proxy.ReleaseHeader},
		Authorizer: &gatewaytest.Authorizer{DiscoveryURL: m.provider.DiscoveryURL, AllowedClients: []string{"cli"}},
		Interceptor: func(_ context.Context, event []byte) ([]byte, error) {
			request := gjson.GetBytes(event, "mcp.gatewayRequest")
			token := strings.TrimPrefix(request.Get("headers.Authorization").Str, "Bearer ")
			return fmt.Appendf(nil, `{"interceptorOutputVersion":"1.0","mcp":{"transformedGatewayRequest":{"headers":{%q:%q,%q:%q},"body":%s}}}`,
				mcpapp.TokenHeader, token, proxy.ReleaseHeader, m.release.Load().id, request.Get("body").Raw), nil
		},
	})
}

func (m *team) laptop() *setup { return &setup{t: m.t, dir: m.t.TempDir()} }

func (m *team) flags(client string) []string {
	return []string{"--issuer", m.provider.Issuer, "--client-id", client, "--callback-port", m.port}
}

var signInLink = regexp.MustCompile(`(http://\S+/authorize\S+)\n`)

// login runs the command, and has visit do the user's part.
func (s *setup) login(visit func(link string), flags ...string) (output string, err error) {
	s.t.Helper()
	cmd, log := s.command(append([]string{"login"}, flags...)...), &testenv.Log{}
	cmd.Stdout, cmd.Stderr = log, log
	testenv.Must(0, cmd.Start())
	s.t.Cleanup(func() { _ = cmd.Process.Kill() })
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	eventually(s.t, "login prints a link or ends", func() bool { return len(ended) > 0 || signInLink.MatchString(log.String()) })
	link := signInLink.FindStringSubmatch(log.String())
	if link == nil {
		s.t.Fatalf("login printed no link:\n%s", log)
	}
	visit(link[1])
	err = <-ended
	return log.String(), err
}

// makeSignInsDue makes each saved sign-in look as it would once its access token has expired.
func (s *setup) makeSignInsDue() {
	for _, path := range testenv.Must(filepath.Glob(filepath.Join(s.dir, "toolproxy", "*.json"))) {
		saved := testenv.Must(os.ReadFile(path))
		for _, key := range []string{"session.expiry", "session.renew_at"} {
			saved = testenv.Must(sjson.SetBytes(saved, key, "2020-01-01T00:00:00Z"))
		}
		testenv.Must(0, os.WriteFile(path+".due", saved, 0o600))
		testenv.Must(0, os.Rename(path+".due", path))
	}
}

func get(url string) (status int) {
	response, err := http.Get(url)
	testenv.Must(0, err)
	defer response.Body.Close()
	return response.StatusCode
}

func as(t *testing.T, user string) func(link string) {
	return func(link string) { get(testenv.Must(oidctest.Approve(t.Context(), link, user)).String()) }
}

func TestWholeChainFromBrowserToCloud(t *testing.T) {
	t.Parallel()
	needBrowser(t)
	moto := awstest.Moto(t)
	secrets := secretsmanager.NewFromConfig(testenv.Must(awsconfig.LoadDefaultConfig(t.Context(), awsconfig.WithBaseEndpoint(moto))))
	testenv.Must(secrets.CreateSecret(t.Context(), &secretsmanager.CreateSecretInput{Name: aws.String("team"), SecretString: aws.String(`{"API_KEY":"from-the-vault"}`)}))

	m := newTeam(t, oidctest.Options{Cognito: true})
	cloud := newSetup(t, object{
		"everything": object{"command": testenv.Tool(t, "mcp-server-everything"), "args": []string{"stdio"}, "env": object{"KEY": "${API_KEY}"}},
		"crm":        stub{Tools: tools("find_customer")},
	}, `"always_on": ["*/echo"], "rules": [{"groups": ["ops"], "allow": ["everything/*"]}, {"groups": ["sales"], "allow": ["crm/*"]}]`)
	cloud.env = []string{"TOOLPROXY_SECRETS=team", "AWS_ENDPOINT_URL=" + moto, "TOOLPROXY_CACHE=" + filepath.Join(cloud.dir, "cache")}
	m.deploy(cloud)

	anns, bobs := m.laptop(), m.laptop()
	contains(t, testenv.Must(anns.login(func(link string) { contains(t, browse(t, "signin.ts", link, "ann"), "You are signed in") }, m.flags("cli")...)), "Signed in as ann")
	testenv.Must(bobs.login(as(t, "bob"), m.flags("cli")...))
	contains(t, anns.run(true, "whoami"), "subject  ann", "groups   ops")

	ann, bob := anns.agent("connect", m.gateway.URL), bobs.agent("connect", m.gateway.URL)
	equal(t, "listed", ann.listed(), []string{"discover_tools", "call_tool", "read_tool"})
	contains(t, ann.list().Raw, "Servers: everything.")
	contains(t, bob.list().Raw, "Servers: crm.")
	equal(t, "hits", [][]string{ann.search("sum customer")[:1], bob.search("sum customer")}, [][]string{{"everything/get-sum"}, {"crm/find_customer"}})
	contains(t, succeeded(t, ann.call("get-sum", object{"a": 2, "b": 3})), "5")
	refused(t, bob.call("everything/get-sum", object{"a": 2, "b": 3}), "There is no tool")
	succeeded(t, bob.call("find_customer", nil))
	equal(t, "audit", audit(t, &m.proxy.Output, 3), []string{"ann everything/get-sum ok", "bob everything/get-sum denied", "bob crm/find_customer ok"})

	contains(t, succeeded(t, ann.call("get-env", nil)), "from-the-vault")
	for _, file := range testenv.Must(filepath.Glob(filepath.Join(cloud.dir, "cache", "*"))) {
		lacks(t, string(testenv.Must(os.ReadFile(file))), "from-the-vault")
	}
	testenv.Must(ann.CallTool(t.Context(), &mcp.CallToolParams{Name: "call_tool", Meta: mcp.Meta{"progressToken": "p"},
		Arguments: object{"name": "trigger-long-running-operation", "arguments": object{"duration": 0.1, "steps": 2}}}))
	eventually(t, "progress arrives", func() bool { return len(ann.progress) == 2 })

	profile := filepath.Join(anns.dir, "aws-config")
	testenv.Must(0, os.WriteFile(profile, fmt.Appendf(nil, "[profile team]\ncredential_process = env HOME=%s XDG_CONFIG_HOME=%[1]s AWS_ENDPOINT_URL_STS=%s %s credentials --role-arn %s\n",
		anns.dir, moto, program, "arn:aws:iam::123456789012:role/developer"), 0o600))
	developer := testenv.Must(awsconfig.LoadDefaultConfig(t.Context(),
		awsconfig.WithSharedConfigFiles([]string{profile}), awsconfig.WithSharedConfigProfile("team"), awsconfig.WithBaseEndpoint(moto)))
	credentials := testenv.Must(developer.Credentials.Retrieve(t.Context()))
	equal(t, "source, token and expiry", []any{credentials.Source, credentials.SessionToken != "", credentials.CanExpire}, []any{"ProcessProvider", true, true})
	contains(t, *testenv.Must(sts.NewFromConfig(developer).GetCallerIdentity(t.Context(), nil)).Arn, "assumed-role/developer/ann")
}

func TestADeploysRulesHoldForSessionsUnderWay(t *testing.T) {
	t.Parallel()
	m := newTeam(t, oidctest.Options{})
	allowing := func(pattern string) *setup {
		return newSetup(t, object{"ops": stub{Tools: tools("restart", "wipe")}}, `"rules": [{"allow": ["`+pattern+`"]}]`)
	}
	before, laptop := allowing("ops/*"), m.laptop()
	m.deploy(before)
	testenv.Must(laptop.login(as(t, "ann"), m.flags("cli")...))
	worker, searcher := laptop.agent("connect", m.gateway.URL), laptop.agent("connect", m.gateway.URL)
	token := m.provider.Token("ann", "", oidctest.Claims{"client_id": "cli"})
	other := signedInWith(t, m.gateway.URL, token, hostKind{version: legacy})
	wipe := object{"name": "ops/wipe"}
	succeeded(t, worker.call("ops/wipe", nil))
	succeeded(t, other.direct("team___call_tool", wipe))
	equal(t, "hits", searcher.search("wipe"), []string{"ops/wipe"})

	m.deploy(allowing("ops/restart"))
	refused(t, worker.call("ops/wipe", nil), "state is lost")
	refused(t, worker.call("ops/wipe", nil), "There is no tool")
	succeeded(t, worker.call("ops/restart", nil))
	equal(t, "hits", searcher.search("wipe restart"), []string{"ops/restart"})
	refused(t, other.direct("team___call_tool", wipe), "must reconnect")
	equal(t, "calls under the old rules", before.stubs["ops"].Count("call"), 2)
}

func TestLoginRefusesAnotherSignInsAnswer(t *testing.T) {
	t.Parallel()
	m := newTeam(t, oidctest.Options{})
	laptop := m.laptop()
	contains(t, laptop.run(false, "whoami"), "not signed in", "toolproxy login")
	output := testenv.Must(laptop.login(func(link string) {
		for _, key := range []string{"state", "iss"} {
			forged := testenv.Must(oidctest.Approve(t.Context(), link, "mallory"))
			query := forged.Query()
			query.Set(key, "wrong")
			forged.RawQuery = query.Encode()
			equal(t, "status for a wrong "+key, get(forged.String()), http.StatusBadRequest)
		}
		equal(t, "codes redeemed", m.provider.Requests("/token"), 0)
		as(t, "ann")(link)
	}, m.flags("cli")...))
	contains(t, output, "Signed in as ann")

	output, err := laptop.login(func(link string) { as(t, "mallory")(strings.Replace(link, "nonce=", "nonce=x", 1)) })
	equal(t, "failed", err != nil, true)
	contains(t, output, "for another sign-in")
	contains(t, laptop.run(true, "whoami"), "subject  ann")
	contains(t, laptop.run(false, "login", "--issuer", "http://id.example.com", "--client-id", "cli"), "https")
	contains(t, laptop.run(false, "connect", "http://tools.example.com/mcp"), "https")
}

func TestSignInIsRenewedUntilItEnds(t *testing.T) {
	t.Parallel()
	m := newTeam(t, oidctest.Options{})
	cloud := newSetup(t, object{"a": stub{Tools: tools("echo")}}, `"rules": [{"allow": ["*"]}]`)
	m.deploy(cloud)
	laptop := m.laptop()
	one, two := laptop.agent("connect", m.gateway.URL), laptop.agent("connect", m.gateway.URL)
	equal(t, "listed before signing in", one.listed(), []string{"discover_tools", "call_tool", "read_tool"})
	refused(t, one.call("echo", nil), "not signed in", "toolproxy login")

	testenv.Must(laptop.login(as(t, "ann"), m.flags("another")...))
	refused(t, one.call("echo", nil), "does not accept your sign-in")

	testenv.Must(laptop.login(as(t, "ann"), m.flags("cli")...))
	// Both processes need a new token at once, and each refresh token works only once.
	for range 3 {
		laptop.makeSignInsDue()
		before := m.provider.Requests("/token")
		var calls sync.WaitGroup
		for _, a := range []*agent{one, two, one, two} {
			calls.Go(func() { succeeded(t, a.call("echo", nil)) })
		}
		calls.Wait()
		equal(t, "renewals", m.provider.Requests("/token")-before, 1)
	}
	m.gateway.ExpireSessions()
	refused(t, one.call("echo", nil), stateLost, "was not repeated") // a new session has a new microVM
	succeeded(t, one.call("echo", nil))
	equal(t, "calls", cloud.stubs["a"].Count("call"), 13)

	m.provider.RevokeRefreshTokens()
	laptop.makeSignInsDue()
	refused(t, one.call("echo", nil), "your sign-in has expired", "toolproxy login")
	testenv.Must(laptop.login(as(t, "ann")))
	succeeded(t, one.call("echo", nil))

	contains(t, laptop.run(true, "logout"), "Signed out")
	equal(t, "revocations", m.provider.Requests("/revoke"), 1)
	refused(t, two.call("echo", nil), "not signed in")
}

func TestConnectWithoutAGateway(t *testing.T) {
	t.Parallel()
	m := newTeam(t, oidctest.Options{})
	cloud := newSetup(t, object{"a": stub{Tools: tools(widgetTool("chart", "ui://chart")), Resources: map[string]string{"ui://chart": "html"}}}, `"rules": [{"allow": ["*"]}]`)
	cloud.run(true, "index")
	url, _ := cloud.host("--issuer", m.provider.Issuer, "--audience", "https://tools.example.com")
	laptop := m.laptop()
	testenv.Must(laptop.login(as(t, "ann"), append(m.flags("cli"), "--audience", "https://tools.example.com")...))
	a := laptop.agent("connect", url)
	equal(t, "listed", a.listed(), []string{"discover_tools", "call_tool", "read_tool", "chart"})
	succeeded(t, a.direct("chart", nil))
	equal(t, "widget", a.read("ui://chart").Get("text").Str, "html")
}

func TestCancellationCrossesTheGatewayAndEndsNoOtherCall(t *testing.T) {
	t.Parallel()
	m := newTeam(t, oidctest.Options{})
	cloud := newSetup(t, object{"a": stub{Tools: tools("echo")}}, `"rules": [{"allow": ["*"]}]`)
	m.deploy(cloud)
	laptop, child := m.laptop(), cloud.stubs["a"]
	testenv.Must(laptop.login(as(t, "ann"), m.flags("cli")...))
	a := laptop.agent("connect", m.gateway.URL)
	cancels := []func(){a.begin("a/echo", object{"do": "wait"}), a.begin("a/echo", object{"do": "wait"})}
	eventually(t, "the calls arrive", func() bool { return child.Count("call") == 2 })
	for i, cancel := range cancels {
		cancel()
		eventually(t, "the cancellation arrives", func() bool { return child.Count("cancelled") > i })
		succeeded(t, a.call("a/echo", nil))
		equal(t, "cancellations", child.Count("cancelled"), i+1)
	}
}
