package op

import (
	"context"

	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/vector"
)

// SortKey is a column to sort by.
type SortKey struct {
	Column                 int
	Descending, NullsFirst bool
}

// Sort is a stable sort. It keeps only the rows that can still be among the first Wanted.
type Sort struct {
	Operator
	Keys    []SortKey
	Wanted  int64
	Account *memory.Account

	sorter sorter
}

// Open implements Operator.
func (s *Sort) Open(ctx context.Context) (Tasks, error) {
	s.sorter = sorter{keys: s.Keys, wanted: s.Wanted, held: s.Account.Reserve("ORDER BY")}
	return oneTask, s.sorter.load(ctx, s.Account, s.Operator)
}

// Run implements Operator.
func (s *Sort) Run(ctx context.Context, _ int, out Sink) error {
	return s.sorter.give(ctx, out)
}

// Close implements Operator.
func (s *Sort) Close() {
	s.Operator.Close()
	s.sorter.close()
}

// giveRows gives out some rows of a batch of any size, in batches of the usual one.
func giveRows(ctx context.Context, all *vector.Batch, rows []int32, out Sink) error {
	limits := tuning.From(ctx)
	var b vector.Batch
	for ; len(rows) > 0; rows = rows[b.Len:] {
		if err := ctx.Err(); err != nil {
			return err
		}
		next := rows[:min(len(rows), limits.BatchRows)]
		b.Take(all, all.LeadingWithin(next, limits.BatchBytes))
		if err := out(&b); err != nil {
			return err
		}
	}
	return nil
}
