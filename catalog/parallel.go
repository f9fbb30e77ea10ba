package catalog

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/minisql/minisql/internal/fault"
	"github.com/minisql/minisql/internal/storage"
)

// inParallel calls work for 0 to n-1, and returns the error of the lowest number that failed.
func (c *Catalog) inParallel(ctx context.Context, path string, n int, work func(i int) error) error {
	workers := min(n/2, c.threads)
	if storage.IsRemote(path) {
		workers = min(n, storage.RemoteParallelism)
	}
	errs := make([]error, n)
	var next atomic.Int64
	run := func() {
		for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
			if errs[i] = ctx.Err(); errs[i] == nil {
				errs[i] = guarded(work, int(i))
			}
			if errs[i] != nil {
				next.Store(int64(n))
			}
		}
	}
	var helpers sync.WaitGroup
	for range workers - 1 {
		helpers.Go(run)
	}
	run()
	helpers.Wait()
	return cmp.Or(errs...)
}

func guarded(work func(int) error, i int) (err error) {
	defer fault.Recover(&err)
	return work(i)
}
