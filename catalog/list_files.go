package catalog

import (
	"context"
	"slices"

	"github.com/minisql/minisql/internal/storage"
)

// noteFiles finds the data files of a folder that has been read.
func (w *walk) noteFiles(ctx context.Context, f *folder) error {
	if f.partition.excluded {
		return nil
	}
	dir := storage.Join(w.table.Path, f.path)
	if err := w.refuseFormat(ctx, dir, f.entry.Children); err != nil {
		return err
	}
	f.isPlain = !slices.ContainsFunc(f.entry.Children, func(e storage.Entry) bool {
		return e.Dir && (isFormatFolder(e.Name) || isTransactional(e.Name))
	})
	if err := w.keepCommitted(ctx, f, dir); err != nil {
		return err
	}
	if slices.ContainsFunc(f.entry.Children, isTransactionalFolder) {
		return w.listAcid(ctx, f)
	}
	f.files = make([]File, 0, len(f.entry.Children))
	for i := range f.entry.Children {
		if e := &f.entry.Children[i]; !e.Dir && e.Size > 0 && !isHidden(e.Name) {
			f.files = append(f.files, File{Path: storage.Join(f.path, e.Name), Identity: e.Identity, Partition: f.partition})
		}
	}
	return nil
}

// keepCommitted cuts a folder's listing down to what its writer's log or markers allow.
func (w *walk) keepCommitted(ctx context.Context, f *folder, dir string) (err error) {
	var place *placeInSink
	if f.parent == nil {
		place, err = w.above.enclosing(ctx, dir)
	} else if f.entry.Link {
		place, err = w.above.enclosingTarget(ctx, dir)
	}
	switch {
	case err != nil:
	case subfolder(f.entry.Children, sparkLogFolder) != nil:
		f.entry.Children, err = w.loggedEntries(ctx, dir, f.entry.Children)
	case place != nil:
		f.isPlain = false
		f.entry.Children, err = w.loggedEntriesAt(ctx, *place)
	case hasCommitMarkers(f.entry.Children):
		f.entry.Children, err = w.committedEntries(ctx, dir, f.entry.Children)
	}
	return err
}
