// Package deletionvector reads the bitmaps of deleted rows that Delta and Iceberg share.
package deletionvector

import (
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"sync"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/stats"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// FrameSize is what a file adds to a bitmap: its length before it, and its checksum after it.
const FrameSize = 8

// Vector is the deleted rows of one data file, for one statement. It implements table.Deletes.
type Vector struct {
	Store storage.Store
	// Path is the file that has the bitmap, at Range with its frame. If Inline is set, it is only for messages.
	Path  string
	Range storage.Range
	// Inline is the bitmap without a frame, if the metadata holds it.
	Inline []byte
	// Cardinality is the recorded number of deleted rows, and Rows that of all the rows in the data file, or table.UnknownRows.
	Cardinality, Rows int64

	mutex  sync.Mutex
	loaded bitmap
}

// Among implements table.Deletes.
func (v *Vector) Among(ctx context.Context, rows table.StripeRows) ([]int64, error) {
	deleted, err := v.load(ctx, rows.Hold)
	if err != nil {
		return nil, fault.InFile(err, v.Path)
	}
	positions := deleted.between(rows.Before+rows.From, rows.Before+rows.To)
	for i := range positions {
		positions[i] -= rows.Before
	}
	return positions, nil
}

func (v *Vector) load(ctx context.Context, hold func(int) error) (_ bitmap, err error) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if v.loaded != nil {
		return v.loaded, nil
	}
	data := v.Inline
	if data == nil {
		data, err = v.read(ctx, hold)
		if err != nil {
			return nil, err
		}
	}
	deleted, err := decode(data)
	if err != nil {
		return nil, err
	}
	count, last := deleted.countAndLast()
	switch {
	case count != v.Cardinality:
		return nil, damaged("it has %s, but %d are recorded", fault.Counted(count, "row"), v.Cardinality)
	case last >= v.Rows && v.Rows != table.UnknownRows:
		return nil, damaged("it has the position %d, but its data file has %s", last, fault.Counted(v.Rows, "row"))
	}
	v.loaded = deleted
	return deleted, nil
}

func (v *Vector) read(ctx context.Context, hold func(int) error) ([]byte, error) {
	const mostFixedBytes, mostBytesPerRow = 1024, 32
	if r := v.Range; r.Offset < 0 || r.Length < FrameSize || r.Length > math.MaxInt32 || (r.Length-mostFixedBytes)/mostBytesPerRow > v.Cardinality {
		return nil, damaged("%d bytes from byte %d on are recorded for %s", r.Length, r.Offset, fault.Counted(v.Cardinality, "row"))
	}
	// The bytes, and the bitmap that is made of them.
	if err := hold(2 * int(v.Range.Length)); err != nil {
		return nil, err
	}
	file, err := v.Store.Open(ctx, v.Path, storage.Identity{})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	framed, err := readRange(file, v.Range)
	stats.From(ctx).BytesRead.Add(file.BytesRead())
	if errors.Is(err, fault.ErrChanged) { // a file that never changes has ended too soon
		return nil, damaged("the file is cut short before byte %d", v.Range.End())
	}
	if err != nil {
		return nil, err
	}
	return unframe(framed)
}

// readRange makes sure that the end of a long range is there before it takes the memory.
func readRange(file storage.File, r storage.Range) ([]byte, error) {
	const long = 16 << 20
	if r.Length > long {
		if err := file.ReadAt(make([]byte, 1), r.End()-1); err != nil {
			return nil, err
		}
	}
	data := make([]byte, r.Length)
	return data, file.ReadAt(data, r.Offset)
}

func unframe(framed []byte) ([]byte, error) {
	data, checksum := framed[4:len(framed)-4], framed[len(framed)-4:]
	if length := binary.BigEndian.Uint32(framed); int64(length) != int64(len(data)) {
		return nil, damaged("it has %d bytes, but %d are recorded", length, len(data))
	}
	if crc32.ChecksumIEEE(data) != binary.BigEndian.Uint32(checksum) {
		return nil, damaged("it fails its checksum")
	}
	return data, nil
}

func damaged(format string, args ...any) error {
	return fault.New(fault.ErrCorrupt, "damaged deletion vector: "+format, args...)
}
