package preview

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"

	"example.com/unicornrentals/internal/loopback"
)

// relayPath is where the page sends its MCP requests when the App is on another origin.
const relayPath = "/mcp"

// maxRequestBytes is far more than a host sends, so that the page can try an App's own limit.
const maxRequestBytes = 32 << 20

var errPlainHTTP = errors.New("a token is not sent over plain http beyond this machine; use https")

// Relay serves the preview of the MCP App at serverURL, which may be anybody's. The page's requests
// pass through the handler, so the App needs no CORS headers. A token, if given, is added to each
// request that brings none, and never reaches the browser.
//
// The handler answers only its own page, under a loopback name. Serve it only on loopback: a
// program that can connect to it can use the token.
func Relay(serverURL, token string) (http.Handler, error) {
	server, err := url.Parse(serverURL)
	if err != nil || server.Host == "" || (server.Scheme != "http" && server.Scheme != "https") {
		return nil, errors.New("the App's address must be an http or https URL, such as http://127.0.0.1:8000/mcp")
	}
	if server.User != nil {
		return nil, errors.New("the App's URL has a user name in it, which hosts do not send; give a token instead")
	}
	token = strings.TrimPrefix(strings.TrimSpace(token), "Bearer ")
	if token != "" && loopback.RequireHTTPS(serverURL) != nil {
		return nil, errPlainHTTP
	}
	mux := pageHandler(relayPath, "")
	mux.Handle("POST "+relayPath, forwardTo(server, token))
	return ownPageOnly(mux), nil
}

// ownPageOnly keeps other sites' pages, and widgets, from reaching the App through their visitor's
// browser. The Origin gives away an ordinary request from one, and the Host gives away DNS rebinding.
func ownPageOnly(next http.Handler) http.Handler {
	next = http.NewCrossOriginProtection().Handler(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !loopback.IsHost(r.Host) {
			http.Error(w, "Open the preview at localhost.", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// forwardTo sends every request to exactly the given URL, as a host's own server would.
func forwardTo(server *url.URL, token string) http.Handler {
	// The query is left out of messages, as some servers take a key there.
	shown := (&url.URL{Scheme: server.Scheme, Host: server.Host, Path: server.Path}).String()
	proxy := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL, r.Out.Host = new(*server), ""
			// The App would refuse the preview's Origin. The Referer holds the page's arguments, and
			// browsers share the cookies of localhost between all its ports.
			for _, name := range []string{"Origin", "Referer", "Cookie"} {
				r.Out.Header.Del(name)
			}
			if token != "" && r.Out.Header.Get("Authorization") == "" {
				r.Out.Header.Set("Authorization", "Bearer "+token)
			}
		},
		ModifyResponse: vetResponse,
		ErrorLog:       log.New(io.Discard, "", 0), // the page itself reports an answer that breaks off
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			if redirect, ok := errors.AsType[*redirectError](err); ok {
				http.Error(w, redirect.Error(), http.StatusMisdirectedRequest)
				return
			}
			http.Error(w, fmt.Sprintf("Nothing answers at %s. Is the App running? (%v)", shown, err), http.StatusBadGateway)
		},
	}
	mayGetToken := loopback.RequireHTTPS(server.String()) == nil
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !mayGetToken && r.Header.Get("Authorization") != "" {
			http.Error(w, "The preview stopped this request: "+errPlainHTTP.Error()+".", http.StatusBadRequest)
			return
		}
		// net/http closes a request's body once the reply starts. If the proxy were still reading that
		// body, it would take the error for a failed request, and cut the App's reply short.
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
		if err != nil {
			http.Error(w, "The preview stopped this request: "+err.Error()+".", http.StatusBadRequest)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))

		// If the App's reply breaks off, the proxy drops the connection. A browser that has had no
		// headers by then sends the request again, and a write would run twice.
		defer func() { _ = http.NewResponseController(w).Flush() }()
		proxy.ServeHTTP(w, r)
	})
}

// vetResponse keeps an App from acting as localhost in the browser.
func vetResponse(response *http.Response) error {
	if target, err := response.Location(); err == nil && response.StatusCode/100 == 3 {
		return &redirectError{target}
	}
	for _, name := range []string{"Set-Cookie", "Clear-Site-Data", "Access-Control-Allow-Origin"} {
		response.Header.Del(name)
	}
	return nil
}

// A redirectError stands in for a redirect, which the browser would follow with the tool's arguments.
type redirectError struct{ target *url.URL }

func (e *redirectError) Error() string {
	return fmt.Sprintf("The App redirects to %s. Redirects are not followed: if that is its address, preview that.", e.target.Redacted())
}
