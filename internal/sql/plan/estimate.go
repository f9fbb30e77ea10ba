package plan

import (
	"math"
	"slices"

	"github.com/minisql/minisql/internal/sql/expr"
)

// Sizes are rough: they come from the row counts of stripes and from the forms of conditions.
// They only have to tell a small side from a large one.

// The shares of rows that a test is thought to keep.
const (
	shareOfEquality  = 0.05
	shareOfPattern   = 0.2
	shareOfOtherTest = 1.0 / 3
)

// rowsPerKey is how many rows a key of an index is thought to have.
const rowsPerKey = 8

// size is about how many rows a node gives.
type size struct {
	rows float64
	// base is the rows of its largest table before any filter, which bounds the number of its keys.
	// It is infinite for a list that the statement spells out, whose keys are a few of some other table's.
	base float64
}

// estimator works out sizes. Its zero value knows nothing of indexes.
type estimator struct {
	// isIndexed reports whether an expression is the key of an index.
	isIndexed func(*expr.Expr) bool
	// narrowed has the share of its rows that the keys of a join leave to a scan.
	narrowed map[*Scan]float64
}

func roughSize(n Node) size { return estimator{}.sizeOf(n) }

func (e estimator) sizeOf(n Node) size {
	switch n := n.(type) {
	case *Scan:
		all := max(1, n.tableRows())
		return size{all * e.shareOfAll(n.terms, all) * e.narrowedShare(n), all}
	case *Values:
		return size{float64(n.rowCount()), math.Inf(1)}
	case *Virtual:
		return size{float64(n.Table.Rows), math.Inf(1)}
	case *Join:
		return e.sizeOfJoin(n)
	case *Union:
		var total size
		for _, branch := range n.Branches {
			s := e.sizeOf(branch)
			total = size{total.rows + s.rows, total.base + s.base}
		}
		return total
	}
	s := e.sizeOf(*n.inputs()[0])
	switch n := n.(type) {
	case *Filter:
		s.rows *= estimator{}.shareOfAll(n.Terms, s.rows)
	case *Limit:
		s.rows = min(s.rows, float64(n.End-n.Offset))
	case *Unnest:
		const elements = 4
		s.rows *= elements
	case *Aggregate:
		const rowsPerGroup = 4
		s.rows = max(1, s.rows/rowsPerGroup)
		if len(n.Keys) == 0 {
			s = size{1, math.Inf(1)}
		}
	}
	return s
}

func (e estimator) narrowedShare(n *Scan) float64 {
	if share, isNarrowed := e.narrowed[n]; isNarrowed {
		return share
	}
	return 1
}

func (e estimator) serves(operand *expr.Expr) bool { return e.isIndexed != nil && e.isIndexed(operand) }

func (e estimator) shareOfAll(terms []*expr.Expr, rows float64) float64 {
	share := 1.0
	for _, term := range terms {
		share *= e.shareOf(term, rows)
	}
	return max(share, 1/max(1, rows))
}

// shareOf returns the share of some rows that satisfy a condition.
func (e estimator) shareOf(condition *expr.Expr, rows float64) float64 {
	switch {
	case condition.Op == expr.OpAnd:
		return e.shareOfAll(condition.Args, rows)
	case condition.Op == expr.OpOr:
		share := 0.0
		for _, branch := range condition.Args {
			share += (1 - share) * e.shareOf(branch, rows)
		}
		return share
	case condition.IsCall(expr.Not):
		return 1 - e.shareOf(condition.Args[0], rows)
	case condition.Name == "<>":
		return 1 - shareOfEquality
	case condition.IsCall(expr.IsNull):
		return shareOfEquality
	case condition.Op != expr.OpTest:
		return shareOfOtherTest
	case condition.Name == expr.Equal || condition.Name == expr.InName:
		// The longer a list, the more likely it is one of keys.
		const most = 3 * shareOfEquality
		keys := float64(len(condition.Values))
		if e.serves(condition.Args[0]) {
			return min(shareOfEquality, keys*rowsPerKey/rows)
		}
		return min(most, keys*shareOfEquality)
	case condition.Name == "like" || condition.Name == "regexp_like" || condition.Name == expr.HasTokenName:
		return shareOfPattern
	default:
		return shareOfOtherTest
	}
}

// keyShare returns the share of all pairs that agree in a key with so many values. With 0 there is no key.
func keyShare(left, right size, values float64) float64 {
	if math.IsInf(values, 1) {
		values = max(left.rows, right.rows)
	}
	return 1 / max(1, values)
}

func pairedSize(left, right size, share float64) size {
	// Without a bound, a thousand cross joins would overflow.
	const mostRows = 1e100
	base := max(left.base, right.base)
	if math.IsInf(base, 1) {
		base = min(left.base, right.base)
	}
	return size{min(mostRows, max(1, left.rows*right.rows*share)), base}
}

func (e estimator) sizeOfJoin(n *Join) size {
	left := e.sizeOf(n.Left)
	if n.Kind == GroupJoin || n.Kind == MarkJoin && !n.dropsUnmatchedLeft() {
		return left
	}
	right := e.sizeOf(n.Right)
	share := n.share
	if share == 0 {
		share = keyShare(left, right, 0)
		isEquality := func(term *expr.Expr) bool {
			_, is := equalityOf(term)
			return is
		}
		if len(n.Keys) > 0 || slices.ContainsFunc(n.Terms, isEquality) || searchesOfAll(n.Terms, madeIn(n.Right)) != nil {
			share = keyShare(left, right, min(left.base, right.base))
		}
	}
	paired := pairedSize(left, right, share)
	for _, key := range n.Keys {
		if e.serves(key.Left) {
			paired.rows = min(paired.rows, right.rows*rowsPerKey)
		}
		if e.serves(key.Right) {
			paired.rows = min(paired.rows, left.rows*rowsPerKey)
		}
	}
	switch n.Kind {
	case MarkJoin:
		return size{min(paired.rows, left.rows), left.base}
	case LeftJoin:
		paired.rows = max(paired.rows, left.rows)
	case FullJoin:
		paired.rows = max(paired.rows, left.rows, right.rows)
	}
	return paired
}
