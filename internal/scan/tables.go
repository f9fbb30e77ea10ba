package scan

import (
	"context"
	"strings"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/guard"
	"github.com/minisql/minisql/internal/sql/parse"
)

// List lists a table without opening its files.
func (src *Provider) List(name *parse.Table, filter catalog.Filter) (*catalog.Table, error) {
	return src.ListUnder(src.ctx, name, filter)
}

// ListUnder is List under a context that is derived from the source's.
func (src *Provider) ListUnder(ctx context.Context, name *parse.Table, filter catalog.Filter) (t *catalog.Table, err error) {
	if name.Version != nil {
		ctx = catalog.AsOf(ctx, *name.Version)
	}
	if name.Path == nil {
		t, err = src.lake.Catalog.FindPath(ctx, name.Location, filter)
	} else {
		t, err = src.Names().Find(ctx, name.Path.Texts(), src.options.Schema, filter)
	}
	if err == nil {
		guard.NoteTable(ctx, t)
	}
	if err == nil && name.Version != nil && t.Metadata() == nil {
		return nil, name.RefuseVersion()
	}
	return t, fault.Place(err, name.Span)
}

// Table lists a table and describes its files. where is the filter that it will be read with, or nil.
func (src *Provider) Table(name *parse.Table, filter catalog.Filter, where *parse.Expr) (*catalog.Table, error) {
	defer timed(&src.listingTime)()
	named := map[string]bool{}
	where.Walk(func(e *parse.Expr) {
		for _, name := range e.Path {
			named[strings.ToLower(name.Text)] = true
		}
	})
	ctx := src.ctx
	if !src.options.NoIndex {
		ctx = catalog.WithRecords(ctx, func(path string) *catalog.Record { return src.recordOf(path, named) })
	}
	t, err := src.ListUnder(ctx, name, filter)
	if err != nil {
		return nil, err
	}
	if t.Metadata() != nil {
		return t, nil // see pruneByManifests
	}
	if t.IsKept() {
		return t, nil
	}
	if err := src.findLayouts(t, named); err != nil {
		return nil, err
	}
	src.lake.Catalog.Keep(t)
	return t, nil
}

// Unpruned does the same for all the partitions of a table that Table returned.
func (src *Provider) Unpruned(t *catalog.Table) (*catalog.Table, error) {
	defer timed(&src.listingTime)()
	all, err := src.lake.Catalog.Unpruned(src.ctx, t)
	if err != nil {
		return nil, err
	}
	return all, src.findLayouts(all, nil)
}

// mostOpenedInVain is how many indexes in a row may know no further file before the rest are left
// unopened. A new file is in none of them, and each manifest lists the whole table.
const mostOpenedInVain = 3

// findLayouts takes the layouts of files from the table's indexes, and opens only the other files.
// It starts with the indexes on the named columns, which a lookup will open anyway.
func (src *Provider) findLayouts(t *catalog.Table, named map[string]bool) error {
	// A manifest has this many files in the time that it takes to open one.
	const recordsPerOpen = 128
	var entries []*hindex.Entry
	if !src.options.NoIndex {
		entries = namedFirst(src.indexesOn(t), named)
	}
	left := countUndescribed(t)
	inVain := 0
	for _, entry := range entries {
		if left == 0 || inVain == mostOpenedInVain || left*recordsPerOpen < len(t.Files) {
			break
		}
		// The attempts before the last may have failed for a change that such an index cannot see.
		if entry.IgnoresInodes && src.options.Last || len(entries) > mostOpenedInVain && !reaches(entry, t) {
			continue
		}
		if err := src.takeLayoutsFrom(entry, t); err != nil {
			return err
		}
		inVain++
		stillLeft := countUndescribed(t)
		if stillLeft < left {
			left = stillLeft
			inVain = 0
		}
	}
	return src.lake.Catalog.Describe(src.ctx, t)
}

func namedFirst(entries []*hindex.Entry, named map[string]bool) []*hindex.Entry {
	var first, rest []*hindex.Entry
	for _, entry := range entries {
		if named[strings.ToLower(entry.Column[0])] {
			first = append(first, entry)
		} else {
			rest = append(rest, entry)
		}
	}
	return append(first, rest...)
}

func countUndescribed(t *catalog.Table) (n int) {
	for _, f := range t.Files {
		if f.Schema == nil {
			n++
		}
	}
	return n
}

func (src *Provider) takeLayoutsFrom(entry *hindex.Entry, t *catalog.Table) error {
	ix, err := src.lake.Indexes.Open(src.ctx, entry)
	if err != nil {
		return src.doWithout(entry, err)
	}
	src.lake.TakeLayouts(t, &entry.Definition, ix.Files)
	return nil
}

// TakeLayouts describes those of a table's files that an index knows, unchanged.
func (l *Lake) TakeLayouts(t *catalog.Table, d *hindex.Definition, indexed []*hindex.File) {
	var schema *format.Schema
	EachWithRecords(t, indexed, func(i int, records []*hindex.File) {
		f := t.Files[i]
		for _, record := range records {
			if f.Schema != nil || !d.IsUnchanged(record, f.Identity) {
				continue
			}
			if schema == nil || schema.Encoded != record.Schema {
				// Without a schema, the file is opened, and any error comes from there.
				schema, _ = l.Catalog.ParseSchema(record.Schema)
			}
			f.Layout = catalog.Layout{Schema: schema, Stripes: record.Stripes, Stride: record.Stride}
		}
	})
}
