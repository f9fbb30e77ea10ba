package plan

import (
	"math"
	"slices"

	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
)

// AllRows is the number of rows that are wanted without a LIMIT.
const AllRows = math.MaxInt64

// unary is a node with one input.
type unary struct{ Input Node }

func (u *unary) inputs() []*Node { return []*Node{&u.Input} }

// results are the columns that a node makes.
type results struct{ Results []*expr.Expr }

func (r *results) made() []*expr.Expr { return r.Results }

// Values is rows that the statement spells out. A query without FROM reads one row without columns.
type Values struct {
	results
	Rows    []expr.Rows
	Columns []expr.ValuesColumn
}

func oneRow() *Values { return &Values{Rows: make([]expr.Rows, 1)} }

func (n *Values) inputs() []*Node { return nil }

func (n *Values) slots() (slots []**expr.Expr) {
	for _, rows := range n.Rows {
		slots = append(slots, slotsOf(rows.Exprs)...)
	}
	return slots
}

func (n *Values) rowCount() (count int) {
	for _, rows := range n.Rows {
		if rows.Constants.Count == 0 {
			count++
		} else {
			count += rows.Constants.Count / len(n.Columns)
		}
	}
	return count
}

// Filter keeps the rows that satisfy each of Terms. A term sees only the rows that those before it keep.
type Filter struct {
	unary
	results
	Terms []*expr.Expr
}

func filtered(input Node, terms []*expr.Expr) Node {
	if len(terms) == 0 {
		return input
	}
	return &Filter{unary: unary{input}, Terms: terms}
}

func (n *Filter) slots() []**expr.Expr { return slotsOf(n.Terms) }

// Compute adds a column for each of Exprs.
type Compute struct {
	unary
	results
	Exprs []*expr.Expr
}

func (n *Compute) slots() []**expr.Expr { return slotsOf(n.Exprs) }

// Aggregate gives only its results: one for each of Keys, and then for each of Aggregates.
type Aggregate struct {
	unary
	results
	Keys, Aggregates []*expr.Expr
	// Streams gives each key as it first appears, so that a Limit can stop it. There are then no aggregates.
	Streams bool
	// TotalSets are the grouping sets without keys, which give a row even if the input has none. The last key then numbers the sets.
	TotalSets []int
}

func (n *Aggregate) slots() []**expr.Expr { return slotsOf(n.Keys, n.Aggregates) }

func (n *Aggregate) keyResults() []*expr.Expr { return n.Results[:len(n.Keys)] }

// SortKey is a column to sort by.
type SortKey struct {
	Column                 *expr.Expr
	Descending, NullsFirst bool
}

func sortSlots(keys []SortKey) (slots []**expr.Expr) {
	for i := range keys {
		slots = append(slots, &keys[i].Column)
	}
	return slots
}

// Sort is a stable sort, of which only the first Wanted rows are read.
type Sort struct {
	unary
	results
	Keys   []SortKey
	Wanted int64
}

func (n *Sort) slots() []**expr.Expr { return sortSlots(n.Keys) }

// Limit keeps the rows from Offset up to End.
type Limit struct {
	unary
	results
	Offset, End int64
}

func (n *Limit) slots() []**expr.Expr { return nil }

// keepsFirstRow reports whether the first row, if there is one, passes.
func (n *Limit) keepsFirstRow() bool { return n.Offset == 0 && n.End > 0 }

// Window adds a column for each of Calls. Their arguments are plain columns, like PartitionBy.
type Window struct {
	unary
	results
	PartitionBy []*expr.Expr
	OrderBy     []SortKey
	Calls       []*expr.Expr
	Frames      []Frame
}

// Frame is the rows that a call of a Window sees.
type Frame struct {
	parse.Frame
	IgnoresNulls bool
	// Each Edge is set if its bound has a distance. It has the sort key and the bound's value, as columns of one type.
	FromEdge, ToEdge []*expr.Expr
}

func (n *Window) slots() []**expr.Expr {
	slots := slices.Concat(slotsOf(n.PartitionBy, n.Calls), sortSlots(n.OrderBy))
	for _, frame := range n.Frames {
		slots = append(slots, slotsOf(frame.FromEdge, frame.ToEdge)...)
	}
	return slots
}

// Random adds a column of random numbers. As an expression, a rule could copy it, and the copies would differ.
type Random struct {
	unary
	results
}

func (n *Random) slots() []**expr.Expr { return nil }

func (n *Random) String() string { return "Add random numbers" }

// Unnest repeats each row for the elements of its Collections. The last of its results numbers them.
type Unnest struct {
	unary
	results
	Collections []*expr.Expr
	// KeepsEmpty keeps a row without elements, beside NULLs.
	KeepsEmpty bool
}

func (n *Unnest) slots() []**expr.Expr { return slotsOf(n.Collections) }

// Union gives only its results, from each of Branches in turn.
type Union struct {
	results
	Branches []Node
	// Sources has, for each branch, its column for each result.
	Sources [][]*expr.Expr
}

func (n *Union) inputs() (inputs []*Node) {
	for i := range n.Branches {
		inputs = append(inputs, &n.Branches[i])
	}
	return inputs
}

func (n *Union) slots() []**expr.Expr { return slotsOf(n.Sources...) }

// inBranch restates expressions on the results as ones on a branch.
func (n *Union) inBranch(branch int) definitions { return define(n.Results, n.Sources[branch]) }
