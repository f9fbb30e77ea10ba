package catalog

import (
	"context"
	"errors"
	"slices"

	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table/iceberg"
)

const icebergFormat = "Iceberg"

// foundIceberg ends a walk that has met an Iceberg table. It is an error unless that is the table being listed.
type foundIceberg struct {
	error
	dir      string
	versions []iceberg.MetadataFile
}

func (f foundIceberg) Unwrap() error { return f.error }

type snapshotKey struct{}

// AsOf returns a context in which an Iceberg table is listed as of one of its snapshots.
func AsOf(ctx context.Context, snapshotID int64) context.Context {
	return context.WithValue(ctx, snapshotKey{}, &snapshotID)
}

// List lists the table at a location, without the partitions that filter, if there is one, rules out.
// If nothing is there, the error is a fault.ErrNotFound.
func (c *Catalog) List(ctx context.Context, location Location, filter Filter) (*Table, error) {
	if location.Declared == nil && iceberg.IsMetadataName(location.Path) {
		entry, err := c.store.Stat(ctx, location.Path)
		if err == nil && !entry.Dir {
			return c.listIceberg(ctx, location, iceberg.MetadataFile{Path: location.Path, Identity: entry.Identity}, filter)
		}
		if err != nil && !storage.IsMissing(err) {
			return nil, err
		}
	}
	t, err := c.listFolders(ctx, location, filter)
	found, isIceberg := errors.AsType[foundIceberg](err)
	if !isIceberg || found.dir != location.Path || location.Declared != nil {
		return t, err
	}
	file, err := c.currentMetadata(ctx, location.Path, found.versions)
	if err != nil {
		return nil, err
	}
	return c.listIceberg(ctx, location, file, filter)
}

func (c *Catalog) currentMetadata(ctx context.Context, dir string, versions []iceberg.MetadataFile) (iceberg.MetadataFile, error) {
	file, err := c.icebergs.Hinted(ctx, dir, versions)
	switch {
	case !errors.Is(err, iceberg.ErrUnproven):
		return file, err
	case trustsFolders(ctx):
		return c.icebergs.Newest(ctx, versions)
	default:
		return file, errUnprovenIceberg(dir)
	}
}

// listIceberg gives a table no keys: its partitions are hidden, and Bounds prunes by them.
func (c *Catalog) listIceberg(ctx context.Context, location Location, file iceberg.MetadataFile, filter Filter) (*Table, error) {
	snapshotID, _ := ctx.Value(snapshotKey{}).(*int64)
	source, err := c.icebergs.Open(ctx, file, snapshotID)
	if err != nil {
		return nil, err
	}
	location.Path = source.Path
	partition := &Partition{hasFiles: true}
	t := &Table{Location: location, Partitions: []*Partition{partition}}
	t.Snapshot = &Snapshot{Format: icebergFormat, Read: source.Read, source: &icebergSource{Table: source, file: file.Path, whole: t}}
	for _, data := range source.Files {
		f := &File{Path: data.Path, Partition: partition, iceberg: data}
		// A data file never changes, so it need not be asked which version it is.
		f.Identity = storage.Identity{Size: data.Size, ETag: source.Version(data)}
		// Until the file is described, this gives the planner its rows.
		f.Stripes = []format.StripeInfo{{Range: storage.Range{Length: data.Size}, Rows: data.Rows}}
		if data.Deletes != nil {
			f.Deletes = positionDeletes{data.Deletes}
		}
		t.Files = append(t.Files, f)
	}
	return t.Pruned(filter)
}

type positionDeletes struct{ *iceberg.Deletes }

func (d positionDeletes) Among(ctx context.Context, rows StripeRows) ([]int64, error) {
	positions, err := d.Positions(ctx, rows.Hold)
	if err != nil {
		return nil, err
	}
	from, _ := slices.BinarySearch(positions, rows.Before+rows.From)
	to, _ := slices.BinarySearch(positions, rows.Before+rows.To)
	deleted := make([]int64, to-from)
	for i, position := range positions[from:to] {
		deleted[i] = position - rows.Before
	}
	return deleted, nil
}
