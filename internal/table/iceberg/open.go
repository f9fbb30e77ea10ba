package iceberg

import (
	"context"
	"errors"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

// Open opens the data or delete file of an entry, which lies at path, and returns its real size.
// The recorded size is only a hint: a tool that copies a table may rewrite a file and keep its entry.
func (e *entry) Open(ctx context.Context, store storage.Store, path string) (_ storage.File, size int64, err error) {
	if storage.TraitsOf(path).HighLatency {
		return e.openObject(ctx, store, path)
	}
	found, err := store.Stat(ctx, path)
	if err != nil {
		return nil, 0, err
	}
	file, err := store.Open(ctx, path, found.Identity)
	return file, found.Size, err
}

// openObject asks the store for the size only if the recorded one proves wrong, since that takes a request.
func (e *entry) openObject(ctx context.Context, store storage.Store, path string) (_ storage.File, size int64, err error) {
	size = e.objectSize.Load()
	if size > 0 {
		file, err := store.Open(ctx, path, storage.Identity{Size: size})
		return file, size, err
	}
	if e.Size > 0 {
		file, err := e.openIfSized(ctx, store, path, e.Size)
		if !errors.Is(err, fault.ErrChanged) {
			return file, e.Size, err
		}
	}
	found, err := store.Stat(ctx, path)
	if err != nil {
		return nil, 0, err
	}
	file, err := e.openIfSized(ctx, store, path, found.Size)
	return file, found.Size, err
}

// openIfSized fails with fault.ErrChanged if an object has another size. The file holds on to
// the end that shows this, so reading its tail takes no further request.
func (e *entry) openIfSized(ctx context.Context, store storage.Store, path string, size int64) (storage.File, error) {
	file, err := store.Open(ctx, path, storage.Identity{Size: size})
	if err != nil {
		return nil, err
	}
	if _, err := format.ReadEnd(file, size); err != nil {
		file.Close()
		return nil, err
	}
	e.objectSize.Store(size)
	return file, nil
}
