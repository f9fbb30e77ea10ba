package glue

import (
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/retry"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage/awsclient"
)

// The codes of Glue's errors that we act on.
const (
	codeNotFound           = "EntityNotFoundException"
	codeAccessDenied       = "AccessDeniedException"
	codeInvalidInput       = "InvalidInputException"
	codeInvalidState       = "InvalidStateException"
	codePermissionMismatch = "PermissionTypeMismatchException"
)

var (
	// staleCredentialCodes may go away with credentials that are read again.
	staleCredentialCodes = []string{"ExpiredTokenException", "ExpiredToken", "UnrecognizedClientException", "InvalidClientTokenId"}
	// transientCodes are Glue's own, which the SDK's retryer does not know.
	transientCodes = []string{"OperationTimeoutException", "FederationSourceRetryableException"}
)

// apiError is an answer other than success. Its texts have no secret.
type apiError struct {
	operation, code, message string
	status                   int
}

func newAPIError(operation string, request *http.Request, response *http.Response, body []byte) *apiError {
	var refusal struct {
		Type    string `json:"__type"`
		Message string
	}
	_ = json.Unmarshal(body, &refusal) // a proxy's page has neither
	// The whole form is namespace#Code:documentation.
	code, _, _ := strings.Cut(awsclient.Redact(cmp.Or(response.Header.Get("X-Amzn-Errortype"), refusal.Type), request), ":")
	code = code[strings.LastIndex(code, "#")+1:]
	// Later lines quote the request.
	message, _, _ := strings.Cut(awsclient.Redact(refusal.Message, request), "\n")
	return &apiError{operation: operation, code: fault.Shorten(code), message: fmt.Sprintf("%.500s", message), status: response.StatusCode}
}

func (e *apiError) Error() string {
	cause := "Glue refused " + e.operation
	switch {
	case e.code == "":
		return fmt.Sprintf("the answer to %s is HTTP %d, and not one of Glue", e.operation, e.status)
	case slices.Contains(staleCredentialCodes, e.code):
		cause = "the AWS credentials are wrong or have expired"
	case e.code == codeAccessDenied:
		cause = "access to " + e.operation + " is denied to these AWS credentials"
	case e.isThrottling():
		cause = "Glue keeps throttling " + e.operation + "; --catalog-timeout gives it longer"
	}
	return fmt.Sprintf("%s (%s)", cause, strings.TrimSuffix(e.code+": "+e.message, ": "))
}

func (e *apiError) Is(target error) bool {
	return target == fault.ErrNotFound && e.code == codeNotFound
}

// ErrorCode and HTTPStatusCode are for the SDK's retryer.
func (e *apiError) ErrorCode() string   { return e.code }
func (e *apiError) HTTPStatusCode() int { return e.status }

func (e *apiError) isThrottling() bool {
	_, isThrottling := retry.DefaultThrottleErrorCodes[e.code]
	return isThrottling || e.status == http.StatusTooManyRequests
}

func hasCode(err error, codes ...string) bool {
	refusal, isRefusal := errors.AsType[*apiError](err)
	return isRefusal && slices.Contains(codes, refusal.code)
}

// callError is the error of catalog.Settings.Call, with Glue's refusal behind it.
type callError struct {
	error
	refusal *apiError
}

func (e callError) Unwrap() []error { return []error{e.error, e.refusal} }

// connectionError is a request that got no whole answer.
type connectionError struct {
	text  string
	cause error
}

func newConnectionError(request *http.Request, cause error) error {
	return connectionError{awsclient.Redact("cannot reach Glue at "+request.URL.Host+": "+cause.Error(), request), cause}
}

func (e connectionError) Error() string { return e.text }
func (e connectionError) Unwrap() error { return e.cause }

// ConnectionError tells the SDK's retryer whether another attempt may help.
func (e connectionError) ConnectionError() bool {
	_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](e.cause)
	return !isUntrusted
}
