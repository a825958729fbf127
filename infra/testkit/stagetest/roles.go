package stagetest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"

	"example.com/unicornrentals/infra/testkit/cfntest"
	"example.com/unicornrentals/internal/testkit/testenv"
)

// actAs returns an endpoint for all of AWS, which fails the test on a request that the role does not allow.
func (s *Stage) actAs(role string) string {
	granted := s.Grants(s.t, s.Referred(s.t, role))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := testenv.Must(io.ReadAll(r.Body))
		r.Body = io.NopCloser(bytes.NewReader(body))
		needs, service := s.route(r, body)
		for _, need := range needs {
			if !slices.Contains(granted, need) {
				s.t.Errorf("%s is not granted %s", role, need)
				w.WriteHeader(http.StatusForbidden)
				return
			}
			s.mu.Lock()
			s.used[need] = true
			s.mu.Unlock()
		}
		service.ServeHTTP(w, r)
	}))
	s.t.Cleanup(server.Close)
	return server.URL
}

// route returns the grants that a request needs, and the stand-in that serves it.
func (s *Stage) route(r *http.Request, body []byte) (needs []string, service http.Handler) {
	api, action, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
	path := strings.Split(r.URL.Path, "/")
	var request struct {
		TableName, ID, SecretID string
		TransactItems           []map[string]struct{ TableName string }
		Content                 []struct{ Text struct{ Text string } }
	}
	_ = json.Unmarshal(body, &request) // a Lambda's payload may be anything

	switch {
	case action == "TransactWriteItems":
		for _, item := range request.TransactItems {
			for kind, part := range item {
				needs = append(needs, "dynamodb:"+kind+"Item "+s.arnOf(part.TableName))
			}
		}
		return needs, testenv.Proxy(s.moto)
	case strings.HasPrefix(api, "DynamoDB"):
		return []string{"dynamodb:" + action + " " + s.arnOf(request.TableName)}, testenv.Proxy(s.moto)
	case strings.HasPrefix(api, "AWSWAF"):
		return []string{"wafv2:" + action + " " + s.arnOf(request.ID)}, testenv.Proxy(s.moto)
	case api == "secretsmanager":
		// A secret's ARN ends in six characters that AWS picks.
		arn := fmt.Sprintf("arn:aws:secretsmanager:%s:%s:secret:%s-??????", cfntest.Region, cfntest.Account, request.SecretID)
		return []string{"secretsmanager:" + action + " " + arn}, testenv.Proxy(s.moto)
	case strings.HasSuffix(r.URL.Path, "/invocations"):
		s.mu.Lock()
		s.traces = append(s.traces, r.Header.Get("X-Amzn-Trace-Id"))
		s.mu.Unlock()
		r.URL.Path = "/2015-03-31/functions/function/invocations"
		return []string{"lambda:InvokeFunction ${" + path[3] + ".Arn}"}, testenv.Proxy(s.Lambdas[path[3]])
	case path[1] == "guardrail":
		verdict := "NONE"
		if strings.Contains(fmt.Sprint(request.Content), "@") {
			verdict = "GUARDRAIL_INTERVENED"
		}
		return []string{"bedrock:ApplyGuardrail ${" + strings.Replace(path[2], ".GuardrailId", ".GuardrailArn", 1) + "}"},
			http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"action": %q}`, verdict) })
	}
	return []string{cmp.Or(action, r.URL.Path)}, nil
}

// arnOf finds the resource whose actual reference holds a name or id.
func (s *Stage) arnOf(name string) string {
	for _, reference := range slices.Sorted(maps.Keys(s.Actual)) {
		if slices.Contains(strings.Split(s.Actual[reference], "|"), name) {
			return s.Referred(s.t, reference).Attr("Arn")
		}
	}
	return name
}
