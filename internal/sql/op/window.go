package op

import (
	"context"
	"slices"
	"sort"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

// Window sorts its input by partition and order, and adds a column for each of Calls.
type Window struct {
	Operator
	PartitionBy []int
	OrderBy     []SortKey
	// Calls are window functions or aggregates, whose arguments are plain columns.
	Calls   []*expr.Expr
	Frames  []Frame // one for each call
	Account *memory.Account

	sorter sorter
}

// Frame is the rows that a call sees, counted from the current one. A far end stands for UNBOUNDED.
// With Range, 0 takes in the rows that sort level with the current one.
type Frame struct {
	Range    bool
	From, To int64
	// IgnoresNulls hides from the call the rows in which its first argument is NULL.
	IgnoresNulls bool
	// Each Edge is set if its bound is a value of the sort key, and not an offset.
	FromEdge, ToEdge *Edge
}

// Edge is two columns of one type: the sort key, and the value of it at which a row's frame starts or ends.
type Edge struct{ Key, Bound int }

// place is where a row stands, in sorted positions. The ends are exclusive.
type place struct {
	row                  int
	start, end           int // of its partition
	peersStart, peersEnd int // of the rows that sort level with it
	peerGroups           int // in its partition, up to its own
}

// frameFinder returns the positions in a row's frame.
type frameFinder func(at *place) (from, to int)

func (w *Window) finderOf(f Frame) frameFinder {
	return func(at *place) (from, to int) {
		within := func(row int, offset int64) int {
			return row + int(min(max(offset, int64(at.start-row)), int64(at.end-row)))
		}
		from, to = within(at.row, f.From), within(at.row+1, f.To)
		if f.Range {
			from, to = within(at.peersStart, f.From), within(at.peersEnd, f.To)
		}
		if f.FromEdge != nil {
			from = w.firstPast(f.FromEdge, at, -1)
		}
		if f.ToEdge != nil {
			to = w.firstPast(f.ToEdge, at, 0)
		}
		return from, max(from, to)
	}
}

// firstPast returns the first position in a row's partition whose key compares with the row's bound as more than outcome.
func (w *Window) firstPast(edge *Edge, at *place, outcome int) int {
	order := vector.Order{Descending: w.OrderBy[0].Descending, NullsFirst: w.OrderBy[0].NullsFirst}
	keys, bounds, sorted := w.sorter.rows.Columns[edge.Key], w.sorter.rows.Columns[edge.Bound], w.sorter.order
	return at.start + sort.Search(at.end-at.start, func(i int) bool {
		return order.Compare(keys, int(sorted[at.start+i]), bounds, int(sorted[at.row])) > outcome
	})
}

// Types implements Operator.
func (w *Window) Types() []*types.Type {
	return slices.Concat(w.Operator.Types(), expr.Types(w.Calls))
}

// Open implements Operator.
func (w *Window) Open(ctx context.Context) (Tasks, error) {
	var keys []SortKey
	for _, column := range w.PartitionBy {
		keys = append(keys, SortKey{Column: column})
	}
	w.sorter = sorter{keys: append(keys, w.OrderBy...), wanted: allRows, held: w.Account.Reserve("a window")}
	return oneTask, w.sorter.load(ctx, w.Account, w.Operator)
}

// Run implements Operator.
func (w *Window) Run(ctx context.Context, _ int, out Sink) error {
	if w.sorter.files == nil {
		return w.compute(ctx, out)
	}
	return w.computeByPartitions(ctx, out)
}

// compute gives out the rows that the sorter holds.
func (w *Window) compute(ctx context.Context, out Sink) error {
	functions := make([]windowFunction, len(w.Calls))
	for i, call := range w.Calls {
		held := w.Account.Reserve("a window")
		defer held.Release()
		functions[i] = w.newFunction(ctx, call, w.Frames[i], held)
	}
	limits := tuning.From(ctx)
	results := vector.NewBatch(expr.Types(w.Calls))
	var at place
	for all := w.sorter.order; at.row < len(all); {
		first := at.row
		results.Clear()
		for ; at.row < min(len(all), first+limits.BatchRows) && (at.row == first || results.Size() < limits.BatchBytes); at.row++ {
			w.locate(&at)
			for i, function := range functions {
				if err := function(results.Columns[i], &at); err != nil {
					return fault.Place(err, w.Calls[i].Span)
				}
			}
		}
		results.Len = at.row - first
		if err := giveRows(ctx, w.sorter.rows, all[first:at.row], beside(results, out)); err != nil {
			return err
		}
	}
	return nil
}

// beside returns a sink that adds the columns of extra, row by row, to the batches that it passes on.
func beside(extra *vector.Batch, out Sink) Sink {
	from := 0
	return func(b *vector.Batch) error {
		part := extra
		if b.Len < extra.Len {
			part = extra.CloneRange(from, from+b.Len)
			from += b.Len
		}
		return out(&vector.Batch{Len: b.Len, Columns: slices.Concat(b.Columns, part.Columns)})
	}
}

// locate brings the rest of a place up to date with its row, which has moved on by one.
func (w *Window) locate(at *place) {
	keys := w.sorter.keys
	if at.row == at.end {
		at.start, at.peerGroups = at.row, 0
		at.end = w.endOfEqual(keys[:len(w.PartitionBy)], at.row, len(w.sorter.order))
	}
	if at.row == at.peersEnd {
		at.peersStart = at.row
		at.peersEnd = w.endOfEqual(w.OrderBy, at.row, at.end)
		at.peerGroups++
	}
}

// endOfEqual returns the first position before limit whose keys differ from those at start, or else limit.
func (w *Window) endOfEqual(keys []SortKey, start, limit int) int {
	order := w.sorter.order
	for position := start + 1; position < limit; position++ {
		for _, key := range keys {
			v := w.sorter.rows.Columns[key.Column]
			if vector.Compare(v, int(order[start]), v, int(order[position])) != 0 {
				return position
			}
		}
	}
	return limit
}

// Close implements Operator.
func (w *Window) Close() {
	w.Operator.Close()
	w.sorter.close()
}
