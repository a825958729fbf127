package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"github.com/google/go-cmp/cmp"

	"example.com/unicornrentals/infra/deploy"
	"example.com/unicornrentals/infra/driver"
	"example.com/unicornrentals/infra/testkit/deploytest"
	"example.com/unicornrentals/internal/testkit/awstest"
	"example.com/unicornrentals/internal/testkit/testenv"
)

func TestDeploy(t *testing.T) {
	moto := awstest.Moto(t)
	for name, test := range map[string]func(*testing.T, *account){
		"from nothing, then a change of code":           firstAndSecondDeploy,
		"names all that is missing":                     missingPrerequisites,
		"runs again after a failure at any step":        failureAtEachStep,
		"waits for work in progress":                    workInProgress,
		"says why AgentCore is not ready":               agentCoreFails,
		"keeps settings":                                settingsLast,
		"keeps ChatGPT's addresses if the list is bad":  badOpenAIList,
		"stays shut until it knows its audience":        twoPasses,
		"asks before a change of issuer":                modeSwitch,
		"destroys, keeping the data unless told not to": destroyAndReturn,
		"destroys again after a failure at any step":    failureAtEachDestroyStep,
		"upgrades a released deployment":                upgrade,
		"builds in only what its settings need":         buildTags,
		"shares an account":                             twoDeployments,
		"asks nothing of AWS in a dry run":              dryRun,
	} {
		t.Run(name, func(t *testing.T) { test(t, newAccount(t, moto)) })
	}
}

func firstAndSecondDeploy(t *testing.T, a *account) {
	a.Succeeds(a.run(), "Account 123456789012, Region us-east-1", "rent___list_unicorns answered", "GatewayResourceUrl = "+deploytest.GuestURL, "No Auth", "Claude")
	first, items := a.live(), a.items()
	if items < 6 || a.chatGPTRanges() != "198.51.100.0/28" || first.Account != "123456789012" || len(a.deployed) != 1 {
		t.Errorf("%d items, ranges %q, releases %+v", items, a.chatGPTRanges(), a.deployed)
	}

	a.tools.Code = "changed"
	a.Succeeds(a.run(), "already has a fleet")
	if a.live().ImageTag == first.ImageTag || !a.Did("SynchronizeGatewayTargets") {
		t.Error("the new code was not rolled out")
	}
	if a.Did("cdk bootstrap us-east-1") || a.Did("TransactWriteItems") {
		t.Errorf("work was done again: %v", a.Operations)
	}
}

func missingPrerequisites(t *testing.T, a *account) {
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	t.Setenv("AWS_REGION", "")
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	a.Fails(a.run(), "node is not on PATH", "npx is not on PATH", "no AWS Region", "no AWS credentials")

	if err := os.WriteFile(filepath.Join(bin, "node"), []byte("#!/bin/sh\necho v18.20.0\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	a.Fails(a.run(), "Node.js 20 or later, and this is 18")
	if len(a.Operations) > 0 {
		t.Errorf("it went on: %v", a.Operations)
	}
}

// failureAtEachStep fails one run at each operation in turn, so that every run
// starts from what the failure before it left behind.
func failureAtEachStep(t *testing.T, a *account) {
	flags := []string{"--issuer", issuer, "--guardrail"}
	for _, c := range []struct{ operation, says string }{
		{"GetCallerIdentity", "may have expired"},
		{"ListGateways", "has no Bedrock AgentCore"},
		{"GetParameter", "Read the settings"},
		{"DescribeStacks unicorn-rentals-app", "Read the settings"},
		{"ListAgentRuntimes", "Check the quota"},
		{"PutParameter", "Save the settings"},
		{"build", "Build the image"},
		{"synth", "Write the templates"},
		{"cdk bootstrap us-east-1", "Bootstrap"},
		{"cdk deploy unicorn-rentals-data", "Deploy the table"},
		{"TransactWriteItems", "Add the six unicorns"},
		{"cdk deploy unicorn-rentals-images", "Push the image"},
		{"GetAuthorizationToken", "Push the image"},
		{"push", "Push the image"},
		{"cdk deploy unicorn-rentals-app", "/aws/bedrock-agentcore/runtimes/unicorn_rentals-"},
		{"UpdateIPSet", "Allow ChatGPT"},
		{"GetAgentRuntimeEndpoint", "Refresh the Gateway"},
		{"GetGatewayTarget", "Refresh the Gateway"},
		{"SynchronizeGatewayTargets", "Refresh the Gateway"},
	} {
		a.StopsAt(c.operation, c.says, func() error { return a.run(flags...) })
		if a.Did("build") {
			flags = nil // by now they must be remembered
		}
	}
	a.Succeeds(a.run(flags...), "guardrail: true", "GatewayResourceUrl = "+deploytest.SignInURL)
	if settings := a.live().Settings; settings.Audience != deploytest.SignInURL || len(a.tables()) != 1 || a.items() < 6 {
		t.Errorf("ended with %+v and the tables %v", settings, a.tables())
	}
}

func workInProgress(_ *testing.T, a *account) {
	a.Succeeds(a.run())
	a.Stacks["unicorn-rentals-data"].Busy, a.Stacks["unicorn-rentals-app"].Busy = 2, 2
	a.Runtime = []string{"READY at version 9", "UPDATING", "READY at version 10"}
	a.Target = []string{"SYNCHRONIZING", "SYNCHRONIZING", "SYNCHRONIZE_UNSUCCESSFUL"}
	a.Succeeds(a.run(), "unicorn-rentals-data: UPDATE_IN_PROGRESS", "the Runtime: on version 9", "the Runtime: UPDATING")
}

func agentCoreFails(_ *testing.T, a *account) {
	a.SyncResult = "SYNCHRONIZE_UNSUCCESSFUL"
	a.Fails(a.run(), "SYNCHRONIZE_UNSUCCESSFUL: the reason", "the-ServerLogGroup")
	a.Runtime = []string{"UPDATE_FAILED"}
	a.Fails(a.run(), "the Runtime is UPDATE_FAILED: the reason")
}

func settingsLast(t *testing.T, a *account) {
	a.Succeeds(a.run(
		"--allow", "192.0.2.0/24", "--alarm-email", "ops@example.com", "--guardrail", "--issuer", issuer, "--audience", "api", "--scope", "rent",
	), "OAuth", "audience api", "ops@example.com")
	if len(a.deployed) != 1 {
		t.Errorf("a given audience took %d passes", len(a.deployed))
	}
	want := a.live().Settings
	a.Answer = "yes\n"
	a.Succeeds(a.run("--destroy"))
	a.Succeeds(a.run(), "guardrail: true", "192.0.2.0/24")
	if diff := cmp.Diff(want, a.live().Settings); diff != "" {
		t.Error(diff)
	}
}

func badOpenAIList(t *testing.T, a *account) {
	good := a.OpenAIList
	a.OpenAIList = "<html>"
	a.Succeeds(a.run(), "Warning", "blocks ChatGPT")
	a.OpenAIList = good
	a.Succeeds(a.run())
	a.OpenAIList = `{"prefixes": []}`
	a.Succeeds(a.run(), "left as they were", "it lists no ranges")
	if got := a.chatGPTRanges(); got != "198.51.100.0/28" {
		t.Errorf("the set holds %q", got)
	}
}

func twoPasses(t *testing.T, a *account) {
	a.Fails(a.run("--issuer", issuer+"/"), "does not answer as an OIDC issuer")

	a.Fail = func(operation string) bool { return operation == "synth" && len(a.deployed) == 1 }
	a.Fails(a.run("--issuer", issuer), "Set the tokens' audience")
	if first := a.live().Settings; first.Issuer != issuer || !strings.HasPrefix(first.Audience, "urn:nobody:") || len(first.Audience) < 30 {
		t.Errorf("the first pass had %+v", first)
	}
	a.Fail = nil
	a.Succeeds(a.run(), "audience "+deploytest.SignInURL)
	if len(a.deployed) != 2 || a.live().Settings.Audience != deploytest.SignInURL {
		t.Errorf("the passes were %+v", a.deployed)
	}
}

func modeSwitch(t *testing.T, a *account) {
	a.Fails(a.run("--issuer", issuer+"/bare"), "does not list S256", "--yes")
	a.Succeeds(a.run())
	a.Fails(a.run("--issuer", issuer), "URL will change", "Guests' rentals will be out of their reach", "--yes")
	if a.Did("PutParameter") || len(a.deployed) != 1 {
		t.Errorf("it went on without an answer: %v", a.Operations)
	}

	a.Answer = "yes\n"
	a.Succeeds(a.run("--issuer", issuer), "URL will change", "GatewayResourceUrl = "+deploytest.SignInURL)
	if first, second := a.deployed[1].Settings.Audience, a.live().Settings.Audience; first == deploytest.GuestURL || second != deploytest.SignInURL {
		t.Errorf("the audiences were %s and %s", first, second)
	}

	a.Answer = "no\n"
	a.Fails(a.run("--issuer", issuer+"/other"), "who signed in with "+issuer)
	a.Fails(a.run("--issuer", "none"), "Nobody will be asked to sign in")
	a.Answer = "--yes"
	a.Succeeds(a.run("--issuer", "none"), "URL will change", "GatewayResourceUrl = "+deploytest.GuestURL)
}

func destroyAndReturn(t *testing.T, a *account) {
	a.Succeeds(a.run("--destroy", "--delete-data"), "has no server in this Region")
	a.Succeeds(a.run("--guardrail"))
	table := a.tables()[0]

	a.Fails(a.run("--destroy"), "This takes unicorn-rentals down", deploytest.GuestURL, "--yes")
	a.Answer = "yes\n"
	a.Succeeds(a.run("--destroy"), "Kept: the table in the stack unicorn-rentals-data")
	a.Answer = ""
	a.Fails(a.run("--issuer", issuer), "Guests' rentals will be out of their reach")
	if left := slices.Collect(maps.Keys(a.Stacks)); !slices.Equal(left, []string{"unicorn-rentals-data"}) {
		t.Errorf("left %v", left)
	}
	a.Succeeds(a.run(), table+" already has a fleet")

	a.Fails(a.run("--destroy", "--delete-data"), "This deletes the table "+table, table+"$DeletedTableBackup")
	if len(a.Stacks) != 3 {
		t.Error("it went on without an answer")
	}
	a.Answer = "yes\n"
	a.Succeeds(a.run("--destroy", "--delete-data"))
	if len(a.Stacks)+len(a.tables()) > 0 {
		t.Errorf("left %v and %v", a.Stacks, a.tables())
	}
	a.Succeeds(a.run(), "Every setting is at its default")
}

func failureAtEachDestroyStep(t *testing.T, a *account) {
	a.Succeeds(a.run())
	a.Answer = "--yes"
	a.Stacks["unicorn-rentals-app"].Stuck = true
	a.Fails(a.run("--destroy", "--delete-data"), "DELETE_FAILED: the reason")
	a.Stacks["unicorn-rentals-app"].Stuck = false

	for _, failing := range []string{
		"DeleteStack unicorn-rentals-app", "DeleteStack unicorn-rentals-images", "DeleteTable", "DeleteStack unicorn-rentals-data", "DeleteParameter",
	} {
		a.Fail = func(operation string) bool { return operation == failing }
		a.Fails(a.run("--destroy", "--delete-data"), "safe to run the same command again")
	}
	a.Fail = nil
	a.Succeeds(a.run("--destroy", "--delete-data"))
	if len(a.Stacks)+len(a.tables()) > 0 {
		t.Errorf("left %v and %v", a.Stacks, a.tables())
	}
}

func twoDeployments(t *testing.T, a *account) {
	a.Succeeds(a.run("--guardrail"))
	a.Answer = "--yes"
	a.Succeeds(a.run("--name", "staging"), "Every setting is at its default")
	a.Succeeds(a.run("--name", "staging", "--destroy", "--delete-data"))
	if len(a.Stacks) != 3 || len(a.tables()) != 1 || a.items() < 6 {
		t.Errorf("left %v and %v", a.Stacks, a.tables())
	}
}

func dryRun(t *testing.T, a *account) {
	a.Succeeds(a.run("--dry-run", "--out", t.TempDir(), "--issuer", issuer+"/", "--domain", "rent.example.com", "--hosted-zone", "Z1",
		"--subnet", "subnet-01234567", "--security-group", "sg-01234567", "--traces", "--pictures=false"), "Nothing was sent to AWS")
	if settings := a.tools.Written.Settings; !slices.Equal(a.Operations, []string{"build", "synth"}) || settings.Audience == "" {
		t.Errorf("it did %v with %+v", a.Operations, settings)
	}
}

func buildTags(t *testing.T, a *account) {
	for flags, want := range map[string]string{"--traces": "traces", "--guardrail": ""} {
		tools := a.tools.Toolchain(a.Account)
		tools.Build = func(_ context.Context, options deploy.BuildOptions) (deploy.Artifacts, error) {
			return deploy.Artifacts{}, fmt.Errorf("tags %v", options.Tags)
		}
		a.Fails(a.Run(newApp().Command(tools), flags, "--dry-run", "--out", t.TempDir()), "tags ["+want+"]")
	}
}

// upgrade starts from what the first release left in an account.
func upgrade(t *testing.T, a *account) {
	a.Succeeds(a.run("--issuer", issuer))
	live, table, items := a.Stacks[deployment.AppStack()].Outputs, a.tables(), a.items()
	delete(live, driver.OutputVersions)
	delete(live, deploy.OutputPasses)
	const saved = `{"allow":["203.0.113.7/32","192.0.2.0/24"],"alarm_email":"ops@example.com",` +
		`"issuer":"https://id.example.com","scope":"rent","guardrail":true}`
	testenv.Must(ssm.NewFromConfig(a.Moto).PutParameter(t.Context(), &ssm.PutParameterInput{
		Name: new("/unicorn-rentals/settings"), Value: new(saved), Type: "String", Overwrite: new(true),
	}))

	a.Succeeds(a.run(), "allow: 192.0.2.0/24, 203.0.113.7/32\n", "alarm-email: ops@example.com\n", "scope: rent\n", "guardrail: true\n",
		"GatewayResourceUrl = "+deploytest.SignInURL, "--mcp-version 2025-03-26,2025-06-18,2025-11-25")
	settings := a.live().Settings
	if settings.Audience != deploytest.SignInURL || len(settings.Versions) != 4 || !slices.Equal(a.tables(), table) || a.items() != items {
		t.Errorf("it deployed %+v, with the tables %v", settings, a.tables())
	}
}
