package main

import (
	"bytes"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"example.com/unicornrentals/infra/testkit/deploytest"
	"example.com/unicornrentals/infra/testkit/stagetest"
	"example.com/unicornrentals/internal/testkit/awstest"
	"example.com/unicornrentals/internal/testkit/testenv"
	"example.com/unicornrentals/toolproxy/infra/servers"
	"example.com/unicornrentals/toolproxy/internal/catalog"
)

func TestDeploy(t *testing.T) {
	moto := awstest.Moto(t)
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	for name, test := range map[string]func(*testing.T, *account){
		"from nothing, then a change of rules":            firstAndSecondDeploy,
		"takes the arm64 image of another registry's":     foreignBase,
		"needs no base for servers that have a URL":       noBase,
		"refuses a base that would not run":               badBase,
		"lets no secret into the image":                   secrets,
		"says what it makes of the config":                configWarnings,
		"indexes here, or takes what was indexed":         indexing,
		"runs again after a failure at any step":          failureAtEachStep,
		"keeps each group that was created, and no other": groups,
		"changes the saved settings by its flags":         changeSettings,
		"upgrades a released deployment":                  upgrade,
		"leaves a VPC with one flag":                      leaveVPC,
		"names a bad command line":                        badCommandLines,
		"asks before a change of provider":                ownProvider,
		"destroys, keeping the users unless told not to":  destroyAndReturn,
		"asks nothing of AWS or a server in a dry run":    dryRun,
	} {
		t.Run(name, func(t *testing.T) { test(t, newAccount(t, moto)) })
	}
}

func holds(image v1.Image, text string) bool {
	for _, content := range stagetest.Files(image) {
		if bytes.Contains(content, []byte(text)) {
			return true
		}
	}
	return bytes.Contains(testenv.Must(image.RawConfigFile()), []byte(text))
}

func firstAndSecondDeploy(t *testing.T, a *account) {
	a.Succeeds(a.deploy(a.first()...), "Tools of crm: 1", "--user-pool-id the-pool",
		"toolproxy login --issuer "+poolIssuer+" --client-id pool-client\n",
		`{"command": "toolproxy", "args": ["connect", "`+gatewayURL+`"]}`,
		"credential_process = toolproxy credentials --role-arn the-role --region us-east-1\n")
	image, tag := a.pushed(), a.written.ImageTag
	if err := validate.Image(image); err != nil {
		t.Error(err)
	}
	if !holds(image, "the server") || !holds(image, "find_customer") || !holds(image, "${API_KEY}") {
		t.Error("the image lacks its base, the catalogue or the config")
	}
	if holds(image, apiKey) || strings.Contains(a.Output, apiKey) {
		t.Error("the secret got out")
	}
	config := testenv.Must(image.ConfigFile()).Config
	if got := slices.Concat(config.Entrypoint, config.Cmd, config.Env, []string{config.User}); strings.Join(got, " ") != "/toolproxy PATH=/bin HOME=/tmp 65532" {
		t.Errorf("the image runs %q", got)
	}
	if running := a.stub.Running(); len(running) > 0 {
		t.Errorf("indexing left %v running", running)
	}

	a.Succeeds(a.deploy())
	if a.written.ImageTag != tag {
		t.Error("the same inputs gave another image")
	}
	a.configure(object{"groups": []string{"ops"}, "allow": []string{"*"}})
	a.Succeeds(a.deploy(), "Groups: ops, sales\n")
	if a.written.ImageTag == tag || strings.Contains(a.Output, "Warning") {
		t.Errorf("the new rules were not rolled out:\n%s", a.Output)
	}
	a.configure()
	a.Succeeds(a.deploy(), "no rules, so nobody may use any tool")
}

func groups(_ *testing.T, a *account) {
	name := func(group string) { a.configure(object{"groups": []string{group}, "allow": []string{"*"}}) }
	again := func() error { return a.deploy() }
	a.Succeeds(a.deploy(a.first()...), "Groups: sales\n")
	name("Any Name")
	a.Fails(again(), `the group "Any Name"`)
	name("made-in-the-console")
	a.StopsAt("cdk deploy toolproxy-team-users", "Deploy the user pool", again)
	name("ops")
	a.Succeeds(again(), "Groups: ops, sales\n")
}

func foreignBase(t *testing.T, a *account) {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	var index v1.ImageIndex = empty.Index
	for _, arch := range []string{"amd64", "arm64"} {
		image := mutate.MediaType(imageOf(arch, v1.Config{Env: []string{"HOME=/" + arch}}, a.server()), types.OCIManifestSchema1)
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: arch}}})
	}
	a.base = strings.TrimPrefix(server.URL, "http://") + "/base:1"
	testenv.Must(0, remote.WriteIndex(testenv.Must(name.ParseReference(a.base)), index))

	a.Succeeds(a.deploy(a.first()...))
	image := a.pushed()
	layers := testenv.Must(image.Manifest()).Layers
	if env := testenv.Must(image.ConfigFile()).Config.Env; !slices.Equal(env, []string{"HOME=/arm64"}) || layers[len(layers)-1].MediaType != types.OCILayer {
		t.Errorf("the image has %v and %v", env, layers)
	}
	if !holds(image, "the server") {
		t.Error("the base's layers were not copied")
	}
}

func noBase(t *testing.T, a *account) {
	a.write(object{"mcpServers": object{"web": object{"url": "http://127.0.0.1:1/mcp"}}})
	a.cache = t.TempDir()
	testenv.Must(0, catalog.Cache(a.cache).Save(testenv.Must(servers.Read(a.config)).Servers[0].Key(), "web", catalog.Entry{Definitions: []string{`{"name": "search"}`}}))
	a.Succeeds(a.deploy())
	if !holds(a.pushed(), "search") || a.Did("GetSecretValue") {
		t.Errorf("it did %v", a.Operations)
	}
}

func badBase(t *testing.T, a *account) {
	private := a.server()
	private.Mode = 0o700
	for want, base := range map[string]string{
		"give a --base-image that holds":                  "none",
		"a registry that this machine can read":           a.Registry + "/absent:1",
		"build it with --platform linux/arm64":            a.pushBase("intel", imageOf("amd64", v1.Config{}, a.server())),
		"/bare:1 has no " + testenv.Must(os.Executable()): a.pushBase("bare", imageOf("arm64", v1.Config{})),
		"that any user may run":                           a.pushBase("private", imageOf("arm64", v1.Config{}, private)),
	} {
		a.Fails(a.deploy("--base-image", base, "--secret", a.secret), want)
	}
	if len(a.Stacks) > 0 {
		t.Errorf("it made %v", a.Stacks)
	}
}

func secrets(t *testing.T, a *account) {
	t.Setenv("API_KEY", "only-on-this-machine")
	a.Fails(a.deploy("--base-image", a.base), "the config needs API_KEY", "--secret NAME")
	a.Fails(a.deploy("--secret", "absent"), "reading the secret absent")
	a.Fails(a.deploy("--secret", a.NewSecret("other", `{"OTHER": "x"}`)), "the secret other lacks API_KEY")

	a.stub.Tools[0] = []byte(`{"name": "find_customer", "description": "Uses the key ` + apiKey + `."}`)
	a.configure()
	a.Fails(a.deploy(a.first()...), "the value of API_KEY is in the tools of crm")

	a.write(object{"mcpServers": object{
		"local": object{"command": "server", "env": object{"API_KEY": apiKey}},
		"web":   object{"url": "http://127.0.0.1:1/mcp", "headers": object{"Authorization": "Bearer " + apiKey}},
	}})
	a.Fails(a.deploy(a.first()...), "local.env.API_KEY: looks like a secret", "web.headers.Authorization: looks like a secret")
	if len(a.Operations)+len(a.Stacks) > 0 {
		t.Errorf("it did %v, and made %v", a.Operations, a.Stacks)
	}
}

func indexing(t *testing.T, a *account) {
	a.write(object{"mcpServers": object{"crm": object{"command": filepath.Join(t.TempDir(), filepath.Base(a.server().Path))}}})
	a.Fails(a.deploy(a.first()...), "Index the servers", "crm: ", "install them here too")

	a.cache = t.TempDir()
	a.Fails(a.deploy(a.first()...), "lacks the tools of crm")
	testenv.Must(0, catalog.Cache(a.cache).Save(testenv.Must(servers.Read(a.config)).Servers[0].Key(), "crm", catalog.Entry{Definitions: []string{`{"name": "from_elsewhere"}`}}))
	a.Succeeds(a.deploy(a.first()...))
	if !holds(a.pushed(), "from_elsewhere") {
		t.Error("the image lacks the given catalogue")
	}
}

// failureAtEachStep fails one run at each operation in turn, so that every run
// starts from what the failure before it left behind.
func failureAtEachStep(_ *testing.T, a *account) {
	flags := a.first()
	for _, c := range []struct{ operation, says string }{
		{"GetCallerIdentity", "may have expired"},
		{"GetParameter", "Read the settings"},
		{"DescribeStacks toolproxy-team-proxy", "Read the settings"},
		{"DescribeStacks toolproxy-team-users", "Read the settings"},
		{"GetSecretValue", "Check the secret"},
		{"GetAuthorizationToken", "Check the base image"},
		{"pull", "Check the base image"},
		{"PutParameter", "Save the settings"},
		{"compile", "Build the image"},
		{"synth", "Write the templates"},
		{"cdk bootstrap us-east-1", "Bootstrap"},
		{"cdk deploy toolproxy-team-users", "Deploy the user pool"},
		{"cdk deploy toolproxy-team-images", "Push the image"},
		{"cdk deploy toolproxy-team-proxy", "Deploy the server"},
		{"SynchronizeGatewayTargets", "Refresh the Gateway"},
	} {
		a.StopsAt(c.operation, c.says, func() error { return a.deploy(flags...) })
		if a.Did("compile") {
			flags = nil // by now they must be remembered
		}
	}
	a.Succeeds(a.deploy(flags...), "GatewayResourceUrl = "+gatewayURL)
}

func ownProvider(t *testing.T, a *account) {
	const issuer = deploytest.Issuer
	flags := a.first("--client-id", "cli", "--audience", "a&b", "--issuer")
	a.Fails(a.deploy(append(flags, issuer+"/")...), "does not answer as an OIDC issuer")
	a.Succeeds(a.deploy(append(flags, issuer)...), "login --issuer "+issuer+" --client-id cli --audience 'a&b'\n", "callback http://localhost:8765/callback")
	if a.Did("cdk deploy toolproxy-team-users") {
		t.Error("it made a user pool")
	}

	a.Fails(a.deploy("--known-to-iam"), "deletes the IAM OIDC provider", "--yes")
	a.Fails(a.deploy("--issuer", "none"), "signed in with "+issuer+" must sign in again", "--yes")
	a.Answer = "yes\n"
	a.Succeeds(a.deploy("--issuer", "none"), "--client-id pool-client\n")
}

func destroyAndReturn(t *testing.T, a *account) {
	a.Succeeds(a.run("--destroy"), "has no server in this Region")
	a.Succeeds(a.deploy(a.first()...))
	a.Fails(a.run("--destroy"), "This takes toolproxy-team down", gatewayURL)
	a.Answer = "yes\n"
	a.Succeeds(a.run("--destroy"), "Kept: the user pool the-pool", "log stays in /audit")
	if len(a.Stacks) != 1 || a.Stacks["toolproxy-team-users"] == nil {
		t.Errorf("left %v", a.Stacks)
	}
	a.Succeeds(a.deploy(), "secret: team")

	a.Answer = ""
	a.Fails(a.run("--destroy", "--delete-data"), "This deletes the user pool the-pool")
	a.Answer = "--yes"
	for _, stack := range []string{"proxy", "images", "users"} {
		a.StopsAt("DeleteStack toolproxy-team-"+stack, stack, func() error { return a.run("--destroy", "--delete-data") })
	}
	a.Succeeds(a.run("--destroy", "--delete-data"))
	if len(a.Stacks) > 0 {
		t.Errorf("left %v", a.Stacks)
	}
	a.Fails(a.deploy(), "Every setting is at its default")
}

func configWarnings(t *testing.T, a *account) {
	a.write(object{"mcpServers": object{}})
	if _, err := servers.Read(a.config); err == nil || !strings.Contains(err.Error(), "nothing to host") {
		t.Errorf("with no servers, got %v", err)
	}
	entry := testenv.Must(a.stub.Entry())
	entry["readOnly"] = true
	a.write(object{"mcpServers": object{"crm": entry}, "permissions": object{"ask": []string{"mcp__crm__delete"}}})
	a.Succeeds(a.deploy(a.first()...), "Warning: mcpServers.crm.readOnly: unknown key", "Warning: permissions.ask[0]: the host cannot ask")
}

func dryRun(t *testing.T, a *account) {
	a.Succeeds(a.deploy(a.first("--dry-run", "--out", t.TempDir())...), "Nothing was sent to AWS", "lacks the tools of crm", "a --secret that holds API_KEY")
	if !slices.Equal(a.Operations, []string{"compile", "synth"}) || a.stub.Count("start") > 0 {
		t.Errorf("it did %v, and started the server %d times", a.Operations, a.stub.Count("start"))
	}
}
