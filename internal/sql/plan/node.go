package plan

import (
	"fmt"
	"slices"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/expr"
)

// Node is a step of a plan. It gives the columns that it makes and, unless it says otherwise, all those of its inputs.
type Node interface {
	// String describes the step alone, for EXPLAIN.
	fmt.Stringer
	inputs() []*Node
	// slots returns the places of the expressions that it evaluates.
	slots() []**expr.Expr
	made() []*expr.Expr
}

// Query is a plan with the columns of its result.
type Query struct {
	Root Node
	// Select has one of Root's columns for each of Columns.
	Select  []*expr.Expr
	Columns []types.Field
	// Subqueries are those that were run to plan the statement, in order.
	Subqueries []*Subquery
	// Notes are for the user.
	Notes []string
}

// Scans returns the scans of the plan, in the order of its description.
func (q *Query) Scans() []*Scan { return nodesOf[*Scan](q.Root) }

func nodesOf[T Node](root Node) (nodes []T) {
	walk(root, func(n Node) {
		if node, is := n.(T); is {
			nodes = append(nodes, node)
		}
	})
	return nodes
}

// Inputs returns the nodes that n reads.
func Inputs(n Node) (inputs []Node) {
	for _, input := range n.inputs() {
		inputs = append(inputs, *input)
	}
	return inputs
}

// Uses returns the columns that n's own expressions name.
func Uses(n Node) []int { return expr.ColumnsOf(expressionsOf(n)...) }

// walk calls visit for n and each node below it, parents first.
func walk(n Node, visit func(Node)) {
	visit(n)
	for _, input := range n.inputs() {
		walk(*input, visit)
	}
}

// rewriteInputs replaces each of n's inputs, and returns n.
func rewriteInputs(n Node, rewrite func(Node) Node) Node {
	for _, input := range n.inputs() {
		*input = rewrite(*input)
	}
	return n
}

func expressionsOf(n Node) (exprs []*expr.Expr) {
	for _, slot := range n.slots() {
		exprs = append(exprs, *slot)
	}
	return exprs
}

func slotsOf(lists ...[]*expr.Expr) (slots []**expr.Expr) {
	for _, list := range lists {
		for i := range list {
			slots = append(slots, &list[i])
		}
	}
	return slots
}

// columnSet holds the numbers of some columns.
type columnSet map[int]bool

func setOf(columns []*expr.Expr) columnSet {
	set := columnSet{}
	set.add(columns...)
	return set
}

// madeIn returns the columns that n and the nodes below it make.
func madeIn(n Node) columnSet {
	set := columnSet{}
	walk(n, func(part Node) { set.add(part.made()...) })
	return set
}

// add adds the columns that some expressions name.
func (s columnSet) add(exprs ...*expr.Expr) {
	for _, e := range exprs {
		e.Walk(func(part *expr.Expr) {
			if part.Op == expr.OpColumn {
				s[part.Column] = true
			}
		})
	}
}

func (s columnSet) has(e *expr.Expr) bool { return e.Op == expr.OpColumn && s[e.Column] }

func (s columnSet) lacks(e *expr.Expr) bool { return e.Op == expr.OpColumn && !s[e.Column] }

// covers reports whether e names no column outside s.
func (s columnSet) covers(e *expr.Expr) bool { return !e.Any(s.lacks) }

// avoids reports whether e names no column of s.
func (s columnSet) avoids(e *expr.Expr) bool { return !e.Any(s.has) }

// definitions gives, for some columns, an expression with the same value.
type definitions map[int]*expr.Expr

func define(columns, values []*expr.Expr) definitions {
	d := definitions{}
	for i, column := range columns {
		d[column.Column] = values[i]
	}
	return d
}

func (d definitions) in(e *expr.Expr) *expr.Expr {
	return e.Substitute(func(column *expr.Expr) *expr.Expr { return d[column.Column] })
}

func (d definitions) inAll(exprs []*expr.Expr) []*expr.Expr {
	replaced := slices.Clone(exprs)
	for i, e := range exprs {
		replaced[i] = d.in(e)
	}
	return replaced
}

// applyTo replaces the columns in n's own expressions.
func (d definitions) applyTo(n Node) {
	for _, slot := range n.slots() {
		*slot = d.in(*slot)
	}
}
