package hive

import (
	"context"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// UnionFolderPrefix starts the names of the folders that Hive's INSERT with UNION ALL makes.
const UnionFolderPrefix = "HIVE_UNION_SUBDIR_"

// hasRegisteredFolders is true of a table whose catalog names each folder that is read.
func hasRegisteredFolders(ref table.Ref) bool {
	return ref.Registered != nil && (ref.Registered.Partitions != nil || len(ref.Declared.Keys) == 0)
}

// registeredWalk lists the folders that a catalog names.
type registeredWalk struct {
	*walk
	partitions *registeredPartitions
	// whole is the table's folder with all that is below it, if one listing is the cheaper way.
	whole *storage.Entry
	// vacant are the partitions under whose prefixes an object store has nothing.
	vacant []*table.Partition
	// unregistered stands for the subfolders that are not read, but looked into.
	unregistered *partition
}

func listRegistered(ctx context.Context, request *table.Request) (*table.Table, error) {
	partitions, err := askPartitions(ctx, request)
	if err != nil {
		return nil, err
	}
	if request.PartitionsOnly {
		return &table.Table{Ref: request.Ref, Snapshot: Kind{}.Snapshot(), Keys: request.Declared.Keys, Partitions: partitions.kept}, nil
	}
	var w *registeredWalk
	t, err := request.Walk(ctx, func() (*table.Table, bool, error) {
		w = &registeredWalk{walk: newWalk(request), partitions: partitions, unregistered: new(partition)}
		return w.table, false, w.run(ctx)
	})
	// An object store shows no difference between an empty partition and one that has just been moved.
	if err == nil && w.vacant != nil && request.Registered.Partitions != nil {
		err = partitions.confirm(ctx, w.vacant)
	}
	if err != nil {
		return nil, err
	}
	t.Keys, t.Excluded, t.IsPrunedByCatalog = request.Declared.Keys, partitions.excluded, partitions.mayLackOthers
	return t, finish(ctx, request, t)
}

func (w *registeredWalk) run(ctx context.Context) error {
	level := make([]*Folder, len(w.partitions.kept))
	for i, kept := range w.partitions.kept {
		// A partition without files is one all the same.
		level[i] = &Folder{Path: kept.Path, partition: &partition{Partition: *kept, isInTable: true}}
		w.table.Partitions = append(w.table.Partitions, &level[i].partition.Partition)
	}
	if len(level) == 0 {
		return nil
	}
	err := w.WhileAskingAbove(ctx, w.pathOf(level[0]), func() error { return w.listLocations(ctx, level) })
	for len(level) > 0 && err == nil {
		level, err = w.descend(ctx, level)
	}
	w.table.State = describeParts(w.parts)
	return err
}

func (w *registeredWalk) listLocations(ctx context.Context, locations []*Folder) error {
	if err := w.listWholeIfCheaper(ctx); err != nil {
		return err
	}
	workers := w.Reader.Workers(w.pathOf(locations[0]), len(locations))
	isVacant := make([]bool, len(locations))
	err := work.Each(ctx, len(locations), workers, func(i int) (err error) {
		isVacant[i], err = w.listLocation(ctx, locations[i], w.Reader.Threads/workers)
		return err
	})
	for i, f := range locations {
		if isVacant[i] {
			w.vacant = append(w.vacant, &f.partition.Partition)
		}
	}
	return err
}

// listWholeIfCheaper spares an object store a request for each partition, when all of them are wanted.
func (w *registeredWalk) listWholeIfCheaper(ctx context.Context) error {
	p := w.partitions
	if !storage.TraitsOf(w.Path).HighLatency || p.excluded > 0 || p.mayLackOthers {
		return nil
	}
	inside := 0
	for _, kept := range p.kept {
		if !storage.IsWhole(kept.Path) {
			inside++
		}
	}
	if inside <= storage.RemoteParallelism {
		return nil
	}
	entries, err := w.List(ctx, w.Path, storage.Entry{}, storage.ListOptions{Deep: true, Threads: w.Reader.Threads})
	if err == nil {
		w.whole = &storage.Entry{Dir: true, Children: entries}
	}
	if storage.IsMissing(err) {
		return nil
	}
	return err
}

// inWhole returns the entry of a folder if the table's listing has it, and else a blank one.
func (w *registeredWalk) inWhole(path string) storage.Entry {
	entry := w.whole
	for name := range strings.SplitSeq(path, "/") {
		if entry != nil {
			entry = storage.EntryNamed(entry.Children, name, true)
		}
	}
	if entry == nil || storage.IsWhole(path) {
		return storage.Entry{Dir: true}
	}
	return *entry
}

// listLocation lists what the catalog names for a partition. That may be a single file.
func (w *registeredWalk) listLocation(ctx context.Context, f *Folder, threads int) (isVacant bool, err error) {
	path := w.pathOf(f)
	isMounted := storage.TraitsOf(path).Mounted
	if isMounted {
		f.Entry, err = w.Reader.Store.Stat(ctx, path)
	} else {
		f.Entry = w.inWhole(f.Path)
	}
	if err == nil && f.Entry.Dir {
		err = w.read(ctx, f, threads)
	}
	if !isMounted && storage.IsMissing(err) {
		f.Entry, err = w.Reader.Store.Stat(ctx, path)
		if storage.IsMissing(err) || err == nil && f.Entry.Dir {
			return w.listCollapsed(ctx, f, threads)
		}
	}
	switch {
	case storage.IsMissing(err):
		return false, fault.InFile(fault.New(fault.ErrChanged, "the catalog has this folder as a location of %s, but it is not there", w.Name), path)
	case err != nil:
		return false, err
	case f.Entry.Dir:
		err = w.noteFiles(ctx, f, w.Reader.Folder(path, f.Entry.Children))
	case f.Entry.Size > 0:
		f.files = []*table.File{{Path: f.Path, Identity: storage.Pin(ctx, path, f.Entry.Identity), Partition: &f.partition.Partition}}
	}
	if err != nil {
		return false, err
	}
	return false, w.RefusePart(ctx, path, !f.Entry.Dir)
}

// listCollapsed tries a vacant location again without doubled slashes, which Hadoop's writers drop.
func (w *registeredWalk) listCollapsed(ctx context.Context, f *Folder, threads int) (isVacant bool, err error) {
	scheme, key, _ := strings.Cut(w.pathOf(f), "://")
	if !strings.Contains(key, "//") {
		return true, nil
	}
	f.Path = storage.NameIn(w.Path, scheme+"://"+strings.ReplaceAll(key, "//", "/"))
	return w.listLocation(ctx, f, threads)
}

// descend takes a level that is listed, and returns the next one in the same state.
func (w *registeredWalk) descend(ctx context.Context, level []*Folder) (next []*Folder, err error) {
	for _, f := range level {
		if f.partition == w.unregistered && len(f.files) > 0 {
			return nil, w.errOnlyInSubfolders(f)
		}
		if f.partition != w.unregistered {
			w.collect(f)
		}
		next, err = w.appendSubfolders(next, f)
		if err != nil {
			return nil, err
		}
	}
	return next, w.listAll(ctx, next)
}

func (w *registeredWalk) appendSubfolders(next []*Folder, parent *Folder) ([]*Folder, error) {
	// The files from before a table became transactional may lie at any depth.
	readsAll := w.Registered.InSubfolders || w.ValidWrites != nil || parent.parent != nil
	isRead := func(e storage.Entry) bool { return e.Dir && (readsAll || strings.HasPrefix(e.Name, UnionFolderPrefix)) }
	hasRows := len(parent.files) > 0 || slices.ContainsFunc(parent.Entry.Children, isRead)
	for _, entry := range parent.Entry.Children {
		if !entry.Dir || table.IsHidden(entry.Name) || w.isOfLayer(entry.Name) {
			continue
		}
		f := parent.Subfolder(entry)
		switch {
		case f.IsInItself():
			return nil, fault.InFile(storage.ErrLinkLoop, w.pathOf(f))
		case isRead(entry):
		case hasRows:
			w.noteUnread(f)
			continue
		default:
			f.partition = w.unregistered
		}
		next = append(next, f)
	}
	return next, nil
}

// noteUnread names only the first such folder.
func (w *registeredWalk) noteUnread(f *Folder) {
	isPartition := func(p *table.Partition) bool { return p.Path == f.Path }
	if w.table.Notes == nil && !slices.ContainsFunc(w.partitions.kept, isPartition) {
		w.table.Notes = []string{"the folder " + w.pathOf(f) + " is not read, since the catalog does not list it for " + w.Name}
	}
}

// errOnlyInSubfolders keeps a table that Athena shows in full from passing for an empty one.
func (w *registeredWalk) errOnlyInSubfolders(f *Folder) error {
	location := f
	for location.parent != nil {
		location = location.parent
	}
	return fault.InFile(fault.New(fault.ErrUnsupported, "this location of %s has files only in subfolders that the catalog does not list, such as %s; "+
		"Athena reads those and Trino does not, so name the folder in quotes to read them", w.Name, w.pathOf(f)), w.pathOf(location))
}
