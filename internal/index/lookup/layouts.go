package lookup

import (
	"context"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/table"
)

// mostRedundantIndexes is how many indexes in a row may know no further file before the rest are left
// unopened. A new file is in none of them, and each manifest lists the whole table.
const mostRedundantIndexes = 3

// recordsPerOpen is how many files a manifest has in the time that it takes to open one.
const recordsPerOpen = 128

// FindLayouts takes the layouts of files from the table's indexes, and opens only the other files.
// It starts with the indexes on the named columns, which a lookup will open anyway.
func (x *Indexes) FindLayouts(t *table.Table, named map[string]bool) error {
	var entries []*hindex.Entry
	if subset, isSubset := subsetIndexOf(t); isSubset {
		x.env.TakeLayouts(t, &subset.entry.Definition, subset.found.Files)
	} else if !x.options.NoIndex {
		entries = namedFirst(x.entriesOn(t), named)
	}
	left := countUndescribed(t)
	redundant, consulted := 0, 0
	for _, entry := range entries {
		if left == 0 || redundant == mostRedundantIndexes || left*recordsPerOpen < len(t.Files) {
			break
		}
		// The attempts before the last may have failed for a change that such an index cannot see.
		if entry.IgnoresInodes && x.options.Last || len(entries) > mostRedundantIndexes && !reaches(entry, t) {
			continue
		}
		if err := x.takeLayoutsFrom(entry, t); err != nil {
			return err
		}
		consulted++
		redundant++
		stillLeft := countUndescribed(t)
		if stillLeft < left {
			left = stillLeft
			redundant = 0
		}
	}
	// An index serves a file only if that is cut into the same stripes and row groups.
	if consulted < len(entries) || x.options.CountsRows {
		return x.env.Tables.Describe(x.ctx, t)
	}
	return x.env.Tables.Skim(x.ctx, t)
}

func namedFirst(entries []*hindex.Entry, named map[string]bool) []*hindex.Entry {
	var first, rest []*hindex.Entry
	for _, entry := range entries {
		if mayBeNamed(&entry.Definition, named) {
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

func (x *Indexes) takeLayoutsFrom(entry *hindex.Entry, t *table.Table) error {
	ix, err := x.env.Indexes.Open(x.ctx, entry)
	if err != nil {
		return x.skipUnreadable(entry, err)
	}
	x.env.takeLayouts(t, &entry.Definition, ix.Files, func(f *table.File, record *hindex.File) {
		if f.NeedsRestarts(x.ctx) {
			f.Restarts = func(ctx context.Context) []byte { return x.env.Indexes.Restarts(ctx, entry, record) }
		}
	})
	return nil
}

// TakeLayouts describes those of a table's files that an index knows, unchanged.
func (e *Env) TakeLayouts(t *table.Table, d *hindex.Definition, indexed []*hindex.File) {
	e.takeLayouts(t, d, indexed, func(*table.File, *hindex.File) {})
}

func (e *Env) takeLayouts(t *table.Table, d *hindex.Definition, indexed []*hindex.File, took func(*table.File, *hindex.File)) {
	var schema *format.Schema
	EachWithRecords(t, indexed, func(i int, records []*hindex.File) {
		f := t.Files[i]
		for _, record := range records {
			if f.Schema != nil || !d.IsUnchanged(record, f.Identity) {
				continue
			}
			if schema == nil || schema.Encoded != record.Schema {
				// Without a schema, the file is opened, and any error comes from there.
				schema, _ = e.Tables.ParseSchema(record.Schema)
			}
			if schema != nil && t.CanHave(f, schema) {
				f.Layout = table.Layout{Schema: schema, Stripes: record.Stripes, Stride: record.Stride}
				took(f, record)
			}
		}
	})
}
