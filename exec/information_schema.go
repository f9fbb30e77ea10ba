package exec

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/catalog/declared"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/sql/plan"
	"github.com/minisql/minisql/internal/table"
)

// Each view starts with the catalog, the schema and, unless it is that of the schemas, the table.
const throughSchema, throughTable = 2, 3

// The views.
const (
	schemataView = "schemata"
	tablesView   = "tables"
	columnsView  = "columns"
)

// views have their usual numbers of rows, and get their names from a catalog.
var views = map[string]plan.VirtualTable{
	schemataView: {Rows: 10, Columns: []types.Field{textColumn("catalog_name"), textColumn("schema_name")}},
	tablesView: {Rows: 100, Columns: []types.Field{
		textColumn("table_catalog"), textColumn("table_schema"), textColumn("table_name"), textColumn("table_type"),
	}},
	columnsView: {Rows: 1000, Columns: []types.Field{
		textColumn("table_catalog"), textColumn("table_schema"), textColumn("table_name"),
		textColumn("column_name"), numberColumn("ordinal_position"), textColumn("column_default"), textColumn("is_nullable"), textColumn("data_type"),
	}},
}

func viewNames() []string { return slices.Sorted(maps.Keys(views)) }

// findView returns nil for a name outside information_schema.
func (d *describer) findView(written []string) (*plan.VirtualTable, error) {
	name, err := catalog.ParseName(written, d.settings.Current)
	if err != nil || !strings.EqualFold(name.Schema, catalog.InformationSchema) {
		return nil, err
	}
	if _, err := d.lake.Catalogs.Named(name.CatalogName()); err != nil {
		return nil, err
	}
	view, isKnown := views[strings.ToLower(name.Table)]
	if !isKnown {
		return nil, fault.New(fault.ErrNotFound, "unknown table %q in %s, which has %s", name.Table, catalog.InformationSchema, strings.Join(viewNames(), ", "))
	}
	view.Name = name.CatalogName() + "." + catalog.InformationSchema + "." + strings.ToLower(name.Table)
	if d.views == nil {
		d.views = map[string]*plan.VirtualTable{}
	}
	d.views[view.Name] = cmp.Or(d.views[view.Name], &view)
	return d.views[view.Name], nil
}

// viewFiller makes the rows of one view of one catalog.
type viewFiller struct {
	*describer
	node          *plan.Virtual
	catalog, view string
	rows          *sheet
}

// fillView returns at least the rows that the query wants. It looks only at the schemas and tables that their names allow.
func (d *describer) fillView(node *plan.Virtual) (*sheet, error) {
	parts := strings.Split(node.Table.Name, ".")
	f := viewFiller{describer: d, node: node, catalog: parts[0], view: parts[2], rows: newSheet(node.Table.Columns...)}
	wantsSchema := f.nameTest(throughSchema)
	schemas, err := d.schemasIn(catalog.Place{Catalog: f.catalog}, func(name string) bool {
		return !strings.EqualFold(name, catalog.InformationSchema) && wantsSchema(name)
	})
	if err != nil {
		return nil, err
	}
	for _, schema := range append(schemas, catalog.InformationSchema) {
		if f.view == schemataView {
			f.rows.add(f.nameValues(schema)...)
		} else if err := f.addTables(schema); err != nil {
			return nil, err
		}
	}
	return f.rows, nil
}

// nameValues returns the start of a row. Its names are in lower case, as Trino has them.
func (f viewFiller) nameValues(names ...string) []types.Value {
	values := []types.Value{text(f.catalog)}
	for _, name := range names {
		values = append(values, text(strings.ToLower(name)))
	}
	return values
}

// nameTest returns a test of whether the query may want the rows with a schema, or with a schema and a table.
func (f viewFiller) nameTest(columns int) func(names ...string) bool {
	condition := f.node.ConditionOnFirst(columns)
	return func(names ...string) bool {
		if condition == nil {
			return true
		}
		row := newSheet(f.node.Table.Columns[:columns]...)
		row.add(f.nameValues(names...)...)
		matches, err := new(expr.Evaluator).Select(condition, row.batch, nil)
		return err != nil || len(matches) > 0 // an error is left to the rows' filter, which may guard against it
	}
}

func (f viewFiller) addTables(schema string) error {
	tables, err := f.tablesIn(catalog.Place{Catalog: f.catalog, Schema: schema})
	if err != nil {
		return aboutUnreadable("the schema "+schema, "table_schema", schema, err)
	}
	wantsTable := f.nameTest(throughTable)
	for _, table := range tables {
		if f.view == tablesView {
			f.rows.add(append(f.nameValues(schema, table), text(f.typeOf(schema, table)))...)
		} else if wantsTable(schema, table) {
			if err := f.addColumns(schema, table); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f viewFiller) typeOf(schema, table string) string {
	if f.catalog == catalog.DefaultName && slices.ContainsFunc(declared.Named(f.provider.Declared().Declarations, schema, table), declared.IsView) {
		return "VIEW"
	}
	return "BASE TABLE"
}

func (f viewFiller) addColumns(schema, name string) error {
	columns, err := f.columnsOf(&parse.Table{Path: parse.Path{{Text: f.catalog}, {Text: schema}, {Text: name}}})
	if errors.Is(err, catalog.ErrIsSchema) || errors.Is(err, table.ErrView) { // neither holds data
		return nil
	}
	if err != nil {
		return aboutUnreadable("the table "+schema+"."+name, "table_name", name, err)
	}
	for i, column := range columns {
		noDefault := types.Value{Null: true}
		f.rows.add(append(f.nameValues(schema, name, column.Name), number(i+1), noDefault, text("YES"), text(column.Type.String()))...)
	}
	return nil
}

// aboutUnreadable says how to do without a schema or a table. To leave it out would pass for "it has no such column".
func aboutUnreadable(what, column, name string, failure error) error {
	literal := types.Quoted(strings.ToLower(name))
	return fmt.Errorf("%s cannot describe %s: %w; filter by table_schema or table_name to leave it out, as in WHERE %s <> %s",
		catalog.InformationSchema, what, fault.Unplaced(failure), column, literal)
}
