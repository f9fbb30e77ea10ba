package vector

import (
	"slices"

	"github.com/minisql/minisql/internal/data/types"
)

// added counts a row whose value is in the buffers.
func (v *Vector) added() {
	v.Len++
	if len(v.Nulls) > 0 {
		v.Nulls = append(v.Nulls, false)
	}
}

// AppendInt adds a row to a vector with the Ints layout.
func (v *Vector) AppendInt(n int64) { v.Ints = append(v.Ints, n); v.added() }

// AppendFloat adds a row to a vector with the Floats layout, rounded to its type.
func (v *Vector) AppendFloat(f float64) {
	if v.Type.Kind == types.Real {
		f = float64(float32(f))
	}
	v.Floats = append(v.Floats, f)
	v.added()
}

// AppendWide adds a row to a vector with the Wides layout.
func (v *Vector) AppendWide(x types.Int128) { v.Wides = append(v.Wides, x); v.added() }

// AppendBytes adds a row to a vector with the Bytes layout and no dictionary.
func (v *Vector) AppendBytes(text []byte) { v.Data = append(v.Data, text...); v.EndRow() }

// EndRow adds the row whose bytes or elements the caller has appended to Data or Children.
func (v *Vector) EndRow() {
	end := len(v.Data)
	if len(v.Children) > 0 {
		end = v.Children[0].Len
	}
	v.Offsets = append(v.Offsets, end)
	v.added()
}

// AppendNull adds a NULL.
func (v *Vector) AppendNull() { v.Spread(v.Len, oneNull) }

var oneNull = []bool{true}

// AppendValue adds a row to a vector that has no dictionary. Only a NULL can be nested.
func (v *Vector) AppendValue(value types.Value) {
	switch layout := v.Type.Layout(); {
	case value.Null:
		v.AppendNull()
	case layout == types.Floats:
		v.AppendFloat(value.Float)
	case layout == types.Wides:
		v.AppendWide(value.Wide)
	case layout == types.Bytes:
		v.Data = append(v.Data, value.Text...)
		v.EndRow()
	default:
		v.AppendInt(value.Int)
	}
}

// Fill makes v hold n copies of value.
func (v *Vector) Fill(t *types.Type, value types.Value, n int) {
	v.Reset(t)
	if t.Layout() == types.Nested || value.Null {
		for range n {
			v.AppendNull()
		}
		return
	}
	if t.Layout() == types.Bytes {
		v.Dict = New(t)
		v.Dict.AppendValue(value)
		value.Int = 0
	}
	v.Extend(n)
	fill(v.Ints, value.Int)
	fill(v.Floats, value.Float)
	fill(v.Wides, value.Wide)
}

func fill[T any](s []T, value T) {
	for i := range s {
		s[i] = value
	}
}

// AppendRow adds row i of src, which has v's layout. v has no dictionary.
func (v *Vector) AppendRow(src *Vector, i int) {
	switch layout, hasValue := v.Type.Layout(), !src.IsNull(i); {
	case hasValue && layout == types.Ints:
		v.AppendInt(src.Ints[i])
	case hasValue && layout == types.Bytes:
		v.AppendBytes(src.Bytes(i))
	default:
		v.AppendRange(src, i, i+1)
	}
}

// AppendRange adds rows from to to-1 of src, which has v's layout. v has no dictionary.
func (v *Vector) AppendRange(src *Vector, from, to int) {
	start := v.Extend(to - from)
	if len(src.Nulls) > 0 {
		copy(v.NullFlags()[start:], src.Nulls[from:to])
	}
	switch layout := v.Type.Layout(); {
	case src.Dict != nil:
		for i := from; i < to; i++ {
			v.Data = append(v.Data, src.Bytes(i)...)
			v.Offsets = append(v.Offsets, len(v.Data))
		}
		return
	case v.usesOffsets():
		shift := v.Offsets[start] - src.Offsets[from]
		v.Reserve(to - from)
		for _, end := range src.Offsets[from+1 : to+1] {
			v.Offsets = append(v.Offsets, end+shift)
		}
		from, to = src.Offsets[from], src.Offsets[to]
		if layout == types.Bytes {
			v.Data = append(v.Data, src.Data[from:to]...)
		}
	case v.usesInts():
		copy(v.Ints[start:], src.Ints[from:to])
	case layout == types.Floats:
		copy(v.Floats[start:], src.Floats[from:to])
	case layout == types.Wides:
		copy(v.Wides[start:], src.Wides[from:to])
	}
	for i, child := range v.Children {
		child.AppendRange(src.Children[i], from, to)
	}
}

// AppendAll adds the rows of parts, none of which has a dictionary. It makes room for them at once.
func (v *Vector) AppendAll(parts []*Vector) {
	v.makeRoom(parts)
	for _, part := range parts {
		v.AppendRange(part, 0, part.Len)
	}
}

func (v *Vector) makeRoom(parts []*Vector) {
	total := func(length func(*Vector) int) (sum int) {
		for _, part := range parts {
			sum += length(part)
		}
		return sum
	}
	v.Ints = slices.Grow(v.Ints, total(func(part *Vector) int { return len(part.Ints) }))
	v.Floats = slices.Grow(v.Floats, total(func(part *Vector) int { return len(part.Floats) }))
	v.Wides = slices.Grow(v.Wides, total(func(part *Vector) int { return len(part.Wides) }))
	v.Offsets = slices.Grow(v.Offsets, total(func(part *Vector) int { return len(part.Offsets) - 1 }))
	v.Data = slices.Grow(v.Data, total(func(part *Vector) int { return len(part.Data) }))
	for i, child := range v.Children {
		children := make([]*Vector, len(parts))
		for p, part := range parts {
			children[p] = part.Children[i]
		}
		child.makeRoom(children)
	}
}

// Take makes v hold the given rows of src, in that order. It shares src's dictionary.
func (v *Vector) Take(src *Vector, rows []int32) {
	v.Reset(src.Type)
	v.Dict = src.Dict
	switch layout := v.Type.Layout(); {
	case layout == types.Nested:
		for _, row := range rows {
			v.AppendRow(src, int(row))
		}
		return
	case v.usesInts():
		v.Ints = gather(v.Ints, src.Ints, rows)
	case layout == types.Floats:
		v.Floats = gather(v.Floats, src.Floats, rows)
	case layout == types.Wides:
		v.Wides = gather(v.Wides, src.Wides, rows)
	default:
		for _, row := range rows {
			v.Data = append(v.Data, src.Data[src.Offsets[row]:src.Offsets[row+1]]...)
			v.Offsets = append(v.Offsets, len(v.Data))
		}
	}
	v.Len = len(rows)
	if len(src.Nulls) > 0 {
		v.Nulls = gather(v.Nulls, src.Nulls, rows)
	}
}

func gather[T any](dst, src []T, rows []int32) []T {
	dst = Resize(dst, len(rows))
	for i, row := range rows {
		dst[i] = src[row]
	}
	return dst
}

// Spread inserts NULLs among the rows from start on, which are one for each false in gaps.
// Afterwards row start+i is NULL where gaps[i] is true.
func (v *Vector) Spread(start int, gaps []bool) {
	filled := v.Len - start
	if filled == len(gaps) {
		return
	}
	hadNulls := len(v.Nulls) > 0
	v.Extend(len(gaps) - filled)
	if hadNulls {
		spread(v.Nulls[start:], gaps, filled, true)
	} else {
		copy(v.NullFlags()[start:], gaps)
	}
	switch layout := v.Type.Layout(); {
	case v.usesOffsets():
		v.Offsets = Resize(v.Offsets, v.Len+1)
		ends := v.Offsets[start:]
		for i := len(gaps); i > filled; i-- {
			if ends[i] = ends[filled]; !gaps[i-1] {
				filled--
			}
		}
		return
	case v.usesInts():
		spread(v.Ints[start:], gaps, filled, 0)
	case layout == types.Floats:
		spread(v.Floats[start:], gaps, filled, 0)
	case layout == types.Wides:
		spread(v.Wides[start:], gaps, filled, types.Int128{})
	}
	for _, child := range v.Children {
		child.Spread(start, gaps)
	}
}

// spread works backwards, so that it needs no second buffer.
func spread[T any](values []T, gaps []bool, filled int, blank T) {
	for i := len(gaps) - 1; i >= filled; i-- {
		if gaps[i] {
			values[i] = blank
		} else {
			filled--
			values[i] = values[filled]
		}
	}
}
