package exec

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/function"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/sql/plan"
	"github.com/minisql/minisql/internal/table"
)

// describer answers SHOW and DESCRIBE, and gives the tables that have no data files.
type describer struct {
	*statement
	lists   *keyLists
	queries *queryRunner
	// views are those of information_schema that the statement names.
	views map[string]*plan.VirtualTable
	// histories are the lists of versions that it names, by how it writes them.
	histories map[string]*plan.VirtualTable
}

func (d *describer) show(s *parse.Show) (*sheet, error) {
	result, err := d.listSubject(s)
	if err != nil {
		return nil, err
	}
	if s.Like == nil {
		return result, nil
	}
	varchar := types.Of(types.Varchar)
	like, err := function.Call("like", s.Like.Span, expr.Column(0, "", varchar, s.Like.Span), expr.Constant(varchar, text(s.Like.Text), s.Like.Span))
	if err != nil {
		return nil, err
	}
	rows, err := new(expr.Evaluator).Select(like, result.batch, nil)
	if err != nil {
		return nil, err
	}
	matching := new(vector.Batch)
	matching.Take(result.batch, rows)
	return &sheet{result.columns, matching}, nil
}

func (d *describer) listSubject(s *parse.Show) (*sheet, error) {
	switch s.Subject {
	case parse.Catalogs:
		return sheetOfTexts("Catalog", d.lake.Catalogs.Names()), nil
	case parse.Schemas:
		schemas, err := d.schemasOf(s.From)
		return sheetOfTexts("Schema", schemas), err
	case parse.Tables:
		if s.From != nil {
			_, tables, err := d.tablesOf(s.From.Path)
			return sheetOfTexts("Table", tables), err
		}
		tables, err := d.tablesIn(d.settings.Current)
		return sheetOfTexts("Table", tables), err
	case parse.Columns:
		return d.listColumns(s.From)
	case parse.Partitions:
		return d.listPartitions(s.From)
	case parse.CreateStatement:
		statement, err := d.createStatementOf(s.From)
		return sheetOfTexts("Create Table", []string{statement}), err
	case parse.Functions:
		result := newSheet(textColumn("Function"), textColumn("Return Type"), textColumn("Argument Types"), textColumn("Function Type"), textColumn("Description"))
		for _, name := range function.Names() {
			f := function.Describe(name)
			result.add(text(name), text(f.Returns), text(f.Arguments), text(f.Kind), text(f.Description))
		}
		return result, nil
	default:
		return listProperties(d.settings), nil
	}
}

// schemasOf takes the name of a catalog, or nil for the current one.
func (d *describer) schemasOf(from *parse.Table) ([]string, error) {
	if from == nil {
		return d.schemasIn(d.settings.Current, catalog.AnyName)
	}
	schemas, err := d.schemasIn(catalog.Place{Catalog: from.Path[0].Text}, catalog.AnyName)
	return schemas, fault.Place(err, from.Span)
}

func (d *describer) schemasIn(place catalog.Place, isWanted func(name string) bool) ([]string, error) {
	resolver, err := d.provider.Catalog(place)
	if err != nil {
		return nil, err
	}
	return resolver.Schemas(d.ctx, isWanted)
}

func (d *describer) tablesOf(path parse.Path) (place catalog.Place, tables []string, err error) {
	place, err = catalog.ParsePlace(path.Texts(), d.settings.Current)
	if err == nil {
		tables, err = d.tablesIn(place)
	}
	if len(path) == 1 && errors.Is(err, fault.ErrNotFound) && d.lake.Catalogs.HasServer(strings.ToLower(place.Schema)) {
		err = fault.New(fault.ErrNotFound, "%q is a catalog; write %[1]s.SCHEMA, with a schema that SHOW SCHEMAS FROM %[1]s lists", place.Schema)
	}
	return place, tables, fault.Place(err, path.Span())
}

func (d *describer) tablesIn(place catalog.Place) ([]string, error) {
	resolver, err := d.provider.Catalog(place)
	if err != nil {
		return nil, err
	}
	if strings.EqualFold(place.Schema, catalog.InformationSchema) {
		return viewNames(), nil
	}
	return resolver.Tables(d.ctx, place.Schema)
}

func (d *describer) listColumns(name *parse.Table) (*sheet, error) {
	columns, err := d.columnsOf(name)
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

func (d *describer) columnsOf(name *parse.Table) (columns []describedColumn, err error) {
	add := func(column types.Field, extra string, clash error) {
		if clash != nil {
			extra = clash.Error()
		}
		columns = append(columns, describedColumn{column, extra})
	}
	virtual, err := d.virtualOrView(name)
	if err != nil {
		return nil, err
	}
	if virtual != nil {
		for _, column := range virtual.Columns {
			add(column, "", nil)
		}
		if virtual.List == nil {
			return columns, nil
		}
		d.warnOf(virtual.List.TitleNotes())
		return columns, virtual.List.Flaw(format.ListUse{}, false)
	}
	t, err := d.provider.Describe(name)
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
	return table.InOrder(schema, columns), nil
}

// virtualOrView gives a view as a table that has only columns.
func (d *describer) virtualOrView(name *parse.Table) (*plan.VirtualTable, error) {
	view, err := d.viewNamed(name)
	if err != nil {
		return nil, err
	}
	if view == nil {
		return d.virtual(name)
	}
	columns, err := d.queries.columnsOfView(name)
	return &plan.VirtualTable{Columns: columns}, err
}

func (d *describer) listPartitions(name *parse.Table) (*sheet, error) {
	t, err := d.provider.List(name, table.Options{PartitionsOnly: true})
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
