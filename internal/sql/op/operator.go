// Package op holds the operators that a plan is turned into. They know columns by position alone.
//
// An operator's rows are split into tasks, which run at once. Filter, project, unnest, union and the
// probing side of a join pass their input's tasks through, so they stay parallel and in order. The
// others take in all of their input first, or run it as one task.
package op

import (
	"context"
	"math"
	"sync"

	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// Operator makes rows.
type Operator interface {
	// Types returns the types of its columns.
	Types() []*types.Type
	// Open does the work that must come before the first row. Inputs are opened by it and no sooner,
	// so that a join can learn its keys before the scans that they prune are planned.
	Open(ctx context.Context) (Tasks, error)
	// Run gives out the rows of one task. The result is the tasks in order, and they are started in
	// order. A task may be run again, with the same rows, but not twice at once.
	Run(ctx context.Context, task int, out Sink) error
	// Close frees what the operator and its inputs hold. It may come without Open, and more than once.
	Close()
}

// Counted is an Operator that may know, once it is open, how many rows each of its tasks gives.
type Counted interface {
	// RowsByTask returns nil if it does not.
	RowsByTask() []int64
}

func rowsByTask(o Operator) []int64 {
	if counted, ok := o.(Counted); ok {
		return counted.RowsByTask()
	}
	return nil
}

// Sink takes batches. None is empty, and each is valid only during the call.
type Sink = func(*vector.Batch) error

// Tasks is how an operator's rows are split.
type Tasks struct {
	Count int
	// Threads is how many are worth running at once.
	Threads int
	// Gathered says that there is one task, and nothing to gain from gathering its batches.
	Gathered bool
}

var oneTask = Tasks{Count: 1, Threads: 1, Gathered: true}

const allRows = math.MaxInt64

// Drain opens an operator, gives all its rows to out in order, and closes it.
func Drain(ctx context.Context, account *memory.Account, input Operator, out Sink) error {
	defer input.Close()
	tasks, err := input.Open(ctx)
	if err != nil {
		return err
	}
	return stream(ctx, account, input, tasks, allRows, out)
}

// inOrder is work.InOrder on as many threads as there is memory for.
func inOrder[T any](ctx context.Context, account *memory.Account, tasks Tasks,
	run func(context.Context, int, work.Emit[T]) error, consume func(T) error,
) error {
	threads, release := account.Threads(min(tasks.Count, tasks.Threads))
	defer release()
	return work.InOrder(ctx, tasks.Count, threads, run, consume)
}

// stream runs the tasks of an open operator, and gives out their rows in order.
// Once a task has the needed number of rows, they do not wait for more.
func stream(ctx context.Context, account *memory.Account, input Operator, tasks Tasks, needed int64, out Sink) error {
	if tasks.Gathered {
		return input.Run(ctx, 0, out)
	}
	g := newGatherer(input, needed)
	return inOrder(ctx, account, tasks, g.run, func(b *vector.Batch) error {
		defer g.recycle(b)
		return out(b)
	})
}

// gatherer copies a task's rows into full batches, so that a worker with few matches does not wait for its turn.
type gatherer struct {
	input  Operator
	needed int64
	spare  sync.Pool
}

func newGatherer(input Operator, needed int64) *gatherer {
	g := &gatherer{input: input, needed: needed}
	columns := input.Types()
	g.spare.New = func() any { return vector.NewBatch(columns) }
	return g
}

func (g *gatherer) recycle(b *vector.Batch) {
	b.Clear()
	g.spare.Put(b)
}

func (g *gatherer) run(ctx context.Context, task int, emit work.Emit[*vector.Batch]) error {
	limits := tuning.From(ctx)
	enoughRows := min(g.needed, int64(limits.BatchRows/2))
	gathered := g.spare.Get().(*vector.Batch)
	err := g.input.Run(ctx, task, func(b *vector.Batch) error {
		for from := 0; from < b.Len; {
			to := b.EndWithin(from, b.Len, limits.BatchBytes)
			gathered.AppendRange(b, from, to)
			from = to
			if int64(gathered.Len) < enoughRows && gathered.Size() < limits.BatchBytes/4 {
				continue
			}
			if err := emit(gathered, gathered.Size()); err != nil {
				return err
			}
			gathered = g.spare.Get().(*vector.Batch)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if gathered.Len == 0 {
		g.recycle(gathered)
		return nil
	}
	return emit(gathered, gathered.Size())
}
