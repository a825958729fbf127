package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/unicornrentals/infra/testkit/cfntest"
	"example.com/unicornrentals/internal/testkit/testenv"
)

// testdata/released has the first release's templates, with the properties of only those resources
// that hold data, an address or a name. Never update them to make this test pass.
func TestUpgradesKeepEveryReleasedResource(t *testing.T) {
	cfntest.CheckUpgrade(t, cfntest.Load(t, "testdata/released"), everything.Load(t),
		"ServerMonitorRuntimeRefusals7ACC4291",
		"TableCD117FA1.TimeToLiveSpecification",
		"ServersigninGateway43ED0E2F.ProtocolConfiguration",
		"ServerRuntimeFBF1BE13.AgentRuntimeArtifact",
		"ServerRuntimeFBF1BE13.EnvironmentVariables",
		"ServerRuntimeFBF1BE13.LifecycleConfiguration",
	)
}

// releasedFunctions are those of the packages that the first release's docs offered for reuse.
// Package deploy had others too, which the changelog covers as a whole.
var releasedFunctions = map[string]string{
	"artifact":   "Compile Image Lacks Lambda Over Tag With",
	"cdkgo":      "Allow Excuse ExcuseHelper Main NewFunction NewLog NewStack Output Synth",
	"deploy":     "AddFlags CheckIssuer NewRollout Word",
	"mcpgateway": "New NewRepository ToolPrefix",
}

func TestEachReleasedFunctionStaysOrHasAnUpgradeStep(t *testing.T) {
	changelog := string(testenv.Must(os.ReadFile(filepath.Join(testenv.Root(), "CHANGELOG.md"))))
	for pkg, names := range releasedFunctions {
		today := functionsOf(pkg)
		for name := range strings.FieldsSeq(names) {
			if !today[name] && !strings.Contains(changelog, "`"+pkg+"."+name+"`") {
				t.Errorf("%s.%s is gone, and CHANGELOG.md does not say what takes its place", pkg, name)
			}
		}
	}
}

func functionsOf(folder string) map[string]bool {
	names := map[string]bool{}
	for _, file := range testenv.Must(filepath.Glob(folder + "/*.go")) {
		for _, declaration := range testenv.Must(parser.ParseFile(token.NewFileSet(), file, nil, 0)).Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok && function.Recv == nil {
				names[function.Name.Name] = true
			}
		}
	}
	return names
}
