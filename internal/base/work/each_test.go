package work

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
)

func TestEachRunsEveryTaskOnceWithinItsWorkers(t *testing.T) {
	for _, workers := range []int{0, 1, 3, 200} {
		runs := make([]int, 100)
		var running atomic.Int64
		err := Each(t.Context(), len(runs), workers, func(task int) error {
			defer running.Add(-1)
			if now := running.Add(1); now > int64(max(workers, 1)) {
				return fmt.Errorf("%d tasks run at once", now)
			}
			runtime.Gosched()
			runs[task]++
			return nil
		})
		if err != nil || slices.Min(runs) != 1 || slices.Max(runs) != 1 {
			t.Errorf("%d workers: %v, %v", workers, err, runs)
		}
	}
}

func TestEachReturnsTheLowestFailure(t *testing.T) {
	laterFailed := make(chan struct{})
	err := Each(t.Context(), 2, 2, func(task int) error {
		if task == 1 {
			close(laterFailed)
			return errors.New("later")
		}
		<-laterFailed
		panic("first")
	})
	if !errors.Is(err, fault.ErrInternal) {
		t.Errorf("got %v", err)
	}
}

func TestEachStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	runs := 0
	err := Each(ctx, 10, 1, func(int) error {
		runs++
		cancel()
		return nil
	})
	if !errors.Is(err, context.Canceled) || runs != 1 {
		t.Errorf("%d runs, %v", runs, err)
	}
}
