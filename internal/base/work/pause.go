package work

import (
	"context"
	"math/rand/v2"
	"time"
)

// DefaultAttempts have five pauses between them, which add up to between 1.55 and 3.1 seconds.
const DefaultAttempts = 6

const (
	firstPause   = 100 * time.Millisecond
	longestPause = 20 * time.Second
)

// PauseAfter returns the time to wait after an attempt, which counts from 1. It is at least half of
// a pause that doubles. That of AWS's SDK may be near zero each time, and so outlast no outage.
func PauseAfter(attempt int) time.Duration {
	pause := firstPause
	for range attempt - 1 {
		pause = min(2*pause, longestPause)
	}
	return pause/2 + rand.N(pause/2)
}

// Sleep waits, unless ctx ends first.
func Sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
