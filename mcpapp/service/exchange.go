package service

import (
	"errors"
	"net/http"
	"slices"
	"strings"
)

// An exchange is the transport of one call of [Client.Do]. It adds credentials to a copy of each
// request, at the last moment. So they are in nothing that the caller or a redirect can see.
type exchange struct {
	client  *Client
	secrets secrets // all that has been sent, to be kept out of errors and results
}

type exchangeKey struct{}

// An attempt is one request on the wire.
type attempt struct {
	request    *http.Request
	credential credential
	secrets    secrets
	// forget drops what was cached for this attempt, so that the next one fetches it anew.
	forget []func()
}

func (a *attempt) forgetCredentials() {
	for _, forget := range a.forget {
		forget()
	}
}

func (e *exchange) RoundTrip(req *http.Request) (*http.Response, error) {
	first, err := e.prepare(req)
	if errors.Is(err, errClientRejected) {
		// The secret may have been rotated. Nothing has gone to the service yet.
		first, err = e.prepare(req)
	}
	if err != nil {
		if req.Body != nil {
			_ = req.Body.Close() // a RoundTripper must
		}
		return nil, err
	}
	resp, err := e.send(req, first)
	if err != nil || !rejectsCredential(resp) {
		return resp, err
	}

	first.forgetCredentials()
	if !isRead(req) {
		return resp, nil
	}
	second, err := e.prepare(req)
	if err == nil && slices.Equal(first.secrets, second.secrets) {
		return resp, nil // the same credential would get the same answer
	}
	_ = resp.Body.Close()
	if err != nil {
		return nil, err
	}
	return e.send(req, second)
}

// prepare returns a copy of the request that says who is calling.
func (e *exchange) prepare(req *http.Request) (*attempt, error) {
	c := e.client
	if err := c.checkTarget(req); err != nil {
		return nil, err
	}
	a := &attempt{request: req.Clone(req.Context())}
	defer func() { e.secrets = append(e.secrets, a.secrets...) }()
	if err := identifyUser(a.request); err != nil {
		return nil, err
	}
	if !isRead(req) {
		preventReplay(a.request.Header)
	}
	if c.credentials != nil {
		if err := c.credentials.load(a); err != nil {
			return nil, err
		}
	}
	for _, authorize := range c.authorizers {
		err := authorize(a)
		if errors.Is(err, errClientRejected) || errors.Is(err, errCredentialForm) {
			a.forgetCredentials() // so that a secret which is mended or rotated takes effect at once
		}
		if err != nil {
			return nil, err
		}
	}
	return a, nil
}

func (e *exchange) send(original *http.Request, a *attempt) (*http.Response, error) {
	resp, err := e.client.transport.RoundTrip(a.request)
	if err != nil {
		return nil, err
	}
	resp.Request = original
	return resp, nil
}

// isRead reports whether a request can be sent again with no harm.
func isRead(req *http.Request) bool {
	hasBody := req.Body != nil && req.Body != http.NoBody
	return !hasBody && slices.Contains([]string{"", http.MethodGet, http.MethodHead, http.MethodOptions}, req.Method)
}

// preventReplay stops net/http from sending a write again after a connection breaks, which it does
// if it finds one of these headers. It looks only for the canonical spelling, and to the service
// the case of a header's name makes no difference.
func preventReplay(header http.Header) {
	for _, name := range []string{"Idempotency-Key", "X-Idempotency-Key"} {
		if values, ok := header[name]; ok {
			delete(header, name)
			header[strings.ToLower(name)] = values
		}
	}
}

// rejectsCredential reports whether a reply is about the App's own credential, and not about what
// the user may do. AWS's front doors, such as API Gateway, say that with a 403 and a header of
// their own.
func rejectsCredential(resp *http.Response) bool {
	isFromAWS := resp.Header.Get("X-Amzn-Errortype") != ""
	return resp.StatusCode == http.StatusUnauthorized || (resp.StatusCode == http.StatusForbidden && isFromAWS)
}
