package spill

import (
	"context"
	"encoding/binary"
	"unsafe"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// Run is rows that are written once, and then read in that order.
type Run struct {
	// Rows and Bytes count what has been appended. The bytes are those of the rows in memory.
	Rows, Bytes int

	file    *File
	columns []*types.Type
	blocks  []block
	pending *vector.Batch
}

// NewRun returns an empty run.
func (f *File) NewRun(columns []*types.Type) *Run { return &Run{file: f, columns: columns} }

// Append adds the rows of b.
func (r *Run) Append(b *vector.Batch) error {
	if r.pending == nil {
		r.pending = vector.NewBatch(r.columns)
	}
	r.Rows += b.Len
	for from := 0; from < b.Len; {
		to := b.EndWithin(from, min(b.Len, from+r.file.blockRows-r.pending.Len), r.file.blockBytes/2)
		r.pending.AppendRange(b, from, to)
		from = to
		if r.pending.Len == r.file.blockRows || r.pending.Size() >= r.file.blockBytes {
			if err := r.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Run) flush() error {
	encoded := binary.NativeEndian.AppendUint64(r.file.buffer[:0], uint64(r.pending.Len))
	for _, column := range r.pending.Columns {
		encoded = appendVector(encoded, column)
	}
	r.file.buffer = encoded
	r.Bytes += r.pending.Size()
	r.pending.Clear()
	written, err := r.file.write(encoded)
	r.blocks = append(r.blocks, written)
	return err
}

// Finish must come between the last Append and the first read.
func (r *Run) Finish() (err error) {
	if r.pending != nil && r.pending.Len > 0 {
		err = r.flush()
	}
	r.pending = nil
	return err
}

// Reader reads a run from its start.
type Reader struct {
	run    *Run
	next   int
	batch  *vector.Batch
	buffer []byte
}

// Reader returns a new one.
func (r *Run) Reader() *Reader { return &Reader{run: r, batch: vector.NewBatch(r.columns)} }

// Next returns nil at the end. A batch is valid until the next call.
func (r *Reader) Next(ctx context.Context) (*vector.Batch, error) {
	if err := ctx.Err(); err != nil || r.next == len(r.run.blocks) {
		return nil, err
	}
	at := r.run.blocks[r.next]
	r.next++
	r.buffer = vector.Resize(r.buffer, at.size)
	if _, err := r.run.file.medium.ReadAt(r.buffer, at.offset); err != nil {
		return nil, r.run.file.folder.explain(err)
	}
	in := decoder(r.buffer)
	r.batch.Len = in.number()
	for _, column := range r.batch.Columns {
		in.vector(column)
	}
	return r.batch, nil
}

// Each gives out all of a run's rows.
func (r *Run) Each(ctx context.Context, use func(*vector.Batch) error) error {
	for reader := r.Reader(); ; {
		b, err := reader.Next(ctx)
		if b == nil {
			return err
		}
		if err := use(b); err != nil {
			return err
		}
	}
}

// Only this process reads the file, so a vector's buffers are stored as they lie in memory.

type plain interface {
	bool | byte | int | int64 | float64 | types.Int128
}

func bytesOf[T plain](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(*new(T))))
}

func appendValues[T plain](dst []byte, values []T) []byte {
	return append(binary.NativeEndian.AppendUint64(dst, uint64(len(values))), bytesOf(values)...)
}

func appendVector(dst []byte, v *vector.Vector) []byte {
	dst = binary.NativeEndian.AppendUint64(dst, uint64(v.Len))
	dst = appendValues(dst, v.Nulls)
	dst = appendValues(dst, v.Ints)
	dst = appendValues(dst, v.Floats)
	dst = appendValues(dst, v.Wides)
	dst = appendValues(dst, v.Offsets)
	dst = appendValues(dst, v.Data)
	for _, child := range v.Children {
		dst = appendVector(dst, child)
	}
	return dst
}

type decoder []byte

func (d *decoder) number() int {
	n := binary.NativeEndian.Uint64(*d)
	*d = (*d)[8:]
	return int(n)
}

func decodeValues[T plain](d *decoder, values *[]T) {
	*values = vector.Resize(*values, d.number())
	*d = (*d)[copy(bytesOf(*values), *d):]
}

func (d *decoder) vector(v *vector.Vector) {
	v.Len = d.number()
	decodeValues(d, &v.Nulls)
	decodeValues(d, &v.Ints)
	decodeValues(d, &v.Floats)
	decodeValues(d, &v.Wides)
	decodeValues(d, &v.Offsets)
	decodeValues(d, &v.Data)
	for _, child := range v.Children {
		d.vector(child)
	}
}
