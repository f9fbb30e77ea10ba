package plan

import (
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
)

// reducer weakens a condition of type C to an R that is true wherever the condition is. A nil R is always true.
// Partitions, indexes, statistics and the sides of a join each get what they can use of a filter this way.
type reducer[C, R any] struct {
	// split returns the terms of an AND, an OR or a NOT with that name, or else "".
	split func(C) (connective string, terms []C)
	// leaf reduces any other condition or, if negated, its negation.
	leaf func(c C, negated bool) *R
	// join returns the AND or the OR of some terms.
	join func(connective string, terms []*R) *R
}

func (r reducer[C, R]) reduce(c C, negated bool) *R {
	connective, terms := r.split(c)
	switch {
	case connective == "":
		return r.leaf(c, negated)
	case connective == expr.Not:
		return r.reduce(terms[0], !negated)
	case negated && connective == expr.AndName:
		connective = expr.OrName
	case negated:
		connective = expr.AndName
	}
	var reduced []*R
	for _, term := range terms {
		weaker := r.reduce(term, negated)
		if weaker != nil {
			reduced = append(reduced, weaker)
		} else if connective == expr.OrName {
			return nil
		}
	}
	if reduced == nil {
		return nil
	}
	return r.join(connective, reduced)
}

func splitExpr(e *expr.Expr) (string, []*expr.Expr) {
	if e.Op == expr.OpAnd || e.Op == expr.OpOr || e.IsCall(expr.Not) {
		return e.Name, e.Args
	}
	return "", nil
}

func splitSyntax(e *parse.Expr) (string, []*parse.Expr) {
	if e.Kind == parse.Call && (e.Name == expr.AndName || e.Name == expr.OrName || e.Name == expr.Not && len(e.Args) == 1) {
		return e.Name, e.Args
	}
	return "", nil
}

func joinExprs(connective string, terms []*expr.Expr) *expr.Expr {
	return expr.Known(connective, terms...)
}

func negatedIf(negated bool, e *expr.Expr) *expr.Expr {
	if negated {
		return expr.Known(expr.Not, e)
	}
	return e
}

// implied returns what a condition implies in those of its tests that are usable, or nil.
func implied(condition *expr.Expr, usable func(test *expr.Expr, negated bool) bool) *expr.Expr {
	leaf := func(test *expr.Expr, negated bool) *expr.Expr {
		if !usable(test, negated) {
			return nil
		}
		return negatedIf(negated, test)
	}
	return reducer[*expr.Expr, expr.Expr]{splitExpr, leaf, joinExprs}.reduce(condition, false)
}

// rejectsNulls reports whether a condition cannot be true where the columns that isNull picks are NULL.
func rejectsNulls(condition *expr.Expr, isNull func(column *expr.Expr) bool) bool {
	return nil != implied(condition, func(test *expr.Expr, negated bool) bool {
		if negated && test.IsCall(expr.IsNull) {
			test = test.Args[0]
		}
		return test.IsNullWith(isNull)
	})
}
