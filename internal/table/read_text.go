package table

import (
	"context"

	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

// textFile implements format.TextSource. It is read in long runs, once. So it stops when the statement does, and holds on to nothing.
type textFile struct {
	storage.File
	ctx    context.Context
	table  *Table
	listed *File
}

func (f textFile) ReadAt(p []byte, offset int64) error {
	if err := f.ctx.Err(); err != nil {
		return err
	}
	if remote, holdsReads := f.File.(storage.Prefetcher); holdsReads && len(p) > format.MagicSize {
		defer remote.Release()
	}
	return f.File.ReadAt(p, offset)
}

func (f textFile) IsGrowing() bool {
	return storage.IsGrowing(f.ctx, f.table.PathOf(f.listed), f.listed.Identity)
}

func (f textFile) Restarts() []byte {
	if f.listed.Restarts == nil {
		return nil
	}
	return f.listed.Restarts(f.ctx)
}

func (f textFile) forPass() format.TextFile {
	t, listed := f.table, f.listed
	return format.TextFile{File: f, Name: t.PathOf(listed), Size: listed.Size, Dialect: t.dialectOf(listed), IsGrowing: f.IsGrowing}
}

// readTail passes over the file, unless its layout is known or it may be skimmed.
func (f textFile) readTail(maySkim bool) (*format.Tail, error) {
	listed := f.listed
	if listed.Schema != nil && listed.Schema.Line != nil {
		return format.SequentialOf(listed.Schema).TailOf(listed.Schema, listed.Stripes, listed.Stride), nil
	}
	isColumnar, err := format.IsColumnar(f, listed.Size)
	if err != nil {
		return nil, err
	}
	if isColumnar {
		return format.ReadTail(f, listed.Size)
	}
	text := f.table.textFormatOf(listed)
	if maySkim {
		tail, err := text.Skim(f.forPass())
		if tail != nil || err != nil {
			return tail, err
		}
	}
	return text.Describe(f.ctx, f.forPass())
}

// NeedsRestarts reports whether a described file is text that can be read only from its start, and too long for that to be quick.
func (f *File) NeedsRestarts(ctx context.Context) bool {
	return f.Schema.Line != nil && f.Stride > 0 && f.Size >= 2*tuning.From(ctx).RestartBytes
}

// FindRestarts reads through a file that NeedsRestarts, and returns the points for its Layout.
func (r *Reader) FindRestarts(ctx context.Context, t *Table, f *File) (points []byte, err error) {
	err = r.Read(ctx, t, f, func(file storage.File, _ *format.Tail) (err error) {
		points, err = format.SequentialOf(f.Schema).FindRestarts(ctx, file.(textFile).forPass())
		return err
	})
	return points, err
}
