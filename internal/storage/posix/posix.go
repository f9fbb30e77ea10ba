// Package posix has the system calls that the local store shares with views, pins and file modes.
package posix

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"

	"github.com/minisql/minisql/internal/base/fault"
)

// PathError names path once, where package os would name it again with the system call.
func PathError(err error, path string) error {
	if wrapped, ok := errors.AsType[*fs.PathError](err); ok {
		err = wrapped.Err
	}
	return fault.InFile(err, path)
}

// Uninterrupted repeats a system call that a signal cut short, as network file systems allow.
func Uninterrupted(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// Open opens a file for reading. It avoids os.Open, which spends four system calls on trying to poll the file.
func Open(path string, flags int) (*os.File, error) {
	var fd int
	err := Uninterrupted(func() (err error) {
		fd, err = unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC|flags, 0)
		return err
	})
	if err != nil {
		return nil, PathError(err, path)
	}
	return os.NewFile(uintptr(fd), path), nil
}

// Fstat describes an open file.
func Fstat(handle *os.File) (stat unix.Stat_t, err error) {
	err = Uninterrupted(func() error { return unix.Fstat(int(handle.Fd()), &stat) })
	return stat, PathError(err, handle.Name())
}

// StatThroughLink describes what a name leads to, and reports whether the name itself is a link.
func StatThroughLink(dir int, name string, stat *unix.Stat_t) (isLink bool, err error) {
	err = Uninterrupted(func() error { return unix.Fstatat(dir, name, stat, unix.AT_SYMLINK_NOFOLLOW) })
	isLink = err == nil && stat.Mode&unix.S_IFMT == unix.S_IFLNK
	if isLink {
		err = Uninterrupted(func() error { return unix.Fstatat(dir, name, stat, 0) })
	}
	return isLink, err
}
