// Package scan reads tables. It lists them, rules out what partitions, indexes and statistics allow,
// and decodes the rest, a split at a time.
//
// A Provider serves one attempt at a statement, and prepares a Scan for each table that is read.
// All pruning errs towards reading: what is not certain to hold no match is scanned.
package scan

import (
	"context"
	"fmt"
	"time"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/catalog/declared"
	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/index"
	"github.com/minisql/minisql/internal/index/keys"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// Lake is the tables and indexes that an engine's statements share. Its paths are resolved.
type Lake struct {
	// Catalog has no declarations. Provider.Catalog adds those.
	Catalog             catalog.Resolver
	Tables              *table.Reader
	Indexes             *hindex.Store
	Warehouse, IndexDir string
	Threads             int
}

// NewLake returns the lake of a warehouse. Its tables are read from one store, and its indexes kept in another.
func NewLake(tables storage.Store, warehouse string, indexes storage.Store, indexDir string, threads int) *Lake {
	reader := table.NewReader(tables, warehouse, threads)
	return &Lake{
		Catalog: catalog.Open(warehouse, reader), Tables: reader, Indexes: hindex.NewStore(indexes, indexDir, index.ResolveKind),
		Warehouse: warehouse, IndexDir: indexDir, Threads: threads,
	}
}

// Options are the settings of one attempt at a statement.
type Options struct {
	// Schema is the current schema, if one is chosen.
	Schema       string
	NoIndex      bool
	TrustFolders bool
	// Explaining makes scans find out why an index is not used.
	Explaining bool
	// Last makes the attempt scan, where it would otherwise ask to be repeated with a newer index.
	Last bool
	Warn func(message string)
	// Deletes, if not nil, is charged for the lists of deleted rows.
	Deletes *memory.Reservation
}

// Provider lists tables and prepares their scans. It is for one goroutine at a time, and so are its
// scans, apart from Run and Matches.
type Provider struct {
	ctx     context.Context
	lake    *Lake
	options Options

	registry     *hindex.Registry
	catalog      *declared.Catalog
	placed       map[placement]*keys.Placed
	listingTime  time.Duration
	deleteMemory deleteMemory
}

// NewProvider returns the source for one attempt. Its work is counted in the stats.Counters of ctx.
func NewProvider(ctx context.Context, lake *Lake, options Options) *Provider {
	return &Provider{ctx: ctx, lake: lake, options: options, deleteMemory: deleteMemory{reservation: options.Deletes}}
}

// ListingTime returns the time spent so far on listing tables and reading their schemas.
func (src *Provider) ListingTime() time.Duration { return src.listingTime }

// Schema returns the current schema, if one is chosen.
func (src *Provider) Schema() string { return src.options.Schema }

// Warnf reports trouble that does not change an answer.
func (src *Provider) Warnf(format string, args ...any) {
	src.options.Warn(fmt.Sprintf(format, args...))
}

// WorkersFor returns how many reads below a path to have under way. On an object store, most of them wait.
func (l *Lake) WorkersFor(path string) int {
	if storage.TraitsOf(path).HighLatency {
		return min(4*l.Threads, max(l.Threads, storage.RemoteParallelism))
	}
	return l.Threads
}

// Paths finds the tables and lists that are named by their paths.
func (l *Lake) Paths() catalog.Paths { return catalog.Paths{Tables: l.Tables, Warehouse: l.Warehouse} }

// CatalogUnder returns the lake's catalog under some declarations.
func (l *Lake) CatalogUnder(declarations []hindex.Declaration) *declared.Catalog {
	return &declared.Catalog{Base: l.Catalog, Warehouse: l.Warehouse, Declarations: declarations}
}

// LocationOf is how an index names its table, such that a warehouse can be moved or mounted elsewhere.
func (l *Lake) LocationOf(t *table.Table) string { return storage.NameIn(l.Warehouse, t.Path) }

// TableOf returns where the table of an index is.
func (l *Lake) TableOf(definition hindex.Definition) table.Ref {
	path := definition.Location
	if !storage.IsWhole(path) {
		path = storage.Join(l.Warehouse, path)
	}
	return table.Ref{Name: definition.Table, Path: path}
}

// timed returns a function that adds the time since now to total.
func timed(total *time.Duration) func() {
	start := time.Now()
	return func() { *total += time.Since(start) }
}
