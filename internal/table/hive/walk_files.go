package hive

import (
	"context"
	"slices"

	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// noteFiles finds the data files of a folder that has been listed.
func (w *walk) noteFiles(ctx context.Context, f *Folder, listed *table.Folder) (err error) {
	if err := listed.RefuseOtherKinds(ctx); err != nil {
		return err
	}
	f.isPlain = !slices.ContainsFunc(listed.Entries, func(e storage.Entry) bool {
		return e.Dir && (table.IsMarkerFolder(e.Name) || w.isOfLayer(e.Name))
	})
	f.Entry.Children, err = w.committedEntries(ctx, f, listed)
	if err != nil {
		return err
	}
	err = w.listAsLayer(ctx, f, w.Reader.Folder(listed.Path, f.Entry.Children))
	if err != nil || f.layer != nil {
		return err
	}
	// One allocation serves all of a folder's files.
	files := make([]table.File, len(f.Entry.Children))
	f.files = make([]*table.File, 0, len(files))
	for i := range files {
		if e := &f.Entry.Children[i]; !e.Dir && e.Size > 0 && !table.IsHidden(e.Name) && f.glob.Takes(e.Name) {
			files[i] = f.File(e)
			f.files = append(f.files, &files[i])
		}
	}
	return nil
}

// committedEntries cuts a folder's listing down to what its writer's log or markers allow.
func (w *walk) committedEntries(ctx context.Context, f *Folder, listed *table.Folder) (_ []storage.Entry, err error) {
	var inSink *table.Place
	if f.parent == nil {
		inSink, err = w.Enclosing(ctx, listed.Path)
	} else if f.Entry.Link {
		inSink, err = w.EnclosingTarget(ctx, listed.Path)
	}
	switch {
	case err != nil:
		return nil, err
	case listed.Subfolder(sparkLogFolder) != nil:
		return loggedEntries(ctx, listed)
	case inSink != nil:
		f.isPlain = false
		return loggedEntriesAt(ctx, w.Reader, *inSink)
	case hasCommitMarkers(listed.Entries):
		return markedEntries(ctx, w.Reader, listed)
	default:
		return listed.Entries, nil
	}
}
