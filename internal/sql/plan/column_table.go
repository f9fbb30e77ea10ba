package plan

import (
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/table"
)

// columnTable numbers the columns of a statement, and knows where their values come from.
type columnTable struct {
	// origins has an entry for each column, by its number from 1. It is nil unless a scan reads the column.
	origins []*origin
	// sources has, for a column, those whose values it passes on unchanged.
	sources map[int][]int
	// fields has, for a field that a scan reads by itself, its position among the scan's columns.
	fields map[scannedField]int
}

type scannedField struct {
	scan     *Scan
	position int
	path     string
}

// origin is a column as its scan reads it.
type origin struct {
	Column
	scan *Scan
}

func newColumnTable() *columnTable {
	return &columnTable{sources: map[int][]int{}, fields: map[scannedField]int{}}
}

func (t *columnTable) add(name string, of *types.Type, span fault.Span) *expr.Expr {
	t.origins = append(t.origins, nil)
	return expr.Column(len(t.origins), name, of, span)
}

// addFor returns a new column for the value of each expression.
func (t *columnTable) addFor(exprs ...*expr.Expr) []*expr.Expr {
	columns := make([]*expr.Expr, len(exprs))
	for i, e := range exprs {
		columns[i] = t.add(fault.Shorten(e.String()), e.Type, e.Span)
		t.link(columns[i], e)
	}
	return columns
}

// link notes that column has the values of source, if that is a column that a condition would read alike.
func (t *columnTable) link(column, source *expr.Expr) {
	a, b := column.Type, source.Type
	if source.Op == expr.OpColumn && a.Equal(b) && a.Digits == b.Digits && (a.Key == nil) == (b.Key == nil) {
		t.sources[column.Column] = append(t.sources[column.Column], source.Column)
	}
}

// comesFrom reports whether a column is source, or passes on its values.
func (t *columnTable) comesFrom(column, source int) bool {
	return column == source || slices.ContainsFunc(t.sources[column], func(c int) bool { return t.comesFrom(c, source) })
}

// sourcesOf returns a column, and all those whose values it passes on.
func (t *columnTable) sourcesOf(column int) []int {
	all := []int{column}
	for _, source := range t.sources[column] {
		all = append(all, t.sourcesOf(source)...)
	}
	return all
}

// addScan returns a scan of all the columns of a table. A rule drops those that go unused.
func (t *columnTable) addScan(scanned *table.Table, schema *table.Schema, span fault.Span) *Scan {
	scan := &Scan{Table: scanned, Schema: schema, Columns: ColumnsOf(scanned, schema), Wanted: AllRows}
	scan.Results = make([]*expr.Expr, len(scan.Columns))
	origins := make([]origin, len(scan.Columns))
	t.origins = slices.Grow(t.origins, len(origins))
	for i, column := range scan.Columns {
		origins[i] = origin{column, scan}
		scan.Results[i] = t.addScanned(&origins[i], span)
	}
	return scan
}

func (t *columnTable) addScanned(o *origin, span fault.Span) *expr.Expr {
	result := t.add(o.Name, o.Type, span)
	t.origins[result.Column-1] = o
	return result
}

func (t *columnTable) originOf(e *expr.Expr) (_ origin, isScanned bool) {
	// The columns of a keyScope have numbers that are not this table's.
	if e.Op != expr.OpColumn || e.Column < 1 || e.Column > len(t.origins) || t.origins[e.Column-1] == nil {
		return origin{}, false
	}
	return *t.origins[e.Column-1], true
}

// fieldsOf returns a field within a struct. A scan reads just that field, not the whole struct.
func (t *columnTable) fieldsOf(e *expr.Expr, fields parse.Path) (_ *expr.Expr, err error) {
	o, isScanned := t.originOf(e)
	if !isScanned || o.Kind != Stored || len(fields) == 0 {
		for i := 0; err == nil && i < len(fields); i++ {
			e, err = expr.Field(e, fields[i].Text, fields[i].Span)
		}
		return e, err
	}
	column, name := o.Column, e.Name
	for _, step := range fields {
		at, err := expr.FieldOf(column.Type, step.Text, step.Span)
		if err != nil {
			return nil, err
		}
		field := column.Type.Fields[at]
		name += "." + field.Name
		column.Name += "." + field.Name
		column.Type = field.Type
		column.Fields = append(slices.Clip(column.Fields), field.Name)
	}
	key := scannedField{o.scan, column.Position, parse.QuotePath(column.Fields)}
	at, isRead := t.fields[key]
	if !isRead {
		at = len(o.scan.Columns)
		t.fields[key] = at
		o.scan.Columns = append(o.scan.Columns, column)
		o.scan.Results = append(o.scan.Results, t.addScanned(&origin{column, o.scan}, e.Span))
	}
	return expr.Column(o.scan.Results[at].Column, name, column.Type, e.Span), nil
}

// pathWithin returns the fields that lead from whole to part, if a scan reads both.
func (t *columnTable) pathWithin(whole, part *expr.Expr) (fields []string, isWithin bool) {
	outer, isScanned := t.originOf(whole)
	inner, _ := t.originOf(part)
	if !isScanned || outer.scan != inner.scan || !outer.Holds(inner.Column) {
		return nil, false
	}
	return inner.Fields[len(outer.Fields):], true
}
