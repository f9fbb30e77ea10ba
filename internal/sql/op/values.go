package op

import (
	"context"

	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

// Values gives rows of constants, and of expressions that name no column.
type Values struct {
	Rows    []expr.Rows
	Columns []expr.ValuesColumn
}

// OneRow returns an operator that gives one row.
func OneRow(row []*expr.Expr) *Values {
	v := &Values{Rows: []expr.Rows{{Exprs: row}}}
	for _, value := range row {
		v.Columns = append(v.Columns, expr.ValuesColumn{Type: value.Type})
	}
	return v
}

// Types implements Operator.
func (v *Values) Types() []*types.Type {
	all := make([]*types.Type, len(v.Columns))
	for i, column := range v.Columns {
		all[i] = column.Type
	}
	return all
}

// Open implements Operator.
func (v *Values) Open(context.Context) (Tasks, error) { return oneTask, nil }

// Run implements Operator.
func (v *Values) Run(ctx context.Context, _ int, out Sink) error {
	limits := tuning.From(ctx)
	gathered := vector.NewBatch(v.Types())
	sendIfFull := func() error {
		if gathered.Len < limits.BatchRows && gathered.Size() < limits.BatchBytes {
			return nil
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		defer gathered.Clear()
		return out(gathered)
	}
	oneRow := &vector.Batch{Len: 1}
	var computed projection
	for _, rows := range v.Rows {
		if rows.Constants.Count > 0 {
			if err := v.appendConstants(gathered, rows.Constants, sendIfFull); err != nil {
				return err
			}
			continue
		}
		if err := computed.evaluate(rows.Exprs, oneRow); err != nil {
			return err
		}
		gathered.AppendRange(&computed.Batch, 0, 1)
		if err := sendIfFull(); err != nil {
			return err
		}
	}
	if gathered.Len == 0 {
		return nil
	}
	return out(gathered)
}

func (v *Values) appendConstants(b *vector.Batch, constants expr.Members, afterRow func() error) error {
	column := 0
	for constant := range constants.All {
		if err := v.Columns[column].Append(b.Columns[column], constant); err != nil {
			return err
		}
		column = (column + 1) % len(v.Columns)
		if column > 0 {
			continue
		}
		b.Len++
		if err := afterRow(); err != nil {
			return err
		}
	}
	return nil
}

// Close implements Operator.
func (v *Values) Close() {}
