package plan

import (
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/table"
)

// VirtualTable is a table without data files: a key list, the versions of a table, a recursive query, or one of information_schema.
type VirtualTable struct {
	Name    string
	Columns []types.Field
	// Rows is exact for a list or a history, and otherwise an estimate.
	Rows int
	// List is nil unless it is one. Planning may change its header, and Columns and Rows with it.
	List format.List
	// History is nil unless it is one.
	History *table.History
	// Computed is nil unless it has the rows of a recursive query.
	Computed *vector.Batch

	use format.ListUse
}

// NewList returns the table of a key list.
func NewList(name string, list format.List) *VirtualTable {
	return &VirtualTable{Name: name, Columns: list.Columns(), Rows: list.Rows(), List: list}
}

// NewHistory returns the table of the versions that a name stands for.
func NewHistory(name *parse.Table, history *table.History) *VirtualTable {
	shown := "'" + name.Location + "'"
	if name.Path != nil {
		shown = history.Of.Name + history.Suffix
	}
	return &VirtualTable{Name: shown, Columns: history.Columns, Rows: history.Rows.Len, History: history}
}

func (t *VirtualTable) isInInformationSchema() bool {
	return t.List == nil && t.History == nil && t.Computed == nil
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
	if n.Table.List != nil {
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

func (p *pass) addVirtual(table *VirtualTable, name *parse.Table, alias string) (*Virtual, *scope) {
	n := &Virtual{Table: table}
	var columns []scopeColumn
	for _, field := range table.Columns {
		column := p.columns.add(field.Name, field.Type, name.Span)
		n.Results = append(n.Results, column)
		columns = append(columns, scopeColumn{name: field.Name, value: column})
	}
	p.virtuals = append(p.virtuals, n)
	var qualifier []string
	switch {
	case alias != "":
		qualifier = []string{alias}
	case table.Computed != nil:
		qualifier = []string{table.Name}
	case table.isInInformationSchema():
		qualifier = strings.Split(table.Name, ".")
	case table.History != nil && name.Path != nil:
		qualifier = []string{table.History.Of.CatalogName, table.History.Of.SchemaName, name.Path[len(name.Path)-1].Text}
	}
	return n, named(qualifier, columns)
}

// readsInformationSchema reports whether a table so far is one whose rows are made only for the names that a condition allows.
func (b binder) readsInformationSchema() bool {
	return slices.ContainsFunc(b.virtuals, func(n *Virtual) bool { return n.Table.isInInformationSchema() })
}
