package table

import (
	"context"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

// Request is one opening of a table.
type Request struct {
	Reader *Reader
	Ref
	Options
	// Match is what the kind's Detect returned for the table's folder, or nil.
	Match *Match
	// EntryFile is the file at Path, if that is one of the kind's entry files.
	EntryFile *storage.Entry
	// ValidWrites is nil unless the table's catalog has said which writes are committed.
	ValidWrites *ValidWrites

	later  writeChecks
	above  ancestors
	stored *storedUse
	cached *Table
	view   *storage.View
	// root is the table's folder, or rootErr why it cannot be listed.
	root    *Folder
	rootErr error
}

// findKind returns nil if it has found the table cached.
func (q *Request) findKind(ctx context.Context) (Kind, error) {
	if q.Registered != nil {
		return q.kindOfRegistered(ctx)
	}
	kind, err := q.kindOfEntryFile(ctx)
	if kind != nil || err != nil {
		return kind, err
	}
	q.stored = q.findStored(ctx)
	q.cached = q.cachedTable(ctx)
	if q.cached != nil {
		return nil, nil
	}
	return q.kindOfFolder(ctx)
}

func kindWithEntryFile(path string) Kind {
	name := storage.LastName(path)
	at := slices.IndexFunc(markers, func(m Markers) bool { return holds(m.IsEntryFile, name) })
	if at < 0 {
		return nil
	}
	return kinds[at]
}

// kindOfEntryFile returns nil unless the path is that of an entry file. A folder may have such a name too.
func (q *Request) kindOfEntryFile(ctx context.Context) (Kind, error) {
	kind := kindWithEntryFile(q.Path)
	if kind == nil || q.Declared != nil || q.Glob != nil {
		return nil, nil
	}
	entry, err := q.Reader.Store.Stat(ctx, q.Path)
	if storage.IsMissing(err) || err == nil && entry.Dir {
		return nil, nil
	}
	q.EntryFile = &entry
	return kind, err
}

// kindOfRegistered returns the kind that the table's catalog has recorded.
func (q *Request) kindOfRegistered(ctx context.Context) (_ Kind, err error) {
	registered := q.Registered
	if registered.Refusal != nil {
		return nil, fault.New(fault.ErrUnsupported, "%s cannot be read: %w", q.Name, registered.Refusal)
	}
	if registered.ValidWrites != nil {
		q.ValidWrites, err = registered.ValidWrites(ctx)
	}
	if registered.Kind == "" || err != nil {
		return fallback, err
	}
	recorded := kinds[slices.IndexFunc(kinds, func(kind Kind) bool { return kind.Name() == registered.Kind })]
	if registered.MetadataFile != "" {
		return recorded, nil
	}
	found, err := q.kindOfFolder(ctx)
	if err == nil && found.Name() != recorded.Name() {
		return nil, fault.InFile(fault.New(fault.ErrCorrupt, "the catalog has %s as a %s table, but this folder is none", q.Name, recorded.Name()), q.Path)
	}
	return recorded, err
}

func (q *Request) kindOfFolder(ctx context.Context) (Kind, error) {
	if q.Glob != nil {
		return fallback, nil // which refuses the folder of another kind
	}
	if kind, isKnown := q.Reader.remoteKinds.Get(q.Path); isKnown && q.Declared == nil {
		if kind.Markers().LogFolder != "" || q.isStill(ctx, kind) {
			return kind, nil
		}
		q.Reader.remoteKinds.Remove(q.Path)
	}
	root, err := q.Root(ctx)
	if storage.IsMissing(err) {
		return fallback, nil
	}
	if err != nil {
		return nil, err
	}
	match, err := root.Detect(ctx)
	if match == nil || q.Declared != nil {
		return fallback, err
	}
	q.Match = match
	if m := match.kind.Markers(); (m.LogFolder != "" || m.ReadAhead != nil) && storage.TraitsOf(q.Path).HighLatency {
		q.Reader.remoteKinds.Put(q.Path, match.kind, len(q.Path))
	}
	return match.kind, nil
}

// isStill detects the kind that a table had before in one round of requests. Any failure comes again when the folder is listed.
func (q *Request) isStill(ctx context.Context, kind Kind) bool {
	folder := q.Reader.Folder(q.Path, nil)
	err := work.Each(ctx, 2, 2, func(task int) (err error) {
		if task == 0 {
			folder.Entries, err = folder.Store.List(ctx, q.Path, storage.ListOptions{Only: markerFolders})
		} else {
			folder.Ahead, err = kind.Markers().ReadAhead(ctx, folder.Store, q.Path)
		}
		return err
	})
	if err != nil {
		return false
	}
	match, _ := folder.Detect(ctx)
	if match == nil || match.kind != kind {
		return false
	}
	q.Match = match
	return true
}

// StoredBookmark returns the one from which the table at a path may be opened as Deferred, or "".
func (q *Request) StoredBookmark(tablePath string) string {
	if q.Bookmark == nil || q.AsOf != nil {
		return ""
	}
	return q.Bookmark(tablePath)
}

// Root returns the table's folder. Each kind sees the same listing of it, which is made once.
func (q *Request) Root(ctx context.Context) (*Folder, error) {
	if q.root != nil || q.rootErr != nil {
		return q.root, q.rootErr
	}
	q.openView(ctx)
	var entries []storage.Entry
	list := func() (err error) {
		options := UnlessLogged(storage.ListOptions{Deep: q.Filter == nil && q.Glob.EntersAll(), Threads: q.Reader.Threads})
		entries, err = q.List(ctx, q.Path, storage.Entry{}, options)
		return err
	}
	q.rootErr = q.WhileAskingAbove(ctx, q.Path, list)
	if q.rootErr == nil {
		q.root = q.Reader.Folder(q.Path, entries)
	}
	return q.root, q.rootErr
}

// WhileAskingAbove calls list, and looks at the folders above dir meanwhile, so that Enclosing adds no round of requests.
func (q *Request) WhileAskingAbove(ctx context.Context, dir string, list func() error) error {
	if !storage.TraitsOf(dir).HighLatency {
		return list()
	}
	return work.Each(ctx, 2, 2, func(task int) error {
		if task == 0 {
			return list()
		}
		_, _ = q.Enclosing(ctx, dir) // whoever needs the answer asks again, and gets the same
		return nil
	})
}

func (q *Request) openView(ctx context.Context) {
	if q.view != nil {
		return
	}
	q.view = storage.NewView(ctx, q.Reader.Store, q.Path, IsIgnored, q.Reader.Threads)
	q.view.LeaveOutGrowing(format.IsUnfinished)
	q.view.AllowGrowth(func(name string) bool { return q.textFormatOf(name) != nil })
	if q.stored != nil {
		q.view.UseStored(q.Reader.currentListings(q.stored, q.Path))
	}
	if q.KeepListings {
		q.view.WaitForClockTicks()
	}
}

func (q *Request) closeView() {
	if q.view != nil {
		q.view.Close()
		q.view = nil
	}
}

// List lists a folder that had the given entry in its parent's listing, for a Walk.
// Several goroutines may call it at once. The caller must not change the entries.
func (q *Request) List(ctx context.Context, dir string, self storage.Entry, options storage.ListOptions) ([]storage.Entry, error) {
	options.UnlessFolders = dataFolders // a kind with such a folder finds its files without a listing
	return q.view.List(ctx, dir, self, options)
}

// Walk is for a table whose folders say which files it has. It calls walk, which starts at Root and goes on
// through List, until those listings agree with each other. A call after the first reads only the folders
// that the earlier ones had no use for, so it is nearly always the last.
// isCacheable says that nothing besides those listings has decided what the table holds.
func (q *Request) Walk(ctx context.Context, walk func() (t *Table, isCacheable bool, err error)) (*Table, error) {
	const mostWalks = 8
	q.openView(ctx)
	defer q.closeView()
	for range mostWalks {
		t, isCacheable, err := walk()
		if err != nil {
			return nil, err
		}
		corrected, err := q.view.Settle(ctx)
		if err != nil {
			return nil, err
		}
		if corrected {
			q.root, q.rootErr, q.later.checks = nil, nil, nil
			continue
		}
		if err := q.checkWrites(ctx); err != nil {
			return nil, err
		}
		if q.KeepListings {
			t.Listings = q.view.Listings()
		}
		t.stored = q.stored
		if t.stored != nil && isCacheable {
			t.stored.validator = q.view.Validator()
		}
		return t, nil
	}
	return nil, q.view.ErrTooBusy()
}

// RefuseFiles fails if the files that a Walk has found are those of a table whose metadata lies elsewhere.
func (q *Request) RefuseFiles(ctx context.Context, listed *Table) error {
	for _, m := range markers {
		if m.RefuseFiles == nil {
			continue
		}
		if err := m.RefuseFiles(ctx, q, listed); err != nil {
			return err
		}
	}
	return nil
}
