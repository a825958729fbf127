// Package e2e tests the real programs through real MCP clients.
package e2e

import (
	"os"
	"os/exec"
	"testing"
	"time"

	"example.com/unicornrentals/businesslambda/dynamostore"
	"example.com/unicornrentals/businesslambda/fleetfile"
	"example.com/unicornrentals/businesslambda/rental"
	"example.com/unicornrentals/internal/testkit/awstest"
	"example.com/unicornrentals/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.RunSharingBuilds(m) }

func program(t *testing.T, name string) string {
	t.Helper()
	return testenv.Build(t, "./cmd/"+name)
}

type server struct {
	*testenv.Process
	url string
}

// serve starts "unicorn serve" at addr on the given data folder.
func serve(t *testing.T, addr, data string, flags ...string) server {
	t.Helper()
	cmd := exec.Command(program(t, "unicorn"), append([]string{"serve", "--addr", addr, "--data", data}, flags...)...)
	return server{testenv.Start(t, cmd, addr), "http://" + addr + "/mcp"}
}

func serveLocally(t *testing.T) server {
	t.Helper()
	return serve(t, testenv.FreeAddr(t), t.TempDir())
}

// lambda starts the real Lambda over a seeded table in moto, and returns its endpoint.
func lambda(t *testing.T) (endpoint string) {
	t.Helper()
	moto := awstest.Moto(t)
	client := awstest.DynamoDB(t, moto)
	table := awstest.NewTable(t, client)
	if _, err := rental.NewService(dynamostore.New(client, table), time.Now).Seed(t.Context(), fleetfile.Starter()); err != nil {
		t.Fatal(err)
	}
	return awstest.Lambda(t, program(t, "businesslambda"), "UNICORN_TABLE="+table, "AWS_ENDPOINT_URL_DYNAMODB="+moto)
}

// mcpserver starts the program that AgentCore runs, in front of the Lambda at endpoint.
func mcpserver(t *testing.T, endpoint string, env ...string) server {
	t.Helper()
	addr := testenv.FreeAddr(t)
	cmd := exec.Command(program(t, "mcpserver"))
	cmd.Env = append(os.Environ(), "LISTEN_ADDR="+addr, "UNICORN_SERVICE_FUNCTION=function", "AWS_ENDPOINT_URL_LAMBDA="+endpoint)
	cmd.Env = append(cmd.Env, env...)
	return server{testenv.Start(t, cmd, addr), "http://" + addr + "/mcp"}
}

// onBothDeployments runs test against the local App and against the two deployed programs.
func onBothDeployments(t *testing.T, test func(t *testing.T, start func() server)) {
	t.Run("local", func(t *testing.T) {
		data := t.TempDir()
		test(t, func() server { return serve(t, testenv.FreeAddr(t), data) })
	})
	t.Run("deployed", func(t *testing.T) {
		endpoint := lambda(t)
		test(t, func() server { return mcpserver(t, endpoint) })
	})
}
