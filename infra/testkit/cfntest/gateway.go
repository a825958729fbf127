package cfntest

import (
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// CheckGateway checks an assembly that uses package mcpgateway, for the faults that
// pass synthesis and then fail a first deploy or leave the server open.
func CheckGateway(t *testing.T, a *Assembly) {
	var (
		runtime     = a.One(t, "BedrockAgentCore::Runtime")
		gateway     = a.One(t, "BedrockAgentCore::Gateway")
		target      = a.One(t, "BedrockAgentCore::GatewayTarget")
		admission   = a.One(t, "BedrockAgentCore::ResourcePolicy")
		firewall    = a.One(t, "WAFv2::WebACLAssociation")
		repository  = a.One(t, "ECR::Repository")
		runtimeRole = a.Referred(t, runtime.Text("RoleArn"))
		gatewayRole = a.Referred(t, gateway.Text("RoleArn"))
	)

	t.Run("schemas and cdk-nag find nothing", func(t *testing.T) {
		for _, finding := range a.Findings(t) {
			t.Error(finding)
		}
	})

	t.Run("each resource waits for what its creation uses", func(t *testing.T) {
		for later, earlier := range map[*Resource][]*Resource{
			target:  append(a.Policies(gatewayRole), admission, firewall),
			gateway: a.Policies(gatewayRole),
			runtime: a.Policies(runtimeRole),
		} {
			if len(earlier) == 0 {
				t.Errorf("%s has a role with no policy", later.Type)
			}
			for _, r := range earlier {
				if !a.After(later, r) {
					t.Errorf("%s does not wait for %s", later.Type, r.Metadata.Path)
				}
			}
		}
		for _, filter := range a.All("Logs::MetricFilter") {
			if !a.After(filter, a.One(t, "Custom::LogRetention")) {
				t.Errorf("%s does not wait for its log group", filter.Metadata.Path)
			}
		}
	})

	t.Run("nothing waits for itself", func(t *testing.T) {
		for _, r := range a.Resources {
			if a.After(r, r) {
				t.Errorf("%s is in a cycle", r.Metadata.Path)
			}
		}
	})

	t.Run("the image is pushed first, under its digest", func(t *testing.T) {
		if repository.Stack == runtime.Stack {
			t.Error("the repository is new in the Runtime's own stack")
		}
		image := runtime.Text("AgentRuntimeArtifact.ContainerConfiguration.ContainerUri")
		prefix := fmt.Sprintf("%s.dkr.ecr.%s.amazonaws.com/%s:", Account, Region, repository.Text("RepositoryName"))
		if !regexp.MustCompile("^" + regexp.QuoteMeta(prefix) + "[0-9a-f]{64}$").MatchString(image) {
			t.Errorf("the image is %s, want %s and a digest's hex", image, prefix)
		}
	})

	t.Run("the Runtime is pinned, and can find its credentials", func(t *testing.T) {
		runtime.Expect(t, map[string]string{
			"ProtocolConfiguration":                          "MCP",
			"PlatformVersion":                                "V1",
			"AuthorizerConfiguration":                        "",
			"EnvironmentVariables.AWS_REGION":                Region,
			"EnvironmentVariables.AWS_EC2_METADATA_DISABLED": "",
		})
		if slices.Contains(runtime.List("RequestHeaderConfiguration.RequestHeaderAllowlist"), "Authorization") {
			t.Error("a Runtime that takes SigV4 may not list Authorization")
		}
	})

	t.Run("roles trust their own resource in this account", func(t *testing.T) {
		for role, id := range map[*Resource]string{
			runtimeRole: "runtime/" + runtime.Text("AgentRuntimeName"),
			gatewayRole: "gateway/" + gateway.Text("Name"),
		} {
			const trust = "AssumeRolePolicyDocument.Statement.0."
			role.Expect(t, map[string]string{
				trust + "Principal.Service":                        "bedrock-agentcore.amazonaws.com",
				trust + "Condition.StringEquals.aws:SourceAccount": Account,
			})
			pattern, arn := role.Text(trust+"Condition.ArnLike.aws:SourceArn"), fmt.Sprintf("arn:aws:bedrock-agentcore:%s:%s:%s", Region, Account, id)
			own, _ := path.Match(pattern, arn+"-abcde12345")
			other, _ := path.Match(pattern, arn+"2-abcde12345")
			if role == runtimeRole && pattern != arn+"*" {
				t.Errorf("the Runtime's role trusts %s, unlike the CDK's", pattern)
			}
			if !own || other && role == gatewayRole { // a Runtime's pattern is the CDK's, which has no hyphen
				t.Errorf("%s trusts %s", role.Metadata.Path, pattern)
			}
		}
	})

	t.Run("the Runtime admits the Gateway alone", func(t *testing.T) {
		checkAdmission(t, admission, runtime.Attr("AgentRuntimeArn"), gatewayRole.Attr("Arn"))
	})

	t.Run("the Gateway signs its calls to the Runtime", func(t *testing.T) {
		arn := url.QueryEscape(fmt.Sprintf("arn:aws:bedrock-agentcore:%s:%s:runtime/", Region, Account)) + runtime.Attr("AgentRuntimeId")
		target.Expect(t, map[string]string{
			"TargetConfiguration.Mcp.McpServer.Endpoint": "https://bedrock-agentcore." + Region + ".amazonaws.com/runtimes/" + arn + "/invocations?qualifier=DEFAULT",

			"CredentialProviderConfigurations.0.CredentialProviderType":                           "GATEWAY_IAM_ROLE",
			"CredentialProviderConfigurations.0.CredentialProvider.IamCredentialProvider.Service": "bedrock-agentcore",
		})
	})

	t.Run("the Gateway speaks the versions that have sessions, and neither searches nor logs", func(t *testing.T) {
		gateway.Expect(t, map[string]string{
			"ProtocolConfiguration.Mcp.SupportedVersions": "2025-03-26 2025-06-18 2025-11-25",
			"ProtocolConfiguration.Mcp.SearchType":        "",
			"ExceptionLevel":                              "",
		})
		if n := len(gateway.Text("ProtocolConfiguration.Mcp.Instructions")); n == 0 || n > 2048 {
			t.Errorf("the instructions are %d characters long", n)
		}
		if logs := append(a.All("Logs::DeliverySource"), a.All("WAFv2::LoggingConfiguration")...); len(logs) > 0 {
			t.Errorf("%s would log requests", logs[0].Metadata.Path)
		}
	})

	t.Run("the WAF guards the Gateway, and no rule skips the rest", func(t *testing.T) {
		firewall.Expect(t, map[string]string{"ResourceArn": gateway.Attr("GatewayArn")})
		gateway.Expect(t, map[string]string{"WafConfiguration": ""})
		acl := a.Referred(t, firewall.Text("WebACLArn"))
		acl.Expect(t, map[string]string{"Scope": "REGIONAL"})
		if strings.Contains(acl.JSON("Rules"), `"Allow"`) {
			t.Error("a rule allows")
		}
		if strings.Contains(acl.JSON(""), `"SampledRequestsEnabled":true`) {
			t.Error("sampled requests would show tokens")
		}
	})

	t.Run("logs expire and alarms are heard", func(t *testing.T) {
		for _, log := range append(a.All("Logs::LogGroup"), a.One(t, "Custom::LogRetention")) {
			if days := log.Text("RetentionInDays"); days != "30" && days != "365" {
				t.Errorf("%s is kept for %q days", log.Metadata.Path, days)
			}
		}
		a.One(t, "Custom::LogRetention").Expect(t, map[string]string{"RemovalPolicy": "retain"}) // through a failed first deploy
		topic := a.One(t, "SNS::Topic")
		for _, alarm := range a.All("CloudWatch::Alarm") {
			alarm.Expect(t, map[string]string{"AlarmActions": topic.Ref()})
		}
		if !strings.Contains(a.One(t, "SNS::TopicPolicy").JSON(""), `"Service":"cloudwatch.amazonaws.com"`) {
			t.Error("CloudWatch may not publish to the topic")
		}
	})
}

// checkAdmission evaluates the Runtime's resource policy for each caller and each way of
// invoking it.
func checkAdmission(t *testing.T, admission *Resource, runtime, gatewayRole string) {
	var policy struct {
		Statement []struct {
			Effect, Resource  string
			Action, Principal any
			Condition         struct{ ArnNotEquals map[string]string }
		}
	}
	if err := json.Unmarshal([]byte(admission.Text("Policy")), &policy); err != nil {
		t.Fatal(err)
	}
	admission.Expect(t, map[string]string{"ResourceArn": runtime})
	for _, variant := range []string{"", "Command", "CommandShell", "ForUser", "WithWebSocketStream", "WithWebSocketStreamForUser"} {
		for _, caller := range []string{gatewayRole, "an administrator"} {
			action, effects := "bedrock-agentcore:InvokeAgentRuntime"+variant, []string{}
			for _, s := range policy.Statement {
				named, _ := s.Principal.(map[string]any)
				if s.Resource == runtime && slices.Contains(texts(s.Action), action) &&
					(s.Principal == "*" || named["AWS"] == caller) && s.Condition.ArnNotEquals["aws:PrincipalArn"] != caller {
					effects = append(effects, s.Effect)
				}
			}
			want := "Deny"
			if variant == "" && caller == gatewayRole {
				want = "Allow"
			}
			if !slices.Equal(effects, []string{want}) {
				t.Errorf("%s by %s: %v, want %s", action, caller, effects, want)
			}
		}
	}
}
