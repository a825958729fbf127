package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"example.com/unicornrentals/infra/driver"
	"example.com/unicornrentals/toolproxy/infra/servers"
	"example.com/unicornrentals/toolproxy/internal/cloud"
	"example.com/unicornrentals/toolproxy/internal/config"
)

// An app holds what toolproxy's steps pass on to each other.
type app struct {
	deployment Deployment
	tools      toolchain
	flags      *driver.Flags
	settings   Settings
	servers    *servers.List // nil in a destroy
	givenCache string        // the folder of their tools; empty to index them on this machine

	groups  []string
	secrets config.Secrets
	base    v1.Image // nil if there is none
}

// A toolchain holds the slow parts of a deploy, so that tests can replace them.
type toolchain struct {
	compile func(ctx context.Context, root, arch, interceptor string) (v1.Image, error)
	synth   func(release Release, assembly string) error
}

// describe gives the driver toolproxy's steps. Its rollout.go shows where each part runs.
func (a *app) describe() *driver.Deployment {
	return &driver.Deployment{
		Name:   string(a.deployment),
		Stacks: driver.Stacks{Data: a.deployment.UserStack(), Images: a.deployment.ImageStack(), Server: a.deployment.ProxyStack()},

		Hosting:       &a.settings.Hosting,
		Merge:         merge,
		CheckSettings: a.settings.check,
		Needs:         func() driver.Needs { return driver.Needs{Internet: "the keys with which tokens are checked"} },

		Checks: []driver.Step{
			{Name: "Check the issuer", Run: a.checkIssuer},
			{Name: "Check the secret", Run: a.checkSecret},
			{Name: "Check the base image", Run: a.checkBase},
		},
		BeforeBuild: []driver.Step{
			{Name: "Check the config", Run: a.printWarnings, InDryRun: true},
			{Name: "Find the user pool's groups", Run: a.findGroups, InDryRun: true},
			{Name: "Index the servers", Run: a.index},
		},
		Build: a.build,
		Synth: a.synth,
		BeforeServer: []driver.Step{
			{Name: "Deploy the user pool", Run: driver.DeployData, If: func(*driver.Rollout) bool { return a.usesCognito() }},
		},

		Summary:       a.printSummary,
		DryRunSummary: a.printDryRunSummary,
		PlanDestroy:   planDestroy,
	}
}

// checkIssuer makes sure that the issuer answers, and warns of what a change of provider loses.
func (a *app) checkIssuer(ctx context.Context, r *driver.Rollout) error {
	if a.settings.Issuer != "" {
		// It does not matter whether the issuer lists S256, since toolproxy login uses it either way.
		if _, err := driver.CheckIssuer(ctx, a.settings.Issuer); err != nil {
			return err
		}
	}
	switch live := r.Server[driver.OutputIssuer]; {
	case live == "":
	case a.settings.Issuer != r.Saved.Get("issuer"):
		r.Warn("Everyone who signed in with %s must sign in again, and the rules will name the new provider's users and groups.", live)
	case a.settings.KnownToIAM && r.Saved["known-to-iam"] == nil && a.settings.Issuer == live:
		r.Warn("--known-to-iam deletes the IAM OIDC provider that this deployment made for %s. Until the account has another, no role can be assumed with its tokens.", live)
	}
	return nil
}

// printWarnings names each key that is ignored or withholds tools. The image's config no longer has
// those keys, so the hosted proxy cannot report them.
func (a *app) printWarnings(_ context.Context, r *driver.Rollout) error {
	for _, warning := range a.servers.Warnings {
		r.Console.Printf("Warning: %s", warning)
	}
	return nil
}

func noSecret(string) (string, error) { return "", nil }

// checkSecret makes sure that the secret holds every variable that the config needs.
func (a *app) checkSecret(context.Context, *driver.Rollout) error {
	name := a.settings.Secret
	if name != "" {
		a.secrets = cloud.Secrets(name)
	}
	unset, err := a.servers.Unset(a.secrets)
	switch {
	case len(unset) == 0:
		return err
	case name == "":
		return fmt.Errorf("the config needs %s: keep them as a JSON object in a Secrets Manager secret, and give --secret NAME", strings.Join(unset, ", "))
	}
	return fmt.Errorf("the secret %s lacks %s", name, strings.Join(unset, ", "))
}

func (a *app) synth(r *driver.Rollout) error {
	release := Release{
		Deployment:  a.deployment,
		Settings:    a.settings,
		Groups:      a.groups,
		ImageTag:    r.ImageTag,
		Interceptor: interceptorFolder(r),
	}
	release.Account, release.Region = r.Environment()
	release.Settings.Hosting = r.Hosting(true)
	return a.tools.synth(release, r.Assembly)
}

func interceptorFolder(r *driver.Rollout) string { return filepath.Join(r.Dir, "interceptor") }

// usesCognito is true unless the team has its own provider.
func (a *app) usesCognito() bool { return a.settings.Issuer == "" }

func planDestroy(_ context.Context, r *driver.Rollout, deleteData bool) (plan driver.DestroyPlan, err error) {
	pool := r.Data[OutputUserPool]
	if pool != "" && deleteData {
		plan.Warnings = append(plan.Warnings, "This deletes the user pool "+pool+", with all its users.")
	}
	if pool != "" && !deleteData {
		plan.Notes = append(plan.Notes, "\nKept: the user pool "+pool+", and the settings. The next deploy finds them. --destroy --delete-data removes them.")
	}
	plan.Notes = append(plan.Notes, "Your secret and your base image stay.")
	return plan, nil
}
