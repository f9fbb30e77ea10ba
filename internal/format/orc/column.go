package orc

import (
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

// decoder gives the values of one column in order. It reports a failure through its streams.
type decoder interface {
	// read appends the next n values to v.
	read(v *vector.Vector, n int)
	skip(n int)
}

// ColumnReader reads one column of a stripe. It reads nothing until rows are asked for,
// and passes the rows between by seeking where it can.
type ColumnReader struct {
	stripe *Stripe
	column *Column
	root   decoder
	parts  []*part
	row    int64 // the row that the decoders are at

	room         *format.Room
	overflowed   bool  // the last read found no room, and left the decoders out of step
	elementsLeft int64 // how many more values lists and maps may hold in this read

	announced []int // the row groups that will be read
	positions []uint64
}

// part is one of the ORC columns that a reader needs: its own, a struct above it, or one inside it.
type part struct {
	id     int
	tracks []track         // in the order of their positions in the row index
	whole  []storage.Range // streams that have no positions
}

// track is a stream, with the decoder that has to seek along with it.
type track struct {
	in           *stream
	seek         func(*positions)
	runPositions int // how many of its positions are the decoder's
}

// Column returns a reader for c, which is the root or lies below structs only.
func (s *Stripe) Column(c *Column) (*ColumnReader, error) {
	if c.Encrypted {
		return nil, fault.New(fault.ErrUnsupported, "encrypted columns are not supported")
	}
	r := &ColumnReader{stripe: s, column: c}
	var err error
	r.root, err = r.newDecoder(c)
	// A struct that is NULL has no entry in its fields.
	for above := c.Parent; above != nil && err == nil; above = above.Parent {
		var b builder
		if b, err = r.newBuilder(above); err == nil {
			r.root = b.nullable(r.root)
		}
	}
	return r, err
}

// Within makes the reader's batches count towards room. It must come before the first read.
func (r *ColumnReader) Within(room *format.Room) { r.room = room }

// take reports whether the current read may decode more bytes.
func (r *ColumnReader) take(bytes int) bool {
	r.overflowed = r.overflowed || !r.room.Take(bytes)
	return !r.overflowed
}

// Read makes v hold n rows from the given one on. If rows is not nil, v gets only those of them,
// which count from first and ascend. Going back costs a seek and a skip.
func (r *ColumnReader) Read(v *vector.Vector, first int64, n int, rows []int32) error {
	v.Reset(r.column.Type)
	// Run-length encoding lets a few bytes stand for gigabytes, so memory is tied to the stored size.
	r.elementsLeft = maxElements + 4*r.stripe.info.Length
	if rows == nil {
		return r.readRun(v, first, n)
	}
	if len(rows) > 0 && !r.overflowed {
		if err := r.approach(first+int64(rows[0]), r.shareFor(first, rows)); err != nil {
			return err
		}
	}
	for len(rows) > 0 {
		run := 1
		for run < len(rows) && rows[run] == rows[0]+int32(run) {
			run++
		}
		if err := r.readRun(v, first+int64(rows[0]), run); err != nil {
			return err
		}
		rows = rows[run:]
	}
	return nil
}

// shareFor returns how much of their row group some rows need read, or 0 if they are too many for a lookup.
func (r *ColumnReader) shareFor(first int64, rows []int32) float64 {
	const mostRows = 4
	stride := r.stripe.tail.Stride
	if len(rows) > mostRows || stride == 0 {
		return 0
	}
	return float64(1+(first+int64(rows[len(rows)-1]))%stride) / float64(stride)
}

// Approach seeks to the row group of a row, unless the reader is there or past it already.
func (r *ColumnReader) Approach(row int64) error { return r.approach(row, 1) }

func (r *ColumnReader) approach(row int64, share float64) error {
	if stride := r.stripe.tail.Stride; stride > 0 && row/stride > r.row/stride {
		return r.seek(int(row/stride), share)
	}
	return nil
}

func (r *ColumnReader) readRun(v *vector.Vector, first int64, n int) error {
	if first < r.row || r.overflowed {
		r.rewind()
	}
	if err := r.Approach(first); err != nil {
		return err
	}
	if first > r.row {
		r.root.skip(int(first - r.row))
	}
	r.root.read(v, n)
	r.row = first + int64(n)
	return r.err()
}

func (r *ColumnReader) err() error {
	for _, p := range r.parts {
		for _, t := range p.tracks {
			if t.in.err != nil {
				return t.in.err
			}
		}
	}
	if r.overflowed {
		return format.ErrNoRoom
	}
	return nil
}

// rewind moves to the stripe's first row, which needs no row index.
func (r *ColumnReader) rewind() {
	for _, p := range r.parts {
		for _, t := range p.tracks {
			start := make(positions, t.positionCount())
			t.seek(&start)
		}
	}
	r.row, r.overflowed = 0, false
}

// seek moves to the start of a row group, if every part has an entry for it that suits its streams.
// Otherwise it stays, and skipping gets there: slower, but never in the wrong place.
func (r *ColumnReader) seek(group int, share float64) error {
	var err error
	if r.positions, err = r.appendEntry(r.positions[:0], group); len(r.positions) == 0 {
		return err
	}
	r.expect(group, r.positions, share)
	entry := positions(r.positions)
	for _, p := range r.parts {
		for _, t := range p.tracks {
			t.seek(&entry)
		}
	}
	r.row, _ = r.stripe.GroupRows(group)
	return nil
}

// appendEntry returns the positions of a row group for all parts, or none.
func (r *ColumnReader) appendEntry(entry []uint64, group int) ([]uint64, error) {
	for _, p := range r.parts {
		if len(p.tracks) == 0 {
			continue
		}
		index, err := r.stripe.rowIndex(p.id)
		if err != nil || group >= len(index) {
			return entry[:0], err
		}
		before := len(entry)
		entry = index[group].appendPositions(entry)
		if len(entry)-before != p.positionCount() {
			return entry[:0], nil
		}
	}
	return entry, nil
}

func (p *part) positionCount() (count int) {
	for _, t := range p.tracks {
		count += t.positionCount()
	}
	return count
}

// positionCount adds the stream's own: an offset and, if it is compressed, one within the chunk.
func (t track) positionCount() int {
	if t.in.codec == codecNone {
		return 1 + t.runPositions
	}
	return 2 + t.runPositions
}
