package table

import (
	"context"
	"errors"
	"sync"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

// StoredListings are what an index has stored of a table's folders. A folder that still has its identity is not listed.
type StoredListings struct {
	// Index is the name of the index.
	Index string
	// Version is comparable, and is another whenever any index of the table is.
	Version any
	Listing func(path string) (_ storage.Listing, known bool)
}

// storedUse is one statement's use of stored listings.
type storedUse struct {
	*StoredListings
	// validator is nil unless the table can be cached.
	validator *storage.Validator
	// cached is nil unless the table has been.
	cached *cachedTable
	// opened stands in for File.counted, since other statements may share the files.
	opened sync.Map
}

// findStored returns nil if all folders must be listed. So they must for a statement that a change
// has already stopped, since that may be a change that no folder shows.
func (q *Request) findStored(ctx context.Context) *storedUse {
	if q.StoredListings == nil || !storage.TraitsOf(q.Path).Mounted || storage.IsRepeated(ctx) {
		return nil
	}
	listings := q.StoredListings(q.Path)
	if listings == nil {
		return nil
	}
	return &storedUse{StoredListings: listings}
}

type indexedFolder struct{ index, folder string }

// currentListings returns stored listings, less those that have proved wrong.
func (r *Reader) currentListings(stored *storedUse, tablePath string) func(string) (storage.Listing, bool) {
	return func(path string) (storage.Listing, bool) {
		version, _ := r.staleFolders.Get(indexedFolder{stored.Index, storage.Join(tablePath, path)})
		if version == stored.Version {
			return storage.Listing{}, false
		}
		return stored.Listing(path)
	}
}

// noteChange has later statements list the folder of a file that was not as a stored listing said.
func (r *Reader) noteChange(t *Table, f *File, err error) error {
	if t.stored == nil || !errors.Is(err, fault.ErrChanged) {
		return err
	}
	path := t.PathOf(f)
	r.staleFolders.Put(indexedFolder{t.stored.Index, storage.Parent(path)}, t.stored.Version, len(path))
	r.tables.Remove(keyOfTable(t.Ref, t.stored))
	return fault.InFile(fault.New(fault.ErrChanged,
		"the file was changed or deleted since it was listed; if that was in place, which freshness = 'folders' cannot see, run UPDATE INDEXES"), path)
}

// markOpened reports whether this is the first time that the statement opens a file.
func (t *Table) markOpened(f *File) bool {
	if t.stored == nil {
		return !f.counted.Swap(true)
	}
	_, wasOpened := t.stored.opened.LoadOrStore(f, true)
	return !wasOpened
}

func (t *Table) wasOpened(f *File) bool {
	if t.stored == nil {
		return f.counted.Load()
	}
	_, wasOpened := t.stored.opened.Load(f)
	return wasOpened
}
