package deploy

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"example.com/unicornrentals/infra/driver"
)

// A deployment holds what one run's steps pass on to each other.
type deployment struct {
	app       App
	tools     Toolchain
	flags     *driver.Flags
	settings  Settings
	issuer    string // where users will sign in, once that has been checked; "" for guests
	audience  string // as the latest templates have it
	hasEdge   bool   // the edge stack existed when the run began
	cognito   cognitoState
	artifacts Artifacts
	warnings  []string // for the summary
}

func (d *deployment) name() Name { return Name(d.app.Name + "-" + d.flags.Name) }

// describe gives the driver the App's steps. Its rollout.go shows where each part runs.
func (d *deployment) describe() *driver.Deployment {
	name := d.name()
	withDomain := func(*driver.Rollout) bool { return d.settings.Domain != "" }
	return &driver.Deployment{
		Name:   string(name),
		Stacks: driver.Stacks{Data: name.DataStack(), Images: name.ImageStack(), Server: name.AppStack()},

		Hosting:       &d.settings.Hosting,
		Merge:         merge,
		CheckSettings: d.checkSettings,
		Needs:         d.needs,

		Checks: []driver.Step{
			{Name: "Check the service's secret", Run: d.checkSecret, If: func(*driver.Rollout) bool { return d.settings.ServiceSecret != "" }},
			{Name: "Check that X-Ray takes spans", Run: checkTraces, If: func(*driver.Rollout) bool { return d.settings.Traces }},
			{Name: "Check the domain", Run: d.checkDomain, If: withDomain},
			{Name: "Check who may call", Run: d.checkAccess},
		},
		Build: d.build,
		Synth: d.synth,
		BeforeServer: slices.Concat(d.dataSteps(), d.cognitoBeforeServer(), []driver.Step{
			{Name: "Deploy the domain's certificate and firewall", Run: d.deployEdge, If: withDomain},
		}),
		AfterServer: slices.Concat([]driver.Step{
			{Name: "Set the tokens' audience to the Gateway's URL", Run: redeploy, If: d.audienceIsStale},
			{Name: "Allow ChatGPT's addresses", Run: d.allowChatGPT},
			{Name: "Remove the old domain's certificate and firewall", Run: d.removeEdge, If: d.edgeIsObsolete},
		}, d.cognitoAfterServer()),
		AfterRefresh:  []driver.Step{d.tryStep("", false)},
		Obsolete:      d.obsoleteStacks,
		Summary:       d.printSummary,
		DryRunSummary: d.printDryRunSummary,
		PlanDestroy:   d.planDestroy,
	}
}

// obsoleteStacks returns those of a domain or a user pool that the settings no longer name.
func (d *deployment) obsoleteStacks(ctx context.Context, r *driver.Rollout) ([]string, error) {
	stacks, err := d.obsoleteHostsStacks(ctx, r)
	if d.edgeIsObsolete(r) {
		_, edge := d.edgeStack(r)
		stacks = append(stacks, edge)
	}
	return stacks, err
}

func (d *deployment) dataSteps() []driver.Step {
	data := d.app.Data
	if data == nil {
		return nil
	}
	return append([]driver.Step{{Name: "Deploy " + data.Name, Run: driver.DeployData}}, data.Steps...)
}

// checkAccess finds what users would lose by a change of sign-in, URL, allowlist or service.
func (d *deployment) checkAccess(ctx context.Context, r *driver.Rollout) error {
	if err := d.findEdge(ctx, r); err != nil {
		return err
	}
	if err := d.checkSignIn(ctx, r); err != nil {
		return err
	}
	d.warnOfNewURL(r)
	d.warnOfOpening(r)
	d.warnOfPlainHTTP(r)
	return nil
}

func (d *deployment) build(ctx context.Context, r *driver.Rollout) (image v1.Image, err error) {
	// AgentCore's first platform version runs nothing but arm64.
	options := BuildOptions{Root: d.flags.Root, Dir: r.Dir, Arch: "arm64"}
	if d.settings.Traces {
		options.Tags = []string{"traces"} // see mcpapp/launch
	}
	d.artifacts, err = d.tools.Build(ctx, options)
	return d.artifacts.Image, err
}

func (d *deployment) synth(r *driver.Rollout) error {
	release := Release{Name: d.name(), Root: d.flags.Root, Settings: d.settings, Pool: d.existingPool(), Artifacts: d.artifacts, ImageTag: r.ImageTag}
	release.Account, release.Region = r.Environment()
	d.audience = d.chooseAudience(r)
	release.Settings.Audience = d.audience
	release.Settings.Hosting = r.Hosting(d.settings.SignIn())
	return d.tools.Synth(release, r.Assembly)
}

// warn keeps something for the operator to read at the end.
func (d *deployment) warn(format string, args ...any) {
	d.warnings = append(d.warnings, fmt.Sprintf(format, args...))
}

func (d *deployment) planDestroy(ctx context.Context, r *driver.Rollout, deleteData bool) (plan driver.DestroyPlan, err error) {
	if r.Data != nil {
		data := cmp.Or(d.app.Data, &Data{Name: "the App's former data"}) // the stack outlives the code that defined it
		switch {
		case !deleteData:
			plan.Notes = []string{fmt.Sprintf("\nKept: %s in the stack %s, and the settings.\n"+
				"The next deploy finds them. --destroy --delete-data removes them.", data.Name, d.name().DataStack())}
		case data.PlanDelete != nil:
			plan = data.PlanDelete(r)
		default:
			plan.Warnings = []string{fmt.Sprintf("This removes the stack %s, with %s.", d.name().DataStack(), data.Name)}
		}
	}
	if err := d.findEdge(ctx, r); err != nil {
		return plan, err
	}
	if d.hasEdge {
		plan.Steps = append(plan.Steps, driver.Step{Name: "Remove the domain's certificate and firewall", Run: d.removeEdge})
	}
	err = d.planCognitoDestroy(ctx, r, deleteData, &plan)
	return plan, err
}
