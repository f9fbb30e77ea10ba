package hive_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
	"github.com/minisql/minisql/internal/table/tabletest"
)

const bucket = "far://bucket"

func init() {
	storage.Register(storage.Driver{
		Schemes: []string{"far"}, Traits: storage.Traits{HighLatency: true, PagedListings: true},
		New: func(storage.Settings) storage.Store { return nil },
	})
}

// farDisk shows a disk as a bucket too, and has a catalog of one table there, whose key is k.
type farDisk struct {
	*tabletest.Disk
	locations []string
	calls     int
}

// onDisk keeps a key with a doubled slash apart from the one without.
func (d *farDisk) onDisk(path string) string {
	return strings.ReplaceAll(strings.Replace(path, bucket, d.Root, 1), "//", "/empty/")
}

func (d *farDisk) Stat(ctx context.Context, path string) (storage.Entry, error) {
	return d.Disk.Stat(ctx, d.onDisk(path))
}

func (d *farDisk) List(ctx context.Context, dir string, options storage.ListOptions) ([]storage.Entry, error) {
	entries, err := d.Disk.List(ctx, d.onDisk(dir), options)
	for i := 0; options.Deep && storage.IsURL(dir) && i < len(entries) && err == nil; i++ {
		if entries[i].Dir {
			entries[i].Children, err = d.Store.List(ctx, d.onDisk(storage.Join(dir, entries[i].Name)), options)
		}
	}
	return entries, err
}

func (d *farDisk) partitions(context.Context, table.PartitionQuery) (partitions []table.RegisteredPartition, err error) {
	d.calls++
	for k, location := range d.locations {
		partitions = append(partitions, table.RegisteredPartition{Values: []string{fmt.Sprint(k)}, Path: location})
	}
	return partitions, nil
}

func (d *farDisk) files(tablePath string) (paths []string, err error) {
	ref := table.Ref{
		Name: "t", Path: tablePath, Registered: &table.Registration{Partitions: d.partitions},
		Declared: &table.Declaration{Keys: []types.Field{{Name: "k", Type: types.Of(types.BigInt)}}},
	}
	listed, err := table.NewReader(d, bucket, 1).Open(d.Context(), ref, table.Options{})
	if err != nil {
		return nil, err
	}
	for _, f := range listed.Files {
		paths = append(paths, f.Path)
	}
	return paths, nil
}

func TestManyRegisteredPartitionsInABucketTakeOneListing(t *testing.T) {
	d := &farDisk{Disk: tabletest.NewDisk(t, "t/k=dropped/a", "elsewhere/a"), locations: []string{bucket + "/elsewhere"}}
	const inside = storage.RemoteParallelism + 1
	for k := 1; k <= inside; k++ {
		d.Write(fmt.Sprintf("t/k=%d/a", k), "rows")
		d.locations = append(d.locations, fmt.Sprintf("%s/t/k=%d", bucket, k))
	}
	d.OnList = func(dir string, _ storage.ListOptions) error {
		if strings.HasPrefix(dir, "t/") {
			t.Errorf("%s is listed on its own", dir)
		}
		return nil
	}
	files, err := d.files(bucket + "/t")
	if err != nil || len(files) != inside+1 || files[0] != bucket+"/elsewhere/a" || d.calls != 1 {
		t.Errorf("got %q and %v in %d calls", files, err, d.calls)
	}
}

func TestPartitionThatLeavesABucketIsNotTakenForEmpty(t *testing.T) {
	d := &farDisk{Disk: tabletest.NewDisk(t, "t/first/a", "t/old/a"), locations: []string{bucket + "/t/first", bucket + "/t/old", bucket + "/t/empty"}}
	if files, err := d.files(bucket + "/t"); err != nil || !slices.Equal(files, []string{"first/a", "old/a"}) {
		t.Errorf("got %q and %v", files, err)
	}
	d.After("t/first", func() {
		d.Rename("t/old", "t/new")
		d.locations[1] = bucket + "/t/new"
	})
	if files, err := d.files(bucket + "/t"); !errors.Is(err, fault.ErrChanged) {
		t.Errorf("got %q and %v", files, err)
	}
}

func TestDoubledSlashInALocation(t *testing.T) {
	d := &farDisk{Disk: tabletest.NewDisk(t, "t/collapsed/a", "t/empty/literal/a"), locations: []string{bucket + "/t//collapsed", bucket + "/t//literal"}}
	if files, err := d.files(bucket + "/t"); err != nil || !slices.Equal(files, []string{"collapsed/a", bucket + "/t//literal/a"}) {
		t.Errorf("got %q and %v", files, err)
	}
}

func TestListingsOnStoresOfBothSortsAreConfirmed(t *testing.T) {
	d := &farDisk{Disk: tabletest.NewDisk(t, "t/near/a", "far/old")}
	d.locations = []string{d.Path("t/near"), bucket + "/far"}
	d.After("far", func() { d.Rename("far/old", "far/new") })
	if files, err := d.files(d.Path("t")); err != nil || !slices.Equal(files, []string{bucket + "/far/new", "near/a"}) {
		t.Errorf("got %q and %v", files, err)
	}
}
