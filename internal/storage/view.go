package storage

import (
	"context"
	"io"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/base/work"
)

// View makes the listings of several folders agree with each other. view_remote.go says how it does that on an object store.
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
//   - calmPasses in a row in which files were only added, and at most one was replaced. A row can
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

	listingOf func(path string) (Listing, bool)
	patient   bool
	// isUnfinished tells a file that its writer has begun, and not ended.
	isUnfinished func(file io.ReaderAt, size int64) bool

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

const (
	calmPasses = 24
	// mostSetbacks is how often Settle starts over before it gives up. It pauses longer each time.
	mostSetbacks = 64
	setbackPause = 100 * time.Microsecond
	// foldersPerWorker is the number of stats that are worth a goroutine.
	foldersPerWorker = 64
)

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
		if f := v.recalled(ctx, dir); f != nil {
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
	if f := v.recalled(ctx, dir); f != nil {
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

// Settle corrects the listings made so far, and reports whether that changed any. It fails with
// fault.ErrChanged if files are deleted or replaced faster than it can follow.
func (v *View) Settle(ctx context.Context) (corrected bool, err error) {
	if !v.grown {
		return false, nil
	}
	v.grown = false
	if !TraitsOf(v.root).Mounted {
		return v.settleRemote(ctx)
	}
	v.heatNewest()
	if v.isIdle() {
		return false, nil
	}
	if err := v.passUntilSettled(ctx); err != nil {
		return false, err
	}
	err = v.emptyGrowingFiles(ctx)
	return v.isCorrected(), err
}

func (v *View) passUntilSettled(ctx context.Context) error {
	for setbacks := range mostSetbacks {
		time.Sleep(time.Duration(setbacks) * setbackPause)
		first, err := v.pass(ctx, false)
		if err != nil || !first.moved && setbacks == 0 {
			return err
		}
		settled, err := v.confirm(ctx)
		if settled || err != nil {
			return err
		}
	}
	return v.ErrTooBusy()
}

// isIdle goes by this machine's clock, so it leaves a wide margin for that of a file server.
func (v *View) isIdle() bool {
	since := v.started.Add(-v.thresholds.RecentChange).UnixNano()
	for _, f := range v.folders {
		if !f.trusted || f.hidesChanges || f.identity.ChangeTime >= since || len(f.hot) > 0 || f.members != nil {
			return false
		}
	}
	return true
}

// ErrTooBusy returns the error for folders that cannot be listed whole.
func (v *View) ErrTooBusy() error {
	return fault.InFile(fault.New(fault.ErrChanged, "files are being deleted or replaced faster than the table can be listed"), v.root)
}

// confirm reports whether the listings, as the last pass left them, hold up.
func (v *View) confirm(ctx context.Context) (bool, error) {
	var streak findings
	for number := 1; number <= calmPasses; number++ {
		// Rows may move from the replaced file to a new one, so its version must be older than the names.
		found, err := v.pass(ctx, number == calmPasses)
		streak.add(found)
		if err != nil || streak.lost {
			return false, err
		}
		if !found.moved {
			break
		}
	}
	found, err := v.eachFolder(ctx, func(f *viewFolder, threads int) (findings, error) { return v.checkCold(ctx, f, threads) })
	return err == nil && !found.lost, err
}

// findings are what looking at folders has shown.
type findings struct {
	moved    bool   // something changed, or may have
	lost     bool   // rows may have left: a name is gone, or a second file was replaced
	replaced string // the path of a file that has a new version
}

func (f *findings) add(more findings) {
	f.moved = f.moved || more.moved
	f.lost = f.lost || more.lost
	if more.replaced != "" {
		f.lost = f.lost || f.replaced != "" && f.replaced != more.replaced
		f.replaced = more.replaced
	}
}

func (v *View) pass(ctx context.Context, keepVersions bool) (findings, error) {
	return v.eachFolder(ctx, func(f *viewFolder, _ int) (findings, error) {
		found, err := v.checkNames(ctx, f, nil)
		found.add(v.checkHot(f, keepVersions))
		return found, err
	})
}

// eachFolder takes the folders in a new order each time, so that a writer cannot fall into step with it.
func (v *View) eachFolder(ctx context.Context, check func(f *viewFolder, threads int) (findings, error)) (all findings, err error) {
	folders := make([]*viewFolder, 0, len(v.folders))
	for _, f := range v.folders {
		folders = append(folders, f)
	}
	rand.Shuffle(len(folders), func(i, j int) { folders[i], folders[j] = folders[j], folders[i] })
	workers := max(1, min(v.threads, len(folders)/foldersPerWorker))
	found := make([]findings, len(folders))
	err = work.Each(ctx, len(folders), workers, func(i int) (err error) {
		found[i], err = check(folders[i], v.threads/workers)
		return err
	})
	for _, more := range found {
		all.add(more)
	}
	return all, err
}

func (v *View) isCorrected() bool {
	for _, f := range v.folders {
		if f.edited {
			return true
		}
	}
	return false
}

// heatNewest makes the files that changed last hot.
func (v *View) heatNewest() {
	type candidate struct {
		folder *viewFolder
		entry  *Entry
	}
	var newest []candidate
	since := v.pins.changedSince(v.started, v.thresholds.RecentChange)
	for _, f := range v.folders {
		for i := range f.entries {
			entry := &f.entries[i]
			if entry.ChangeTime < since || entry.Dir {
				continue
			}
			at := slices.IndexFunc(newest, func(c candidate) bool { return c.entry.ChangeTime < entry.ChangeTime })
			if at < 0 {
				at = len(newest)
			}
			newest = slices.Insert(newest, at, candidate{f, entry})
			if len(newest) > newestFiles {
				since = newest[newestFiles-1].entry.ChangeTime + 1
				newest = newest[:newestFiles]
			}
		}
	}
	for _, c := range newest {
		c.folder.heat(c.entry.Name, c.entry.Identity)
	}
}

// Close hands the view's pins to the statement.
func (v *View) Close() {
	for _, f := range v.folders {
		for name, file := range f.hot {
			v.pins.keep(Join(f.path, name), file.pin)
		}
	}
}
