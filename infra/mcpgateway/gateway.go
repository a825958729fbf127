package mcpgateway

import (
	"fmt"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	agentcore "github.com/aws/aws-cdk-go/awscdk/v2/awsbedrockagentcore"
	"github.com/aws/aws-cdk-go/awscdk/v2/awswafv2"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"example.com/unicornrentals/infra/firewall"
)

// StatelessVersion is the first version of MCP that has no sessions. Through a Gateway, each request
// in that version starts a new microVM, and nobody has reported widgets working on it.
const StatelessVersion = "2026-07-28"

// The versions of MCP that a Gateway speaks by default, and all that it can. Some accounts cannot
// change a Gateway's list once it exists.
var (
	DefaultVersions = []string{"2025-03-26", "2025-06-18", "2025-11-25"}
	AllVersions     = []string{"2025-03-26", "2025-06-18", "2025-11-25", StatelessVersion}
)

const (
	maxInstructions = 2048

	// sessionSeconds is the longest session that a Gateway allows. It counts from the session's
	// start, not from its last request.
	sessionSeconds = 8 * 3600.0

	// sessionHeader picks the Runtime's microVM.
	sessionHeader = "Mcp-Session-Id"
)

// addGateway adds the Gateway, its firewall and its target. The target waits for serverReady.
func (s *Server) addGateway(serverReady constructs.IDependable) {
	props := s.Props
	// A Gateway cannot switch between no sign-in and sign-in, though CloudFormation would try to
	// update it in place. So each mode has its own name and construct id, and a change of mode
	// replaces the Gateway.
	mode := "guest"
	if props.SignIn != nil {
		mode = "signin"
	}
	name := props.Name + "-" + mode
	role := newServiceRole(s.Construct, "GatewayRole", "gateway", name+"-*")
	admission := s.admitOnly(role)
	scope := constructs.NewConstruct(s.Construct, &mode)

	s.Gateway = agentcore.NewCfnGateway(scope, new("Gateway"), &agentcore.CfnGatewayProps{
		Name:                  &name,
		RoleArn:               role.RoleArn(),
		AuthorizerType:        new("NONE"),
		ProtocolType:          new("MCP"),
		ProtocolConfiguration: newProtocol(props),
	})
	s.Gateway.Node().AddDependency(role) // this includes the role's policy, which the reference to its ARN does not
	s.GatewayARN, s.URL = s.Gateway.AttrGatewayArn(), s.Gateway.AttrGatewayUrl()
	if props.FrontDoor != nil {
		s.URL = new(DomainURL(props.FrontDoor.Domain))
	}

	guard := awswafv2.NewCfnWebACLAssociation(scope, new("Firewall"), &awswafv2.CfnWebACLAssociationProps{
		ResourceArn: s.GatewayARN,
		WebAclArn:   firewall.NewWebACL(s.Construct, props.Name, firewall.Regional, firewallRules(props)...).AttrArn(),
	})

	// The target joins the Gateway to the server. Creating it calls the server, and opens it to
	// callers, so everything else must be ready first.
	s.Target = s.newTarget(scope)
	s.Target.Node().AddDependency(role, admission, serverReady, guard)

	if props.InterceptorCode != "" {
		s.addInterceptor(scope, role)
	}
	if props.SignIn != nil {
		props.SignIn.require(scope, s.Gateway, s.Target)
		if props.FrontDoor != nil {
			advertiseDomain(s.Gateway, props.FrontDoor.Domain)
		}
	}
	s.Monitor.watchGateway(agentcore.Gateway_FromGatewayAttributes(s.Construct, new("GatewayMetrics"), &agentcore.GatewayAttributes{
		GatewayArn: s.GatewayARN, GatewayId: s.Gateway.AttrGatewayIdentifier(), GatewayName: &name, Role: role,
	}))
}

// GatewayHost is the host name in the Gateway's own URL, to which a [FrontDoor] sends requests.
func (s *Server) GatewayHost() *string {
	stack := awscdk.Stack_Of(s.Construct)
	return new(fmt.Sprintf("%s.gateway.bedrock-agentcore.%s.%s", *s.Gateway.AttrGatewayIdentifier(), *stack.Region(), *stack.UrlSuffix()))
}

func firewallRules(props Props) []firewall.Rule {
	if door := props.FrontDoor; door != nil {
		// Every request now has the proxy's address, so a flood rule here would block them all together.
		return append([]firewall.Rule{firewall.RequireHeader("NotThroughFrontDoor", FrontDoorHeader, door.Secret)}, firewall.KnownAttacks()...)
	}
	rules := append(firewall.KnownAttacks(), firewall.Flood())
	if props.Allowlist != nil {
		return append([]firewall.Rule{props.Allowlist.Rule()}, rules...)
	}
	return rules
}

func newProtocol(props Props) *agentcore.CfnGateway_GatewayProtocolConfigurationProperty {
	mcp := &agentcore.CfnGateway_MCPGatewayConfigurationProperty{SupportedVersions: jsii.Strings(props.Versions...)}
	if props.Instructions != "" {
		mcp.Instructions = &props.Instructions
	}
	if props.Streaming {
		mcp.StreamingConfiguration = &agentcore.CfnGateway_StreamingConfigurationProperty{EnableResponseStreaming: true}
	}
	if props.Sessions {
		mcp.SessionConfiguration = &agentcore.CfnGateway_SessionConfigurationProperty{SessionTimeoutInSeconds: new(sessionSeconds)}
	}
	return &agentcore.CfnGateway_GatewayProtocolConfigurationProperty{Mcp: mcp}
}

func (s *Server) newTarget(scope constructs.Construct) agentcore.CfnGatewayTarget {
	return agentcore.NewCfnGatewayTarget(scope, new("Target"), &agentcore.CfnGatewayTargetProps{
		Name:              &s.Props.Target,
		GatewayIdentifier: s.Gateway.AttrGatewayIdentifier(),
		TargetConfiguration: &agentcore.CfnGatewayTarget_TargetConfigurationProperty{
			Mcp: &agentcore.CfnGatewayTarget_McpTargetConfigurationProperty{
				McpServer: &agentcore.CfnGatewayTarget_McpServerTargetConfigurationProperty{Endpoint: s.runtimeEndpoint()},
			},
		},
		CredentialProviderConfigurations: []any{&agentcore.CfnGatewayTarget_CredentialProviderConfigurationProperty{
			CredentialProviderType: new("GATEWAY_IAM_ROLE"),
			CredentialProvider: &agentcore.CfnGatewayTarget_CredentialProviderProperty{
				IamCredentialProvider: &agentcore.CfnGatewayTarget_IamCredentialProviderProperty{Service: new("bedrock-agentcore")},
			},
		}},
		MetadataConfiguration: passedHeaders(s.Props),
	})
}

// passedHeaders are those that the Gateway passes between a client and the server.
//
// With the session's id passed both ways, a request goes to its warm microVM, and simply gets a
// new one if that has ended. A Gateway with sessions of its own does not allow this:
// https://docs.aws.amazon.com/bedrock-agentcore/latest/devguide/gateway-sessions.html.
func passedHeaders(props Props) *agentcore.CfnGatewayTarget_MetadataConfigurationProperty {
	passed := &agentcore.CfnGatewayTarget_MetadataConfigurationProperty{}
	toServer := customHeaders(props)
	if !props.Sessions {
		toServer = append(toServer, sessionHeader)
		passed.AllowedResponseHeaders = jsii.Strings(sessionHeader)
	}
	passed.AllowedRequestHeaders = jsii.Strings(toServer...)
	return passed
}

// advertiseDomain has the Gateway name the domain in its OAuth metadata and in its 401, and not its
// own URL, which is closed. CloudFormation has this property, and the CDK does not yet:
// https://docs.aws.amazon.com/AWSCloudFormation/latest/TemplateReference/aws-properties-bedrockagentcore-gateway-domainoverride.html.
func advertiseDomain(gateway agentcore.CfnGateway, domain string) {
	gateway.AddPropertyOverride(new("DomainOverride.DefaultDomain"), domain)
	awscdk.Validations_Of(gateway).Acknowledge(&awscdk.Acknowledgment{
		Id:     new("CloudFormation-Validate::F3002"),
		Reason: new("The CDK's copy of the schema is older than DomainOverride."),
	})
}
