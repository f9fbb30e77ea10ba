package plan

import (
	"slices"

	"github.com/minisql/minisql/internal/sql/expr"
)

// JoinKind is what a join makes of the pairs of rows that match.
type JoinKind uint8

// The kinds of join. A RIGHT JOIN is a LeftJoin with its sides swapped.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	FullJoin
	// MarkJoin gives Left's rows, in order, with one result: whether the row has a match.
	MarkJoin
	// GroupJoin gives Left's rows, in order, with a result for each of Aggregates over the row's pairs.
	GroupJoin
)

// Join pairs the rows that agree in all Keys and satisfy all Terms.
type Join struct {
	results
	Kind        JoinKind
	Left, Right Node
	Keys        []JoinKey
	Terms       []*expr.Expr
	Aggregates  []*expr.Expr
	// Searches spare a join without keys most of its pairs. One that satisfies Terms is found by at least one of them.
	Searches []JoinSearch

	// NullAware makes the mark that of an IN: NULL where a NULL could have been the match. It takes one key and no terms.
	NullAware bool
	// Only, if set, drops the rows with another mark.
	Only *bool
	// HoldsLeft keeps Left's rows in memory, not Right's. The other side streams past them.
	HoldsLeft bool
	// StreamedFirst runs the side that is not held first, for the sake of its keys.
	StreamedFirst bool
	// Name is what the statement has in its place, for messages.
	Name string

	keepsOrder bool    // of Left's rows, because no join was written
	share      float64 // of all pairs, how many are thought to match; 0 if that is not known yet
}

// JoinKey is two expressions of one type, each on its own side.
type JoinKey struct {
	Left, Right *expr.Expr
	// NullsMatch makes NULL equal to NULL, and NaN to NaN.
	NullsMatch bool
}

func (n *Join) inputs() []*Node { return []*Node{&n.Left, &n.Right} }

func (n *Join) slots() []**expr.Expr {
	slots := slotsOf(n.Terms, n.Aggregates)
	for i := range n.Keys {
		slots = append(slots, &n.Keys[i].Left, &n.Keys[i].Right)
	}
	for _, search := range n.Searches {
		slots = append(slots, slotsOf(search.Left, search.Right)...)
	}
	return slots
}

// RunsLeftFirst reports whether Left's keys are known before Right is opened. If not, it is the other way round.
func (n *Join) RunsLeftFirst() bool { return n.HoldsLeft != n.StreamedFirst }

func (n *Join) dropsUnmatchedLeft() bool { return n.Kind == InnerJoin || n.Only != nil && *n.Only }

func (n *Join) dropsUnmatchedRight() bool { return n.Kind != FullJoin }

// allKeys returns Keys and those that Terms hold. right is the columns of Right.
func (n *Join) allKeys(right columnSet) []JoinKey {
	keys := slices.Clone(n.Keys)
	for _, term := range n.Terms {
		if key, isKey := keyBetween(term, right); isKey {
			keys = append(keys, key)
		}
	}
	return keys
}

// equalityOf takes apart a = b, or a IS NOT DISTINCT FROM b.
func equalityOf(term *expr.Expr) (key JoinKey, isEquality bool) {
	if term.IsCall(expr.Not) && term.Args[0].IsCall(expr.IsDistinct) {
		term, key.NullsMatch = term.Args[0], true
	} else if !term.IsCall(expr.Equal) {
		return key, false
	}
	key.Left, key.Right = term.Args[0], term.Args[1]
	return key, true
}

// keyBetween takes apart an equality that has the columns in right on one side, and only others on the other.
func keyBetween(term *expr.Expr, right columnSet) (key JoinKey, isKey bool) {
	key, isKey = equalityOf(term)
	if !isKey {
		return key, false
	}
	if !right.avoids(key.Left) {
		key.Left, key.Right = key.Right, key.Left
	}
	return key, areOnOwnSides(key.Left, key.Right, right)
}

// areOnOwnSides reports whether each expression names a column of its side, and none of the other.
func areOnOwnSides(onLeft, onRight *expr.Expr, right columnSet) bool {
	return right.avoids(onLeft) && onLeft.Any(right.lacks) && right.covers(onRight) && onRight.Any(right.has)
}

func (k JoinKey) asTerm() *expr.Expr {
	if k.NullsMatch {
		return expr.Known(expr.Not, expr.Known(expr.IsDistinct, k.Left, k.Right))
	}
	return expr.Known(expr.Equal, k.Left, k.Right)
}
