package hive

import (
	"cmp"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/table"
)

// columnsOf returns the top-level columns of a file and their names.
func (s snapshot) columnsOf(schema *format.Schema) ([]*format.Column, []string) {
	root := schema.Root
	for _, layer := range s.layers {
		root = cmp.Or(layer.RowsIn(schema), root)
	}
	if root.Type.Kind == types.Struct {
		return root.Children, types.Names(root.Type.Fields)
	}
	return []*format.Column{schema.Root}, []string{"_col0"}
}

// hasRealNames is false for the files of old Hive, whose columns are _col0, _col1 and so on.
func hasRealNames(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		number, isGenerated := strings.CutPrefix(name, "_col")
		return !isGenerated || number == "" || !types.AllDigits(number)
	})
}

// inferredSchema is the union of the columns of the files.
func (s snapshot) inferredSchema(t *table.Table) *table.Schema {
	samples := t.Samples()
	var realNames []string
	for _, f := range samples {
		if _, names := s.columnsOf(f.Schema); hasRealNames(names) {
			realNames = names
			break
		}
	}
	mapping := table.SchemaMapping{}
	schema := table.NewSchema(t, nil, mapping)
	merger := schemaMerger{Schema: schema, mapping: mapping, keys: t.Keys, positions: map[string][]int{}}
	for _, f := range samples {
		columns, names := s.columnsOf(f.Schema)
		if !f.Schema.HasOwnNames && !hasRealNames(names) {
			copy(names, realNames)
		}
		merger.add(f.Schema, columns, names)
	}
	presentText(t, schema, mapping)
	schema.Clashes = make([]error, len(schema.Columns))
	for i, column := range schema.Columns {
		schema.Columns[i].Type, schema.Clashes[i] = t.Widest(column.Name, samples, schema.StoredAt(i))
	}
	for i := range schema.Keys {
		reconcileKey(t, schema, i)
	}
	return schema
}

// presentText has each file of a text table give its columns in the table's types: the declared ones, or those that hold all values.
func presentText(t *table.Table, schema *table.Schema, mapping table.SchemaMapping) {
	text := t.TextFormat()
	if text == nil {
		return
	}
	schema.HasLines = true
	if text.Name() == format.Delimited || text.Name() == format.JSONLines {
		return // their columns are made in the table's types
	}
	samples := t.Samples()
	stored := make([]*format.Column, len(samples))
	for position, column := range schema.Columns {
		for i, f := range samples {
			stored[i] = schema.Stored(f, position, nil)
		}
		text.Present(t.Path, stored, column.Type)
		for i, f := range samples {
			if stored[i] != nil {
				mapping[f.Schema][position] = stored[i]
			}
		}
	}
}

// schemaMerger matches the columns of files by name.
type schemaMerger struct {
	*table.Schema
	mapping   table.SchemaMapping
	keys      []types.Field
	positions map[string][]int // by lower-case name; a file may repeat a name
}

func (m *schemaMerger) add(schema *format.Schema, columns []*format.Column, names []string) {
	stored, repeats := make([]*format.Column, len(m.Columns)+len(columns)), map[string]int{}
	for i, column := range columns {
		if key := types.FindField(m.keys, names[i]); key >= 0 {
			m.Keys[key].Add(schema, column)
			continue
		}
		folded := strings.ToLower(names[i])
		if repeats[folded] == len(m.positions[folded]) {
			m.positions[folded] = append(m.positions[folded], len(m.Columns))
			m.Columns = append(m.Columns, types.Field{Name: names[i]})
		}
		stored[m.positions[folded][repeats[folded]]] = column
		repeats[folded]++
	}
	m.mapping[schema] = stored
}
