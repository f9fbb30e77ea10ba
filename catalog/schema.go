package catalog

import (
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
)

// Schema is the union of the columns of a table's files, without its partition columns.
type Schema struct {
	Columns []types.Field
	// stored has, for each schema that a file has, the stored column behind each of Columns, or nil.
	stored map[*format.Schema][]*format.Column
	// clashes has, for each of Columns, why no type holds it, or nil. Its type is then unknown.
	clashes []error
	keys    []storedKey // for each of the table's keys
	// byID stands in for stored in a table whose columns have IDs.
	byID func(*File) []*format.Column
}

// columnsOf returns the top-level columns of a file and their names.
func columnsOf(schema *format.Schema) ([]*format.Column, []string) {
	root := schema.Root
	if hasEvents(schema) {
		root = root.Children[eventRow]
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

// schema merges the schemas of the files.
func (folders) schema(t *Table) *Schema {
	s := &Schema{stored: map[*format.Schema][]*format.Column{}, keys: make([]storedKey, len(t.Keys))}
	samples := t.samples()
	var realNames []string
	for _, f := range samples {
		if _, names := columnsOf(f.Schema); hasRealNames(names) {
			realNames = names
			break
		}
	}
	merger := schemaMerger{Schema: s, table: t, positions: map[string][]int{}}
	for _, f := range samples {
		merger.add(f, realNames)
	}
	s.clashes = make([]error, len(s.Columns))
	for i, column := range s.Columns {
		s.Columns[i].Type, s.clashes[i] = t.widest(column.Name, samples, s.storedAt(i))
	}
	for i := range s.keys {
		s.keys[i].reconcile(t, i)
	}
	return s
}

type samplesKey struct{}

// samples returns the first file with each schema.
func (t *Table) samples() []*File { return Derived(t, samplesKey{}, t.findSamples) }

func (t *Table) findSamples() (samples []*File) {
	seen := map[*format.Schema]bool{}
	for i, f := range t.Files {
		if (i == 0 || f.Schema != t.Files[i-1].Schema) && !seen[f.Schema] {
			seen[f.Schema] = true
			samples = append(samples, f)
		}
	}
	return samples
}

// schemaMerger matches the columns of files by name.
type schemaMerger struct {
	*Schema
	table     *Table
	positions map[string][]int // by lower-case name; a file may repeat a name
}

func (m *schemaMerger) add(f *File, realNames []string) {
	columns, names := columnsOf(f.Schema)
	if !hasRealNames(names) {
		copy(names, realNames)
	}
	stored, repeats := make([]*format.Column, len(m.Columns)+len(columns)), map[string]int{}
	for i, column := range columns {
		if key := types.FindField(m.table.Keys, names[i]); key >= 0 {
			m.keys[key].add(f.Schema, column)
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
	m.stored[f.Schema] = stored
}

func (s *Schema) storedAt(column int) func(*File) *format.Column {
	return func(f *File) *format.Column { return s.Stored(f, column, nil) }
}

// widest returns the type that holds a column as each of files stores it, or nil if none stores it.
// If there is no such type, it returns the unknown one and the reason.
func (t *Table) widest(name string, files []*File, stored func(*File) *format.Column) (*types.Type, error) {
	var widest *types.Type
	var origin *File
	for _, f := range files {
		column := stored(f)
		if column == nil {
			continue
		}
		wider := column.Type
		if widest != nil {
			wider = types.Widen(widest, column.Type)
		}
		if wider == nil {
			return types.Of(types.Unknown), clash(name, widest, t.PathOf(origin), column.Type, t.PathOf(f))
		}
		if widest == nil || !wider.Equal(widest) {
			widest, origin = wider, f
		}
	}
	return widest, nil
}

func clash(name string, first *types.Type, firstPath string, second *types.Type, secondPath string) error {
	return fault.New(fault.ErrInvalid, "the column %q is %s in %s, but %s in %s", name, first, firstPath, second, secondPath)
}

// Clash returns why no type holds one of Columns in all files, or nil. Such a column cannot be read.
func (s *Schema) Clash(column int) error { return s.clashes[column] }

// Narrow gives the columns that the files of kept store the types that they have there. s is the
// schema of a table that kept was pruned from; of the struct fields that only s has, the wanted ones stay.
func (s *Schema) Narrow(kept *Table, wanted func(field string) bool) {
	if s.byID != nil {
		return
	}
	samples := kept.samples()
	for i, column := range s.Columns {
		if narrow, clash := kept.widest(column.Name, samples, s.storedAt(i)); narrow != nil {
			s.Columns[i].Type, s.clashes[i] = withFields(narrow, column.Type, wanted), clash
		}
	}
}

// withFields returns narrow with the wanted fields that only wide has, at any depth.
func withFields(narrow, wide *types.Type, wanted func(field string) bool) *types.Type {
	if narrow.Layout() != types.Nested || narrow.Kind != wide.Kind {
		return narrow
	}
	fields := slices.Clone(narrow.Fields)
	for at, field := range wide.Fields {
		if narrow.Kind == types.Struct {
			at = types.FindField(narrow.Fields, field.Name)
		}
		if at >= 0 {
			fields[at].Type = withFields(fields[at].Type, field.Type, wanted)
		} else if wanted(field.Name) {
			fields = append(fields, field)
		}
	}
	return &types.Type{Kind: narrow.Kind, Fields: fields}
}

// Stored returns the stored column that holds a column, or a field within it, in a file. It is nil if that lacks it.
func (s *Schema) Stored(f *File, column int, fields []string) *format.Column {
	stored := s.stored[f.Schema]
	if s.byID != nil {
		stored = s.byID(f)
	}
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
