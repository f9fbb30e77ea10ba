package storage

import (
	"context"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/storage/posix"
)

// CommonReaders returns those who can read all of some files of a table, and every folder on the way to them.
// The folders above copies, where something derived from the files will be kept, do not count: they guard that too.
// Nobody is known to have the right to read an object store.
func CommonReaders(ctx context.Context, table string, files []string, copies string, threads int) (Readers, error) {
	if IsURL(table) || slices.ContainsFunc(files, IsURL) {
		return Readers{}, nil
	}
	copies, err := filepath.EvalSymlinks(existingPart(copies))
	if err != nil {
		return Readers{}, posix.PathError(err, copies)
	}
	own := make([]pathReaders, len(files))
	err = work.Each(ctx, len(files), threads, func(i int) (err error) {
		own[i], err = readersAt(files[i], mayRead)
		return err
	})
	if err != nil {
		return Readers{}, err
	}
	f := &folderReaders{Readers: Everyone, table: table, copies: copies, seen: map[string]bool{}}
	if len(files) == 0 {
		err = f.addFolder(table)
		return f.Readers, err
	}
	for i, file := range own {
		if err := f.addFile(files[i], file); err != nil {
			return Readers{}, err
		}
	}
	return f.Readers, nil
}

// pathReaders is what one file or folder allows.
type pathReaders struct {
	Readers
	target string // set if it is a link
}

func readersAt(path string, permissions uint32) (found pathReaders, err error) {
	var stat unix.Stat_t
	isLink, err := posix.StatThroughLink(unix.AT_FDCWD, path, &stat)
	if isLink && err == nil {
		found.target, err = filepath.EvalSymlinks(path)
	}
	switch {
	case IsMissing(err):
		found.Readers = Everyone // it has gone since the listing, and its folder still counts
	case err != nil:
		return found, posix.PathError(err, path)
	case !hasACL(path):
		found.Readers = allowedTo(permissions, &stat)
	}
	return found, nil
}

// folderReaders narrows its Readers by each folder once.
type folderReaders struct {
	Readers
	table, copies string
	seen          map[string]bool
}

func (f *folderReaders) addFile(path string, own pathReaders) error {
	f.Readers = f.And(own.Readers)
	if own.target != "" {
		if err := f.addFolder(Parent(own.target)); err != nil {
			return err
		}
	}
	return f.addFolder(Parent(path))
}

func (f *folderReaders) addFolder(dir string) error {
	if _, guardsCopies := Within(dir, f.copies); guardsCopies || f.seen[dir] {
		return nil
	}
	f.seen[dir] = true
	permissions := uint32(mayEnter)
	if _, isInTable := Within(f.table, dir); isInTable {
		permissions |= mayRead
	}
	own, err := readersAt(dir, permissions)
	if err != nil {
		return err
	}
	return f.addFile(dir, own)
}
