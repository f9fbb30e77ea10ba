package s3

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/storage/objects"
)

// backoffRetryer paces the attempts of one request. The SDK still says which failures are worth another.
type backoffRetryer struct {
	aws.RetryerV2
	timeouts int
}

func (r *backoffRetryer) RetryDelay(attempt int, err error) (time.Duration, error) {
	if objects.IsTimeout(err) {
		r.timeouts++
	}
	// Each of these has taken long already.
	if r.timeouts >= max(2, r.MaxAttempts()/3) {
		return 0, err
	}
	return work.PauseAfter(attempt), nil
}

// GetRetryToken has no quota. The SDK's is shared by all requests, and a few in parallel use it up within a second.
func (*backoffRetryer) GetRetryToken(context.Context, error) (func(error) error, error) {
	return func(error) error { return nil }, nil
}
