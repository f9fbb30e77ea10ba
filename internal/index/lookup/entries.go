package lookup

import (
	"slices"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// entriesOn returns the indexes of a table's folder, under whatever name and columns they were made.
func (x *Indexes) entriesOn(t *table.Table) []*hindex.Entry {
	own := x.entriesAt(t.Path)
	// On an object store the search takes requests, so it is left to tables that would be scanned.
	if !mayHaveMoved(t.Ref) || own != nil && storage.TraitsOf(t.Path).HighLatency {
		return own
	}
	moved, isKnown := x.moved[t.Path]
	if !isKnown {
		moved = x.movedWith(t.Ref)
		if x.moved == nil {
			x.moved = map[string][]*hindex.Entry{}
		}
		x.moved[t.Path] = moved
	}
	return append(own, moved...)
}

func (x *Indexes) entriesAt(path string) (entries []*hindex.Entry) {
	x.readRegistry()
	for _, entry := range x.registry.Entries {
		if x.env.TableOf(entry.Definition).Path == path {
			entries = append(entries, entry)
		}
	}
	return entries
}

// IsOn reports whether an index is of a table.
func (x *Indexes) IsOn(entry *hindex.Entry, ref table.Ref) bool {
	return x.env.TableOf(entry.Definition).Path == ref.Path || x.hasMovedTo(entry, ref)
}

func mayHaveMoved(ref table.Ref) bool {
	return ref.Registered != nil && ref.Registered.IsManaged && ref.Declared != nil
}

func (x *Indexes) movedWith(ref table.Ref) (moved []*hindex.Entry) {
	entries := x.registry.Entries
	hasMoved := make([]bool, len(entries))
	// A cancelled statement fails at its next read.
	_ = work.Each(x.ctx, len(entries), storage.Workers(ref.Path, 1), func(i int) error {
		hasMoved[i] = x.hasMovedTo(entries[i], ref)
		return nil
	})
	for i, entry := range entries {
		if hasMoved[i] {
			moved = append(moved, entry)
		}
	}
	return moved
}

// hasMovedTo reports whether the folder of an index is gone, and a table has its files, as after a metastore has renamed it.
// A wrong answer costs only time, since each file's identity is checked before its filters are used.
func (x *Indexes) hasMovedTo(entry *hindex.Entry, ref table.Ref) bool {
	old := x.env.TableOf(entry.Definition).Path
	if !mayHaveMoved(ref) || old == ref.Path || storage.TraitsOf(old) != storage.TraitsOf(ref.Path) {
		return false
	}
	return types.FindField(ref.Declared.Columns, entry.Column[0]) >= 0 && x.isGone(old) && x.hasFilesOf(entry, ref)
}

func (x *Indexes) isGone(dir string) bool {
	_, err := x.env.Tables.Store.Stat(x.ctx, dir)
	return storage.IsMissing(err)
}

func (x *Indexes) hasFilesOf(entry *hindex.Entry, ref table.Ref) bool {
	const mostTried = 8
	ix, err := x.env.Indexes.Open(x.ctx, entry)
	if err != nil {
		return false
	}
	inside := slices.DeleteFunc(slices.Clone(ix.Files), func(f *hindex.File) bool { return storage.IsWhole(f.Path) })
	for i := 0; i < len(inside); i += len(inside)/mostTried + 1 {
		found, err := x.env.Tables.Store.Stat(x.ctx, storage.Join(ref.Path, inside[i].Path))
		if err == nil && entry.IsUnchanged(inside[i], found.Identity) {
			return true
		}
	}
	return false
}
