package plan

import (
	"slices"

	"github.com/minisql/minisql/internal/sql/expr"
)

// pushIntoJoin returns the rows of a join that satisfy terms.
func pushIntoJoin(n *Join, terms []*expr.Expr) Node {
	narrowKind(n, terms)
	rightColumns := madeIn(n.Right)
	rightColumns.add(n.Results...)
	isLeft, isRight := rightColumns.avoids, rightColumns.covers
	var left, right, kept []*expr.Expr
	switch n.Kind {
	case InnerJoin:
		left, n.Terms = takeSide(slices.Concat(termsOf(n.Terms...), terms), isLeft)
		right, n.Terms = takeSide(n.Terms, isRight)
	case FullJoin:
		kept = terms
	default:
		left, kept = divideInOrder(terms, onlyIf(func(term *expr.Expr) bool { return isLeft(term) && (n.Only == nil || term.CannotFail()) }))
		left = append(left, impliedOn(kept, isLeft)...)
		right, n.Terms = takeSide(termsOf(n.Terms...), isRight)
		kept = decideMark(n, kept)
	}
	if n.dropsUnmatchedRight() && !n.NullAware {
		right = withCopies(right, left, n.allKeys(rightColumns), false)
	}
	if n.Kind == InnerJoin {
		left = withCopies(left, right, n.allKeys(rightColumns), true)
	}
	n.Left = push(n.Left, left)
	n.Right = push(n.Right, right)
	return filtered(n, kept)
}

// narrowKind stops an outer join from padding rows that terms would drop.
func narrowKind(n *Join, terms []*expr.Expr) {
	rejectsPadding := func(side Node) bool {
		isNull := madeIn(side).has
		return slices.ContainsFunc(terms, func(term *expr.Expr) bool { return rejectsNulls(term, isNull) })
	}
	switch {
	case n.Kind == FullJoin && rejectsPadding(n.Left):
		n.Kind = LeftJoin
	case n.Kind == FullJoin && rejectsPadding(n.Right):
		n.Kind, n.Left, n.Right = LeftJoin, n.Right, n.Left
	}
	if n.Kind == LeftJoin && !n.keepsOrder && rejectsPadding(n.Right) {
		n.Kind = InnerJoin
	}
}

// takeSide returns the terms that name only one side, with what the others imply about it, and those others.
func takeSide(terms []*expr.Expr, isOnSide func(*expr.Expr) bool) (side, others []*expr.Expr) {
	for _, term := range terms {
		if isOnSide(term) {
			side = append(side, term)
		} else {
			others = append(others, term)
		}
	}
	return append(side, impliedOn(others, isOnSide)...), others
}

// impliedOn returns what the ORs among terms imply about one side.
func impliedOn(terms []*expr.Expr, isOnSide func(*expr.Expr) bool) (weaker []*expr.Expr) {
	usable := func(test *expr.Expr, _ bool) bool { return isOnSide(test) && test.CannotFail() }
	for _, term := range terms {
		if e := implied(term, usable); e != nil && term.Op == expr.OpOr {
			weaker = append(weaker, expr.MergeEqualities(e))
		}
	}
	return weaker
}

// decideMark makes a join drop the rows that a term on its mark would, and returns the other terms.
func decideMark(n *Join, terms []*expr.Expr) []*expr.Expr {
	if n.Kind != MarkJoin || n.Only != nil {
		return terms
	}
	for i, term := range terms {
		wanted := true
		if term.IsCall(expr.Not) {
			term, wanted = term.Args[0], false
		}
		if term.Equal(n.Results[0]) {
			n.Only = &wanted
			n.NullAware = n.NullAware && !wanted
			return slices.Delete(terms, i, i+1)
		}
	}
	return terms
}

// withCopies adds to the terms of one side the other side's tests of a key against constants.
func withCopies(terms, others []*expr.Expr, keys []JoinKey, toLeft bool) []*expr.Expr {
	var finder exprFinder
	for _, key := range keys {
		from, to := key.Left, key.Right
		if toLeft {
			from, to = to, from
		}
		if to.Op != expr.OpColumn || !to.Type.Equal(from.Type) {
			continue
		}
		for _, test := range others {
			if test.Op != expr.OpTest || !test.Args[0].Equal(from) {
				continue
			}
			copied := *test
			copied.Args = []*expr.Expr{to}
			if finder.find(terms, &copied) < 0 {
				terms = append(terms, &copied)
			}
		}
	}
	return terms
}
