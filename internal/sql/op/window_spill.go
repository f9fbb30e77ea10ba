package op

import (
	"cmp"
	"context"
	"sort"

	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/spill"
)

// partitionReader takes the rows of a window whose sort has spilled, and computes a few whole partitions at a time.
type partitionReader struct {
	*Window
	out  Sink
	rows *vector.Batch
	// large, if set, has the rows instead, since they do not fit in memory. Then rows has only the last of them.
	large *spill.Run
}

func (w *Window) computeByPartitions(ctx context.Context, out Sink) error {
	defer w.sorter.held.Release()
	r := &partitionReader{Window: w, out: out, rows: vector.NewBatch(w.sorter.columns)}
	if err := w.sorter.give(ctx, func(b *vector.Batch) error { return r.add(ctx, b) }); err != nil {
		return err
	}
	return r.flush(ctx)
}

func (r *partitionReader) add(ctx context.Context, b *vector.Batch) error {
	byPartition, end := sorter{keys: r.sorter.keys[:len(r.PartitionBy)]}, 0
	if r.rows.Len > 0 {
		end = sort.Search(b.Len, func(row int) bool { return byPartition.compare(r.rows, r.rows.Len-1, b, row) != 0 })
	}
	if err := r.hold(ctx, b, 0, end); err != nil || end == b.Len {
		return err
	}
	if err := r.flush(ctx); err != nil {
		return err
	}
	return r.hold(ctx, b, end, b.Len)
}

func (r *partitionReader) hold(ctx context.Context, b *vector.Batch, from, to int) error {
	if from == to {
		return nil
	}
	if r.large != nil {
		r.rows.Clear()
	}
	r.rows.AppendRange(b, from, to)
	if r.large == nil && fits(ctx, r.sorter.held, r.rows.Size()+4*r.rows.Len) {
		return nil
	}
	if r.large == nil {
		r.large = r.sorter.files.NewRun(r.sorter.columns)
	}
	err := r.large.Append(r.rows)
	r.rows = r.rows.CloneRange(r.rows.Len-1, r.rows.Len)
	r.sorter.held.Release()
	return cmp.Or(err, checkRowCount(r.large.Rows, "a window"))
}

func (r *partitionReader) flush(ctx context.Context) error {
	s := &r.sorter
	defer func() {
		r.rows.Clear()
		r.large, s.rows, s.order = nil, nil, nil
	}()
	if r.large == nil {
		s.rows, s.order = r.rows, make([]int32, r.rows.Len)
		for row := range s.order {
			s.order[row] = int32(row)
		}
		return r.compute(ctx, r.out)
	}
	if err := r.large.Finish(); err != nil {
		return err
	}
	mapped, err := r.large.Map(ctx)
	if err != nil {
		return err
	}
	defer mapped.Close()
	s.rows, s.order = mapped.Rows, mapped.Positions
	return r.compute(ctx, func(b *vector.Batch) error {
		mapped.Evict()
		return r.out(b)
	})
}
