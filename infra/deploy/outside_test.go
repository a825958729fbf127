package deploy_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"example.com/unicornrentals/infra/driver"
	"example.com/unicornrentals/infra/testkit/cfntest"
	"example.com/unicornrentals/infra/testkit/deploytest"
	"example.com/unicornrentals/internal/testkit/testenv"
)

// deployOutsideModule has the real compiler and the real CDK library.
func deployOutsideModule(t *testing.T, a *account) {
	program := buildOutsideModule(t, a.root)
	t.Setenv("STAND_IN_WEB", a.Web)
	t.Setenv("AWS_REGION", "eu-west-1")
	network := a.NewNetwork("euw1-az1")
	network.AddNAT()
	a.writeStage("dev.jsonc", fmt.Sprintf(`{
		"service-url": "http://tides.internal/v1", "service-secret": %q,
		"domain": "tides.example.com", "hosted-zone": %q,
		"subnet": %q, "security-group": %q,
	}`, a.NewSecret("tides", "a key"), a.NewZone("example.com"), network.Subnet, network.Group))
	a.Create = func(change deploytest.Change) (driver.Outputs, error) {
		if change.Stack == tides.AppStack() {
			assembly := cfntest.Load(t, change.Assembly)
			assembly.One(t, "BedrockAgentCore::Runtime").Expect(t, expect{
				"EnvironmentVariables.PORTS_TABLE":        assembly.One(t, "DynamoDB::Table").Ref(),
				"EnvironmentVariables.SERVICE_PLAIN_HTTP": "true", // or the server would not start
			})
		}
		return a.CreateApp(change)
	}
	run := func(args ...string) error { return a.Exec(program, append(args, "--root", a.root)...) }

	for _, c := range []struct{ operation, says string }{
		{"ListAgentRuntimes", "Check the quota"},
		{"DescribeSubnets", "Check the network"},
		{"DescribeRouteTables", "Check the network"},
		{"DescribeSecret", "Check the service's secret"},
		{"GetHostedZone", "Check the domain"},
		{"ListResourceRecordSets", "Check the domain"},
		{"DescribeStacks " + tides.EdgeStack("eu-west-1"), "Check who may call"},
	} {
		a.StopsAt(c.operation, c.says, func() error { return run() })
		a.OnlyRead()
	}
	// A run that gets further builds and starts the CDK, which takes seconds. So only one does.
	a.Succeeds(run(), "tides___show_tides answered", "GatewayResourceUrl = https://tides.example.com/mcp")
	a.StopsAt("GetRegexPatternSet", "Try the App", func() error { return run("try") })
	a.StopsAt("UpdateRegexPatternSet", "Try the App", func() error { return run("try") })

	a.writeStage("dev.jsonc", `{"service-url": "https://tides.example.net", "traces": true}`)
	a.StopsAt("GetTraceSegmentDestination", "Check that X-Ray", func() error { return run() })
	a.Fails(run(), "tides.example.com/mcp will stop answering", "subnet is "+network.Subnet+" now")
	a.OnlyRead()

	a.Answer = "--yes"
	a.Succeeds(run("--destroy"), "Kept: the table of ports")
	if len(a.Stacks) != 1 || a.Stacks[tides.DataStack()] == nil {
		t.Errorf("a destroy left %v", a.Stacks)
	}
}

// buildOutsideModule copies testdata/tides to root as two tidy modules, and returns the deploy program.
func buildOutsideModule(t *testing.T, root string) string {
	testenv.Must(0, os.CopyFS(root, os.DirFS("testdata/tides")))
	t.Setenv("GOPROXY", "off") // they need nothing that this repository does not
	goIn := func(dir string, args ...string) {
		t.Helper()
		command := exec.Command("go", args...)
		command.Dir = filepath.Join(root, dir)
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("go %v: %v\n%s", args, err, output)
		}
	}

	const framework = "example.com/unicornrentals"
	for _, dir := range []string{"", "/infra"} {
		for _, file := range []string{"/go.mod", "/go.sum"} {
			testenv.Must(0, os.WriteFile(root+dir+file, testenv.Must(os.ReadFile(testenv.Root()+dir+file)), 0o644))
		}
		edits := []string{"mod", "edit", "-module=example.org/tides" + dir}
		for _, module := range slices.Compact([]string{"", dir}) {
			edits = append(edits, "-require="+framework+module+"@v0.0.0", "-replace="+framework+module+"="+testenv.Root()+module)
		}
		goIn(dir, edits...)
		goIn(dir, "mod", "tidy", "-e") // -e passes over what only other modules' tests import
	}
	if tidied := testenv.Must(os.ReadFile(root + "/infra/go.mod")); !bytes.Contains(tidied, []byte("aws-lambda-go")) {
		t.Error("go mod tidy dropped what the deploy's Lambdas import")
	}
	program := filepath.Join(t.TempDir(), "deploy")
	goIn("infra", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", program, ".")
	return program
}
