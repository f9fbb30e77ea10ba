package expr

import (
	"math/bits"

	"github.com/minisql/minisql/internal/base/hashset"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// matchInts tests integers against a list, which is not empty. It asks a bitmap, without a branch:
// one of the list's range if that is small enough, and otherwise one of hashes, whose hits a set then confirms.
func matchInts(values []types.Value) matcher {
	const bitsPerValue, freeBits = 128, 1 << 16
	least, greatest := values[0].Int, values[0].Int
	for _, value := range values {
		least, greatest = min(least, value.Int), max(greatest, value.Int)
	}
	span := uint64(greatest - least)
	if span <= freeBits+bitsPerValue*uint64(len(values)) {
		return matchInRange(values, least, span)
	}
	return matchByHash(values)
}

type bitmap []uint64

func (b bitmap) set(at uint64) { b[at/64] |= 1 << (at % 64) }

func (b bitmap) get(at uint64) int { return int(b[at/64] >> (at % 64) & 1) }

func matchInRange(values []types.Value, least int64, span uint64) matcher {
	outside := span + 1 // a bit that is never set
	members := make(bitmap, outside/64+1)
	for _, value := range values {
		members.set(uint64(value.Int - least))
	}
	return func(v *vector.Vector, hits []int32) (n int) {
		for i, value := range v.Ints {
			hits[n] = int32(i)
			n += members.get(min(uint64(value-least), outside))
		}
		return n
	}
}

// spreader makes the top bits of a product depend on all bits of a value.
const spreader = 0x9e3779b97f4a7c15

// selectHashes is not inlined, because in a closure its loop is compiled to slower code.
//
//go:noinline
func (b bitmap) selectHashes(values []int64, shift uint, hits []int32) (n int) {
	for i, value := range values {
		hits[n] = int32(i)
		n += b.get(uint64(value) * spreader >> (shift & 63))
	}
	return n
}

func matchByHash(values []types.Value) matcher {
	const bitsPerValue, leastBits = 16, 1 << 16
	width := bits.Len(uint(bitsPerValue*len(values) | leastBits))
	shift := uint(64 - width)
	likely := make(bitmap, 1<<width/64)
	set := new(hashset.Words)
	set.Reset(len(values))
	for _, value := range values {
		likely.set(uint64(value.Int) * spreader >> shift)
		set.Add(uint64(value.Int))
	}
	return func(v *vector.Vector, hits []int32) (n int) {
		candidates := likely.selectHashes(v.Ints, shift, hits)
		for _, row := range hits[:candidates] {
			hits[n] = row
			n += int(types.Bool(set.Has(uint64(v.Ints[row]))))
		}
		return n
	}
}
