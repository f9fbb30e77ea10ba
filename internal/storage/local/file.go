package local

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/posix"
)

// Open implements storage.Store.
func (Store) Open(ctx context.Context, path string, want storage.Identity) (storage.File, error) {
	pinned, content := storage.Pinned(ctx, path, want)
	if content != nil {
		return &copiedFile{path: path, content: content}, nil
	}
	if pinned != nil {
		return checked(&openFile{handle: pinned, want: want, pinned: true, mayGrow: storage.AllowsGrowth(ctx)})
	}
	handle, err := posix.Open(path, 0)
	if errors.Is(err, fs.ErrNotExist) && want != (storage.Identity{}) {
		return nil, storage.Changed(path)
	}
	if err != nil {
		return nil, err
	}
	return checked(&openFile{handle: handle, want: want, mayGrow: storage.AllowsGrowth(ctx)})
}

func checked(file *openFile) (storage.File, error) {
	if err := file.Check(); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

type openFile struct {
	handle  *os.File
	want    storage.Identity
	pinned  bool // the handle is the pin's to close
	mayGrow bool
	read    atomic.Int64
}

func (f *openFile) ReadAt(p []byte, offset int64) error {
	n, err := f.handle.ReadAt(p, offset)
	f.read.Add(int64(n))
	if errors.Is(err, io.EOF) || errors.Is(err, unix.ESTALE) {
		return storage.Changed(f.handle.Name())
	}
	return posix.PathError(err, f.handle.Name())
}

func (f *openFile) Check() error {
	if f.want == (storage.Identity{}) {
		return nil
	}
	if f.mayGrow {
		return storage.CheckGrowingHandle(f.handle, f.want)
	}
	return storage.CheckHandle(f.handle, f.want)
}

func (f *openFile) BytesRead() int64 { return f.read.Load() }

func (f *openFile) Close() {
	if !f.pinned {
		_ = f.handle.Close()
	}
}

// copiedFile reads a pin's copy.
type copiedFile struct {
	path    string
	content []byte
	read    atomic.Int64
}

func (f *copiedFile) ReadAt(p []byte, offset int64) error {
	if offset < 0 || offset > int64(len(f.content)-len(p)) {
		return storage.Changed(f.path)
	}
	f.read.Add(int64(copy(p, f.content[offset:])))
	return nil
}

func (f *copiedFile) Check() error { return nil }

func (f *copiedFile) BytesRead() int64 { return f.read.Load() }

func (f *copiedFile) Close() {}
