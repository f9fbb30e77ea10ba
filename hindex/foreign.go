package hindex

import (
	"bytes"
	"context"
	"errors"
	"io/fs"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

// The store's folder may hold other people's files, even under names like the store's own.

// setAsideSuffix follows the registry's name, and a random one, for a file that had its place.
const setAsideSuffix = ".unreadable"

// beginsAs is also true of a file that a crash has cut short within its magic.
func beginsAs(data []byte, magic string) bool {
	return bytes.HasPrefix([]byte(magic), data[:min(len(data), len(magic))])
}

func (s *Store) errForeignRegistry() error {
	return fault.InFile(fault.New(fault.ErrInvalid,
		"minisql keeps its list of indexes under this name, but did not write this file; move it, or name another folder with --index-dir"), s.registryPath())
}

// setAside keeps what stands in the registry's place beside the store's own files, since it may not be mere damage.
func (s *Store) setAside(ctx context.Context, content []byte) error {
	path := s.registryPath() + "-" + randomName() + setAsideSuffix
	return s.files.WriteFile(storage.ReadableBy(ctx, storage.Readers{}), path, content)
}

// removeIfOurs removes a file of the store's folder if it begins with the given magic.
func (s *Store) removeIfOurs(ctx context.Context, name, magic string) error {
	path := storage.Join(s.dir, name)
	data, _, err := s.files.ReadFile(ctx, path)
	if err == nil && beginsAs(data, magic) {
		return s.files.Remove(ctx, path)
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}
