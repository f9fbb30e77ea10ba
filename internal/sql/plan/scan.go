package plan

import (
	"slices"

	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/table"
)

// Scan reads a table. The expressions in its exported fields name Columns by position.
type Scan struct {
	// Results has the number of each of Columns in the statement.
	results
	Table   *table.Table
	Schema  *table.Schema
	Columns []Column
	Filter  *expr.Expr
	Prune   *prune.Predicate
	// Outputs are the positions of the columns that it gives.
	Outputs []int
	// Wanted is how many of its rows, from the first, can matter.
	Wanted int64
	Routes []KeyRoute

	terms []*expr.Expr // Filter, while the plan is being rewritten
	rows  *float64     // in the table, once counted
}

// KeyRoute says that only the rows matter whose Operand is among the values of a join's key.
type KeyRoute struct {
	Join    *Join
	Key     int
	Operand *expr.Expr
}

func (n *Scan) inputs() []*Node { return nil }

// Its terms name only its own columns, which no other node has to give.
func (n *Scan) slots() []**expr.Expr { return nil }

// positions restates expressions on the statement's columns as ones on the scan's own.
func (n *Scan) positions() definitions {
	d := definitions{}
	for position, column := range n.Results {
		d[column.Column] = expr.Column(position, n.Columns[position].Name, column.Type, column.Span)
	}
	return d
}

// byPosition is definitions.in for positions, and keeps the place of each column in the statement's text.
func (d definitions) byPosition(e *expr.Expr) *expr.Expr {
	return e.Substitute(func(column *expr.Expr) *expr.Expr {
		own := d[column.Column]
		return expr.Column(own.Column, own.Name, own.Type, column.Span)
	})
}

// setFilter makes Filter of the terms, less those that all of the table's partitions satisfy.
func (n *Scan) setFilter() {
	needsFiles := func(e *expr.Expr) bool {
		return e.Op == expr.OpColumn && (n.Columns[e.Column].Kind != PartitionKey || n.Columns[e.Column].Varies())
	}
	positions := n.positions()
	var open, placed []*expr.Expr
	for _, term := range n.terms {
		own := positions.byPosition(term)
		if n.Table.Deferred == nil && !own.Any(needsFiles) {
			keep, err := testPartitions(own, n.Columns, n.Table.Partitions)
			if err == nil && !slices.Contains(keep, false) {
				continue
			}
		}
		open = append(open, term)
		placed = append(placed, own)
	}
	n.terms = open
	n.Filter = expr.And(placed...)
	if n.Filter != nil {
		n.Prune = Prunable(n.Filter)
	}
}

func (n *Scan) tableRows() float64 {
	if n.rows == nil {
		n.rows = new(float64(n.Table.Rows()))
	}
	return *n.rows
}

// MatchingPartitions says for each partition whether a condition is true there.
// Of the scan's columns it may name only partition keys, which the partitions' folders must give.
func (n *Scan) MatchingPartitions(condition *expr.Expr, partitions []*table.Partition) ([]bool, error) {
	return testPartitions(condition, n.Columns, partitions)
}
