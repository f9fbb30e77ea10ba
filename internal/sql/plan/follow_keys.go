package plan

import (
	"slices"

	"github.com/minisql/minisql/internal/sql/expr"
)

// Indexes says which keys have an index.
type Indexes interface {
	// Serves reports whether an index can look up the values of an expression on a scan's columns.
	Serves(scan *Scan, operand *expr.Expr) bool
}

// FollowKeys decides which side of each join runs first, and gives each scan the routes by which keys will reach it.
func (q *Query) FollowKeys(indexes Indexes) {
	joins := nodesOf[*Join](q.Root)
	if joins == nil {
		return
	}
	scanOf := map[int]*Scan{}
	for _, scan := range q.Scans() {
		for _, column := range scan.Results {
			scanOf[column.Column] = scan
		}
	}
	served := map[*expr.Expr]bool{}
	isIndexed := func(e *expr.Expr) bool {
		if answer, known := served[e]; known {
			return answer
		}
		var scan *Scan
		if columns := expr.ColumnsOf(e); columns != nil {
			scan = scanOf[columns[0]]
		}
		served[e] = scan != nil && setOf(scan.Results).covers(e) && indexes.Serves(scan, scan.positions().byPosition(e))
		return served[e]
	}
	e := estimator{isIndexed: isIndexed, narrowed: map[*Scan]float64{}}
	// Parents come first, so a join knows which of its scans will have been narrowed from above.
	for _, join := range joins {
		e.followKeysOf(join)
	}
}

// arrival is a key of a join, as an expression on a scan below it.
type arrival struct {
	scan    *Scan
	key     int
	operand *expr.Expr
}

func (e estimator) followKeysOf(join *Join) {
	held, streamed := e.sizeOf(join.Right), e.sizeOf(join.Left)
	if join.HoldsLeft {
		held, streamed = streamed, held
	}
	// If the streamed side has many rows after all, it is run again. So it has to be clearly the smaller.
	const margin = 4
	first := held
	var arrivals []arrival
	if streamed.rows*margin < held.rows {
		arrivals = arrivalsIn(join, join.HoldsLeft)
	}
	if arrivals != nil {
		join.StreamedFirst, first = true, streamed
	} else {
		arrivals = arrivalsIn(join, !join.HoldsLeft)
	}
	for _, a := range arrivals {
		a.scan.Routes = append(a.scan.Routes, KeyRoute{join, a.key, a.scan.positions().byPosition(a.operand)})
		rows := max(1, a.scan.tableRows())
		share := first.rows / min(first.base, rows)
		if a.key != AllSearches && e.serves(a.operand) {
			share = min(share, first.rows*rowsPerKey/rows)
		}
		e.narrowed[a.scan] = min(share, e.narrowedShare(a.scan))
	}
}

// arrivalsIn returns the scans on one side of a join that the other side's keys can prune.
func arrivalsIn(join *Join, left bool) (arrivals []arrival) {
	if left && !join.dropsUnmatchedLeft() || !left && !join.dropsUnmatchedRight() {
		return nil
	}
	if side, operands := join.searchedSide(left); operands != nil {
		descend(side, expr.Tuple(operands...), true, func(scan *Scan, operand *expr.Expr) {
			arrivals = append(arrivals, arrival{scan, AllSearches, operand})
		})
	}
	for i, key := range join.Keys {
		side, operand := join.Right, key.Right
		if left {
			side, operand = join.Left, key.Left
		}
		descend(side, operand, key.NullsMatch || join.NullAware, func(scan *Scan, operand *expr.Expr) {
			arrivals = append(arrivals, arrival{scan, i, operand})
		})
	}
	return arrivals
}

// descend finds the scans that can drop rows by the value of a key without changing those rows of n that have another.
func descend(n Node, key *expr.Expr, nullsMatter bool, arrive func(*Scan, *expr.Expr)) {
	if key == nil || expr.ColumnsOf(key) == nil {
		return
	}
	switch n := n.(type) {
	case *Scan:
		arrive(n, key)
	case *Union:
		for i, branch := range n.Branches {
			descend(branch, n.inBranch(i).in(key), nullsMatter, arrive)
		}
	case *Join:
		for _, side := range sidesToNarrow(n, key, nullsMatter) {
			descend(side, key, nullsMatter, arrive)
		}
	case *Unnest:
		descend(n.Input, n.keyOfInput(key, nullsMatter), nullsMatter, arrive)
	default:
		for _, input := range Inputs(n) {
			descend(input, restaterOf(n)(key), nullsMatter, arrive)
		}
	}
}

func sidesToNarrow(n *Join, key *expr.Expr, nullsMatter bool) []Node {
	right := madeIn(n.Right)
	// Where a row is dropped, its partners are padded instead. That is harmless if their key is then a NULL that matches nothing.
	mayPad := !nullsMatter && key.IsNullWith(func(*expr.Expr) bool { return true })
	switch {
	case slices.ContainsFunc(n.Results, func(result *expr.Expr) bool { return key.Any(result.Equal) }):
		return nil
	case right.avoids(key) && (n.Kind != FullJoin || mayPad):
		return []Node{n.Left}
	case right.covers(key) && (n.Kind == InnerJoin || mayPad):
		return []Node{n.Right}
	default:
		return nil
	}
}
