package op

import (
	"context"
	"math"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/spill"
)

// sorter holds rows and their order.
type sorter struct {
	keys   []SortKey
	wanted int64
	held   *memory.Reservation

	columns []*types.Type
	earlier pile // rows that came before those in rows, which a sort puts together
	rows    *vector.Batch
	order   []int32 // of the first wanted rows
	// trimmed says that the first wanted rows are in order, so that a new row has to beat the last of them.
	trimmed bool

	// Once the rows have outgrown memory, they are all in these sorted runs.
	files *spiller
	runs  []*spill.Run
}

// load takes in all of an input, and sorts it.
func (s *sorter) load(ctx context.Context, account *memory.Account, input Operator) error {
	s.columns = input.Types()
	s.rows = vector.NewBatch(s.columns)
	err := Drain(ctx, account, input, func(b *vector.Batch) error { return s.add(ctx, b) })
	if err != nil {
		return err
	}
	if s.files == nil {
		return s.sort(ctx)
	}
	if err := s.writeRun(ctx); err != nil {
		return err
	}
	s.rows, s.order = vector.NewBatch(input.Types()), nil
	s.held.Release()
	s.runs, err = spill.Reduce(ctx, s.runs, s.compare, 4*s.files.ways)
	return err
}

// writeRun empties the rows, and keeps their buffers.
func (s *sorter) writeRun(ctx context.Context) error {
	if err := s.sort(ctx); err != nil {
		return err
	}
	run, err := s.files.write(s.columns, func(out Sink) error { return giveRows(ctx, s.rows, s.order, out) })
	s.runs, s.trimmed = append(s.runs, run), false
	s.rows.Clear()
	return err
}

// give gives out the rows in order. From runs, there may be more than are wanted.
func (s *sorter) give(ctx context.Context, out Sink) error {
	if s.files == nil {
		return giveRows(ctx, s.rows, s.order, out)
	}
	return spill.Merge(ctx, s.runs, s.compare, out)
}

func (s *sorter) close() {
	s.held.Release()
	s.files.close()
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
				s.rows.AppendRow(b, row)
			}
		}
	} else {
		s.rows.AppendRange(b, 0, b.Len)
	}
	if err := checkRowCount(s.rowCount(), "a sort"); err != nil {
		return err
	}
	limits := tuning.From(ctx)
	surplus := int64(s.rowCount()) - s.wanted
	if surplus > s.wanted && (surplus > int64(limits.BatchRows/8) || s.size() > limits.BatchBytes) {
		if err := s.sort(ctx); err != nil {
			return err
		}
		best := new(vector.Batch)
		best.Take(s.rows, s.order)
		s.rows, s.trimmed = best, true
	}
	// After a first run, rows has room for the next.
	if !s.trimmed && s.files == nil && s.rows.Size() > limits.BatchBytes {
		s.earlier.add(s.rows.Clone())
		s.rows.Clear()
	}
	size := s.size() + sortEntrySize*s.rowCount()
	if fits(ctx, s.held, size) {
		return nil
	}
	if s.files == nil {
		s.files = newSpiller(ctx, size)
	}
	return s.writeRun(ctx)
}

func (s *sorter) rowCount() int { return s.earlier.rows + s.rows.Len }

func (s *sorter) size() int { return s.earlier.size + s.rows.Size() }

// uniteRows leaves all the rows in one batch.
func (s *sorter) uniteRows(ctx context.Context) error {
	if s.earlier.rows == 0 {
		return nil
	}
	s.earlier.add(s.rows)
	s.rows = vector.NewBatch(s.columns)
	return s.earlier.moveTo(ctx, s.rows, 1)
}

// checkRowCount keeps the rows that an operator holds within the 32 bits that number them.
func checkRowCount(rows int, what string) error {
	if rows >= math.MaxInt32 {
		return fault.New(fault.ErrLimit, "%s is over the limit of %d rows", what, math.MaxInt32-1)
	}
	return nil
}
