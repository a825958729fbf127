package deploy_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsecr"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssns"

	"example.com/unicornrentals/infra/cdkgo"
	"example.com/unicornrentals/infra/mcpgateway"
	"example.com/unicornrentals/infra/testkit/cfntest"
	"example.com/unicornrentals/internal/testkit/testenv"
)

func TestTwoServersInATeamsOwnStack(t *testing.T) {
	testenv.Tool(t, "node")
	const topic = "arn:aws:sns:us-east-1:123456789012:on-call"
	dir := t.TempDir()
	testenv.Must(0, cdkgo.Synth(dir, func(app awscdk.App) {
		stack := cdkgo.NewStack(app, "team", "Two servers", "", "")
		shared := mcpgateway.Props{
			Repository: awsecr.Repository_FromRepositoryName(stack, new("Images"), new("team/images")),
			AlarmTopic: awssns.Topic_FromTopicArn(stack, new("Topic"), new(topic)),
		}
		shared.InterceptorCode = t.TempDir()
		testenv.Must(0, os.WriteFile(filepath.Join(shared.InterceptorCode, "bootstrap"), nil, 0o755))
		tides, winds := shared, shared
		tides.Name, tides.Target, tides.ImageTag = "tides", "tides", "v1"
		winds.Name, winds.Target, winds.ImageTag, winds.Versions = "winds", "winds", "v2", mcpgateway.AllVersions

		first := mcpgateway.New(stack, "Tides", tides)
		mcpgateway.New(stack, "Winds", winds)
		cdkgo.Output(stack, "All", new(*first.URL+" "+*first.GatewayARN+" "+*first.RuntimeARN))
	}))

	a := cfntest.Load(t, dir)
	for _, finding := range a.Findings(t) {
		t.Error(finding)
	}
	gateway, runtime := a.One(t, "BedrockAgentCore::Gateway", "Tides"), a.One(t, "BedrockAgentCore::Runtime", "Tides")
	want := gateway.Attr("GatewayUrl") + " " + gateway.Attr("GatewayArn") + " " + runtime.Attr("AgentRuntimeArn")
	if outputs := a.Outputs["team"]; len(outputs) != 1 || outputs["All"] != want {
		t.Errorf("the outputs are %v", outputs)
	}

	const idle = "LifecycleConfiguration.IdleRuntimeSessionTimeout"
	runtime.Expect(t, expect{
		"AgentRuntimeArtifact.ContainerConfiguration.ContainerUri": "123456789012.dkr.ecr.us-east-1.amazonaws.com/team/images:v1",
		idle: "300",
	})
	a.One(t, "BedrockAgentCore::Runtime", "Winds").Expect(t, expect{idle: "60"})
	a.One(t, "BedrockAgentCore::GatewayTarget", "Tides").Expect(t, expect{
		"MetadataConfiguration": "map[AllowedRequestHeaders:[Mcp-Session-Id] AllowedResponseHeaders:[Mcp-Session-Id]]",
	})
	for _, alarm := range a.All("CloudWatch::Alarm") {
		alarm.Expect(t, expect{"AlarmActions": topic})
	}

	seen := map[string]bool{}
	for _, r := range a.Resources {
		for _, property := range []string{"Name", "AgentRuntimeName", "AlarmName", "DashboardName"} {
			name := r.Type + " " + r.Text(property)
			if r.Text(property) != "" && seen[name] {
				t.Errorf("both have the %s", name)
			}
			seen[name] = true
		}
	}
}

// This is a CDK app as the first release's guide had one written. Never change it to make it build.
func TestACDKAppOfTheFirstRelease(t *testing.T) {
	testenv.Tool(t, "node")
	dir := t.TempDir()
	testenv.Must(0, cdkgo.Synth(dir, func(app awscdk.App) {
		mcpgateway.NewRepository(cdkgo.NewStack(app, "images", "The images", "", ""), "tides")
		server := mcpgateway.New(cdkgo.NewStack(app, "server", "The server", "", ""), "Server", mcpgateway.Props{
			Name: "tides", ImageTag: strings.Repeat("a", 64), Target: "tides", Instructions: "Ask about tides.", AlarmEmail: "ops@example.com",
			Environment: map[string]*string{"AWS_REGION": new("us-east-1"), "TOOL_PREFIX": new(mcpgateway.ToolPrefix("tides"))},
		})
		cdkgo.Allow(server.Role, new("arn:aws:sqs:us-east-1:123456789012:orders"), "sqs:SendMessage")
	}))

	a := cfntest.Load(t, dir)
	cfntest.CheckGateway(t, a)
	cfntest.CheckPinnedIDs(t, a, map[string]map[string]string{
		"images": {"Repository22E53BBD": "ECR::Repository"},
		"server": {"ServerguestGateway2236BD8F": "BedrockAgentCore::Gateway", "ServerRuntimeFBF1BE13": "BedrockAgentCore::Runtime"},
	})
	a.One(t, "BedrockAgentCore::Runtime").Expect(t, expect{"EnvironmentVariables.TOOL_PREFIX": "tides___"})
}
