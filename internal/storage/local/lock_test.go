package local

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/minisql/minisql/internal/storage/storagetest"
)

// NFS locks no file that is open only for reading.
func TestLockIsOpenForWriting(t *testing.T) {
	dir := t.TempDir()
	unlock, err := Store{}.Lock(t.Context(), dir)
	storagetest.Must(t, err)
	defer unlock()
	var lock, open unix.Stat_t
	storagetest.Must(t, unix.Stat(filepath.Join(dir, "lock"), &lock))
	for fd := range 1024 {
		if unix.Fstat(fd, &open) != nil || open.Dev != lock.Dev || open.Ino != lock.Ino {
			continue
		}
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
		if err != nil || flags&unix.O_ACCMODE != unix.O_RDWR {
			t.Errorf("the lock has the flags %#o, %v", flags, err)
		}
		return
	}
	t.Error("the lock is not open")
}

func TestLockThatCannotBeWritten(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("root can write any file")
	}
	dir := t.TempDir()
	storagetest.Must(t, os.WriteFile(filepath.Join(dir, "lock"), nil, 0o444))
	unlock, err := Store{}.Lock(t.Context(), dir)
	storagetest.Must(t, err)
	unlock()
}
