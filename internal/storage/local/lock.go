package local

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/posix"
)

// Lock implements storage.Store. The system releases the lock of a process that dies.
func (Store) Lock(ctx context.Context, dir string) (func(), error) {
	if err := posix.MakeDir(dir); err != nil {
		return nil, posix.PathError(err, dir)
	}
	path := storage.Join(dir, storage.LockName)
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
		return nil, posix.PathError(err, path)
	}
	return func() { _ = lock.Close() }, nil
}
