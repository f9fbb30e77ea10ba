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
	// Catalog has no declarations. Indexes.Catalog adds those.
	Catalog             catalog.Resolver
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

// CatalogUnder returns the catalog under some declarations.
func (e *Env) CatalogUnder(declarations []hindex.Declaration) *declared.Catalog {
	return &declared.Catalog{Base: e.Catalog, Warehouse: e.Warehouse, Declarations: declarations}
}

// LocationOf is how an index names its table, such that a warehouse can be moved or mounted elsewhere.
func (e *Env) LocationOf(t *table.Table) string { return storage.NameIn(e.Warehouse, t.Path) }

// TableOf returns where the table of an index is.
func (e *Env) TableOf(definition hindex.Definition) table.Ref {
	path := definition.Location
	if !storage.IsWhole(path) {
		path = storage.Join(e.Warehouse, path)
	}
	return table.Ref{Name: definition.Table, Path: path}
}

// IsReplaced reports whether a writer is known to have replaced or dropped a generation of an index.
func (e *Env) IsReplaced(ctx context.Context, entry *hindex.Entry) bool {
	current, err := e.Indexes.Registry(ctx)
	return err == nil && !current.Has(entry)
}
