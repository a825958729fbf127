package deploy_test

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2/awssqs"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/v1/empty"

	"example.com/unicornrentals/infra/cdkgo"
	"example.com/unicornrentals/infra/deploy"
	"example.com/unicornrentals/infra/driver"
	"example.com/unicornrentals/infra/firewall"
	"example.com/unicornrentals/infra/mcpgateway"
	"example.com/unicornrentals/infra/testkit/cfntest"
	"example.com/unicornrentals/infra/testkit/deploytest"
	"example.com/unicornrentals/internal/testkit/testenv"
)

type expect = map[string]string

var (
	signIns = map[string]string{
		"guests":        "",
		"issuer":        "--issuer https://id.example.com --scope read",
		"new pool":      "--cognito new",
		"existing pool": "--cognito " + company,
	}
	domains = map[string]string{
		"no domain": "",
		"domain":    "--domain app.example.com --hosted-zone Z1 --chatgpt-token a'b</c>",
	}
)

// dryRun writes the real templates of an App, with no real programs in them.
func dryRun(t *testing.T, app deploy.App, flags ...string) (*cfntest.Assembly, deploy.Release, error) {
	testenv.Tool(t, "node")
	code := t.TempDir()
	testenv.Must(0, os.WriteFile(filepath.Join(code, "bootstrap"), nil, 0o755))
	var written deploy.Release
	dir, err := cfntest.DryRunCommand(app.Command(deploy.Toolchain{
		Build: func(context.Context, deploy.BuildOptions) (deploy.Artifacts, error) {
			lambdas := map[string]string{firewall.RefresherPackage: code, mcpgateway.InterceptorPackage: code}
			return deploy.Artifacts{Image: empty.Image, Lambdas: lambdas}, nil
		},
		Synth: func(release deploy.Release, assembly string) error {
			written = release
			return app.Toolchain().Synth(release, assembly)
		},
	}), t.TempDir(), strings.Fields(strings.Join(flags, " "))...)
	return cfntest.Load(t, dir), written, err
}

func TestEveryPairOfSettingsIsValidAndHasNoWayRound(t *testing.T) {
	app := deploy.App{Name: "tides", Package: ".", Instructions: func(string, bool) string { return "Ask about tides." }}
	for signIn, signInFlags := range signIns {
		for domain, domainFlags := range domains {
			// Each way of signing in, and each kind of address, is tried both in a VPC and outside one.
			network, networkFlags := "public", ""
			if strings.Contains(signIn, "pool") == (domainFlags == "") {
				network, networkFlags = "VPC", "--subnet subnet-01234567,subnet-89abcdef --security-group sg-01234567"
			}
			t.Run(signIn+", "+domain+", "+network, func(t *testing.T) {
				a, release, err := dryRun(t, app, signInFlags, domainFlags, networkFlags)
				if err != nil {
					t.Fatal(err)
				}
				// This shows that only the Gateway may call the Runtime, that its firewall is
				// in place before it has a target, and that no rule skips the others.
				cfntest.CheckGateway(t, a)
				checkFirewalls(t, a, release.Settings)
				checkTokens(t, a, release.Settings)
				checkNetwork(t, a, release.Settings)
				checkStandIn(t, a, release)
				a.One(t, "Lambda::Function", "Interceptor").Expect(t, expect{
					"Environment.Variables.RUNTIME_VERSION": a.One(t, "BedrockAgentCore::Runtime").Attr("AgentRuntimeVersion"),
				})
			})
		}
	}
}

// checkFirewalls follows every way to the Gateway back to the allowlist.
func checkFirewalls(t *testing.T, a *cfntest.Assembly, settings deploy.Settings) {
	gatewayACL := a.Referred(t, a.One(t, "WAFv2::WebACLAssociation").Text("WebACLArn"))
	if settings.Domain == "" {
		checkAllowlist(t, a, gatewayACL, "")
		gatewayACL.Expect(t, expect{"Rules.3.Name": "Flood"})
		if others := a.All("CloudFront::Distribution"); len(others) > 0 {
			t.Errorf("%s is a second way in", others[0].Metadata.Path)
		}
		return
	}

	secret := a.One(t, "SecretsManager::Secret")
	secret.Expect(t, expect{"SecretString": "", "GenerateSecretString.PasswordLength": "48"})
	value := "{{resolve:secretsmanager:" + secret.Ref() + ":SecretString:::}}"
	const match = "Rules.0.Statement.NotStatement.Statement.ByteMatchStatement."
	gatewayACL.Expect(t, expect{
		"Rules.0.Action":                         "map[Block:map[]]",
		match + "FieldToMatch.SingleHeader.Name": "x-front-door",
		match + "PositionalConstraint":           "EXACTLY",
		match + "SearchString":                   value,
		"Rules.1.Name":                           "AWSManagedRulesCommonRuleSet",
		"Rules.3":                                "", // a flood rule would see only CloudFront's addresses
	})

	distribution, gateway := a.One(t, "CloudFront::Distribution"), a.One(t, "BedrockAgentCore::Gateway")
	config := expect{
		"Aliases":     "app.example.com",
		"WebACLId":    "${EdgeWebAclArn}",
		"IPV6Enabled": "false",

		"Origins.0.DomainName":                              gateway.Attr("GatewayIdentifier") + ".gateway.bedrock-agentcore.us-east-1.amazonaws.com",
		"Origins.0.CustomOriginConfig.OriginProtocolPolicy": "https-only",
		"Origins.0.OriginCustomHeaders":                     "map[HeaderName:x-front-door HeaderValue:" + value + "]",
		"DefaultCacheBehavior.TargetOriginId":               distribution.Text("DistributionConfig.Origins.0.Id"),
		"DefaultCacheBehavior.CachePolicyId":                "4135ea2d-6df8-44a3-9df3-4b5a84be39ad", // AWS's CachingDisabled
		"DefaultCacheBehavior.ViewerProtocolPolicy":         "https-only",

		// The one path that anyone may ask for leads to an origin that lacks the secret.
		"CacheBehaviors.0.PathPattern":    challenge,
		"CacheBehaviors.0.TargetOriginId": distribution.Text("DistributionConfig.Origins.1.Id"),
		"Origins.1.OriginCustomHeaders":   "",
		"CacheBehaviors.1":                "",
	}
	for path, want := range config {
		distribution.Expect(t, expect{"DistributionConfig." + path: want})
	}

	edgeACL := a.Referred(t, a.Outputs[tides.EdgeStack("")]["EdgeWebAclArn"])
	edgeACL.Expect(t, expect{"Scope": "CLOUDFRONT", "Rules.1.Name": "Flood", "Rules.2": ""})
	checkAllowlist(t, a, edgeACL, challenge)
	if manifest := testenv.Must(os.ReadFile(filepath.Join(a.Dir, "manifest.json"))); !strings.Contains(string(manifest), "aws://unknown-account/us-east-1") {
		t.Error("no stack is bound to us-east-1")
	}
}

const challenge = "/.well-known/openai-apps-challenge"

func checkAllowlist(t *testing.T, a *cfntest.Assembly, acl *cfntest.Resource, openPath string) {
	const admits = "Rules.0.Statement.NotStatement.Statement.OrStatement.Statements."
	acl.Expect(t, expect{
		"Rules.0.Action": "map[Block:map[]]", "Rules.0.Priority": "0",
		admits + "4.ByteMatchStatement.SearchString": openPath,
		admits + "5": "",
	})
	if openPath == "" {
		acl.Expect(t, expect{admits + "4": ""})
	} else {
		acl.Expect(t, expect{admits + "4.ByteMatchStatement.PositionalConstraint": "EXACTLY"})
	}
	for statement, addresses := range map[string]string{"0": "", "1": "160.79.104.0/21", "2": ""} {
		a.Referred(t, acl.Text(admits+statement+".IPSetReferenceStatement.Arn")).Expect(t, expect{"Addresses": addresses, "Scope": acl.Text("Scope")})
	}
	a.Referred(t, acl.Text(admits+"3.RegexPatternSetReferenceStatement.Arn")).Expect(t, expect{"RegularExpressionList": "", "Scope": acl.Text("Scope")})
}

// checkTokens shows that the Gateway and the server each ask for the same token.
func checkTokens(t *testing.T, a *cfntest.Assembly, settings deploy.Settings) {
	gateway, runtime := a.One(t, "BedrockAgentCore::Gateway"), a.One(t, "BedrockAgentCore::Runtime")
	issuer, audience := runtime.Text("EnvironmentVariables.OIDC_ISSUER"), runtime.Text("EnvironmentVariables.OIDC_AUDIENCE")
	if !settings.SignIn() {
		gateway.Expect(t, expect{"AuthorizerType": "NONE", "DomainOverride": ""})
		runtime.Expect(t, expect{"EnvironmentVariables.OIDC_ISSUER": ""})
		return
	}
	const authorizer = "AuthorizerConfiguration.CustomJWTAuthorizer."
	gateway.Expect(t, expect{
		"AuthorizerType":               "CUSTOM_JWT",
		authorizer + "DiscoveryUrl":    issuer + "/.well-known/openid-configuration",
		authorizer + "AllowedAudience": audience,
		authorizer + "AllowedScopes":   settings.Scope,
		"DomainOverride.DefaultDomain": settings.Domain,
	})
	runtime.Expect(t, expect{"EnvironmentVariables.OIDC_SCOPE": settings.Scope})
	want := "urn:nobody:" // until the Gateway has a URL
	if settings.Domain != "" {
		want = "https://app.example.com/mcp"
	}
	if issuer == "" || !strings.HasPrefix(audience, want) {
		t.Errorf("the issuer is %q, and the audience %q", issuer, audience)
	}
}

func checkNetwork(t *testing.T, a *cfntest.Assembly, settings deploy.Settings) {
	want := `{"NetworkMode":"PUBLIC"}`
	if settings.Subnets != nil {
		want = `{"NetworkMode":"VPC","NetworkModeConfig":{"SecurityGroups":["sg-01234567"],"Subnets":["subnet-01234567","subnet-89abcdef"]}}`
	}
	if got := a.One(t, "BedrockAgentCore::Runtime").JSON("NetworkConfiguration"); got != want {
		t.Errorf("the network is %s", got)
	}
}

// checkStandIn holds the quick tools of the other tests to the real templates.
func checkStandIn(t *testing.T, a *cfntest.Assembly, release deploy.Release) {
	known := func(outputs driver.Outputs) driver.Outputs {
		outputs = maps.Clone(outputs)
		maps.DeleteFunc(outputs, func(name, _ string) bool { return strings.HasPrefix(name, "ExportsOutput") }) // the CDK's own
		for name, value := range outputs {
			if strings.Contains(value, "${") && !strings.HasPrefix(value, "${Edge") {
				outputs[name] = "${unknown}"
			}
		}
		return outputs
	}
	quick := deploytest.OutputsOf(release)
	for stack, outputs := range a.Outputs {
		if diff := cmp.Diff(known(outputs), quick[stack]); diff != "" {
			t.Errorf("the outputs of %s (-real +stand-in):\n%s", stack, diff)
		}
	}
}

func TestTheServerGetsItsEnvironmentAndRights(t *testing.T) {
	app := deploy.App{Name: "tides", Package: ".", Service: true, Resources: func(stack *deploy.Stack) { stack.Setenv("PORT_OF", "Hull") }}
	a, _, err := dryRun(t, app, "--traces --service-url https://api.example.com/v1 --service-secret tides/key --domain app.example.com --hosted-zone Z1")
	if err != nil {
		t.Fatal(err)
	}
	var got map[string]string
	a.One(t, "BedrockAgentCore::Runtime").Decode(t, "EnvironmentVariables", &got)
	if diff := cmp.Diff(map[string]string{
		"AWS_REGION": "us-east-1", "BEHIND_GATEWAY": "true", "LISTEN_ADDR": "0.0.0.0:8000", "TOOL_PREFIX": "tides___",
		"PUBLIC_URL": "https://app.example.com/mcp", "SERVICE_URL": "https://api.example.com/v1", "SERVICE_SECRET": "tides/key",
		"OTEL_SERVICE_NAME": "tides-dev", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": "https://xray.us-east-1.amazonaws.com/v1/traces",
		"PORT_OF": "Hull",
	}, got); diff != "" {
		t.Error(diff)
	}
	grants := a.Grants(t, a.One(t, "IAM::Role", "RuntimeRole"))
	for _, want := range []string{"xray:PutSpans *", "secretsmanager:GetSecretValue arn:aws:secretsmanager:us-east-1:123456789012:secret:tides/key-??????"} {
		if !slices.Contains(grants, want) {
			t.Errorf("%s is not among %v", want, grants)
		}
	}
	// The path for ChatGPT's token has no way to the Gateway, even before there is a token.
	distribution := a.One(t, "CloudFront::Distribution")
	distribution.Expect(t, expect{
		"DistributionConfig.CacheBehaviors.0.PathPattern":    challenge,
		"DistributionConfig.CacheBehaviors.0.TargetOriginId": distribution.Text("DistributionConfig.Origins.1.Id"),
		"DistributionConfig.Origins.1.OriginCustomHeaders":   "",
	})
	const decrypt = `{"Action":"kms:Decrypt","Condition":{"StringEquals":{"kms:ViaService":"secretsmanager.us-east-1.amazonaws.com"}}`
	if policy := a.One(t, "IAM::Policy", "RuntimeRole").JSON("PolicyDocument"); !strings.Contains(policy, decrypt) {
		t.Errorf("a secret with a key of the company's own could not be read: %s", policy)
	}
	for _, finding := range a.Findings(t) {
		t.Error(finding)
	}

	app.Resources = func(stack *deploy.Stack) { stack.Setenv("OIDC_ISSUER", "") }
	if _, _, err := dryRun(t, app, signIns["issuer"]); err == nil || !strings.Contains(err.Error(), "already has OIDC_ISSUER") {
		t.Errorf("an App that undoes sign-in gave %v", err)
	}
}

// The App is the example in docs/deploy.md.
func TestAFindingOfCdkNagStopsARunUnlessItHasAReason(t *testing.T) {
	hasReason := true
	app := deploy.App{Name: "tides", Package: ".", Service: true, Resources: func(stack *deploy.Stack) {
		queue := awssqs.NewQueue(stack.Stack, new("Orders"), &awssqs.QueueProps{EnforceSSL: new(true)})
		if hasReason {
			cdkgo.SuppressNag(queue, "SQS3", "Its reader keeps what it cannot handle.")
		}
		cdkgo.Allow(stack.Server.Role, queue.QueueArn(), "sqs:SendMessage")
		stack.Setenv("ORDERS_URL", *queue.QueueUrl())
	}}
	if _, _, err := dryRun(t, app); err != nil {
		t.Error(err)
	}
	hasReason = false
	a, _, err := dryRun(t, app)
	if findings := strings.Join(a.Findings(t), "\n"); err == nil || !strings.Contains(findings, "AwsSolutions-SQS3") {
		t.Errorf("got %v, and the findings:\n%s", err, findings)
	}
}
