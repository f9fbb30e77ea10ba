package s3

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage/objects"
)

// statusError is an answer of the store other than success. The store's own message is left out,
// since it can echo the request's credentials.
type statusError struct {
	status       int
	code, region string
	// These are of the request.
	unsigned, isGranted bool
}

func (r *statusError) isMissingKey() bool {
	return r.status == http.StatusNotFound && (r.code == "NoSuchKey" || r.code == "NotFound")
}

func (r *statusError) isArchived() bool { return r.code == "InvalidObjectState" }

func (r *statusError) isDenied() bool { return r.status == http.StatusForbidden && !r.isArchived() }

func (r *statusError) isNotImplemented() bool {
	return r.status == http.StatusNotImplemented || r.code == "NotImplemented"
}

func (r *statusError) Is(target error) bool {
	switch target {
	case fs.ErrNotExist:
		return r.isMissingKey()
	case fs.ErrPermission:
		return r.isDenied()
	case objects.ErrBadQuery:
		return r.status == http.StatusBadRequest || r.isNotImplemented()
	default:
		return false
	}
}

func (r *statusError) Error() string {
	cause := "the object store refused the request"
	switch {
	case r.isMissingKey():
		return "no such object"
	case r.code == "NoSuchBucket":
		return "no such bucket"
	case r.isGranted && (r.isDenied() || r.code == "InvalidToken" || r.code == "ExpiredToken"):
		cause = "access is denied to the credentials that the catalog hands out"
	case r.code == "InvalidAccessKeyId", r.code == "SignatureDoesNotMatch", r.code == "InvalidToken", r.code == "ExpiredToken":
		cause = "the AWS credentials are wrong or have expired"
	case r.isArchived():
		cause = "the object is archived, and cannot be read until it is restored"
	case r.isDenied() && r.unsigned:
		cause = "access is denied to a request without credentials; leave out --no-sign-request"
	case r.isDenied():
		cause = "access is denied to these AWS credentials"
	case r.region != "" && (r.status == http.StatusMovedPermanently || r.code == "AuthorizationHeaderMalformed"):
		cause = fmt.Sprintf("the object store says that the bucket is in the region %q, but does not serve it there", fault.Shorten(r.region))
	case r.status >= http.StatusInternalServerError:
		cause = "the object store keeps failing"
	}
	return fmt.Sprintf("%s (HTTP %d, %s)", cause, r.status, fault.Shorten(r.code))
}

// hasStatus reports whether err is a statusError with the given HTTP status.
func hasStatus(err error, status int) bool {
	r, ok := errors.AsType[*statusError](err)
	return ok && r.status == status
}

// explain turns an error of the SDK into one that gives the cause in a line.
func explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return causeOf(err)
}

func causeOf(err error) error {
	if ours, ok := errors.AsType[*fault.Error](err); ok {
		return ours
	}
	if response, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && response.HTTPStatusCode() >= http.StatusMultipleChoices {
		r := &statusError{status: response.HTTPStatusCode(), code: "not an answer of S3"}
		r.region = response.Response.Header.Get("X-Amz-Bucket-Region")
		if sent := response.Response.Request; sent != nil {
			r.unsigned = sent.Header.Get("Authorization") == ""
		}
		if api, ok := errors.AsType[smithy.APIError](err); ok {
			r.code = api.ErrorCode()
		}
		return r
	}
	send, ok := errors.AsType[*smithyhttp.RequestSendError](err)
	if !ok {
		return errors.New(err.Error())
	}
	return objects.Unreachable(send.Err)
}
