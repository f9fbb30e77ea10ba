package table

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/stats"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

// RecordedFile is an ORC or Parquet file as a table's metadata records it. It never changes, and statements share it.
type RecordedFile struct {
	// Rows is UnknownRows if the metadata leaves them out.
	Rows int64
	// Size is only a hint: a tool that copies a table may rewrite a file and keep its entry.
	Size int64

	objectSize atomic.Int64 // the real one on an object store, once that is known
}

// UnknownRows stands for a count that is not recorded.
const UnknownRows = -1

// Open opens the file, which lies at path, and returns its real size.
func (r *RecordedFile) Open(ctx context.Context, store storage.Store, path string) (_ storage.File, size int64, err error) {
	if storage.TraitsOf(path).HighLatency {
		return r.openObject(ctx, store, path)
	}
	found, err := store.Stat(ctx, path)
	if err != nil {
		return nil, 0, err
	}
	file, err := store.Open(ctx, path, found.Identity)
	return file, found.Size, err
}

// openObject asks the store for the size only if the recorded one proves wrong, since that takes a request.
func (r *RecordedFile) openObject(ctx context.Context, store storage.Store, path string) (_ storage.File, size int64, err error) {
	size = r.objectSize.Load()
	if size > 0 {
		file, err := store.Open(ctx, path, storage.Identity{Size: size})
		return file, size, err
	}
	if r.Size > 0 {
		file, err := r.openIfSized(ctx, store, path, r.Size)
		if !errors.Is(err, fault.ErrChanged) {
			return file, r.Size, err
		}
	}
	found, err := store.Stat(ctx, path)
	if err != nil {
		return nil, 0, err
	}
	file, err := r.openIfSized(ctx, store, path, found.Size)
	return file, found.Size, err
}

// openIfSized fails with fault.ErrChanged if an object has another size. The file holds on to
// the end that shows this, so reading its tail takes no further request.
func (r *RecordedFile) openIfSized(ctx context.Context, store storage.Store, path string, size int64) (storage.File, error) {
	file, err := store.Open(ctx, path, storage.Identity{Size: size})
	if err != nil {
		return nil, err
	}
	if _, err := format.ReadEnd(file, size); err != nil {
		file.Close()
		return nil, err
	}
	r.objectSize.Store(size)
	return file, nil
}

// CheckRows fails unless the file with a tail has the recorded number of rows.
func (r *RecordedFile) CheckRows(tail *format.Tail) error {
	rows := Layout{Stripes: tail.Stripes}.Rows()
	if rows != r.Rows && r.Rows != UnknownRows {
		return fault.New(fault.ErrCorrupt, "damaged table: the file has %s, but %d are recorded", fault.Counted(rows, "row"), r.Rows)
	}
	return nil
}

// Records opens a file of the table's own metadata, such as a delete file, and calls read with it. Errors name the file.
func (r *RecordedFile) Records(ctx context.Context, store storage.Store, path string, read func(*Records) error) error {
	file, size, err := r.Open(ctx, store, path)
	if err != nil {
		return err
	}
	defer file.Close()
	records, err := openRecords(file, size)
	if err == nil {
		err = r.CheckRows(records.tail)
	}
	if err == nil {
		err = read(records)
	}
	stats.From(ctx).BytesRead.Add(file.BytesRead())
	if err == nil {
		err = file.Check()
	}
	return fault.InFile(err, path)
}
