package deploy_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"example.com/unicornrentals/infra/testkit/deploytest"
	"example.com/unicornrentals/internal/testkit/testenv"
)

var settingsTests = accountTests{
	"flags change the saved settings":          flagsChangeSettings,
	"bad flags are named":                      badFlags,
	"settings that are not known are refused":  unknownSettings,
	"a stage file holds them all":              stageFile,
	"a stage file is read as people save it":   stageFileAsSaved,
	"a bad stage file is named":                badStageFiles,
	"a stage file that loses protections asks": stageLosesProtection,
}

const (
	email  = `"alarm_email":"ops@example.com",`
	allow  = `"allow":["192.0.2.0/24"],`
	signIn = `"audience":"api","issuer":"https://id.example.com","moat":true,"scope":"rent"`
)

func flagsChangeSettings(t *testing.T, a *account) {
	a.Answer = "--yes"
	a.Fail = func(operation string) bool { return operation == "build" } // by then they are saved
	for line, want := range map[string]string{
		"":              email + allow + signIn,
		"--issuer none": email + allow + `"moat":true`,
		"--alarm-email none --disallow 192.0.2.0/24":           signIn,
		"--disallow 203.0.113.0/24":                            email + allow + signIn,
		"--allow none":                                         email + signIn,
		"--scope none --moat=false":                            email + allow + `"audience":"api","issuer":"https://id.example.com"`,
		"--allow 192.0.2.0/24,203.0.113.7 --allow 2001:db8::1": email + `"allow":["192.0.2.0/24","2001:db8::1/128","203.0.113.7/32"],` + signIn,
	} {
		a.save("{" + email + allow + signIn + "}")
		a.Fails(a.run(strings.Fields(line)...), "injected failure")
		if got := a.saved(); got != "{"+want+"}" {
			t.Errorf("%s: got %s\nwant {%s}", line, got, want)
		}
	}
}

func badFlags(t *testing.T, a *account) {
	a.app.Service = true
	a.refuses(nil, "give --service-url")
	a.Succeeds(a.run("--dry-run", "--out", t.TempDir()), "A deploy needs --service-url")
	a.save(`{"service_url": "https://api.example.com",` + email + allow + signIn + "}")
	var tooMany []string
	for i := range 60 {
		tooMany = append(tooMany, fmt.Sprintf("198.51.100.%d", i))
	}
	for line, want := range map[string]string{
		"--delete-data":       "goes with --destroy",
		"--destroy --dry-run": "none of the others",
		"--destroy --diff":    "none of the others",
		"--destroy --moat":    "none of the others",
		"--diff --dry-run":    "none of the others",
		"--name Staging":      "lower-case",
		"--name a--b":         "single hyphens",
		"try --name ../a":     "lower-case",
		"--moat false":        `unknown command "false"`,
		"--moat=maybe":        "true or false",

		"--issuer=":                      `--issuer "": give an https URL`,
		"--scope=":                       "--scope",
		"--issuer http://id.example.com": "https",
		"--issuer https://id.example.com/.well-known/openid-configuration": "without /.well-known",
		"--issuer none --scope rent":                                       "need --issuer",
		"--dry-run --audience api":                                         "need --issuer",
		"--scope read\twrite":                                              "one scope",
		"--audience {{resolve:ssm:secret}}":                                "one audience",
		"--alarm-email Ops<ops@example.com>":                               "an email address",
		"--cognito old":                                                    `"new" or a user pool's id`,
		"--cognito new --issuer https://id.example.com":                    "not both",

		"--allow office":                        "neither an address nor a range",
		"--allow=":                              "neither an address nor a range",
		"--dry-run --allow 203.0.113.7/24":      "203.0.113.0/24 for the range, or 203.0.113.7",
		"--allow " + strings.Join(tooMany, ","): "at most 60",
		"--disallow 192.0.2.7":                  "192.0.2.0/24, which would stay allowed",

		"--domain app.example.com":                          "go together",
		"--hosted-zone Z1":                                  "go together",
		"--hosted-zone Z1 --domain https://app.example.com": "with no https://",
		"--hosted-zone Z1 --domain *.example.com":           "such as app.example.com",
		"--hosted-zone example.com --domain a.example.com":  "a hosted zone's id",
		"--chatgpt-token abc":                               "needs --domain",
		"--subnet subnet-01234567":                          "go together",
		"--subnet private --security-group sg-01234567":     "a subnet's id",
		"--mcp-version 2024-11-05":                          "one of 2025-03-26",

		"--service-url api.example.com":                "an http or https URL",
		"--service-url https://me:pw@api.example.com":  "no password",
		"--service-url http://api.example.com":         "unencrypted",
		"--service-url https://localhost:9000":         "the server's own microVM",
		"--service-secret absent":                      "--service-secret absent",
		"--service-secret arn:aws:secretsmanager:name": "the name of a secret",
	} {
		a.refuses(strings.Split(line, " "), want)
	}
	a.app.Name = "a-name-that-is-too-long"
	a.refuses(nil, "the App's Name")
	a.app.Name = "aws-costs"
	a.refuses(nil, `no name that starts with "aws"`)
}

func unknownSettings(_ *testing.T, a *account) {
	a.save(`{"drawbridge": true}`)
	a.refuses(nil, "saved by newer code", "drawbridge")
}

const stage = `// Production
{
  "issuer": "https://id.example.com",
  "allow": ["203.0.113.7", "192.0.2.0/24"], /* the office */
  "moat": true,
  "traces": false,
} // The end`

const savedStage = `{"allow":["192.0.2.0/24","203.0.113.7/32"],"issuer":"https://id.example.com","moat":true}`

func stageFile(t *testing.T, a *account) {
	a.save(`{"allow": ["198.51.100.0/24"], "issuer": "https://id.example.com", "traces": true}`)
	a.writeStage("dev.jsonc", stage)
	a.writeStage("dev-2.yaml", "")
	a.Succeeds(a.run(), "dev.jsonc", "traces: false (was true)")
	if got := a.saved(); got != savedStage {
		t.Errorf("got %s", got)
	}
	a.Succeeds(a.run("--moat", "--allow", "203.0.113.7/32", "--issuer", deploytest.Issuer, "--scope", "none"))
	for _, flags := range []string{"--moat=false", "--issuer none", "--cognito new", "--traces", "--allow 10.0.0.1", "--disallow 203.0.113.7"} {
		a.refuses(strings.Fields(flags), "the flags would make", "edit it instead")
		a.refuses(strings.Fields(flags+" --dry-run"), "the flags would make")
	}
	a.Succeeds(a.run("--dry-run", "--out", t.TempDir()), "moat: true")
	a.Succeeds(a.run("--name", "other"), "Every setting is at its default")

	testenv.Must(0, os.Remove(filepath.Join(a.root, "stages", "dev.jsonc")))
	a.Succeeds(a.run(), "moat: true")
}

func stageFileAsSaved(t *testing.T, a *account) {
	a.Fail = func(operation string) bool { return operation == "build" }
	for _, text := range []string{
		"\ufeff" + strings.ReplaceAll(stage, "\n", "\r\n"),
		testenv.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(stage)),
		`{"issuer": "https://id.example.com", "allow": "192.0.2.0/24, 203.0.113.7", "moat": "true", "scope": null, "subnet": []}`,
	} {
		a.save(`{"issuer": "https://id.example.com"}`)
		a.writeStage("dev.jsonc", text)
		a.Fails(a.run(), "injected failure")
		if got := a.saved(); got != savedStage {
			t.Errorf("%q gave %s", text, got)
		}
	}
}

func badStageFiles(_ *testing.T, a *account) {
	for _, name := range []string{"dev.json", "Dev.jsonc", "dev.jsonc.txt"} {
		a.writeStage(name, stage)
		a.refuses(nil, name+" would not be read")
		testenv.Must(0, os.Remove(filepath.Join(a.root, "stages", name)))
	}
	for text, want := range map[string]string{
		"":                                   "not JSON",
		"[]":                                 "one object",
		"{\n“moat”: true}":                   "line 2",
		`{"alarm_email": "ops@example.com"}`: `"alarm_email" is not a setting. These are: allow, cognito`,
		`{"disallow": "192.0.2.0/24"}`:       "not a setting",
		`{"yes": true}`:                      "not a setting",
		`{"moat": true, "moat": false}`:      "given twice",
		`{"moat": 1}`:                        "true or false",
		`{"cognito": true}`:                  "in quotes",
		`{"issuer": ["a", "b"]}`:             "not a list",
		`{"issuer": ""}`:                     "an https URL",
		`{"scope": "rent"}`:                  "need --issuer",
		strings.Repeat(" ", 2<<20):           "larger than 1 MB",
	} {
		a.writeStage("dev.jsonc", text)
		a.refuses(nil, "dev.jsonc", want)
	}
}

func stageLosesProtection(_ *testing.T, a *account) {
	a.writeStage("dev.jsonc", `{"issuer": "https://id.example.com", "scope": "rent", "moat": true, "alarm-email": "ops@example.com"}`)
	a.Succeeds(a.run())
	a.writeStage("dev.jsonc", `{"allow": "0.0.0.0/0"}`)
	losses := []string{"Nobody will be asked to sign in", "scope is rent now", "moat is true now", "alarm-email is ops", "admit every address"}
	a.refuses(nil, append(losses, "--yes")...)
	a.Succeeds(a.run("--diff"), append(losses, "A deploy would ask first", "moat: false (was true)")...)
	a.OnlyRead()
	a.Answer = "yes\n"
	a.Succeeds(a.run(), losses...)
	a.Answer = ""
	a.Succeeds(a.run())
}
