package table

import (
	"context"

	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

// readTextTail passes over a file, unless its layout is known.
func (t *Table) readTextTail(ctx context.Context, f *File, file format.File) (*format.Tail, error) {
	text, path := t.textFormatOf(f), t.PathOf(f)
	if f.Schema != nil && f.Schema.Line != nil {
		return format.SequentialOf(f.Schema).TailOf(f.Schema, f.Stripes, f.Stride), nil
	}
	isColumnar, err := format.IsColumnar(file, f.Size)
	if err != nil {
		return nil, err
	}
	if isColumnar {
		return format.ReadTail(file, f.Size)
	}
	isGrowing := func() bool { return storage.IsGrowing(ctx, path, f.Identity) }
	return text.Describe(ctx, format.TextFile{File: file, Name: path, Size: f.Size, Dialect: t.dialectOf(f), IsGrowing: isGrowing})
}

// textFile is read in long runs, once. So it stops when the statement does, and holds on to nothing.
type textFile struct {
	storage.File
	ctx context.Context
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
