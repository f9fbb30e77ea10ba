package op

import (
	"context"
	"errors"

	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/data/vector"
)

// Limit passes on the rows from Offset up to End, and then stops its input.
type Limit struct {
	Operator
	Offset, End int64
	Account     *memory.Account

	tasks Tasks
}

// Open implements Operator.
func (l *Limit) Open(ctx context.Context) (_ Tasks, err error) {
	if l.End <= l.Offset {
		return Tasks{}, nil
	}
	l.tasks, err = l.Operator.Open(ctx)
	return oneTask, err
}

// Run implements Operator.
func (l *Limit) Run(ctx context.Context, _ int, out Sink) error {
	// Each run has an error of its own, since limits nest.
	full := errors.New("enough rows")
	var seen int64
	err := stream(ctx, l.Account, l.Operator, l.tasks, l.End, func(b *vector.Batch) error {
		from := int(min(max(l.Offset-seen, 0), int64(b.Len)))
		to := int(min(l.End-seen, int64(b.Len)))
		seen += int64(b.Len)
		if from == to {
			return nil
		}
		if to-from < b.Len {
			part := vector.NewBatch(l.Types())
			part.AppendRange(b, from, to)
			b = part
		}
		err := out(b)
		if err == nil && seen >= l.End {
			return full
		}
		return err
	})
	if errors.Is(err, full) {
		return nil
	}
	return err
}
