// Package mcpgateway is a CDK construct that hosts any MCP server on Amazon Bedrock AgentCore.
//
// A request first meets a WAF. The Gateway behind it is the public MCP endpoint, and checks any
// token. It passes the request to the Runtime, which runs the server's image in a microVM. The
// construct also adds alarms and a dashboard. A stack can hold several, under different names.
package mcpgateway

import (
	"cmp"

	agentcore "github.com/aws/aws-cdk-go/awscdk/v2/awsbedrockagentcore"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsecr"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslogs"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssns"
	"github.com/aws/constructs-go/constructs/v10"

	"example.com/unicornrentals/infra/firewall"
	"example.com/unicornrentals/mcpapp"
)

// Props describe the server and who may call it. Only Name, ImageTag and Target are required.
type Props struct {
	// Name is unique in the Region: lower-case words joined by hyphens, at most 40 characters.
	Name string
	// Repository holds the server's image. The default is the one that [NewRepository] made for Name.
	Repository awsecr.IRepository
	// ImageTag must change with the image, or the Runtime is not updated.
	ImageTag string
	// Environment is the server's. AWS_REGION is the stack's Region, unless it is set here.
	Environment map[string]*string
	// Network puts the server in a VPC. By default it is on AWS's public network.
	Network *Network

	// Target names the server to the Gateway, which puts [ToolPrefix] before each tool's name.
	Target string
	// Instructions are what hosts get in place of the server's own, because the Gateway answers
	// initialize itself. They may have 2,048 characters.
	Instructions string
	// Versions are those of MCP that the Gateway speaks. The default is [DefaultVersions].
	Versions []string
	// InterceptorCode is the folder that holds [InterceptorPackage], built as a Lambda. SignIn needs
	// it. Without it, most clients start a microVM with each request.
	InterceptorCode string
	// Streaming relays progress during a call. Such a server's calls may be long, so latency raises no alarm.
	Streaming bool
	// Sessions has the Gateway tie a session to its user, so that the server can keep state in
	// memory. It needs SignIn. Without it, several users' requests may reach one microVM.
	Sessions bool
	// Headers are set on each request, in place of any that the client sent. A deploy changes them at
	// once, even for a microVM that keeps its old environment. They need InterceptorCode, and each
	// name must start with X-Amzn-Bedrock-AgentCore-Runtime-Custom-.
	Headers map[string]string

	// Allowlist holds the only addresses that may call. With none, every address may.
	Allowlist *firewall.Allowlist
	// FrontDoor admits only what comes through a proxy at another name. That proxy's own firewall
	// must hold any allowlist, as the Gateway no longer sees callers' addresses.
	FrontDoor *FrontDoor
	// SignIn, unless nil, has every caller show a token.
	SignIn *SignIn

	// AlarmTopic is told of alarms, and must let CloudWatch publish. The default is a new topic.
	AlarmTopic awssns.ITopic
	// AlarmEmail, unless empty, is subscribed to that topic.
	AlarmEmail string
	// RefusedOutcome is the "outcome" that the server logs for a call that it refused. The
	// default is "refused", as in mcpapp.
	RefusedOutcome string
	// Audited keeps the server's log for a year, and not a month.
	Audited bool
}

// A Network is part of an existing VPC. The construct owns none of it, because a Runtime's network
// interfaces can stay for eight hours after it has gone, and would block the stack's removal.
type Network struct {
	SubnetIDs, SecurityGroupIDs []string
}

// A FrontDoor is a proxy, such as package frontdoor's, by whose name users know the server.
type FrontDoor struct {
	Domain string
	// Secret is what the proxy sends in [FrontDoorHeader].
	Secret *string
}

// FrontDoorHeader shows that a request came through the [FrontDoor].
const FrontDoorHeader = "x-front-door"

// DomainURL is the MCP endpoint of a server whose [FrontDoor] has this domain.
func DomainURL(domain string) string { return "https://" + domain + mcpapp.Path }

// A Server is the construct.
type Server struct {
	Construct constructs.Construct
	Props     Props // with the defaults filled in

	// URL is the MCP endpoint to give to hosts.
	URL                    *string
	GatewayARN, RuntimeARN *string
	// Role is the server's, to be granted what it calls.
	Role    awsiam.Role
	Log     awslogs.ILogGroup
	Monitor *Monitor

	Gateway agentcore.CfnGateway
	Target  agentcore.CfnGatewayTarget
	Runtime agentcore.Runtime

	environment map[string]*string
}

// ToolPrefix is what a Gateway puts before the names of a target's tools.
func ToolPrefix(target string) string { return target + "___" }

// New adds the construct. Like the CDK's own, it panics if the props do not go together.
func New(scope constructs.Construct, id string, props Props) *Server {
	switch {
	case props.FrontDoor != nil && props.Allowlist != nil:
		panic("mcpgateway: behind a FrontDoor, the Allowlist belongs in the proxy's firewall")
	case props.Sessions && props.SignIn == nil:
		panic("mcpgateway: Sessions needs SignIn")
	case len(customHeaders(props)) > 0 && props.InterceptorCode == "":
		panic("mcpgateway: SignIn and Headers need InterceptorCode")
	case len([]rune(props.Instructions)) > maxInstructions:
		panic("mcpgateway: a Gateway takes at most 2,048 characters of Instructions")
	}
	if len(props.Versions) == 0 {
		props.Versions = DefaultVersions
	}
	props.RefusedOutcome = cmp.Or(props.RefusedOutcome, "refused")

	s := &Server{Construct: constructs.NewConstruct(scope, &id), Props: props}
	s.Monitor = newMonitor(s.Construct, props)
	logRetention := s.addRuntime()
	s.addGateway(logRetention)
	s.Monitor.watchRuntime(s.Runtime)
	s.Monitor.watchToolCalls(s.Log, props.RefusedOutcome)
	return s
}
