package scan

import (
	"errors"
	"strings"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/guard"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/table"
)

// List lists a table without opening its files. The name's version and the session's settings are added to options.
func (src *Provider) List(name *parse.Table, options table.Options) (t *table.Table, err error) {
	options.Version = name.Version
	options.TrustFolders = options.TrustFolders || src.options.TrustFolders
	if name.Path == nil {
		t, err = src.lake.Paths().Open(src.ctx, name.Location, options)
	} else {
		err = src.resolve(name.Path, func(ref table.Ref) (err error) {
			t, err = src.lake.Tables.Open(src.ctx, ref, options)
			return err
		})
	}
	if errors.Is(err, table.ErrNoVersions) {
		return nil, name.RefuseVersion()
	}
	if err != nil {
		return nil, fault.Place(err, name.Span)
	}
	guard.NoteTable(src.ctx, t)
	return t, nil
}

func (src *Provider) resolve(written parse.Path, open func(table.Ref) error) error {
	name, err := catalog.ParseName(written.Texts(), src.options.Schema)
	if err != nil {
		return err
	}
	return src.Catalog().Resolve(src.ctx, name, open)
}

// Table lists a table and describes its files. where is the filter that it will be read with, or nil.
func (src *Provider) Table(name *parse.Table, filter table.Filter, where *parse.Expr) (*table.Table, error) {
	named := map[string]bool{}
	where.Walk(func(e *parse.Expr) {
		for _, name := range e.Path {
			named[strings.ToLower(name.Text)] = true
		}
	})
	return src.described(name, table.Options{Filter: filter}, named)
}

// Describe returns as much of a table as its schema needs.
func (src *Provider) Describe(name *parse.Table) (*table.Table, error) {
	return src.described(name, table.Options{ColumnsOnly: true}, nil)
}

func (src *Provider) described(name *parse.Table, options table.Options, named map[string]bool) (*table.Table, error) {
	defer timed(&src.listingTime)()
	if !src.options.NoIndex {
		options.StoredListings = func(path string) *table.StoredListings { return src.storedListings(path, named) }
	}
	t, err := src.List(name, options)
	if err != nil {
		return nil, err
	}
	if !t.SchemaNeedsFiles() {
		return t, nil // see pruneByMetadata
	}
	if t.IsCached() {
		return t, nil
	}
	if err := src.findLayouts(t, named); err != nil {
		return nil, err
	}
	src.lake.Tables.Cache(t)
	return t, nil
}

// Unpruned does the same for all the partitions of a table that Table returned.
func (src *Provider) Unpruned(t *table.Table) (*table.Table, error) {
	defer timed(&src.listingTime)()
	all, err := src.lake.Tables.Unpruned(src.ctx, t)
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
func (src *Provider) findLayouts(t *table.Table, named map[string]bool) error {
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
	return src.lake.Tables.Describe(src.ctx, t)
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

func countUndescribed(t *table.Table) (n int) {
	for _, f := range t.Files {
		if f.Schema == nil {
			n++
		}
	}
	return n
}

func (src *Provider) takeLayoutsFrom(entry *hindex.Entry, t *table.Table) error {
	ix, err := src.lake.Indexes.Open(src.ctx, entry)
	if err != nil {
		return src.doWithout(entry, err)
	}
	src.lake.TakeLayouts(t, &entry.Definition, ix.Files)
	return nil
}

// TakeLayouts describes those of a table's files that an index knows, unchanged.
func (l *Lake) TakeLayouts(t *table.Table, d *hindex.Definition, indexed []*hindex.File) {
	var schema *format.Schema
	EachWithRecords(t, indexed, func(i int, records []*hindex.File) {
		f := t.Files[i]
		for _, record := range records {
			if f.Schema != nil || !d.IsUnchanged(record, f.Identity) {
				continue
			}
			if schema == nil || schema.Encoded != record.Schema {
				// Without a schema, the file is opened, and any error comes from there.
				schema, _ = l.Tables.ParseSchema(record.Schema)
			}
			f.Layout = table.Layout{Schema: schema, Stripes: record.Stripes, Stride: record.Stride}
		}
	})
}
