package op

import (
	"context"

	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// Distinct passes on the first of each set of equal rows as soon as it comes, so that a Limit can stop it.
type Distinct struct {
	Operator
	Account *memory.Account

	tasks Tasks
}

// Open implements Operator.
func (d *Distinct) Open(ctx context.Context) (_ Tasks, err error) {
	d.tasks, err = d.Operator.Open(ctx)
	return oneTask, err
}

// Run implements Operator.
func (d *Distinct) Run(ctx context.Context, _ int, out Sink) error {
	held := d.Account.Reserve("DISTINCT")
	defer held.Release()
	rows := newRowSet(d.Types())
	input := source(func(out Sink) error { return stream(ctx, d.Account, d.Operator, d.tasks, allRows, out) })
	var done int64
	hasOutgrown := false // out may give the same error
	err := input(func(b *vector.Batch) error {
		fresh := rows.add(b)
		if !fits(ctx, held, rows.seen.size()) {
			hasOutgrown = true
			return errOutgrown
		}
		done += int64(b.Len)
		return passRows(b, fresh, &rows.kept, out)
	})
	if !hasOutgrown {
		return err
	}
	files := newSpiller(ctx, rows.seen.size())
	defer files.close()
	rows = nil
	held.Release()
	firsts, err := files.firstOccurrences(ctx, input, d.Types(), held)
	if err != nil {
		return err
	}
	isStillDue := func(number int64) bool { return number >= done && firsts.has(number) }
	return input.numbered().where(isStillDue)(func(b *vector.Batch) error { return out(withoutNumber(b)) })
}

// Thin drops most repeated rows, on all cores and in little memory.
type Thin struct{ Operator }

// Run implements Operator.
func (t Thin) Run(ctx context.Context, task int, out Sink) error {
	const mostBytes = 1 << 20
	rows := newRowSet(t.Types())
	return t.Operator.Run(ctx, task, func(b *vector.Batch) error {
		// A task with that many different rows has too few repeats to be worth the time.
		if rows.seen.size() > mostBytes {
			return out(b)
		}
		return passRows(b, rows.add(b), &rows.kept, out)
	})
}

type rowSet struct {
	seen    *groupNumbers
	numbers []int32
	kept    vector.Batch
}

func newRowSet(columns []*types.Type) *rowSet { return &rowSet{seen: newGroupNumbers(columns)} }

// add returns the rows of b that are new to the set.
func (s *rowSet) add(b *vector.Batch) []int32 {
	s.numbers = vector.Resize(s.numbers, b.Len)
	s.seen.number(b, s.numbers)
	return s.seen.fresh
}
