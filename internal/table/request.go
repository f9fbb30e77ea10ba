package table

import (
	"context"
	"slices"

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

	above  ancestors
	stored *storedUse
	view   *storage.View
	// root is the table's folder, or rootErr why it cannot be listed.
	root    *Folder
	rootErr error
}

// kindOfEntryFile returns nil unless the path is that of an entry file. A folder may have such a name too.
func (q *Request) kindOfEntryFile(ctx context.Context) (Kind, error) {
	name := storage.LastName(q.Path)
	at := slices.IndexFunc(markers, func(m Markers) bool { return m.IsEntryFile != nil && m.IsEntryFile(name) })
	if at < 0 || q.Declared != nil {
		return nil, nil
	}
	entry, err := q.Reader.Store.Stat(ctx, q.Path)
	if storage.IsMissing(err) || err == nil && entry.Dir {
		return nil, nil
	}
	q.EntryFile = &entry
	return kinds[at], err
}

func (q *Request) kindOfFolder(ctx context.Context) (Kind, error) {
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
	return match.kind, nil
}

// Root returns the table's folder. Each kind sees the same listing of it, which is made once.
func (q *Request) Root(ctx context.Context) (*Folder, error) {
	if q.root != nil || q.rootErr != nil {
		return q.root, q.rootErr
	}
	if q.view == nil {
		q.openView(ctx)
	}
	var entries []storage.Entry
	list := func() (err error) {
		entries, err = q.List(ctx, q.Path, storage.Entry{}, storage.ListOptions{Deep: q.Filter == nil, Threads: q.Reader.Threads})
		return err
	}
	if storage.TraitsOf(q.Path).HighLatency {
		q.rootErr = q.whileAskingAbove(ctx, list)
	} else {
		q.rootErr = list()
	}
	if q.rootErr == nil {
		q.root = q.Reader.Folder(q.Path, entries)
	}
	return q.root, q.rootErr
}

// whileAskingAbove looks at the folders above the table meanwhile, so that Enclosing adds no round of requests.
func (q *Request) whileAskingAbove(ctx context.Context, list func() error) error {
	return work.Each(ctx, 2, 2, func(task int) error {
		if task == 0 {
			return list()
		}
		_, _ = q.Enclosing(ctx, q.Path) // whoever needs the answer asks again, and gets the same
		return nil
	})
}

func (q *Request) openView(ctx context.Context) {
	q.view = storage.NewView(ctx, q.Reader.Store, q.Path, IsIgnored, q.Reader.Threads)
	q.view.LeaveOutGrowing(format.IsUnfinished)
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
			q.root, q.rootErr = nil, nil
			continue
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
