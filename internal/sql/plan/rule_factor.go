package plan

import (
	"slices"

	"github.com/minisql/minisql/internal/sql/expr"
)

// factorOrs takes out of each OR the equalities of columns that all its branches have, so that they can be a join's keys.
func factorOrs(n Node) Node {
	switch n := n.(type) {
	case *Filter:
		n.Terms = allFactored(n.Terms)
	case *Join:
		n.Terms = allFactored(n.Terms)
	}
	return rewriteInputs(n, factorOrs)
}

func allFactored(terms []*expr.Expr) (parts []*expr.Expr) {
	for _, term := range terms {
		parts = append(parts, factored(term)...)
	}
	return parts
}

// factored returns terms whose AND is the given one.
func factored(term *expr.Expr) []*expr.Expr {
	if term.Op != expr.OpOr {
		return []*expr.Expr{term}
	}
	var common []*expr.Expr
	for _, candidate := range term.Args[0].Conjuncts() {
		lacksIt := func(branch *expr.Expr) bool {
			return !slices.ContainsFunc(branch.Conjuncts(), isSameEquality(candidate))
		}
		if _, isEquality := equalityOf(candidate); isEquality && candidate.CannotFail() && !slices.ContainsFunc(term.Args, lacksIt) {
			common = append(common, candidate)
		}
	}
	if common == nil {
		return []*expr.Expr{term}
	}
	branches := make([]*expr.Expr, len(term.Args))
	for i, branch := range term.Args {
		rest := slices.Clone(branch.Conjuncts())
		for _, equality := range common {
			rest = slices.DeleteFunc(rest, isSameEquality(equality))
		}
		if len(rest) == 0 {
			return common
		}
		branches[i] = expr.And(rest...)
	}
	return append(common, expr.Known(expr.OrName, branches...))
}

// isSameEquality returns a test for an equality, either way round.
func isSameEquality(equality *expr.Expr) func(*expr.Expr) bool {
	a, _ := equalityOf(equality)
	return func(term *expr.Expr) bool {
		b, isEquality := equalityOf(term)
		return isEquality && a.NullsMatch == b.NullsMatch &&
			(a.Left.Equal(b.Left) && a.Right.Equal(b.Right) || a.Left.Equal(b.Right) && a.Right.Equal(b.Left))
	}
}
