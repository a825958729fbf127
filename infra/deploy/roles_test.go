package deploy_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"example.com/unicornrentals/infra/cdkgo"
	"example.com/unicornrentals/infra/pipeline"
	"example.com/unicornrentals/infra/testkit/cfntest"
	"example.com/unicornrentals/internal/testkit/testenv"
)

func synthRoles(t *testing.T, repository string, props pipeline.Props) *cfntest.Assembly {
	t.Helper()
	props.App, props.Repository = "sea-tides", testenv.Must(pipeline.ParseRepository(repository))
	a := cfntest.NewVariant(func() (string, error) {
		dir := t.TempDir()
		return dir, cdkgo.Synth(dir, func(app awscdk.App) { pipeline.Define(cdkgo.NewStack(app, "pipeline", "A test", "", ""), props) })
	}).Load(t)
	if findings := a.Findings(t); len(findings) > 0 {
		t.Errorf("the template has findings: %q", findings)
	}
	return a
}

func role(t *testing.T, a *cfntest.Assembly, output string) *cfntest.Resource {
	return a.Referred(t, a.Outputs["pipeline"][output])
}

// matches reports whether text fits one of IAM's patterns.
func matches(patterns []string, text string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$").MatchString(text)
	})
}

// rolesFor returns the roles that a token of GitHub's with this subject can take.
func rolesFor(t *testing.T, a *cfntest.Assembly, subject string) string {
	var roles []string
	for _, output := range []string{pipeline.OutputDiffRole, pipeline.OutputDeployRole} {
		var statements []struct {
			Action    string
			Condition struct {
				StringEquals map[string]string
				StringLike   map[string][]string
			}
		}
		role(t, a, output).Decode(t, "AssumeRolePolicyDocument.Statement", &statements)
		s := statements[0]
		if len(statements) != 1 || s.Action != "sts:AssumeRoleWithWebIdentity" ||
			s.Condition.StringEquals["token.actions.githubusercontent.com:aud"] != "sts.amazonaws.com" {
			t.Fatalf("%s trusts %+v", output, statements)
		}
		if matches(s.Condition.StringLike["token.actions.githubusercontent.com:sub"], subject) {
			roles = append(roles, output)
		}
	}
	return strings.Join(roles, " ")
}

func TestWhoCanTakeEachRole(t *testing.T) {
	byName, byID := synthRoles(t, "acme/tides", pipeline.Props{}), synthRoles(t, "acme@1/tides@2", pipeline.Props{ProviderExists: true})
	for _, c := range []struct{ subject, byName, byID string }{
		{"repo:acme/tides:pull_request", "DiffRole", ""},
		{"repo:acme/tides:ref:refs/heads/main", "DeployRole", ""},
		{"repo:acme@1/tides@2:pull_request", "DiffRole", "DiffRole"},
		{"repo:acme@1/tides@2:ref:refs/heads/main", "DeployRole", "DeployRole"},
		{"repo:acme@8/tides@9:ref:refs/heads/main", "DeployRole", ""}, // the names have passed to another owner
		{"repo:acme@1/tides@2:ref:refs/heads/main-2", "", ""},
		{"repo:acme@1/tides@2:ref:refs/heads/x/refs/heads/main", "", ""},
		{"repo:acme@1/tides@2:ref:refs/tags/main", "", ""},
		{"repo:acme@1/tides@2:environment:ref%3Arefs/heads/main", "", ""},
		{"repo:acme@1/tides-fork@3:ref:refs/heads/main", "", ""},
		{"repo:acme@1/other@3:ref:refs/heads/x/tides@2", "", ""},
		{"repo:acme-1@4/tides@5:ref:refs/heads/main", "", ""},
		{"repo:evil/tides:pull_request", "", ""},
	} {
		if name, id := rolesFor(t, byName, c.subject), rolesFor(t, byID, c.subject); name != c.byName || id != c.byID {
			t.Errorf("%+v: got %q by name, and %q by id", c, name, id)
		}
	}

	const principal = "AssumeRolePolicyDocument.Statement.0.Principal.Federated"
	provider := byName.One(t, "IAM::OIDCProvider")
	provider.Expect(t, map[string]string{"Url": "https://token.actions.githubusercontent.com", "ClientIdList": "sts.amazonaws.com"})
	role(t, byName, pipeline.OutputDiffRole).Expect(t, map[string]string{principal: provider.Attr("Arn")})
	role(t, byID, pipeline.OutputDeployRole).Expect(t, map[string]string{
		principal: "arn:aws:iam::123456789012:oidc-provider/token.actions.githubusercontent.com",
	})
	if provider.DeletionPolicy != "Retain" || len(byID.All("IAM::OIDCProvider")) > 0 {
		t.Error("a provider must be retained, and added only where there is none")
	}
}

func TestAPullRequestCanReadOnlyWhatItNeeds(t *testing.T) {
	a := synthRoles(t, "acme/tides", pipeline.Props{SeedsTables: true})
	diff, deploy := a.Grants(t, role(t, a, pipeline.OutputDiffRole)), a.Grants(t, role(t, a, pipeline.OutputDeployRole))
	for _, grant := range diff {
		if !regexp.MustCompile(`^[\w-]+:(Get|List|Describe)\w+ `).MatchString(grant) {
			t.Errorf("a pull request may %s", grant)
		}
	}
	const here = "us-east-1:123456789012:"
	for _, c := range []struct {
		request      string
		diff, deploy bool
	}{
		{"cloudformation:GetTemplate arn:aws:cloudformation:" + here + "stack/sea-tides-dev-app/id", true, true},
		{"ssm:GetParameter arn:aws:ssm:" + here + "parameter/sea-tides-dev/settings", true, true},
		{"ssm:PutParameter arn:aws:ssm:" + here + "parameter/sea-tides-dev/settings", false, true},
		{"dynamodb:Query arn:aws:dynamodb:" + here + "table/sea-tides-dev-data-Table", false, true},
		{"cognito-idp:DescribeUserPoolClient arn:aws:cognito-idp:" + here + "userpool/id", false, true},
		{"cognito-idp:DescribeIdentityProvider arn:aws:cognito-idp:" + here + "userpool/id", false, true},
		{"sts:AssumeRole arn:aws:iam::123456789012:role/cdk-hnb659fds-deploy-role-123456789012-us-east-1", false, true},
		{"bedrock-agentcore:GetAgentRuntimeEndpoint arn:aws:bedrock-agentcore:" + here + "runtime/sea_tides_dev-id/runtime-endpoint/DEFAULT", false, true},
		{"wafv2:UpdateIPSet arn:aws:wafv2:" + here + "global/ipset/sea-tides-dev-edge-OpenAI/id", false, true},
		{"wafv2:GetRegexPatternSet arn:aws:wafv2:" + here + "regional/regexpatternset/sea-tides-dev-Passes/id", false, true},
		{"sts:AssumeRole arn:aws:iam::123456789012:role/cdk-hnb659fds-lookup-role-123456789012-us-east-1", false, false},
		{"cloudformation:GetTemplate arn:aws:cloudformation:" + here + "stack/payroll-app/id", false, false},
		{"ssm:GetParameter arn:aws:ssm:" + here + "parameter/sea-tides-dev/password", false, false},
		{"secretsmanager:GetSecretValue arn:aws:secretsmanager:" + here + "secret:sea-tides-key", false, false},
		{"cognito-idp:ListUsers arn:aws:cognito-idp:" + here + "userpool/id", false, false},
	} {
		if matches(diff, c.request) != c.diff || matches(deploy, c.request) != c.deploy {
			t.Errorf("want %+v", c)
		}
	}
}
