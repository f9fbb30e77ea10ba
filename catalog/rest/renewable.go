package rest

import (
	"context"
	"sync"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
)

// lease is a value that may expire. It is never changed.
type lease[T any] struct {
	value T
	// Both times are zero if the value holds until it is rejected.
	renewAt, expiry time.Time
}

// newLease takes an expiry that has already passed for a difference between clocks, and leaves the decision to the server.
func newLease[T any](value T, expiry time.Time) *lease[T] {
	const longestMargin = 5 * time.Minute
	lifetime := time.Until(expiry)
	if lifetime <= 0 {
		return &lease[T]{value: value}
	}
	return &lease[T]{value: value, renewAt: expiry.Add(-min(lifetime/4, longestMargin)), expiry: expiry}
}

func (l *lease[T]) isDue() bool { return !l.renewAt.IsZero() && time.Now().After(l.renewAt) }

// renewable holds a lease that one goroutine fetches for all that need it. A failure is not remembered.
type renewable[T any] struct {
	mutex   sync.Mutex
	current *lease[T]
	running *renewal[T]
}

// renewal is one fetch. Its other fields are set when done is closed.
type renewal[T any] struct {
	done        chan struct{}
	lease       *lease[T]
	err         error
	isCancelled bool
}

// get returns the current lease, unless that is due or is the rejected one.
func (r *renewable[T]) get(ctx context.Context, rejected *lease[T], fetch func(context.Context) (*lease[T], error)) (*lease[T], error) {
	for {
		r.mutex.Lock()
		current, running := r.current, r.running
		isUsable := current != nil && current != rejected
		if isUsable && !current.isDue() {
			r.mutex.Unlock()
			return current, nil
		}
		isFirst := running == nil
		if isFirst {
			running = &renewal[T]{done: make(chan struct{})}
			r.running = running
		}
		r.mutex.Unlock()

		if isFirst {
			r.run(ctx, running, fetch)
		} else if err := running.wait(ctx); err != nil {
			return nil, err
		}
		switch {
		case running.isCancelled && !isFirst:
			continue // only the statement that began the fetch has ended
		case running.err != nil && isUsable && time.Now().Before(current.expiry):
			return current, nil
		}
		return running.lease, running.err
	}
}

func (r *renewable[T]) run(ctx context.Context, running *renewal[T], fetch func(context.Context) (*lease[T], error)) {
	defer func() {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		if running.err == nil {
			r.current = running.lease
		}
		r.running = nil
		close(running.done)
	}()
	defer fault.Recover(&running.err)
	running.lease, running.err = fetch(ctx)
	running.isCancelled = running.err != nil && ctx.Err() != nil
}

func (r *renewal[T]) wait(ctx context.Context) error {
	select {
	case <-r.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
