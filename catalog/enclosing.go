package catalog

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table/iceberg"
)

// ancestors finds the tables that folders lie in. It serves one listing, and looks at each ancestor once.
type ancestors struct {
	*Catalog
	known sync.Map // func() (ancestor, error) by path
	// targets has, for each local folder that enclosing has met behind a link, where that leads.
	targets sync.Map
}

// ancestor is what a folder is to the folders below it.
type ancestor struct {
	format string // empty unless it is a table whose files are not its rows
	isSink bool   // it has Spark's log
}

// placeInSink is where a folder lies in the output of a Spark stream.
type placeInSink struct{ sink, relative string }

// enclosing fails if a folder lies in a table of another format, as its path is written or as links resolve.
// Otherwise it returns its place in the nearest sink, or nil.
func (a *ancestors) enclosing(ctx context.Context, dir string) (*placeInSink, error) {
	place, err := a.above(ctx, dir, dir)
	if place != nil || err != nil || !storage.TraitsOf(dir).Mounted {
		return place, err
	}
	return a.enclosingTarget(ctx, dir)
}

// enclosingTarget is enclosing for the folder that links lead to, if there are any on the way.
func (a *ancestors) enclosingTarget(ctx context.Context, dir string) (*placeInSink, error) {
	target, err := filepath.EvalSymlinks(dir)
	if storage.IsMissing(err) || target == dir {
		return nil, nil
	}
	if err != nil {
		return nil, fault.InFile(err, dir)
	}
	a.targets.Store(dir, target)
	if err := a.refuseAcidPart(ctx, target, false); err != nil {
		return nil, err
	}
	return a.above(ctx, target, dir)
}

func (a *ancestors) above(ctx context.Context, dir, written string) (place *placeInSink, err error) {
	paths := a.worthAsking(dir)
	found := make([]ancestor, len(paths))
	err = work.Each(ctx, len(paths), storage.Workers(dir, 1), func(i int) (err error) {
		found[i], err = a.at(ctx, paths[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, path := range paths {
		if format := found[i].format; format != "" {
			refusal := fault.New(fault.ErrUnsupported, "this folder is inside the %s table %s, whose files are not its rows", format, path)
			return nil, fault.InFile(refusal, written)
		}
		if found[i].isSink && place == nil {
			relative, _ := storage.Within(path, dir)
			place = &placeInSink{path, relative}
		}
	}
	return place, nil
}

// worthAsking is pathsAbove, but spares the requests for a schema of the warehouse and what lies above:
// no table keeps its files in a NAME.db/table folder.
func (c *Catalog) worthAsking(dir string) []string {
	paths := pathsAbove(dir)
	relative, isInside := storage.Within(c.warehouse, dir)
	names := strings.Split(relative, "/")
	if !storage.TraitsOf(dir).HighLatency || !isInside || len(names) < 2 || !IsSchemaName(names[0]) {
		return paths
	}
	if table := names[1]; IsPartName(table) || table == icebergDataFolder {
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

func (a *ancestors) at(ctx context.Context, dir string) (ancestor, error) {
	once, _ := a.known.LoadOrStore(dir, sync.OnceValues(func() (ancestor, error) { return a.examine(ctx, dir) }))
	return once.(func() (ancestor, error))()
}

// examine takes a folder that it may not read for a plain one, since users are often given only their own table.
func (c *Catalog) examine(ctx context.Context, dir string) (found ancestor, err error) {
	version, isVersioned := c.versionOf(dir)
	if known, isPlain := c.plainAncestors.Get(dir); isPlain && isVersioned && known == version {
		return found, nil
	}
	entries, err := c.store.List(ctx, dir, storage.ListOptions{Only: formatFolders})
	if err == nil {
		found.isSink = subfolder(entries, sparkLogFolder) != nil
		found.format, err = c.formatOf(ctx, dir, entries)
	}
	// Other programs name files *.metadata.json too, and one of theirs must not hide all tables below it.
	if table, isIceberg := errors.AsType[foundIceberg](err); isIceberg && !slices.ContainsFunc(table.versions, iceberg.MetadataFile.IsNumbered) {
		found.format, err = "", nil
	}
	if found.format != "" {
		return found, nil
	}
	if err != nil && !errors.Is(err, fs.ErrPermission) && !storage.IsMissing(err) {
		return found, err
	}
	// A folder named metadata can become a table's without a change to its parent.
	staysPlain := !storage.TraitsOf(dir).Mounted && !found.isSink || storage.TraitsOf(dir).Mounted && err == nil && len(entries) == 0 && storage.FolderTimesMove(dir)
	if isVersioned && staysPlain {
		c.plainAncestors.Put(dir, version, len(dir))
	}
	return found, nil
}

// plainAncestorsSize bounds the paths of the folders that are remembered to be no tables.
const plainAncestorsSize = 1 << 20

// versionOf returns what stays the same for as long as a folder does not turn into a table, if there is such a thing.
// A remote warehouse and what lies above it never do, so one request serves an engine's life.
func (c *Catalog) versionOf(dir string) (_ storage.Identity, isVersioned bool) {
	if !storage.TraitsOf(dir).Mounted {
		_, holdsWarehouse := storage.Within(dir, c.warehouse)
		return storage.Identity{}, holdsWarehouse
	}
	entry, err := storage.StatMounted(dir)
	return entry.Identity, err == nil && entry.Unsettled() == 0
}
