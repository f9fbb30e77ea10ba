package plan

import (
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/table"
)

// asOf evaluates the clause that names an earlier state of a table. It returns nil for none.
func (p *planner) asOf(clause *parse.AsOf) (*table.AsOf, error) {
	if clause == nil {
		return nil, nil
	}
	b := binder{planner: p, pass: newPass(), scope: new(scope)}
	bound, err := b.scalars([]*parse.Expr{clause.Value}, clause.String())
	if err != nil {
		return nil, err
	}
	asOf, err := evaluateAsOf(clause, bound[0])
	return asOf, fault.Place(err, clause.Value.Span)
}

func evaluateAsOf(clause *parse.AsOf, e *expr.Expr) (*table.AsOf, error) {
	if e.HasPlaceholder() {
		return nil, fault.New(fault.ErrInvalid, "%s needs a constant", clause)
	}
	values, err := new(expr.Evaluator).Eval(e, &vector.Batch{Len: 1})
	switch {
	case err != nil:
		return nil, err
	case values.IsNull(0):
		return nil, fault.New(fault.ErrInvalid, "%s cannot take NULL", clause)
	case clause.IsTime && (e.Type.IsText() || e.Type.Kind == types.Date || e.Type.Kind == types.Timestamp):
		return asOfTime(e.Type, values.Value(0))
	case clause.IsTime:
		return nil, fault.New(fault.ErrInvalid, "%s needs a timestamp or a date, not %s", clause, e.Type)
	case e.Type.IsText():
		return &table.AsOf{Name: new(values.Value(0).Text)}, nil
	case e.Type.IsInteger():
		return &table.AsOf{Version: new(values.Value(0).Int)}, nil
	default:
		return nil, fault.New(fault.ErrInvalid, "%s needs a bigint, or the name of a branch or a tag, not %s", clause, e.Type)
	}
}

// asOfTime takes a date or a time without a zone to be in UTC, as a comparison with an instant does.
func asOfTime(t *types.Type, value types.Value) (_ *table.AsOf, err error) {
	if t.IsText() {
		t, value, err = types.ParseLiteral(value.Text, types.Of(types.Timestamp))
		if err != nil {
			return nil, err
		}
	}
	if t.Kind == types.Date {
		return &table.AsOf{Time: new(types.Midnight(value.Int))}, nil
	}
	return &table.AsOf{Time: new(value.Wide.Time())}, nil
}
