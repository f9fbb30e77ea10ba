package plan

import (
	"slices"

	"github.com/minisql/minisql/internal/sql/expr"
)

// dropUnusedColumns leaves out what no later step names.
func dropUnusedColumns(q *Query) {
	q.Root = setOf(q.Select).dropUnused(q.Root)
}

// dropUnused takes s to be the columns that the nodes above n use, and adds those that n and its inputs do.
func (s columnSet) dropUnused(n Node) Node {
	switch n := n.(type) {
	case *Scan:
		s.trimScan(n)
	case *Compute:
		n.Exprs = usedOf(s, n.Results, n.Exprs)
		n.Results = usedOf(s, n.Results, n.Results)
		if n.Exprs == nil {
			return s.dropUnused(n.Input)
		}
	case *Window:
		n.Calls = usedOf(s, n.Results, n.Calls)
		n.Frames = usedOf(s, n.Results, n.Frames)
		n.Results = usedOf(s, n.Results, n.Results)
		if n.Calls == nil {
			return s.dropUnused(n.Input)
		}
	case *Aggregate:
		results := n.Results[len(n.Keys):]
		n.Aggregates = usedOf(s, results, n.Aggregates)
		n.Results = slices.Concat(n.keyResults(), usedOf(s, results, results))
	case *Union:
		for i, sources := range n.Sources {
			n.Sources[i] = usedOf(s, n.Results, sources)
		}
		n.Results = usedOf(s, n.Results, n.Results)
	}
	s.add(expressionsOf(n)...)
	return rewriteInputs(n, s.dropUnused)
}

// usedOf returns the items that stand at the positions of the used columns.
func usedOf[T any](used columnSet, columns []*expr.Expr, items []T) (kept []T) {
	for i, column := range columns {
		if used.has(column) {
			kept = append(kept, items[i])
		}
	}
	return kept
}

func (s columnSet) trimScan(n *Scan) {
	given := setOf(usedOf(s, n.Results, n.Results))
	s.add(n.terms...)
	n.Columns = usedOf(s, n.Results, n.Columns)
	n.Results = usedOf(s, n.Results, n.Results)
	for position, column := range n.Results {
		if given.has(column) {
			n.Outputs = append(n.Outputs, position)
		}
	}
}
