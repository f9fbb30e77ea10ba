package catalog

import (
	"context"
	"slices"
	"sync"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/prune"
)

// loadedOnce keeps the first value that is loaded. A failure is not kept, since it may be only its caller's cancellation.
type loadedOnce[T any] struct {
	mutex    sync.Mutex
	isLoaded bool
	value    T
}

func (l *loadedOnce[T]) get(load func() (T, error)) (_ T, err error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if !l.isLoaded {
		l.value, err = load()
		l.isLoaded = err == nil
	}
	return l.value, err
}

// acidBucket is what the data files of one bucket of a partition share.
type acidBucket struct {
	catalog *Catalog
	table   *Table
	number  int64
	deletes []*deleteDeltaFile
	// unversioned are the files that may be from Hive 2, and so may change the rows of the others.
	unversioned []*acidDeletes
	checked     loadedOnce[struct{}]
}

// deleteDeltaFile is a file of a delete delta, with as much of it as has been needed.
type deleteDeltaFile struct {
	file      *File
	bucket    int64 // of the rows that it deletes, or unknownBucket
	lastWrite int64
	stripes   loadedOnce[[]deleteStripe]
}

type deleteStripe struct {
	events                   *eventFile
	writes, buckets, numbers prune.Bounds
	ids                      loadedOnce[[]acidRowID]
}

// acidDeletes is the Deletes of one data file.
type acidDeletes struct {
	bucket *acidBucket
	folder *acidFolder
	file   *File
	// Bare rows are numbered through all the files that a bucket has in a folder, in path order.
	previous *acidDeletes
	end      loadedOnce[int64] // the number after that of the last row
}

// attachAcidDeletes gives Deletes to those data files of a partition whose rows another file may delete.
func (c *Catalog) attachAcidDeletes(t *Table, folders []*acidFolder) {
	var deletes []*deleteDeltaFile
	var data []*acidDeletes
	buckets := map[int64]*acidBucket{}
	for _, folder := range folders {
		latest := map[int64]*acidDeletes{}
		for _, file := range folder.files {
			if folder.kind == acidDeleteDelta {
				deletes = append(deletes, &deleteDeltaFile{file: file, bucket: folder.bucketDeletedBy(file), lastWrite: folder.last})
				continue
			}
			number := bucketOf(file.Path)
			if buckets[number] == nil {
				buckets[number] = &acidBucket{catalog: c, table: t, number: number}
			}
			bucket := buckets[number]
			latest[number] = &acidDeletes{bucket: bucket, folder: folder, file: file, previous: latest[number]}
			data = append(data, latest[number])
			if !folder.isVersioned && isBucketFile(file.Path) {
				bucket.unversioned = append(bucket.unversioned, latest[number])
			}
		}
	}
	for _, bucket := range buckets {
		for _, delta := range deletes {
			if delta.bucket == bucket.number || delta.bucket == unknownBucket || bucket.number == unknownBucket {
				bucket.deletes = append(bucket.deletes, delta)
			}
		}
	}
	for _, d := range data {
		if len(d.bucket.unversioned) > 0 || slices.ContainsFunc(d.bucket.deletes, d.isOlderThan) {
			d.file.Deletes = d
		}
	}
}

// bucketDeletedBy returns the bucket whose rows a file of a delete delta can delete. Hive names the file after it.
// But if a table is not bucketed, Trino puts all of a statement's deletes in bucket 0, and a compaction leaves them there.
func (f *acidFolder) bucketDeletedBy(file *File) int64 {
	bucket := bucketOf(file.Path)
	if bucket == 0 && (len(f.files) == 1 || f.statement == noStatement) {
		return unknownBucket
	}
	return bucket
}

// isOlderThan is also true within one write, whose later statements may delete what the earlier ones inserted.
func (d *acidDeletes) isOlderThan(delta *deleteDeltaFile) bool {
	return d.folder.first <= delta.lastWrite
}

// Among implements Deletes.
func (d *acidDeletes) Among(ctx context.Context, rows StripeRows) ([]int64, error) {
	if err := d.bucket.refuseUpdates(ctx); err != nil {
		return nil, err
	}
	if rows.From >= rows.To || !slices.ContainsFunc(d.bucket.deletes, d.isOlderThan) {
		return nil, nil
	}
	ids, err := d.idsOf(ctx, rows)
	if err != nil {
		return nil, err
	}
	sought := newSoughtRows(ids, rows.From)
	var deleted []int64
	for _, delta := range d.bucket.deletes {
		if !d.isOlderThan(delta) {
			continue
		}
		stripes, err := delta.stripes.get(func() ([]deleteStripe, error) { return d.bucket.stripesOf(ctx, delta.file) })
		if err != nil {
			return nil, err
		}
		for i := range stripes {
			stripe := &stripes[i]
			if !sought.mayBeIn(stripe) {
				continue
			}
			named, err := stripe.ids.get(func() ([]acidRowID, error) { return stripe.events.deletedIn(ctx, i, rows.Hold) })
			if err != nil {
				return nil, err
			}
			deleted = sought.appendNamed(deleted, named)
		}
	}
	slices.Sort(deleted)
	return slices.Compact(deleted), nil
}

func (b *acidBucket) refuseUpdates(ctx context.Context) error {
	_, err := b.checked.get(func() (none struct{}, _ error) {
		for _, d := range b.unversioned {
			events, err := b.catalog.openEvents(ctx, b.table, d.file)
			if err != nil {
				return none, err
			}
			if err := events.refuseUpdates(ctx, d.folder.kind); err != nil {
				return none, err
			}
		}
		return none, nil
	})
	return err
}

func (b *acidBucket) stripesOf(ctx context.Context, file *File) ([]deleteStripe, error) {
	events, err := b.catalog.openEvents(ctx, b.table, file)
	if err != nil {
		return nil, err
	}
	stripes := make([]deleteStripe, len(events.tail.Stripes))
	if len(stripes) > 0 && events.columns == nil {
		return nil, fault.InFile(fault.New(fault.ErrCorrupt, "this file of a Hive ACID delete delta holds no events"), b.table.PathOf(file))
	}
	for i := range stripes {
		stripes[i].events = events
		stripes[i].writes = events.tail.StripeBounds(i, events.columns[eventWrite])
		stripes[i].buckets = events.tail.StripeBounds(i, events.columns[eventBucket])
		stripes[i].numbers = events.tail.StripeBounds(i, events.columns[eventNumber])
	}
	return stripes, nil
}
