package lookup

import (
	"slices"
	"sync"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// An index belongs to a folder. A metastore moves the folder of a managed table that is renamed, so an index
// whose files have all left its folder, and are in that of such a table, is that table's until an update records it.
// A wrong guess costs only time, since each file's identity is checked before its filters are used.

// entriesOn returns the indexes of a table's folder, under whatever name and columns they were made.
func (x *Indexes) entriesOn(t *table.Table) []*hindex.Entry {
	own := x.entriesAt(t.Path)
	if !mayHaveMoved(t.Ref) {
		return own
	}
	moved, isKnown := x.moved[t.Path]
	if !isKnown {
		moved = x.movedWith(t.Ref, own != nil)
		if x.moved == nil {
			x.moved = map[string][]*hindex.Entry{}
		}
		x.moved[t.Path] = moved
	}
	return append(own, moved...)
}

func (x *Indexes) entriesAt(path string) []*hindex.Entry {
	x.readRegistry()
	if x.byFolder == nil {
		x.byFolder = map[string][]*hindex.Entry{}
		for _, entry := range x.registry.Entries {
			folder := x.folderOf(entry)
			x.byFolder[folder] = append(x.byFolder[folder], entry)
		}
	}
	return slices.Clone(x.byFolder[path])
}

func (x *Indexes) folderOf(entry *hindex.Entry) string { return x.env.TableOf(entry.Definition).Path }

// IsOn reports whether an index is of a table.
func (x *Indexes) IsOn(entry *hindex.Entry, ref table.Ref) bool {
	return x.folderOf(entry) == ref.Path || x.hasMovedTo(entry, ref)
}

func mayHaveMoved(ref table.Ref) bool {
	return ref.Registered != nil && ref.Registered.IsManaged && ref.Declared != nil
}

// movedWith opens other tables' indexes, which is little beside a scan. For a table that has its own, it looks only where that is free.
func (x *Indexes) movedWith(ref table.Ref, hasOwn bool) (moved []*hindex.Entry) {
	entries := x.registry.Entries
	hasMoved := make([]bool, len(entries))
	// A cancelled statement fails at its next read.
	_ = work.Each(x.ctx, len(entries), storage.Workers(ref.Path, 1), func(i int) error {
		hasMoved[i] = (!hasOwn || x.isPlainlyGone(x.folderOf(entries[i]))) && x.hasMovedTo(entries[i], ref)
		return nil
	})
	for i, entry := range entries {
		if hasMoved[i] {
			moved = append(moved, entry)
		}
	}
	return moved
}

func (x *Indexes) isPlainlyGone(dir string) bool {
	if storage.TraitsOf(dir).HighLatency {
		return false
	}
	_, err := x.env.Tables.Store.Stat(x.ctx, dir)
	return storage.IsMissing(err)
}

func (x *Indexes) hasMovedTo(entry *hindex.Entry, ref table.Ref) bool {
	old := x.folderOf(entry)
	if !mayHaveMoved(ref) || old == ref.Path || storage.TraitsOf(old) != storage.TraitsOf(ref.Path) {
		return false
	}
	hasColumn := entry.Expression == hindex.AllColumns || types.FindField(ref.Declared.Columns, entry.Column[0]) >= 0
	return hasColumn && x.hasLeftFolder(entry) && x.hasFilesOf(entry, ref.Path)
}

func (x *Indexes) hasLeftFolder(entry *hindex.Entry) bool {
	once, _ := x.hasLeft.LoadOrStore(entry, sync.OnceValue(func() bool { return !x.hasFilesOf(entry, x.folderOf(entry)) }))
	return once.(func() bool)()
}

// hasFilesOf tries a sample.
func (x *Indexes) hasFilesOf(entry *hindex.Entry, dir string) bool {
	const mostTried = 8
	ix, err := x.env.Indexes.Open(x.ctx, entry)
	if err != nil {
		return false
	}
	inside := slices.DeleteFunc(slices.Clone(ix.Files), func(f *hindex.File) bool { return storage.IsWhole(f.Path) })
	for i := 0; i < len(inside); i += len(inside)/mostTried + 1 {
		found, err := x.env.Tables.Store.Stat(x.ctx, storage.Join(dir, inside[i].Path))
		if err == nil && entry.IsUnchanged(inside[i], found.Identity) {
			return true
		}
	}
	return false
}
