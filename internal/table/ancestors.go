package table

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/storage"
)

// Place is where a folder lies in a table whose kind can read it on its own, as in the output of a Spark stream.
type Place struct{ Root, Relative string }

// Enclosing fails if a folder lies in a table whose files are not its rows, as its path is written or as links resolve.
// Otherwise it returns its place in the nearest table above it that a kind detects, or nil.
func (q *Request) Enclosing(ctx context.Context, dir string) (*Place, error) {
	place, err := q.above.enclosing(ctx, dir, dir)
	if place != nil || err != nil || !storage.TraitsOf(dir).Mounted {
		return place, err
	}
	// The folders above have just been examined, so only this one is left to look at.
	if self, err := storage.StatMounted(dir); err == nil && !self.Link && !q.above.mayHaveLink.Load() {
		return nil, nil
	}
	return q.EnclosingTarget(ctx, dir)
}

// EnclosingTarget is Enclosing for the folder that links lead to, if there are any on the way.
func (q *Request) EnclosingTarget(ctx context.Context, dir string) (*Place, error) {
	target, err := filepath.EvalSymlinks(dir)
	if storage.IsMissing(err) || target == dir {
		return nil, nil
	}
	if err != nil {
		return nil, fault.InFile(err, dir)
	}
	q.above.targets.Store(dir, target)
	if err := q.RefusePart(ctx, target, false); err != nil {
		return nil, err
	}
	return q.above.enclosing(ctx, target, dir)
}

// LinkTarget returns where a folder leads, if Enclosing or EnclosingTarget has met links on the way to it.
func (q *Request) LinkTarget(dir string) (target string, isLinked bool) {
	found, isLinked := q.above.targets.Load(dir)
	target, _ = found.(string)
	return target, isLinked
}

// RefusePart fails if some kind knows a folder or a file for a part of a table, which cannot be read on its own.
func (q *Request) RefusePart(ctx context.Context, path string, isFile bool) error {
	for _, m := range markers {
		if m.RefusePart == nil {
			continue
		}
		if err := m.RefusePart(ctx, q.Reader.Store, path, isFile); err != nil {
			return err
		}
	}
	return nil
}

// ancestors finds the tables that folders lie in. It serves one request, and looks at each ancestor once.
type ancestors struct {
	*Reader
	known   sync.Map // func() (*Match, error) by path
	targets sync.Map // string by path
	// mayHaveLink is set unless all the ancestors so far are known to be no symbolic links.
	mayHaveLink atomic.Bool
}

func (a *ancestors) enclosing(ctx context.Context, dir, written string) (place *Place, err error) {
	paths := a.worthAsking(dir)
	matches := make([]*Match, len(paths))
	err = work.Each(ctx, len(paths), storage.Workers(dir, 1), func(i int) (err error) {
		matches[i], err = a.at(ctx, paths[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, match := range matches {
		switch {
		case match == nil:
		case match.Refusal != nil:
			refusal := fault.New(fault.ErrUnsupported, "this folder is inside the %s table %s, whose files are not its rows", match.kind.Name(), paths[i])
			return nil, fault.InFile(refusal, written)
		case place == nil:
			relative, _ := storage.Within(paths[i], dir)
			place = &Place{paths[i], relative}
		}
	}
	return place, nil
}

func (a *ancestors) at(ctx context.Context, dir string) (*Match, error) {
	once, _ := a.known.LoadOrStore(dir, sync.OnceValues(func() (*Match, error) {
		version := a.versionOf(dir)
		if version.mayBeLink {
			a.mayHaveLink.Store(true)
		}
		return a.examine(ctx, dir, version)
	}))
	return once.(func() (*Match, error))()
}

// worthAsking is pathsAbove, but spares the requests for a schema of the warehouse and what lies above:
// no table keeps its files in a NAME.db/table folder.
func (r *Reader) worthAsking(dir string) []string {
	paths := pathsAbove(dir)
	relative, isInside := storage.Within(r.warehouse, dir)
	names := strings.Split(relative, "/")
	if !storage.TraitsOf(dir).HighLatency || !isInside || len(names) < 2 || !IsSchemaName(names[0]) {
		return paths
	}
	if table := names[1]; IsPartName(table) || slices.Contains(dataFolders, table) {
		return paths
	}
	return paths[:len(names)-2]
}

// pathsAbove returns the parent of a folder first, and the root or the bucket last.
func pathsAbove(dir string) (paths []string) {
	for {
		parent := storage.Parent(dir)
		if parent == dir || storage.IsURL(dir) != storage.IsURL(parent) {
			return paths
		}
		paths = append(paths, parent)
		dir = parent
	}
}

// KindAt names the kind that keeps a log or metadata of the files in a folder and below it, or returns "".
func (r *Reader) KindAt(ctx context.Context, dir string) (string, error) {
	match, err := r.examine(ctx, dir, r.versionOf(dir))
	if match == nil {
		return "", err
	}
	return cmp.Or(match.Name, match.kind.Name()), nil
}

// examine takes a folder that it may not read for a plain one, since users are often given only their own table.
func (r *Reader) examine(ctx context.Context, dir string, version folderVersion) (*Match, error) {
	if known, isPlain := r.plainAncestors.Get(dir); isPlain && version.isKnown && known == version.identity {
		return nil, nil
	}
	entries, err := r.Store.List(ctx, dir, storage.ListOptions{Only: markerFolders})
	if err != nil && !isOutOfReach(err) {
		return nil, err
	}
	// A folder named metadata can become a table's without a change to its parent.
	staysPlain := !storage.TraitsOf(dir).Mounted || err == nil && len(entries) == 0 && storage.FolderTimesMove(dir)
	folder := r.Folder(dir, entries)
	for _, kind := range kinds {
		match, err := folder.detectAs(ctx, kind)
		if err != nil && !isOutOfReach(err) {
			return nil, err
		}
		if match != nil && !match.Tentative {
			return match, nil
		}
	}
	if version.isKnown && staysPlain {
		r.plainAncestors.Put(dir, version.identity, len(dir))
	}
	return nil, nil
}

func isOutOfReach(err error) bool { return errors.Is(err, fs.ErrPermission) || storage.IsMissing(err) }

// folderVersion is what stays the same for as long as a folder does not turn into a table, if there is such a thing.
type folderVersion struct {
	identity           storage.Identity
	isKnown, mayBeLink bool
}

// versionOf knows that a remote warehouse and what lies above it never turn into tables, so one request serves an engine's life.
func (r *Reader) versionOf(dir string) folderVersion {
	if !storage.TraitsOf(dir).Mounted {
		_, holdsWarehouse := storage.Within(dir, r.warehouse)
		return folderVersion{isKnown: holdsWarehouse}
	}
	entry, err := storage.StatMounted(dir)
	return folderVersion{identity: entry.Identity, isKnown: err == nil && entry.Unsettled() == 0, mayBeLink: err != nil || entry.Link}
}
