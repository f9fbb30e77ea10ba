package op

import (
	"context"
	"errors"
	"slices"

	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/spill"
)

// Aggregate gives a row for each group, with its keys and aggregates, in the order in which the groups first appear.
//
// Each task is aggregated alone, and the results are merged in the order of the tasks.
// So the rounding of a sum does not depend on the number of threads.
type Aggregate struct {
	Input            Operator
	Keys, Aggregates []*expr.Expr
	// TotalSets are the grouping sets without keys, which have a row even if the input has none. The last key numbers the sets.
	TotalSets []int
	Account   *memory.Account

	total *groupTable
	held  *memory.Reservation
	// If the groups have outgrown memory, total is nil and they are in these runs.
	files   *spiller
	results []*spill.Run
}

// Types implements Operator.
func (a *Aggregate) Types() []*types.Type { return expr.Types(slices.Concat(a.Keys, a.Aggregates)) }

// Open implements Operator.
func (a *Aggregate) Open(ctx context.Context) (Tasks, error) {
	input := &Project{a.Input, slices.Concat(a.Keys, argumentsOf(a.Aggregates))}
	defer input.Close()
	tasks, err := input.Open(ctx)
	if err != nil {
		return Tasks{}, err
	}
	a.total = newGroupTable(a.Keys, newAggregateStates(ctx, a.Aggregates, tasks.Threads))
	a.held = a.Account.Reserve("GROUP BY or DISTINCT")
	err = a.aggregateInMemory(ctx, input, tasks)
	if errors.Is(err, errOutgrown) {
		rows := func(out Sink) error { return stream(ctx, a.Account, input, tasks, allRows, out) }
		err = a.openWithFiles(ctx, rows, input.Types())
	}
	return oneTask, err
}

func (a *Aggregate) aggregateInMemory(ctx context.Context, input Operator, tasks Tasks) error {
	isLeast := len(a.Keys) == 0 && !slices.ContainsFunc(a.Aggregates, isDistinct)
	if tasks.Gathered || slices.ContainsFunc(a.Aggregates, (*expr.Expr).NeedsRowsInOrder) {
		return stream(ctx, a.Account, input, tasks, allRows, func(b *vector.Batch) error {
			a.total.add(b)
			return hold(ctx, a.held, a.total.size(), isLeast)
		})
	}
	run := func(ctx context.Context, task int, emit work.Emit[*groupTable]) error {
		return a.aggregateTask(ctx, input, task, emit)
	}
	return inOrder(ctx, a.Account, tasks, run, func(partial *groupTable) error {
		a.total.merge(partial)
		return hold(ctx, a.held, a.total.size(), isLeast)
	})
}

func (a *Aggregate) aggregateTask(ctx context.Context, input Operator, task int, emit work.Emit[*groupTable]) error {
	mostBytes := tuning.From(ctx).PartialBytes
	var partial *groupTable
	err := input.Run(ctx, task, func(b *vector.Batch) error {
		if partial == nil {
			partial = newGroupTable(a.Keys, newAggregateStates(ctx, a.Aggregates, 1))
		}
		partial.add(b)
		if partial.size() < mostBytes {
			return nil
		}
		full := partial
		partial = nil
		return emit(full, full.size())
	})
	if err != nil || partial == nil {
		return err
	}
	return emit(partial, partial.size())
}

// Run implements Operator.
func (a *Aggregate) Run(ctx context.Context, _ int, out Sink) error {
	if a.total == nil {
		return inOrderOfNumbers(ctx, a.results, out)
	}
	if a.total.keys.Len == 0 && a.TotalSets != nil {
		a.addEmptyTotals()
	}
	return a.giveGroups(ctx, a.total, out)
}

func (a *Aggregate) giveGroups(ctx context.Context, table *groupTable, out Sink) error {
	groups := table.keys
	keys := vector.NewBatch(expr.Types(a.Keys))
	results := vector.NewBatch(expr.Types(a.Aggregates))
	columns := slices.Concat(keys.Columns, results.Columns)
	limits := tuning.From(ctx)
	for from := 0; from < groups.Len; from += keys.Len {
		if err := ctx.Err(); err != nil {
			return err
		}
		end := groups.EndWithin(from, min(from+limits.BatchRows, groups.Len), limits.BatchBytes)
		if err := table.results(results, from, end, limits.BatchBytes); err != nil {
			return err
		}
		keys.Clear()
		keys.AppendRange(groups, from, from+results.Len)
		if err := out(&vector.Batch{Len: keys.Len, Columns: columns}); err != nil {
			return err
		}
	}
	return nil
}

func (a *Aggregate) addEmptyTotals() {
	keys := vector.NewBatch(expr.Types(a.Keys))
	last := len(keys.Columns) - 1
	for _, set := range a.TotalSets {
		for _, key := range keys.Columns[:last] {
			key.AppendNull()
		}
		keys.Columns[last].AppendInt(int64(set))
		keys.Len++
	}
	a.total.number(keys, make([]int32, keys.Len))
	a.total.grow(keys.Len)
}

// Close implements Operator.
func (a *Aggregate) Close() {
	a.Input.Close()
	a.total, a.results = nil, nil
	a.files.close()
	a.held.Release()
}
