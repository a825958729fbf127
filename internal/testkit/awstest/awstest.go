// Package awstest runs loopback stand-ins for AWS: moto, and the Lambda runtime emulator.
package awstest

import (
	"context"
	"crypto/rand"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"example.com/unicornrentals/internal/testkit/testenv"
)

// Moto starts an empty moto, which stands in for DynamoDB, STS and most of AWS,
// and returns its endpoint. TEST_DYNAMODB_ENDPOINT replaces it, for a run of the
// store's tests against DynamoDB Local.
func Moto(t testing.TB) (endpoint string) {
	t.Helper()
	if endpoint := os.Getenv("TEST_DYNAMODB_ENDPOINT"); endpoint != "" {
		return endpoint
	}
	addr := testenv.FreeAddr(t)
	host, port, _ := net.SplitHostPort(addr)
	testenv.Start(t, exec.Command(testenv.Tool(t, "moto_server"), "--host", host, "--port", port), addr)
	return oneAtATime(t, addr)
}

// DynamoDB returns a client of the stand-in at endpoint.
func DynamoDB(t testing.TB, endpoint string) *dynamodb.Client {
	t.Helper()
	return dynamodb.New(dynamodb.Options{
		BaseEndpoint: &endpoint,
		Region:       "us-east-1",
		Credentials:  credentials.NewStaticCredentialsProvider("testing", "testing", ""),
	})
}

// NewTable creates an empty table with the string keys pk and sk.
func NewTable(t testing.TB, client *dynamodb.Client) (name string) {
	t.Helper()
	name = "test-" + rand.Text()
	_, err := client.CreateTable(t.Context(), &dynamodb.CreateTableInput{
		TableName:   &name,
		BillingMode: types.BillingModePayPerRequest,
		AttributeDefinitions: []types.AttributeDefinition{
			{AttributeName: aws.String("pk"), AttributeType: types.ScalarAttributeTypeS},
			{AttributeName: aws.String("sk"), AttributeType: types.ScalarAttributeTypeS},
		},
		KeySchema: []types.KeySchemaElement{
			{AttributeName: aws.String("pk"), KeyType: types.KeyTypeHash},
			{AttributeName: aws.String("sk"), KeyType: types.KeyTypeRange},
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return name
}

// Lambda runs program under the runtime emulator, with env (NAME=value) added to
// its environment, and returns the endpoint at which it is named "function".
// Unlike Lambda, the emulator leaves FunctionError empty when a handler fails.
func Lambda(t testing.TB, program string, env ...string) (endpoint string) {
	t.Helper()
	endpoint, _ = LambdaWithLog(t, program, env...)
	return endpoint
}

// LambdaWithLog is [Lambda], and also returns what the function and the emulator print.
func LambdaWithLog(t testing.TB, program string, env ...string) (endpoint string, log *testenv.Log) {
	t.Helper()
	addr := testenv.FreeAddr(t)
	emulator := exec.Command(testenv.Tool(t, "aws-lambda-rie"), "--log-level", "error",
		"--runtime-interface-emulator-address", addr, "--runtime-api-address", testenv.FreeAddr(t), program)
	emulator.Env = append(os.Environ(), env...)
	process := testenv.Start(t, emulator, addr)
	return oneAtATime(t, addr), &process.Output
}

// oneAtATime puts a proxy in front of addr that passes on one request at a time. With
// overlapping requests, moto's transactions are not isolated and the Lambda emulator crashes.
func oneAtATime(t testing.TB, addr string) (endpoint string) {
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: addr})
	var turn sync.Mutex
	server := httptest.NewServer(testenv.BufferBody(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		turn.Lock()
		defer turn.Unlock()
		// The stand-in keeps working when a caller hangs up, so the next request must still wait
		// for it.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), time.Minute)
		defer cancel()
		proxy.ServeHTTP(w, r.WithContext(ctx))
	})))
	t.Cleanup(server.Close)
	return server.URL
}
