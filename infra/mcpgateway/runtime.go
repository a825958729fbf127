package mcpgateway

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	agentcore "github.com/aws/aws-cdk-go/awscdk/v2/awsbedrockagentcore"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsecr"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslogs"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"example.com/unicornrentals/infra/cdkgo"
)

// NewRepository adds the image repository for the server with the given name. It needs a stack
// of its own, because the image must be pushed before the Runtime is created.
func NewRepository(scope constructs.Construct, name string) awsecr.Repository {
	return awsecr.NewRepository(scope, new("Repository"), &awsecr.RepositoryProps{
		RepositoryName:     &name,
		ImageTagMutability: awsecr.TagMutability_IMMUTABLE,
		RemovalPolicy:      awscdk.RemovalPolicy_DESTROY,
		EmptyOnDelete:      new(true),
	})
}

// runtimeName has no hyphen, as AgentCore requires.
func runtimeName(name string) string { return strings.ReplaceAll(name, "-", "_") }

// LogPrefix is how the name of a server's log group starts. The Runtime's id completes it.
func LogPrefix(name string) string {
	return "/aws/bedrock-agentcore/runtimes/" + runtimeName(name) + "-"
}

// idleMinutes is how long a microVM lasts without a request. An idle one is still billed, and
// counts against the account's quota. docs/costs.md has the sums.
func idleMinutes(props Props) float64 {
	switch {
	case props.Sessions:
		return 15 // the server's state would be lost with it
	case props.InterceptorCode == "" || slices.Contains(props.Versions, StatelessVersion):
		return 1 // the least allowed, since each request may start one
	default:
		return 5 // time for a user to read an answer and write the next message
	}
}

// addRuntime adds the Runtime and its role. It returns what sets up the server's log.
func (s *Server) addRuntime() awslogs.LogRetention {
	scope, props := s.Construct, s.Props
	repository := props.Repository
	if repository == nil {
		repository = awsecr.Repository_FromRepositoryName(scope, new("Repository"), &props.Name)
	}
	s.Role = newRuntimeRole(scope, props.Name, repository)

	runtimeProps := &agentcore.RuntimeProps{
		RuntimeName:           new(runtimeName(props.Name)),
		AgentRuntimeArtifact:  agentcore.AgentRuntimeArtifact_FromImageUri(repository.RepositoryUriForTag(&props.ImageTag)),
		ExecutionRole:         s.Role.WithoutPolicyUpdates(nil), // the CDK would add rights that only agents use
		ProtocolConfiguration: agentcore.ProtocolType_MCP(),
		PlatformVersion:       agentcore.PlatformVersion_V1(), // V2's snapshots cost more, and Go starts in milliseconds
		LifecycleConfiguration: &agentcore.LifecycleConfiguration{
			IdleRuntimeSessionTimeout: awscdk.Duration_Minutes(new(idleMinutes(props))),
		},
	}
	if headers := customHeaders(props); len(headers) > 0 {
		runtimeProps.RequestHeaderConfiguration = &agentcore.RequestHeaderConfiguration{AllowlistedHeaders: jsii.Strings(headers...)}
	}
	s.Runtime = agentcore.NewRuntime(scope, new("Runtime"), runtimeProps)
	s.RuntimeARN = s.Runtime.AgentRuntimeArn()
	awscdk.Validations_Of(s.Runtime).Acknowledge(&awscdk.Acknowledgment{
		Id:     new("Annotation::aws-cdk-lib.aws-bedrockagentcore:containerUriValidationSkipped"),
		Reason: new("The CDK itself forms the image's URI."),
	})

	s.environment = map[string]*string{"AWS_REGION": awscdk.Stack_Of(scope).Region()}
	maps.Copy(s.environment, props.Environment)
	s.cfnRuntime().SetEnvironmentVariables(&s.environment)
	// The CDK's own option for this needs the whole VPC to be looked up, which takes an account.
	if network := props.Network; network != nil {
		s.cfnRuntime().SetNetworkConfiguration(&agentcore.CfnRuntime_NetworkConfigurationProperty{
			NetworkMode: new("VPC"),
			NetworkModeConfig: &agentcore.CfnRuntime_VpcConfigProperty{
				Subnets: jsii.Strings(network.SubnetIDs...), SecurityGroups: jsii.Strings(network.SecurityGroupIDs...),
			},
		})
	}
	return s.addLog()
}

func (s *Server) cfnRuntime() agentcore.CfnRuntime {
	return s.Runtime.Node().DefaultChild().(agentcore.CfnRuntime)
}

// Setenv adds a variable to the server's environment. It panics if the variable is already set, so
// that a clash of names cannot undo a setting such as sign-in.
func (s *Server) Setenv(name string, value *string) {
	if _, taken := s.environment[name]; taken {
		panic(fmt.Sprintf("mcpgateway: the server's environment already has %s", name))
	}
	s.environment[name] = value
	s.cfnRuntime().SetEnvironmentVariables(&s.environment)
}

// addLog makes the server's log expire. AgentCore creates the log group by itself, so declaring it
// here could fail as a duplicate. LogRetention works whether or not the group exists.
func (s *Server) addLog() awslogs.LogRetention {
	props := &awslogs.LogRetentionProps{
		LogGroupName: s.Runtime.ApplicationLogGroup().LogGroupName(),
		Retention:    cdkgo.LogRetention,
		// If a first deploy fails, its stack is rolled back, and only the log can say why.
		RemovalPolicy: awscdk.RemovalPolicy_RETAIN,
	}
	if s.Props.Audited {
		props.Retention = awslogs.RetentionDays_ONE_YEAR
	}
	retention := awslogs.NewLogRetention(s.Construct, new("ServerLog"), props)
	cdkgo.SuppressNagOnHelper(awscdk.Stack_Of(s.Construct), "LogRetention")
	s.Log = awslogs.LogGroup_FromLogGroupArn(s.Construct, new("ExistingServerLog"), retention.LogGroupArn())
	return retention
}

// runtimeEndpoint returns the URL at which the Gateway calls the Runtime. It contains the Runtime's
// ARN, which is escaped by hand because CloudFormation has no function for that.
func (s *Server) runtimeEndpoint() *string {
	stack := awscdk.Stack_Of(s.Runtime)
	arn := strings.Join([]string{"arn", *stack.Partition(), "bedrock-agentcore", *stack.Region(), *stack.Account(), "runtime"}, "%3A")
	return new(fmt.Sprintf("https://bedrock-agentcore.%s.%s/runtimes/%s%%2F%s/invocations?qualifier=DEFAULT",
		*stack.Region(), *stack.UrlSuffix(), arn, *s.Runtime.AgentRuntimeId()))
}
