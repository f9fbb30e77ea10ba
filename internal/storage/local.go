package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync/atomic"

	"github.com/edsrzf/mmap-go"
	"golang.org/x/sys/unix"

	"github.com/minisql/minisql/internal/base/fault"
)

// Local is the Store of this machine's file systems.
type Local struct{}

// localError names path once, where package os would name it again with the system call.
func localError(err error, path string) error {
	if wrapped, ok := errors.AsType[*fs.PathError](err); ok {
		err = wrapped.Err
	}
	return fault.InFile(err, path)
}

func changed(path string) error {
	return fault.InFile(fault.New(fault.ErrChanged, "the file was changed or deleted while it was being read"), path)
}

// uninterrupted repeats a system call that a signal cut short, as network file systems allow.
func uninterrupted(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// openFast avoids os.Open, which spends four system calls on trying to poll the file.
func openFast(path string, flags int) (*os.File, error) {
	var fd int
	err := uninterrupted(func() (err error) {
		fd, err = unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC|flags, 0)
		return err
	})
	if err != nil {
		return nil, localError(err, path)
	}
	return os.NewFile(uintptr(fd), path), nil
}

func entryOf(name string, stat *unix.Stat_t) Entry {
	return Entry{
		Name:     name,
		Dir:      stat.Mode&unix.S_IFMT == unix.S_IFDIR,
		Device:   uint64(stat.Dev), //nolint:unconvert // its type differs between systems
		Identity: Identity{Size: stat.Size, ModTime: stat.Mtim.Nano(), ChangeTime: stat.Ctim.Nano(), Inode: stat.Ino},
	}
}

func statHandle(handle *os.File) (stat unix.Stat_t, err error) {
	err = uninterrupted(func() error { return unix.Fstat(int(handle.Fd()), &stat) })
	return stat, localError(err, handle.Name())
}

// Stat implements Store.
func (Local) Stat(_ context.Context, path string) (Entry, error) {
	var stat unix.Stat_t
	isLink, err := statThroughLink(unix.AT_FDCWD, path, &stat)
	if err != nil {
		return Entry{}, localError(err, path)
	}
	entry := entryOf("", &stat)
	entry.Link = isLink
	return entry, nil
}

// Open implements Store.
func (Local) Open(ctx context.Context, path string, want Identity) (File, error) {
	held := pinsFrom(ctx).find(path, want)
	if held != nil && held.content != nil {
		return &copiedFile{path: path, content: held.content}, nil
	}
	if held != nil {
		return checked(&localFile{handle: held.handle, want: want, pinned: true})
	}
	handle, err := openFast(path, 0)
	if errors.Is(err, fs.ErrNotExist) && want != (Identity{}) {
		return nil, changed(path)
	}
	if err != nil {
		return nil, err
	}
	return checked(&localFile{handle: handle, want: want})
}

func checked(file *localFile) (File, error) {
	if err := file.Check(); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

type localFile struct {
	handle *os.File
	want   Identity
	pinned bool // the handle is the pin's to close
	read   atomic.Int64
}

func (f *localFile) ReadAt(p []byte, offset int64) error {
	n, err := f.handle.ReadAt(p, offset)
	f.read.Add(int64(n))
	if errors.Is(err, io.EOF) || errors.Is(err, unix.ESTALE) {
		return changed(f.handle.Name())
	}
	return localError(err, f.handle.Name())
}

func (f *localFile) Check() error {
	if f.want == (Identity{}) {
		return nil
	}
	stat, err := statHandle(f.handle)
	if errors.Is(err, unix.ESTALE) {
		return changed(f.handle.Name()) // on NFS, a handle does not keep a file that another machine deletes
	}
	if err != nil {
		return err
	}
	now := entryOf("", &stat).Identity
	if stat.Nlink == 0 {
		// Deleting or replacing a file moves its ctime, but the handle still has the whole old version.
		now.ChangeTime = f.want.ChangeTime
	}
	if !now.Same(f.want) {
		return changed(f.handle.Name())
	}
	return nil
}

func (f *localFile) BytesRead() int64 { return f.read.Load() }

func (f *localFile) Close() {
	if !f.pinned {
		_ = f.handle.Close()
	}
}

// ReadFile implements Store.
func (Local) ReadFile(_ context.Context, path string) ([]byte, string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, "", localError(err, path)
	}
	return data, localVersion(data), nil
}

// Map implements Store.
func (Local) Map(path string) ([]byte, func() error, error) {
	handle, err := openFast(path, 0)
	if err != nil {
		return nil, nil, err
	}
	defer handle.Close()
	if info, err := handle.Stat(); err != nil || info.Size() == 0 {
		return nil, nil, localError(err, path) // an empty file cannot be mapped
	}
	data, err := mmap.Map(handle, mmap.RDONLY, 0)
	if err != nil {
		return nil, nil, localError(err, path)
	}
	// Only advice: without it, each cold probe reads ahead megabytes that it does not need.
	_ = unix.Madvise(data, unix.MADV_RANDOM)
	return data, data.Unmap, nil
}

// StatMounted describes a file or folder of the operating system, whatever a store would allow.
func StatMounted(path string) (Entry, error) { return Local{}.Stat(context.Background(), path) }
