package work

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/minisql/minisql/internal/base/fault"
)

// Each runs tasks 0 to tasks-1 on at most workers goroutines, of which the caller's is one.
// No task starts after one has failed. The error is that of the lowest task that failed.
//
// It waits for the tasks and not for the goroutines, so one that starts too late to get a task costs no time.
func Each(ctx context.Context, tasks, workers int, run func(task int) error) error {
	errs := make([]error, tasks)
	var next atomic.Int64
	var unfinished sync.WaitGroup
	unfinished.Add(tasks)
	takeTasks := func() {
		for task := next.Add(1) - 1; task < int64(tasks); task = next.Add(1) - 1 {
			errs[task] = runGuarded(ctx, run, int(task))
			if errs[task] != nil {
				taken := min(int(next.Swap(int64(tasks))), tasks)
				unfinished.Add(taken - tasks)
			}
			unfinished.Done()
		}
	}
	for range min(workers, tasks) - 1 {
		go takeTasks()
	}
	takeTasks()
	unfinished.Wait()
	return cmp.Or(errs...)
}

func runGuarded(ctx context.Context, run func(int) error, task int) (err error) {
	defer fault.Recover(&err)
	if err := ctx.Err(); err != nil {
		return err
	}
	return run(task)
}
