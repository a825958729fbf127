package traces_test

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"go.opentelemetry.io/otel"

	"example.com/unicornrentals/internal/testkit/oidctest"
	"example.com/unicornrentals/internal/testkit/otlptest"
	"example.com/unicornrentals/internal/testkit/testenv"
	"example.com/unicornrentals/mcpapp"
	"example.com/unicornrentals/mcpapp/service"
	"example.com/unicornrentals/mcpapp/signin"
	"example.com/unicornrentals/mcpapp/traces"
)

const (
	traceID  = "4bf92f3577b34da6a3ce929d0e0e4736"
	parentID = "00f067aa0ba902b7"
	xrayRoot = "Root=1-4bf92f35-77b34da6a3ce929d0e0e4736"
)

type query struct {
	Path string `json:"path"`
}

// newHandler serves an App whose tool "fetch" asks a service for a path. The service answers with
// the trace headers that it got, unless the path starts with a failing status.
func newHandler(t *testing.T, options *mcpapp.HTTPOptions) http.Handler {
	rest := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var status int
		if _, err := fmt.Sscanf(r.URL.Path, "/%d", &status); err == nil {
			http.Error(w, "no "+r.URL.String(), status)
			return
		}
		fmt.Fprint(w, r.Header.Get("Traceparent"), " ", r.Header.Get("X-Amzn-Trace-Id"))
	}))
	t.Cleanup(rest.Close)
	client := testenv.Must(service.New(service.Config{URL: rest.URL, Credential: "private-key", Schemes: []service.Scheme{service.QueryKey("key")}}))

	app := mcpapp.New("tides", &mcpapp.Options{Log: slog.New(slog.DiscardHandler)})
	mcpapp.AddTool(app, mcpapp.Tool[query, string]{Name: "fetch", Run: func(ctx context.Context, _ *mcpapp.Call, in query) (string, error) {
		reply, err := client.Send(ctx, http.MethodGet, in.Path, nil)
		if err != nil {
			return "", err
		}
		return string(reply.Body), nil
	}})
	mcpapp.AddTool(app, mcpapp.Tool[query, string]{Name: "think", Run: func(ctx context.Context, _ *mcpapp.Call, _ query) (string, error) {
		_, span := otel.Tracer("tides").Start(ctx, "thinking")
		span.End()
		panic("private thoughts")
	}})
	return mcpapp.NewHandler(app.Server, options)
}

func call(handler http.Handler, tool, path, meta string, header http.Header) string {
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":{"path":%q},"_meta":{%s}}}`, tool, path, meta)
	r := httptest.NewRequest(http.MethodPost, "http://127.0.0.1/mcp", strings.NewReader(body))
	maps.Copy(r.Header, header)
	r.Header.Set("Content-Type", "application/json")
	w := httptest.NewRecorder()
	handler.ServeHTTP(w, r)
	return w.Body.String()
}

func start(t *testing.T, endpoint string) *traces.Exporter {
	t.Setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", endpoint+"/v1/traces")
	exporter := testenv.Must(traces.Start(t.Context()))
	t.Cleanup(exporter.Stop)
	return exporter
}

func TestACallContinuesItsCallersTrace(t *testing.T) {
	const w3c = "00-" + traceID + "-" + parentID + "-01"
	for name, c := range map[string]struct {
		meta          string
		header        http.Header
		trace, parent string
	}{
		"_meta first":         {`"traceparent":"` + w3c + `"`, http.Header{"X-Amzn-Trace-Id": {"Root=1-11111111-111111111111111111111111"}}, traceID, parentID},
		"traceparent":         {"", http.Header{"Traceparent": {w3c}}, traceID, parentID},
		"X-Ray, not sampled":  {"", http.Header{"X-Amzn-Trace-Id": {xrayRoot + ";Parent=" + parentID + ";Sampled=0;Lineage=1:a:0"}}, traceID, parentID},
		"X-Ray, with no span": {"", http.Header{"X-Amzn-Trace-Id": {"Self=1-abc; " + xrayRoot}}, traceID, ""},
		"malformed":           {`"traceparent":"00-x"`, http.Header{"X-Amzn-Trace-Id": {"Root=1-abc;Parent=" + parentID}}, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			collector := otlptest.Collector(t)
			exporter := start(t, collector.URL)
			reply := call(exporter.Handler(newHandler(t, nil)), "fetch", "/tides", c.meta, c.header)
			exporter.Stop()

			spans := collector.Spans()
			if len(spans) != 2 {
				t.Fatalf("got %+v", spans)
			}
			request, tool := spans[0], spans[1]
			if tool.Name != "tools/call fetch" || tool.Kind != "SPAN_KIND_SERVER" || tool.Parent != c.parent || (c.trace != "" && tool.TraceID != c.trace) {
				t.Errorf("the call's span is %+v", tool)
			}
			if request.TraceID != tool.TraceID || request.Parent != tool.ID || request.Attributes["http.response.status_code"] != "200" {
				t.Errorf("the request's span is %+v", request)
			}
			id := request.TraceID
			want := fmt.Sprintf("00-%s-%s-01 Root=1-%s-%s;Parent=%[2]s;Sampled=1", id, request.ID, id[:8], id[8:])
			if !strings.Contains(reply, want) {
				t.Errorf("the service must get %s, but the reply is %s", want, reply)
			}
		})
	}
}

func TestSpansGoSignedToXRayAndHoldNothingPrivate(t *testing.T) {
	xray := otlptest.XRay(t)
	t.Setenv("AWS_ENDPOINT_URL_XRAY", xray.URL)
	provider := oidctest.Start(t, nil)
	const audience = "http://127.0.0.1/mcp"
	verifier := testenv.Must(signin.New(signin.Config{Issuer: provider.Issuer, Audience: audience}))
	handler := start(t, xray.URL).Handler(newHandler(t, &mcpapp.HTTPOptions{SignIn: verifier}))

	token := provider.Token("private-user", audience, nil)
	header := http.Header{"Authorization": {"Bearer " + token}}
	for _, path := range []string{"/private?q=private", "/404/private", "/500/private"} {
		call(handler, "fetch", path, `"note":"private"`, header)
	}
	call(handler, "think", "private", "", header)
	call(handler, "private-tool", "private", "", header)

	// Nothing stops the exporter, so these arrive by its own timer.
	var got []string
	for _, span := range xray.Wait(8) {
		name, _, _ := strings.Cut(span.Name, " 127.0.0.1")
		got = append(got, fmt.Sprintf("%s|%s|%s|%t", name, span.Attributes["mcpapp.outcome"], span.Attributes["error.type"], span.Failed))
		if (span.Parent == "") != (span.Attributes["mcpapp.request_id"] != "") {
			t.Errorf("only a call's span has a request id and no parent, but got %+v", span)
		}
	}
	want := []string{
		"GET|||false", "tools/call fetch|ok||false",
		"GET||404|true", "tools/call fetch|refused||false",
		"GET||500|true", "tools/call fetch|failed|failed|true",
		"thinking|||false", "tools/call think|failed|failed|true",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if raw := xray.Raw(); strings.Contains(raw, "private") || strings.Contains(raw, token) {
		t.Errorf("the spans hold something private: %q", raw)
	}
}

func TestARefusedExportIsLoggedWithoutItsCredentials(t *testing.T) {
	var log testenv.Log
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	xray := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "not allowed with "+r.Header.Get("X-Amz-Security-Token"), http.StatusForbidden)
	}))
	defer xray.Close()
	t.Setenv("AWS_ENDPOINT_URL_XRAY", xray.URL)
	t.Setenv("AWS_SESSION_TOKEN", "private-session")

	exporter := start(t, xray.URL)
	if reply := call(exporter.Handler(newHandler(t, nil)), "fetch", "/", "", nil); strings.Contains(reply, "isError") {
		t.Errorf("the call failed: %s", reply)
	}
	exporter.Stop()
	if text := log.String(); !strings.Contains(text, "not allowed with REDACTED") || strings.Contains(text, "private") {
		t.Errorf("the log is %s", text)
	}
}

func TestBadSettingsAreRefusedAtTheStart(t *testing.T) {
	for _, c := range []struct{ endpoint, protocol, want string }{
		{"", "", "must be a URL"},
		{"localhost:4318", "", "must be a URL"},
		{"http://127.0.0.1:4317", "grpc", "HTTP port"},
	} {
		t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", c.endpoint)
		t.Setenv("OTEL_EXPORTER_OTLP_PROTOCOL", c.protocol)
		if _, err := traces.Start(t.Context()); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
