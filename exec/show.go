package exec

import (
	"cmp"
	"slices"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/function"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/table"
)

func (r *execution) show(s *parse.Show) error {
	result, err := r.listSubject(s)
	if err != nil {
		return err
	}
	if s.Like == nil {
		return r.send(result)
	}
	varchar := types.Of(types.Varchar)
	like, err := expr.Operator("like", s.Like.Span, expr.Column(0, "", varchar, s.Like.Span), expr.Constant(varchar, text(s.Like.Text), s.Like.Span))
	if err != nil {
		return err
	}
	rows, err := new(expr.Evaluator).Select(like, result.batch, nil)
	if err != nil {
		return err
	}
	matching := new(vector.Batch)
	matching.Take(result.batch, rows)
	return r.send(&sheet{result.columns, matching})
}

func names(column string, values []string) *sheet {
	result := newSheet(textColumn(column))
	for _, value := range values {
		result.add(text(value))
	}
	return result
}

func (r *execution) listSubject(s *parse.Show) (*sheet, error) {
	switch s.Subject {
	case parse.Catalogs:
		return names("Catalog", []string{catalog.DefaultName}), nil
	case parse.Schemas:
		schemas, err := r.Catalog().Schemas(r.ctx, catalog.AnyName)
		return names("Schema", schemas), err
	case parse.Tables:
		if s.From != nil {
			_, tables, err := r.tablesOf(s.From.Path)
			return names("Table", tables), err
		}
		tables, err := r.tablesIn(r.settings.Schema)
		return names("Table", tables), err
	case parse.Columns:
		return r.listColumns(s.From)
	case parse.Partitions:
		return r.listPartitions(s.From)
	case parse.CreateStatement:
		statement, err := r.createStatementOf(s.From)
		return names("Create Table", []string{statement}), err
	case parse.Functions:
		result := newSheet(textColumn("Function"), textColumn("Return Type"), textColumn("Argument Types"), textColumn("Function Type"), textColumn("Description"))
		for _, name := range function.Names() {
			f := function.Describe(name)
			result.add(text(name), text(f.Returns), text(f.Arguments), text(f.Kind), text(f.Description))
		}
		return result, nil
	default:
		return r.listSession(), nil
	}
}

func (r *execution) tablesOf(path parse.Path) (schema string, tables []string, err error) {
	name, err := catalog.WithoutCatalog(path.Texts(), 1)
	if err == nil {
		schema = name[0]
		tables, err = r.tablesIn(schema)
	}
	return schema, tables, fault.Place(err, path.Span())
}

func (r *execution) listColumns(name *parse.Table) (*sheet, error) {
	columns, err := r.columnsOf(name)
	err = r.checkLists(err)
	for _, list := range r.lists {
		for _, note := range list.TitleNotes() {
			r.Warn(note)
		}
	}
	result := newSheet(textColumn("Column"), textColumn("Type"), textColumn("Extra"))
	for _, column := range columns {
		result.add(text(column.Name), text(column.Type.String()), text(column.extra))
	}
	return result, err
}

// describedColumn is a column with a remark for DESCRIBE.
type describedColumn struct {
	types.Field
	extra string
}

func (r *execution) columnsOf(name *parse.Table) (columns []describedColumn, err error) {
	add := func(column types.Field, extra string, clash error) {
		if clash != nil {
			extra = clash.Error()
		}
		columns = append(columns, describedColumn{column, extra})
	}
	virtual, err := r.Virtual(name)
	if err != nil {
		return nil, err
	}
	if virtual != nil {
		for _, column := range virtual.Columns {
			add(column, "", nil)
		}
		return columns, nil
	}
	t, err := r.Describe(name)
	if err != nil {
		return nil, err
	}
	schema := t.Schema()
	for i, column := range schema.Columns {
		add(column, "", schema.Clashes[i])
	}
	for i, key := range t.Keys {
		add(key, "partition key", schema.Keys[i].Clash)
	}
	return columns, nil
}

func (r *execution) listPartitions(name *parse.Table) (*sheet, error) {
	t, err := r.List(name, table.Options{})
	if err != nil {
		return nil, err
	}
	keys, rows := t.Snapshot.PartitionRows(t)
	if len(keys) == 0 {
		return nil, fault.At(name.Span, fault.ErrInvalid, "%s has no partition columns", t.Name)
	}
	slices.SortFunc(rows, func(a, b []types.Value) int {
		for i, key := range keys {
			nullsLast := cmp.Compare(types.Bool(a[i].Null), types.Bool(b[i].Null))
			if order := cmp.Or(nullsLast, types.Compare(key.Type, a[i], b[i])); order != 0 {
				return order
			}
		}
		return 0
	})
	result := newSheet(keys...)
	for _, row := range slices.CompactFunc(rows, slices.Equal) {
		result.add(row...)
	}
	return result, nil
}

func (r *execution) use(s *parse.Use) error {
	schema, _, err := r.tablesOf(s.Schema)
	if err == nil {
		r.Session.change(func(settings *Settings) { settings.Schema = schema })
	}
	return err
}
