package deploy_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"example.com/unicornrentals/infra/deploy"
	"example.com/unicornrentals/infra/driver"
	"example.com/unicornrentals/infra/testkit/cfntest"
	"example.com/unicornrentals/infra/testkit/deploytest"
	"example.com/unicornrentals/internal/testkit/awstest"
	"example.com/unicornrentals/internal/testkit/testenv"
)

var scratch string

// Starting the CDK takes seconds. So the constructs of packages mcpgateway, pipeline and userpool
// are tested here too, in one process.
func TestMain(m *testing.M) {
	var tearDown func()
	scratch, tearDown = cfntest.SetUp()
	defer tearDown()
	m.Run()
}

const tides deploy.Name = "tides-dev"

// An account is a stand-in, with a small App to deploy to it. The build and the synthesis are
// stand-ins too.
type account struct {
	*deploytest.Account
	t     *testing.T
	app   deploy.App
	root  string
	tools deploytest.QuickTools

	problem string // that the App's tools report
}

// accountTests each start with an empty account.
type accountTests map[string]func(*testing.T, *account)

// TestDeploy is one test so that its groups can share moto, which takes seconds to start.
func TestDeploy(t *testing.T) {
	moto := awstest.Moto(t)
	for group, tests := range map[string]accountTests{
		"settings":       settingsTests,
		"company":        companyTests,
		"Cognito":        cognitoTests(t.TempDir()),
		"pipeline":       pipelineTests,
		"outside module": {"deploys again after a failure at any step": deployOutsideModule},
	} {
		for name, test := range tests {
			t.Run(group+"/"+name, func(t *testing.T) { test(t, newAccount(t, moto)) })
		}
	}
}

func newAccount(t *testing.T, moto string) *account {
	a := &account{Account: deploytest.Start(t, moto), t: t, root: t.TempDir()}
	a.app = deploy.App{Name: "tides", Package: ".", Settings: driver.Settings{{Flag: "moat", Switch: new(bool), Protects: true}}}
	a.AddTool("tides___erase_tides", false, &a.problem)
	a.AddTool("tides___show_tides", true, &a.problem)
	return a
}

func (a *account) run(args ...string) error {
	return a.Run(a.app.Command(a.tools.Toolchain(a.Account)), append(args, "--root", a.root)...)
}

// refuses checks that a run fails with the phrases before it has changed anything.
func (a *account) refuses(args []string, phrases ...string) {
	a.t.Helper()
	a.Fails(a.run(args...), phrases...)
	a.OnlyRead()
}

// diffForetells runs a deploy with --diff and then without. It checks that the first only reads and
// names the given stacks for removal, and that the second removes those and no others.
func (a *account) diffForetells(run func(flags ...string) error, flags []string, stacks ...string) {
	a.t.Helper()
	a.Succeeds(run(append(slices.Clone(flags), "--diff")...))
	a.OnlyRead()
	var named, removed []string
	for _, match := range removal.FindAllStringSubmatch(a.Output, -1) {
		named = append(named, match[1])
	}

	a.Succeeds(run(flags...))
	for _, operation := range a.Operations {
		if stack, deletes := strings.CutPrefix(operation, "DeleteStack "); deletes {
			removed = append(removed, stack)
		}
	}
	if !slices.Equal(named, stacks) || !slices.Equal(removed, stacks) {
		a.t.Errorf("the diff named %q and the deploy removed %q, want %q", named, removed, stacks)
	}
}

var removal = regexp.MustCompile(`would remove the stack ([\w-]+)`)

func (a *account) outputs() driver.Outputs { return a.Stacks[tides.AppStack()].Outputs }

func (a *account) saved() string {
	parameter := &ssm.GetParameterInput{Name: new("/tides-dev/settings")}
	return *testenv.Must(ssm.NewFromConfig(a.Moto).GetParameter(a.t.Context(), parameter)).Parameter.Value
}

func (a *account) save(settings string) {
	testenv.Must(ssm.NewFromConfig(a.Moto).PutParameter(a.t.Context(), &ssm.PutParameterInput{
		Name: new("/tides-dev/settings"), Value: &settings, Type: "String", Overwrite: new(true),
	}))
}

func (a *account) writeStage(file, text string) {
	testenv.Must(0, os.MkdirAll(filepath.Join(a.root, "stages"), 0o755))
	testenv.Must(0, os.WriteFile(filepath.Join(a.root, "stages", file), []byte(text), 0o644))
}
