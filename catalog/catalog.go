// Package catalog is the seam for catalogs. A catalog knows names only: which schemas and tables there are,
// and where a table is. Package table says which files and rows it has.
//
// It is a part of the engine's implementation. Programs should use package engine.
package catalog

import (
	"context"
	"errors"

	"github.com/minisql/minisql/internal/table"
)

// Resolver is one catalog. It is safe for concurrent use.
type Resolver interface {
	// Schemas returns the wanted names of schemas, in order. It does no work for the others.
	Schemas(ctx context.Context, isWanted func(name string) bool) ([]string, error)
	// Tables returns the names of a schema's tables, in order. With no schema, they are those of
	// DefaultSchema or, if it has none, those of all schemas, each with its schema's name.
	Tables(ctx context.Context, schema string) ([]string, error)
	// Refs returns the tables of a schema or, with none, of all. Of those with one name, the first has it.
	Refs(ctx context.Context, schema string) ([]table.Ref, error)
	// Resolve calls open with the table that a name means, and returns its error, or a clearer one.
	// A catalog may save a request by trying a likely place first. So if open fails with
	// fault.ErrNotFound, it may be called again.
	Resolve(ctx context.Context, name Name, open func(table.Ref) error) error
	// Close releases the idle connections. Calls may still follow.
	Close()
}

// ErrIsSchema is in the error for a schema's name where a table's belongs.
var ErrIsSchema = errors.New("is a schema, not a table")

// AnyName wants every schema.
func AnyName(string) bool { return true }
