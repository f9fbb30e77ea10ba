package s3

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// The five pauses between six attempts add up to between 1.55 and 3.1 seconds.
const (
	defaultAttempts = 6
	firstPause      = 100 * time.Millisecond
	longestPause    = 20 * time.Second
)

// backoffRetryer paces the attempts of one request. The SDK still says which failures are worth another.
type backoffRetryer struct {
	aws.RetryerV2
	timeouts int
}

// RetryDelay is at least half of a pause that doubles. The SDK's may be near zero each time, and so outlast no outage.
func (r *backoffRetryer) RetryDelay(attempt int, err error) (time.Duration, error) {
	if isTimeout(err) {
		r.timeouts++
	}
	// Each of these has taken long already.
	if r.timeouts >= max(2, r.MaxAttempts()/3) {
		return 0, err
	}
	return pauseAfter(attempt), nil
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

// pauseAfter returns the time to wait after an attempt, which counts from 1.
func pauseAfter(attempt int) time.Duration {
	pause := firstPause
	for range attempt - 1 {
		pause = min(2*pause, longestPause)
	}
	return pause/2 + rand.N(pause/2)
}
