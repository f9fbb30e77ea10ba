// Package guard keeps the files that minisql writes for its user out of tables and of the index folder.
//
// Folders are compared by what they are, not by name, so that links, mounts and letter case make no difference.
package guard

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// Lake is what an engine knows of where its tables and indexes are. Its paths are resolved.
type Lake struct {
	Tables              *table.Reader
	Warehouse, IndexDir string
	// Registered are the tables that are declared or have an index.
	Registered []table.Ref
	// Unreadable is why the index folder cannot tell them, or nil.
	Unreadable error
	// OnServers returns the tables that the servers of catalogs have. That may take long.
	OnServers func() ([]table.Ref, error)
}

// LakeOf takes an *engine.DB. Package engine sets it.
var LakeOf func(ctx context.Context, db any) Lake

// Target is a local file that is about to be written. It is safe for concurrent use.
type Target struct {
	// Path is absolute, and past any links.
	Path string

	// places are the file, if it exists, and each folder above it, the nearest first.
	places   []place
	existing fs.FileInfo

	mutex   sync.Mutex
	refusal error // for a table that a statement has read
}

type place struct {
	path string
	info fs.FileInfo
	// below is the target's path from there.
	below string
}

// Check returns the target at a path that has no links, if it may be written. written is an absolute path of it that may have some.
func (l Lake) Check(ctx context.Context, path, written string) (*Target, error) {
	t := &Target{Path: path, places: placesOf(path)}
	t.existing, _ = os.Stat(path)
	if written != path {
		t.places = append(t.places, placesOf(written)...)
	}
	if err := t.checkReplaceable(); err != nil {
		return nil, err
	}
	if below, isInside := t.within(l.IndexDir); isInside && hindex.IsOwnPath(below) || written == l.IndexDir {
		return nil, fmt.Errorf("that name belongs to the index folder %s", l.IndexDir)
	}
	if l.Unreadable != nil {
		return nil, fmt.Errorf("it may lie in a declared table, and the index folder that tells cannot be read; name another with --index-dir: %w", l.Unreadable)
	}
	if err := t.checkOutside(l.Registered); err != nil {
		return nil, err
	}
	for _, p := range t.places {
		if !p.info.IsDir() {
			continue
		}
		kind, err := l.Tables.KindAt(ctx, p.path)
		if err != nil {
			return nil, err
		}
		if kind != "" {
			return nil, errInTable("the " + kind + " table " + p.path)
		}
	}
	if dir := t.tableIn(l.Warehouse); dir != "" {
		return nil, errInTable(dir + ", which is a table of the warehouse")
	}
	// A table may link to it, and a statement that prunes the partition would not show that.
	for _, p := range t.places {
		if p.info.IsDir() && table.IsPartName(filepath.Base(p.path)) && holdsData(p.path) {
			return nil, errInTable(p.path + ", which is a part of a table")
		}
	}
	if err := t.checkOutsideCatalogs(l); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *Target) checkOutside(tables []table.Ref) error {
	for _, ref := range tables {
		if _, isInside := t.within(ref.Path); isInside {
			return errInTable("the table " + ref.Name)
		}
	}
	return nil
}

// checkOutsideCatalogs asks them only about a folder that looks like a part of a table.
func (t *Target) checkOutsideCatalogs(l Lake) error {
	isSchema := func(p place) bool { return p.info.IsDir() && table.IsSchemaName(filepath.Base(p.path)) }
	if l.OnServers == nil || !slices.ContainsFunc(t.places, isSchema) && !holdsData(filepath.Dir(t.Path)) {
		return nil
	}
	tables, err := l.OnServers()
	if err != nil {
		return fmt.Errorf("it may lie in a table of a catalog that cannot be listed; write it elsewhere: %w", err)
	}
	return t.checkOutside(tables)
}

// Exists reports whether there was a file to replace when the target was checked.
func (t *Target) Exists() bool { return t.existing != nil }

func errInTable(table string) error {
	return fmt.Errorf("it would change %s; write it elsewhere", table)
}

func placesOf(path string) (places []place) {
	for at := path; ; at = filepath.Dir(at) {
		if info, err := os.Stat(at); err == nil {
			below, _ := storage.Within(at, path)
			places = append(places, place{at, info, below})
		}
		if at == filepath.Dir(at) {
			return places
		}
	}
}

// within returns the target's path from a folder, and whether it lies there or is that very file.
func (t *Target) within(path string) (below string, isInside bool) {
	if !storage.TraitsOf(path).Mounted {
		return "", false
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", false
	}
	at := slices.IndexFunc(t.places, func(p place) bool { return os.SameFile(p.info, info) })
	if at < 0 {
		return "", false
	}
	return t.places[at].below, true
}

func (t *Target) checkReplaceable() error {
	switch {
	case t.existing == nil:
		return nil
	case isDataFile(t.Path):
		return errors.New("it is an ORC file or another program's Parquet file, and data files are never replaced")
	case table.IsMetadataName(filepath.Base(t.Path)) || startsLikeMetadata(t.Path):
		return errors.New("it is a table's metadata or a part of an index, and those are never replaced")
	}
	return nil
}

type watchKey struct{}

// Watch returns a context under which each table that a statement reads is compared with the target.
func (t *Target) Watch(ctx context.Context) context.Context {
	return context.WithValue(ctx, watchKey{}, t)
}

// Refusal returns an error if the target lies in a table that a statement has read.
func (t *Target) Refusal() error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.refusal
}

// NotePath tells the target that watches ctx, if there is one, that a statement uses a file or folder as a table.
func NotePath(ctx context.Context, path string) {
	t, isWatched := ctx.Value(watchKey{}).(*Target)
	if !isWatched {
		return
	}
	if _, isInside := t.within(path); isInside {
		t.refuseAsRead(path)
	}
}

func (t *Target) refuseAsRead(name string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.refusal = errInTable(name + ", which the statement reads")
}

// IsWatching reports whether NoteTable has anything to do.
func IsWatching(ctx context.Context) bool { return ctx.Value(watchKey{}) != nil }

// NoteTable is NotePath for a table and the folders of its files, which links or metadata can put anywhere.
func NoteTable(ctx context.Context, read *table.Table) error {
	t, isWatched := ctx.Value(watchKey{}).(*Target)
	if !isWatched {
		return nil
	}
	if read.Glob != nil {
		t.noteGlob(ctx, read)
		return nil
	}
	NotePath(ctx, read.Path)
	lastFolder := ""
	for _, file := range read.Files {
		path := read.PathOf(file)
		if folder := storage.Parent(path); folder != lastFolder && path != read.Path {
			NotePath(ctx, folder)
			lastFolder = folder
		}
		if t.existing != nil && t.existing.Size() == file.Size {
			NotePath(ctx, path)
		}
	}
	return t.notePartitions(ctx, read)
}

// noteGlob lets the target lie beside the files of a glob, unless the glob would match it too.
func (t *Target) noteGlob(ctx context.Context, read *table.Table) {
	for _, dir := range append([]string{read.Path}, read.Links...) {
		below, isInside := t.within(dir)
		if isInside && read.Glob.TakesPath(storage.NameIn(read.Path, storage.Join(dir, below))) {
			t.refuseAsRead(read.Name)
		}
	}
	for _, file := range read.Files {
		if t.existing != nil && t.existing.Size() == file.Size {
			NotePath(ctx, read.PathOf(file))
		}
	}
}

// notePartitions is for the partitions that a catalog lists, but of which the statement reads no file.
func (t *Target) notePartitions(ctx context.Context, read *table.Table) error {
	if read.Registered == nil || read.Registered.Partitions == nil {
		return nil
	}
	for _, partition := range read.Partitions {
		if storage.IsWhole(partition.Path) {
			NotePath(ctx, partition.Path)
		}
	}
	if !read.IsPruned() || !holdsData(filepath.Dir(t.Path)) {
		return nil
	}
	all, err := read.Registered.Partitions(ctx, table.PartitionQuery{Keys: read.Keys})
	for _, partition := range all {
		NotePath(ctx, partition.Path)
	}
	return err
}
