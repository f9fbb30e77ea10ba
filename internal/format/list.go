package format

import (
	"context"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// List is a key list as one statement reads it. Which row is its header depends on the names that the statement uses.
// Once that is settled, it is safe for concurrent use.
type List interface {
	// Columns and Rows are those under the present header.
	Columns() []types.Field
	Rows() int
	// ChangeHeader takes a header that suits the statement better, if there is one that it has not had yet.
	// hasFailed says that the statement has a name that nothing has.
	ChangeHeader(ctx context.Context, use ListUse, hasFailed bool) (changed bool)
	// Flaw returns what is wrong with the list under the present header, or nil.
	Flaw(use ListUse, hasFailed bool) error
	// Confirm fails if the present header may be a key. Otherwise it returns what the user should be told of it.
	Confirm(use ListUse) (notes []string, err error)
	// TitleNotes tell of the rows that are skipped above the header.
	TitleNotes() []string
	// Read gives out the columns at some positions, in batches that are valid during the call.
	Read(ctx context.Context, positions []int, out func(*vector.Batch) error) error
	// LineOf returns the first line on which a column has the given cell, or 0.
	LineOf(ctx context.Context, position int, cell string) int
}

// ListUse is what a statement does with the names of a key list's columns. That tells which row is the header.
type ListUse struct {
	// Named are the list's columns that the statement names.
	Named []string
	// Missed are the names that were looked for among its columns in vain, in order.
	Missed []string
	// HidesNames says that it is read for something other than a result that shows all its names.
	HidesNames bool
	// MatchesName says that an IN compares it with a column of the same name.
	MatchesName bool
}
