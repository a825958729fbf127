package main

import (
	"bytes"
	"debug/elf"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"example.com/unicornrentals/infra/cdkgo"
	"example.com/unicornrentals/infra/driver"
	"example.com/unicornrentals/infra/testkit/cfntest"
	"example.com/unicornrentals/infra/testkit/stagetest"
	"example.com/unicornrentals/internal/testkit/testenv"
	"example.com/unicornrentals/mcpapp"
	"example.com/unicornrentals/toolproxy/internal/proxy"
)

type expect = map[string]string

func TestFirstDeploy(t *testing.T) {
	t.Run("Cognito", func(t *testing.T) { cfntest.CheckGateway(t, withCognito.Load(t)) })
	t.Run("shipped", func(t *testing.T) { cfntest.CheckGateway(t, shipped.Load(t)) })
}

// These are the ids that existing deployments have. Never update them to make this test pass.
func TestUpgradesKeepTheUsersAndTheURL(t *testing.T) {
	images := map[string]string{"Repository22E53BBD": "ECR::Repository"}
	gateway := map[string]string{"ServersigninGateway43ED0E2F": "BedrockAgentCore::Gateway"}
	cfntest.CheckPinnedIDs(t, withCognito.Load(t), map[string]map[string]string{
		"toolproxy-team-users": {
			"PoolD3F588B8":       "Cognito::UserPool",
			"PoolDomainCFC71F56": "Cognito::UserPoolDomain",
			"PoolLogin8457A4F6":  "Cognito::UserPoolClient",
		},
		"toolproxy-team-images": images,
		"toolproxy-team-proxy":  gateway,
	})
	withCognito.Load(t).One(t, "BedrockAgentCore::Gateway").Expect(t, expect{"Name": "toolproxy-team-signin"})
	cfntest.CheckPinnedIDs(t, shipped.Load(t), map[string]map[string]string{
		"toolproxy-the-longest-name-allowed-images": images,
		"toolproxy-the-longest-name-allowed-proxy":  gateway,
	})
	if name := newCommand(toolchain{}).Flag("name").DefValue; name != "team" {
		t.Errorf("the default deployment is %q", name)
	}
}

// testdata/released has the first release's templates, with the properties of only those resources
// that hold data, an address or a name. Never update them to make this test pass.
func TestUpgradesKeepEveryReleasedResource(t *testing.T) {
	cfntest.CheckUpgrade(t, cfntest.Load(t, "testdata/released"), withCognito.Load(t),
		"ServerMonitorRuntimeRefusals7ACC4291",
		"ServersigninGateway43ED0E2F.ProtocolConfiguration",
		"ServerRuntimeFBF1BE13.AgentRuntimeArtifact",
		"ServerRuntimeFBF1BE13.EnvironmentVariables",
		"ServerRuntimeFBF1BE13.RequestHeaderConfiguration",
	)
}

func TestTheShippedImageRunsOnAgentCore(t *testing.T) {
	image := testenv.Must(tarball.ImageFromPath(filepath.Join(shipped.Load(t).Dir, "image.tar"), nil))
	config := testenv.Must(image.ConfigFile()).Config
	program := testenv.Must(elf.NewFile(bytes.NewReader(stagetest.Files(image)[config.Entrypoint[0]])))
	if program.Machine != elf.EM_AARCH64 || config.User != "65532:65532" {
		t.Errorf("it has a program for %s, and %+v", program.Machine, config)
	}
}

func TestThePoolIsByInvitationAndItsClientPublic(t *testing.T) {
	a := withCognito.Load(t)
	pool, client := a.One(t, "Cognito::UserPool"), a.One(t, "Cognito::UserPoolClient")
	pool.Expect(t, expect{
		"AdminCreateUserConfig.AllowAdminCreateUserOnly": "true", "MfaConfiguration": "ON", "IssuerConfiguration.Type": "ORIGINAL",
	})
	client.Expect(t, expect{
		"GenerateSecret": "false", "AllowedOAuthFlows": "code", "AllowedOAuthScopes": "openid email profile",
		"CallbackURLs": "http://localhost:8765/callback",
	})
	a.One(t, "Cognito::UserPoolGroup").Expect(t, expect{"GroupName": "sales"})
	a.One(t, "Cognito::ManagedLoginBranding").Expect(t, expect{"ClientId": client.Ref()})
	if pool.Stack == a.One(t, "BedrockAgentCore::Runtime").Stack {
		t.Error("the users would go with the proxy")
	}
	if others := shipped.Load(t).All("Cognito::UserPool"); len(others) > 0 {
		t.Error("another provider needs no pool")
	}
}

func TestTheGatewayStreamsAndKeepsSessions(t *testing.T) {
	a := withCognito.Load(t)
	a.One(t, "BedrockAgentCore::Gateway").Expect(t, expect{
		"AuthorizerType": "CUSTOM_JWT",
		"AuthorizerConfiguration.CustomJWTAuthorizer.AllowedClients":               a.One(t, "Cognito::UserPoolClient").Ref(),
		"AuthorizerConfiguration.CustomJWTAuthorizer.AllowedAudience":              "",
		"ProtocolConfiguration.Mcp.StreamingConfiguration.EnableResponseStreaming": "true",
		"ProtocolConfiguration.Mcp.SessionConfiguration.SessionTimeoutInSeconds":   "28800",
	})
	a.One(t, "BedrockAgentCore::Runtime").Expect(t, expect{"LifecycleConfiguration.IdleRuntimeSessionTimeout": "900"})
	a.One(t, "WAFv2::WebACL").Expect(t, expect{"Rules.0.Name": "AWSManagedRulesCommonRuleSet", "Rules.1.Name": "AWSManagedRulesKnownBadInputsRuleSet"})
	if headers := a.One(t, "BedrockAgentCore::GatewayTarget").JSON("MetadataConfiguration"); strings.Contains(headers, "Mcp-Session-Id") {
		t.Error("a Gateway with sessions refuses a target that passes the session's id")
	}
}

func TestTheInterceptorNamesTheReleaseToTheProxy(t *testing.T) {
	a := shipped.Load(t)
	runtime, interceptor := a.One(t, "BedrockAgentCore::Runtime"), a.One(t, "Lambda::Function", "Interceptor")
	id := runtime.Text("EnvironmentVariables.TOOLPROXY_RELEASE")
	if other := withCognito.Load(t).One(t, "BedrockAgentCore::Runtime").Text("EnvironmentVariables.TOOLPROXY_RELEASE"); id == other {
		t.Errorf("two releases have the id %q", id)
	}
	interceptor.Expect(t, expect{"Environment.Variables.HEADERS": `{"` + proxy.ReleaseHeader + `":"` + id + `"}`})
	if !a.After(interceptor, runtime) {
		t.Error("if the Runtime's update failed, the interceptor would have shut out every session")
	}
	passed := proxy.ReleaseHeader + " " + mcpapp.TokenHeader
	runtime.Expect(t, expect{"RequestHeaderConfiguration.RequestHeaderAllowlist": passed})
	a.One(t, "BedrockAgentCore::GatewayTarget").Expect(t, expect{"MetadataConfiguration.AllowedRequestHeaders": passed})
}

func TestEachFlagReachesTheTemplate(t *testing.T) {
	a := shipped.Load(t)
	id := a.One(t, "BedrockAgentCore::Runtime").Text("EnvironmentVariables.TOOLPROXY_RELEASE")
	a.One(t, "BedrockAgentCore::Runtime").Expect(t, expect{"EnvironmentVariables": "map[AWS_REGION:us-east-1 TOOLPROXY_AUDIENCE:api " +
		"TOOLPROXY_CLIENT_ID:cli TOOLPROXY_GROUPS_CLAIM:roles TOOLPROXY_ISSUER:https://id.example.com/ TOOLPROXY_RELEASE:" + id + "]"})
	a.One(t, "BedrockAgentCore::Gateway").Expect(t, expect{
		"AuthorizerConfiguration.CustomJWTAuthorizer": "map[AllowedAudience:[api] DiscoveryUrl:https://id.example.com/.well-known/openid-configuration]",
	})
	a.One(t, "IAM::Role", "RuntimeRole").Expect(t, expect{"ManagedPolicyArns": readOnly})
	a.One(t, "IAM::Role", "DeveloperRole").Expect(t, expect{"ManagedPolicyArns": ours})
	a.One(t, "SNS::Subscription").Expect(t, expect{"Endpoint": "ops@example.com"})
}

func TestNoRoleHasRightsUntilTheOperatorNamesPolicies(t *testing.T) {
	a := withCognito.Load(t)
	toRun := regexp.MustCompile(`^(ecr:GetAuthorizationToken|logs:DescribeLogGroups) |^ecr:.*repository/toolproxy-team$|^logs:.*/runtimes/toolproxy_team-\*$`)
	rest := slices.DeleteFunc(a.Grants(t, a.One(t, "IAM::Role", "RuntimeRole")), toRun.MatchString)
	if !slices.Equal(rest, []string{"secretsmanager:GetSecretValue arn:aws:secretsmanager:us-east-1:123456789012:secret:team-??????"}) {
		t.Errorf("the proxy may %v", rest)
	}
	if grants := a.Grants(t, a.One(t, "IAM::Role", "DeveloperRole")); len(grants) > 0 {
		t.Errorf("a developer may %v", grants)
	}
}

func TestWhoMayAssumeTheDeveloperRole(t *testing.T) {
	trusts := func(a *cfntest.Assembly, provider, claims string) {
		t.Helper()
		a.One(t, "IAM::Role", "DeveloperRole").Expect(t, expect{"AssumeRolePolicyDocument": fmt.Sprintf(
			`{"Statement":[{"Action":"sts:AssumeRoleWithWebIdentity","Condition":{"StringEquals":{%s}},`+
				`"Effect":"Allow","Principal":{"Federated":%q}}],"Version":"2012-10-17"}`, claims, provider)})
	}
	a := withCognito.Load(t)
	pool, client, provider := a.One(t, "Cognito::UserPool").Attr("ProviderName"), a.One(t, "Cognito::UserPoolClient").Ref(), a.One(t, "IAM::OIDCProvider")
	provider.Expect(t, expect{"Url": "https://" + pool, "ClientIdList": client})
	trusts(a, provider.Attr("Arn"), fmt.Sprintf(`"%s:aud":%q,"%[1]s:sub":%[3]q`, pool, client, nobody))

	a = shipped.Load(t)
	trusts(a, a.One(t, "IAM::OIDCProvider").Attr("Arn"), `"id.example.com/:aud":"cli","id.example.com/:sub":["ann","auth0|bob"]`)

	dir, known := t.TempDir(), Provider{Issuer: "https://id.example.com", ClientID: "cli", KnownToIAM: true, Developers: []string{Everyone}}
	testenv.Must(0, cdkgo.Synth(dir, func(cdk awscdk.App) {
		newDeveloperRole(cdkgo.NewStack(cdk, "s", "A stack", "", ""), known, nil)
	}))
	a = cfntest.Load(t, dir)
	trusts(a, "arn:aws:iam::123456789012:oidc-provider/id.example.com", `"id.example.com:aud":"cli"`)
	if len(a.All("IAM::OIDCProvider")) > 0 {
		t.Error("IAM would refuse a second provider")
	}
}

func TestTheAuditLogOutlastsTheStack(t *testing.T) {
	a := withCognito.Load(t)
	log := a.One(t, "Custom::LogRetention")
	log.Expect(t, expect{"RetentionInDays": "365", "RemovalPolicy": "retain"})
	a.One(t, "Logs::QueryDefinition").Expect(t, expect{"LogGroupNames": log.Attr("LogGroupName")})
}

func TestTheStepsFindTheirOutputs(t *testing.T) {
	const deployment Deployment = "toolproxy-team"
	a := withCognito.Load(t)
	for stack, names := range map[string][]string{
		deployment.UserStack():  {OutputUserPool, OutputGroups},
		deployment.ImageStack(): {driver.OutputRepository},
		deployment.ProxyStack(): {driver.OutputURL, driver.OutputIssuer, driver.OutputServerLog, OutputClient, OutputDeveloperRole},
	} {
		for _, name := range names {
			if a.Outputs[stack][name] == "" {
				t.Errorf("%s has no %s", stack, name)
			}
		}
	}
}

func TestNothingThatShipsHoldsTheSecret(t *testing.T) {
	a := withCognito.Load(t)
	files := stagetest.Files(testenv.Must(tarball.ImageFromPath(filepath.Join(a.Dir, "image.tar"), nil)))
	testenv.Must(0, filepath.WalkDir(a.Dir, func(path string, _ fs.DirEntry, err error) error {
		files[path], _ = os.ReadFile(path)
		return err
	}))
	for name, content := range files {
		if bytes.Contains(content, []byte(apiKey)) {
			t.Errorf("%s holds it", name)
		}
	}
}
