package spill

import (
	"context"
	"slices"

	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/vector"
)

// Order compares two rows.
type Order func(a *vector.Batch, i int, b *vector.Batch, j int) int

// ByNumber, which is nil, stands for the order of a last column of integers. It is the commonest, and needs no call to compare.
var ByNumber Order

// Reduce merges neighbouring runs until at most some are left, since each takes a block while they are merged.
func Reduce(ctx context.Context, runs []*Run, order Order, most int) ([]*Run, error) {
	for len(runs) > most {
		var merged []*Run
		for group := range slices.Chunk(runs, most) {
			run := group[0].file.NewRun(group[0].columns)
			if err := Merge(ctx, group, order, run.Append); err != nil {
				return nil, err
			}
			if err := run.Finish(); err != nil {
				return nil, err
			}
			merged = append(merged, run)
		}
		runs = merged
	}
	return runs, nil
}

// cursor is the next row of a run.
type cursor struct {
	*Reader
	rows      *vector.Batch
	row, rank int
	number    int64 // of that row, under ByNumber
}

// cursors are a heap.
type cursors struct {
	heap  []*cursor
	order Order
}

func (c *cursors) precedes(a, b *cursor) bool {
	if c.order == nil {
		return a.number < b.number || a.number == b.number && a.rank < b.rank
	}
	order := c.order(a.rows, a.row, b.rows, b.row)
	return order < 0 || order == 0 && a.rank < b.rank
}

func (c *cursors) noteNumber(at *cursor) {
	if c.order == nil {
		at.number = at.rows.Columns[len(at.rows.Columns)-1].Ints[at.row]
	}
}

func (c *cursors) sink(at int) {
	for child := 2*at + 1; child < len(c.heap); at, child = child, 2*child+1 {
		if child+1 < len(c.heap) && c.precedes(c.heap[child+1], c.heap[child]) {
			child++
		}
		if !c.precedes(c.heap[child], c.heap[at]) {
			return
		}
		c.heap[at], c.heap[child] = c.heap[child], c.heap[at]
	}
}

func startCursors(ctx context.Context, runs []*Run, order Order) (*cursors, error) {
	c := &cursors{order: order}
	for rank, run := range runs {
		reader := run.Reader()
		rows, err := reader.Next(ctx)
		if err != nil {
			return nil, err
		}
		if rows != nil {
			c.heap = append(c.heap, &cursor{Reader: reader, rows: rows, rank: rank})
			c.noteNumber(c.heap[len(c.heap)-1])
		}
	}
	for at := len(c.heap) / 2; at >= 0; at-- {
		c.sink(at)
	}
	return c, nil
}

// Merge gives out the rows of sorted runs in order. Of equal rows, those of an earlier run come first.
func Merge(ctx context.Context, runs []*Run, order Order, out func(*vector.Batch) error) error {
	c, err := startCursors(ctx, runs, order)
	if err != nil || len(c.heap) == 0 {
		return err
	}
	limits, merged := tuning.From(ctx), vector.NewBatch(runs[0].columns)
	mostBytes := min(limits.BatchBytes, 8*runs[0].file.blockBytes)
	// A block's rows count as equally wide, which spares measuring each.
	for size := 0; len(c.heap) > 0; {
		first := c.heap[0]
		merged.AppendRow(first.rows, first.row)
		size += len(first.buffer) / first.rows.Len
		first.row++
		if first.row == first.rows.Len {
			first.row = 0
			if first.rows, err = first.Next(ctx); err != nil {
				return err
			}
		}
		if first.rows == nil {
			c.heap[0] = c.heap[len(c.heap)-1]
			c.heap = c.heap[:len(c.heap)-1]
		} else {
			c.noteNumber(first)
		}
		c.sink(0)
		if merged.Len == limits.BatchRows || size >= mostBytes || len(c.heap) == 0 {
			if err := out(merged); err != nil {
				return err
			}
			merged.Clear()
			size = 0
		}
	}
	return nil
}
