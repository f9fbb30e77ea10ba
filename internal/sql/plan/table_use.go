package plan

import (
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/table"
)

// useKey is a name in a FROM. within is the use of the WITH query that it stands in, if any.
type useKey struct {
	name   *parse.Table
	within *tableUse
}

// tableUse is a table as it was listed for one place in a statement.
//
// Its schema is that of the files that the filter leaves. If there are none, or a name is missed,
// it is widened: the other files add their columns and fields, but change no type.
type tableUse struct {
	// virtual stands in for the rest, if it is set.
	virtual *VirtualTable
	table   *table.Table
	schema  *table.Schema
	filter  table.Filter
	widened bool
	// ignored are the conditions in which a name was taken for one of its keys, and is not.
	ignored []*parse.Expr
}

type unpruner = func(*table.Table) (*table.Table, error)

func (p *planner) useOf(name *parse.Table, within *tableUse) *tableUse {
	key := useKey{name, within}
	if p.uses[key] == nil {
		p.uses[key] = new(tableUse)
	}
	return p.uses[key]
}

func (use *tableUse) ignores(pushed predicate) bool {
	return slices.Contains(use.ignored, pushed.condition)
}

// take makes t, which the filter has pruned, the table.
func (use *tableUse) take(t *table.Table, unpruned unpruner, wantsField func(string) bool) (err error) {
	prunedBy := t.Keys
	use.table, use.widened = t, false
	use.schema = t.Schema()
	// If stored values have changed the type of a key, it has to prune again.
	if !use.canWiden() || len(t.Files) > 0 && slices.Equal(prunedBy, t.Keys) {
		return nil
	}
	return use.widen(unpruned, wantsField)
}

func (use *tableUse) canWiden() bool {
	return use.table.Excluded > 0 && !use.widened && use.table.InfersColumns()
}

func (use *tableUse) widen(unpruned unpruner, wantsField func(string) bool) error {
	all, err := unpruned(use.table)
	if err != nil {
		return err
	}
	schema := all.Schema()
	kept, err := all.Pruned(use.filter)
	if err != nil {
		return err
	}
	schema.Narrow(kept, wantsField)
	use.table, use.schema, use.widened = kept, schema, true
	return nil
}

// namesField reports whether the statement has a name after a dot.
func (p *planner) namesField(name string) (found bool) {
	p.statement.Walk(func(e *parse.Expr) {
		for i, part := range e.Path {
			found = found || (i > 0 || e.Kind == parse.Field) && strings.EqualFold(part.Text, name)
		}
	})
	return found
}

// qualifierOf returns the name by which a query can call a table. A path in quotes has none.
func qualifierOf(name *parse.Table, alias string) []string {
	switch {
	case alias != "":
		return []string{alias}
	case name.Path != nil:
		return name.Path.Texts()
	default:
		return nil
	}
}

// addTable returns a scan of a table that has been listed, and the scope of its columns.
func (p *pass) addTable(use *tableUse, name *parse.Table, alias string) (*Scan, *scope) {
	p.seen = append(p.seen, use)
	scan := p.columns.addScan(use.table, use.schema, name.Span)
	qualifier := qualifierOf(name, alias)
	if alias == "" && name.Path != nil {
		qualifier = []string{use.table.CatalogName, use.table.SchemaName, qualifier[len(qualifier)-1]}
	}
	return scan, scanScope(scan, qualifier, use)
}

func scanScope(scan *Scan, qualifier []string, use *tableUse) *scope {
	columns := make([]scopeColumn, len(scan.Columns))
	for i, column := range scan.Columns {
		columns[i] = scopeColumn{name: column.Name, value: scan.Results[i], hidden: column.Kind > PartitionKey}
	}
	s := named(qualifier, table.InOrder(scan.Schema, columns))
	s.tables = []*tableUse{use}
	return s
}
