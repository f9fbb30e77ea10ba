package lookup

import (
	"slices"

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
		return err == nil && mayBeNamed(&d, named)
	})
}

// FindFiles returns, for a node whose table is Deferred, a Subset with all the files in which some conditions may all hold, or nil.
func (x *Indexes) FindFiles(node *plan.Scan, conditions ...*expr.Expr) *table.Table {
	searches := x.searchesFor(node, conditions)
	limits := []int{tuning.From(x.ctx).FoundGroups}
	if len(searches) > 1 {
		// A rare key should spare the records of all the files that have a common one.
		limits = []int{1 + limits[0]/1024, limits[0]}
	}
	for _, mostGroups := range limits {
		var smallest *table.Table
		for _, s := range searches {
			subset := x.findWith(s, node, mostGroups)
			if subset != nil && (smallest == nil || len(subset.Files) < len(smallest.Files)) {
				smallest = subset
			}
			if smallest != nil && len(smallest.Files) <= 1 {
				break
			}
		}
		if smallest != nil {
			return smallest
		}
	}
	return nil
}

// fileSearch is what one index can test of a condition.
type fileSearch struct {
	entry *hindex.Entry
	key   *keys.Key
	tests *prune.Predicate
}

func (x *Indexes) searchesFor(node *plan.Scan, conditions []*expr.Expr) (searches []fileSearch) {
	for _, entry := range x.bookmarkedAt(node.Table.Path) {
		placed := x.place(entry, node)
		for _, condition := range conditions {
			if placed == nil || condition == nil {
				continue
			}
			if tests := keys.Predicate(condition, []*keys.Placed{placed}); tests != nil {
				searches = append(searches, fileSearch{entry, placed.Key, withFewLists(tests)})
			}
		}
	}
	return searches
}

func (x *Indexes) findWith(s fileSearch, node *plan.Scan, mostGroups int) *table.Table {
	ix, err := x.env.Indexes.OpenManifest(x.ctx, s.entry)
	if err != nil || ix.Bookmark.Version == "" {
		return nil
	}
	changes := node.Table.Deferred.Since(ix.Bookmark.Version)
	if changes == nil {
		return nil
	}
	samples, areSound := x.env.RestoreSamples(ix, changes, s.key, node.Schema, node.Columns)
	if !areSound {
		return nil
	}
	sought, isExact := keysIn(samples, s.key, node.Schema, s.tests)
	// So many keys cost about as much to look for as a row group does to scan.
	const keysPerGroup = 16
	totals := ix.Totals()
	if !isExact || len(sought) > max(tuning.From(x.ctx).FreeKeys, keysPerGroup*totals.Groups) {
		return nil
	}
	found, err := ix.Find(x.ctx, sought, mostGroups, storage.Workers(x.env.IndexDir, x.env.Threads))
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
	t.Subset = &table.Subset{Files: totals.Files, Stripes: totals.Stripes, Groups: totals.Groups, Index: subsetIndex{s.entry, found}}
	return t
}

// keysIn returns the keys of all the tests, in each type in which some of the samples store them.
func keysIn(samples []*table.File, key *keys.Key, schema *table.Schema, tests *prune.Predicate) (all []hindex.Conjunction, isExact bool) {
	isExact = true
	var seen []*types.Type
	for _, f := range samples {
		stored := key.InputsIn(schema, f).Type
		if stored == nil || slices.ContainsFunc(seen, stored.Equal) {
			continue
		}
		seen = append(seen, stored)
		tests.Leaves(func(test *prune.Predicate) {
			more, areExact := key.ProbeKeys(test, stored)
			isExact = isExact && areExact
			if areExact {
				all = append(all, more.(index.RunKeys).Conjunctions()...)
			}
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
