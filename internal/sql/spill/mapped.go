package spill

import (
	"context"
	"errors"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// Mapped is one batch of any size, whose buffers are a temporary file. It is for work that needs any row at any time.
type Mapped struct {
	Rows *vector.Batch
	// Positions has 0, 1, 2 and so on, one for each row.
	Positions []int32

	file   *File
	memory []byte
	used   int
}

// extent is how much a vector holds.
type extent struct {
	rows, bytes int
	children    []extent
}

func (e *extent) add(v *vector.Vector) {
	e.rows, e.bytes = e.rows+v.Len, e.bytes+len(v.Data)
	if e.children == nil {
		e.children = make([]extent, len(v.Children))
	}
	for i, child := range v.Children {
		e.children[i].add(child)
	}
}

// carve returns an empty slice with room in the mapping. Before there is one, it only counts.
func carve[T any](m *Mapped, room int) []T {
	const alignment = 16
	start := m.used
	m.used += (room*int(unsafe.Sizeof(*new(T)))/alignment + 1) * alignment
	if m.memory == nil {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&m.memory[start])), room)[:0]
}

// vectorFor returns one to which so much can be appended in place.
func (m *Mapped) vectorFor(t *types.Type, e extent) *vector.Vector {
	v := &vector.Vector{Type: t, Nulls: carve[bool](m, e.rows), Offsets: []int{0}}
	switch layout := t.Layout(); {
	case layout == types.Ints || t.Kind == types.Union:
		v.Ints = carve[int64](m, e.rows)
	case layout == types.Floats:
		v.Floats = carve[float64](m, e.rows)
	case layout == types.Wides:
		v.Wides = carve[types.Int128](m, e.rows)
	case t.Kind != types.Struct:
		v.Offsets, v.Data = append(carve[int](m, e.rows+1), 0), carve[byte](m, e.bytes)
	}
	for i, child := range e.children {
		v.Children = append(v.Children, m.vectorFor(t.Fields[i].Type, child))
	}
	return v
}

func (m *Mapped) layOut(r *Run, extents []extent) {
	m.used, m.Rows = 0, new(vector.Batch)
	m.Positions = carve[int32](m, r.Rows)
	for i, t := range r.columns {
		m.Rows.Columns = append(m.Rows.Columns, m.vectorFor(t, extents[i]))
	}
}

// Map copies a run that has rows.
func (r *Run) Map(ctx context.Context) (*Mapped, error) {
	m := &Mapped{file: &File{folder: Folder{Path: r.file.folder.Path}}}
	if err := m.fill(ctx, r); err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

func (m *Mapped) fill(ctx context.Context, r *Run) error {
	extents := make([]extent, len(r.columns))
	err := r.Each(ctx, func(b *vector.Batch) error {
		for i, column := range b.Columns {
			extents[i].add(column)
		}
		return nil
	})
	if err != nil {
		return err
	}
	m.layOut(r, extents)
	if err := m.allocate(ctx); err != nil {
		return err
	}
	m.layOut(r, extents)
	return r.Each(ctx, func(b *vector.Batch) error {
		for row := range b.Len {
			m.Positions = append(m.Positions, int32(m.Rows.Len+row))
		}
		m.Rows.AppendRange(b, 0, b.Len)
		m.Evict()
		return nil
	})
}

// allocate writes the whole file first, since a mapping can report a full disk only by a signal.
func (m *Mapped) allocate(ctx context.Context) (err error) {
	zeros := make([]byte, min(m.used, 1<<20))
	for err == nil && m.file.size < int64(m.used) {
		_, err = m.file.write(zeros)
		err = errors.Join(err, ctx.Err())
	}
	if err != nil {
		return err
	}
	m.memory, err = unix.Mmap(int(m.file.medium.(*os.File).Fd()), 0, m.used, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return m.file.folder.explain(err)
	}
	return nil
}

// Evict takes the pages that have been used out of the process's memory. They come back when they are needed.
func (m *Mapped) Evict() {
	_ = unix.Madvise(m.memory, unix.MADV_DONTNEED) // it is only advice
}

// Close frees the file. The rows must not be used again.
func (m *Mapped) Close() {
	if m.memory != nil {
		_ = unix.Munmap(m.memory) // it fails only for another address
	}
	m.file.Close()
}
