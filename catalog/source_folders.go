package catalog

import (
	"context"
	"slices"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

// folders is the source of a table that is listed, and has the columns of its files.
type folders struct{}

// declaredFolders has the columns of its declaration instead.
type declaredFolders struct{ folders }

func (folders) unpruned(ctx context.Context, c *Catalog, t *Table) (*Table, error) {
	all, err := c.List(ctx, t.Location, nil)
	if err != nil {
		return nil, err
	}
	for _, file := range all.Files {
		at, found := slices.BinarySearchFunc(t.Files, file, byPath)
		file.counted.Store(!found || t.wasOpened(t.Files[at]))
		if found && t.Files[at].Same(file.Identity) {
			file.Layout = t.Files[at].Layout
		}
	}
	return all, nil
}

func (folders) partitionRows(t *Table) (columns []types.Field, rows [][]types.Value) {
	for _, partition := range t.Partitions {
		rows = append(rows, partition.Values)
	}
	return t.Keys, rows
}

func (folders) pathOf(t *Table, f *File) string { return storage.Join(t.Path, f.Path) }

func (folders) open(ctx context.Context, store storage.Store, path string, f *File) (storage.File, int64, error) {
	file, err := store.Open(ctx, path, f.Identity)
	return file, f.Size, err
}

func (folders) project(_ *File, tail *format.Tail) (*format.Tail, error) { return tail, nil }

func (folders) metadata() Metadata { return nil }
