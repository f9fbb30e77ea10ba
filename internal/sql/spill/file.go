// Package spill keeps batches in temporary files, for operators that outgrow the memory limit.
package spill

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/tuning"
)

// Medium is a temporary file.
type Medium interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
}

// Folder is where a statement's temporary files go.
type Folder struct {
	// Path is empty for the system's.
	Path string
	// Create, if set, takes the place of the file system.
	Create func() (Medium, error)
}

type folderKey struct{}

// In returns a context whose operators spill to a folder.
func In(ctx context.Context, folder Folder) context.Context {
	return context.WithValue(ctx, folderKey{}, folder)
}

// create gives a file that has no name, so that the system frees it however the process ends.
func (f Folder) create() (Medium, error) {
	if f.Create != nil {
		return f.Create()
	}
	file, err := os.CreateTemp(f.Path, "minisql-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func (f Folder) explain(err error) error {
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = withPath.Err
	}
	const advice = "name another folder with --temp-dir, or raise --memory-limit"
	return fault.InFile(fault.New(fault.ErrStorage, "cannot keep temporary rows here: %w; %s", err, advice), cmp.Or(f.Path, os.TempDir()))
}

// File holds the runs of one operator. One goroutine at a time may write, and any number read.
type File struct {
	folder Folder
	medium Medium
	size   int64
	buffer []byte

	blockRows, blockBytes int
}

// NewFile creates nothing until the first write. About blockBytes of each run are in memory while it is written or read.
func NewFile(ctx context.Context, blockBytes int) *File {
	folder, _ := ctx.Value(folderKey{}).(Folder)
	return &File{folder: folder, blockRows: tuning.From(ctx).BatchRows, blockBytes: blockBytes}
}

// block is the place of one encoded batch.
type block struct {
	offset int64
	size   int
}

func (f *File) write(data []byte) (_ block, err error) {
	if f.medium == nil {
		if f.medium, err = f.folder.create(); err != nil {
			return block{}, f.folder.explain(err)
		}
	}
	if _, err := f.medium.WriteAt(data, f.size); err != nil {
		return block{}, f.folder.explain(err)
	}
	f.size += int64(len(data))
	return block{f.size - int64(len(data)), len(data)}, nil
}

// Close frees the file, which may be nil.
func (f *File) Close() {
	if f != nil && f.medium != nil {
		_ = f.medium.Close() // nothing in it is wanted
		f.medium = nil
	}
}
