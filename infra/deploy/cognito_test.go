package deploy_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"example.com/unicornrentals/infra/deploy"
	"example.com/unicornrentals/infra/driver"
	"example.com/unicornrentals/infra/firewall"
	"example.com/unicornrentals/infra/mcpgateway"
	"example.com/unicornrentals/infra/testkit/deploytest"
	"example.com/unicornrentals/infra/userpool"
	"example.com/unicornrentals/internal/testkit/cognitotest"
	"example.com/unicornrentals/internal/testkit/testenv"
)

const company = "us-east-1_Company"

var hostsStack = deploy.HostsStack(company)

// cognitoTests keep their templates in the given folder.
func cognitoTests(dir string) accountTests {
	templates := &templateCache{dir: dir, written: map[string]string{}}
	with := func(test func(*testing.T, *poolAccount)) func(*testing.T, *account) {
		return func(t *testing.T, a *account) { test(t, newPoolAccount(a, templates)) }
	}
	return accountTests{
		"a new pool outlives a destroy, but not --delete-data": with(newPoolLifecycle),
		"an existing pool ends as it began":                    with(existingPoolLifecycle),
		"from new to existing to none, and back":               with(changesOfPool),
		"two deployments share an existing pool":               with(sharedPool),
		"another deployment uses a new pool":                   with(borrowedPool),
		"what a pool lacks is named before anything changes":   with(unfitPool),
		"a diff goes on without what holds secrets":            with(diffWithoutSecrets),
		"a pool that a failed run joined is left":              with(abandonedPool),
	}
}

// A templateCache runs the real synthesis, once for each set of stacks that the tests can tell apart.
type templateCache struct {
	dir     string
	written map[string]string
}

func (c *templateCache) synth(app deploy.App, release deploy.Release, assembly string) error {
	key := string(testenv.Must(json.Marshal([]any{release.Name, release.Settings.Cognito, release.Settings.Issuer, release.Pool})))
	if c.written[key] == "" {
		code := filepath.Join(c.dir, "code")
		release.Artifacts.Lambdas = map[string]string{firewall.RefresherPackage: code, mcpgateway.InterceptorPackage: code}
		folder := filepath.Join(c.dir, strconv.Itoa(len(c.written)))
		if err := errors.Join(os.MkdirAll(code, 0o755), app.Toolchain().Synth(release, folder)); err != nil {
			return err
		}
		c.written[key] = folder
	}
	return os.Symlink(c.written[key], assembly)
}

// A poolAccount has a company's user pool, and deploys the real templates.
type poolAccount struct {
	*account
	templates *templateCache
	original  []string // what the company's pool held at first
}

func newPoolAccount(base *account, templates *templateCache) *poolAccount {
	a := &poolAccount{account: base, templates: templates}
	a.Answer = "--yes"
	a.setUpCompany(cognitotest.Properties{"AllowAdminCreateUserOnly": true}, 2)
	return a
}

func (a *poolAccount) setUpCompany(signUp cognitotest.Properties, loginVersion int) {
	testenv.Must(0, a.Cognito.Deploy("company",
		cognitotest.Resource{Type: cognitotest.Pool, ID: company, Properties: cognitotest.Properties{"AdminCreateUserConfig": signUp}},
		cognitotest.Resource{Type: cognitotest.Domain, ID: "login", Properties: cognitotest.Properties{
			"UserPoolId": company, "Domain": "login", "ManagedLoginVersion": loginVersion,
		}},
		cognitotest.Resource{Type: cognitotest.IdentityProvider, ID: "Staff", Properties: cognitotest.Properties{
			"UserPoolId": company, "ProviderName": "Staff", "ProviderType": "SAML",
		}},
	))
	a.original = a.Cognito.Contents(company)
}

func (a *poolAccount) run(args ...string) error {
	tools := a.tools.Toolchain(a.Account)
	tools.Synth = func(release deploy.Release, assembly string) error {
		a.tools.Written = release
		return a.templates.synth(a.app, release, assembly)
	}
	return a.Run(a.app.Command(tools), append(args, "--root", a.root)...)
}

// stopsAt fails each operation in turn. steps alternates an operation and the step that it belongs to.
func (a *poolAccount) stopsAt(args []string, steps ...string) {
	a.t.Helper()
	for step := range slices.Chunk(steps, 2) {
		a.StopsAt(step[0], step[1], func() error { return a.run(args...) })
	}
}

// gained checks the types of what the company's pool has gained, and that it has lost nothing.
func (a *poolAccount) gained(want ...string) {
	a.t.Helper()
	contents, got := a.Cognito.Contents(company), []string{}
	for _, resource := range contents {
		if !slices.Contains(a.original, resource) {
			got = append(got, strings.Fields(resource)[0])
		}
	}
	if !slices.Equal(got, want) || len(contents) != len(a.original)+len(want) {
		a.t.Errorf("the pool holds %q, and should have gained %q", contents, want)
	}
}

var forOneApp = []string{cognitotest.Policy, cognitotest.Style, cognitotest.Client, cognitotest.ResourceServer}

func (a *poolAccount) nothingIsLeft() {
	a.t.Helper()
	a.gained()
	parameters := testenv.Must(ssm.NewFromConfig(a.Moto).DescribeParameters(a.t.Context(), nil)).Parameters
	if len(a.Stacks)+len(parameters) > 0 {
		a.t.Errorf("left: the stacks %v, and %d parameters", a.Stacks, len(parameters))
	}
}

func (a *poolAccount) signsInWith(pool string) {
	a.t.Helper()
	if got := a.outputs()[driver.OutputIssuer]; got != "https://cognito-idp.us-east-1.amazonaws.com/"+pool {
		a.t.Errorf("the issuer is %q, want that of %s", got, pool)
	}
	if got := a.tools.Written.Settings.Audience; got != deploytest.SignInURL {
		a.t.Errorf("the audience is %s", got)
	}
}

func newPoolLifecycle(t *testing.T, a *poolAccount) {
	a.Answer = "" // nothing is lost, so nothing is asked
	a.stopsAt([]string{"--cognito", "new"},
		"DescribeStacks "+tides.UserStack(), "Check who may call",
		"cdk deploy "+tides.UserStack(), "Deploy the user pool",
		"cdk deploy "+tides.AppStack(), "Deploy the server")
	a.Succeeds(a.run(), "admin-create-user", "through the app client", "To get a token")
	pool := a.outputs()[deploy.OutputUserPool]
	a.signsInWith(pool)
	if strings.Contains(a.Output, "Warning") {
		t.Errorf("hosts miss nothing, but:\n%s", a.Output)
	}

	a.Cognito.OnlyOpenID = true
	a.Succeeds(a.run(), "Warning: In the discovery document", "lacks S256", `lacks "none"`)
	a.Fail = func(operation string) bool { return operation == "GetDiscoveryDocument" }
	a.Succeeds(a.run(), "could not be read")
	a.Fail = nil

	a.Answer = "yes"
	a.Succeeds(a.run("--destroy"), "Kept: the user pool")
	a.Answer = ""
	a.Succeeds(a.run())
	a.signsInWith(pool)

	everything := []string{"--destroy", "--delete-data"}
	a.Fails(a.run(everything...), "deletes the user pool "+pool, "not confirmed")
	a.OnlyRead()
	a.Answer = "yes"
	a.stopsAt(everything,
		"DeleteUserPoolDomain", "Delete the user pool",
		"DeleteUserPool", "Delete the user pool",
		"DeleteStack "+tides.UserStack(), "Remove "+tides.UserStack())
	a.Succeeds(a.run(everything...))
	a.nothingIsLeft()
	if left := a.Cognito.Contents(pool); len(left) > 0 {
		t.Errorf("left: %q", left)
	}
}

func existingPoolLifecycle(t *testing.T, a *poolAccount) {
	flags := []string{"--cognito", company}
	for _, operation := range []string{"DescribeUserPool", "DescribeUserPoolDomain", "ListIdentityProviders", "ListCIMDPolicies", "ListResourceServers"} {
		a.stopsAt(flags, operation, "Check who may call")
		a.OnlyRead()
	}
	a.Succeeds(a.run(append(flags, "--diff")...))
	a.OnlyRead()
	a.stopsAt(flags, "cdk deploy "+hostsStack, "Let hosts sign in")
	a.Succeeds(a.run(), "sign in with the user pool "+company)
	a.signsInWith(company)
	a.gained(forOneApp...)
	if got := a.tools.Written.Pool.Hosts.Providers; !slices.Equal(got, []string{"Staff"}) {
		t.Errorf("the sign-in page offers %q", got)
	}

	a.stopsAt([]string{"--destroy"},
		"ListResourceServers", "Leave the user pool",
		"DeleteStack "+hostsStack, "Leave the user pool",
		"DeleteParameter", "Leave the user pool")
	a.Succeeds(a.run("--destroy"))
	a.gained()
	a.Succeeds(a.run())
	a.gained(forOneApp...)
	a.Succeeds(a.run("--destroy", "--delete-data"))
	a.nothingIsLeft()
}

func changesOfPool(t *testing.T, a *poolAccount) {
	asks := func(flags []string, phrase string) {
		t.Helper()
		a.Answer = ""
		a.Fails(a.run(flags...), phrase, "not confirmed")
		a.OnlyRead()
		a.Answer = "--yes"
	}
	a.Succeeds(a.run("--cognito", "new"))
	own := a.outputs()[deploy.OutputUserPool]

	asks([]string{"--cognito", company}, own+" must sign in again")
	a.Succeeds(a.run("--cognito", company))
	a.signsInWith(company)
	a.gained(forOneApp...)
	asks([]string{"--issuer", a.outputs()[driver.OutputIssuer]}, "takes out of "+company)

	none := []string{"--cognito", "none"}
	asks(none, "Nobody will be asked to sign in")
	a.stopsAt(none, "cdk deploy "+tides.AppStack(), "Deploy the server")
	a.gained(forOneApp...) // the live App's users can still sign in
	a.stopsAt(none, "DeleteStack "+hostsStack, "Leave the former user pool")
	a.Succeeds(a.run())
	a.gained()
	if issuer := a.outputs()[driver.OutputIssuer]; issuer != "" {
		t.Errorf("the issuer is still %s", issuer)
	}

	a.Succeeds(a.run("--cognito", company))
	a.gained(forOneApp...)
	a.diffForetells(a.run, []string{"--cognito", "new"}, hostsStack)
	a.signsInWith(own)
	a.gained()
}

// giveProdItsOwnURL does what a second Gateway would.
func (a *poolAccount) giveProdItsOwnURL() {
	a.SignInURLs = map[string]string{"tides-prod-app": "https://prod.example.com/mcp"}
}

func sharedPool(_ *testing.T, a *poolAccount) {
	a.giveProdItsOwnURL()
	a.Succeeds(a.run("--cognito", company))
	a.Succeeds(a.run("--cognito", company, "--name", "prod"))
	a.gained(append(forOneApp, cognitotest.ResourceServer)...)
	a.diffForetells(a.run, []string{"--cognito", "none"}) // prod still needs the hosts stack
	a.Succeeds(a.run("--cognito", company))
	a.Succeeds(a.run("--destroy", "--delete-data"), "for tides-prod")
	a.gained(forOneApp...)
	a.Succeeds(a.run("--destroy", "--delete-data", "--name", "prod"))
	a.nothingIsLeft()
}

func borrowedPool(_ *testing.T, a *poolAccount) {
	a.giveProdItsOwnURL()
	a.Succeeds(a.run("--cognito", "new"))
	a.Succeeds(a.run("--cognito", a.outputs()[deploy.OutputUserPool], "--name", "prod"), "admit every host")
	a.Fails(a.run("--destroy", "--delete-data"), "which tides-prod also uses")
	a.OnlyRead()
	a.Succeeds(a.run("--destroy", "--delete-data", "--name", "prod"))
	a.Succeeds(a.run("--destroy", "--delete-data"))
	a.nothingIsLeft()
}

func unfitPool(t *testing.T, a *poolAccount) {
	a.refuses([]string{"--cognito", "eu-west-1_Company"}, "AWS_REGION=eu-west-1")
	a.refuses([]string{"--cognito", "us-east-1_company"}, "no user pool")
	a.setUpCompany(nil, 1)
	a.refuses([]string{"--cognito", company}, "classic hosted UI")

	a.setUpCompany(nil, 2)
	a.Answer = ""
	a.refuses([]string{"--cognito", company}, "Anyone can sign up", "not confirmed")
	a.Answer = "yes"
	a.Succeeds(a.run("--cognito", company))
	a.Answer = ""
	a.Succeeds(a.run(), "Anyone can sign up")

	a.Succeeds(a.account.run("--cognito", "eu-west-1_Other", "--dry-run", "--out", t.TempDir()))
	if got := a.tools.Written.Pool; len(a.Operations) > 2 || got.Issuer != userpool.Assume("eu-west-1_Other").Issuer {
		t.Errorf("a dry run did %q, and took the pool for %+v", a.Operations, got)
	}
}

func abandonedPool(_ *testing.T, a *poolAccount) {
	a.stopsAt([]string{"--cognito", company}, "push", "Push the image")
	a.stopsAt([]string{"--cognito", "none"}, "push", "Push the image")
	a.Succeeds(a.run())
	a.gained()
}

// diffWithoutSecrets has a pull request's role, and a pool with a policy of its own.
func diffWithoutSecrets(t *testing.T, a *poolAccount) {
	testenv.Must(0, a.Cognito.Deploy("theirs",
		cognitotest.Resource{Type: cognitotest.Client, ID: "theirs", Properties: cognitotest.Properties{"UserPoolId": company}},
		cognitotest.Resource{Type: cognitotest.Policy, ID: "policy", Properties: cognitotest.Properties{
			"UserPoolId": company, "ClientId": "theirs", "PolicyName": "theirs", "URLPatterns": userpool.HostPatterns[:2],
		}},
	))
	a.Fail = isWithheld
	a.Succeeds(a.account.run("--cognito", company, "--diff"), "may not read the identity provider Staff", "may not read the app client theirs")
	if strings.Contains(a.Output, "would ask first") || strings.Count(a.Output, "may not read") != 2 {
		t.Errorf("it should say each once, and a deploy would ask about neither:\n%s", a.Output)
	}
}
