package objects

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
)

// Refusal is an answer other than success. It has none of the store's own words, which can echo credentials.
type Refusal struct {
	Status int
	Code   string
	// Cause, if set, says in our words what the status and the code mean.
	Cause string
	// IsOfBucket says that a 404 is about the bucket.
	IsOfBucket bool
}

// Is gives a Refusal the kinds that callers test for.
func (r *Refusal) Is(target error) bool {
	switch target {
	case fs.ErrNotExist:
		return r.Status == http.StatusNotFound && !r.IsOfBucket
	case fs.ErrPermission:
		return r.Status == http.StatusForbidden || r.Status == http.StatusUnauthorized
	case ErrBadQuery:
		return r.Status == http.StatusBadRequest
	default:
		return false
	}
}

func (r *Refusal) isTransient() bool {
	isOfServer := r.Status >= http.StatusInternalServerError && r.Status != http.StatusNotImplemented
	return isOfServer || r.Status == http.StatusTooManyRequests || r.Status == http.StatusRequestTimeout
}

func (r *Refusal) Error() string {
	cause := r.Cause
	switch {
	case r.Is(fs.ErrNotExist):
		return "no such object"
	case cause != "":
	case r.isTransient():
		cause = "the object store keeps failing"
	default:
		cause = "the object store refused the request"
	}
	return fmt.Sprintf("%s (HTTP %d, %s)", cause, r.Status, fault.Shorten(r.Code))
}

func hasStatus(err error, status int) bool {
	r, ok := errors.AsType[*Refusal](err)
	return ok && r.Status == status
}

// retried makes attempts until one succeeds, or fails with a lasting Refusal or a *fault.Error. Any other error is of the connection.
func retried(ctx context.Context, attempt func() error) error {
	const mostTimeouts = 2 // each has taken long already
	for attempts, timeouts := 1, 0; ; attempts++ {
		err := attempt()
		if IsTimeout(err) {
			timeouts++
		}
		_, isOurs := errors.AsType[*fault.Error](err)
		refusal, isRefusal := errors.AsType[*Refusal](err)
		isLast := attempts == work.DefaultAttempts || timeouts == mostTimeouts
		switch {
		case err != nil && ctx.Err() != nil:
			return ctx.Err()
		case err == nil || isOurs || isRefusal && (isLast || !refusal.isTransient()):
			return err
		case isLast:
			return Unreachable(err)
		}
		if err := work.Sleep(ctx, work.PauseAfter(attempts)); err != nil {
			return err
		}
	}
}

// Unreachable explains the failure of a connection. It leaves out the URL, which may be signed.
func Unreachable(cause error) error {
	if withURL, ok := errors.AsType[*url.Error](cause); ok {
		cause = withURL.Err
	}
	if IsTimeout(cause) {
		return fault.New(fault.ErrStorage, "the object store does not answer in time; --s3-timeout gives it longer (%v)", cause)
	}
	return fault.New(fault.ErrStorage, "cannot reach the object store: %v", cause)
}
