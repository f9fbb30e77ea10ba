package iceberg

import (
	"context"

	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// tableSnapshot implements table.Snapshot and table.Mapping.
type tableSnapshot struct {
	table.BaseSnapshot
	read *loadedTable
}

// asTable gives the table no keys: its partitions are hidden, and Prune goes by them.
func (t *loadedTable) asTable(ref table.Ref) *table.Table {
	ref.Path = t.Path
	partition := new(table.Partition)
	listed := &table.Table{Ref: ref, Snapshot: tableSnapshot{read: t}, Kind: Kind{}.Name(), State: t.Read, MetadataFile: t.file}
	listed.Partitions = []*table.Partition{partition}
	for _, data := range t.Files {
		f := &table.File{Path: data.Path, Partition: partition, Entry: data, Undated: true}
		// A data file never changes, so it need not be asked which version it is.
		f.Identity = storage.Identity{Size: data.Size, ETag: t.Version(data)}
		// Until the file is described, this gives the planner its rows.
		f.Stripes = []format.StripeInfo{{Range: storage.Range{Length: data.Size}, Rows: data.Rows}}
		if data.Deletes != nil {
			f.Deletes = data.Deletes
		}
		listed.Files = append(listed.Files, f)
	}
	return listed
}

func dataFileOf(f *table.File) *dataFile { return f.Entry.(*dataFile) }

func (s tableSnapshot) Schema(t *table.Table) *table.Schema {
	return table.NewSchema(t, s.read.Columns, s)
}

func (tableSnapshot) ColumnsIn(f *table.File) []*format.Column { return dataFileOf(f).Stored(f.Schema) }

func (tableSnapshot) SharesColumns(a, b *table.File) bool {
	return a.Schema == b.Schema && dataFileOf(a).partition.specID == dataFileOf(b).partition.specID
}

func (s tableSnapshot) Prune(all *table.Table, mayMatch func(*table.File, table.Bounds) bool) *table.Table {
	recorded := func(f *table.File, column int, fields []string) prune.Bounds {
		return s.read.Bounds(dataFileOf(f), column, fields)
	}
	return all.Keeping("its manifests rule", func(f *table.File) bool { return mayMatch(f, recorded) })
}

func (s tableSnapshot) PartitionRows(*table.Table) (columns []types.Field, rows [][]types.Value) {
	return s.read.Partitions()
}

func (tableSnapshot) OpenFile(ctx context.Context, store storage.Store, path string, f *table.File) (storage.File, int64, error) {
	return dataFileOf(f).Open(ctx, store, path)
}

func (tableSnapshot) Project(f *table.File, tail *format.Tail) (*format.Tail, error) {
	return dataFileOf(f).Project(tail)
}

func (s tableSnapshot) FieldIDs() table.FieldIDs { return s.read }
