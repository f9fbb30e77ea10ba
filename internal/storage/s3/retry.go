package s3

import (
	"context"
	"errors"
	"net"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/minisql/minisql/internal/storage/awsclient"
)

// backoffRetryer paces the attempts of one request. The SDK still says which failures are worth another.
type backoffRetryer struct {
	aws.RetryerV2
	timeouts int
}

func (r *backoffRetryer) RetryDelay(attempt int, err error) (time.Duration, error) {
	if isTimeout(err) {
		r.timeouts++
	}
	// Each of these has taken long already.
	if r.timeouts >= max(2, r.MaxAttempts()/3) {
		return 0, err
	}
	return awsclient.PauseAfter(attempt), nil
}

// GetRetryToken has no quota. The SDK's is shared by all requests, and a few in parallel use it up within a second.
func (*backoffRetryer) GetRetryToken(context.Context, error) (func(error) error, error) {
	return func(error) error { return nil }, nil
}

// isTimeout reports whether err is that of a connection that was silent, or never came about.
func isTimeout(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && failure.Timeout()
}
