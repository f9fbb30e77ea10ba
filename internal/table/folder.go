package table

import (
	"context"

	"github.com/minisql/minisql/internal/storage"
)

// Folder is a folder that has been listed. It is for one goroutine at a time.
type Folder struct {
	Store storage.Store
	Path  string
	// Entries are ordered by name. Of a folder that is not being read as a table, they may be only the markers' Folders.
	Entries []storage.Entry
	// Ahead is what the ReadAhead of some kind has returned for the folder, or nil.
	Ahead any

	match      *Match
	isDetected bool
}

// Folder returns the folder at a path, given its listing.
func (r *Reader) Folder(path string, entries []storage.Entry) *Folder {
	return &Folder{Store: r.Store, Path: path, Entries: entries}
}

// Subfolder returns the entry of a folder in this one, or nil.
func (f *Folder) Subfolder(name string) *storage.Entry {
	return storage.EntryNamed(f.Entries, name, true)
}

// Enter lists a subfolder without its hidden names, unless its listing came with this one. A missing one is empty.
func (f *Folder) Enter(ctx context.Context, subfolder *storage.Entry) (_ *Folder, err error) {
	inner := &Folder{Store: f.Store, Path: storage.Join(f.Path, subfolder.Name), Entries: subfolder.Children}
	if inner.Entries == nil {
		inner.Entries, err = f.Store.List(ctx, inner.Path, storage.ListOptions{Skip: IsHidden, Threads: 1})
	}
	if storage.IsMissing(err) {
		return inner, nil
	}
	return inner, err
}

// Detect returns the match of the first kind that has one, or nil.
func (f *Folder) Detect(ctx context.Context) (_ *Match, err error) {
	for i := 0; !f.isDetected && f.match == nil && i < len(kinds); i++ {
		f.match, err = f.detectAs(ctx, kinds[i])
		if err != nil {
			return nil, err
		}
	}
	f.isDetected = true
	return f.match, nil
}

func (f *Folder) detectAs(ctx context.Context, kind Kind) (*Match, error) {
	match, err := kind.Detect(ctx, f)
	if match == nil || err != nil {
		return nil, err
	}
	match.kind = kind
	return match, nil
}

// RefuseOtherKinds fails if the folder is a table whose files are not its rows.
func (f *Folder) RefuseOtherKinds(ctx context.Context) error {
	match, err := f.Detect(ctx)
	if match == nil {
		return err
	}
	return match.Refusal
}
