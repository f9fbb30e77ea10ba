// Package stats counts the work that one statement does.
package stats

import (
	"context"
	"sync/atomic"
	"time"
)

// Stats is the work that a statement has done.
type Stats struct {
	// Files is the number of data files left after partition pruning.
	Files int64
	// FilesOpened is the number of data files opened for any reason.
	FilesOpened int64
	// FilesUnindexed is the number of files that a usable index should cover but that are new or changed.
	FilesUnindexed int64
	// Stripes is the number of stripes in Files.
	Stripes int64
	// StripesRead is the number of stripes of which any byte was decoded, less those that their own Bloom filters or dictionaries ruled out.
	StripesRead int64
	// RowGroupsRead is the number of row groups decoded.
	RowGroupsRead int64
	// BytesRead is the number of bytes read from data files.
	BytesRead int64
	// Requests is the number of requests sent to an object store, retries included.
	Requests int64
	// CatalogCalls is the number of calls to a catalog's server, without retries.
	CatalogCalls int64
	// Rows is the number of rows returned.
	Rows int64
	// Elapsed is the wall time.
	Elapsed time.Duration
}

// Counters is the form of Stats that workers add to.
type Counters struct {
	Files, FilesOpened, FilesUnindexed atomic.Int64
	Stripes, StripesRead               atomic.Int64
	RowGroupsRead, BytesRead, Requests atomic.Int64
	CatalogCalls                       atomic.Int64
	// ProbeWork is what probes of indexes were charged, in the unit of hindex.Probe.
	ProbeWork atomic.Int64
}

// Snapshot returns the counts so far. Rows and Elapsed are left to the caller.
func (c *Counters) Snapshot() Stats {
	return Stats{
		Files:          c.Files.Load(),
		FilesOpened:    c.FilesOpened.Load(),
		FilesUnindexed: c.FilesUnindexed.Load(),
		Stripes:        c.Stripes.Load(),
		StripesRead:    c.StripesRead.Load(),
		RowGroupsRead:  c.RowGroupsRead.Load(),
		BytesRead:      c.BytesRead.Load(),
		Requests:       c.Requests.Load(),
		CatalogCalls:   c.CatalogCalls.Load(),
	}
}

type contextKey struct{}

// With returns a context whose work is counted in c.
func With(ctx context.Context, c *Counters) context.Context {
	return context.WithValue(ctx, contextKey{}, c)
}

// From returns the counters of ctx, or throwaway ones if it has none.
func From(ctx context.Context) *Counters {
	if c, ok := ctx.Value(contextKey{}).(*Counters); ok {
		return c
	}
	return new(Counters)
}
