package plan

import (
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/function"
	"github.com/minisql/minisql/internal/sql/parse"
)

var double = types.Of(types.Double)

func (b binder) random(input Node, span fault.Span) *Random {
	return &Random{unary{input}, results{[]*expr.Expr{b.columns.add("random()", double, span)}}}
}

// randomCall gives the function a stand-in for the number, as its last argument.
func (b binder) randomCall(e *parse.Expr) (*expr.Expr, error) {
	if b.joinless != "" || b.env == nil || b.variables != nil {
		return nil, fault.At(e.Span, fault.ErrUnsupported, "%s is not supported here; give it a name in a subquery", e.Name)
	}
	args, err := b.bindAll(e.Args)
	if err != nil {
		return nil, err
	}
	b.deferred = append(b.deferred, deferred{})
	return function.Call(e.Name, e.Span, append(args, expr.Deferred(len(b.deferred)-1, "random()", double, e.Span, nil))...)
}

func (b binder) sampled(s *parse.Sampled) (Node, *scope, error) {
	input, columns, err := b.from(s.Relation)
	if err != nil {
		return nil, nil, err
	}
	percent, _ := types.Promote(s.Percent.Value, s.Percent.Type, double)
	if isValid := s.Percent.Type.IsNumber() && !s.Percent.Value.Null && percent.Float >= 0 && percent.Float <= 100; !isValid {
		return nil, nil, fault.At(s.Percent.Span, fault.ErrInvalid, "TABLESAMPLE needs a percentage from 0 to 100")
	}
	n := b.random(input, s.Percent.Span)
	share := expr.Constant(double, types.Value{Float: percent.Float / 100}, s.Percent.Span)
	return filtered(n, []*expr.Expr{expr.Known("<", n.Results[0], share)}), columns, nil
}
