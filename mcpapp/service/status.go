package service

import (
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"example.com/unicornrentals/mcpapp"
)

const (
	// maxErrorBytes is how much of an error's body is read. It is far more than is shown, so that
	// a secret is whole when it is redacted.
	maxErrorBytes = 64 << 10
	// maxReasonLength is how many characters of it a model is shown.
	maxReasonLength = 2000
	// maxMessageLength is how many characters of its message a widget is given.
	maxMessageLength = 300
)

// messagePaths are where services put the message in a JSON error, the most specific first. "detail"
// and "title" are those of https://www.rfc-editor.org/rfc/rfc9457#section-3.1.
var messagePaths = []string{
	"detail", "message", "Message", "error.message", "error_description", "errorMessage", "msg",
	"errors.0.detail", "errors.0.message", "errors.0", "detail.0.msg", "error", "title",
}

// A statusError is a reply that was not a success.
type statusError struct {
	status int
	cause  error // a refusal, or else what to log
}

func (e *statusError) Error() string { return e.cause.Error() }
func (e *statusError) Unwrap() error { return e.cause }

// StatusOf returns the HTTP status behind an error from [Read], or 0 if it has none.
func StatusOf(err error) int {
	if failed, ok := errors.AsType[*statusError](err); ok {
		return failed.status
	}
	return 0
}

func newStatusError(resp *http.Response, sent *exchange) error {
	code := resp.StatusCode
	status := strings.TrimSpace(strconv.Itoa(code) + " " + http.StatusText(code))
	// These are 4xx too, but no change of arguments would help.
	isTransportFault := code == http.StatusRequestTimeout || code == http.StatusProxyAuthRequired

	// A fault's body is not logged, as it may quote the call's arguments.
	var cause error
	switch {
	case rejectsCredential(resp) && len(sent.client.authorizers) == 0:
		cause = fmt.Errorf("the service answered %s, and the App has no credential: set SERVICE_SECRET or SERVICE_CREDENTIAL", status)
	case rejectsCredential(resp):
		cause = fmt.Errorf("the service rejected the App's credential: %s", strings.TrimSpace(status+" "+resp.Header.Get("X-Amzn-Errortype")))
	case code >= 400 && code <= 499 && !isTransportFault:
		cause = mcpapp.Refuse("%s", refusal(status, reason(resp, sent.secrets), advice(resp)))
	default:
		cause = fmt.Errorf("the service answered %s", status)
		if target, err := resp.Location(); err == nil {
			cause = fmt.Errorf("%w, with a redirect to %s that is not followed: check SERVICE_URL", cause, origin(target))
		}
	}
	return &statusError{status: code, cause: cause}
}

// refusal words a 4xx. Its first line is for people, as a widget shows only that. The model also
// gets the whole reason, since JSON or XML may hold more than a message, such as the field at fault.
func refusal(status, reason, advice string) string {
	answered := "The service answered " + status + "."
	isForPrograms := strings.HasPrefix(reason, "{") || strings.HasPrefix(reason, "<") || (strings.HasPrefix(reason, "[") && gjson.Valid(reason))
	message, shown := messageIn(reason), cutShort(reason, maxReasonLength)

	var lines []string
	switch {
	case reason == "":
		lines = []string{answered, advice}
	case !isForPrograms:
		lines = []string{shown, answered + " " + advice}
	case message == "":
		lines = []string{answered, shown, advice}
	default:
		lines = []string{cutShort(message, maxMessageLength), shown, answered + " " + advice}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// messageIn returns the message of a JSON error as one line, or "" if it finds none.
func messageIn(reason string) string {
	parsed := gjson.Parse(reason)
	if !parsed.IsObject() {
		return ""
	}
	for _, path := range messagePaths {
		if words := strings.Fields(parsed.Get(path).Str); len(words) > 0 {
			return strings.Join(words, " ")
		}
	}
	return ""
}

func cutShort(text string, length int) string {
	if utf8.RuneCountInString(text) > length {
		return fmt.Sprintf("%.*s… (cut short)", length, text)
	}
	return text
}

// reason returns the service's own words.
func reason(resp *http.Response, secrets secrets) string {
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBytes)) // the status stands, whatever is missing
	mediaType, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type"))
	if mediaType == "text/html" && strings.HasPrefix(strings.TrimSpace(string(body)), "<") {
		return "" // a web server's error page adds nothing to the status
	}
	return strings.TrimSpace(strings.ToValidUTF8(string(secrets.redact(body, minSecret)), "\ufffd"))
}

// advice says what a model can do next, where the status tells.
func advice(resp *http.Response) string {
	if seconds, err := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 32); err == nil {
		return fmt.Sprintf("Wait %d seconds before you try again.", seconds)
	}
	switch resp.StatusCode {
	case http.StatusBadRequest, http.StatusUnprocessableEntity:
		return "Correct the arguments before you try again."
	case http.StatusForbidden:
		return "This is not allowed: tell the user."
	case http.StatusNotFound, http.StatusGone:
		return "Check the names and ids in the arguments."
	case http.StatusTooManyRequests:
		return "Wait a while before you try again."
	}
	return ""
}
