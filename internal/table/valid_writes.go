package table

import (
	"context"
	"slices"
	"sync"
)

// Count returns how many of the numbers from first to last are valid. Neither may be negative.
func (v ValidIDs) Count(first, last int64) int64 {
	last = min(last, v.HighWatermark)
	if first > last {
		return 0
	}
	return last - first + 1 - countWithin(v.Open, first, last) - countWithin(v.Aborted, first, last)
}

// Has reports whether a number is valid.
func (v ValidIDs) Has(id int64) bool { return v.Count(id, id) > 0 }

// AreSettled reports whether each of the numbers from first to last is valid or aborted.
func (v ValidIDs) AreSettled(first, last int64) bool {
	return last <= v.HighWatermark && countWithin(v.Open, first, last) == 0
}

func countWithin(ascending []int64, first, last int64) int64 {
	from, _ := slices.BinarySearch(ascending, first)
	to, hasLast := slices.BinarySearch(ascending, last)
	if hasLast {
		to++
	}
	return int64(to - from)
}

// writeChecks wait for the end of a Walk.
type writeChecks struct {
	mutex  sync.Mutex
	checks []func(now *ValidWrites) error
}

// CheckWritesLater has Walk call check with the writes that are valid once all folders are listed.
// The catalog is asked once for all checks. Several goroutines may call it at once.
func (q *Request) CheckWritesLater(check func(now *ValidWrites) error) {
	q.later.mutex.Lock()
	defer q.later.mutex.Unlock()
	q.later.checks = append(q.later.checks, check)
}

func (q *Request) checkWrites(ctx context.Context) error {
	if q.later.checks == nil {
		return nil
	}
	now, err := q.Registered.LatestWrites(ctx)
	if err != nil {
		return err
	}
	for _, check := range q.later.checks {
		if err := check(now); err != nil {
			return err
		}
	}
	return nil
}
