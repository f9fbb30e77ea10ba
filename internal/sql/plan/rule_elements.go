package plan

import (
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/function"
)

// onElements restates an expression on the elements of one of n's collections as an array and the body of a lambda.
// It returns nil unless the expression names such an element, and no other of n's results.
func (n *Unnest) onElements(e *expr.Expr) (array, body *expr.Expr) {
	if e.Any(func(part *expr.Expr) bool { return part.Op == expr.OpLambda }) {
		return nil, nil
	}
	results := n.Results
	for _, collection := range n.Collections {
		own := results[:len(collection.Type.Unnested())]
		results = results[len(own):]
		sides := [][]*expr.Expr{own}
		arrays := []*expr.Expr{collection}
		if collection.Type.Kind == types.Map {
			sides = [][]*expr.Expr{own[:1], own[1:]}
			arrays = []*expr.Expr{function.Known("map_keys", collection), function.Known("map_values", collection)}
		}
		for i, side := range sides {
			body := inTermsOfElement(e, side, arrays[i], collection.Type.Kind == types.List)
			if expr.HasFreeVariable(body) && setOf(n.Results).avoids(body) {
				return arrays[i], body
			}
		}
	}
	return nil, nil
}

// inTermsOfElement replaces the columns that UNNEST makes of an array's element.
func inTermsOfElement(e *expr.Expr, columns []*expr.Expr, array *expr.Expr, spreadsFields bool) *expr.Expr {
	element := expr.Variable(0, "x", array.Type.Fields[0].Type, array.Span)
	values := []*expr.Expr{element}
	if spreadsFields && element.Type.Kind == types.Struct {
		values = nil
		for at := range element.Type.Fields {
			values = append(values, expr.FieldAt(element, at, array.Span))
		}
	}
	return define(columns, values).in(e)
}

// impliedOfInput returns what terms on n's results imply of its input: that some element passes.
func (n *Unnest) impliedOfInput(terms []*expr.Expr) (implied []*expr.Expr) {
	isResult := setOf(n.Results).has
	for _, term := range terms {
		// A row without an element may be kept beside NULLs.
		if !term.CannotFail() || !rejectsNulls(term, isResult) {
			continue
		}
		if array, body := n.onElements(term); array != nil {
			implied = append(implied, expr.AnyElement(array, body))
		}
	}
	return implied
}

// keyOfInput restates a join's key on n's input, perhaps as that of some element. It may return nil.
func (n *Unnest) keyOfInput(key *expr.Expr, nullsMatter bool) *expr.Expr {
	results := setOf(n.Results)
	if results.avoids(key) {
		return key
	}
	array, body := n.onElements(key)
	if array == nil || nullsMatter || !key.IsNullWith(results.has) {
		return nil
	}
	return expr.SomeElement(array, body)
}
