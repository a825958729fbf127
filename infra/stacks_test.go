package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"example.com/unicornrentals/infra/allowlist"
	"example.com/unicornrentals/infra/artifact"
	"example.com/unicornrentals/infra/cdkgo"
	"example.com/unicornrentals/infra/deploy"
	"example.com/unicornrentals/infra/testkit/cfntest"
	"example.com/unicornrentals/internal/testkit/testenv"
)

type expect = map[string]string

func same(t *testing.T, what string, got, want []string) {
	t.Helper()
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestFirstDeploy(t *testing.T) {
	for name, v := range map[string]cfntest.Variant{"guest": guest, "everything": everything, "shipped": shipped} {
		t.Run(name, func(t *testing.T) { cfntest.CheckGateway(t, v.Load(t)) })
	}
}

// These are the ids that existing deployments have. Never update them to make this test pass.
func TestUpgradesKeepTheTableAndTheURL(t *testing.T) {
	for _, c := range []struct {
		variant             cfntest.Variant
		deployment          string
		gatewayID, nameEnds string
	}{
		{guest, "unicorn-rentals", "ServerguestGateway2236BD8F", "-guest"},
		{everything, "unicorn-rentals", "ServersigninGateway43ED0E2F", "-signin"},
		{shipped, "unicorn-the-longest-name-allowed", "ServersigninGateway43ED0E2F", "-signin"},
	} {
		a := c.variant.Load(t)
		cfntest.CheckPinnedIDs(t, a, map[string]map[string]string{
			c.deployment + "-data":   {"TableCD117FA1": "DynamoDB::Table"},
			c.deployment + "-images": {"Repository22E53BBD": "ECR::Repository"},
			c.deployment + "-app":    {c.gatewayID: "BedrockAgentCore::Gateway", "PicturesDistributionBD01015C": "CloudFront::Distribution"},
		})
		a.One(t, "BedrockAgentCore::Gateway").Expect(t, expect{"Name": c.deployment + c.nameEnds})
		a.One(t, "DynamoDB::Table").Expect(t, expect{"TableName": ""})
	}
	if name := newApp().Command(deploy.Toolchain{}).Flag("name").DefValue; name != "rentals" {
		t.Errorf("the default deployment is %q", name)
	}
}

func TestTheChecksCanFail(t *testing.T) {
	testenv.Tool(t, "node")
	dir := t.TempDir()
	err := cdkgo.Synth(dir, func(cdk awscdk.App) {
		bucket := awss3.NewCfnBucket(cdkgo.NewStack(cdk, "bad", "", "", ""), new("Bucket"), nil)
		bucket.AddPropertyOverride(new("NoSuchProperty"), true)
	})
	findings := strings.Join(cfntest.Load(t, dir).Findings(t), "\n")
	if err == nil || !strings.Contains(findings, "NoSuchProperty") || !strings.Contains(findings, "AwsSolutions-S1") {
		t.Errorf("got %v, and the findings:\n%s", err, findings)
	}
}

func TestTheCDKKeepsOutOfTheUsersHome(t *testing.T) {
	guest.Load(t)
	if cached, err := os.ReadDir(filepath.Join(scratch, ".cdk", "cache", "fingerprints")); len(cached) == 0 {
		t.Errorf("the CDK's cache is not in the scratch folder: %v", err)
	}
}

func TestShippedArtifacts(t *testing.T) {
	a := shipped.Load(t)
	image := testenv.Must(tarball.ImageFromPath(filepath.Join(a.Dir, "image.tar"), nil))
	uri := a.One(t, "BedrockAgentCore::Runtime").Text("AgentRuntimeArtifact.ContainerConfiguration.ContainerUri")
	if !strings.HasSuffix(uri, ":"+testenv.Must(artifact.Tag(image))) {
		t.Errorf("%s is not the image that was built", uri)
	}
	if size := testenv.Must(os.Stat(filepath.Join(a.Dir, "image.tar"))).Size(); size > 8e6 {
		t.Errorf("the image takes %d bytes", size)
	}
	for _, name := range []string{"Service", "Refresher", "Interceptor"} {
		a.One(t, "Lambda::Function", name).Expect(t, expect{"Architectures": "arm64", "Runtime": "provided.al2023", "TracingConfig.Mode": "Active"})
	}
}

func TestEachFlagReachesTheTemplate(t *testing.T) {
	a := shipped.Load(t)
	a.One(t, "BedrockAgentCore::Runtime").Expect(t, expect{
		"AgentRuntimeName":                       "unicorn_the_longest_name_allowed",
		"EnvironmentVariables.OIDC_ISSUER":       issuer,
		"EnvironmentVariables.OIDC_AUDIENCE":     audience,
		"EnvironmentVariables.OIDC_SCOPE":        "rent",
		"EnvironmentVariables.GUARDRAIL_VERSION": a.One(t, "Bedrock::GuardrailVersion").Attr("Version"),
	})
	a.One(t, "WAFv2::IPSet", "Fixed").Expect(t, expect{"Addresses": "160.79.104.0/21 192.0.2.7/32"})
	a.One(t, "SNS::Subscription").Expect(t, expect{"Endpoint": "ops@example.com", "Protocol": "email"})
}

func TestTheTableOutlivesTheApp(t *testing.T) {
	a := guest.Load(t)
	table := a.One(t, "DynamoDB::Table")
	table.Expect(t, expect{"BillingMode": "PAY_PER_REQUEST", "PointInTimeRecoverySpecification.PointInTimeRecoveryEnabled": "true"})
	table.Expect(t, expect{"TimeToLiveSpecification.AttributeName": "expires_at", "TimeToLiveSpecification.Enabled": "true"})
	for _, r := range a.Resources {
		if kept := r.DeletionPolicy == "Retain"; kept != (r == table) || kept != (r.Stack == table.Stack) {
			t.Errorf("%s has the deletion policy %q", r.Metadata.Path, r.DeletionPolicy)
		}
	}
	a.One(t, "ECR::Repository").Expect(t, expect{"EmptyOnDelete": "true"})
}

func TestLeastPrivilege(t *testing.T) {
	a := everything.Load(t)
	each := func(resource string, actions ...string) (grants []string) {
		for _, action := range actions {
			grants = append(grants, action+" "+resource)
		}
		return grants
	}
	arn := func(kind string, path ...string) string { return a.One(t, kind, path...).Attr("Arn") }
	function := func(name string) []string {
		return slices.Concat(
			each(arn("Logs::LogGroup", name), "logs:CreateLogStream", "logs:PutLogEvents"),
			each("*", "xray:PutTraceSegments", "xray:PutTelemetryRecords"))
	}
	runtime := a.One(t, "BedrockAgentCore::Runtime").Attr("AgentRuntimeArn")
	const logs = "arn:aws:logs:us-east-1:123456789012:log-group:"

	for role, want := range map[string][][]string{
		"Service":     {function("Service"), each(arn("DynamoDB::Table"), "dynamodb:GetItem", "dynamodb:Query", "dynamodb:PutItem")},
		"Refresher":   {function("Refresher"), each(arn("WAFv2::IPSet", "OpenAI"), "wafv2:GetIPSet", "wafv2:UpdateIPSet")},
		"Interceptor": {function("Interceptor")},
		"GatewayRole": {
			each(runtime, "bedrock-agentcore:InvokeAgentRuntime"),
			each(runtime+"/runtime-endpoint/*", "bedrock-agentcore:InvokeAgentRuntime"),
			each(arn("Lambda::Function", "Interceptor"), "lambda:InvokeFunction"),
		},
		"RuntimeRole": {
			each("*", "ecr:GetAuthorizationToken"),
			each("arn:aws:ecr:us-east-1:123456789012:repository/unicorn-rentals", "ecr:BatchGetImage", "ecr:GetDownloadUrlForLayer"),
			each(logs+"*", "logs:DescribeLogGroups"),
			each(logs+"/aws/bedrock-agentcore/runtimes/unicorn_rentals-*",
				"logs:CreateLogGroup", "logs:CreateLogStream", "logs:DescribeLogStreams", "logs:PutLogEvents"),
			each(arn("Lambda::Function", "Service"), "lambda:InvokeFunction"),
			each(a.One(t, "Bedrock::Guardrail").Attr("GuardrailArn"), "bedrock:ApplyGuardrail"),
		},
	} {
		same(t, role, a.Grants(t, a.One(t, "IAM::Role", role)), slices.Concat(want...))
	}
}

func TestFirewall(t *testing.T) {
	a := everything.Load(t)
	acl := a.One(t, "WAFv2::WebACL")
	const listed = "Rules.0.Statement.NotStatement.Statement.OrStatement.Statements."
	acl.Expect(t, expect{
		"DefaultAction": "map[Allow:map[]]",

		"Rules.0.Priority": "0", "Rules.0.Action": "map[Block:map[]]",
		listed + "0.IPSetReferenceStatement.Arn":           a.One(t, "WAFv2::IPSet", "OpenAI").Attr("Arn"),
		listed + "1.IPSetReferenceStatement.Arn":           a.One(t, "WAFv2::IPSet", "Fixed").Attr("Arn"),
		listed + "2.IPSetReferenceStatement.Arn":           a.One(t, "WAFv2::IPSet", "FixedV6").Attr("Arn"),
		listed + "3.RegexPatternSetReferenceStatement.Arn": a.One(t, "WAFv2::RegexPatternSet").Attr("Arn"),
		listed + "4": "",

		"Rules.1.Priority": "1", "Rules.1.OverrideAction": "map[None:map[]]",
		"Rules.1.Statement.ManagedRuleGroupStatement.Name":                              "AWSManagedRulesCommonRuleSet",
		"Rules.1.Statement.ManagedRuleGroupStatement.RuleActionOverrides.0.Name":        "SizeRestrictions_BODY",
		"Rules.1.Statement.ManagedRuleGroupStatement.RuleActionOverrides.0.ActionToUse": "map[Count:map[]]",

		"Rules.2.Priority": "2", "Rules.2.Statement.ManagedRuleGroupStatement.Name": "AWSManagedRulesKnownBadInputsRuleSet",

		"Rules.3.Priority": "3", "Rules.3.Action": "map[Block:map[]]", "Rules.3.Statement.RateBasedStatement.Limit": "3000",
		"Rules.4": "",
	})
	a.One(t, "WAFv2::IPSet", "Fixed").Expect(t, expect{"Addresses": "160.79.104.0/21 0.0.0.0/1 128.0.0.0/1"})
	a.One(t, "WAFv2::IPSet", "FixedV6").Expect(t, expect{"Addresses": "2001:db8::/32", "IPAddressVersion": "IPV6"})
	guest.Load(t).One(t, "WAFv2::IPSet", "Fixed").Expect(t, expect{"Addresses": "160.79.104.0/21"})
}

func TestNoDeployRewritesChatGPTsAddresses(t *testing.T) {
	a := guest.Load(t)
	before, after := a.One(t, "WAFv2::IPSet", "OpenAI"), everything.Load(t).One(t, "WAFv2::IPSet", "OpenAI")
	if diff := cmp.Diff(before, after); diff != "" {
		t.Error(diff)
	}
	refresher := a.One(t, "Lambda::Function", "Refresher")
	refresher.Expect(t, expect{"Environment.Variables.LIST_URL": allowlist.OpenAIList})
	a.One(t, "Events::Rule").Expect(t, expect{"ScheduleExpression": "rate(1 day)", "Targets.0.Arn": refresher.Attr("Arn")})
}

func TestAChangeOfModeReplacesOnlyTheGateway(t *testing.T) {
	before, after := guest.Load(t), everything.Load(t)
	for kind, replaced := range map[string]bool{
		"BedrockAgentCore::Gateway": true, "BedrockAgentCore::GatewayTarget": true, "WAFv2::WebACLAssociation": true,
		"BedrockAgentCore::Runtime": false, "WAFv2::WebACL": false, "DynamoDB::Table": false,
	} {
		if replaced != (before.One(t, kind).ID != after.One(t, kind).ID) {
			t.Errorf("%s: replaced should be %t", kind, replaced)
		}
	}
	// The old and the new Gateway overlap, so their names must differ. A Runtime's must not.
	before.One(t, "BedrockAgentCore::Gateway").Expect(t, expect{"Name": "unicorn-rentals-guest", "AuthorizerType": "NONE"})
	after.One(t, "BedrockAgentCore::Gateway").Expect(t, expect{"Name": "unicorn-rentals-signin", "AuthorizerType": "CUSTOM_JWT"})
	for _, a := range []*cfntest.Assembly{before, after} {
		a.One(t, "BedrockAgentCore::Runtime").Expect(t, expect{
			"AgentRuntimeName": "unicorn_rentals", "LifecycleConfiguration.IdleRuntimeSessionTimeout": "300",
		})
	}
}

func TestSignIn(t *testing.T) {
	a := everything.Load(t)
	gateway := a.One(t, "BedrockAgentCore::Gateway")
	gateway.Expect(t, expect{
		"AuthorizerConfiguration.CustomJWTAuthorizer.AllowedAudience": audience,
		"AuthorizerConfiguration.CustomJWTAuthorizer.AllowedScopes":   "rent",
	})
	a.One(t, "BedrockAgentCore::GatewayRateLimit").Expect(t, expect{
		"GatewayIdentifier": gateway.Attr("GatewayIdentifier"), "DimensionKeys": "$.context.jwt.sub",
		"Entries.0.Dimensions": "map[$.context.jwt.sub:*]", "Entries.0.Requests": "map[Period:minute Rate:120]",
	})
}

func TestTwoDeploymentsShareNoName(t *testing.T) {
	other := shipped.Load(t)
	for id, r := range everything.Load(t).Resources {
		for _, property := range []string{"Name", "AgentRuntimeName", "RepositoryName", "AlarmName", "DashboardName", "OriginAccessControlConfig.Name"} {
			name := r.Text(property)
			if twin := other.Resources[id]; twin != nil && name != "" && name != target && twin.Text(property) == name {
				t.Errorf("both have the %s %s", r.Type, name)
			}
		}
	}
}

func TestPicturesArePrivate(t *testing.T) {
	a := guest.Load(t)
	a.One(t, "S3::Bucket").Expect(t, expect{
		"PublicAccessBlockConfiguration": "map[BlockPublicAcls:true BlockPublicPolicy:true IgnorePublicAcls:true RestrictPublicBuckets:true]",
	})
	distribution := a.One(t, "CloudFront::Distribution")
	distribution.Expect(t, expect{"DistributionConfig.Origins.0.OriginAccessControlId": a.One(t, "CloudFront::OriginAccessControl").Attr("Id")})
	a.One(t, "BedrockAgentCore::Runtime").Expect(t, expect{"EnvironmentVariables.PICTURES_URL": "https://" + distribution.Attr("DomainName")})
}

func TestEachAlarmIsThereAndExplained(t *testing.T) {
	a := everything.Load(t)
	want := []string{"FailedToolCalls", "AllowlistNotRefreshed"}
	for _, part := range []string{"Gateway", "Runtime", "Service", "Interceptor"} {
		want = append(want, part+"Errors", part+"Throttles", part+"Latency")
	}
	manual := string(testenv.Must(os.ReadFile(filepath.Join(testenv.Root(), "docs", "operating.md"))))
	var got []string
	for _, alarm := range a.All("CloudWatch::Alarm") {
		signal := strings.TrimPrefix(alarm.Text("AlarmName"), "unicorn-rentals-")
		got = append(got, signal)
		if !strings.Contains(manual, "`"+signal+"`") {
			t.Errorf("docs/operating.md does not explain %s", signal)
		}
	}
	same(t, "alarms", got, want)
	a.One(t, "CloudWatch::Alarm", "GatewayErrors").Expect(t, expect{"Dimensions": fmt.Sprintf(
		"map[Name:Operation Value:InvokeGateway] map[Name:Protocol Value:MCP] map[Name:Resource Value:%s]",
		a.One(t, "BedrockAgentCore::Gateway").Attr("GatewayArn"))})
}

func TestTheStepsFindTheirOutputs(t *testing.T) {
	a := everything.Load(t)
	if a.Outputs[deployment.DataStack()][OutputTable] == "" || a.Outputs[deployment.AppStack()]["GatewayResourceUrl"] == "" {
		t.Errorf("the outputs are %v", a.Outputs)
	}
}

func TestWithoutPicturesThereIsNoCloudFront(t *testing.T) {
	a := native("plain", "--pictures=false").Load(t)
	if left := append(a.All("CloudFront::Distribution"), a.All("S3::Bucket")...); len(left) > 0 {
		t.Errorf("it has %s", left[0].Metadata.Path)
	}
	a.One(t, "BedrockAgentCore::Runtime").Expect(t, expect{"EnvironmentVariables.PICTURES_URL": ""})
}

func TestOnlyAChangeOfRulesPublishesANewGuardrail(t *testing.T) {
	version := func() string {
		dir := t.TempDir()
		if err := cdkgo.Synth(dir, func(cdk awscdk.App) { newGuardrail(cdkgo.NewStack(cdk, "s", "A stack", "", ""), "unicorn-rentals") }); err != nil {
			t.Fatal(err)
		}
		return cfntest.Load(t, dir).One(t, "Bedrock::GuardrailVersion").Text("Description")
	}
	before := everything.Load(t).One(t, "Bedrock::GuardrailVersion").Text("Description")
	if again := version(); again != before {
		t.Errorf("the same rules gave %q and %q", before, again)
	}
	defer func(old []string) { personalData = old }(personalData)
	personalData = personalData[1:]
	if after := version(); after == before {
		t.Errorf("both versions are %q", after)
	}
}
