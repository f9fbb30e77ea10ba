package op

import (
	"context"
	"math"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// collect returns Build's rows as one batch, or nil if they have been spilled.
func (s *Sides) collect(ctx context.Context) (*vector.Batch, error) {
	defer s.Build.Close()
	tasks, err := s.Build.Open(ctx)
	if err != nil {
		return nil, err
	}
	if ends := s.placesOfTasks(ctx); ends != nil {
		return s.collectInPlace(ctx, tasks, ends)
	}
	return s.gather(ctx, tasks)
}

// gather makes the batch once its size is known, or starts to spill.
func (s *Sides) gather(ctx context.Context, tasks Tasks) (*vector.Batch, error) {
	var built pile
	gatherer := newGatherer(s.Build, allRows)
	perRow := s.tableSize(1)
	err := inOrder(ctx, s.Account, tasks, gatherer.run, func(b *vector.Batch) error {
		built.add(b)
		if s.spilled == nil {
			size := built.size + perRow*built.rows
			if built.rows < math.MaxInt32 && fits(ctx, s.held, size) {
				return nil
			}
			s.startSpilling(ctx, size)
		}
		for _, held := range built.batches {
			if err := s.spilled.builtNumbers.add(held); err != nil {
				return err
			}
		}
		gatherer.recycle(b)
		built = pile{}
		return nil
	})
	if err != nil || s.spilled != nil {
		return nil, err
	}
	all := vector.NewBatch(s.Build.Types())
	return all, built.moveTo(ctx, all, s.Threads)
}

// tableSize leaves out the words where they are a column.
func (s *Sides) tableSize(rows int) int {
	keys := joinKeys{vector.NewBatch(picked(s.Build.Types(), s.BuildKeys)).Columns, s.NullsMatch}
	if len(keys.columns) == 1 && keys.areWords() {
		return (joinTableRowSize - 8) * rows
	}
	return joinTableRowSize * rows
}

// placesOfTasks returns where the rows of each task end, if Build knows that, its values have one size, and they fit.
func (s *Sides) placesOfTasks(ctx context.Context) (ends []int) {
	rowSize := 0
	for _, t := range s.Build.Types() {
		if t.Layout() == types.Bytes || t.Layout() == types.Nested {
			return nil
		}
		rowSize += 8
		if t.Layout() == types.Wides {
			rowSize += 8
		}
	}
	total := 0
	for _, rows := range rowsByTask(s.Build) {
		total += int(min(rows, math.MaxInt32))
		ends = append(ends, total)
	}
	if total >= math.MaxInt32 || !fits(ctx, s.held, rowSize*total+s.tableSize(total)) {
		return nil
	}
	return ends
}

// collectInPlace has each task write its rows where they stay, which takes half the memory of gathering them.
func (s *Sides) collectInPlace(ctx context.Context, tasks Tasks, ends []int) (*vector.Batch, error) {
	all := vector.NewBatch(s.Build.Types())
	all.Len = ends[len(ends)-1]
	err := work.Each(ctx, len(all.Columns), tasks.Threads, func(i int) error {
		all.Columns[i].Extend(all.Len)
		return nil
	})
	if err != nil {
		return nil, err
	}
	fill := func(ctx context.Context, task int, emit work.Emit[*vector.Batch]) error {
		start := 0
		if task > 0 {
			start = ends[task-1]
		}
		part := all.RoomFor(start, ends[task])
		err := s.Build.Run(ctx, task, func(b *vector.Batch) error {
			part.AppendRange(b, 0, b.Len)
			return nil
		})
		if err != nil {
			return err
		}
		if part.Len != ends[task]-start {
			return fault.New(fault.ErrCorrupt, "a file has %d rows in a place where it states %d", part.Len, ends[task]-start)
		}
		return emit(part, part.Len)
	}
	filled := 0
	return all, inOrder(ctx, s.Account, tasks, fill, func(part *vector.Batch) error {
		for i, column := range part.Columns {
			if len(column.Nulls) > 0 {
				copy(all.Columns[i].NullFlags()[filled:], column.Nulls)
			}
		}
		filled += part.Len
		return s.held.Resize(all.Size() + s.tableSize(all.Len))
	})
}
