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
	count   int
	origins map[int]origin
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
	return &columnTable{origins: map[int]origin{}, sources: map[int][]int{}, fields: map[scannedField]int{}}
}

func (t *columnTable) add(name string, of *types.Type, span fault.Span) *expr.Expr {
	t.count++
	return expr.Column(t.count, name, of, span)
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
	scan := &Scan{Table: scanned, Schema: schema, Wanted: AllRows}
	for _, column := range ColumnsOf(scanned, schema) {
		t.addToScan(scan, column, span)
	}
	return scan
}

func (t *columnTable) addToScan(scan *Scan, column Column, span fault.Span) *expr.Expr {
	result := t.add(column.Name, column.Type, span)
	t.origins[result.Column] = origin{column, scan}
	scan.Columns = append(scan.Columns, column)
	scan.Results = append(scan.Results, result)
	return result
}

func (t *columnTable) originOf(e *expr.Expr) (origin, bool) {
	o, isScanned := t.origins[e.Column]
	return o, isScanned && e.Op == expr.OpColumn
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
		t.addToScan(o.scan, column, e.Span)
	}
	return expr.Column(o.scan.Results[at].Column, name, column.Type, e.Span), nil
}

// pathWithin returns the fields that lead from whole to part, if a scan reads both.
func (t *columnTable) pathWithin(whole, part *expr.Expr) (fields []string, isWithin bool) {
	outer, isScanned := t.originOf(whole)
	inner, _ := t.originOf(part)
	if !isScanned || outer.scan != inner.scan || !outer.holds(inner.Column) {
		return nil, false
	}
	return inner.Fields[len(outer.Fields):], true
}
