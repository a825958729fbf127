package pipeline

import (
	"fmt"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"example.com/unicornrentals/infra/allowlist"
)

// edgeRegion holds a domain's certificate and firewall, wherever the App is.
const edgeRegion = allowlist.CloudFrontRegion

// A right is some actions on one resource.
type right struct {
	resource string
	actions  []string
}

func allow(resource string, actions ...string) right { return right{resource, actions} }

// arn names a resource of this account. A global service has no Region.
func arn(service, region, resource string) string {
	return fmt.Sprintf("arn:%s:%s:%s:%s:%s", *awscdk.Aws_PARTITION(), service, region, *awscdk.Aws_ACCOUNT_ID(), resource)
}

// edgeStacks names the stacks that this Region's stages have in the edge Region.
func edgeStacks(props Props) string {
	return arn("cloudformation", edgeRegion, "stack/"+props.App+"-*-edge-"+*awscdk.Aws_REGION()+"/*")
}

// hostsStacks names the stacks that let hosts sign in with an existing user pool. Apps share them.
func hostsStacks() string { return arn("cloudformation", *awscdk.Aws_REGION(), "stack/mcpapp-hosts-*") }

// diffRights are the calls that a deploy makes before it changes anything. A pull request runs its
// own code with them, so none may return users' data or a secret. That rules out the CDK's lookup
// role, which can read nearly everything.
func diffRights(props Props) []right {
	here, stages := *awscdk.Aws_REGION(), props.App+"-*"
	readStack := []string{"cloudformation:DescribeStacks", "cloudformation:GetTemplate"}
	return []right{
		allow(arn("cloudformation", here, "stack/"+stages), readStack...),
		allow(edgeStacks(props), readStack...),
		allow(hostsStacks(), readStack...),
		allow(arn("ssm", here, "parameter/"+stages+"/settings"), "ssm:GetParameter"),
		allow(arn("servicequotas", here, "bedrock-agentcore/*"), "servicequotas:GetServiceQuota"),
		allow(arn("secretsmanager", here, "secret:*"), "secretsmanager:DescribeSecret"), // which does not give the value
		allow(fmt.Sprintf("arn:%s:route53:::hostedzone/*", *awscdk.Aws_PARTITION()),
			"route53:GetHostedZone", "route53:ListResourceRecordSets"),
		allow(arn("cognito-idp", here, "userpool/*"),
			"cognito-idp:DescribeUserPool", "cognito-idp:ListIdentityProviders", "cognito-idp:ListResourceServers",
			"cognito-idp:ListCIMDPolicies", "cognito-idp:DescribeCIMDPolicy"),
		allow("*", // these take no resource
			"bedrock-agentcore:ListGateways", "bedrock-agentcore:ListAgentRuntimes",
			"cognito-idp:DescribeUserPoolDomain",
			"ec2:DescribeSubnets", "ec2:DescribeSecurityGroups", "ec2:DescribeRouteTables", "ec2:DescribeVpcEndpoints",
			"xray:GetTraceSegmentDestination"),
	}
}

// deployRights add the calls that the driver makes itself, and the CDK's roles, which do the rest.
// They do not cover a bootstrap or a destroy.
func deployRights(props Props) []right {
	here, stages := *awscdk.Aws_REGION(), props.App+"-*"
	rights := append(diffRights(props),
		allow(arn("ssm", here, "parameter/"+stages+"/settings"), "ssm:PutParameter"),
		// A stage that gives up its domain, or leaves a user pool, removes what that needed.
		allow(edgeStacks(props), "cloudformation:DeleteStack"),
		allow(hostsStacks(), "cloudformation:DeleteStack"),
		allow(arn("ssm", here, "parameter/"+stages+"/user-pools/settings"), "ssm:DeleteParameter"),
		allow("*", "ecr:GetAuthorizationToken"),
		allow(arn("ecr", here, "repository/"+stages),
			"ecr:BatchCheckLayerAvailability", "ecr:BatchGetImage", "ecr:InitiateLayerUpload", "ecr:UploadLayerPart",
			"ecr:CompleteLayerUpload", "ecr:PutImage"),
		allow(arn("bedrock-agentcore", here, "gateway/"+stages),
			"bedrock-agentcore:GetGatewayTarget", "bedrock-agentcore:SynchronizeGatewayTargets"),
		allow(arn("bedrock-agentcore", here, "runtime/"+strings.ReplaceAll(stages, "-", "_")), "bedrock-agentcore:GetAgentRuntimeEndpoint"),
		// The replies to these hold clients' secrets, so a pull request does without them.
		allow(arn("cognito-idp", here, "userpool/*"), "cognito-idp:DescribeIdentityProvider", "cognito-idp:DescribeUserPoolClient"),
	)
	for _, place := range []struct{ region, wafScope string }{{here, "regional"}, {edgeRegion, "global"}} {
		cdkRole := func(name string) string {
			return arn("iam", "", fmt.Sprintf("role/cdk-%s-%s-role-%s-%s", qualifier(), name, *awscdk.Aws_ACCOUNT_ID(), place.region))
		}
		rights = append(rights,
			allow(arn("ssm", place.region, "parameter/cdk-bootstrap/"+qualifier()+"/version"), "ssm:GetParameter"),
			allow(cdkRole("deploy"), "sts:AssumeRole"),
			allow(cdkRole("file-publishing"), "sts:AssumeRole"),
			allow(arn("wafv2", place.region, place.wafScope+"/ipset/"+stages), "wafv2:GetIPSet", "wafv2:UpdateIPSet"),
			allow(arn("wafv2", place.region, place.wafScope+"/regexpatternset/"+stages), "wafv2:GetRegexPatternSet", "wafv2:UpdateRegexPatternSet"),
		)
	}
	if props.SeedsTables {
		rights = append(rights, allow(arn("dynamodb", here, "table/"+stages),
			"dynamodb:GetItem", "dynamodb:Query", "dynamodb:PutItem", "dynamodb:UpdateItem", "dynamodb:DeleteItem"))
	}
	return rights
}

// qualifier is in the names of all that "cdk bootstrap" makes.
func qualifier() string { return *awscdk.DefaultStackSynthesizer_DEFAULT_QUALIFIER() }
