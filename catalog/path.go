package catalog

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/stats"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

// atPath calls open with what a written path means. A relative one is looked for in the current folder,
// and then in the warehouse. Where nothing is, open fails with fault.ErrNotFound.
func atPath[T any](c *Catalog, written string, open func(path string) (*T, error)) (*T, error) {
	if written == "" {
		return nil, fault.New(fault.ErrInvalid, "the path is empty")
	}
	first, err := storage.Resolve(written)
	if err != nil {
		return nil, err
	}
	found, err := open(first)
	isRefused := errors.Is(err, storage.ErrOutside)
	isRelative := filepath.IsLocal(written) && !storage.IsAbsolute(written)
	if !isRelative || !isRefused && !errors.Is(err, fault.ErrNotFound) {
		return found, err
	}
	found, secondErr := open(storage.Join(c.warehouse, filepath.Clean(written)))
	if errors.Is(secondErr, fault.ErrNotFound) && !isRefused {
		return nil, err
	}
	return found, secondErr
}

// FindPath lists a folder or a single file as a table.
func (c *Catalog) FindPath(ctx context.Context, written string, filter Filter) (*Table, error) {
	if list, _ := c.FindList(ctx, written); list != nil {
		return nil, fault.New(fault.ErrInvalid, "'%s' is a key list, which has neither indexes nor partitions", written)
	}
	t, err := atPath(c, written, func(path string) (*Table, error) {
		return c.List(ctx, Location{Name: "'" + path + "'", Path: path}, filter)
	})
	if errors.Is(err, fault.ErrNotFound) && strings.ContainsAny(written, "*?[{") {
		return nil, fault.New(fault.ErrUnsupported, "nothing has this very name, and a glob in a path is not supported; "+
			`name the folder and choose its files with WHERE "$path" LIKE '…', or read several paths with UNION ALL`)
	}
	return t, err
}

// ListFile is one version of a file that is named like a key list.
type ListFile struct {
	Path    string
	Content format.Content
}

// FindList returns the key list at a path, or nil if there is none. A folder may have such a name too.
func (c *Catalog) FindList(ctx context.Context, written string) (*ListFile, error) {
	if format.TextualFor(written) == nil {
		return nil, nil
	}
	file, err := atPath(c, written, func(path string) (*ListFile, error) {
		entry, err := c.store.Stat(stats.With(ctx, new(stats.Counters)), path)
		switch {
		case storage.IsMissing(err):
			return nil, fault.ErrNotFound
		case err != nil || entry.Dir:
			return nil, err
		case entry.Size == 0 && isSpecialFile(path):
			return nil, fault.InFile(fault.New(fault.ErrCorrupt, "not a regular file; give a pipe as standard input, with FROM '-'"), path)
		}
		return &ListFile{path, format.ContentOf(c.store, path, entry.Identity)}, nil
	})
	if errors.Is(err, fault.ErrNotFound) {
		return nil, nil
	}
	return file, err
}

func isSpecialFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular()
}
