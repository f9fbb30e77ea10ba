package storage

import (
	"golang.org/x/sys/unix"

	"github.com/minisql/minisql/internal/storage/posix"
)

// Narrow takes a local folder and the files in it that isOurs picks away from all but the readers, and reports whether that changed any.
// It makes the folder if there is none, and never gives anyone more.
func Narrow(dir string, readers Readers, isOurs func(name string) bool) (changed bool, err error) {
	if err := posix.MakeDir(dir); err != nil || readers.everyone {
		return false, posix.PathError(err, dir)
	}
	changed, err = readers.narrow(dir)
	if err != nil {
		return false, posix.PathError(err, dir)
	}
	names, err := posix.NamesIn(dir)
	if err != nil {
		return false, err
	}
	for _, name := range names {
		if !isOurs(name) {
			continue
		}
		path := Join(dir, name)
		changedFile, err := readers.narrow(path)
		if err != nil && !IsMissing(err) {
			return false, posix.PathError(err, path)
		}
		changed = changed || changedFile
	}
	return changed, nil
}

func (r Readers) narrow(path string) (changed bool, err error) {
	var stat unix.Stat_t
	if err := unix.Stat(path, &stat); err != nil {
		return false, err
	}
	mode := uint32(stat.Mode) &^ unix.S_IFMT //nolint:unconvert // it is narrower on macOS
	allowed := mode &^ otherBits
	switch {
	case !r.hasGroup || hasACL(path):
		allowed &^= groupBits
	case stat.Gid == r.group:
	case unix.Chown(path, -1, int(r.group)) == nil:
		allowed &^= mayWrite << 3 // which was meant for the other group
		changed = true
	default:
		allowed &^= groupBits
	}
	if allowed == mode {
		return changed, nil
	}
	return true, unix.Chmod(path, allowed)
}
