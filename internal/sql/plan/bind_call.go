package plan

import (
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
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
	case function.TakesLambda(e.Name):
		return b.lambdaCall(e)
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

// lambdaCall binds a function of an array and a lambda on its elements.
func (b binder) lambdaCall(e *parse.Expr) (*expr.Expr, error) {
	if len(e.Args) != 2 || e.Args[1].Kind != parse.Lambda || len(e.Args[1].Path) != 1 {
		return nil, fault.At(e.Span, fault.ErrInvalid, "%s takes an array and a lambda of one parameter, as in %[1]s(a, x -> …)", e.Name)
	}
	array, err := b.bind(e.Args[0])
	if err != nil {
		return nil, err
	}
	element, err := expr.ElementType(array, e.Name)
	if err != nil {
		return nil, err
	}
	lambda := e.Args[1]
	b.variables = append(slices.Clip(b.variables), types.Field{Name: lambda.Path[0].Text, Type: element})
	body, err := b.scalars(lambda.Args, "a lambda")
	if err != nil {
		return nil, err
	}
	return function.Call(e.Name, e.Span, array, expr.Lambda(lambda.Path[0].Text, body[0], lambda.Span))
}

func (b binder) variable(path parse.Path) (*expr.Expr, error) {
	for at, variable := range slices.Backward(b.variables) {
		if strings.EqualFold(variable.Name, path[0].Text) {
			return b.columns.fieldsOf(expr.Variable(len(b.variables)-1-at, variable.Name, variable.Type, path.Span()), path[1:])
		}
	}
	return nil, b.scope.unknown(path[0])
}
