// Package deploy puts an MCP App on AWS. An App's whole deploy program is a call of [Main]:
//
//	func main() {
//		deploy.Main(deploy.App{Name: "tides", Package: ".", Service: true})
//	}
//
// That gives it every flag and step in docs/deploy.md. The program stands in the App's infra folder,
// as a module of its own, and is run with --root set to the App's top folder.
//
// The server must configure itself from its environment, as package mcpapp/launch does.
package deploy

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/spf13/cobra"

	"example.com/unicornrentals/infra/cdkgo"
	"example.com/unicornrentals/infra/driver"
)

// An App describes what to deploy. Only Name and Package are required.
type App struct {
	// Name starts the name of every stack: up to 15 lower-case letters, digits and hyphens.
	// It may not start with "aws" or "ssm".
	Name string
	// Package is the server's main package, from the top folder: "." or "./cmd/server".
	Package string
	// DefaultStage is the deployment that is meant without --name. The default is "dev".
	DefaultStage string

	// Target is what the Gateway puts, with three underscores, before each tool's name. Hosts
	// allow 64 characters in all. The default is Name.
	Target string
	// Instructions tell a model how the tools fit together. The Gateway gives them to hosts in place
	// of the server's own.
	Instructions func(toolPrefix string, signIn bool) string
	// Streaming has the Gateway pass on a tool's progress.
	Streaming bool
	// Try is the read-only tool that a deploy ends by calling, with no arguments. The default is the
	// first that can be called so.
	Try string

	// Service adds --service-url and --service-secret, for a server that uses mcpapp/service.
	Service bool
	// Settings are more flags, of the App's own. They have their values before any function here is called.
	Settings driver.Settings
	// Calls names the AWS services that the server calls, as their VPC endpoints do: "lambda".
	// With --subnet, the deploy checks that each can be reached.
	Calls func() []string

	// Lambdas are more main packages to build, for [Stack.Code].
	Lambdas []string
	// Resources adds to the server's stack, environment and rights.
	Resources func(*Stack)
	// Data is what must outlive a destroy.
	Data *Data
	// Summary prints more at the end of a deploy.
	Summary func(*driver.Rollout)
}

// Data describes a stack that only --destroy --delete-data removes.
type Data struct {
	// Name is what an operator would call it, such as "the table".
	Name string
	// OfUsers is what belongs to single users, such as "rentals". They lose it if their way of
	// signing in changes, so a deploy then asks first.
	OfUsers string
	// Resources fills the stack. It is called before [App.Resources].
	Resources func(awscdk.Stack)
	// Steps run once the stack is deployed.
	Steps []driver.Step
	// PlanDelete says what --delete-data loses, and deletes whatever the stack itself retains.
	// It may be nil.
	PlanDelete func(*driver.Rollout) driver.DestroyPlan
}

// Main runs the App's deploy program.
func Main(app App) { cdkgo.Main(app.Command(app.Toolchain()).ExecuteContext) }

// Command returns the program's command line.
func (app App) Command(tools Toolchain) *cobra.Command {
	command := &cobra.Command{
		Use:   "./deploy.sh",
		Short: fmt.Sprintf("Deploy %s to the account and Region of your AWS configuration.", app.Name),
	}
	d := &deployment{app: app, tools: tools}
	kept := "any users"
	if app.Data != nil {
		kept = app.Data.Name + ", any users"
	}
	d.flags = driver.AddFlags(command, driver.Program{
		Settings:    append(d.settings.declare(app.Service), app.Settings...),
		DefaultName: cmp.Or(app.DefaultStage, "dev"),
		Stages:      "stages",
		Data:        kept,
	})
	command.RunE = func(command *cobra.Command, _ []string) error {
		if err := app.check(); err != nil {
			return err
		}
		return d.flags.Run(command, d.describe())
	}
	command.AddCommand(&cobra.Command{
		Use:   "try",
		Short: "Call one read-only tool of the deployed App, with the token in $MCP_TOKEN if it needs one",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return d.flags.RunSteps(command, d.describe(), d.tryStep(os.Getenv("MCP_TOKEN"), true))
		},
	})
	command.AddCommand(d.pipelineCommand())
	return command
}

// maxNameLength leaves room in a Gateway's name for the longest --name.
const maxNameLength = 15

func (app App) check() error {
	switch {
	case !driver.Name.Valid(app.Name) || len(app.Name) > maxNameLength:
		return fmt.Errorf("the App's Name is %q: give up to %d %s", app.Name, maxNameLength, driver.Name.Name)
	case strings.HasPrefix(app.Name, "aws") || strings.HasPrefix(app.Name, "ssm"):
		return fmt.Errorf(`the App's Name is %q: SSM, which holds the settings, allows no name that starts with "aws" or "ssm"`, app.Name)
	case app.Package == "":
		return fmt.Errorf(`the App %s has no Package: give its server's, such as "." or "./cmd/server"`, app.Name)
	}
	return nil
}

func (app App) target() string { return cmp.Or(app.Target, app.Name) }
