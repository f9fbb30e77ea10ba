package acid

import (
	"context"
	"slices"
	"sync"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/table"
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

// bucketFiles is what the data files of one bucket of a partition share.
type bucketFiles struct {
	reader  *table.Reader
	table   *table.Table
	number  int64
	deletes []*deleteDeltaFile
	// unversioned are the files that may be from Hive 2, and so may change the rows of the others.
	unversioned []*fileDeletes
	checked     loadedOnce[struct{}]
}

// deleteDeltaFile is a file of a delete delta, with as much of it as has been needed.
type deleteDeltaFile struct {
	file    *table.File
	folder  *writeFolder
	bucket  int64 // of the rows that it deletes, or unknownBucket
	stripes loadedOnce[[]deleteStripe]
}

type deleteStripe struct {
	events                   *eventFile
	writes, buckets, numbers prune.Bounds
	ids                      loadedOnce[[]rowID]
}

// fileDeletes is the Deletes of one data file.
type fileDeletes struct {
	bucket *bucketFiles
	folder *writeFolder
	file   *table.File
	// Bare rows are numbered through all the files that a bucket has in a folder, in path order.
	previous *fileDeletes
	end      loadedOnce[int64] // the number after that of the last row
}

// attachDeletes gives Deletes to those data files of a partition whose rows another file may delete, or may not be committed.
func attachDeletes(r *table.Reader, t *table.Table, folders []*writeFolder) {
	var deletes []*deleteDeltaFile
	var data []*fileDeletes
	buckets := map[int64]*bucketFiles{}
	for _, folder := range folders {
		latest := map[int64]*fileDeletes{}
		for _, file := range folder.files {
			if folder.kind == deleteDeltaKind {
				deletes = append(deletes, &deleteDeltaFile{file: file, folder: folder, bucket: folder.bucketDeletedBy(file)})
				continue
			}
			number := bucketOf(file.Path)
			if buckets[number] == nil {
				buckets[number] = &bucketFiles{reader: r, table: t, number: number}
			}
			bucket := buckets[number]
			latest[number] = &fileDeletes{bucket: bucket, folder: folder, file: file, previous: latest[number]}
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
		if d.mayHaveUncommitted() || len(d.bucket.unversioned) > 0 || slices.ContainsFunc(d.bucket.deletes, d.isOlderThan) {
			d.file.Deletes = d
		}
	}
}

// bucketDeletedBy returns the bucket whose rows a file of a delete delta can delete. Hive names the file after it.
// But if a table is not bucketed, Trino puts all of a statement's deletes in bucket 0, and a compaction leaves them there.
func (f *writeFolder) bucketDeletedBy(file *table.File) int64 {
	bucket := bucketOf(file.Path)
	if bucket == 0 && (len(f.files) == 1 || f.statement == noStatement) {
		return unknownBucket
	}
	return bucket
}

// isOlderThan is also true within one write, whose later statements may delete what the earlier ones inserted.
func (d *fileDeletes) isOlderThan(delta *deleteDeltaFile) bool {
	return d.folder.first <= delta.folder.last
}

// mayHaveUncommitted goes by the file's name, so that an insert-only table's compacted rows need no Deletes.
func (d *fileDeletes) mayHaveUncommitted() bool {
	return d.folder.filter != nil && (isBucketFile(d.file.Path) || !d.folder.hasOnlyValidWrites())
}

// Among implements table.Deletes. A row that is not committed counts as deleted.
func (d *fileDeletes) Among(ctx context.Context, rows table.StripeRows) ([]int64, error) {
	if err := d.bucket.refuseUpdates(ctx); err != nil {
		return nil, err
	}
	if rows.From >= rows.To {
		return nil, nil
	}
	deleted, err := d.uncommittedAmong(rows)
	if err != nil || !slices.ContainsFunc(d.bucket.deletes, d.isOlderThan) {
		return deleted, err
	}
	ids, err := d.idsOf(ctx, rows)
	if err != nil {
		return nil, err
	}
	sorted := newSortedRows(ids, rows.From)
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
			if !sorted.mayBeIn(stripe) {
				continue
			}
			named, err := stripe.ids.get(func() ([]rowID, error) { return stripe.events.deletedIn(ctx, i, delta.folder.filter, rows.Hold) })
			if err != nil {
				return nil, err
			}
			deleted = sorted.appendNamed(deleted, named)
		}
	}
	slices.Sort(deleted)
	return slices.Compact(deleted), nil
}

func (d *fileDeletes) uncommittedAmong(rows table.StripeRows) (positions []int64, _ error) {
	if !d.mayHaveUncommitted() {
		return nil, nil
	}
	if !hasEvents(d.file.Schema) {
		if d.folder.hasOnlyValidWrites() {
			return nil, nil
		}
		return nil, refusal(d.bucket.table.PathOf(d.file), "only some of the writes of this Hive ACID delta are committed, and its rows do not say which write made them")
	}
	authors, err := d.readEventColumn(rows, eventAuthor)
	for row, author := range authors {
		if !d.folder.filter.Has(author) {
			positions = append(positions, rows.From+int64(row))
		}
	}
	return positions, err
}

func (b *bucketFiles) refuseUpdates(ctx context.Context) error {
	_, err := b.checked.get(func() (none struct{}, _ error) {
		for _, d := range b.unversioned {
			events, err := openEvents(ctx, b.reader, b.table, d.file)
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

func (b *bucketFiles) stripesOf(ctx context.Context, file *table.File) ([]deleteStripe, error) {
	events, err := openEvents(ctx, b.reader, b.table, file)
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
