package storage

import (
	"context"
	"errors"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
)

// namesPerWorker is the size from which a folder is worth examining on several cores.
const namesPerWorker = 2048

// List implements Store.
func (Local) List(ctx context.Context, dir string, options ListOptions) ([]Entry, error) {
	if options.Only != nil {
		return foldersAmong(dir, options.Only)
	}
	handle, err := openFast(dir, unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	defer handle.Close()
	names, err := readNames(handle, options.FoldersOnly)
	if err != nil {
		return nil, localError(err, dir)
	}
	if options.Skip != nil {
		names = slices.DeleteFunc(names, options.Skip)
	}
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
		stat, err := statHandle(handle)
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
			return nil, localError(err, path)
		}
		if exists && entry.Dir {
			entry.Name = name
			folders = append(folders, entry)
		}
	}
	return folders, nil
}

func isDeadLink(err error) bool { return errors.Is(err, errBrokenLink) || errors.Is(err, ErrLinkLoop) }

func readNames(dir *os.File, foldersOnly bool) ([]string, error) {
	if !foldersOnly {
		return dir.Readdirnames(-1)
	}
	entries, err := dir.ReadDir(-1)
	var names []string
	for _, entry := range entries {
		if !entry.Type().IsRegular() {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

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

// statName examines a name in the folder that is open as dir, or an absolute path.
func statName(dir int, name string) (_ Entry, exists bool, err error) {
	var stat unix.Stat_t
	isLink, err := statThroughLink(dir, name, &stat)
	switch {
	case err == nil:
		entry := entryOf(name, &stat)
		entry.Link = isLink
		return entry, true, nil
	case errors.Is(err, unix.ELOOP):
		return Entry{}, false, ErrLinkLoop
	case !IsMissing(err):
		return Entry{}, false, err
	case isLink && unix.Fstatat(dir, name, &stat, unix.AT_SYMLINK_NOFOLLOW) == nil && stat.Mode&unix.S_IFMT == unix.S_IFLNK:
		return Entry{}, false, errBrokenLink
	default:
		return Entry{}, false, nil
	}
}

// statThroughLink describes what a name leads to, and reports whether the name itself is a link.
func statThroughLink(dir int, name string, stat *unix.Stat_t) (isLink bool, err error) {
	err = uninterrupted(func() error { return unix.Fstatat(dir, name, stat, unix.AT_SYMLINK_NOFOLLOW) })
	isLink = err == nil && stat.Mode&unix.S_IFMT == unix.S_IFLNK
	if isLink {
		err = uninterrupted(func() error { return unix.Fstatat(dir, name, stat, 0) })
	}
	return isLink, err
}

var errBrokenLink = errors.New("the symbolic link leads nowhere")

// ErrLinkLoop is the cause of an error about links that lead back to themselves.
var ErrLinkLoop = errors.New("symbolic links form a loop")
