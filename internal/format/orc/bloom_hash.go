package orc

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/minisql/minisql/internal/data/types"
)

// filterHashes returns the hashes of all that may be stored for some values, unless that is not known for one.
func (t *Tail) filterHashes(c *Column, values []types.Value) (hashes []uint64, known bool) {
	typ := c.Type
	hashes = make([]uint64, 0, len(values))
	for _, v := range values {
		switch {
		case typ.Kind == types.Date && t.isJulian(c) && v.Int < types.GregorianStart:
			return nil, false
		case typ.Layout() == types.Bytes:
			hashes = append(hashes, hashBytes([]byte(v.Text)))
		case typ.IsFloat() && v.Float == 0:
			const negativeZero = math.MinInt64
			hashes = append(hashes, hashInteger(0), hashInteger(negativeZero))
		case typ.IsFloat():
			hashes = append(hashes, hashInteger(int64(math.Float64bits(v.Float))))
		default:
			hashes = append(hashes, hashInteger(v.Int))
		}
	}
	return hashes, true
}

// hashInteger is Thomas Wang's hash, but that ORC shifts to the right with sign.
func hashInteger(n int64) uint64 {
	n = n<<21 - n - 1
	n = (n ^ n>>24) * 265
	n = (n ^ n>>14) * 21
	n ^= n >> 28
	return uint64(n + n<<31)
}

// hashBytes is ORC's own Murmur3, with one lane of 64 bits. No library's has the same result.
func hashBytes(data []byte) uint64 {
	const seed = 104729
	scramble := func(word uint64) uint64 { return bits.RotateLeft64(word*0x87c37b91114253d5, 31) * 0x4cf5ad432745937f }
	hash, rest := uint64(seed), data
	for ; len(rest) >= 8; rest = rest[8:] {
		hash ^= scramble(binary.LittleEndian.Uint64(rest))
		hash = bits.RotateLeft64(hash, 27)*5 + 0x52dce729
	}
	var last [8]byte
	copy(last[:], rest)
	hash ^= scramble(binary.LittleEndian.Uint64(last[:]))
	hash ^= uint64(len(data))
	hash = (hash ^ hash>>33) * 0xff51afd7ed558ccd
	hash = (hash ^ hash>>33) * 0xc4ceb9fe1a85ec53
	return hash ^ hash>>33
}
