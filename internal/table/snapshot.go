package table

import (
	"context"

	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

// Snapshot is what only a table's kind knows of it. It is safe for concurrent use.
// A kind embeds BaseSnapshot, and writes Schema and whatever else it does in its own way.
type Snapshot interface {
	// Schema is asked through Table.Schema.
	Schema(t *Table) *Schema
	// Prune returns t without the files that are ruled out by what the metadata records. It opens none.
	// mayMatch also takes a nil file, with bounds that lie within those of every file. If it is true of that, it is of each.
	Prune(t *Table, mayMatch func(f *File, recorded Bounds) bool) *Table
	// PartitionRows returns the partition columns and their values, as SHOW PARTITIONS lists them.
	PartitionRows(t *Table) (columns []types.Field, rows [][]types.Value)
	// OpenFile also returns the file's real size, which may not be the one that the metadata records.
	OpenFile(ctx context.Context, store storage.Store, path string, f *File) (_ storage.File, size int64, err error)
	// Project returns a file's tail as the table needs it read.
	Project(f *File, tail *format.Tail) (*format.Tail, error)
	// CheckFile fails for a file, just described, that cannot be one of the table's.
	CheckFile(f *File) error
	// FieldIDs returns nil if the columns are known by their names alone.
	FieldIDs() FieldIDs
	// Bookmark returns a text for Options.Bookmark that stands for this version. It is empty if the kind has none.
	Bookmark(ctx context.Context) (string, error)
	// NoteOf returns what Changes need to know of a file besides its path.
	NoteOf(f *File) string
}

// Bounds returns what is recorded of a column, or of a field within one, in a file.
type Bounds func(f *File, column int, fields []string) prune.Bounds

// FieldIDs let an index follow a column that is renamed.
type FieldIDs interface {
	// FieldKey returns a text without commas that stands for a column, or a field within one, under any name. It is empty if there is none.
	FieldKey(path []string) string
	// FieldPath undoes FieldKey, if the key is of this table. The path is nil for a field that has been dropped.
	FieldPath(key string) (path []string, isOurs bool)
}

// BaseSnapshot reads files as they are stored, in the versions that were listed.
type BaseSnapshot struct{}

// Prune implements Snapshot.
func (BaseSnapshot) Prune(t *Table, _ func(*File, Bounds) bool) *Table { return t }

// PartitionRows implements Snapshot.
func (BaseSnapshot) PartitionRows(t *Table) (columns []types.Field, rows [][]types.Value) {
	for _, partition := range t.Partitions {
		rows = append(rows, partition.Values)
	}
	return t.Keys, rows
}

// OpenFile implements Snapshot.
func (BaseSnapshot) OpenFile(ctx context.Context, store storage.Store, path string, f *File) (storage.File, int64, error) {
	file, err := store.Open(ctx, path, f.Identity)
	return file, f.Size, err
}

// Project implements Snapshot.
func (BaseSnapshot) Project(_ *File, tail *format.Tail) (*format.Tail, error) { return tail, nil }

// CheckFile implements Snapshot.
func (BaseSnapshot) CheckFile(*File) error { return nil }

// FieldIDs implements Snapshot.
func (BaseSnapshot) FieldIDs() FieldIDs { return nil }

// Bookmark implements Snapshot.
func (BaseSnapshot) Bookmark(context.Context) (string, error) { return "", nil }

// NoteOf implements Snapshot.
func (BaseSnapshot) NoteOf(*File) string { return "" }
