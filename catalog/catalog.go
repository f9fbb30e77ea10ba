// Package catalog is the seam for catalogs. A catalog knows names only: which schemas and tables there are,
// and where a table is. Package table says which files and rows it has.
//
// It is a part of the engine's implementation. Programs should use package engine.
package catalog

import (
	"context"
	"errors"
	"strings"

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
}

// ErrIsSchema is in the error for a schema's name where a table's belongs.
var ErrIsSchema = errors.New("is a schema, not a table")

// Driver is a kind of catalog.
type Driver struct {
	// Schemes are those of its URLs. The driver without any takes every other location as a folder on a store.
	Schemes []string
	// New returns the catalog at a location. It must be quick, and leave connections to the first call that needs them.
	New func(location string, tables *table.Reader) Resolver
}

var drivers = map[string]Driver{}

// Register adds a kind of catalog. It must not run beside any other call.
func Register(driver Driver) {
	if driver.Schemes == nil {
		drivers[""] = driver
	}
	for _, scheme := range driver.Schemes {
		drivers[scheme] = driver
	}
}

// Open returns the catalog at a URL or a resolved path.
func Open(location string, tables *table.Reader) Resolver {
	scheme, _, _ := strings.Cut(location, "://")
	driver, found := drivers[scheme]
	if !found {
		driver = drivers[""]
	}
	return driver.New(location, tables)
}

// AnyName wants every schema.
func AnyName(string) bool { return true }
