package op

import (
	"context"

	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

// Filter passes on the rows for which Condition is true.
type Filter struct {
	Operator
	Condition *expr.Expr
}

// Run implements Operator.
func (f *Filter) Run(ctx context.Context, task int, out Sink) error {
	var evaluator expr.Evaluator
	var kept vector.Batch
	return f.Operator.Run(ctx, task, func(b *vector.Batch) error {
		evaluator.Reset()
		rows, err := evaluator.Select(f.Condition, b, nil)
		if err != nil {
			return err
		}
		return passRows(b, rows, &kept, out)
	})
}

// passRows gives out some ascending rows of b, through kept if they are not all.
func passRows(b *vector.Batch, rows []int32, kept *vector.Batch, out Sink) error {
	switch len(rows) {
	case 0:
		return nil
	case b.Len:
		return out(b)
	default:
		kept.Take(b, rows)
		return out(kept)
	}
}
