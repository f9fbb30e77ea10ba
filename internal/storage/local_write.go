package storage

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

func localVersion(data []byte) string { return fmt.Sprint(len(data), crc32.ChecksumIEEE(data)) }

// WriteFile implements Store. A crash can leave a temporary file beside path, named "." + its name + digits.
func (Local) WriteFile(_ context.Context, path string, data []byte) error {
	dir := filepath.Dir(path)
	if err := makeDir(dir); err != nil {
		return localError(err, dir)
	}
	if err := renameio.WriteFile(path, data, 0o666, renameio.WithTempDir(dir)); err != nil {
		return localError(err, path)
	}
	return localError(syncDir(dir), dir)
}

func makeDir(dir string) error {
	if _, err := os.Stat(dir); err == nil {
		return nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return syncDir(filepath.Dir(dir))
}

// syncDir makes a new name durable, so that what is written later cannot outlive it in a power cut.
func syncDir(dir string) error {
	handle, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer handle.Close()
	return handle.Sync()
}

// Lock implements Store. The system releases the lock of a process that dies.
func (Local) Lock(ctx context.Context, dir string) (func(), error) {
	if err := makeDir(dir); err != nil {
		return nil, localError(err, dir)
	}
	lock := flock.New(Join(dir, "lock"), flock.SetPermissions(0o666))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, localError(err, lock.Path())
	}
	return func() { _ = lock.Close() }, nil
}

// Swap implements Store.
func (l Local) Swap(ctx context.Context, path string, data []byte, version string) error {
	_, current, err := l.ReadFile(ctx, path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if current != version {
		return localError(ErrConflict, path)
	}
	return l.WriteFile(ctx, path, data)
}

// Remove implements Store.
func (Local) Remove(_ context.Context, path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return localError(err, path)
	}
	return nil
}
