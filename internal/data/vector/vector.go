// Package vector holds columns of values in flat, reusable buffers.
package vector

import (
	"slices"

	"github.com/minisql/minisql/internal/data/types"
)

// Vector is a column of Len values. Its type's layout says which buffers hold them.
// A NULL keeps its place in those buffers with an arbitrary value.
type Vector struct {
	Type  *types.Type
	Len   int
	Nulls []bool // empty, or a flag for each row

	Ints   []int64 // also a union's tags, and the codes into Dict
	Floats []float64
	Wides  []types.Int128

	// Row i is Data[Offsets[i]:Offsets[i+1]], or that range of a list's or a map's Children.
	Offsets []int
	Data    []byte
	// Dict, if set, holds the texts, most or all of them distinct, and Ints holds codes into it. It is never empty and
	// never changes, so vectors share it, and results about it can be kept under its address.
	Dict *Vector

	// Children of a struct or a union have a row for each of its rows, NULL where they do not apply.
	Children []*Vector
}

// New returns an empty vector.
func New(t *types.Type) *Vector {
	v := new(Vector)
	v.Reset(t)
	return v
}

// Reset empties v, keeps its buffers and gives it a type.
func (v *Vector) Reset(t *types.Type) {
	v.Type, v.Len, v.Dict = t, 0, nil
	v.Nulls, v.Ints, v.Floats, v.Wides, v.Data = v.Nulls[:0], v.Ints[:0], v.Floats[:0], v.Wides[:0], v.Data[:0]
	v.Offsets = append(v.Offsets[:0], 0)
	v.Children = Resize(v.Children, len(t.Fields))
	for i, field := range t.Fields {
		if v.Children[i] == nil {
			v.Children[i] = new(Vector)
		}
		v.Children[i].Reset(field.Type)
	}
}

// Resize returns s with length n. Elements past its old length are arbitrary.
func Resize[T any](s []T, n int) []T {
	switch {
	case n <= cap(s):
		return s[:n]
	case cap(s) == 0:
		return make([]T, n) // Unlike growing, this leaves fresh pages to whoever fills them.
	default:
		return slices.Grow(s, n-len(s))[:n]
	}
}

// Extend adds n rows that are not NULL, for the caller to fill, and returns the first.
// The caller also adds to Offsets, Data and Children, where the type has them.
func (v *Vector) Extend(n int) int {
	start := v.Len
	v.Len += n
	if len(v.Nulls) > 0 {
		v.Nulls = Resize(v.Nulls, v.Len)
		clear(v.Nulls[start:])
	}
	switch layout := v.Type.Layout(); {
	case v.usesInts():
		v.Ints = Resize(v.Ints, v.Len)
	case layout == types.Floats:
		v.Floats = Resize(v.Floats, v.Len)
	case layout == types.Wides:
		v.Wides = Resize(v.Wides, v.Len)
	}
	return start
}

// Reserve makes room for n more rows, but not for their texts or elements.
func (v *Vector) Reserve(n int) {
	switch {
	case v.usesOffsets():
		v.Offsets = slices.Grow(v.Offsets, n)
	case v.usesInts():
		v.Ints = slices.Grow(v.Ints, n)
	case v.Type.Layout() == types.Floats:
		v.Floats = slices.Grow(v.Floats, n)
	case v.Type.Layout() == types.Wides:
		v.Wides = slices.Grow(v.Wides, n)
	}
}

func (v *Vector) usesInts() bool {
	return v.Dict != nil || v.Type.Kind == types.Union || v.Type.Layout() == types.Ints
}

func (v *Vector) usesOffsets() bool {
	return v.Type.Kind == types.List || v.Type.Kind == types.Map || v.Dict == nil && v.Type.Layout() == types.Bytes
}

// IsNull reports whether row i is NULL.
func (v *Vector) IsNull(i int) bool { return len(v.Nulls) > 0 && v.Nulls[i] }

// NullFlags returns Nulls with a flag for each row, for the caller to set.
func (v *Vector) NullFlags() []bool {
	if len(v.Nulls) == 0 {
		v.Nulls = Resize(v.Nulls, v.Len)
		clear(v.Nulls)
	}
	return v.Nulls
}

// Bytes returns the text of row i, valid until v changes.
func (v *Vector) Bytes(i int) []byte {
	if v.Dict != nil {
		v, i = v.Dict, int(v.Ints[i])
	}
	return v.Data[v.Offsets[i]:v.Offsets[i+1]]
}

// Value returns row i of a vector that is not nested.
func (v *Vector) Value(i int) types.Value {
	if v.IsNull(i) {
		return types.Value{Null: true}
	}
	switch v.Type.Layout() {
	case types.Floats:
		return types.Value{Float: v.Floats[i]}
	case types.Wides:
		return types.Value{Wide: v.Wides[i]}
	case types.Bytes:
		return types.Value{Text: string(v.Bytes(i))}
	default:
		return types.Value{Int: v.Ints[i]}
	}
}

// Size returns the bytes that v's rows take, without a shared dictionary.
func (v *Vector) Size() int {
	size := len(v.Nulls) + len(v.Data) + 8*(len(v.Ints)+len(v.Floats)+len(v.Offsets)) + 16*len(v.Wides)
	for _, child := range v.Children {
		size += child.Size()
	}
	return size
}
