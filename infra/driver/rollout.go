package driver

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/spf13/cobra"

	"example.com/unicornrentals/infra/artifact"
	"example.com/unicornrentals/infra/mcpgateway"
)

// A Rollout is the state of one run, which each step reads and adds to.
type Rollout struct {
	Console *Console
	// Account is nil in a dry run.
	Account *Account
	// Dir is a scratch folder, which is removed when the run ends.
	Dir string
	// Assembly is the folder for the templates, which the CDK calls a cloud assembly.
	Assembly string
	// Saved are the settings as they were before this run, or nil.
	Saved Values
	// Stage is the path of the file that this run's settings come from, or "".
	Stage string
	// Data and Server are the outputs of those stacks, or nil while a stack does not exist.
	Data, Server Outputs
	// ServerParameters are given to the server's stack when it is deployed.
	ServerParameters map[string]string
	// ImageTag is set once the image is built.
	ImageTag string

	deployment *Deployment
	flags      *Flags
	chosen     Values
	warnings   []string
	image      v1.Image
}

// deploy brings the account up to date with the code and the settings.
func (r *Rollout) deploy(ctx context.Context) error {
	d := r.deployment
	err := r.run(ctx, slices.Concat(
		r.checkSteps(),
		[]Step{{Name: "Save the settings", Run: saveSettings}},
		d.BeforeBuild,
		buildSteps,
		[]Step{BootstrapStep},
		d.BeforeServer,
		[]Step{
			{Name: "Push the image", Run: pushImage},
			{Name: "Deploy the server", Run: deployServer},
		},
		d.AfterServer,
		[]Step{{Name: "Refresh the Gateway's tools", Run: refreshGateway}},
		d.AfterRefresh,
	))
	if err != nil {
		return err
	}
	return d.Summary(r)
}

// diff compares the templates with those that are deployed. It only reads the account.
func (r *Rollout) diff(ctx context.Context) error {
	steps := slices.Concat(r.checkSteps(), r.deployment.BeforeBuild, buildSteps, []Step{{Name: "Compare with what is deployed", Run: compare}})
	if err := r.run(ctx, steps); err != nil {
		return err
	}
	for _, warning := range r.warnings {
		r.Console.Printf("A deploy would ask first: %s", warning)
	}
	r.Console.Printf("Nothing was changed.")
	return nil
}

// compare prints how each stack differs from what is deployed, and which stacks would be removed.
func compare(ctx context.Context, r *Rollout) error {
	// The CDK compares templates here, because making a change set takes the right to write.
	err := r.Account.cdk(ctx, "diff", "--app", r.Assembly, "--method", "template")
	if err != nil || r.deployment.Obsolete == nil {
		return err
	}
	stacks, err := r.deployment.Obsolete(ctx, r)
	for _, stack := range stacks {
		r.Console.Printf("A deploy would remove the stack %s, with all that it holds.", stack)
	}
	return err
}

// dryRun writes the templates and the image into the folder out, in place of what it held.
// It does not contact AWS, so it does not see the saved settings.
func (r *Rollout) dryRun(ctx context.Context, out string) error {
	if err := r.chooseSettings(); err != nil {
		return err
	}
	r.Assembly = out
	if err := os.RemoveAll(out); err != nil {
		return err
	}

	steps := []Step{{Name: "Check tools", Run: func(ctx context.Context, _ *Rollout) error { return checkNode(ctx) }}}
	for _, step := range r.deployment.BeforeBuild {
		if step.InDryRun {
			steps = append(steps, step)
		}
	}
	if err := r.run(ctx, append(steps, buildSteps...)); err != nil {
		return err
	}
	if err := tarball.WriteToFile(filepath.Join(out, "image.tar"), nil, r.image); err != nil {
		return err
	}
	r.Console.Printf("The templates and image.tar are in %s. Nothing was sent to AWS.", out)
	if summary := r.deployment.DryRunSummary; summary != nil {
		summary(r)
	}
	return nil
}

func (f *Flags) withRollout(command *cobra.Command, d *Deployment, action func(*Rollout) error) error {
	dir, err := os.MkdirTemp("", "deploy")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	return action(&Rollout{
		Console:    &Console{In: command.InOrStdin(), Out: command.OutOrStdout(), Yes: f.yes},
		Dir:        dir,
		Assembly:   filepath.Join(dir, "cdk.out"),
		deployment: d,
		flags:      f,
	})
}

// run takes the steps in order, and stops at the first that fails.
func (r *Rollout) run(ctx context.Context, steps []Step) error {
	start := time.Now()
	for _, step := range steps {
		if step.If != nil && !step.If(r) {
			continue
		}
		r.Console.Printf("[%s] %s", time.Since(start).Round(time.Second), step.Name)
		if err := step.Run(ctx, r); err != nil {
			return fmt.Errorf("stopped at %q: %w\nIt is safe to run the same command again", step.Name, err)
		}
	}
	return nil
}

// checkSteps find whatever would make a deploy fail. They change nothing.
func (r *Rollout) checkSteps() []Step {
	return append([]Step{
		{Name: "Check tools, credentials and Region", Run: checkPrerequisites},
		{Name: "Read the settings", Run: readSettings},
		{Name: "Check the quota of Runtimes", Run: checkQuota, If: func(r *Rollout) bool { return r.Server[OutputRuntime] == "" }},
		{Name: "Check the network", Run: checkNetwork, If: func(r *Rollout) bool { return len(r.deployment.Hosting.Subnets) > 0 }},
	}, r.deployment.Checks...)
}

var buildSteps = []Step{
	{Name: "Build the image and the Lambdas", Run: build},
	{Name: "Write the templates", Run: func(_ context.Context, r *Rollout) error { return r.deployment.Synth(r) }},
}

// BootstrapStep runs [Account.Bootstrap]. A deploy does so by itself, and a subcommand has this
// among its steps.
var BootstrapStep = Step{
	Name: "Bootstrap the CDK if needed",
	Run:  func(ctx context.Context, r *Rollout) error { return r.Account.Bootstrap(ctx) },
}

// Warn says what users would lose by this deploy. The operator must confirm it.
func (r *Rollout) Warn(format string, args ...any) {
	r.warnings = append(r.warnings, fmt.Sprintf(format, args...))
}

// Confirm fails unless the operator agrees to what [Rollout.Warn] was given. A deploy asks by
// itself, and a subcommand has this among its steps.
func Confirm(ctx context.Context, r *Rollout) error { return r.Console.confirm(ctx, r.warnings) }

func build(ctx context.Context, r *Rollout) (err error) {
	r.image, err = r.deployment.Build(ctx, r)
	if err != nil {
		return err
	}
	r.ImageTag, err = artifact.Tag(r.image)
	return err
}

// DeployData is the step that creates or updates the data stack.
func DeployData(ctx context.Context, r *Rollout) (err error) {
	r.Data, err = r.Account.DeployStack(ctx, r.Assembly, r.deployment.Stacks.Data, nil)
	return err
}

func deployServer(ctx context.Context, r *Rollout) (err error) {
	r.Server, err = r.Account.DeployStack(ctx, r.Assembly, r.deployment.Stacks.Server, r.ServerParameters)
	if err != nil {
		return fmt.Errorf("%w\nIf the server ran, its log is kept in the group whose name starts with %s", err, mcpgateway.LogPrefix(r.deployment.Name))
	}
	return nil
}

// RedeployServer writes the templates again and updates the server's stack. It is for a
// setting that depends on that stack's own outputs.
func (r *Rollout) RedeployServer(ctx context.Context) error {
	r.Assembly += ".again" // a new folder, because the CDK copies each asset into a folder only once
	if err := r.deployment.Synth(r); err != nil {
		return err
	}
	return deployServer(ctx, r)
}

// connect starts a run that deploys no server, and so needs no tools or settings.
func (r *Rollout) connect(ctx context.Context) (err error) {
	r.Account, err = connect(ctx, r.Console)
	if err != nil {
		return err
	}
	return r.readOutputs(ctx)
}

// readOutputs finds out what is deployed now.
func (r *Rollout) readOutputs(ctx context.Context) (err error) {
	r.Server, err = r.Account.Outputs(ctx, r.deployment.Stacks.Server)
	if err != nil {
		return err
	}
	r.Data, err = r.Account.Outputs(ctx, r.deployment.Stacks.Data)
	return err
}

// Environment returns the account's id and Region. Both are empty in a dry run.
func (r *Rollout) Environment() (account, region string) {
	if r.Account == nil {
		return "", ""
	}
	return r.Account.ID, r.Account.Config.Region
}
