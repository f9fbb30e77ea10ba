package catalog

import (
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/fault"
	"github.com/minisql/minisql/internal/orc"
	"github.com/minisql/minisql/internal/types"
)

// Schema is the union of the columns of a table's files, without its partition columns.
type Schema struct {
	Columns []types.Field
	// stored has, for each schema that a file has, the ORC column behind each of Columns, or nil.
	stored map[*orc.Schema][]*orc.Column
}

// columnsOf returns the top-level columns of a file and their names.
func columnsOf(schema *orc.Schema) ([]*orc.Column, []string) {
	if root := schema.Root; root.Type.Kind == types.Struct {
		return root.Children, types.Names(root.Type.Fields)
	}
	return []*orc.Column{schema.Root}, []string{"_col0"}
}

// hasRealNames is false for the files of old Hive, whose columns are _col0, _col1 and so on.
func hasRealNames(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		number, isGenerated := strings.CutPrefix(name, "_col")
		return !isGenerated || number == "" || !types.AllDigits(number)
	})
}

// Schema merges the schemas of the table's files, which must be described.
func (t *Table) Schema() (*Schema, error) {
	s := &Schema{stored: map[*orc.Schema][]*orc.Column{}}
	var samples []*File // the first file with each schema
	var realNames []string
	for i, f := range t.Files {
		if i > 0 && f.Schema == t.Files[i-1].Schema {
			continue
		}
		if _, seen := s.stored[f.Schema]; !seen {
			s.stored[f.Schema], samples = nil, append(samples, f)
			if _, names := columnsOf(f.Schema); realNames == nil && hasRealNames(names) {
				realNames = names
			}
		}
	}
	merger := schemaMerger{Schema: s, table: t, positions: map[string][]int{}}
	for _, f := range samples {
		if err := merger.add(f, realNames); err != nil {
			return nil, err
		}
	}
	return s, nil
}

type schemaMerger struct {
	*Schema
	table     *Table
	positions map[string][]int // by lower-case name; a file may repeat a name
	origins   []*File          // the file that gave each column its present type
}

func (m *schemaMerger) add(f *File, realNames []string) error {
	columns, names := columnsOf(f.Schema)
	if !hasRealNames(names) {
		copy(names, realNames)
	}
	stored, repeats := make([]*orc.Column, len(m.Columns)+len(columns)), map[string]int{}
	for i, column := range columns {
		// Where a file also stores a partition column, the folder's value wins.
		if types.FindField(m.table.Keys, names[i]) >= 0 {
			continue
		}
		folded := strings.ToLower(names[i])
		if repeats[folded] == len(m.positions[folded]) {
			m.positions[folded] = append(m.positions[folded], len(m.Columns))
			m.Columns, m.origins = append(m.Columns, types.Field{Name: names[i], Type: column.Type}), append(m.origins, f)
		}
		at := m.positions[folded][repeats[folded]]
		repeats[folded]++
		before := m.Columns[at].Type
		wider := types.Widen(before, column.Type)
		if wider == nil {
			return fault.New(fault.ErrInvalid, "the column %q is %s in %s, but %s in %s", names[i],
				before, m.table.PathOf(m.origins[at]), column.Type, m.table.PathOf(f))
		}
		if !wider.Equal(before) {
			m.Columns[at].Type, m.origins[at] = wider, f
		}
		stored[at] = column
	}
	m.stored[f.Schema] = stored
	return nil
}

// Stored returns the ORC column that holds a column, or a field within it, in the files with
// the given schema. It is nil if they lack it.
func (s *Schema) Stored(schema *orc.Schema, column int, fields []string) *orc.Column {
	stored := s.stored[schema]
	if column >= len(stored) {
		return nil
	}
	found := stored[column]
	for _, name := range fields {
		if found == nil {
			break
		}
		at := types.FindField(found.Type.Fields, name)
		if at < 0 {
			return nil
		}
		found = found.Children[at]
	}
	return found
}
