package main

import (
	"context"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"example.com/unicornrentals/infra/deploy"
	"example.com/unicornrentals/infra/testkit/cfntest"
	"example.com/unicornrentals/internal/testkit/testenv"
)

const (
	issuer   = "https://id.example.com"
	audience = "https://gateway.example.com/mcp"

	domain       = "rent.example.com"
	chatGPTToken = "a'b</c>"
)

var scratch string

func TestMain(m *testing.M) {
	var tearDown func()
	scratch, tearDown = cfntest.SetUp()
	defer tearDown()
	m.Run()
}

var (
	// guest has the default settings, and everything has those that a released deployment could.
	// Their programs run on this machine.
	guest      = native("guest")
	everything = native("everything", "--issuer", issuer, "--audience", audience, "--scope", "rent", "--guardrail",
		"--alarm-email", "ops@example.com", "--allow", "0.0.0.0/0,2001:db8::/32")
	// company has a user pool and a domain of its own.
	company = native("company", "--cognito", "new", "--domain", domain, "--hosted-zone", "Z1", "--chatgpt-token", chatGPTToken)

	// shipped comes from deploy.sh itself, under the longest name that it takes.
	shipped = cfntest.NewVariant(func() (string, error) {
		return cfntest.DryRun(scratch, "--name", "the-longest-name-allowed", "--issuer", issuer, "--audience", audience,
			"--scope", "rent", "--guardrail", "--allow", "192.0.2.7", "--alarm-email", "ops@example.com")
	})
)

var nativeArtifacts = sync.OnceValues(func() (deploy.Artifacts, error) {
	return newApp().Toolchain().Build(context.Background(), deploy.BuildOptions{Root: testenv.Root(), Dir: scratch, Arch: runtime.GOARCH})
})

// native is a dry run with the given flags, but for a known account and for this machine.
func native(name string, flags ...string) cfntest.Variant {
	return cfntest.NewVariant(func() (string, error) {
		app := newApp()
		command := app.Command(deploy.Toolchain{
			Build: func(context.Context, deploy.BuildOptions) (deploy.Artifacts, error) { return nativeArtifacts() },
			Synth: func(release deploy.Release, assembly string) error {
				release.Account, release.Region = cfntest.Account, cfntest.Region
				return app.Toolchain().Synth(release, assembly)
			},
		})
		return cfntest.DryRunCommand(command, filepath.Join(scratch, name), append(flags, "--root", testenv.Root())...)
	})
}
