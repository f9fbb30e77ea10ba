package storage

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"github.com/minisql/minisql/internal/fault"
)

// namesPerWorker is the size from which a folder is worth examining on several cores.
const namesPerWorker = 2048

// List implements Store.
func (Local) List(ctx context.Context, dir string, options ListOptions) ([]Entry, error) {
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

	entries := make([]Entry, len(names))
	if len(names) <= namesPerWorker {
		err = statAll(ctx, handle, names, entries, options)
	} else {
		var group errgroup.Group
		group.SetLimit(runtime.GOMAXPROCS(0))
		for from := 0; from < len(names); from += namesPerWorker {
			to := min(from+namesPerWorker, len(names))
			group.Go(func() error { return statAll(ctx, handle, names[from:to], entries[from:to], options) })
		}
		err = group.Wait()
	}
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(entries, func(e Entry) bool { return e.Name == "" }), nil
}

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
	var stat unix.Stat_t
	for i, name := range names {
		err := uninterrupted(func() error { return unix.Fstatat(fd, name, &stat, 0) })
		if err == nil {
			entries[i] = entryOf(name, &stat)
			continue
		}
		if options.FoldersOnly && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ELOOP)) {
			continue // a broken link is no folder, and must not hide the tables beside it
		}
		if errors.Is(err, fs.ErrNotExist) {
			if unix.Fstatat(fd, name, &stat, unix.AT_SYMLINK_NOFOLLOW) != nil || stat.Mode&unix.S_IFMT != unix.S_IFLNK {
				continue
			}
			err = errors.New("the symbolic link leads nowhere")
		} else if errors.Is(err, unix.ELOOP) {
			err = ErrLinkLoop
		}
		return fault.InFile(err, Join(dir.Name(), name))
	}
	return ctx.Err()
}

// ErrLinkLoop is the cause of an error about links that lead back to themselves.
var ErrLinkLoop = errors.New("symbolic links form a loop")
