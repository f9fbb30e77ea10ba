package vector

import "github.com/minisql/minisql/internal/data/types"

// BatchRows is the usual size of a batch: small enough for its columns to stay in a core's cache.
const BatchRows = 4096

// Batch is some rows, held as a vector for each column.
type Batch struct {
	Len     int
	Columns []*Vector
}

// NewBatch returns an empty batch with columns of the given types.
func NewBatch(columns []*types.Type) *Batch {
	b := &Batch{Columns: make([]*Vector, len(columns))}
	for i, t := range columns {
		b.Columns[i] = New(t)
	}
	return b
}

// Clear empties b and keeps its buffers.
func (b *Batch) Clear() {
	b.Len = 0
	for _, column := range b.Columns {
		column.Reset(column.Type)
	}
}

// AppendRange copies rows from to to-1 of src. Columns of src past b's own are left out.
func (b *Batch) AppendRange(src *Batch, from, to int) {
	b.Len += to - from
	for i, column := range b.Columns {
		column.AppendRange(src.Columns[i], from, to)
	}
}

// AppendRow copies one row of src.
func (b *Batch) AppendRow(src *Batch, row int) {
	b.Len++
	for i, column := range b.Columns {
		column.AppendRow(src.Columns[i], row)
	}
}

// RoomFor returns an empty batch whose values, up to the row before to, are written to b's rows from from on.
// Its NULL flags are its own. All values must be of a fixed size.
func (b *Batch) RoomFor(from, to int) *Batch {
	room := &Batch{Columns: make([]*Vector, len(b.Columns))}
	for i, column := range b.Columns {
		v := New(column.Type)
		switch column.Type.Layout() {
		case types.Floats:
			v.Floats = column.Floats[from:from:to]
		case types.Wides:
			v.Wides = column.Wides[from:from:to]
		default:
			v.Ints = column.Ints[from:from:to]
		}
		room.Columns[i] = v
	}
	return room
}

// Clone returns a copy that shares nothing with b.
func (b *Batch) Clone() *Batch { return b.CloneRange(0, b.Len) }

// CloneRange is Clone for rows from to to-1.
func (b *Batch) CloneRange(from, to int) *Batch {
	clone := &Batch{Columns: make([]*Vector, len(b.Columns))}
	clone.Len = to - from
	for i, column := range b.Columns {
		if column != nil && column.Len >= to { // a batch need not have the columns that nothing reads
			clone.Columns[i] = New(column.Type)
			clone.Columns[i].AppendRange(column, from, to)
		}
	}
	return clone
}

// Take makes b hold the given rows of src.
func (b *Batch) Take(src *Batch, rows []int32) {
	for b.Len = len(rows); len(b.Columns) < len(src.Columns); {
		b.Columns = append(b.Columns, new(Vector))
	}
	for i, column := range b.Columns {
		column.Take(src.Columns[i], rows)
	}
}

// Size returns the bytes that b's rows take.
func (b *Batch) Size() int {
	size := 0
	for _, column := range b.Columns {
		size += column.Size()
	}
	return size
}
