package lookup

import (
	"context"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/catalog/declared"
	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// Env is the tables and indexes that an engine's statements share. Its paths are resolved.
type Env struct {
	// Catalogs have no declarations. Indexes.Catalog adds those.
	Catalogs            *catalog.Set
	Tables              *table.Reader
	Indexes             *hindex.Store
	Warehouse, IndexDir string
	Threads             int
}

// WorkersFor returns how many reads below a path to have under way. On an object store, most of them wait.
func (e *Env) WorkersFor(path string) int {
	if storage.TraitsOf(path).HighLatency {
		return min(4*e.Threads, max(e.Threads, storage.RemoteParallelism))
	}
	return e.Threads
}

// CatalogUnder returns the default catalog under some declarations.
func (e *Env) CatalogUnder(declarations []hindex.Declaration) *declared.Catalog {
	return &declared.Catalog{Base: e.Catalogs.Default(), IsBaseOnServer: e.Catalogs.HasServer(catalog.DefaultName), Warehouse: e.Warehouse, Declarations: declarations}
}

// LocationOf is how an index names its table, such that a warehouse can be moved or mounted elsewhere.
// A table of a catalog's server stays where it is, whichever folder is the warehouse.
func (e *Env) LocationOf(t *table.Table) string {
	if t.Registered != nil {
		return t.Path
	}
	return storage.NameIn(e.Warehouse, t.Path)
}

// TableOf returns where the table of an index was when the index was last written.
func (e *Env) TableOf(definition hindex.Definition) table.Ref {
	return table.Ref{Name: definition.Table, Path: storage.PathIn(e.Warehouse, definition.Location)}
}

// IsReplaced reports whether a writer is known to have replaced or dropped a generation of an index.
func (e *Env) IsReplaced(ctx context.Context, entry *hindex.Entry) bool {
	current, err := e.Indexes.Registry(ctx)
	return err == nil && !current.Has(entry)
}
