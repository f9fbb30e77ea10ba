package lookup

import (
	"slices"
	"strings"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/index"
	"github.com/minisql/minisql/internal/index/keys"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/plan"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// An index of runs that has a bookmark stands in for the list of its table's files. It names those that may have
// the keys, and the table adds those that have come since. A lookup then goes on as usual, on those few.
// If anything is amiss, the table is listed, and the lookup that follows says what is wrong.

// subsetIndex is the Index of a table.Subset.
type subsetIndex struct {
	entry *hindex.Entry
	found *hindex.Index
}

func subsetIndexOf(t *table.Table) (_ subsetIndex, isSubset bool) {
	if t.Subset == nil {
		return subsetIndex{}, false
	}
	return t.Subset.Index.(subsetIndex), true
}

// MayHaveBookmark reports whether an index is of the sort that gets one.
func MayHaveBookmark(d *hindex.Definition) bool {
	return d.Kind.Structure() == hindex.SortedRuns && IsWholeTable(d.Scope)
}

func (x *Indexes) bookmarkedAt(path string) []*hindex.Entry {
	return slices.DeleteFunc(x.entriesAt(path), func(entry *hindex.Entry) bool { return !MayHaveBookmark(&entry.Definition) })
}

// Bookmark returns one that an index has stored of the table at a path, or "". It prefers the indexes on the named columns.
func (x *Indexes) Bookmark(path string, named map[string]bool) string {
	entries := namedFirst(x.bookmarkedAt(path), named)
	if len(entries) == 0 {
		return ""
	}
	ix, err := x.env.Indexes.OpenManifest(x.ctx, entries[0])
	if err != nil {
		return ""
	}
	return ix.Bookmark.Version
}

// MayFindFiles reports whether an index on one of the named columns may have a bookmark.
func (x *Indexes) MayFindFiles(t *table.Table, named map[string]bool) bool {
	return slices.ContainsFunc(x.bookmarkedAt(t.Path), func(entry *hindex.Entry) bool {
		d, err := Follow(entry.Definition, t)
		return err == nil && named[strings.ToLower(d.Column[0])]
	})
}

// FindFiles returns, for a node whose table is Deferred, a Subset with all the files in which some conditions may all hold, or nil.
func (x *Indexes) FindFiles(node *plan.Scan, conditions ...*expr.Expr) *table.Table {
	for _, condition := range conditions {
		if condition == nil {
			continue
		}
		for _, entry := range x.bookmarkedAt(node.Table.Path) {
			placed := x.place(entry, node)
			if placed == nil {
				continue
			}
			if tests := withFewLists(keys.Predicate(condition, []*keys.Placed{placed})); tests != nil {
				if subset := x.findWith(entry, placed.Key, node, tests); subset != nil {
					return subset
				}
			}
		}
	}
	return nil
}

func (x *Indexes) findWith(entry *hindex.Entry, key *keys.Key, node *plan.Scan, tests *prune.Predicate) *table.Table {
	ix, err := x.env.Indexes.OpenManifest(x.ctx, entry)
	if err != nil || ix.Bookmark.Version == "" {
		return nil
	}
	changes := node.Table.Deferred.Since(ix.Bookmark.Version)
	if changes == nil {
		return nil
	}
	samples, areSound := x.env.RestoreSamples(ix, changes, key, node.Schema, node.Columns)
	if !areSound {
		return nil
	}
	sought, isExact := keysIn(samples, key, node.Schema, tests)
	// So many keys cost about as much to look for as a row group does to scan.
	const keysPerGroup = 16
	limits, totals := tuning.From(x.ctx), ix.Totals()
	if !isExact || len(sought) > max(limits.FreeKeys, keysPerGroup*totals.Groups) {
		return nil
	}
	found, err := ix.Find(x.ctx, sought, limits.FoundGroups, storage.Workers(x.env.IndexDir, x.env.Threads))
	if found == nil || err != nil {
		return nil
	}
	var earlier []table.NotedFile
	for i, record := range found.Files {
		if i == 0 || record.Path != found.Files[i-1].Path {
			earlier = append(earlier, table.NotedFile{Path: record.Path, Note: record.Note})
		}
	}
	t, err := changes.Table(earlier)
	if err != nil {
		return nil
	}
	for _, record := range found.Files {
		totals.Subtract(record)
	}
	t.Subset = &table.Subset{Files: totals.Files, Stripes: totals.Stripes, Groups: totals.Groups, Index: subsetIndex{entry, found}}
	return t
}

// keysIn returns the keys of all the tests, in each type in which some of the samples store them.
func keysIn(samples []*table.File, key *keys.Key, schema *table.Schema, tests *prune.Predicate) (all []hindex.Key, isExact bool) {
	isExact = true
	var seen []*types.Type
	for _, f := range samples {
		stored := key.InputsIn(schema, f).Type
		if stored == nil || slices.ContainsFunc(seen, stored.Equal) {
			continue
		}
		seen = append(seen, stored)
		tests.Leaves(func(test *prune.Predicate) {
			more, areExact := index.KeysOf(test, stored)
			all, isExact = append(all, more...), isExact && areExact
		})
	}
	return all, isExact
}

// RestoreSamples returns a described file for each sample of an index's bookmark. It fails unless the keys of
// all the index's files still mean what they did, and some columns can be read from all those files.
func (e *Env) RestoreSamples(ix *hindex.Index, changes table.Changes, key *keys.Key, schema *table.Schema, columns []plan.Column) (samples []*table.File, areSound bool) {
	for _, record := range ix.Bookmark.Samples {
		f, err := changes.Sample(table.NotedFile{Path: record.Path, Note: record.Note})
		if err == nil {
			f.Schema, err = e.Tables.ParseSchema(record.Schema)
		}
		if err != nil || !key.InputsIn(schema, f).Made(record) {
			return nil, false
		}
		for _, c := range columns {
			if c.StoredIn(schema, f).Refusal(c.Name) != nil {
				return nil, false
			}
		}
		samples = append(samples, f)
	}
	return samples, true
}

// open returns an index as far as a table needs it. It is nil if the table is so small a Subset that its files cost less than the index's records.
func (x *Indexes) open(entry *hindex.Entry, t *table.Table) (*hindex.Index, error) {
	subset, isSubset := subsetIndexOf(t)
	switch {
	case isSubset && subset.entry == entry:
		return subset.found, nil
	case isSubset && max(len(t.Files), 1)*recordsPerOpen < t.Subset.Files:
		return nil, nil
	default:
		return x.env.Indexes.Open(x.ctx, entry)
	}
}
