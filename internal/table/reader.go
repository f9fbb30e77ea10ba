package table

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

// The bounds, in bytes, on what a Reader keeps between statements.
const (
	metadataCacheSize = 64 << 20
	tailCacheSize     = 32 << 20
	tableCacheSize    = 128 << 20 // with all that is derived from the tables
	schemaCacheSize   = 64 << 20
	pathCacheSize     = 1 << 20
)

// Reader opens tables and reads their files. It is safe for concurrent use.
type Reader struct {
	Store   storage.Store
	Threads int
	// Metadata keeps what kinds have parsed, under keys of their own types. Statements share the values.
	Metadata *memory.Cache[any, any]

	warehouse string
	tails     *memory.Cache[string, cachedTail] // by path
	tables    *memory.Cache[tableKey, *cachedTable]
	// staleFolders has the Version of the StoredListings that were wrong about each.
	staleFolders *memory.Cache[indexedFolder, any]
	// plainAncestors has, by path, the versions of folders that were no tables.
	plainAncestors *memory.Cache[string, storage.Identity]
	// remoteKinds has, by path, the kinds of the remote tables with a LogFolder or a ReadAhead, which saves them rounds of requests.
	remoteKinds *memory.Cache[string, Kind]
	// schemas are by their encoded forms, so that files with one schema share a pointer, and the work that depends on it.
	schemas *memory.Cache[string, *format.Schema]
	parsing sync.Mutex
}

// NewReader returns a reader of the tables in a store. It knows that the warehouse, a resolved path, is in no table.
func NewReader(store storage.Store, warehouse string, threads int) *Reader {
	return &Reader{
		Store:          store,
		Threads:        threads,
		Metadata:       memory.NewCache[any, any](metadataCacheSize),
		warehouse:      warehouse,
		tails:          memory.NewCache[string, cachedTail](tailCacheSize),
		tables:         memory.NewCache[tableKey, *cachedTable](tableCacheSize),
		schemas:        memory.NewCache[string, *format.Schema](schemaCacheSize),
		staleFolders:   memory.NewCache[indexedFolder, any](pathCacheSize),
		remoteKinds:    memory.NewCache[string, Kind](pathCacheSize),
		plainAncestors: memory.NewCache[string, storage.Identity](pathCacheSize),
	}
}

// Workers returns how many goroutines should share tasks that each read a file or folder at path.
func (r *Reader) Workers(path string, tasks int) int {
	return storage.Workers(path, min(tasks/2, r.Threads))
}

// Open lists a table. If nothing is at its path, the error is a fault.ErrNotFound.
func (r *Reader) Open(ctx context.Context, ref Ref, options Options) (*Table, error) {
	if ref.Registered != nil {
		options.KeepListings = false // no statement would use them, since the catalog can change a table while its folders stay
	}
	if options.ColumnsOnly && ref.Declared != nil {
		return &Table{Ref: ref, Snapshot: fallback.Snapshot(), Keys: ref.Declared.Keys}, nil
	}
	var t *Table
	err := r.withKind(ctx, ref, options, func(kind Kind, request *Request) (err error) {
		t = request.cached
		if t == nil {
			t, err = kind.Open(ctx, request)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	t.trustsFolders, t.IsAsOf = options.TrustFolders, options.AsOf != nil
	return t, nil
}

// withKind calls use with the kind of a table, or with nil if the request has found it cached.
func (r *Reader) withKind(ctx context.Context, ref Ref, options Options, use func(Kind, *Request) error) error {
	try := func() error {
		request := &Request{Reader: r, Ref: ref, Options: options, above: ancestors{Reader: r}}
		defer request.closeView()
		kind, err := request.findKind(ctx)
		if err != nil {
			return err
		}
		return use(kind, request)
	}
	known, wasKnown := r.remoteKinds.Get(ref.Path)
	err := try()
	if wasKnown && known.Markers().LogFolder != "" && errors.Is(err, fault.ErrCorrupt) {
		r.remoteKinds.Remove(ref.Path) // the folder may have become another kind of table, or none
		return try()
	}
	return err
}

// Unpruned lists all of a table that InfersColumns again, for the sake of its schema. What is known of t's files
// carries over, and the other files do not count as opened by the statement.
func (r *Reader) Unpruned(ctx context.Context, t *Table) (*Table, error) {
	all, err := r.Open(ctx, t.Ref, Options{TrustFolders: t.trustsFolders})
	if err != nil {
		return nil, err
	}
	for _, file := range all.Files {
		at, found := slices.BinarySearchFunc(t.Files, file, ByPath)
		file.counted.Store(!found || t.wasOpened(t.Files[at]))
		if found && t.Files[at].Same(file.Identity) {
			file.Layout = t.Files[at].Layout
		}
	}
	return all, nil
}

// Restore makes a table of some files that another process has listed. listed has no Snapshot, and no folder is read.
func (r *Reader) Restore(ctx context.Context, listed Table) (*Table, error) {
	if listed.MetadataFile == "" {
		listed.Snapshot = fallback.Snapshot()
		return &listed, nil
	}
	ref := Ref{Name: listed.Name, Path: listed.MetadataFile}
	if kindWithEntryFile(listed.MetadataFile) == nil {
		ref.Path = listed.Path // the files that have left the table since need no index
	}
	if listed.Registered != nil && listed.Registered.Grant != nil {
		ref = listed.Ref // a grant serves only the files that its catalog leads to
	}
	t, err := r.Open(ctx, ref, Options{TablePath: listed.Path})
	if err != nil {
		return nil, err
	}
	isListed := map[string]bool{}
	for _, f := range listed.Files {
		isListed[f.Path] = true
	}
	t.Files = slices.DeleteFunc(t.Files, func(f *File) bool { return !isListed[f.Path] })
	return t, nil
}
