package deploy_test

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam"

	"example.com/unicornrentals/infra/driver"
	"example.com/unicornrentals/infra/pipeline"
	"example.com/unicornrentals/infra/testkit/cfntest"
	"example.com/unicornrentals/infra/testkit/deploytest"
	"example.com/unicornrentals/internal/testkit/testenv"
)

var pipelineTests = accountTests{
	"is set up with or without a provider": pipelineSetup,
	"names a fault before any change":      pipelineFaults,
	"has roles that cover the driver":      pipelineRights,
}

// setUpPipeline runs the command, and returns the template that it deployed.
func (a *account) setUpPipeline(phrases ...string) (deployed *cfntest.Assembly) {
	a.t.Helper()
	a.Create = func(c deploytest.Change) (driver.Outputs, error) {
		deployed = cfntest.Load(a.t, c.Assembly)
		return a.CreateApp(c)
	}
	a.Succeeds(a.run("pipeline", "acme/tides", "--yes"), phrases...)
	a.Create = a.CreateApp
	return deployed
}

func (a *account) addProvider(host, audience string) {
	testenv.Must(iam.NewFromConfig(a.Moto).CreateOpenIDConnectProvider(a.t.Context(), &iam.CreateOpenIDConnectProviderInput{
		Url: new("https://" + host), ClientIDList: []string{audience}, ThumbprintList: []string{strings.Repeat("f", 40)},
	}))
}

func pipelineSetup(t *testing.T, a *account) {
	t.Setenv("AWS_REGION", "eu-west-1")
	a.addProvider("gitlab.example.com", pipeline.Audience)
	first := a.setUpPipeline(
		"gh variable set AWS_REGION --repo acme/tides --body eu-west-1\n",
		"AWS_DIFF_ROLE --repo acme/tides --body the-DiffRole\n",
		"AWS_DEPLOY_ROLE --repo acme/tides --body the-DeployRole\n",
		"bootstrap aws://123456789012/us-east-1")
	first.One(t, "IAM::OIDCProvider")
	if !a.Did("cdk bootstrap eu-west-1") || len(a.Stacks) != 1 {
		t.Errorf("it did %v", a.Operations)
	}

	a.addProvider(pipeline.ProviderHost, pipeline.Audience)
	if len(a.setUpPipeline("has a pipeline already").All("IAM::OIDCProvider")) > 0 {
		t.Error("it would add a second provider")
	}
}

func pipelineFaults(_ *testing.T, a *account) {
	a.refuses([]string{"pipeline"}, "OWNER/REPO")
	a.refuses([]string{"pipeline", "acme/*"}, "not a repository")
	a.refuses([]string{"pipeline", "acme/tides"}, "main branch of https://github.com/acme/tides", "account 123456789012", "not confirmed")
	a.Answer = "yes\n"
	run := func() error { return a.run("pipeline", "acme/tides") }
	a.StopsAt("ListOpenIDConnectProviders", "OIDC provider", run)
	a.StopsAt("cdk bootstrap us-east-1", "Bootstrap", run)
	a.StopsAt("cdk deploy tides-pipeline", "Deploy the roles", run)
	a.addProvider(pipeline.ProviderHost, "another")
	a.refuses([]string{"pipeline", "acme/tides"}, "add-client-id-to-open-id-connect-provider")
}

// pipelineRights fails when the driver gains a call: add its action to infra/pipeline/rights.go.
func pipelineRights(t *testing.T, a *account) {
	a.app.Service = true
	network := a.NewNetwork("use1-az1")
	network.AddNAT()
	a.NewSecret("tides/key", "value")
	flags := append(network.Flags(), "--traces", "--issuer", deploytest.Issuer,
		"--domain", "app.example.com", "--hosted-zone", a.NewZone("example.com"),
		"--service-url", "https://api.example.com", "--service-secret", "tides/key")

	template := a.setUpPipeline()
	check := func(role string, args ...string) {
		a.Succeeds(a.run(args...))
		grants := template.Grants(t, template.Referred(t, template.Outputs["tides-pipeline"][role]))
		for _, operation := range slices.Compact(a.Operations) {
			for _, action := range actionsFor(operation) {
				want := role != pipeline.OutputDiffRole || !isWithheld(action)
				if got := allows(grants, action, operation); got != want {
					t.Errorf("that %s has %s, for %q, is %t", role, action, operation, got)
				}
			}
		}
	}
	check(pipeline.OutputDiffRole, append(flags, "--diff")...)
	check(pipeline.OutputDeployRole, flags...)
	check(pipeline.OutputDiffRole, "--diff")
	a.Answer = "--yes"
	check(pipeline.OutputDeployRole, "--domain", "none")

	a.app.Service = false
	newPoolAccount(a, nil) // which adds the company's pool
	check(pipeline.OutputDiffRole, "--name", "staff", "--cognito", company, "--diff")
	check(pipeline.OutputDeployRole, "--name", "staff", "--cognito", company)
	check(pipeline.OutputDiffRole, "--name", "staff", "--cognito", "none", "--diff")
	check(pipeline.OutputDeployRole, "--name", "staff", "--cognito", "none")
}

// isWithheld reports whether an operation's reply may hold a secret, so that a pull request must do without it.
func isWithheld(operation string) bool {
	return operation == "DescribeIdentityProvider" || operation == "DescribeUserPoolClient"
}

// allows reports whether some grant has the action. For an operation that names a stack, the grant
// must cover that stack too.
func allows(grants []string, action, operation string) bool {
	stack, namesStack := strings.CutPrefix(operation, action+" ")
	return slices.ContainsFunc(grants, func(grant string) bool {
		_, stacks, _ := strings.Cut(grant, ":stack/")
		covered, _ := path.Match(strings.TrimSuffix(stacks, "/*"), stack)
		return strings.Contains(grant, ":"+action+" ") && (covered || !namesStack)
	})
}

// actionsFor returns the IAM actions, without their service, that an operation of the stand-in needs.
func actionsFor(operation string) []string {
	name, _, _ := strings.Cut(operation, " ")
	switch {
	case operation == "cdk diff":
		return []string{"DescribeStacks", "GetTemplate"}
	case strings.HasPrefix(operation, "cdk deploy"):
		return []string{"AssumeRole"}
	case operation == "push":
		return []string{"PutImage"}
	case name == "GetCallerIdentity", name == "GetDiscoveryDocument": // these are open to everyone
		return nil
	case name == strings.ToLower(name) && name != "cdk": // a build, or a call to some other site
		return nil
	}
	return []string{name}
}
