package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/unicornrentals/businesslambda"
)

// measureDeployed gives the size of what a deploy ships, and the Lambda function's start.
func measureDeployed(t testing.TB, results *table) {
	for _, name := range []string{"mcpserver", "businesslambda"} {
		binary, err := os.ReadFile(build(t, "cmd/"+name, "arm64"))
		check(t, err)
		var packed bytes.Buffer
		compressor := gzip.NewWriter(&packed)
		_, _ = compressor.Write(binary) // a buffer takes everything
		check(t, compressor.Close())
		results.add(name+"_arm64", "MB", ours, float64(len(binary))/1e6)
		results.add(name+"_arm64_gzip", "MB", ours, float64(packed.Len())/1e6)
	}

	emptyTable := listen(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "{}") })
	function := native(t, "businesslambda").withEnv("UNICORN_TABLE=unicorns", "AWS_ENDPOINT_URL_DYNAMODB="+emptyTable)
	for range 2*rounds + 1 {
		addr, answers := stubRuntimeAPI(t, businesslambda.Request{Action: businesslambda.ActionList})
		p := start(t, function.withEnv("AWS_LAMBDA_RUNTIME_API="+addr).command(t))
		select {
		case answer := <-answers:
			results.addTime("lambda_first_answer", ours, time.Since(p.started))
			var reply businesslambda.Reply
			if err := json.Unmarshal(answer, &reply); err != nil || reply.Page == nil {
				t.Fatalf("the function answered %s", answer)
			}
		case <-time.After(10 * time.Second):
			t.Fatal("the function never answered")
		}
		results.add("lambda_rss_peak", "MiB", ours, p.peakRSS(t))
		p.stop()
	}
}

// stubRuntimeAPI is Lambda as a function sees it, with one event waiting.
func stubRuntimeAPI(t testing.TB, event any) (addr string, answers chan []byte) {
	events, answers := make(chan any, 1), make(chan []byte, 1)
	events <- event
	url := listen(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost { // a response or an error
			answer, _ := io.ReadAll(r.Body)
			answers <- answer
			w.WriteHeader(http.StatusAccepted)
			return
		}
		select {
		case event := <-events:
			w.Header().Set("Lambda-Runtime-Aws-Request-Id", "1")
			w.Header().Set("Lambda-Runtime-Deadline-Ms", strconv.FormatInt(time.Now().Add(time.Minute).UnixMilli(), 10))
			_ = json.NewEncoder(w).Encode(event)
		case <-r.Context().Done():
		}
	})
	return strings.TrimPrefix(url, "http://"), answers
}
