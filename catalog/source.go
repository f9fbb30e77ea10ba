package catalog

import (
	"context"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

// source is how a kind of table is made of its files: Hive folders, which with Deletes are ACID
// tables too, declared folders, or an Iceberg snapshot. Nothing outside this package asks which.
type source interface {
	schema(*Table) *Schema
	// unpruned returns the table with all its partitions.
	unpruned(context.Context, *Catalog, *Table) (*Table, error)
	partitionRows(*Table) (columns []types.Field, rows [][]types.Value)
	pathOf(*Table, *File) string
	// open also returns the file's real size, where the table's metadata records another.
	open(ctx context.Context, store storage.Store, path string, f *File) (_ storage.File, size int64, err error)
	// project returns a file's tail as the table needs it read.
	project(*File, *format.Tail) (*format.Tail, error)
	// metadata is nil for a table that has nothing but its files.
	metadata() Metadata
}

func (t *Table) source() source {
	switch {
	case t.Snapshot != nil && t.Snapshot.source != nil:
		return t.Snapshot.source
	case t.Declared != nil:
		return declaredFolders{}
	default:
		return folders{}
	}
}

// Schema returns the table's columns. Unless it has Metadata, its files must be described.
// A key whose type cannot hold what the files outside its folders store gets another in t.Keys.
func (t *Table) Schema() (*Schema, error) { return t.source().schema(t), nil }

// Unpruned lists all of a table again, for the sake of its schema. What is known of t's files
// carries over, and the other files do not count as opened by the statement.
func (c *Catalog) Unpruned(ctx context.Context, t *Table) (*Table, error) {
	return t.source().unpruned(ctx, c, t)
}

// PartitionRows returns the partition columns and their values, as SHOW PARTITIONS lists them.
func (t *Table) PartitionRows() (columns []types.Field, rows [][]types.Value) {
	return t.source().partitionRows(t)
}

// PathOf returns the full path of one of the table's files.
func (t *Table) PathOf(f *File) string { return t.source().pathOf(t, f) }

// Metadata returns what the table records of itself, or nil if it has nothing but its files.
func (t *Table) Metadata() Metadata { return t.source().metadata() }

// SharesColumns reports whether Schema.Stored gives the same columns for two described files of one table.
func (f *File) SharesColumns(other *File) bool {
	return f.Schema == other.Schema && (f.iceberg == nil || f.iceberg.SharesSpec(other.iceberg))
}
