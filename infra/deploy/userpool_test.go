package deploy_test

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"example.com/unicornrentals/infra/cdkgo"
	"example.com/unicornrentals/infra/testkit/cfntest"
	"example.com/unicornrentals/infra/userpool"
	"example.com/unicornrentals/internal/testkit/cognitotest"
	"example.com/unicornrentals/internal/testkit/oidctest"
	"example.com/unicornrentals/internal/testkit/testenv"
)

var tidesApp = userpool.App{Name: "tides-dev", URL: "https://tides.example.com/mcp"}

var newPool = cfntest.NewVariant(func() (string, error) {
	dir := filepath.Join(scratch, "pool")
	return dir, cdkgo.Synth(dir, func(app awscdk.App) {
		stack := cdkgo.NewStack(app, "users", "A test", cfntest.Account, cfntest.Region)
		pool := userpool.New(stack, userpool.Props{Name: tidesApp.Name, DomainPrefix: userpool.DomainPrefix("mcp", cfntest.Account, "aws-tides")})
		userpool.AdmitHosts(stack, pool.UserPoolId(), userpool.Hosts{Name: "hosts", Patterns: userpool.HostPatterns})
		userpool.AddApp(stack, pool.UserPoolId(), tidesApp)
	})
})

func deployNewPool(t *testing.T) (service *cognitotest.Service, poolID string) {
	t.Helper()
	assembly, service := newPool.Load(t), cognitotest.Start(t)
	if err := assembly.DeployCognito(service, "users", strings.Clone); err != nil {
		t.Fatal(err)
	}
	return service, assembly.One(t, "Cognito::UserPool").CognitoID()
}

func TestANewPoolsTemplate(t *testing.T) {
	a := newPool.Load(t)
	for _, finding := range a.Findings(t) {
		t.Error(finding)
	}
	pool := a.One(t, "Cognito::UserPool")
	if pool.DeletionPolicy != "RetainExceptOnCreate" {
		t.Errorf("the pool's deletion policy is %q", pool.DeletionPolicy)
	}
	pool.Expect(t, map[string]string{"AdminCreateUserConfig.AllowAdminCreateUserOnly": "true", "DcrConfiguration": ""})
	a.One(t, "Cognito::UserPoolClient").Expect(t, map[string]string{
		"GenerateSecret": "false", "AllowedOAuthFlows": "code", "AllowedOAuthScopes": "openid email profile", "ExplicitAuthFlows": "ALLOW_REFRESH_TOKEN_AUTH",
	})
	if prefix := a.One(t, "Cognito::UserPoolDomain").Text("Domain"); strings.Contains(prefix, "aws") {
		t.Errorf("Cognito refuses the prefix %s", prefix)
	}
}

func TestWhoCanSignIn(t *testing.T) {
	const callback = "https://host.example.com/callback"
	service, poolID := deployNewPool(t)
	provider := testenv.Must(oidc.NewProvider(t.Context(), service.StartLogin(poolID).Issuer))
	signIn := func(client, redirect, resource string) error {
		service.Documents[client] = cognitotest.Document{RedirectURIs: []string{callback}, GrantTypes: []string{"authorization_code"}}
		config := oauth2.Config{ClientID: client, RedirectURL: redirect, Endpoint: provider.Endpoint()}
		config.Endpoint.AuthStyle = oauth2.AuthStyleInParams
		pkce := oauth2.GenerateVerifier()
		back, err := oidctest.Approve(t.Context(), config.AuthCodeURL("", oauth2.S256ChallengeOption(pkce), oauth2.SetAuthURLParam("resource", resource)), "ann")
		if err != nil {
			return err
		}
		token, err := config.Exchange(t.Context(), back.Query().Get("code"), oauth2.VerifierOption(pkce))
		if err != nil {
			return err
		}
		_, err = provider.Verifier(&oidc.Config{ClientID: resource}).Verify(t.Context(), token.AccessToken)
		return err
	}

	const claude = "https://claude.ai/oauth/mcp-oauth-client-metadata"
	for _, test := range []struct{ client, redirect, resource, refusal string }{
		{claude, callback, tidesApp.URL, ""},
		{"https://claude.ai/oauth/claude-code-client-metadata", callback, tidesApp.URL, ""},
		{"https://chatgpt.com/oauth/Ab12Cd34/client.json", callback, tidesApp.URL, ""},
		{"https://chatgpt.com/oauth/client.json", callback, tidesApp.URL, ""},
		{"https://stranger.example.com/oauth/client.json", callback, tidesApp.URL, "invalid_request"},
		{claude, "https://stranger.example.com/callback", tidesApp.URL, "redirect_mismatch"},
		{claude, callback, "https://other.example.com/mcp", "invalid_grant"},
	} {
		err := signIn(test.client, test.redirect, test.resource)
		if (err == nil) != (test.refusal == "") || err != nil && !strings.Contains(err.Error(), test.refusal) {
			t.Errorf("%+v: %v", test, err)
		}
	}
}

func TestATrialGivesAToken(t *testing.T) {
	service, poolID := deployNewPool(t)
	issuer := service.StartLogin(poolID).Issuer
	client := newPool.Load(t).One(t, "Cognito::UserPoolClient").CognitoID()
	trial := testenv.Must(userpool.Discover(t.Context(), issuer)).NewTrial(client, tidesApp.URL)

	code := testenv.Must(oidctest.Approve(t.Context(), trial.Link, "ann")).Query().Get("code")
	reply, err := http.Post(trial.TokenURL, "application/x-www-form-urlencoded", strings.NewReader(trial.Form+"&code="+code))
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	var token oauth2.Token
	testenv.Must(0, json.NewDecoder(reply.Body).Decode(&token))
	verifier := testenv.Must(oidc.NewProvider(t.Context(), issuer)).Verifier(&oidc.Config{ClientID: tidesApp.URL})
	if _, err := verifier.Verify(t.Context(), token.AccessToken); err != nil {
		t.Error(err)
	}
}

func TestMissingForHosts(t *testing.T) {
	service, poolID := deployNewPool(t)
	expect := func(want ...string) {
		t.Helper()
		missing := testenv.Must(userpool.Discover(t.Context(), service.URL+"/"+poolID)).MissingForHosts()
		if !slices.EqualFunc(missing, want, strings.HasPrefix) {
			t.Errorf("got %q, want %q", missing, want)
		}
	}
	expect()
	service.OnlyOpenID = true
	expect("token_endpoint_auth_methods_supported", "code_challenge_methods_supported")
	testenv.Must(0, service.Deploy("users")) // only the pool is retained
	expect("client_id_metadata_document_supported", "token_endpoint_auth_methods_supported", "code_challenge_methods_supported")

	if _, err := userpool.Discover(t.Context(), service.URL+"/us-east-1_gone"); err == nil {
		t.Error("a pool with no document lacks nothing")
	}
}

func TestDeletingAPool(t *testing.T) {
	service, poolID := deployNewPool(t)
	cfg := testenv.Must(config.LoadDefaultConfig(t.Context(), config.WithBaseEndpoint(service.URL)))
	if apps := testenv.Must(userpool.Apps(t.Context(), cfg, poolID)); !slices.Equal(apps, []string{tidesApp.Name}) {
		t.Errorf("the pool's Apps are %q", apps)
	}
	for range 2 {
		if err := userpool.Delete(t.Context(), cfg, poolID); err != nil {
			t.Fatal(err)
		}
	}
	if left := slices.Concat(service.Contents(poolID), testenv.Must(userpool.Apps(t.Context(), cfg, poolID))); len(left) > 0 {
		t.Errorf("left: %q", left)
	}
}
