package posix

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestFolderThatCannotBeSynced(t *testing.T) {
	// A pipe stands in for it, since fsync refuses one in the same way.
	path := filepath.Join(t.TempDir(), "pipe")
	if err := unix.Mkfifo(path, 0o666); err != nil {
		t.Fatal(err)
	}
	pipe, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	if pipe.Sync() == nil {
		t.Skip("this system syncs a pipe")
	}
	if err := SyncDir(path); err != nil {
		t.Error(err)
	}
	if err := SyncDir(path + "-missing"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing folder gave %v", err)
	}
}
