package plan

import "github.com/minisql/minisql/internal/sql/expr"

// What the parts of a plan take of the statement's budget, in bytes, with the copies that rules and
// operators make of them. bench/statements.py checks that these are enough.
const (
	bytesPerExpr         = 600
	bytesPerColumn       = 700 // of a table, or of a *
	bytesPerItem         = 150 // of a select list, beside its expression
	bytesPerPassedColumn = 300
	// bytesPerReadColumn is for a column's reader and its buffers, however few its values.
	bytesPerReadColumn = 8000
	bytesPerQuery      = 1000
	bytesPerScan       = 4000
	bytesPerElement    = 300 // of a long ARRAY
	// copiesOfText are made of a text on its way out: in a batch, in a gathered one, and as output.
	copiesOfText = 4
)

// takeCopiesInBranches counts the copies of a filter that go to the branches of each UNION in its input.
func (b binder) takeCopiesInBranches(input Node, condition *expr.Expr) error {
	if condition == nil || b.unions == 0 {
		return nil
	}
	copies := 0
	for _, union := range nodesOf[*Union](input) {
		copies += len(union.Branches)
	}
	return b.Budget.Take(copies * condition.Size() * bytesPerExpr)
}

// takeReaders counts the readers of the widest scan so far. Scans run in turn, and use the same buffers.
func (b binder) takeReaders(q *Query) error {
	before := b.widestScan
	for _, scan := range q.Scans() {
		b.widestScan = max(b.widestScan, len(scan.Columns))
	}
	return b.Budget.Take((b.widestScan - before) * bytesPerReadColumn)
}
