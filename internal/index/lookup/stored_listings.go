package lookup

import (
	"slices"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/table"
)

// StoredListings returns what an index has stored of the folders of the table at a path, or nil if they must be listed.
// They must if the table has any index that promises to see a change within a file.
func (x *Indexes) StoredListings(path string, named map[string]bool) *table.StoredListings {
	entries := x.entriesAt(path)
	comparesFiles := func(entry *hindex.Entry) bool { return !entry.TrustsFolders }
	if len(entries) == 0 || slices.ContainsFunc(entries, comparesFiles) {
		return nil
	}
	entry := namedFirst(entries, named)[0]
	ix, err := x.env.Indexes.Open(x.ctx, entry)
	if err != nil {
		return nil // whatever needs the index next reports it
	}
	return &table.StoredListings{Index: entry.Name, Version: x.registry, Listing: ix.Listing}
}
