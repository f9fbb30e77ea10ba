// Package hive is the kind of the tables that are a folder of files, as Hive, Spark and Trino write them.
//
// Partition columns come from key=value folders, and the other columns from the files' tails or a declaration.
// A catalog's server can give the columns, and the partitions with their folders.
// Where a writer has left a log or markers of what it committed, only those files count.
package hive

import (
	"context"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/table"
)

// Kind is the table.Fallback.
type Kind struct{}

// Name implements table.Kind.
func (Kind) Name() string { return "Hive" }

// Markers implements table.Kind.
func (Kind) Markers() table.Markers {
	return table.Markers{
		Folders:        []string{sparkLogFolder},
		IsMarkerFile:   isCommitMarker,
		IsMetadataFile: func(name string) bool { return name == "_SUCCESS" },
		IsPartFolder:   func(name string) bool { return strings.Contains(name, "=") },
	}
}

// Detect implements table.Kind. Only the output of a Spark stream can be told from any other folder.
func (Kind) Detect(_ context.Context, folder *table.Folder) (*table.Match, error) {
	if folder.Subfolder(sparkLogFolder) == nil {
		return nil, nil
	}
	return &table.Match{Name: "Spark streaming"}, nil
}

// Open implements table.Kind.
func (Kind) Open(ctx context.Context, request *table.Request) (*table.Table, error) {
	listTable := list
	if hasRegisteredFolders(request.Ref) {
		listTable = listRegistered
	}
	t, err := listTable(ctx, request)
	if err == nil && request.AsOf != nil {
		return nil, table.ErrNoVersions
	}
	return t, err
}

// Snapshot implements table.Fallback.
func (Kind) Snapshot() table.Snapshot { return snapshot{layers: registeredLayers()} }

func list(ctx context.Context, request *table.Request) (*table.Table, error) {
	var w *walk
	t, err := request.Walk(ctx, func() (*table.Table, bool, error) {
		w = newWalk(request)
		err := w.fromRoot(ctx)
		return w.table, !w.readsMore, err
	})
	if err != nil {
		return nil, explainNested(request, err)
	}
	if t.Glob != nil && len(t.Files) == 0 {
		return withoutMatch(ctx, request, t)
	}
	if t.Declared != nil {
		w.keys.complete(t.Declared.Keys, t.Partitions)
	}
	t.Keys = w.keys.typed(t.Partitions)
	// In an irregular tree, a deeper folder can change the type of a key that has already pruned.
	if slices.ContainsFunc(w.prunedBy, func(keys []types.Field) bool { return !slices.Equal(keys, t.Keys[:len(keys)]) }) {
		return listAllAndPrune(ctx, request)
	}
	if err := finish(ctx, request, t); err != nil {
		return nil, err
	}
	return t.Pruned(request.Filter)
}

// finish puts a table that has been walked in order, and refuses the files of another kind.
func finish(ctx context.Context, request *table.Request, t *table.Table) error {
	slices.SortFunc(t.Files, table.ByPath)
	slices.SortFunc(t.Partitions, func(a, b *table.Partition) int { return strings.Compare(a.Path+"/", b.Path+"/") })
	return request.RefuseFiles(ctx, t)
}

func listAllAndPrune(ctx context.Context, request *table.Request) (*table.Table, error) {
	options := request.Options
	options.Filter = nil
	all, err := request.Reader.Open(ctx, request.Ref, options)
	if err != nil {
		return nil, err
	}
	return all.Pruned(request.Filter)
}

// snapshot serves any table, since all that it needs is in the files and the declaration.
type snapshot struct {
	table.BaseSnapshot
	layers []Layer
}

func (s snapshot) Schema(t *table.Table) *table.Schema {
	if t.Declared != nil {
		return s.declaredSchema(t)
	}
	return s.inferredSchema(t)
}

func (s snapshot) CheckFile(f *table.File) error {
	for _, layer := range s.layers {
		if err := layer.CheckFile(f); err != nil {
			return err
		}
	}
	return nil
}
