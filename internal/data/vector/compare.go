package vector

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"

	"github.com/minisql/minisql/internal/data/types"
)

// Compare orders row i of a and row j of b, which have one type. NULL is greatest.
func Compare(a *Vector, i int, b *Vector, j int) int {
	if aNull, bNull := a.IsNull(i), b.IsNull(j); aNull || bNull {
		return cmp.Compare(types.Bool(aNull), types.Bool(bNull))
	}
	switch a.Type.Kind {
	case types.Real, types.Double:
		return types.CompareFloats(a.Floats[i], b.Floats[j])
	case types.Decimal, types.IPAddress:
		return a.Wides[i].Compare(b.Wides[j])
	case types.Timestamp:
		return a.Wides[i].InUTC().Compare(b.Wides[j].InUTC())
	case types.Char:
		return types.CompareChars(a.Bytes(i), b.Bytes(j))
	case types.Varchar, types.Binary:
		return bytes.Compare(a.Bytes(i), b.Bytes(j))
	case types.Struct, types.Union:
		return compareChildren(a, i, b, j)
	case types.List, types.Map:
		aLen, bLen := a.Offsets[i+1]-a.Offsets[i], b.Offsets[j+1]-b.Offsets[j]
		for k := range min(aLen, bLen) {
			if order := compareChildren(a, a.Offsets[i]+k, b, b.Offsets[j]+k); order != 0 {
				return order
			}
		}
		return cmp.Compare(aLen, bLen)
	default:
		return cmp.Compare(a.Ints[i], b.Ints[j])
	}
}

// Order is a direction of sorting.
type Order struct{ Descending, NullsFirst bool }

// Compare is the function of that name in this order. As in Trino, NULLS FIRST makes NaN the least number.
func (o Order) Compare(a *Vector, i int, b *Vector, j int) int {
	order, reversed := Compare(a, i, b, j), o.Descending
	switch {
	case order == 0:
	case a.IsNull(i) || b.IsNull(j):
		reversed = o.NullsFirst
	case o.NullsFirst && a.Type.IsFloat() && (math.IsNaN(a.Floats[i]) || math.IsNaN(b.Floats[j])):
		reversed = !reversed
	}
	if reversed {
		return -order
	}
	return order
}

func compareChildren(a *Vector, i int, b *Vector, j int) int {
	for c, child := range a.Children {
		if order := Compare(child, i, b.Children[c], j); order != 0 {
			return order
		}
	}
	return 0
}

// Rank condenses a row that is not NULL, such that of two rows with different ranks the lower compares as less.
func (v *Vector) Rank(i int) uint64 {
	const sign = 1 << 63
	switch kind := v.Type.Kind; {
	case v.Type.IsFloat():
		bits := types.FloatKey(v.Floats[i])
		return bits ^ (uint64(int64(bits)>>63) | sign)
	case kind == types.Timestamp:
		return uint64(v.Wides[i].Hi) ^ sign
	case kind == types.Decimal:
		if n, fits := v.Wides[i].Int64(); fits {
			return uint64(n) ^ sign
		}
		return ^uint64(v.Wides[i].Hi >> 63)
	case kind == types.Varchar || kind == types.Binary:
		var start [8]byte
		copy(start[:], v.Bytes(i))
		return binary.BigEndian.Uint64(start[:])
	case v.Type.Layout() == types.Ints:
		return uint64(v.Ints[i]) ^ sign
	default:
		return 0
	}
}

// WideKey returns the key by which row i of a vector with the Wides layout is compared and hashed.
func (v *Vector) WideKey(i int) types.Int128 { return v.Type.WideKey(v.Wides[i]) }

// AppendKey appends bytes that are equal for two rows exactly if GROUP BY puts them together.
func (v *Vector) AppendKey(dst []byte, i int) []byte {
	if v.IsNull(i) {
		return append(dst, 0)
	}
	dst = append(dst, 1)
	from, to := i, i+1
	switch layout := v.Type.Layout(); {
	case layout == types.Bytes:
		text := v.Bytes(i)
		return append(binary.AppendUvarint(dst, uint64(len(text))), text...)
	case layout == types.Floats:
		return binary.LittleEndian.AppendUint64(dst, types.FloatKey(v.Floats[i]))
	case layout == types.Wides:
		x := v.WideKey(i)
		return binary.LittleEndian.AppendUint64(binary.AppendVarint(dst, x.Hi), x.Lo)
	case v.usesInts():
		dst = binary.LittleEndian.AppendUint64(dst, uint64(v.Ints[i]))
	case v.usesOffsets():
		from, to = v.Offsets[i], v.Offsets[i+1]
		dst = binary.AppendUvarint(dst, uint64(to-from))
	}
	for _, child := range v.Children {
		for row := from; row < to; row++ {
			dst = child.AppendKey(dst, row)
		}
	}
	return dst
}
