package plan

import (
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/function"
	"github.com/minisql/minisql/internal/sql/parse"
)

func (b binder) call(e *parse.Expr) (*expr.Expr, error) {
	if err := checkCall(e); err != nil {
		return nil, err
	}
	switch {
	case e.List != nil:
		return b.longArray(e)
	case e.Over != nil || function.IsWindow(e.Name):
		return b.windowCall(e)
	case function.IsAggregate(e.Name):
		b.outputs = nil
		return callOf(e, func(parts []*parse.Expr) ([]*expr.Expr, error) { return b.scalars(parts, "another aggregate") })
	case parse.TakesLambda(e.Name):
		return b.lambdaCall(e)
	case function.IsRandom(e.Name):
		return b.randomCall(e)
	case function.ReadsClock(e.Name) && len(e.Args) == 0:
		return function.Clock(e.Name, *e.Started, e.Span), nil
	}
	args, err := b.bindAll(e.Args)
	if err != nil {
		return nil, err
	}
	return function.Call(e.Name, e.Span, args...)
}

// checkCall finds what is wrong with a call whatever its arguments are.
func checkCall(e *parse.Expr) error {
	if err := function.CheckName(e.Name, e.Span); err != nil {
		return err
	}
	switch aggregate := function.IsAggregate(e.Name); {
	case e.Distinct && (!aggregate || len(e.Args) == 0 || e.Args[0].Kind == parse.Star):
		return fault.At(e.Span, fault.ErrInvalid, "DISTINCT needs an aggregate of one value")
	case e.IgnoresNulls && !function.CanIgnoreNulls(e.Name):
		return fault.At(e.Span, fault.ErrInvalid, "%s does not take IGNORE NULLS", e.Name)
	case e.Name == function.Grouping && (e.Filter != nil || e.OrderBy != nil || e.Distinct):
		return fault.At(e.Span, fault.ErrInvalid, "grouping takes only keys of GROUP BY")
	case !aggregate && (e.Filter != nil || e.OrderBy != nil):
		return fault.At(e.Span, fault.ErrInvalid, "%s is no aggregate, so it takes neither FILTER nor ORDER BY", e.Name)
	default:
		return nil
	}
}

// callOf binds an aggregate or a window function, whose parts bindAll binds.
func callOf(e *parse.Expr, bindAll func([]*parse.Expr) ([]*expr.Expr, error)) (*expr.Expr, error) {
	syntax := slices.Clone(e.Args)
	if e.Name == "count" && len(syntax) == 1 && syntax[0].Kind == parse.Star && syntax[0].Path == nil {
		syntax = nil
	}
	arguments := len(syntax)
	for _, order := range e.OrderBy {
		syntax = append(syntax, order.Expr)
	}
	if e.Filter != nil {
		syntax = append(syntax, e.Filter)
	}
	parts, err := bindAll(syntax)
	if err != nil {
		return nil, err
	}
	options := function.AggregateOptions{Distinct: e.Distinct}
	for i, order := range e.OrderBy {
		key := parts[arguments+i]
		if err := checkOrdered(key, order.Expr.Span); err != nil {
			return nil, err
		}
		direction := vector.Order{Descending: order.Descending, NullsFirst: order.NullsFirst}
		options.OrderBy = append(options.OrderBy, expr.SortKey{Value: key, Order: direction})
	}
	if e.Filter != nil {
		options.Filter = parts[len(parts)-1]
	}
	return function.Aggregate(e.Name, e.Span, parts[:arguments], options)
}
