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
	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/index"
	"github.com/minisql/minisql/internal/index/lookup"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// Lake is what an engine's statements share.
type Lake struct{ lookup.Env }

// NewLake returns the lake of a warehouse. Its tables are read from one store, and its indexes kept in another.
func NewLake(tables storage.Store, warehouse string, indexes storage.Store, indexDir string, threads int, servers ...catalog.Address) (*Lake, error) {
	reader := table.NewReader(tables, warehouse, threads)
	catalogs, err := catalog.OpenSet(servers, warehouse, reader)
	if err != nil {
		return nil, err
	}
	return &Lake{lookup.Env{
		Catalogs: catalogs, Tables: reader, Indexes: hindex.NewStore(indexes, indexDir, index.ResolveKind),
		Warehouse: warehouse, IndexDir: indexDir, Threads: threads,
	}}, nil
}

// Options are the settings of one attempt at a statement.
type Options struct {
	// Current is where a name is looked for, unless it says otherwise.
	Current      catalog.Place
	NoIndex      bool
	TrustFolders bool
	// Explaining makes scans find out why an index is not used.
	Explaining bool
	// Last makes the attempt scan, where it would otherwise fail so as to be repeated with a newer index.
	Last bool
	// CountsRows leaves no file uncounted.
	CountsRows bool
	Warn       func(message string)
	// Deletes, if not nil, is charged for the lists of deleted rows.
	Deletes *memory.Reservation
}

// Provider lists tables and prepares their scans. It is for one goroutine at a time, and so are its
// scans, apart from Run and Matches.
type Provider struct {
	ctx     context.Context
	lake    *Lake
	options Options

	indexes *lookup.Indexes
	// registered has what catalogs' servers, and lists of all tables, have said. So a statement sees one version of each table.
	registered   map[[3]string]table.Ref
	listingTime  time.Duration
	deleteMemory deleteMemory
}

// NewProvider returns the provider for one attempt. Its work is counted in the stats.Counters of ctx.
func NewProvider(ctx context.Context, lake *Lake, options Options) *Provider {
	indexes := lookup.NewIndexes(ctx, &lake.Env, lookup.Options{
		NoIndex: options.NoIndex, Explaining: options.Explaining, Last: options.Last, CountsRows: options.CountsRows, Warn: options.Warn,
	})
	return &Provider{
		ctx: ctx, lake: lake, options: options, indexes: indexes,
		registered: map[[3]string]table.Ref{}, deleteMemory: deleteMemory{reservation: options.Deletes},
	}
}

// ListingTime returns the time spent so far on listing tables and reading their schemas.
func (p *Provider) ListingTime() time.Duration { return p.listingTime }

// Warnf reports trouble that does not change an answer.
func (p *Provider) Warnf(format string, args ...any) {
	p.options.Warn(fmt.Sprintf(format, args...))
}

// Paths finds the tables and lists that are named by their paths.
func (l *Lake) Paths() catalog.Paths { return catalog.Paths{Tables: l.Tables, Warehouse: l.Warehouse} }

// timed returns a function that adds the time since now to total.
func timed(total *time.Duration) func() {
	start := time.Now()
	return func() { *total += time.Since(start) }
}
