package plan

import (
	"slices"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/table"
)

// ColumnKind is where the values of a column come from.
type ColumnKind uint8

// The sources. Column.Varies says which are constant within a file.
const (
	Stored ColumnKind = iota
	PartitionKey
	FilePath
	FileSize
	FileModified
	FileLine
)

// Column is a column that a query names, or a field within one.
type Column struct {
	Name     string
	Type     *types.Type
	Kind     ColumnKind
	Position int      // among the schema's columns, or the table's keys
	Fields   []string // that lead into a struct
	// Declared says that CREATE TABLE gave its type, which may not hold what the files store.
	Declared bool

	storedKey bool  // a PartitionKey that files outside its folders store
	clash     error // why no type holds it in all files
}

// Clash returns why no type holds the column in all files, or nil. Such a column cannot be read.
func (c Column) Clash() error { return c.clash }

// Varies reports whether some file may hold more than one value of the column.
func (c Column) Varies() bool { return c.Kind == Stored || c.Kind == FileLine || c.storedKey }

// StoredIn returns the stored column behind c in a file, or nil if c is constant there.
func (c *Column) StoredIn(schema *table.Schema, f *table.File) *format.Column {
	switch {
	case c.Kind == Stored:
		return schema.Stored(f, c.Position, c.Fields)
	case c.Kind == FileLine:
		return f.Schema.Line
	case c.storedKey:
		return schema.StoredKey(f, c.Position)
	default:
		return nil
	}
}

// FitOf returns how the values of the stored column behind c become its own.
func (c *Column) FitOf(stored *format.Column) types.Fit {
	if !c.Declared {
		return types.Widened
	}
	return types.FitOf(stored.Type, c.Type)
}

// Constant returns the value of a column that is not Stored, in a file that does not store it.
func (c *Column) Constant(t *table.Table, f *table.File) types.Value {
	switch c.Kind {
	case PartitionKey:
		return f.Partition.Values[c.Position]
	case FilePath:
		return types.Value{Text: t.PathOf(f)}
	case FileSize:
		return types.Value{Int: f.Size}
	default:
		return types.Value{Wide: types.Time(0, f.ModTime), Null: f.Undated}
	}
}

var hiddenColumns = []Column{
	{Name: "$path", Type: types.Of(types.Varchar), Kind: FilePath},
	{Name: "$file_size", Type: types.Of(types.BigInt), Kind: FileSize},
	{Name: "$file_modified_time", Type: &types.Type{Kind: types.Timestamp, Instant: true}, Kind: FileModified},
}

// ColumnsOf returns all the columns of a table.
func ColumnsOf(t *table.Table, schema *table.Schema) []Column {
	columns := make([]Column, 0, len(schema.Columns)+len(t.Keys)+len(hiddenColumns))
	for i, field := range schema.Columns {
		columns = append(columns, Column{Name: field.Name, Type: field.Type, Kind: Stored, Position: i, clash: schema.Clashes[i]})
	}
	for i, key := range keyColumns(t.Keys) {
		key.storedKey, key.clash = schema.Keys[i].Used, schema.Keys[i].Clash
		columns = append(columns, key)
	}
	for i := range columns {
		columns[i].Declared = t.Declared != nil
	}
	columns = append(columns, hiddenColumns...)
	if schema.HasLines {
		columns = append(columns, Column{Name: "$line", Type: types.Of(types.BigInt), Kind: FileLine})
	}
	return columns
}

func keyColumns(keys []types.Field) []Column {
	columns := make([]Column, len(keys))
	for i, key := range keys {
		columns[i] = Column{Name: key.Name, Type: key.Type, Kind: PartitionKey, Position: i}
	}
	return columns
}

// Is reports whether two columns of one table are the same.
func (c Column) Is(other Column) bool { return c.Holds(other) && other.Holds(c) }

// Holds reports whether part is c or a field within it.
func (c *Column) Holds(part Column) bool {
	depth := len(c.Fields)
	return c.Kind == part.Kind && c.Position == part.Position && depth <= len(part.Fields) && slices.Equal(c.Fields, part.Fields[:depth])
}
