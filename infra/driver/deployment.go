// Package driver rolls out a server on AgentCore, step by step. A [Deployment] names its stacks
// and settings and adds steps of its own, and the driver does everything else.
//
// An MCP App needs only package deploy, which describes it to this driver. Read rollout.go first.
// Every step is safe to run again after a failure.
package driver

import (
	"context"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// A Deployment is all that the driver needs to know about one copy of one server.
// It is used for a single run.
type Deployment struct {
	// Name identifies the deployment in its Region, as "shop-staging" does.
	Name   string
	Stacks Stacks

	// Hosting holds the settings that every server has.
	Hosting *Hosting
	// Merge returns the saved settings as the flags change them. It ends in [Values.With].
	Merge func(saved, flags Values) (Values, error)
	// CheckSettings finds settings that do not go together. It runs in a dry run too.
	CheckSettings func() error
	// Needs says what the server calls, which matters if it runs in a VPC.
	Needs func() Needs

	// Checks run before anything is changed or saved, and may only read. They report what users
	// would lose with [Rollout.Warn].
	Checks []Step
	// BeforeBuild prepares the build, and changes nothing in the account.
	BeforeBuild []Step
	// Build returns the server's image. It builds whatever else the stacks need in [Rollout.Dir].
	Build func(context.Context, *Rollout) (v1.Image, error)
	// Synth writes the stacks' templates into [Rollout.Assembly].
	Synth func(*Rollout) error
	// BeforeServer should deploy the data stack, if there is one. AfterRefresh runs last, when the
	// Gateway knows the server's tools.
	BeforeServer, AfterServer, AfterRefresh []Step
	// Obsolete returns the stacks that those steps would remove. No template shows them, so --diff
	// lists them by name. It runs after the Checks, may only read, and may be nil.
	Obsolete func(context.Context, *Rollout) ([]string, error)

	// Summary prints what the operator needs to know at the end of a deploy.
	Summary func(*Rollout) error
	// DryRunSummary does the same for a dry run. It may be nil.
	DryRunSummary func(*Rollout)
	// PlanDestroy returns the deployment's own part in a destroy.
	PlanDestroy func(ctx context.Context, r *Rollout, deleteData bool) (DestroyPlan, error)
}

// Stacks are the names of the CloudFormation stacks that every deployment may have.
type Stacks struct {
	// Data holds what must outlive a destroy, such as a table or a user pool.
	Data string
	// Images holds the image repository. See [AddRepository].
	Images string
	// Server holds the Gateway, the Runtime and everything else. See [AddOutputs].
	Server string
}

// A Step is one line of progress.
type Step struct {
	Name string
	Run  func(context.Context, *Rollout) error
	// If, unless nil, says whether the step is needed. It is asked when the step's turn comes.
	If func(*Rollout) bool
	// InDryRun makes a step of BeforeBuild part of a dry run too. Such a step must use no network.
	InDryRun bool
}

// A DestroyPlan is what a deployment adds to a destroy.
type DestroyPlan struct {
	// Warnings say what will be lost. The operator must confirm them.
	Warnings []string
	// Steps run after the server's stack is removed, and before the data stack is.
	Steps []Step
	// Notes are printed at the end, to say what was kept.
	Notes []string
}
