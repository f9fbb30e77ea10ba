package exec

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/sql/plan"
)

// Each view starts with the catalog, the schema and, unless it is that of the schemas, the table.
const throughSchema, throughTable = 2, 3

var (
	schemataView = newView("schemata", 10, textColumn("catalog_name"), textColumn("schema_name"))
	tablesView   = newView("tables", 100, textColumn("table_catalog"), textColumn("table_schema"), textColumn("table_name"), textColumn("table_type"))
	columnsView  = newView("columns", 1000, textColumn("table_catalog"), textColumn("table_schema"), textColumn("table_name"),
		textColumn("column_name"), numberColumn("ordinal_position"), textColumn("column_default"), textColumn("is_nullable"), textColumn("data_type"))

	views = map[string]*plan.VirtualTable{"schemata": schemataView, "tables": tablesView, "columns": columnsView}
)

func newView(name string, usualRows int, columns ...types.Field) *plan.VirtualTable {
	return &plan.VirtualTable{Name: catalog.FullName(catalog.InformationSchema, name), Columns: columns, Rows: usualRows}
}

func viewNames() []string { return slices.Sorted(maps.Keys(views)) }

// findView returns nil for a name outside information_schema.
func (d *describer) findView(written []string) (*plan.VirtualTable, error) {
	name, err := catalog.ParseName(written, d.settings.Schema)
	if err != nil {
		return nil, err
	}
	if !strings.EqualFold(name.Schema, catalog.InformationSchema) {
		return nil, nil
	}
	view := views[strings.ToLower(name.Table)]
	if view == nil {
		return nil, fault.New(fault.ErrNotFound, "unknown table %q in %s, which has %s", name.Table, catalog.InformationSchema, strings.Join(viewNames(), ", "))
	}
	return view, nil
}

func (d *describer) tablesIn(schema string) ([]string, error) {
	if strings.EqualFold(schema, catalog.InformationSchema) {
		return viewNames(), nil
	}
	return d.provider.Catalog().Tables(d.ctx, schema)
}

// nameValues returns the start of a row. Its names are in lower case, as Trino has them.
func nameValues(names ...string) []types.Value {
	values := []types.Value{text(catalog.DefaultName)}
	for _, name := range names {
		values = append(values, text(strings.ToLower(name)))
	}
	return values
}

// nameTest returns a test of whether the query may want the rows with a schema, or with a schema and a table.
func nameTest(node *plan.Virtual, columns int) func(names ...string) bool {
	condition := node.ConditionOnFirst(columns)
	return func(names ...string) bool {
		if condition == nil {
			return true
		}
		row := newSheet(node.Table.Columns[:columns]...)
		row.add(nameValues(names...)...)
		matches, err := new(expr.Evaluator).Select(condition, row.batch, nil)
		return err != nil || len(matches) > 0 // an error is left to the rows' filter, which may guard against it
	}
}

// fillView returns at least the rows that the query wants. It looks only at the schemas and tables that their names allow.
func (d *describer) fillView(node *plan.Virtual) (*sheet, error) {
	wantsSchema := nameTest(node, throughSchema)
	schemas, err := d.provider.Catalog().Schemas(d.ctx, func(name string) bool {
		return !strings.EqualFold(name, catalog.InformationSchema) && wantsSchema(name)
	})
	if err != nil {
		return nil, err
	}
	rows := newSheet(node.Table.Columns...)
	for _, schema := range append(schemas, catalog.InformationSchema) {
		if node.Table == schemataView {
			rows.add(nameValues(schema)...)
		} else if err := d.addTables(rows, node, schema); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

func (d *describer) addTables(rows *sheet, node *plan.Virtual, schema string) error {
	tables, err := d.tablesIn(schema)
	if err != nil {
		return aboutUnreadable("the schema "+schema, "table_schema", schema, err)
	}
	wantsTable := nameTest(node, throughTable)
	for _, table := range tables {
		if node.Table == tablesView {
			rows.add(append(nameValues(schema, table), text("BASE TABLE"))...)
		} else if wantsTable(schema, table) {
			if err := d.addColumns(rows, schema, table); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *describer) addColumns(rows *sheet, schema, table string) error {
	columns, err := d.columnsOf(&parse.Table{Path: parse.Path{{Text: schema}, {Text: table}}})
	if errors.Is(err, catalog.ErrIsSchema) {
		return nil
	}
	if err != nil {
		return aboutUnreadable("the table "+schema+"."+table, "table_name", table, err)
	}
	for i, column := range columns {
		noDefault := types.Value{Null: true}
		rows.add(append(nameValues(schema, table, column.Name), number(i+1), noDefault, text("YES"), text(column.Type.String()))...)
	}
	return nil
}

// aboutUnreadable says how to do without a schema or a table. To leave it out would pass for "it has no such column".
func aboutUnreadable(what, column, name string, failure error) error {
	literal := types.Literal(types.Of(types.Varchar), text(strings.ToLower(name)))
	return fmt.Errorf("%s cannot describe %s: %w; filter by table_schema or table_name to leave it out, as in WHERE %s <> %s",
		catalog.InformationSchema, what, fault.Unplaced(failure), column, literal)
}
