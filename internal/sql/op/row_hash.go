package op

import (
	"hash/maphash"
	"math"
	"math/bits"

	"github.com/minisql/minisql/internal/base/hashset"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

var seed = maphash.MakeSeed()

// hashRows returns, in buffer, a word for each of n rows, equal where the rows are. That of a lone integer is the integer.
func hashRows(columns []*vector.Vector, n int, buffer *[]int64) []int64 {
	*buffer = vector.Resize(*buffer, n)
	words := *buffer
	clear(words)
	var scratch []byte
	for _, v := range columns {
		if v.Type.Layout() == types.Ints && len(v.Nulls) == 0 {
			for row, value := range v.Ints[:n] {
				words[row] = combined(words[row], uint64(value))
			}
			continue
		}
		for row, word := range words {
			words[row] = combined(word, hashOf(v, row, &scratch))
		}
	}
	return words
}

func combined(word int64, hash uint64) int64 {
	return int64(bits.RotateLeft64(hashset.Mix(uint64(word)), 27) ^ hash)
}

func hashOf(v *vector.Vector, row int, scratch *[]byte) uint64 {
	if v.IsNull(row) {
		return math.MaxUint32
	}
	switch v.Type.Layout() {
	case types.Ints:
		return uint64(v.Ints[row])
	case types.Floats:
		return types.FloatKey(v.Floats[row])
	case types.Wides:
		x := v.WideKey(row)
		return hashset.Mix(uint64(x.Hi)) ^ x.Lo
	case types.Bytes:
		return maphash.Bytes(seed, v.Bytes(row))
	default:
		*scratch = v.AppendKey((*scratch)[:0], row)
		return maphash.Bytes(seed, *scratch)
	}
}

// equalRows takes NULL to equal NULL, and NaN to equal NaN.
func equalRows(a []*vector.Vector, i int, b []*vector.Vector, j int) bool {
	for column, v := range a {
		if vector.Compare(v, i, b[column], j) != 0 {
			return false
		}
	}
	return true
}
