package mcpgateway

import (
	"encoding/json"
	"maps"
	"slices"

	agentcore "github.com/aws/aws-cdk-go/awscdk/v2/awsbedrockagentcore"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"example.com/unicornrentals/infra/cdkgo"
	"example.com/unicornrentals/mcpapp"
)

// InterceptorPackage is the main package of the Lambda that passes a user's token on, and steers a
// request to a warm microVM.
const InterceptorPackage = "example.com/unicornrentals/infra/mcpgateway/interceptor"

// customHeaders are those that the interceptor sets, and that the Gateway and the Runtime must both let through.
func customHeaders(props Props) []string {
	names := slices.Sorted(maps.Keys(props.Headers))
	if props.SignIn != nil {
		names = append(names, mcpapp.TokenHeader)
	}
	return names
}

// addInterceptor has the Gateway, which has the given role, call that Lambda with each request.
func (s *Server) addInterceptor(scope constructs.Construct, role awsiam.Role) {
	environment := map[string]*string{}
	if s.Props.SignIn != nil {
		environment["TOKEN_HEADER"] = new(mcpapp.TokenHeader)
	}
	if !s.Props.Sessions {
		environment["SESSION_HEADER"] = new(sessionHeader)
		environment["RUNTIME_VERSION"] = s.Runtime.AgentRuntimeVersion()
	}
	if len(s.Props.Headers) > 0 {
		headers, _ := json.Marshal(s.Props.Headers) // strings always encode
		environment["HEADERS"] = new(string(headers))
	}
	interceptor := cdkgo.NewFunction(scope, "Interceptor", cdkgo.FunctionProps{
		Code: s.Props.InterceptorCode, Environment: environment, TimeoutSeconds: 5,
	})
	// Its headers may describe the server, so they must not change if the server's update fails.
	interceptor.Node().DefaultChild().Node().AddDependency(s.cfnRuntime())
	cdkgo.Allow(role, interceptor.FunctionArn(), "lambda:InvokeFunction")
	s.Gateway.SetInterceptorConfigurations([]any{&agentcore.CfnGateway_GatewayInterceptorConfigurationProperty{
		InterceptionPoints: jsii.Strings("REQUEST"),
		InputConfiguration: &agentcore.CfnGateway_InterceptorInputConfigurationProperty{PassRequestHeaders: true},
		Interceptor: &agentcore.CfnGateway_InterceptorConfigurationProperty{
			Lambda: &agentcore.CfnGateway_LambdaInterceptorConfigurationProperty{Arn: interceptor.FunctionArn()},
		},
	}})
	s.Monitor.WatchFunction("Interceptor", interceptor)
}
