package exec

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/index/keys"
	"github.com/minisql/minisql/internal/scan"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/sql/plan"
	"github.com/minisql/minisql/internal/table"
)

// jsonPlan tells another engine how to run a scan. Its keys are an interface, which docs/spark.md specifies.
type jsonPlan struct {
	Columns []jsonField  `json:"columns"`
	Filter  *jsonExpr    `json:"filter"`
	Layouts []jsonLayout `json:"layouts"`
	Files   []jsonFile   `json:"files"`
}

type jsonField struct {
	Name string   `json:"name,omitempty"`
	Type jsonType `json:"type"`
}

type jsonType struct {
	Kind      string      `json:"kind"`
	Precision int         `json:"precision,omitempty"`
	Scale     int         `json:"scale,omitempty"`
	Length    int         `json:"length,omitempty"`
	Digits    bool        `json:"digits,omitempty"`
	Micros    bool        `json:"micros,omitempty"`
	Fields    []jsonField `json:"fields,omitempty"`
}

type jsonExpr struct {
	Op     string      `json:"op"`
	Type   jsonType    `json:"type"`
	Args   []*jsonExpr `json:"args,omitempty"`
	Name   []string    `json:"name,omitempty"`
	Values []*string   `json:"values,omitempty"`
}

type jsonLayout struct {
	Format  string   `json:"format,omitempty"`
	Type    jsonType `json:"type"`
	Columns []*int   `json:"columns"`
}

type jsonFile struct {
	Path      string    `json:"path"`
	Layout    int       `json:"layout"`
	Partition []*string `json:"partition"`
}

// scanDescriber makes a jsonPlan. The scan is bound as the query itself would be, to the partitions
// that its filter leaves, while whole and schema are those of all the table's files.
type scanDescriber struct {
	scan   *plan.Scan
	whole  *table.Table
	schema *table.Schema
	err    error
}

func explainJSON(r *queryRunner, s *parse.Select) (*sheet, error) {
	q, err := r.plan(s, plan.Options{ListsFirst: true})
	if err != nil {
		return nil, err
	}
	node, isScan := q.Root.(*plan.Scan)
	extra := beyondScan(s)
	if extra == "" && !isScan {
		extra = "a correlated subquery"
		if q.Scans() == nil {
			extra = "a key list, a list of versions or information_schema"
		}
	}
	if extra != "" {
		return nil, fault.New(fault.ErrUnsupported, "EXPLAIN (FORMAT JSON) does not support %s; it takes SELECT * FROM table [WHERE predicate]", extra)
	}
	if !node.Table.IsPlain() {
		return nil, scan.RefuseSnapshot(node.Table, "EXPLAIN (FORMAT JSON), and so Spark's read,", "is more than its files")
	}
	prepared, err := r.provider.Prepare(node, nil, false)
	if err != nil {
		return nil, err
	}
	splits, err := prepared.FinalSplits()
	if err != nil {
		return nil, err
	}
	d := &scanDescriber{scan: node, whole: node.Table}
	if d.whole.IsPruned() && d.whole.InfersColumns() {
		if d.whole, err = r.Unpruned(d.whole); err != nil {
			return nil, err
		}
	}
	d.schema = d.whole.Schema()
	encoded, err := json.Marshal(d.describe(splits))
	if d.err != nil {
		return nil, d.err
	}
	if err != nil {
		return nil, err
	}
	return sheetOfTexts("Query Plan", []string{string(encoded)}), nil
}

// beyondScan names a part of a query that is more than a filtered scan, or returns "".
func beyondScan(s *parse.Select) string {
	from := s.From
	if aliased, isAliased := from.(*parse.Aliased); isAliased && aliased.Columns == nil {
		from = aliased.Relation
	}
	table, isTable := from.(*parse.Table)
	_, isJoin := from.(*parse.Join)
	switch {
	case from == nil:
		return "a query without a table"
	case isJoin:
		return "a join"
	case !isTable || table.Common != nil:
		return "a subquery in FROM"
	case s.Distinct:
		return "DISTINCT"
	case s.GroupBy != nil || s.Having != nil:
		return "GROUP BY or HAVING"
	case s.OrderBy != nil:
		return "ORDER BY"
	case s.Limit != nil || s.Offset != nil:
		return "LIMIT or OFFSET"
	case len(s.Items) != 1 || s.Items[0].Expr.Kind != parse.Star:
		return "a select list"
	default:
		return ""
	}
}

func (d *scanDescriber) describe(splits []scan.FinalSplit) jsonPlan {
	result := jsonPlan{Columns: d.fields(slices.Concat(d.schema.Columns, d.whole.Keys)), Layouts: []jsonLayout{}, Files: []jsonFile{}}
	if d.schema.HasLines {
		d.err = fault.New(fault.ErrUnsupported, "EXPLAIN (FORMAT JSON) does not support tables of text files")
		return result
	}
	for i := range d.schema.Columns {
		d.err = cmp.Or(d.err, d.schema.Clashes[i])
	}
	if d.scan.Filter != nil {
		result.Filter = d.expression(d.scan.Filter)
	}
	byPath := make(map[string]*table.File, len(d.whole.Files))
	for _, f := range d.whole.Files {
		byPath[f.Path] = f
	}
	layouts := map[string]int{}
	for _, s := range slices.CompactFunc(splits, func(a, b scan.FinalSplit) bool { return a.File == b.File }) {
		f := byPath[s.File.Path]
		if d.whole == d.scan.Table {
			f = s.File // two partitions of a catalog may share it
		}
		if f == nil || !f.Same(s.File.Identity) {
			d.err = fault.InFile(fault.New(fault.ErrChanged, "the file was changed while it was being read"), d.whole.PathOf(s.File))
			break
		}
		if _, seen := layouts[f.Schema.Encoded]; !seen {
			layouts[f.Schema.Encoded] = len(result.Layouts)
			result.Layouts = append(result.Layouts, d.layout(f))
			d.checkSameColumns(s.File, f)
		}
		file := jsonFile{Path: d.text(d.whole.PathOf(f)), Layout: layouts[f.Schema.Encoded], Partition: []*string{}}
		for i, key := range d.whole.Keys {
			if d.schema.StoredKey(f, i) != nil {
				d.err = fault.InFile(fault.New(fault.ErrUnsupported, "EXPLAIN (FORMAT JSON) does not support the partition column %q, "+
					"which this file stores because no folder above it gives it", key.Name), d.whole.PathOf(f))
			}
			file.Partition = append(file.Partition, d.value(key.Type, f.Partition.Values[i]))
		}
		result.Files = append(result.Files, file)
	}
	return result
}

// impliedFormat is that of a layout that names none.
const impliedFormat = "ORC"

func (d *scanDescriber) layout(f *table.File) jsonLayout {
	root := f.Schema.Root
	layout := jsonLayout{Type: d.typeOf(root.Type), Columns: make([]*int, len(d.schema.Columns))}
	if name := format.OfSchema(f.Schema.Encoded).Name(); name != impliedFormat {
		layout.Format = name
	}
	markMicros(&layout.Type, root)
	for i := range layout.Columns {
		if stored := d.schema.Stored(f, i, nil); stored != nil {
			layout.Columns[i] = new(max(0, slices.Index(root.Children, stored))) // a root that is no struct is its only column
			d.checkWidened(d.schema.Columns[i], stored, f)
		}
	}
	return layout
}

// checkWidened refuses a declared type that takes more than widening, since another engine would convert by its own rules.
func (d *scanDescriber) checkWidened(column types.Field, stored *format.Column, f *table.File) {
	if d.whole.Declared == nil || d.err != nil {
		return
	}
	fit := types.FitOf(stored.Type, column.Type)
	// Spark stores a catalog's varchar(n) without its length, which it has checked.
	isBoundedText := d.whole.Registered != nil && column.Type.IsText() && fit == types.Checked
	if fit != types.Widened && !isBoundedText {
		d.err = fault.InFile(fault.New(fault.ErrUnsupported, "EXPLAIN (FORMAT JSON) does not support the column %q, "+
			"which is declared as %s but stored as %s", column.Name, column.Type, stored.Type), d.whole.PathOf(f))
	}
}

// checkSameColumns refuses a name that means one thing in the partitions left and another in the
// whole table. That takes _colN files beside differently named ones, or a key that only some folders have.
func (d *scanDescriber) checkSameColumns(scanned, listed *table.File) {
	for i, c := range d.scan.Schema.Columns {
		var inWhole *format.Column
		if at := types.FindField(d.schema.Columns, c.Name); at >= 0 {
			inWhole = d.schema.Stored(listed, at, nil)
		} else if types.FindField(d.whole.Keys, c.Name) < 0 && !d.filterNames(i) {
			continue
		}
		repeated := types.FindField(d.scan.Schema.Columns, c.Name) != i
		if !repeated && idOf(inWhole) != idOf(d.scan.Schema.Stored(scanned, i, nil)) {
			d.err = fault.InFile(fault.New(fault.ErrUnsupported, "EXPLAIN (FORMAT JSON) does not support the column %q, "+
				"which is another column in the whole table than in the partitions that the filter leaves", c.Name), d.whole.PathOf(listed))
		}
	}
}

func idOf(stored *format.Column) int { return keys.Inputs{Stored: stored}.ColumnID() }

// checkSameKey refuses a filter on a key that has another type in the whole table, because files there store it.
// The plan gives its values in that type, which may not give back their folders' text.
func (d *scanDescriber) checkSameKey(name string, inFilter *types.Type) {
	at := types.FindField(d.whole.Keys, name)
	if at < 0 {
		return
	}
	if d.schema.Keys[at].Used && !inFilter.Equal(d.whole.Keys[at].Type) {
		d.err = fault.New(fault.ErrUnsupported, "EXPLAIN (FORMAT JSON) does not support a filter on the partition column %q, "+
			"which files in other partitions store as another type", name)
	}
}

func (d *scanDescriber) filterNames(position int) bool {
	return d.scan.Filter.Any(func(e *expr.Expr) bool {
		return e.Op == expr.OpColumn && d.scan.Columns[e.Column].Kind == plan.Stored && d.scan.Columns[e.Column].Position == position
	})
}
