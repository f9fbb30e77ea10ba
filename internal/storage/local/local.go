// Package local is the store of the files that the operating system has mounted.
package local

import (
	"context"
	"os"

	"github.com/edsrzf/mmap-go"
	"golang.org/x/sys/unix"

	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/posix"
)

// Driver serves paths without a scheme, and file: URLs.
var Driver = storage.Driver{
	Schemes: []string{"file"},
	Traits:  storage.MountedTraits,
	New:     func(storage.Settings) storage.Store { return Store{} },
}

// Store is the storage.Store of local disks and mounts.
type Store struct{}

// List implements storage.Store.
func (Store) List(ctx context.Context, dir string, options storage.ListOptions) ([]storage.Entry, error) {
	return storage.ListMounted(ctx, dir, options)
}

// Stat implements storage.Store.
func (Store) Stat(_ context.Context, path string) (storage.Entry, error) {
	return storage.StatMounted(path)
}

// ReadFile implements storage.Store.
func (Store) ReadFile(_ context.Context, path string) ([]byte, string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, "", posix.PathError(err, path)
	}
	return data, versionOf(data), nil
}

// Map implements storage.Store.
func (Store) Map(path string) ([]byte, func() error, error) {
	handle, err := posix.Open(path, 0)
	if err != nil {
		return nil, nil, err
	}
	defer handle.Close()
	if info, err := handle.Stat(); err != nil || info.Size() == 0 {
		return nil, nil, posix.PathError(err, path) // an empty file cannot be mapped
	}
	data, err := mmap.Map(handle, mmap.RDONLY, 0)
	if err != nil {
		return nil, nil, posix.PathError(err, path)
	}
	// Only advice: without it, each cold probe reads ahead megabytes that it does not need.
	_ = unix.Madvise(data, unix.MADV_RANDOM)
	return data, data.Unmap, nil
}
