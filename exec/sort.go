package exec

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/minisql/minisql/internal/fault"
	"github.com/minisql/minisql/internal/plan"
	"github.com/minisql/minisql/internal/vector"
)

// sorter is a stable sort. Under a LIMIT it keeps only the rows that can still be among the first.
type sorter struct {
	ctx    context.Context
	keys   []plan.SortKey
	wanted int64
	memory reservation

	rows *vector.Batch
	// trimmed says that the first wanted rows are in order, so that a new row has to beat the last of them.
	trimmed bool
}

func (r *run) newSorter(j *job) *sorter {
	return &sorter{
		ctx: r.ctx, keys: j.Order, wanted: j.rowsWanted(), memory: r.reserve("ORDER BY"),
		rows: vector.NewBatch(plan.Types(j.Select)),
	}
}

func (s *sorter) compare(a *vector.Batch, i int, b *vector.Batch, j int) int {
	for _, key := range s.keys {
		x, y := a.Columns[key.Column], b.Columns[key.Column]
		order := vector.Compare(x, i, y, j)
		if order == 0 {
			continue
		}
		reversed := key.Descending
		switch {
		case x.IsNull(i) || y.IsNull(j):
			reversed = key.NullsFirst
		case key.NullsFirst && x.Type.IsFloat() && (math.IsNaN(x.Floats[i]) || math.IsNaN(y.Floats[j])):
			reversed = !reversed // as in Trino, NULLS FIRST makes NaN the least number
		}
		if reversed {
			return -order
		}
		return order
	}
	return 0
}

func (s *sorter) add(b *vector.Batch) error {
	if s.trimmed {
		for row := range b.Len {
			if s.compare(b, row, s.rows, int(s.wanted-1)) < 0 {
				s.rows.AppendRange(b, row, row+1)
			}
		}
	} else {
		s.rows.AppendRange(b, 0, b.Len)
	}
	if s.rows.Len > math.MaxInt32 {
		return fault.New(fault.ErrLimit, "ORDER BY is over the limit of %d rows", math.MaxInt32)
	}
	if int64(s.rows.Len)-s.wanted > max(s.wanted, vector.BatchRows/8) {
		order, err := s.sorted()
		if err != nil {
			return err
		}
		best := new(vector.Batch)
		best.Take(s.rows, order[:s.wanted])
		s.rows, s.trimmed = best, true
	}
	return s.memory.resize(s.rows.Size() + 4*s.rows.Len)
}

// sorted returns the positions of the rows in order.
func (s *sorter) sorted() ([]int32, error) {
	order := make([]int32, s.rows.Len)
	for i := range order {
		order[i] = int32(i)
	}
	comparisons, cancelled := 0, false
	slices.SortFunc(order, func(a, b int32) int {
		if comparisons++; comparisons%(1<<16) == 0 {
			cancelled = s.ctx.Err() != nil
		}
		if cancelled {
			return 0 // equal rows end the sort quickly
		}
		return cmp.Or(s.compare(s.rows, int(a), s.rows, int(b)), int(a-b))
	})
	return order, s.ctx.Err()
}

func (s *sorter) finish(out sink) error {
	order, err := s.sorted()
	var b vector.Batch
	for ; err == nil && len(order) > 0; order = order[b.Len:] {
		b.Take(s.rows, order[:min(len(order), vector.BatchRows)])
		err = cmp.Or(out(&b), s.ctx.Err())
	}
	return err
}
