package plan

import (
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/expr"
)

// JoinSearch finds the pairs that may satisfy a part of a join's condition: some equalities, or the test of a pattern.
type JoinSearch struct {
	// Left and Right are the keys on each side or, with a Pattern, a text on one and its pattern on the other.
	Left, Right []*expr.Expr
	// NullsMatch has an entry for each key, or for the text.
	NullsMatch    []bool
	Pattern       expr.PatternKind
	isPatternLeft bool
}

// AllSearches is the Key of a route for all of a join's searches. Its Operand is a tuple of their expressions on the streamed side.
const AllSearches = -1

// HasPatternOn reports whether it is a search with a pattern, which is on the given side.
func (s JoinSearch) HasPatternOn(left bool) bool {
	return s.Pattern != expr.NoPattern && s.isPatternLeft == left
}

// searchesOfAll returns searches that find every pair that satisfies all terms, or nil. right is the columns of that side.
func searchesOfAll(terms []*expr.Expr, right columnSet) []JoinSearch {
	var byKeys JoinSearch
	for _, term := range terms {
		if key, isKey := keyBetween(term, right); isKey {
			byKeys.add(key)
		}
	}
	if byKeys.Left != nil {
		return []JoinSearch{byKeys}
	}
	var best []JoinSearch
	for _, term := range terms {
		its := searchesOf(term, right)
		if its != nil && (best == nil || hasPattern(best) && !hasPattern(its)) {
			best = its
		}
	}
	return best
}

func hasPattern(searches []JoinSearch) bool {
	return slices.ContainsFunc(searches, func(s JoinSearch) bool { return s.Pattern != expr.NoPattern })
}

func (s *JoinSearch) add(key JoinKey) {
	s.Left = append(s.Left, key.Left)
	s.Right = append(s.Right, key.Right)
	s.NullsMatch = append(s.NullsMatch, key.NullsMatch)
}

// searchesOf takes an OR or the test of a pattern.
func searchesOf(term *expr.Expr, right columnSet) (searches []JoinSearch) {
	if term.Op != expr.OpOr {
		return searchOfPattern(term, right)
	}
	isWorthIt := false
	for _, branch := range term.Args {
		its := searchesOfAll(branch.Conjuncts(), right)
		isWorthIt = isWorthIt || its != nil
		if its == nil {
			its = searchOfOneSide(branch, right)
		}
		if its == nil {
			return nil
		}
		searches = append(searches, its...)
	}
	if !isWorthIt {
		return nil
	}
	return searches
}

func searchOfPattern(term *expr.Expr, right columnSet) []JoinSearch {
	kind, text, pattern := term.AsPatternTest()
	if kind == expr.NoPattern {
		return nil
	}
	search := JoinSearch{Left: []*expr.Expr{text}, Right: pattern, NullsMatch: []bool{false}, Pattern: kind}
	if !right.avoids(text) {
		search.Left, search.Right, search.isPatternLeft = search.Right, search.Left, true
	}
	onLeft, onRight := expr.Tuple(search.Left...), expr.Tuple(search.Right...)
	if !areOnOwnSides(onLeft, onRight, right) {
		return nil
	}
	// The plan rewrites them in place, and they are the term's own.
	search.Left, search.Right = slices.Clone(search.Left), slices.Clone(search.Right)
	return []JoinSearch{search}
}

// searchOfOneSide takes a branch such as k.v IS NULL for a key that must equal TRUE.
func searchOfOneSide(branch *expr.Expr, right columnSet) []JoinSearch {
	isTrue := expr.Constant(branch.Type, types.Value{Int: 1}, branch.Span)
	var search JoinSearch
	switch {
	case right.avoids(branch):
		search.add(JoinKey{Left: branch, Right: isTrue})
	case right.covers(branch):
		search.add(JoinKey{Left: isTrue, Right: branch})
	default:
		return nil
	}
	return []JoinSearch{search}
}

// searchedSide returns one side of a join with the expressions of its searches there, if the other side's values can narrow those.
func (n *Join) searchedSide(left bool) (side Node, operands []*expr.Expr) {
	if left == n.HoldsLeft || slices.ContainsFunc(n.Searches, func(s JoinSearch) bool { return s.HasPatternOn(left) }) {
		return nil, nil
	}
	side = n.Right
	if left {
		side = n.Left
	}
	for _, search := range n.Searches {
		own := search.Right
		if left {
			own = search.Left
		}
		operands = append(operands, own...)
	}
	return side, operands
}

func describeSearches(searches []JoinSearch) string {
	var parts []string
	for _, s := range searches {
		switch {
		case s.Pattern == expr.NoPattern:
			parts = append(parts, "a hash probe of "+listOf(s.Left)+" = "+listOf(s.Right))
		case s.isPatternLeft:
			parts = append(parts, "one pass over "+listOf(s.Right)+" for every "+s.Left[0].String())
		default:
			parts = append(parts, "one pass over "+listOf(s.Left)+" for every "+s.Right[0].String())
		}
	}
	return strings.Join(parts, ", and ")
}
