package testenv

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
)

// Proxy passes each request on to the server at an address such as http://127.0.0.1:8000.
func Proxy(address string) http.Handler {
	return BufferBody(httputil.NewSingleHostReverseProxy(Must(url.Parse(address))))
}

// BufferBody reads each request whole before next sees it. A reverse proxy needs that: net/http closes
// a request's body once the reply starts, and a proxy that is still reading it cuts the reply short.
func BufferBody(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		next.ServeHTTP(w, r)
	})
}
