package service_test

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"example.com/unicornrentals/internal/rpcerror"
	"example.com/unicornrentals/internal/testkit/testenv"
	"example.com/unicornrentals/mcpapp/apptest"
	"example.com/unicornrentals/mcpapp/service"
)

func TestAStatusBecomesARefusalOrOurFault(t *testing.T) {
	rest := record(t, func(w http.ResponseWriter, r *http.Request) {
		maps.Copy(w.Header(), r.URL.Query())
		w.WriteHeader(testenv.Must(strconv.Atoi(r.URL.Path[1:])))
		fmt.Fprint(w, `{"message":"its own words"}`)
	})
	config := service.Config{URL: rest.URL, Credential: key}

	for path, want := range map[string]string{
		"/400":                "400 Bad Request. Correct the arguments",
		"/403":                "403 Forbidden. This is not allowed",
		"/404":                "404 Not Found. Check the names",
		"/409":                "409 Conflict.",
		"/429?Retry-After=30": "Wait 30 seconds",
	} {
		app := startRelay(t, config, apptest.Options{})
		mustHave(t, app.Guest().Try("relay", relayArgs{Path: path}).Text, "its own words", want)
		mustHave(t, app.log.String(), "level=INFO", "outcome=refused")
	}
	for path, want := range map[string]string{
		"/401": "rejected the App's credential: 401",
		"/403?X-Amzn-Errortype=AccessDeniedException": "rejected the App's credential: 403 Forbidden AccessDeniedException",
		"/408": "408 Request Timeout",
		"/500": "500 Internal Server Error",
		"/503": "503 Service Unavailable",
	} {
		app := startRelay(t, config, apptest.Options{})
		before := rest.count()
		text := app.Guest().Try("relay", relayArgs{Path: path}).Text
		mustHave(t, text, rpcerror.InternalMessage)
		mustHave(t, app.log.String(), "level=ERROR", want)
		mustLack(t, text+app.log.String(), "its own words")
		mustEqual(t, "requests for "+path, rest.count()-before, 1)
	}

	_, err := newClient(t, config).Send(t.Context(), http.MethodGet, "/404", nil)
	mustEqual(t, "StatusOf", service.StatusOf(fmt.Errorf("wrapped: %w", err)), http.StatusNotFound)
	mustEqual(t, "StatusOf(nil)", service.StatusOf(nil), 0)
}

// A widget shows only the first line.
func TestARefusalStartsWithALineForPeople(t *testing.T) {
	for body, want := range map[string]string{
		`{"message":"No such book.","code":"not_found"}`:               "No such book.",
		"{\n  \"title\": \"Gone\",\n  \"detail\": \"It is\\nlost\"\n}": "It is lost",
		`{"error":{"code":404,"message":"No caf\u00e9"}}`:              "No café",
		`{"error":"invalid_id","error_description":"Too short"}`:       "Too short",
		`{"errors":[{"message":"First"},{"message":"Second"}]}`:        "First",
		`{"detail":[{"loc":["id"],"msg":"Field required"}]}`:           "Field required",
		`{"message":" ","error":"Not here"}`:                           "Not here",
		`{"code":7}`:                                                   "The service answered 404 Not Found.",
		`[{"field":"id"}]`:                                             "The service answered 404 Not Found.",
		"<?xml version=\"1.0\"?>\n<Error/>":                            "The service answered 404 Not Found.",
		"No such book.\nTry another.":                                  "No such book.",
		"[E12] No such book.":                                          "[E12] No such book.",
	} {
		rest := record(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, http.StatusNotFound) })
		_, err := newClient(t, service.Config{URL: rest.URL}).Send(t.Context(), http.MethodGet, "/", nil)
		mustFail(t, err, body)
		first, _, _ := strings.Cut(err.Error(), "\n")
		mustEqual(t, body, first, want)
	}
}

func TestARefusalIsShortText(t *testing.T) {
	for body, want := range map[string]string{
		"<!DOCTYPE html><title>nginx</title>":             "The service answered 404",
		strings.Repeat("é", 1<<20):                        "éé… (cut short)",
		`{"message":"` + strings.Repeat("a", 9000) + `"}`: "aa… (cut short)",
		"caf\xe9 is closed":                               "caf\ufffd is closed",
	} {
		rest := record(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusNotFound)
			fmt.Fprint(w, body)
		})
		_, err := newClient(t, service.Config{URL: rest.URL}).Send(t.Context(), http.MethodGet, "/", nil)
		mustFail(t, err, want)
		mustLack(t, err.Error(), "nginx")
		if text := err.Error(); len(text) > 5000 || !utf8.ValidString(text) {
			t.Errorf("a refusal of %d bytes: %.40q", len(text), text)
		}
	}
}

func TestACredentialThatTheServiceQuotesIsRedacted(t *testing.T) {
	rest := record(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Link", "<"+r.RequestURI+">; rel=next")
		w.WriteHeader(testenv.Must(strconv.Atoi(r.URL.Path[1:])))
		fmt.Fprint(w, "seen: ", r.RequestURI, r.URL.Query(), r.Header, strings.ReplaceAll(r.FormValue("key"), "/", `\/`))
	})
	for _, scheme := range schemes(service.QueryKey("key"), service.Bearer(), service.HeaderKey("X-Key"), service.CookieKey("key")) {
		client := newClient(t, service.Config{URL: rest.URL, Credential: key, Schemes: schemes(scheme)})
		_, err := client.Send(t.Context(), http.MethodGet, "/400", nil)
		reply := testenv.Must(client.Send(t.Context(), http.MethodGet, "/200", nil))
		for _, text := range []string{err.Error(), fmt.Sprint(reply.Header, string(reply.Body))} {
			mustHave(t, text, "seen: ", "REDACTED")
			mustLack(t, text, "k3y")
		}
	}

	// A password that is an ordinary word must not change the data.
	client := newClient(t, service.Config{URL: rest.URL, Credential: "ann:seen", Schemes: schemes(service.Basic())})
	mustHave(t, string(testenv.Must(client.Send(t.Context(), http.MethodGet, "/200", nil)).Body), "seen: ")
	client = newClient(t, service.Config{URL: rest.URL, Credential: key + ":e", Schemes: schemes(service.Basic())})
	_, err := client.Send(t.Context(), http.MethodGet, "/400", nil)
	mustFail(t, err, "seen: ")
}

func TestACredentialIsRedactedHoweverItIsEscaped(t *testing.T) {
	for _, quoted := range []string{
		`k3y/with+odd\u003dcharacters`, `k3y\/with\u002Bodd=characters`, "k3y%2fwith%2bodd%3dcharacters",
		"k3y/with%2Bodd%3Dcharacters", "k3y&#x2F;with&#43;odd=characters",
	} {
		rest := record(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"key":"%s","a":"characters"}`, quoted) })
		reply := testenv.Must(newClient(t, service.Config{URL: rest.URL, Credential: key}).Send(t.Context(), http.MethodGet, "/", nil))
		mustEqual(t, quoted, string(reply.Body), `{"key":"REDACTED","a":"characters"}`)
	}
}

func TestAShortKeyIsRedactedFromALink(t *testing.T) {
	rest := record(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Link", "<"+r.RequestURI+">; rel=next")
		fmt.Fprint(w, "A demo, at ", r.RequestURI)
	})
	client := newClient(t, service.Config{URL: rest.URL, Credential: "demo", Schemes: schemes(service.QueryKey("key"))})
	reply := testenv.Must(client.Send(t.Context(), http.MethodGet, "/?page=2", nil))
	mustEqual(t, "the link", reply.Header.Get("Link"), "</?page=2&key=REDACTED>; rel=next")
	mustEqual(t, "the body", string(reply.Body), "A demo, at /?page=2&key=REDACTED")
}

func TestACredentialIsRedactedWithoutItsPrefixToo(t *testing.T) {
	rest := record(t, func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, strings.Fields(r.Header.Get("Authorization"))[1]+" is over its quota", http.StatusTooManyRequests)
	})
	for prefix, scheme := range map[string]service.Scheme{"Bearer ": service.Bearer(), "token ": service.HeaderKey("Authorization")} {
		client := newClient(t, service.Config{URL: rest.URL, Credential: prefix + key, Schemes: schemes(scheme)})
		_, err := client.Send(t.Context(), http.MethodGet, "/", nil)
		mustFail(t, err, "REDACTED is over its quota")
	}
}

func TestAReplyIsBounded(t *testing.T) {
	rest := record(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "0123456789")
		for r.URL.Path == "/endless" && r.Context().Err() == nil {
			fmt.Fprint(w, "0123456789")
		}
	})
	client := newClient(t, service.Config{URL: rest.URL, MaxReplyBytes: 10})
	testenv.Must(client.Send(t.Context(), http.MethodGet, "/exact", nil))
	reply, err := client.Send(t.Context(), http.MethodGet, "/endless", nil)
	if !errors.Is(err, service.ErrTooLarge) || string(reply.Body) != "0123456789" {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestJSON(t *testing.T) {
	rest := record(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.FormValue("body")) })
	client := newClient(t, service.Config{URL: rest.URL})
	for body, want := range map[string]string{"[1,2]": "[1 2] <nil>", "": "[] <nil>", "<html>": `of type "text/html`} {
		numbers, err := service.JSON[[]int](client.Send(t.Context(), http.MethodGet, "?body="+body, nil))
		mustHave(t, fmt.Sprint(numbers, err), want)
	}
}
