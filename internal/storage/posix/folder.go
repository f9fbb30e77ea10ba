package posix

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// ReadNames returns the names in an open folder, in any order. With foldersOnly, it leaves out regular files.
func ReadNames(dir *os.File, foldersOnly bool) ([]string, error) {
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

// NamesIn returns all the names in a folder, in any order.
func NamesIn(dir string) ([]string, error) {
	handle, err := Open(dir, unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	defer handle.Close()
	names, err := ReadNames(handle, false)
	return names, PathError(err, dir)
}

// MakeDir makes a folder and those above it, unless it exists.
func MakeDir(dir string) error {
	if _, err := os.Stat(dir); err == nil {
		return nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return SyncDir(filepath.Dir(dir))
}

// SyncDir makes a new name durable, so that what is written later cannot outlive it in a power cut.
func SyncDir(dir string) error {
	handle, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer handle.Close()
	err = handle.Sync()
	// Some network and FUSE file systems cannot sync a folder, and there is nothing more to ask of them.
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}
