package catalog

import (
	"context"
	"slices"

	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table/iceberg"
)

// icebergSource is the source and the Metadata of an Iceberg table.
type icebergSource struct {
	*iceberg.Table
	file  string // of the metadata
	whole *Table // before any pruning
}

func (s *icebergSource) schema(*Table) *Schema {
	return &Schema{Columns: slices.Clone(s.Columns), clashes: make([]error, len(s.Columns)), byID: storedByID}
}

func storedByID(f *File) []*format.Column { return f.iceberg.Stored(f.Schema) }

func (s *icebergSource) unpruned(context.Context, *Catalog, *Table) (*Table, error) {
	return s.whole, nil
}

func (s *icebergSource) partitionRows(*Table) (columns []types.Field, rows [][]types.Value) {
	return s.Partitions()
}

func (s *icebergSource) pathOf(t *Table, f *File) string {
	if storage.IsWhole(f.Path) {
		return f.Path
	}
	return storage.Join(t.Path, f.Path)
}

func (s *icebergSource) open(ctx context.Context, store storage.Store, path string, f *File) (storage.File, int64, error) {
	return f.iceberg.Open(ctx, store, path)
}

func (s *icebergSource) project(f *File, tail *format.Tail) (*format.Tail, error) {
	return f.iceberg.Project(tail)
}

func (s *icebergSource) metadata() Metadata { return s }

func (s *icebergSource) File() string { return s.file }

func (s *icebergSource) Bounds(f *File, column int, fields []string) prune.Bounds {
	return s.Table.Bounds(f.iceberg, column, fields)
}
