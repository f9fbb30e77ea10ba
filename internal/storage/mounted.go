package storage

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"github.com/minisql/minisql/internal/storage/posix"
)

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
func CheckHandle(handle *os.File, want Identity) error { return checkHandle(handle, want, false) }

// CheckGrowingHandle is CheckHandle for a file that may also have been appended to or renamed.
func CheckGrowingHandle(handle *os.File, want Identity) error { return checkHandle(handle, want, true) }

func checkHandle(handle *os.File, want Identity, mayGrow bool) error {
	stat, err := posix.Fstat(handle)
	if errors.Is(err, unix.ESTALE) {
		return Changed(handle.Name()) // on NFS, a handle does not keep a file that another machine deletes
	}
	if err != nil {
		return err
	}
	now := entryOf("", &stat).Identity
	if stat.Nlink == 0 || mayGrow {
		// Deleting or replacing a file moves its ctime, but the handle still has the whole old version.
		now.ChangeTime = want.ChangeTime
	}
	if !now.Same(want) && (!mayGrow || !now.extends(want)) {
		return Changed(handle.Name())
	}
	return nil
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
