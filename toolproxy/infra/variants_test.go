package main

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/aws/jsii-runtime-go"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"example.com/unicornrentals/infra/driver"
	"example.com/unicornrentals/infra/testkit/cfntest"
	"example.com/unicornrentals/internal/testkit/testenv"
	"example.com/unicornrentals/toolproxy/infra/servers"
	"example.com/unicornrentals/toolproxy/internal/catalog"
	"example.com/unicornrentals/toolproxy/internal/proxytest"
)

const (
	apiKey   = "open-sesame-please"
	readOnly = "arn:aws:iam::aws:policy/CloudWatchReadOnlyAccess"
	ours     = "arn:aws:iam::123456789012:policy/team/Developers"
)

var (
	scratch string
	stub    = proxytest.Stub{Tools: []json.RawMessage{[]byte(`{"name": "find_customer", "inputSchema": {"type": "object"}}`)}}
)

func TestMain(m *testing.M) {
	jsii.Close() // or each run as the stub would leave the CDK's temporary folder behind
	proxytest.ServeIfStub()
	var tearDown func()
	scratch, tearDown = cfntest.SetUp()
	defer tearDown()
	stub.Dir = scratch
	testenv.Must(0, os.Setenv("XDG_STATE_HOME", scratch)) // where a deploy's indexing keeps logs and reviews
	m.Run()
}

// withCognito has the default settings and a secret. It serves the stub, and its programs run on this machine.
var withCognito = cfntest.NewVariant(func() (string, error) {
	type object = map[string]any
	ctx, entry, out := context.Background(), testenv.Must(stub.Entry()), filepath.Join(scratch, "cognito")
	entry["env"].(map[string]string)["API_KEY"] = "${API_KEY}"
	config, cache := filepath.Join(scratch, "config.json"), filepath.Join(scratch, "cache")
	testenv.Must(0, os.WriteFile(config, testenv.Must(json.Marshal(object{
		"mcpServers": object{"crm": entry},
		"toolproxy":  object{"rules": []object{{"groups": []string{"sales"}, "allow": []string{"crm/*"}}}},
	})), 0o600))

	console := &driver.Console{Out: io.Discard}
	secrets := func(string) (string, error) { return apiKey, nil }
	if err := testenv.Must(servers.Read(config)).Index(ctx, catalog.Cache(cache), secrets, console.Printf); err != nil {
		return "", err
	}
	tools := toolchain{
		synth: synthStacks,
		compile: func(ctx context.Context, _, _, interceptor string) (v1.Image, error) {
			return compile(ctx, testenv.Root(), runtime.GOARCH, interceptor)
		},
	}
	return cfntest.DryRunCommand(newCommand(tools), out, "--config", config, "--cache", cache, "--secret", "team")
})

// shipped comes from deploy.sh itself, with the example, another provider and the longest name.
var shipped = cfntest.NewVariant(func() (string, error) {
	return cfntest.DryRun(scratch, "toolproxy",
		"--config", "../example/config.json", "--name", "the-longest-name-allowed", "--alarm-email", "ops@example.com",
		"--issuer", "https://id.example.com/", "--client-id", "cli", "--audience", "api", "--groups-claim", "roles",
		"--policy", readOnly, "--developer-policy", ours, "--developer", "ann", "--developer", "auth0|bob")
})
