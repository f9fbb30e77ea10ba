package storage

import (
	"context"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/minisql/minisql/internal/base/tuning"
)

// View makes the listings of several folders agree with each other. view_remote.go says how it does that on a store that is not Mounted.
//
// A walk is not atomic. If a writer adds a file where the walk has been and deletes another where
// it has yet to come, the walk sees neither, and their rows are lost. So the caller walks through
// List, calls Settle, and walks again, over the corrected listings, if Settle says so.
//
// Settle makes passes. Each one looks at every folder's times, reads the names in those that have
// moved, and looks at the hot files: the newest, and those seen to change. It pins these, and leaves
// the cold ones alone, so that a pass is short enough to fit between two changes. It ends after
//
//   - a pass in which nothing moved, which proves that the listings are those of one instant, or
//   - appendOnlyPasses in a row in which files were only added, and at most one was replaced. A row can
//     hide from those only by moving from file to file, unseen, during each of them.
//
// If anything moved, the cold files are then examined once more, since one may have taken in rows.
// A table in which nothing has changed lately needs no pass: each folder was as it is now when the walk began.
// On a mount whose folder times may stand still, there is always a pass, and it reads all names.
type View struct {
	store   Store
	root    string
	skip    func(name string) bool
	threads int

	listingOf     func(path string) (Listing, bool)
	waitsForTicks bool
	// isUnfinished tells a file that its writer has begun, and not ended.
	isUnfinished func(file io.ReaderAt, size int64) bool
	isAppendedTo func(name string) bool

	started    time.Time
	thresholds *tuning.Thresholds
	rootEntry  Entry
	pins       *pins

	mutex   sync.Mutex
	folders map[string]*viewFolder
	remote  map[string]*remoteFolder
	// timesMove has the answers of FolderTimesMove, by device.
	timesMove map[uint64]bool
	grown     bool // List has read a folder since the last Settle
	// incomplete says that List has given a listing that is not among folders.
	incomplete bool
}

// NewView returns an empty view of the folders from root down, without the names that skip picks.
// It needs a Close.
func NewView(ctx context.Context, store Store, root string, skip func(string) bool, threads int) *View {
	v := &View{
		store: store, root: root, skip: skip, threads: threads,
		started: time.Now(), thresholds: tuning.From(ctx), pins: pinsFrom(ctx),
		folders: map[string]*viewFolder{}, remote: map[string]*remoteFolder{}, timesMove: map[uint64]bool{},
	}
	if TraitsOf(root).Mounted {
		v.rootEntry, _ = StatMounted(root) // listing it reports any error
	}
	return v
}

// List is Store.List for the root, or for a folder that had the given entry in its parent's
// listing. Several goroutines may call it at once. The caller must not change the entries.
func (v *View) List(ctx context.Context, dir string, self Entry, options ListOptions) ([]Entry, error) {
	options.Skip = v.skip
	if options.FoldersOnly {
		v.markIncomplete()
		if f := v.storedFolder(ctx, dir); f != nil {
			return f.examined, nil
		}
		return v.store.List(ctx, dir, options)
	}
	if !TraitsOf(dir).Mounted {
		return v.listRemote(ctx, dir, options)
	}
	if f := v.folder(dir); f != nil {
		return f.listing(), nil
	}
	if f := v.storedFolder(ctx, dir); f != nil {
		v.add(f)
		return f.entries, nil
	}
	if dir == v.root {
		self = v.rootEntry
	}
	f := &viewFolder{path: dir, hidesChanges: v.hidesChanges(dir, self.Device)}
	options.After = &f.identity
	before := v.readingTime(ctx, self.Identity)
	entries, err := v.store.List(ctx, dir, options)
	if err != nil && (dir == v.root || !IsMissing(err)) {
		return nil, err
	}
	if slices.ContainsFunc(entries, func(e Entry) bool { return e.Inode == 0 }) {
		v.markIncomplete()
		return entries, nil // these identities are not the disk's, so passes could not check them
	}
	f.entries = entries
	f.trusted = f.identity == self.Identity && self.settledBy(before)
	v.add(f)
	return entries, nil
}

// hidesChanges is true of a folder whose times may stay as they are when its names change.
func (v *View) hidesChanges(dir string, device uint64) bool {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	moves, isKnown := v.timesMove[device]
	if !isKnown {
		moves = FolderTimesMove(dir)
		v.timesMove[device] = moves
	}
	return !moves
}

func (v *View) add(f *viewFolder) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	v.folders[f.path] = f
	v.grown = true
}

func (v *View) markIncomplete() {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	v.incomplete = true
}

func (v *View) folder(dir string) *viewFolder {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	return v.folders[dir]
}

// Close hands the view's pins to the statement.
func (v *View) Close() {
	for _, f := range v.folders {
		for name, file := range f.hot {
			v.pins.keep(Join(f.path, name), file.pin)
		}
	}
}
