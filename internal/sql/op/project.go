package op

import (
	"context"

	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

// Project gives a column for each of Exprs. It copies no column that it only passes on.
type Project struct {
	Operator
	Exprs []*expr.Expr
}

// Types implements Operator.
func (p *Project) Types() []*types.Type { return expr.Types(p.Exprs) }

// RowsByTask implements Counted.
func (p *Project) RowsByTask() []int64 { return rowsByTask(p.Operator) }

// Run implements Operator.
func (p *Project) Run(ctx context.Context, task int, out Sink) error {
	var computed projection
	return p.Operator.Run(ctx, task, func(b *vector.Batch) error {
		return computed.each(ctx, p.Exprs, b, func(*vector.Batch) error { return out(&computed.Batch) })
	})
}

// projection is the values of some expressions, valid until the next are evaluated or their batch changes.
type projection struct {
	vector.Batch
	evaluator expr.Evaluator
}

// each evaluates the rows of b and then calls done with them: at once or, if their values would be too large, in parts.
func (p *projection) each(ctx context.Context, exprs []*expr.Expr, b *vector.Batch, done Sink) error {
	size := rowsAtOnce(ctx, exprs, b)
	if size == b.Len {
		err := p.evaluate(exprs, b)
		if err == nil {
			return done(b)
		}
		if !expr.NeedsFewerRows(err) || b.Len == 1 {
			return err
		}
		size /= 2
	}
	for from := 0; from < b.Len; {
		if err := ctx.Err(); err != nil {
			return err
		}
		part := b.CloneRange(from, min(from+size, b.Len))
		err := p.evaluate(exprs, part)
		if expr.NeedsFewerRows(err) && size > 1 {
			size /= 2
			continue
		}
		if err == nil {
			err = done(part)
		}
		if err != nil {
			return err
		}
		from += size
	}
	return nil
}

// rowsAtOnce returns how many rows of b keep the values of very many expressions to about the size of a batch.
// It takes each value to be as large as those of b's largest column.
func rowsAtOnce(ctx context.Context, exprs []*expr.Expr, b *vector.Batch) int {
	const many, leastValueBytes = 64, 8
	computed, rowBytes := 0, 0
	for _, e := range exprs {
		if e.Op != expr.OpColumn {
			computed++
			rowBytes += len(e.Value.Text)
		}
	}
	if computed < many {
		return b.Len
	}
	valueBytes := leastValueBytes
	for _, column := range b.Columns {
		if column != nil && column.Len >= b.Len {
			valueBytes = max(valueBytes, column.Footprint(0, b.Len)/b.Len)
		}
	}
	rowBytes += computed * valueBytes
	return max(1, min(b.Len, tuning.From(ctx).BatchBytes/rowBytes))
}

func (p *projection) evaluate(exprs []*expr.Expr, b *vector.Batch) (err error) {
	p.evaluator.Reset()
	p.Len = b.Len
	p.Columns = vector.Resize(p.Columns, len(exprs))
	for i, e := range exprs {
		p.Columns[i], err = p.evaluator.Eval(e, b)
		if err != nil {
			return err
		}
	}
	return nil
}
