package hindex

import (
	"encoding/binary"
	"math/bits"

	"github.com/bits-and-blooms/bloom/v3"
	"github.com/cespare/xxhash/v2"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// Key stands for a value of a column's stored type. Values that are equal in SQL have equal keys.
// The encoding is part of the format.
type Key uint64

// CanIndex reports whether a column of type t can have an index.
func CanIndex(t *types.Type) bool {
	return t.Kind == types.Boolean || t.IsNumber() || t.IsTime() || t.Layout() == types.Bytes
}

// KeyOf returns the key of a value that is not NULL.
func KeyOf(t *types.Type, v types.Value) Key {
	switch t.Layout() {
	case types.Floats:
		return Key(types.FloatKey(v.Float))
	case types.Wides:
		v.Wide = t.WideKey(v.Wide)
		var raw [16]byte
		binary.LittleEndian.PutUint64(raw[:], v.Wide.Lo)
		binary.LittleEndian.PutUint64(raw[8:], uint64(v.Wide.Hi))
		return Key(xxhash.Sum64(raw[:]))
	case types.Bytes:
		return Key(xxhash.Sum64String(v.Text))
	default:
		return Key(v.Int)
	}
}

// keyAt is KeyOf for a row of a vector, without a copy of its text.
func keyAt(v *vector.Vector, i int) Key {
	switch v.Type.Layout() {
	case types.Ints:
		return Key(v.Ints[i])
	case types.Bytes:
		return Key(xxhash.Sum64(v.Bytes(i)))
	default:
		return KeyOf(v.Type, v.Value(i))
	}
}

// appendKeys appends those of the rows that are not NULL.
func appendKeys(keys []Key, v *vector.Vector) []Key {
	if v.Type.Layout() == types.Ints && len(v.Nulls) == 0 {
		start := len(keys)
		keys = vector.Resize(keys, start+v.Len)
		for i, value := range v.Ints {
			keys[start+i] = Key(value)
		}
		return keys
	}
	for i := range v.Len {
		if !v.IsNull(i) {
			keys = append(keys, keyAt(v, i))
		}
	}
	return keys
}

// hashedKey is a key with the bit positions that every filter reduces to its own size.
type hashedKey struct {
	Key
	locations []uint64
}

func (k Key) hashed(hashes int) hashedKey {
	var raw [8]byte
	binary.LittleEndian.PutUint64(raw[:], uint64(k))
	return hashedKey{k, bloom.Locations(raw[:], uint(hashes))}
}

// baseHashes are the numbers from which bloom.Locations makes those of a key: the 128-bit Murmur3 of its eight bytes,
// and that of those bytes and a 1. A build works them out here, since the library allocates for each key.
func (k Key) baseHashes() (a, b, c, d uint64) {
	const c1, c2 = 0x87c37b91114253d5, 0x4cf5ad432745937f
	word := bits.RotateLeft64(uint64(k)*c1, 31) * c2
	ninthByte := bits.RotateLeft64(c2, 33) * c1
	a, c, d = word^8+8, word^9, ninthByte^9
	a, b = murmurMix(a), murmurMix(a+8)
	c, d = murmurMix(c+d), murmurMix(c+2*d)
	return a + b, a + 2*b, c + d, c + 2*d
}

func murmurMix(x uint64) uint64 {
	x = (x ^ x>>33) * 0xff51afd7ed558ccd
	x = (x ^ x>>33) * 0xc4ceb9fe1a85ec53
	return x ^ x>>33
}

// page returns which of a filter's pages holds all the bits of the key.
func (k Key) page(pages int) int { return pageOf(k.pageHash(), pages) }

// pageHash has 32 bits.
func (k Key) pageHash() uint64 {
	x := uint64(k)
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x >> 32
}

func pageOf(pageHash uint64, pages int) int { return int(pageHash * uint64(pages) >> 32) }
