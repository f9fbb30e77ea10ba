package scan

import (
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/plan"
	"github.com/minisql/minisql/internal/table"
)

// Keys says that a join needs only the rows of a scan in which Operand has one of the values in List.
type Keys struct {
	// Operand is an expression over the scan's columns, of the list's type.
	Operand *expr.Expr
	List    *KeyList
	// NullsMatch says that NULL equals NULL, and NaN equals NaN.
	NullsMatch bool
	// NullAware says that the scan is the subquery of a NOT IN. Its NULLs then matter,
	// and so does any row at all if the list has a NULL.
	NullAware bool

	shown *expr.Expr // in place of Operand, if set
}

// ruleOutAll reports whether no row can matter.
func (k Keys) ruleOutAll() bool {
	return k.List.isEmpty || !k.List.hasValues() && !k.nullsMatter() && k.whyUseless() == ""
}

func (k Keys) nullsMatter() bool { return k.NullAware || k.NullsMatch && k.List.hasNull }

// whyUseless says why any row may matter, or returns "".
func (k Keys) whyUseless() string {
	switch {
	case k.List.test == nil && k.List.summary != "":
		return k.List.summary
	case k.List.test == nil:
		return "they are of type " + k.Operand.Type.Kind.String()
	case k.NullAware && k.List.hasNull:
		return "one is NULL"
	case k.NullsMatch && k.List.hasNaN:
		return "one is NaN"
	default:
		return ""
	}
}

func (k Keys) String() string {
	list := k.List
	var what string
	switch {
	case k.ruleOutAll():
		return "none"
	case k.whyUseless() != "":
		return "not used: " + k.whyUseless()
	case list.summary != "":
		what = list.summary
	case list.isRange:
		what = "too many to list, so " + list.testOf(k.Operand).String()
	default:
		what = fault.Counted(len(list.test.Values), "value")
	}
	if k.nullsMatter() {
		what += ", and NULL"
	}
	return what
}

func (l *KeyList) testOf(operand *expr.Expr) *expr.Expr {
	if array, body := operand.AsSomeElement(); array != nil {
		return expr.AnyElement(array, l.testOf(body))
	}
	return l.test.Substitute(func(*expr.Expr) *expr.Expr { return operand })
}

// keyTest is useful Keys, in the forms that the steps of pruning take.
type keyTest struct {
	Keys
	// condition is true of every row that matters, and isAmong of those that are not NULL.
	condition, isAmong *expr.Expr
	// isAnswered says that an index has answered isAmong.
	isAnswered bool
	// forNulls is set only if NULLs matter.
	forNulls *prune.Predicate
}

func newKeyTest(k Keys) *keyTest {
	t := &keyTest{Keys: k, isAmong: k.List.testOf(k.Operand)}
	t.condition = t.isAmong
	if k.nullsMatter() {
		isNull := expr.Known(expr.IsNull, k.Operand)
		t.forNulls = plan.Prunable(isNull)
		t.condition = expr.Known(expr.OrName, t.isAmong, isNull)
	}
	return t
}

// conditionFor spares a batch without NULLs the OR, which costs as much as reading the column.
func (t *keyTest) conditionFor(b *vector.Batch) *expr.Expr {
	column := t.Operand.Operand()
	if column.Op == expr.OpColumn && len(b.Columns[column.Column].Nulls) == 0 {
		return t.isAmong
	}
	return t.condition
}

// allColumns reports whether each column that the operand names passes a test.
func (t *keyTest) allColumns(node *plan.Scan, passes func(c plan.Column) bool) bool {
	for _, column := range expr.ColumnsOf(t.Operand) {
		if !passes(node.Columns[column]) {
			return false
		}
	}
	return true
}

// keepsPartitions needs an operand of partition keys. If that fails anywhere, all are kept, and the error is left to the join.
func (t *keyTest) keepsPartitions(node *plan.Scan, partitions []*table.Partition) []bool {
	keep := slices.Repeat([]bool{true}, len(partitions))
	var givenByFolders []*table.Partition
	var positions []int
	for i, partition := range partitions {
		isGiven := func(c plan.Column) bool { return !c.Varies() || !partition.Lacks(c.Position) }
		if t.allColumns(node, isGiven) {
			givenByFolders = append(givenByFolders, partition)
			positions = append(positions, i)
		}
	}
	matches, err := node.MatchingPartitions(t.condition, givenByFolders)
	if err != nil {
		return keep
	}
	for i, position := range positions {
		keep[position] = matches[i]
	}
	return keep
}

// filtersRows reports whether the scan should test rows itself, so as to fetch the other columns only for matches.
func (t *keyTest) filtersRows(node *plan.Scan) bool {
	if t.List.isRange || !t.Operand.CannotFail() {
		return false
	}
	isConstant := func(c plan.Column) bool { return !c.Varies() }
	readsSafely := func(c plan.Column) bool { return !mayOverflow(node, c) }
	return !t.allColumns(node, isConstant) && t.allColumns(node, readsSafely)
}

// mayOverflow reports whether reading a column can fail on a value, in a row that the filter would have dropped.
func mayOverflow(node *plan.Scan, c plan.Column) bool {
	if !c.Declared && c.Type.Kind != types.Decimal && c.Type.Layout() != types.Nested {
		return false
	}
	return slices.ContainsFunc(node.Table.Files, func(f *table.File) bool {
		stored := c.StoredIn(node.Schema, f)
		if stored != nil && c.Declared {
			return c.FitOf(stored) != types.Widened
		}
		return stored != nil && !stored.Type.Equal(c.Type)
	})
}
