package catalog

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/stats"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// Paths finds what a statement names by a path in quotes, which no catalog has a say in.
type Paths struct {
	Tables    *table.Reader
	Warehouse string
}

// atPath calls open with what a written path means. A relative one is looked for in the current folder,
// and then in the warehouse. Where nothing is, open fails with fault.ErrNotFound.
func atPath[T any](p Paths, written string, open func(path string) (*T, error)) (*T, error) {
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
	second := p.Warehouse
	if relative := filepath.Clean(written); relative != "." {
		second = storage.Join(second, relative)
	}
	found, secondErr := open(second)
	if errors.Is(secondErr, fault.ErrNotFound) && !isRefused {
		return nil, err
	}
	return found, secondErr
}

// Resolve calls open with the table at a path, and again with another if the first is a fault.ErrNotFound.
func (p Paths) Resolve(written string, open func(table.Ref) error) error {
	_, err := atPath(p, written, func(path string) (*struct{}, error) { return nil, open(table.RefAt(path)) })
	return err
}

// Open lists a folder, a single file or else the matches of a glob as a table.
func (p Paths) Open(ctx context.Context, written string, options table.Options) (*table.Table, error) {
	if err := checkBucket(written); err != nil {
		return nil, err
	}
	if list, _ := p.FindList(ctx, written); list != nil {
		return nil, fault.New(fault.ErrInvalid, "'%s' is a key list, which has neither indexes nor partitions", written)
	}
	t, err := atPath(p, written, func(path string) (*table.Table, error) {
		return p.Tables.Open(ctx, table.RefAt(path), options)
	})
	if errors.Is(err, fault.ErrNotFound) {
		return p.openGlob(ctx, written, options, err)
	}
	return t, err
}

// ListFile is one version of a file that is named like a key list.
type ListFile struct {
	Path    string
	Format  format.Textual
	Content format.Content
}

// FindList returns the key list at a path, or nil if there is none. A folder may have such a name too.
func (p Paths) FindList(ctx context.Context, written string) (*ListFile, error) {
	textual := format.TextualFor(written)
	if textual == nil {
		return nil, nil
	}
	if err := checkBucket(written); err != nil {
		return nil, err
	}
	file, err := atPath(p, written, func(path string) (*ListFile, error) {
		entry, err := p.Tables.Store.Stat(stats.With(ctx, new(stats.Counters)), path)
		switch {
		case storage.IsMissing(err):
			return nil, fault.ErrNotFound
		case err != nil || entry.Dir:
			return nil, err
		case entry.Size == 0 && isSpecialFile(path):
			return nil, fault.InFile(fault.New(fault.ErrCorrupt, "not a regular file; give a pipe as standard input, with FROM '-'"), path)
		}
		return &ListFile{path, textual, format.ContentOf(p.Tables.Store, path, entry.Identity)}, nil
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
