package catalog

import (
	"context"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

// folder is a folder of the table, on the way down.
type folder struct {
	path      string
	entry     storage.Entry // its Children are the listing, once it is made
	parent    *folder
	partition *Partition

	files []File
	// isPlain is false if a format's own folders lie in it, or a log above it decides what it holds.
	isPlain bool
	acid    []*acidFolder // in place of files, if it has a base or deltas
}

// isInItself reports whether links have led back to a folder above.
func (f *folder) isInItself() bool {
	for above := f.parent; above != nil; above = above.parent {
		if f.entry.SameFolder(above.entry) {
			return true
		}
	}
	return false
}

// walk lists a table level by level, because a key's type depends on all its values, and the
// filter can be applied only once the type is known.
type walk struct {
	*Catalog
	view   *storage.View
	above  *ancestors
	table  *Table
	filter Filter
	keys   keySet
	// prunedBy are the partition columns as they were whenever the filter ruled something out.
	prunedBy [][]types.Field
	// unlisted are the excluded folders that no key has yet needed for its type.
	unlisted []*folder
	// acidParts names the bases and deltas that count.
	acidParts []string
	// readsMore says that something besides the view's listings may decide what the table holds.
	readsMore bool
	links     []string
}

// listFolders is List for a table whose folders say which files it has.
func (c *Catalog) listFolders(ctx context.Context, location Location, filter Filter) (*Table, error) {
	r := recallOf(ctx, location)
	if t := c.stillKept(ctx, location, filter, r); t != nil {
		return t, nil
	}
	w, err := c.settledWalk(ctx, location, filter, r)
	if err != nil {
		return nil, err
	}
	t := w.table
	if t.Declared != nil {
		w.keys.complete(t.Declared.Keys, t.Partitions)
	}
	t.Keys = w.keys.typed(t.Partitions)
	// In an irregular tree, a deeper folder can change the type of a key that has already pruned.
	if slices.ContainsFunc(w.prunedBy, func(keys []types.Field) bool { return !slices.Equal(keys, t.Keys[:len(keys)]) }) {
		all, err := c.List(ctx, location, nil)
		if err != nil {
			return nil, err
		}
		return all.Pruned(filter)
	}
	slices.SortFunc(t.Files, byPath)
	if err := w.refuseIcebergData(ctx); err != nil {
		return nil, err
	}
	slices.SortFunc(t.Partitions, func(a, b *Partition) int { return strings.Compare(a.Path+"/", b.Path+"/") })
	return t.Pruned(filter)
}

// settledWalk walks a table until its listings agree with each other. A walk after the first
// reads only the folders that the earlier ones had no use for, so it is nearly always the last.
func (c *Catalog) settledWalk(ctx context.Context, location Location, filter Filter, r *recall) (*walk, error) {
	const mostWalks = 8
	view := storage.NewView(ctx, c.store, location.Path, isIgnored, c.threads)
	defer view.Close()
	view.LeaveOutGrowing(format.IsUnfinished)
	if r != nil {
		view.UseStored(c.undoubted(r, location.Path))
	}
	if isRecording(ctx) {
		view.WaitForClockTicks()
	}
	above := &ancestors{Catalog: c}
	for range mostWalks {
		w := &walk{Catalog: c, view: view, above: above, table: &Table{Location: location, recall: r}, filter: filter}
		if err := w.fromRoot(ctx); err != nil {
			return nil, err
		}
		corrected, err := view.Settle(ctx)
		if err != nil {
			return nil, err
		}
		if !corrected {
			w.takeProofs(ctx)
			return w, nil
		}
	}
	return nil, view.ErrTooBusy()
}

// takeProofs gives the table what lets a later statement do without this walk.
func (w *walk) takeProofs(ctx context.Context) {
	if isRecording(ctx) {
		w.table.Listings = w.view.Listings()
	}
	if w.table.recall != nil && !w.readsMore {
		w.table.recall.witness = w.view.Validator()
		w.table.recall.links = w.links
	}
}

func (w *walk) fromRoot(ctx context.Context) error {
	root := &folder{partition: new(Partition)}
	err := w.readRoot(ctx, root)
	if storage.IsMissing(err) {
		err = w.statRoot(ctx, root)
	} else if err == nil {
		err = w.noteFiles(ctx, root)
	}
	if err == nil {
		isFile := len(root.files) == 1 && root.files[0].Path == ""
		err = w.refuseAcidPart(ctx, w.table.Path, isFile)
	}
	for level := []*folder{root}; len(level) > 0 && err == nil; {
		level, err = w.descend(ctx, level)
	}
	if len(w.acidParts) > 0 {
		w.table.Snapshot = acidSnapshot(w.acidParts)
	}
	return err
}

// readRoot looks at the folders above meanwhile if that takes requests, so that it adds no round of them.
func (w *walk) readRoot(ctx context.Context, root *folder) error {
	if !storage.TraitsOf(w.table.Path).HighLatency {
		return w.read(ctx, root, w.threads)
	}
	return work.Each(ctx, 2, 2, func(task int) error {
		if task == 0 {
			return w.read(ctx, root, w.threads)
		}
		_, _ = w.above.enclosing(ctx, w.table.Path) // noteFiles asks again, and gets the same answer
		return nil
	})
}

// statRoot takes a single file as the table.
func (w *walk) statRoot(ctx context.Context, root *folder) error {
	entry, err := w.store.Stat(ctx, w.table.Path)
	if storage.IsMissing(err) {
		return fault.InFile(fault.New(fault.ErrNotFound, "no such folder or file"), w.table.Path)
	}
	if err != nil {
		return err
	}
	if entry.Size == 0 {
		// Opening a named pipe would wait for a writer.
		return fault.InFile(fault.New(fault.ErrCorrupt, "%v: it is empty, or not a regular file", format.ErrUnknown()), w.table.Path)
	}
	root.files = []File{{Identity: storage.Pin(ctx, w.table.Path, entry.Identity), Partition: root.partition}}
	return nil
}

// read lists a folder, unless its listing came with its parent's.
func (w *walk) read(ctx context.Context, f *folder, threads int) (err error) {
	if f.entry.Children != nil {
		return nil
	}
	options := storage.ListOptions{FoldersOnly: f.partition.excluded, Deep: w.filter == nil, Threads: threads}
	f.entry.Children, err = w.view.List(ctx, storage.Join(w.table.Path, f.path), f.entry, options)
	return err
}

func (w *walk) listAll(ctx context.Context, folders []*folder) error {
	workers := w.workers(w.table.Path, len(folders))
	return work.Each(ctx, len(folders), workers, func(i int) error {
		err := w.read(ctx, folders[i], w.threads/workers)
		if err == nil {
			err = w.noteFiles(ctx, folders[i])
		}
		if storage.IsMissing(err) {
			return nil // dropped since its parent was listed
		}
		return err
	})
}

// descend takes a level whose kept folders are listed, and returns the next one in the same state.
func (w *walk) descend(ctx context.Context, level []*folder) (next []*folder, err error) {
	hasDeeperKeys := false
	for _, f := range level {
		if !f.partition.excluded {
			w.collect(f)
			hasDeeperKeys = hasDeeperKeys || slices.ContainsFunc(f.entry.Children, func(e storage.Entry) bool {
				return e.Dir && strings.Contains(e.Name, "=")
			})
		}
	}
	// An excluded folder matters only for the types of the keys below it. It is listed beside the
	// kept ones if they lead to keys, and later if it lacks a key that has turned up elsewhere.
	var opened, excluded []*folder
	level, w.unlisted = slices.Concat(level, w.unlisted), nil
	for _, f := range level {
		switch {
		case !f.partition.excluded:
			opened = append(opened, f)
		case w.table.Declared != nil: // the types are known
		case hasDeeperKeys || w.lacksKey(f):
			opened, excluded = append(opened, f), append(excluded, f)
		default:
			w.unlisted = append(w.unlisted, f)
		}
	}
	if err := w.listAll(ctx, excluded); err != nil {
		return nil, err
	}
	for _, f := range opened {
		if next, err = w.appendSubfolders(next, f); err != nil {
			return nil, err
		}
	}
	if err := w.prune(next); err != nil {
		return nil, err
	}
	return next, w.listAll(ctx, slices.DeleteFunc(slices.Clone(next), func(f *folder) bool { return f.partition.excluded }))
}

func (w *walk) lacksKey(f *folder) bool { return len(f.partition.pairs) < len(w.keys.keys) }

func (w *walk) collect(f *folder) {
	w.readsMore = w.readsMore || !f.isPlain
	if f.entry.Link {
		w.links = append(w.links, storage.Join(w.table.Path, f.path))
	}
	before := len(w.table.Files)
	for i := range f.files {
		w.table.Files = append(w.table.Files, &f.files[i])
	}
	w.collectAcid(f)
	if len(w.table.Files) > before && !f.partition.hasFiles {
		f.partition.hasFiles = true
		w.table.Partitions = append(w.table.Partitions, f.partition)
	}
}

func (w *walk) appendSubfolders(next []*folder, parent *folder) ([]*folder, error) {
	for _, entry := range parent.entry.Children {
		if !entry.Dir || isHidden(entry.Name) || isTransactional(entry.Name) {
			continue
		}
		f := &folder{path: storage.Join(parent.path, entry.Name), entry: entry, parent: parent, partition: parent.partition}
		if err := w.check(f); err != nil {
			return nil, fault.InFile(err, storage.Join(w.table.Path, f.path))
		}
		next = append(next, f)
	}
	return next, nil
}

// check refuses a folder that cannot be read rightly, and gives a key=value folder its partition.
func (w *walk) check(f *folder) error {
	if f.isInItself() {
		return storage.ErrLinkLoop
	}
	p, isPair, err := w.pairOf(f.entry.Name)
	if !isPair || err != nil {
		return err
	}
	outer := f.partition
	if slices.ContainsFunc(outer.pairs, func(other pair) bool { return other.key == p.key }) {
		return fault.New(fault.ErrUnsupported, "the partition key %q appears twice in the path", w.keys.keys[p.key].Name)
	}
	f.partition = &Partition{Path: f.path, pairs: append(slices.Clip(outer.pairs), p), excluded: outer.excluded}
	return nil
}

func (w *walk) pairOf(folder string) (p pair, isPair bool, err error) {
	if w.table.Declared != nil {
		return w.keys.addDeclared(folder, w.table.Declared.Keys)
	}
	p, isPair = w.keys.add(folder)
	return p, isPair, nil
}

// prune excludes the new partitions that the filter rules out by the keys known so far.
func (w *walk) prune(level []*folder) error {
	var fresh []*Partition
	for _, f := range level {
		if p := f.partition; p != f.parent.partition && !p.excluded && !w.lacksKey(f) {
			fresh = append(fresh, p)
		}
	}
	if w.filter == nil || len(fresh) == 0 {
		return nil
	}
	keys := w.keys.typed(fresh)
	keep, err := w.filter(keys, fresh, false)
	for i, kept := range keep {
		fresh[i].excluded = !kept
		if !kept {
			w.table.Excluded++
		}
	}
	if slices.Contains(keep, false) && w.table.Declared == nil {
		w.prunedBy = append(w.prunedBy, keys)
	}
	return err
}
