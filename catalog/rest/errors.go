package rest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/minisql/minisql/internal/base/lazy"
)

// statusTokenExpired is Iceberg's own. A server may send it in place of 401.
const statusTokenExpired = 419

// statusError is an answer other than success.
type statusError struct {
	status int
	// exception is the type of the error, if it is named as Iceberg names them.
	exception string
	// message is empty unless it may be quoted.
	message    string
	retryAfter time.Duration
}

var exceptionName = lazy.Regexp(`^(?:[A-Z][a-z]{1,15}){1,6}(?:Exception|Error)$`)

// newStatusError leaves the server's message out unless mayQuote. No search can find a secret in every encoding that an echo may have.
func newStatusError(response *http.Response, body []byte, mayQuote bool) *statusError {
	var answer struct {
		Error struct{ Type, Message string }
	}
	_ = json.Unmarshal(body, &answer) // a proxy sends a page, and then the status says it all
	e := &statusError{status: response.StatusCode, retryAfter: retryAfter(response.Header)}
	if exceptionName().MatchString(answer.Error.Type) {
		e.exception = answer.Error.Type
	}
	if mayQuote {
		e.message = answer.Error.Message
	}
	return e
}

func (e *statusError) isBusy() bool {
	return hasStatus(e, http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout)
}

func (e *statusError) isUnauthenticated() bool {
	return hasStatus(e, http.StatusUnauthorized, statusTokenExpired)
}

// isUnknownName is false of the 404 that a wrong URL gets.
func (e *statusError) isUnknownName() bool {
	exceptions := []string{"NoSuchTableException", "NoSuchIcebergTableException", "NoSuchNamespaceException"}
	return e.status == http.StatusNotFound && slices.Contains(exceptions, e.exception)
}

func (e *statusError) Error() string {
	cause := "the server refused the request"
	switch {
	case e.isUnauthenticated():
		cause = "the token is missing, wrong or expired"
	case e.status == http.StatusForbidden:
		cause = "access is denied"
	case e.status == http.StatusNotFound:
		cause = "the server has nothing at this path"
	case e.status == http.StatusTooManyRequests:
		cause = "the server gets too many requests"
	case e.status >= http.StatusInternalServerError:
		cause = "the server is failing"
	}
	text := cause + " (" + strings.TrimSpace(fmt.Sprintf("HTTP %d %s", e.status, e.exception)) + ")"
	if e.message != "" {
		text += fmt.Sprintf(": %.300q", e.message)
	}
	return text
}

func hasStatus(err error, statuses ...int) bool {
	refusal, isRefusal := errors.AsType[*statusError](err)
	return isRefusal && slices.Contains(statuses, refusal.status)
}

func isUnknownName(err error) bool {
	refusal, isRefusal := errors.AsType[*statusError](err)
	return isRefusal && refusal.isUnknownName()
}

// mayBeUnknownName is true of the other answers that servers give to a name that they lack or would not allow.
// A wrong URL or a failure gets them too, so only a listing that works can tell.
func mayBeUnknownName(err error) bool {
	return hasStatus(err, http.StatusBadRequest, http.StatusNotFound, http.StatusInternalServerError)
}

// isNotOffered is true of the ways in which servers say that they lack a feature.
func isNotOffered(err error) bool {
	return hasStatus(err, http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotAcceptable, http.StatusNotImplemented)
}

// errNotIceberg does not quote the parser, which would quote the answer.
var errNotIceberg = errors.New("the answer is not that of an Iceberg REST catalog")

// callError is the error of catalog.Settings.Call, with the answer behind it for hasStatus.
type callError struct {
	error
	refusal *statusError
}

func (e callError) Unwrap() []error { return []error{e.error, e.refusal} }
