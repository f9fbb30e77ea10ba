package catalog

import (
	"context"

	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
)

// Snapshot is what a table has whose files are not simply its rows.
type Snapshot struct {
	// Format is "Iceberg" or "Hive ACID".
	Format string
	// Read says, for EXPLAIN, which snapshot or which base and deltas make the table.
	Read string

	source source // nil if the table is listed like any folder
}

// Metadata is what a table with snapshots records of its columns and files, so that none need be opened to plan a query.
type Metadata interface {
	// File is the path at which the table can be found again as it is now.
	File() string
	// Bounds returns what is recorded of a column, or of a field within one, in a file.
	Bounds(f *File, column int, fields []string) prune.Bounds
	// FieldKey returns a text without commas that stands for a column, or a field within one, under any name. It is empty if there is none.
	FieldKey(path []string) string
	// FieldPath undoes FieldKey, if the key is of this table. The path is nil for a field that has been dropped.
	FieldPath(key string) (path []string, isOurs bool)
}

// Deletes says which rows of one data file are deleted. It is safe for concurrent use, and
// loads what it needs when it is first asked, so a lookup pays only for the files that it reads.
type Deletes interface {
	// Among returns, ascending and distinct, those of some rows that are deleted. They count from the stripe's start.
	Among(ctx context.Context, rows StripeRows) ([]int64, error)
}

// StripeRows are the rows From to To-1 of a stripe of an open data file. They lie in one row group.
type StripeRows struct {
	From, To int64
	// Before is the number of the file's rows in earlier stripes.
	Before int64
	// Read gives the column with those rows, for deletes that name rows by their stored values. It is valid until the next call for that column.
	Read func(c *format.Column) (*vector.Vector, error)
	// Hold counts bytes towards the memory limit until the statement ends. Call it before they are allocated or as they grow.
	Hold func(bytes int) error
}
