package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/expr"
	"github.com/minisql/minisql/internal/fault"
	"github.com/minisql/minisql/internal/parse"
	"github.com/minisql/minisql/internal/types"
)

// VirtualTable is a table without data files: a key list, or one of information_schema.
type VirtualTable struct {
	Name    string
	Columns []types.Field
	// Rows is exact for a list, and otherwise a guess.
	Rows   int
	IsList bool
	// IsNamed is set once the statement has used the name of one of a list's columns.
	IsNamed bool
}

// Virtual gives all the columns of a VirtualTable. It applies no filter.
type Virtual struct {
	results
	Table *VirtualTable

	terms []*expr.Expr // that a Filter right above it applies
}

func (n *Virtual) inputs() []*Node { return nil }

func (n *Virtual) slots() []**expr.Expr { return nil }

func (n *Virtual) String() string {
	if n.Table.IsList {
		return "List " + n.Table.Name + ": " + fault.Counted(n.Table.Rows, "row")
	}
	return "Read " + n.Table.Name
}

// Virtuals returns the nodes of the plan that read virtual tables.
func (q *Query) Virtuals() []*Virtual { return nodesOf[*Virtual](q.Root) }

// ConditionOnFirst returns what the query asks of the first columns, which it names by position, or nil.
func (n *Virtual) ConditionOnFirst(count int) *expr.Expr {
	if n.terms == nil {
		return nil
	}
	first := n.Results[:count]
	known := setOf(first)
	condition := implied(expr.And(n.terms...), func(test *expr.Expr, _ bool) bool { return known.covers(test) })
	positions := definitions{}
	for position, column := range first {
		positions[column.Column] = expr.Column(position, column.Name, column.Type, column.Span)
	}
	return positions.in(condition)
}

func (b binder) virtual(table *VirtualTable, name *parse.Table, alias string) (*Virtual, *scope) {
	n := &Virtual{Table: table}
	var columns []scopeColumn
	for _, field := range table.Columns {
		column := b.columns.add(field.Name, field.Type, name.Span)
		n.Results = append(n.Results, column)
		columns = append(columns, scopeColumn{name: field.Name, value: column})
	}
	b.virtuals = append(b.virtuals, n)
	var qualifier []string
	switch {
	case alias != "":
		qualifier = []string{alias}
	case !table.IsList:
		qualifier = strings.Split(table.Name, ".")
	}
	return n, named(qualifier, columns)
}

// readsInformationSchema reports whether a table so far is one whose rows are made only for the names that a condition allows.
func (b binder) readsInformationSchema() bool {
	return slices.ContainsFunc(b.virtuals, func(n *Virtual) bool { return !n.Table.IsList })
}

// noteNamed records that the statement names a column, if that is a list's under the list's own name for it.
func (b binder) noteNamed(column scopeColumn) {
	isNamed := func(own *expr.Expr) bool {
		return strings.EqualFold(own.Name, column.name) && b.columns.comesFrom(column.value.Column, own.Column)
	}
	for _, n := range b.virtuals {
		if n.Table.IsList && !n.Table.IsNamed {
			n.Table.IsNamed = slices.ContainsFunc(n.Results, isNamed)
		}
	}
}

// checkSelectsFromList refuses id IN (SELECT id FROM 'list') where the list has no id. By the rules of SQL
// that is the outer id, so a header that is spelled otherwise would make every row of the table match.
func (s *subquery) checkSelectsFromList() error {
	if s.kind != parse.In || s.outer == nil {
		return nil
	}
	lists := slices.DeleteFunc(nodesOf[*Virtual](s.root), func(n *Virtual) bool { return !n.Table.IsList })
	if len(lists) == 0 {
		return nil
	}
	outer := s.outerSourceOf(s.root, s.value)
	if outer == nil {
		return nil
	}
	list := lists[0].Table
	return fault.At(outer.Span, fault.ErrInvalid, "this is a column of the outer query, not of the list %s, which has %s",
		list.Name, quotedNames(types.Names(list.Columns)))
}

func quotedNames(names []string) string {
	return fault.Shorten(`"` + strings.Join(names, `", "`) + `"`)
}

// outerSourceOf returns an outer column if a value of n's rows is computed from nothing but such, and else nil.
func (s *subquery) outerSourceOf(n Node, value *expr.Expr) (outer *expr.Expr) {
	switch n := n.(type) {
	case *Union:
		for i, branch := range n.Branches {
			outer = cmp.Or(outer, s.outerSourceOf(branch, n.inBranch(i).in(value)))
		}
		return outer
	case *Aggregate:
		return s.outerSourceOf(n.Input, define(n.keyResults(), n.Keys).in(value))
	case *Compute:
		return s.outerSourceOf(n.Input, inlined(value, define(n.Results, n.Exprs)))
	case *Sort, *Limit:
		return s.outerSourceOf(Inputs(n)[0], value)
	}
	if !setOf(s.outer).covers(value) {
		return nil
	}
	value.Walk(func(part *expr.Expr) {
		if part.Op == expr.OpColumn {
			outer = part
		}
	})
	return outer
}
