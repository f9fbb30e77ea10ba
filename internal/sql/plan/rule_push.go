package plan

import (
	"slices"

	"github.com/minisql/minisql/internal/sql/expr"
)

// pushFilters moves each term of a filter as far towards the scans as leaves the rows the same.
func pushFilters(n Node) Node { return push(n, nil) }

// push returns the rows of n that satisfy terms.
func push(n Node, terms []*expr.Expr) Node {
	terms = termsOf(terms...)
	switch n := n.(type) {
	case *Filter:
		return push(n.Input, slices.Concat(n.Terms, terms))
	case *Scan:
		n.terms = append(n.terms, terms...)
		return n
	case *Virtual:
		n.terms = append(n.terms, terms...)
		return filtered(n, terms)
	case *Join:
		return pushIntoJoin(n, terms)
	case *Union:
		for i, branch := range n.Branches {
			n.Branches[i] = push(branch, n.inBranch(i).inAll(terms))
		}
		return n
	}
	passed, kept := divideInOrder(terms, restaterOf(n))
	if unnest, isUnnest := n.(*Unnest); isUnnest {
		passed = append(passed, unnest.impliedOfInput(kept)...)
	}
	rewriteInputs(n, func(input Node) Node { return push(input, passed) })
	return filtered(n, kept)
}

// divideInOrder returns what restate makes of the terms that can move, and the others.
// One that can fail does not overtake one that stays, which may be its guard.
func divideInOrder(terms []*expr.Expr, restate func(*expr.Expr) *expr.Expr) (passed, kept []*expr.Expr) {
	for _, term := range terms {
		if restated := restate(term); restated != nil && (kept == nil || term.CannotFail()) {
			passed = append(passed, restated)
		} else {
			kept = append(kept, term)
		}
	}
	return passed, kept
}

// restaterOf returns a function that restates an expression on the rows of a node with one input as one
// on that input. It gives nil unless dropping rows by its value does the same in both places.
func restaterOf(n Node) func(*expr.Expr) *expr.Expr {
	switch n := n.(type) {
	case *Filter:
		return onlyIf(func(*expr.Expr) bool { return true })
	case *Sort:
		return onlyIf(func(*expr.Expr) bool { return n.Wanted == AllRows })
	case *Unnest, *Random:
		return onlyIf(setOf(n.made()).avoids)
	case *Window:
		return onlyIf(isAlikeWithin(n.PartitionBy))
	case *Compute:
		return func(e *expr.Expr) *expr.Expr { return inlined(e, define(n.Results, n.Exprs)) }
	case *Aggregate:
		isAlike := isAlikeWithin(n.keyResults())
		return func(e *expr.Expr) *expr.Expr {
			if len(n.Keys) == 0 || n.TotalSets != nil || !isAlike(e) {
				return nil
			}
			return inlined(e, define(n.keyResults(), n.Keys))
		}
	default:
		return onlyIf(func(*expr.Expr) bool { return false })
	}
}

func onlyIf(test func(*expr.Expr) bool) func(*expr.Expr) *expr.Expr {
	return func(e *expr.Expr) *expr.Expr {
		if !test(e) {
			return nil
		}
		return e
	}
}

// isAlikeWithin returns a test for whether an expression has one value in all the rows with the same keys.
func isAlikeWithin(keys []*expr.Expr) func(*expr.Expr) bool {
	set := setOf(keys)
	// The two zeros are one key, and so is an instant in all zones, but a function can tell them apart.
	mayDiffer := func(e *expr.Expr) bool { return e.Op == expr.OpColumn && e.Type.EqualsMayDiffer() }
	return func(e *expr.Expr) bool {
		isPlain := e.Op == expr.OpColumn || e.Op == expr.OpTest && e.Args[0].Op == expr.OpColumn
		return set.covers(e) && (isPlain || !e.Any(mayDiffer))
	}
}

// inlined returns e with some columns replaced, or nil if that makes it large: nesting could double it at each level.
func inlined(e *expr.Expr, d definitions) *expr.Expr {
	const mostAdded = 200
	added := 0
	e.Walk(func(part *expr.Expr) {
		if value := d[part.Column]; part.Op == expr.OpColumn && value != nil && value.Op != expr.OpColumn {
			added += value.Size() - 1
		}
	})
	if added > 0 && e.Size()+added > mostAdded {
		return nil
	}
	return d.in(e)
}
