package table

import (
	"slices"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
)

// Schema is the columns of a table, without its partition columns, and where its files store them.
type Schema struct {
	Columns []types.Field
	// Clashes has, for each of Columns, why no type holds it in all files, or nil. Such a column cannot be read.
	Clashes []error
	// Keys has an entry for each of the table's keys.
	Keys []StoredKey
	// Order, if set, has the positions among Columns and then the keys, in the order in which users see them.
	Order []int
	// HasLines is true of a table of text.
	HasLines bool
	Mapping
}

// NewSchema returns a schema without clashes, for a table whose files do not give its keys.
func NewSchema(t *Table, columns []types.Field, mapping Mapping) *Schema {
	return &Schema{Columns: slices.Clone(columns), Clashes: make([]error, len(columns)), Keys: make([]StoredKey, len(t.Keys)), Mapping: mapping}
}

// InOrder puts a list that begins with an item for each column and key into the schema's Order.
func InOrder[T any](s *Schema, items []T) []T {
	given := slices.Clone(items[:len(s.Order)])
	for i, position := range s.Order {
		items[i] = given[position]
	}
	return items
}

// Mapping finds a table's columns in its described files: by name, by position or by field ID.
type Mapping interface {
	// ColumnsIn returns the stored column behind each of the table's, or nil. The last may be left out if they are nil.
	ColumnsIn(f *File) []*format.Column
	// SharesColumns reports whether ColumnsIn gives the same for two files.
	SharesColumns(a, b *File) bool
}

// SchemaMapping is a Mapping that depends on nothing but a file's schema.
type SchemaMapping map[*format.Schema][]*format.Column

// ColumnsIn implements Mapping.
func (m SchemaMapping) ColumnsIn(f *File) []*format.Column { return m[f.Schema] }

// SharesColumns implements Mapping.
func (SchemaMapping) SharesColumns(a, b *File) bool { return a.Schema == b.Schema }

// Stored returns the stored column that holds a column, or a field within it, in a file. It is nil if that lacks it.
func (s *Schema) Stored(f *File, column int, fields []string) *format.Column {
	stored := s.ColumnsIn(f)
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

// StoredAt is Stored for one column and any file.
func (s *Schema) StoredAt(column int) func(*File) *format.Column {
	return func(f *File) *format.Column { return s.Stored(f, column, nil) }
}

// StoredKey is a partition key as files store it. Below a folder of the key, the folder's value wins.
// Elsewhere, as in the default folder of a table that Hive has skewed, a file gives its own.
type StoredKey struct {
	Columns map[*format.Schema]*format.Column
	// Used says that some file gives its own.
	Used bool
	// Clash is why no type holds it then, or nil.
	Clash error
}

// Add notes the column that has the key's name in files with a schema. Of several, the first counts.
func (k *StoredKey) Add(schema *format.Schema, column *format.Column) {
	if k.Columns == nil {
		k.Columns = map[*format.Schema]*format.Column{}
	}
	if k.Columns[schema] == nil {
		k.Columns[schema] = column
	}
}

// StoredKey returns the stored column that gives a file the key at a position, or nil if its partition does.
func (s *Schema) StoredKey(f *File, key int) *format.Column {
	if s.Keys[key].Columns == nil || !f.Partition.Lacks(key) {
		return nil
	}
	return s.Keys[key].Columns[f.Schema]
}
