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

// StatMounted describes a file or folder of the operating system, whatever a store would allow.
func StatMounted(path string) (Entry, error) {
	var stat unix.Stat_t
	isLink, err := posix.StatThroughLink(unix.AT_FDCWD, path, &stat)
	if err != nil {
		return Entry{}, posix.PathError(err, path)
	}
	entry := entryOf("", &stat)
	entry.Link = isLink
	return entry, nil
}

func entryOf(name string, stat *unix.Stat_t) Entry {
	return Entry{
		Name:     name,
		Dir:      stat.Mode&unix.S_IFMT == unix.S_IFDIR,
		Device:   uint64(stat.Dev), //nolint:unconvert // its type differs between systems
		Identity: Identity{Size: stat.Size, ModTime: stat.Mtim.Nano(), ChangeTime: stat.Ctim.Nano(), Inode: stat.Ino},
	}
}

// CheckHandle fails with fault.ErrChanged unless an open file of the operating system has the wanted version.
func CheckHandle(handle *os.File, want Identity) error {
	stat, err := posix.Fstat(handle)
	if errors.Is(err, unix.ESTALE) {
		return Changed(handle.Name()) // on NFS, a handle does not keep a file that another machine deletes
	}
	if err != nil {
		return err
	}
	now := entryOf("", &stat).Identity
	if stat.Nlink == 0 {
		// Deleting or replacing a file moves its ctime, but the handle still has the whole old version.
		now.ChangeTime = want.ChangeTime
	}
	if !now.Same(want) {
		return Changed(handle.Name())
	}
	return nil
}

// ListMounted is Store.List for a folder of the operating system. A view's passes read folders with it too.
func ListMounted(ctx context.Context, dir string, options ListOptions) ([]Entry, error) {
	if options.Only != nil {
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

// statName examines a name in the folder that is open as dir, or an absolute path.
func statName(dir int, name string) (_ Entry, exists bool, err error) {
	var stat unix.Stat_t
	isLink, err := posix.StatThroughLink(dir, name, &stat)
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

var errBrokenLink = errors.New("the symbolic link leads nowhere")

// ErrLinkLoop is the cause of an error about links that lead back to themselves.
var ErrLinkLoop = errors.New("symbolic links form a loop")
