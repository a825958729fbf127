// Command mcpserver is the MCP server on AgentCore Runtime.
package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"

	"github.com/aws/aws-sdk-go-v2/config"

	"example.com/unicornrentals/businesslambda"
	"example.com/unicornrentals/mcpapp"
	"example.com/unicornrentals/mcpapp/guardrail"
	"example.com/unicornrentals/mcpapp/launch"
	"example.com/unicornrentals/mcpapp/traces/awstrace"
	"example.com/unicornrentals/mcpserver"
)

const help = `mcpserver is Unicorn Rentals' MCP server, for AgentCore Runtime. To run the App on
your own machine, use "unicorn serve". This program reads only its environment:

  UNICORN_SERVICE_FUNCTION   the rental service's Lambda function (required)
  AWS_REGION                 that function's Region (required)
  PICTURES_URL               the folder that holds the unicorns' pictures
  GUARDRAIL_ID, GUARDRAIL_VERSION   a Bedrock guardrail
`

func main() {
	launch.Main(newApp, &launch.Options{Help: help, GatewayOnly: true})
}

// newApp makes no network call. AgentCore starts this program while a customer is waiting.
func newApp(env launch.Env) (*mcpapp.App, error) {
	aws, err := config.LoadDefaultConfig(context.Background())
	if err != nil {
		return nil, err
	}
	awstrace.Add(&aws)
	function := os.Getenv("UNICORN_SERVICE_FUNCTION")
	if function == "" || aws.Region == "" {
		return nil, errors.New("UNICORN_SERVICE_FUNCTION and AWS_REGION must both be set")
	}

	options := mcpserver.Options{ToolPrefix: env.ToolPrefix, SignIn: env.SignIn}
	if pictures := os.Getenv("PICTURES_URL"); pictures != "" {
		options.Pictures, err = url.Parse(pictures)
		if err != nil || options.Pictures.Host == "" {
			return nil, fmt.Errorf("PICTURES_URL must be a whole URL, not %q", pictures)
		}
	}
	if id, version := os.Getenv("GUARDRAIL_ID"), os.Getenv("GUARDRAIL_VERSION"); id != "" || version != "" {
		options.Guardrail, err = guardrail.New(aws, id, version)
		if err != nil {
			return nil, err
		}
	}
	rentals := businesslambda.NewClient(businesslambda.NewFunction(aws, function))
	return mcpserver.New(rentals, options), nil
}
