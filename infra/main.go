// This program is what deploy.sh runs: it deploys Unicorn Rentals to AWS.
//
// The files in this folder are all that is particular to the App. The subfolders know nothing of
// unicorns: package deploy gives any App the same flags and steps.
package main

import (
	"path/filepath"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsdynamodb"

	"example.com/unicornrentals/infra/cdkgo"
	"example.com/unicornrentals/infra/deploy"
	"example.com/unicornrentals/infra/driver"
	"example.com/unicornrentals/mcpserver"
)

const (
	// target is short because it starts each tool's name, and hosts allow those only 64 characters.
	target = "rent"

	servicePackage = "./cmd/businesslambda"
)

func main() { deploy.Main(newApp()) }

// rentals holds the App's own settings, and the table once it is defined.
type rentals struct {
	guardrail, pictures bool
	table               awsdynamodb.Table
}

func newApp() deploy.App {
	r := &rentals{}
	return deploy.App{
		Name:         "unicorn",
		DefaultStage: "rentals",
		Package:      "./cmd/mcpserver",
		Target:       target,
		Instructions: mcpserver.Instructions,
		Try:          "list_unicorns",
		Settings: driver.Settings{{
			Flag: "guardrail", Switch: &r.guardrail, Protects: true,
			Usage: "screen free text with a Bedrock guardrail; --guardrail=false stops that",
		}, {
			Flag: "pictures", Switch: &r.pictures, On: true,
			Usage: "serve the unicorns' pictures from CloudFront; with --pictures=false the widgets draw them",
		}},
		Calls:     r.calls,
		Lambdas:   []string{servicePackage},
		Resources: r.addResources,
		Data: &deploy.Data{
			Name:       "the table",
			OfUsers:    "rentals",
			Resources:  func(stack awscdk.Stack) { r.table = newTable(stack) },
			Steps:      []driver.Step{{Name: "Add the six unicorns if it is empty", Run: seedTable}},
			PlanDelete: planTableDeletion,
		},
		Summary: printSummary,
	}
}

func (r *rentals) calls() []string {
	if r.guardrail {
		return []string{"lambda", "bedrock-runtime"}
	}
	return []string{"lambda"}
}

// addResources adds the rental service's Lambda, and whatever the settings ask for.
func (r *rentals) addResources(stack *deploy.Stack) {
	name := string(stack.Release.Name)
	service := cdkgo.NewFunction(stack.Stack, "Service", cdkgo.FunctionProps{
		Code:           stack.Code(servicePackage),
		Environment:    map[string]*string{"UNICORN_TABLE": r.table.TableName()},
		TimeoutSeconds: 10,
	})
	// IAM has no action for a transaction; it checks each part. A customer's transactions hold
	// only puts.
	cdkgo.Allow(service, r.table.TableArn(), "dynamodb:GetItem", "dynamodb:Query", "dynamodb:PutItem")
	cdkgo.Allow(stack.Server.Role, service.FunctionArn(), "lambda:InvokeFunction")
	stack.Setenv("UNICORN_SERVICE_FUNCTION", *service.FunctionName())
	stack.Server.Monitor.WatchFunction("Service", service)

	if r.pictures {
		stack.Setenv("PICTURES_URL", newPictures(stack.Stack, name, filepath.Join(stack.Release.Root, "widgets", "pictures")))
	}
	if r.guardrail {
		guardrail, version := newGuardrail(stack.Stack, name)
		cdkgo.Allow(stack.Server.Role, guardrail.AttrGuardrailArn(), "bedrock:ApplyGuardrail")
		stack.Setenv("GUARDRAIL_ID", *guardrail.AttrGuardrailId())
		stack.Setenv("GUARDRAIL_VERSION", *version)
	}
}

func printSummary(r *driver.Rollout) {
	r.Console.Printf("The fleet  AWS_REGION=%s go run ./cmd/unicorn fleet list --table %s", r.Account.Config.Region, r.Data[OutputTable])
	r.Console.Printf("\nOnce a host is connected, ask it: \"Which unicorns can I rent?\"")
}
