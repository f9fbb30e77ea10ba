package plan

import (
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/function"
	"github.com/minisql/minisql/internal/sql/parse"
)

// The evaluator knows only lambdas of one parameter, on the elements of an array.
// Several parameters are the fields of a row, and a map is the array of its entries.

// lambdaParameters are those of one lambda, with the type of its element.
type lambdaParameters struct {
	names   parse.Path
	element *types.Type
}

// lambdaShapeOf returns how many parameters each argument of a function has, and an example. 0 is no lambda.
func lambdaShapeOf(function string) (shape []int, example string) {
	switch function {
	case "reduce":
		return []int{0, 0, 2, 1}, "(a, 0, (sum, x) -> …, sum -> …)"
	case "zip_with":
		return []int{0, 0, 2}, "(a, b, (x, y) -> …)"
	case "map_filter", "transform_keys", "transform_values":
		return []int{0, 2}, "(m, (key, value) -> …)"
	default:
		return []int{0, 1}, "(a, x -> …)"
	}
}

func (b binder) lambdaCall(e *parse.Expr) (*expr.Expr, error) {
	shape, example := lambdaShapeOf(e.Name)
	fits := func(arg *parse.Expr, parameters int) bool {
		return (arg.Kind == parse.Lambda) == (parameters > 0) && (parameters == 0 || len(arg.Path) == parameters)
	}
	if !slices.EqualFunc(e.Args, shape, fits) {
		return nil, fault.At(e.Span, fault.ErrInvalid, "%s takes a lambda, as in %[1]s%s", e.Name, example)
	}
	first := slices.IndexFunc(shape, func(parameters int) bool { return parameters > 0 })
	values, err := b.bindAll(e.Args[:first])
	if err != nil {
		return nil, err
	}
	switch e.Name {
	case "reduce":
		return b.reduce(e, values[0], values[1])
	case "zip_with":
		pairs, err := function.Call("zip", e.Span, values...)
		if err != nil {
			return nil, err
		}
		return b.each(expr.Transform, pairs, e.Args[first], e.Span)
	case "map_filter", "transform_keys", "transform_values":
		return b.eachEntry(e, values[0])
	default:
		return b.each(e.Name, values[0], e.Args[first], e.Span)
	}
}

// each binds a function of an array and a lambda on its elements.
func (b binder) each(name string, array *expr.Expr, lambda *parse.Expr, span fault.Span) (*expr.Expr, error) {
	element, err := expr.ElementType(array, name)
	if err != nil {
		return nil, err
	}
	body, err := b.bodyOf(lambda, element)
	if err != nil {
		return nil, err
	}
	return function.Call(name, span, array, lambdaWith(lambda, body))
}

func (b binder) bodyOf(lambda *parse.Expr, element *types.Type) (*expr.Expr, error) {
	b.variables = append(slices.Clip(b.variables), lambdaParameters{lambda.Path, element})
	body, err := b.scalars(lambda.Args, "a lambda")
	if err != nil {
		return nil, err
	}
	return body[0], nil
}

func lambdaWith(lambda *parse.Expr, body *expr.Expr) *expr.Expr {
	return expr.Lambda(strings.Join(lambda.Path.Texts(), "_"), body, lambda.Span)
}

func (b binder) eachEntry(e *parse.Expr, entries *expr.Expr) (*expr.Expr, error) {
	if entries.Type.Kind != types.Map {
		return nil, fault.At(entries.Span, fault.ErrInvalid, "%s needs a map, not %s", e.Name, entries.Type)
	}
	entries, lambda := function.Known("map_entries", entries), e.Args[1]
	entry := expr.Variable(0, strings.Join(lambda.Path.Texts(), "_"), entries.Type.Fields[0].Type, lambda.Span)
	body, err := b.bodyOf(lambda, entry.Type)
	if err != nil {
		return nil, err
	}
	name := expr.Transform
	switch fields := expr.FieldsOf(entry); e.Name {
	case "transform_keys":
		body = expr.Known(expr.RowName, body, fields[1])
	case "transform_values":
		body = expr.Known(expr.RowName, fields[0], body)
	default:
		name = expr.Filter
	}
	entries, err = function.Call(name, e.Span, entries, lambdaWith(lambda, body))
	if err != nil {
		return nil, err
	}
	return function.Call("map_from_entries", e.Span, entries)
}

// reduce widens the state until it holds what the lambda makes of it.
func (b binder) reduce(e *parse.Expr, array, start *expr.Expr) (*expr.Expr, error) {
	element, err := expr.ElementType(array, e.Name)
	if err != nil {
		return nil, err
	}
	const mostWidenings = 3
	state, step := start.Type.WithoutKey(), e.Args[2]
	for range mostWidenings + 1 {
		body, err := b.bodyOf(step, types.RowOf(state, element))
		if err != nil {
			return nil, err
		}
		wider := types.Common(state, body.Type)
		if wider == nil {
			return nil, fault.At(step.Span, fault.ErrInvalid, "the state of reduce is %s, but this lambda gives %s", state, body.Type)
		}
		if wider.Kind == types.Decimal {
			wider = types.DecimalOf(types.MaxPrecision, wider.Scale)
		}
		if wider.Equal(state) {
			last := expr.Reduction(expr.Promote(array, types.ListOf(element)), expr.Promote(start, state), lambdaWith(step, expr.Promote(body, state)), e.Span)
			results, err := b.each(expr.Transform, last, e.Args[3], e.Span)
			if err != nil {
				return nil, err
			}
			return function.Known("element_at", results, wholeNumber(1)), nil
		}
		state = wider
	}
	return nil, fault.At(step.Span, fault.ErrInvalid, "the state of reduce gets a wider type with each step; CAST what the lambda gives")
}

func (b binder) variable(path parse.Path) (*expr.Expr, error) {
	for at, lambda := range slices.Backward(b.variables) {
		position := placeAmong(lambda.names, path[0].Text) - 1
		if position < 0 {
			continue
		}
		value := expr.Variable(len(b.variables)-1-at, strings.Join(lambda.names.Texts(), "_"), lambda.element, path.Span())
		if len(lambda.names) > 1 {
			value = expr.FieldAt(value, position, path.Span())
		}
		return b.columns.fieldsOf(value, path[1:])
	}
	return nil, b.scope.unknown(path[0])
}
