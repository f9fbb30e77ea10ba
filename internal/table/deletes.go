package table

import (
	"context"

	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
)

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
	// Schema is the file's.
	Schema *format.Schema
	// Read gives the column with those rows, for deletes that name rows by their stored values. It is valid until the next call for that column.
	// Among must pass its error on: if the values are too large, it is asked again about fewer rows.
	Read func(c *format.Column) (*vector.Vector, error)
	// Hold counts bytes towards the memory limit until the statement ends. Call it before they are allocated or as they grow. A negative number gives bytes back.
	Hold func(bytes int) error
}
