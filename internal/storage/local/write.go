package local

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/posix"
)

func versionOf(data []byte) string { return fmt.Sprint(len(data), crc32.ChecksumIEEE(data)) }

// WriteFile implements storage.Store. A crash can leave a temporary file beside path, named "." + its name + digits.
func (Store) WriteFile(ctx context.Context, path string, data []byte) error {
	dir := filepath.Dir(path)
	if err := posix.MakeDir(dir); err != nil {
		return posix.PathError(err, dir)
	}
	if err := replaceFile(ctx, path, data); err != nil {
		return posix.PathError(err, path)
	}
	return posix.PathError(posix.SyncDir(dir), dir)
}

func replaceFile(ctx context.Context, path string, data []byte) error {
	beside := renameio.WithTempDir(filepath.Dir(path))
	readers, hasReaders := storage.ReadersFrom(ctx)
	if !hasReaders {
		return renameio.WriteFile(path, data, 0o666, beside)
	}
	file, err := renameio.NewPendingFile(path, beside, renameio.WithPermissions(0o600))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	if err := readers.Grant(file.File); err != nil {
		return err
	}
	if _, err := file.Write(data); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

// Swap implements storage.Store.
func (s Store) Swap(ctx context.Context, path string, data []byte, version string) error {
	_, current, err := s.ReadFile(ctx, path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if current != version {
		return posix.PathError(storage.ErrConflict, path)
	}
	return s.WriteFile(ctx, path, data)
}

// Remove implements storage.Store.
func (Store) Remove(_ context.Context, path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return posix.PathError(err, path)
	}
	return nil
}
