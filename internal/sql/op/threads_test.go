package op

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/sql/expr"
)

// gatedTable asks for a thread for each task, and holds the tasks up until its gate is closed.
type gatedTable struct {
	*table
	gate    chan struct{}
	started atomic.Int64
}

func (g *gatedTable) Open(ctx context.Context) (Tasks, error) {
	tasks, err := g.table.Open(ctx)
	tasks.Threads = tasks.Count
	return tasks, err
}

func (g *gatedTable) Run(ctx context.Context, task int, out Sink) error {
	g.started.Add(1)
	<-g.gate
	return g.table.Run(ctx, task, out)
}

// A worker's groups and batches are outside the limit, so the limit has to bound the workers.
func TestMemoryLimitBoundsTheWorkersOfAGrouping(t *testing.T) {
	for limit, workers := range map[int64]int64{64 << 20: 2, 8 << 30: 32} {
		synctest.Test(t, func(t *testing.T) {
			input := &gatedTable{table: tableOf(1, numbered(32)...), gate: make(chan struct{})}
			input.taskRows = 1
			go func() {
				defer close(input.gate)
				synctest.Wait()
				if started := input.started.Load(); started != workers {
					t.Errorf("under a limit of %d, %d tasks run at once, want %d", limit, started, workers)
				}
			}()
			account := memory.NewPool(limit).NewAccount()
			rows, err := drained(t.Context(), account, &Aggregate{Input: input, Keys: []*expr.Expr{column(0)}, Account: account})
			if err != nil || len(rows) != 32 {
				t.Errorf("got %d groups, %v", len(rows), err)
			}
		})
	}
}
