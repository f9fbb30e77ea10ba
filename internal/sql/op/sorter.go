package op

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/vector"
)

// sorter holds rows and their order.
type sorter struct {
	keys   []SortKey
	wanted int64
	held   *memory.Reservation

	rows  *vector.Batch
	order []int32 // of the first wanted rows
	// trimmed says that the first wanted rows are in order, so that a new row has to beat the last of them.
	trimmed bool
}

// load takes in all of an input, and sorts it.
func (s *sorter) load(ctx context.Context, account *memory.Account, input Operator) error {
	s.rows = vector.NewBatch(input.Types())
	err := Drain(ctx, account, input, func(b *vector.Batch) error { return s.add(ctx, b) })
	if err != nil {
		return err
	}
	return s.sort(ctx)
}

func (s *sorter) close() {
	s.held.Release()
	*s = sorter{}
}

func (s *sorter) compare(a *vector.Batch, i int, b *vector.Batch, j int) int {
	for _, key := range s.keys {
		direction := vector.Order{Descending: key.Descending, NullsFirst: key.NullsFirst}
		if order := direction.Compare(a.Columns[key.Column], i, b.Columns[key.Column], j); order != 0 {
			return order
		}
	}
	return 0
}

func (s *sorter) add(ctx context.Context, b *vector.Batch) error {
	if s.trimmed {
		for row := range b.Len {
			if s.compare(b, row, s.rows, int(s.wanted-1)) < 0 {
				s.rows.AppendRange(b, row, row+1)
			}
		}
	} else {
		s.rows.AppendRange(b, 0, b.Len)
	}
	if err := checkRowCount(s.rows.Len, "a sort"); err != nil {
		return err
	}
	limits := tuning.From(ctx)
	surplus := int64(s.rows.Len) - s.wanted
	if surplus > s.wanted && (surplus > int64(limits.BatchRows/8) || s.rows.Size() > limits.BatchBytes) {
		if err := s.sort(ctx); err != nil {
			return err
		}
		best := new(vector.Batch)
		best.Take(s.rows, s.order)
		s.rows, s.trimmed = best, true
	}
	return s.held.Resize(s.rows.Size() + sortEntrySize*s.rows.Len)
}

// checkRowCount keeps the rows that an operator holds within the 32 bits that number them.
func checkRowCount(rows int, what string) error {
	if rows >= math.MaxInt32 {
		return fault.New(fault.ErrLimit, "%s is over the limit of %d rows", what, math.MaxInt32-1)
	}
	return nil
}

// sortEntry lets most comparisons end without a look at the rows, which would miss the cache.
type sortEntry struct {
	rank uint64
	row  int32
}

const sortEntrySize = 16

// rank is lower for one row than for another only if the row comes first.
func (s *sorter) rank(row int) uint64 {
	if len(s.keys) == 0 {
		return uint64(row)
	}
	key := s.keys[0]
	v := s.rows.Columns[key.Column]
	switch {
	case v.IsNull(row) && key.NullsFirst:
		return 0
	case v.IsNull(row):
		return math.MaxUint64
	case key.NullsFirst && v.Type.IsFloat() && math.IsNaN(v.Floats[row]):
		if key.Descending {
			return math.MaxUint64
		}
		return 0
	case key.Descending:
		return ^v.Rank(row)
	default:
		return v.Rank(row)
	}
}

func (s *sorter) sort(ctx context.Context) error {
	entries := make([]sortEntry, s.rows.Len)
	for row := range entries {
		entries[row] = sortEntry{s.rank(row), int32(row)}
	}
	comparisons, cancelled := 0, false
	slices.SortFunc(entries, func(a, b sortEntry) int {
		comparisons++
		if comparisons%(1<<16) == 0 {
			cancelled = ctx.Err() != nil
		}
		if cancelled {
			return 0 // equal rows end the sort quickly
		}
		if a.rank != b.rank {
			return cmp.Compare(a.rank, b.rank)
		}
		return cmp.Or(s.compare(s.rows, int(a.row), s.rows, int(b.row)), int(a.row-b.row))
	})
	s.order = vector.Resize(s.order, int(min(int64(len(entries)), s.wanted)))
	for i := range s.order {
		s.order[i] = entries[i].row
	}
	return ctx.Err()
}
