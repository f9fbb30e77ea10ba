package hindex

import (
	"context"

	"github.com/minisql/minisql/internal/storage"
)

// A filter tells whether a key is in a table. So on a disk, an index's folder is open to no more readers
// than the table's files are, and the files in it have the readers of that folder.

// Protect takes the index away from those who cannot read all of some files of its table. It comes before Add.
func (w *Writer) Protect(ctx context.Context, table string, files []string, threads int) error {
	if !storage.TraitsOf(w.store.dir).Mounted {
		return nil
	}
	// Who may read a file changes without a commit, so the files of inherited runs are looked at too.
	for s := range w.inherited {
		if !storage.TraitsOf(table).Mounted {
			break
		}
		err := s.loadRecords(ctx, w.store.files)
		if err != nil {
			return w.blameOld(ctx, err)
		}
		for _, f := range s.run.records {
			files = append(files, storage.PathIn(table, f.Path))
		}
	}
	readers, err := storage.CommonReaders(ctx, table, files, w.store.dir, threads)
	w.allowed = readers
	return err
}

// ProtectStored is Protect and a commit for an index that cannot be updated, by the files that it has.
// The caller holds the lock.
func (s *Store) ProtectStored(ctx context.Context, entry *Entry, table string, threads int) error {
	if !storage.TraitsOf(s.dir).Mounted {
		return nil
	}
	ix, err := s.Open(ctx, entry)
	if err != nil {
		return err
	}
	files := make([]string, len(ix.Files))
	for i, f := range ix.Files {
		files[i] = storage.PathIn(table, f.Path)
	}
	readers, err := storage.CommonReaders(ctx, table, files, s.dir, threads)
	if err != nil {
		return err
	}
	changed, err := storage.Narrow(s.folder(entry.id), readers, isIndexFile)
	if !changed || err != nil {
		return err
	}
	return s.Rewrite(ctx)
}

func isIndexFile(name string) bool {
	_, isOurs := generationOf(name)
	return isOurs || isRestartsName(name)
}

// privately returns the context in which to write a file of the index. It makes the folder
// only now, so that a build that writes nothing leaves none.
func (w *Writer) privately(ctx context.Context) (_ context.Context, err error) {
	if !storage.TraitsOf(w.store.dir).Mounted {
		return ctx, nil
	}
	folder := w.store.folder(w.entry.id)
	if !w.hasFolder {
		w.wasNarrowed, err = storage.Narrow(folder, w.allowed, isIndexFile)
		if err != nil {
			return nil, err
		}
		w.hasFolder = true
	}
	readers, err := storage.ReadersOf(folder)
	return storage.ReadableBy(ctx, readers), err
}

// forRegistry returns the context in which to write a registry, which names tables and columns.
// It is for those who may read something that it lists, or write to the store.
func (s *Store) forRegistry(ctx context.Context, r *Registry) (context.Context, error) {
	if !storage.TraitsOf(s.dir).Mounted {
		return ctx, nil
	}
	listed := []string{}
	for _, entry := range r.Entries {
		listed = append(listed, s.folder(entry.id))
	}
	for _, other := range r.others {
		if d, isDeclaration := other.declaration(); isDeclaration {
			listed = append(listed, storage.Join(s.dir, d.copyName))
		} else {
			listed = append(listed, s.folder(other.id))
		}
	}
	if len(listed) == 0 {
		listed = append(listed, s.dir)
	}
	all, err := storage.WritersOf(s.dir)
	for i := 0; i < len(listed) && err == nil; i++ {
		var readers storage.Readers
		readers, err = storage.ReadersOf(listed[i])
		all = all.Or(readers)
	}
	return storage.ReadableBy(ctx, all), err
}
