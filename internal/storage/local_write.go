package storage

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

func localVersion(data []byte) string { return fmt.Sprint(len(data), crc32.ChecksumIEEE(data)) }

// WriteFile implements Store. A crash can leave a temporary file beside path, named "." + its name + digits.
func (Local) WriteFile(ctx context.Context, path string, data []byte) error {
	dir := filepath.Dir(path)
	if err := makeDir(dir); err != nil {
		return localError(err, dir)
	}
	if err := replaceFile(ctx, path, data); err != nil {
		return localError(err, path)
	}
	return localError(syncDir(dir), dir)
}

func replaceFile(ctx context.Context, path string, data []byte) error {
	beside := renameio.WithTempDir(filepath.Dir(path))
	readers, hasReaders := ctx.Value(readersKey{}).(Readers)
	if !hasReaders {
		return renameio.WriteFile(path, data, 0o666, beside)
	}
	file, err := renameio.NewPendingFile(path, beside, renameio.WithPermissions(0o600))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	if err := readers.grant(file.File); err != nil {
		return err
	}
	if _, err := file.Write(data); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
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
	err = handle.Sync()
	// Some network and FUSE file systems cannot sync a folder, and there is nothing more to ask of them.
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

// LockName is the file that Lock makes in a local folder.
const LockName = "lock"

// Lock implements Store. The system releases the lock of a process that dies.
func (Local) Lock(ctx context.Context, dir string) (func(), error) {
	if err := makeDir(dir); err != nil {
		return nil, localError(err, dir)
	}
	path := Join(dir, LockName)
	// NFS locks only a file that is open for writing.
	unlock, err := lockFile(ctx, path, os.O_RDWR)
	if !errors.Is(err, fs.ErrPermission) {
		return unlock, err
	}
	// The file may be another user's, and on a disk it is enough to read it.
	unlock, readErr := lockFile(ctx, path, os.O_RDONLY)
	if errors.Is(readErr, syscall.EBADF) {
		return nil, err
	}
	return unlock, readErr
}

func lockFile(ctx context.Context, path string, access int) (unlock func(), err error) {
	lock := flock.New(path, flock.SetFlag(os.O_CREATE|access), flock.SetPermissions(0o666))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, localError(err, path)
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
