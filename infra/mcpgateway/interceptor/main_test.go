package main

import (
	"encoding/base64"
	"encoding/json"
	"testing"
	"time"
)

func TestWhoSharesAMicroVM(t *testing.T) {
	noon := time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)
	session := func(i interceptor, claims string, after time.Duration, headers ...string) string {
		in := request{Headers: map[string]string{"Authorization": "Bearer a." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".c"}}
		if headers != nil {
			in.Headers[headers[0]] = headers[1]
		}
		return i.forward(in, noon.Add(after)).MCP.Request.Headers["Session"]
	}
	users, guests := interceptor{"X-Token", "Session", "1", nil}, interceptor{"", "Session", "1", nil}
	ann, guest := session(users, `{"sub": "ann", "aud": "a", "jti": 1}`, 0), session(guests, `{"sub": "ann"}`, 0)
	if len(ann) < 33 || len(guest) < 33 { // the least that the Runtime takes
		t.Fatalf("the ids are %q and %q", ann, guest)
	}
	for claim, holds := range map[string]bool{
		"a user keeps hers with a new token": session(users, `{"sub": "ann", "aud": "a", "jti": 2}`, time.Hour) == ann,
		"another user has another":           session(users, `{"sub": "bob", "aud": "a"}`, 0) != ann,
		"another audience has another":       session(users, `{"sub": "ann", "aud": "b"}`, 0) != ann,
		"guests share, whatever they send":   session(guests, `{"sub": "bob"}`, 9*time.Minute) == guest,
		"a deploy moves a user on":           session(interceptor{"X-Token", "Session", "2", nil}, `{"sub": "ann", "aud": "a"}`, 0) != ann,
		"a deploy moves guests on":           session(interceptor{"", "Session", "2", nil}, "", 0) != guest,
		"guests move on":                     session(guests, "", 10*time.Minute) != guest,
		"a client keeps its own":             session(guests, "", 0, "session", "mine") == "",
		"a stateless request gets none":      session(guests, "", 0, "MCP-Protocol-Version", "2026-07-28") == "",
		"a Gateway with sessions gets none":  session(interceptor{"X-Token", "", "", nil}, `{"sub": "ann"}`, 0) == "",
	} {
		if !holds {
			t.Errorf("it is false that %s", claim)
		}
	}
}

func TestForward(t *testing.T) {
	const body = `{"id":9007199254740993,"method":"tools/call"}`
	for headers, token := range map[string]string{
		`{"Authorization": "Bearer a.b.c", "Cookie": "c"}`:       "a.b.c",
		`{"authorization": "bearer  a.b.c"}`:                     "a.b.c",
		`{"Authorization": "Bearer a.b.c", "X-Token": "forged"}`: "a.b.c",
		`{"X-Token": "forged"}`:                                  "",
		`{"Authorization": "Basic dXNlcg=="}`:                    "",
		`null`:                                                   "",
	} {
		var in event
		if err := json.Unmarshal([]byte(`{"mcp": {"gatewayRequest": {"headers": `+headers+`, "body": `+body+`}}}`), &in); err != nil {
			t.Fatal(err)
		}
		got, _ := json.Marshal(interceptor{tokenHeader: "X-Token"}.forward(in.MCP.Request, time.Now()))
		want := `{"interceptorOutputVersion":"1.0","mcp":{"transformedGatewayRequest":{"headers":{"X-Token":"` + token + `"},"body":` + body + `}}}`
		if string(got) != want {
			t.Errorf("with %s:\n got %s\nwant %s", headers, got, want)
		}
	}
}

func TestAClientCannotChooseAFixedHeader(t *testing.T) {
	in := request{Headers: map[string]string{"X-Release": "forged"}}
	out := interceptor{headers: map[string]string{"X-Release": "2"}}.forward(in, time.Now())
	if got := out.MCP.Request.Headers["X-Release"]; got != "2" {
		t.Errorf("got %q", got)
	}
}
