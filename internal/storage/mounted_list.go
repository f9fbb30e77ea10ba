package storage

import (
	"context"
	"errors"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/storage/posix"
)

// namesPerWorker is the size from which a folder is worth examining on several cores.
const namesPerWorker = 2048

// ListMounted is Store.List for a folder of the operating system. A view's passes read folders with it too.
func ListMounted(ctx context.Context, dir string, options ListOptions) ([]Entry, error) {
	if options.Only != nil && (options.OnlyIf == "" || isFolder(Join(dir, options.OnlyIf))) {
		return foldersAmong(dir, options.Only)
	}
	handle, err := posix.Open(dir, unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	defer handle.Close()
	names, err := posix.ReadNames(handle, options.FoldersOnly)
	if err != nil {
		return nil, posix.PathError(err, dir)
	}
	if options.Skip != nil {
		names = slices.DeleteFunc(names, options.Skip)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name < options.From })
	slices.Sort(names)
	names = slices.Compact(names) // a name that is replaced meanwhile can be read twice

	entries := make([]Entry, len(names))
	if len(names) <= namesPerWorker {
		err = statAll(ctx, handle, names, entries, options)
	} else {
		parts := (len(names) + namesPerWorker - 1) / namesPerWorker
		err = work.Each(ctx, parts, options.Threads, func(part int) error {
			from := part * namesPerWorker
			to := min(from+namesPerWorker, len(names))
			return statAll(ctx, handle, names[from:to], entries[from:to], options)
		})
	}
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return e.Name == "" })
	if options.After != nil && len(entries) == len(names) {
		stat, err := posix.Fstat(handle)
		if err != nil {
			return nil, err
		}
		*options.After = entryOf("", &stat).Identity
	}
	return entries, nil
}

func foldersAmong(dir string, names []string) (folders []Entry, err error) {
	for _, name := range names {
		path := Join(dir, name)
		entry, exists, err := statName(unix.AT_FDCWD, path)
		if err != nil && !isDeadLink(err) {
			return nil, posix.PathError(err, path)
		}
		if exists && entry.Dir {
			entry.Name = name
			folders = append(folders, entry)
		}
	}
	return folders, nil
}

func isFolder(path string) bool {
	entry, exists, _ := statName(unix.AT_FDCWD, path) // the listing that follows meets any error again
	return exists && entry.Dir
}

func isDeadLink(err error) bool { return errors.Is(err, errBrokenLink) || errors.Is(err, ErrLinkLoop) }

// statAll leaves the entry of a file that has just been deleted blank.
func statAll(ctx context.Context, dir *os.File, names []string, entries []Entry, options ListOptions) error {
	fd := int(dir.Fd())
	for i, name := range names {
		entry, exists, err := statName(fd, name)
		switch {
		case exists:
			entries[i] = entry
		case options.FoldersOnly && isDeadLink(err):
			// Such a link is no folder, and must not hide the tables beside it.
		case err != nil:
			return fault.InFile(err, Join(dir.Name(), name))
		}
	}
	return ctx.Err()
}
