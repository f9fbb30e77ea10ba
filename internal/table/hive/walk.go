package hive

import (
	"context"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// walk lists a table level by level, because a key's type depends on all its values, and the
// filter can be applied only once the type is known.
type walk struct {
	*table.Request
	layers []Layer
	table  *table.Table
	keys   keySet
	// prunedBy are the partition columns as they were whenever the filter ruled something out.
	prunedBy [][]types.Field
	// unlisted are the excluded folders that no key has yet needed for its type.
	unlisted []*Folder
	// parts are those that a layer has chosen.
	parts []string
	// readsMore says that something besides the folders' listings may decide what the table holds.
	readsMore bool
}

func newWalk(request *table.Request) *walk {
	layers := registeredLayers()
	return &walk{Request: request, layers: layers, table: &table.Table{Ref: request.Ref, Snapshot: snapshot{layers: layers}}}
}

func (w *walk) fromRoot(ctx context.Context) error {
	root := &Folder{partition: new(partition), glob: w.Glob}
	listed, err := w.Root(ctx)
	isFile := storage.IsMissing(err)
	if isFile && w.Glob != nil {
		return nil // it has no match
	}
	if isFile {
		err = w.statRoot(ctx, root)
	} else if err == nil {
		err = w.noteFiles(ctx, root, listed)
	}
	if err == nil {
		err = w.RefusePart(ctx, w.Path, isFile)
	}
	for level := []*Folder{root}; len(level) > 0 && err == nil; {
		level, err = w.descend(ctx, level)
	}
	w.table.State = describeParts(w.parts)
	return err
}

// statRoot takes a single file as the table.
func (w *walk) statRoot(ctx context.Context, root *Folder) error {
	entry, err := w.Reader.Store.Stat(ctx, w.Path)
	if storage.IsMissing(err) {
		return fault.InFile(fault.New(fault.ErrNotFound, "no such folder or file"), w.Path)
	}
	if err != nil {
		return err
	}
	if entry.Size == 0 {
		// Opening a named pipe would wait for a writer.
		return fault.InFile(fault.New(fault.ErrCorrupt, "it is empty, or not a regular file"), w.Path)
	}
	root.files = []*table.File{{Identity: storage.Pin(ctx, w.Path, entry.Identity), Partition: &root.partition.Partition}}
	return nil
}

// read lists a folder, unless its listing came with its parent's.
func (w *walk) read(ctx context.Context, f *Folder, threads int) (err error) {
	if f.Entry.Children != nil {
		return nil
	}
	options := storage.ListOptions{FoldersOnly: f.partition.excluded, Deep: w.Filter == nil && f.glob.EntersAll(), Threads: threads}
	f.Entry.Children, err = w.List(ctx, w.pathOf(f), f.Entry, options)
	return err
}

func (w *walk) listAll(ctx context.Context, folders []*Folder) error {
	workers := w.Reader.Workers(w.Path, len(folders))
	return work.Each(ctx, len(folders), workers, func(i int) error {
		f := folders[i]
		err := w.read(ctx, f, w.Reader.Threads/workers)
		if err == nil && !f.partition.excluded {
			err = w.noteFiles(ctx, f, w.Reader.Folder(w.pathOf(f), f.Entry.Children))
		}
		if storage.IsMissing(err) {
			return nil // dropped since its parent was listed
		}
		return err
	})
}

// descend takes a level whose kept folders are listed, and returns the next one in the same state.
func (w *walk) descend(ctx context.Context, level []*Folder) (next []*Folder, err error) {
	hasDeeperKeys := false
	for _, f := range level {
		if !f.partition.excluded {
			w.collect(f)
			hasDeeperKeys = hasDeeperKeys || slices.ContainsFunc(f.Entry.Children, func(e storage.Entry) bool {
				return e.Dir && strings.Contains(e.Name, "=")
			})
		}
	}
	// An excluded folder matters only for the types of the keys below it. It is listed beside the
	// kept ones if they lead to keys, and later if it lacks a key that has turned up elsewhere.
	var opened, excluded []*Folder
	level, w.unlisted = slices.Concat(level, w.unlisted), nil
	for _, f := range level {
		switch {
		case !f.partition.excluded:
			opened = append(opened, f)
		case w.Declared != nil: // the types are known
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
	return next, w.listAll(ctx, slices.DeleteFunc(slices.Clone(next), func(f *Folder) bool { return f.partition.excluded }))
}

func (w *walk) lacksKey(f *Folder) bool { return len(f.partition.Pairs) < len(w.keys.keys) }

func (w *walk) collect(f *Folder) {
	w.readsMore = w.readsMore || !f.isPlain
	if f.Entry.Link {
		w.table.Links = append(w.table.Links, w.pathOf(f))
	}
	if f.parts != nil {
		w.table.Kind = f.layer.Name()
		w.parts = append(w.parts, f.parts...)
	}
	w.table.Files = append(w.table.Files, f.files...)
	if len(f.files) > 0 && !f.partition.isInTable {
		f.partition.isInTable = true
		w.table.Partitions = append(w.table.Partitions, &f.partition.Partition)
	}
}

func (w *walk) pathOf(f *Folder) string { return storage.PathIn(w.Path, f.Path) }

func (w *walk) appendSubfolders(next []*Folder, parent *Folder) ([]*Folder, error) {
	for _, entry := range parent.Entry.Children {
		if !entry.Dir || table.IsHidden(entry.Name) || w.isOfLayer(entry.Name) {
			continue
		}
		glob, mayMatch := parent.glob.Enter(entry.Name)
		if !mayMatch {
			continue
		}
		f := parent.Subfolder(entry)
		f.glob = glob
		if err := w.check(f); err != nil {
			return nil, fault.InFile(err, w.pathOf(f))
		}
		next = append(next, f)
	}
	return next, nil
}

// check refuses a folder that cannot be read rightly, and gives a key=value folder its partition.
func (w *walk) check(f *Folder) error {
	if f.IsInItself() {
		return storage.ErrLinkLoop
	}
	p, isPair, err := w.pairOf(f.Entry.Name)
	if !isPair || err != nil {
		return err
	}
	outer := f.partition
	if slices.ContainsFunc(outer.Pairs, func(other table.Pair) bool { return other.Key == p.Key }) {
		return fault.New(fault.ErrUnsupported, "the partition key %q appears twice in the path", w.keys.keys[p.Key].Name)
	}
	f.partition = &partition{Partition: table.Partition{Path: f.Path, Pairs: append(slices.Clip(outer.Pairs), p)}, excluded: outer.excluded}
	return nil
}

func (w *walk) pairOf(folder string) (p table.Pair, isPair bool, err error) {
	if w.Declared != nil {
		return w.keys.addDeclared(folder, w.Declared.Keys)
	}
	p, isPair = w.keys.add(folder)
	return p, isPair, nil
}

// prune excludes the new partitions that the filter rules out by the keys known so far.
func (w *walk) prune(level []*Folder) error {
	var fresh []*partition
	var asked []*table.Partition
	for _, f := range level {
		if p := f.partition; p != f.parent.partition && !p.excluded && !w.lacksKey(f) {
			fresh = append(fresh, p)
			asked = append(asked, &p.Partition)
		}
	}
	if w.Filter == nil || len(fresh) == 0 {
		return nil
	}
	keys := w.keys.typed(asked)
	keep, err := w.Filter(keys, asked, false)
	for i, kept := range keep {
		fresh[i].excluded = !kept
		if !kept {
			w.table.Excluded++
		}
	}
	if slices.Contains(keep, false) && w.Declared == nil {
		w.prunedBy = append(w.prunedBy, keys)
	}
	return err
}
