package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/google/go-cmp/cmp"

	"example.com/unicornrentals/infra/driver"
	"example.com/unicornrentals/infra/mcpgateway"
	"example.com/unicornrentals/infra/testkit/deploytest"
	"example.com/unicornrentals/internal/testkit/testenv"
)

const (
	policy    = "arn:aws:iam::aws:policy/"
	ownIssuer = `"client_id":"cli","developers":["ann"],"issuer":"https://id.example.com"`
)

const settingsParameter = "/toolproxy-team/settings"

func (a *account) save(settings string) {
	testenv.Must(ssm.NewFromConfig(a.Moto).PutParameter(a.t.Context(), &ssm.PutParameterInput{
		Name: new(settingsParameter), Value: &settings, Type: "String", Overwrite: new(true),
	}))
}

func (a *account) saved() string {
	return *testenv.Must(ssm.NewFromConfig(a.Moto).GetParameter(a.t.Context(), &ssm.GetParameterInput{Name: new(settingsParameter)})).Parameter.Value
}

func (a *account) saveSettings() {
	a.save(fmt.Sprintf(`{"base_image":%q,"secret":"team","policies":[%q],%s}`, a.base, policy+"A", ownIssuer))
}

func changeSettings(t *testing.T, a *account) {
	a.cache = t.TempDir() // it lacks the tools, so each run stops once the settings are saved
	for line, want := range map[string]string{
		"": ownIssuer + `,"policies":["` + policy + `A"],`,
		"--policy " + policy + "B --policy " + policy + "B": ownIssuer + `,"policies":["` + policy + `B"],`,
		"--policy none --issuer https://id.example.com":     ownIssuer + ",",
		"--policy none --issuer none":                       "", // and so no developers
		"--policy none --issuer none --developer everyone":  `"developers":["everyone"],`,
		"--policy none --known-to-iam --developer-policy " + policy + "C": `"client_id":"cli","developer_policies":["` + policy + `C"],` +
			`"developers":["ann"],"issuer":"https://id.example.com","known_to_iam":true,`,
	} {
		a.saveSettings()
		a.Fails(a.deploy(strings.Fields(line)...), "Index the servers")
		if want = fmt.Sprintf(`{"base_image":%q,%s"secret":"team"}`, a.base, want); a.saved() != want {
			t.Errorf("%s: got %s\nwant %s", line, a.saved(), want)
		}
	}
}

// upgrade starts from every setting that the first release could save, and from its stack, which
// had no output for the versions of MCP.
func upgrade(t *testing.T, a *account) {
	a.Succeeds(a.deploy(a.first("--issuer", deploytest.Issuer, "--client-id", "cli")...))
	a.save(fmt.Sprintf(`{"base_image":%q,"secret":"team","policies":[%q],"developer_policies":[%q],"alarm_email":"ops@example.com",`+
		`"issuer":"https://id.example.com","client_id":"cli","audience":"api","groups_claim":"roles","known_to_iam":true,"developers":["ann","bob"]}`,
		a.base, policy+"A", policy+"B"))

	a.Succeeds(a.deploy(), "GatewayResourceUrl = "+gatewayURL)
	want := Settings{
		BaseImage: a.base, Secret: "team", Policies: []string{policy + "A"}, DeveloperPolicies: []string{policy + "B"},
		Provider: Provider{
			Issuer: deploytest.Issuer, ClientID: "cli", Audience: "api", GroupsClaim: "roles", KnownToIAM: true, Developers: []string{"ann", "bob"},
		},
		Hosting: driver.Hosting{AlarmEmail: "ops@example.com", Versions: mcpgateway.AllVersions},
	}
	if diff := cmp.Diff(want, a.written.Settings); diff != "" {
		t.Error(diff)
	}
}

func leaveVPC(_ *testing.T, a *account) {
	a.save(`{"subnet": ["subnet-01234567"], "security_group": ["sg-01234567"]}`)
	a.Succeeds(a.deploy(a.first("--subnet", "none")...), "security-group: none (was sg-01234567)")
}

func badCommandLines(_ *testing.T, a *account) {
	a.saveSettings()
	many := func(flag string) (line string) {
		for i := range 40 {
			line += fmt.Sprintf(" %s %s%011d", flag, policy, i)
		}
		return line
	}
	for line, want := range map[string]string{
		"--issuer none --developer ann --developer everyone": "goes alone",
		"--developer everyone":                               "only with Cognito",
		"--issuer https://other.example.com":                 "--issuer needs --client-id",
		"--developer=":                                       `--developer ""`,
		many("--developer"):                                  "more subjects",
		many("--policy"):                                     "at most 10",
		"--policy ReadOnlyAccess":                            "a managed policy's ARN",
		"--secret team*":                                     "the name of a secret",
		"--base-image Not::An/Image":                         "an image in a registry",
		"--destroy":                                          "none of the others",
		"--out somewhere":                                    "goes with --dry-run",
		"--name Team":                                        "lower-case",
		"--dry-run --client-id cli":                          "need --issuer",
	} {
		a.Fails(a.deploy(strings.Fields(line)...), want)
		a.OnlyRead()
	}
	a.Fails(a.run(), "give --config")
	a.Fails(a.run("--config", "absent.json"), "absent.json")
}
