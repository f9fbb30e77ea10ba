package plan

import (
	"errors"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/table"
)

// mentionKey is a name in a FROM. within is the use of the WITH query that it stands in, if any.
type mentionKey struct {
	name   *parse.Table
	within *mention
}

// mention is a table as it was listed for one place in a statement.
//
// Its schema is that of the files that the filter leaves. If there are none, or a name is missed,
// it is widened: the other files add their columns and fields, but change no type.
type mention struct {
	table   *table.Table
	schema  *table.Schema
	filter  table.Filter
	widened bool
	// misread are the conditions in which a name was taken for one of its keys, and is not.
	misread []*parse.Expr
}

type unpruner = func(*table.Table) (*table.Table, error)

func (b binder) mentionOf(name *parse.Table) *mention {
	key := mentionKey{name, b.within}
	if b.mentions[key] == nil {
		b.mentions[key] = new(mention)
	}
	return b.mentions[key]
}

// take makes t, which m's filter has pruned, its table.
func (m *mention) take(t *table.Table, unpruned unpruner, wantsField func(string) bool) (err error) {
	prunedBy := t.Keys
	m.table, m.widened = t, false
	m.schema = t.Schema()
	// If stored values have changed the type of a key, it has to prune again.
	if !m.canWiden() || len(t.Files) > 0 && slices.Equal(prunedBy, t.Keys) {
		return nil
	}
	return m.widen(unpruned, wantsField)
}

func (m *mention) canWiden() bool {
	return m.table.Excluded > 0 && !m.widened && m.table.InfersColumns()
}

func (m *mention) widen(unpruned unpruner, wantsField func(string) bool) error {
	all, err := unpruned(m.table)
	if err != nil {
		return err
	}
	schema := all.Schema()
	kept, err := all.Pruned(m.filter)
	if err != nil {
		return err
	}
	schema.Narrow(kept, wantsField)
	m.table, m.schema, m.widened = kept, schema, true
	return nil
}

// widenTables returns errRebind if other partitions may add columns to any of tables.
func (p *Planner) widenTables(tables []*mention) (outcome error) {
	for _, m := range tables {
		if !m.canWiden() {
			continue
		}
		if err := m.widen(p.tables.Unpruned, p.namesField); err != nil {
			return err
		}
		outcome = errRebind
	}
	return outcome
}

// orWiden returns err, unless it is about a name that the scope may yet gain.
func (b binder) orWiden(err error) error {
	if !errors.Is(err, fault.ErrNotFound) {
		return err
	}
	for s := b.scope; s != nil; s = s.outer {
		if outcome := b.widenTables(s.tables); outcome != nil {
			return outcome
		}
	}
	return err
}

// namesField reports whether the statement has a name after a dot.
func (p *Planner) namesField(name string) (found bool) {
	p.statement.Walk(func(e *parse.Expr) {
		for i, part := range e.Path {
			found = found || (i > 0 || e.Kind == parse.Field) && strings.EqualFold(part.Text, name)
		}
	})
	return found
}

// WithSchema calls bind with the schema of the files that filter left in t. If there are none, or
// bind misses a name, the other files add their columns and fields, but change no type.
func WithSchema(t *table.Table, filter table.Filter, unpruned func(*table.Table) (*table.Table, error),
	bind func(*table.Table, *table.Schema) error,
) error {
	anyField := func(string) bool { return true }
	m := &mention{filter: filter}
	if err := m.take(t, unpruned, anyField); err != nil {
		return err
	}
	err := bind(m.table, m.schema)
	if !errors.Is(err, fault.ErrNotFound) || !m.canWiden() {
		return err
	}
	if err := m.widen(unpruned, anyField); err != nil {
		return err
	}
	return bind(m.table, m.schema)
}

func scanScope(scan *Scan, qualifier []string, m *mention) *scope {
	columns := make([]scopeColumn, len(scan.Columns))
	for i, column := range scan.Columns {
		columns[i] = scopeColumn{name: column.Name, value: scan.Results[i], hidden: column.Kind > PartitionKey}
	}
	s := named(qualifier, columns)
	s.tables = []*mention{m}
	return s
}
