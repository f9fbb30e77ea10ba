// Package datafile tells the format of a data file by its content, and hands it to that format's reader.
package datafile

import (
	"errors"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/format/orc"
	"github.com/minisql/minisql/internal/format/parquet"
)

// endSize is enough for most tails, so that one read serves to tell the format and to parse them.
const endSize = 16 << 10

// ReadEnd makes the read with which ReadTail begins.
func ReadEnd(source format.File, size int64) ([]byte, error) {
	end := make([]byte, min(size, endSize))
	return end, source.ReadAt(end, size-int64(len(end)))
}

// ReadTail reads the tail of a file of the given size.
func ReadTail(source format.File, size int64) (*format.Tail, error) {
	end, err := ReadEnd(source, size)
	if err != nil {
		return nil, err
	}
	file := withEnd{File: source, end: end, endOffset: size - int64(len(end))}
	if parquet.IsMagic(file.end[max(0, len(file.end)-parquet.MagicSize):]) {
		return parquet.ReadTail(file, size)
	}
	tail, err := orc.ReadTail(file, size)
	if err == nil {
		return tail.AsFormat(), nil
	}
	if !errors.Is(err, orc.ErrNotORC) {
		return nil, err
	}
	start := make([]byte, min(size, int64(parquet.MagicSize)))
	if err := file.ReadAt(start, 0); err != nil {
		return nil, err
	}
	if parquet.IsMagic(start) {
		return parquet.ReadTail(file, size)
	}
	return nil, fault.New(fault.ErrCorrupt, "not an ORC file, nor a Parquet file")
}

// withEnd is a file whose end has been read.
type withEnd struct {
	format.File
	end       []byte
	endOffset int64
}

func (f withEnd) ReadAt(p []byte, offset int64) error {
	if at := offset - f.endOffset; at >= 0 && at+int64(len(p)) <= int64(len(f.end)) {
		copy(p, f.end[at:])
		return nil
	}
	return f.File.ReadAt(p, offset)
}

// ParseSchema makes a schema from its Encoded form.
func ParseSchema(encoded string) (*format.Schema, error) {
	if parquet.IsSchema(encoded) {
		return parquet.ParseSchema(encoded)
	}
	return orc.ParseSchema(encoded)
}
