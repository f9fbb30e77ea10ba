package hindex

import (
	"math"
	"math/bits"
)

// chunkKeys is few enough for a keyChunk to stay in the fastest cache.
const chunkKeys = 256

// keyChunk sets the bits of some keys, which are hashed once for all their filters. It takes one step for all keys before
// the next, so that the loops are short and the processor overlaps their multiplications and cache misses.
//
// Location i of a key is starts[i%2] + i*steps[(i+1)/2%2], as in bloom.Locations.
type keyChunk struct {
	starts, steps [2][chunkKeys]uint64
	pageHashes    [chunkKeys]uint64

	pageBits [chunkKeys]uint64 // where each key's page starts
	places   [chunkKeys]uint64 // the bits that one hash sets

	count int // last, so that the arrays start at lines of the cache
}

func (c *keyChunk) hashValuesPortable(keys []Key) {
	c.count = len(keys)
	for i, key := range keys[:min(len(keys), chunkKeys)] {
		c.starts[0][i], c.starts[1][i], c.steps[0][i], c.steps[1][i] = key.baseHashes()
		c.pageHashes[i] = key.pageHash()
	}
}

func (c *keyChunk) hashPieces(keys []Key) {
	c.count = len(keys)
	for i, key := range keys[:min(len(keys), chunkKeys)] {
		first, step := key.pieceHashes()
		c.starts[0][i], c.starts[1][i], c.steps[0][i], c.steps[1][i] = first, first, step, step
		c.pageHashes[i] = key.pageHash()
	}
}

// addTo adds the keys to one of the filters of m.
func (c *keyChunk) addTo(m bitmap, column int) {
	pageBits := c.pageBits[:c.count]
	first, stride, pages := 8*m.offset+column, 8*m.stride, m.pages
	for i, hash := range c.pageHashes[:len(pageBits)] {
		pageBits[i] = uint64(first + stride*pageOf(hash, pages))
	}
	for hash := range m.hashes {
		c.locate(&m.matrix, hash)
		setBits(m.data, c.places[:c.count])
	}
}

func (c *keyChunk) termsOf(hash int) (starts, steps *[chunkKeys]uint64) {
	return &c.starts[hash%2], &c.steps[(hash+1)/2%2]
}

// locatePortable fills places for one of the hashes.
func (c *keyChunk) locatePortable(m *matrix, hash int) {
	starts, steps := c.termsOf(hash)
	rows, width := uint64(m.rows), uint64(m.width)
	reciprocal := math.MaxUint64 / rows
	for i, pageBit := range c.pageBits[:c.count] {
		c.places[i] = pageBit + width*remainder(starts[i]+uint64(hash)*steps[i], rows, reciprocal)
	}
}

// setBitsPortable loads several places before it sets any. Where speculative store bypass is off, as on many
// cloud hosts, each would otherwise wait for the one before.
func setBitsPortable(data []byte, places []uint64) {
	for ; len(places) >= 4; places = places[4:] {
		a, b, c, d := places[0], places[1], places[2], places[3]
		setBit(data, a)
		setBit(data, b)
		setBit(data, c)
		setBit(data, d)
	}
	for _, place := range places {
		setBit(data, place)
	}
}

func setBit(data []byte, at uint64) { data[at>>3] |= 1 << (at & 7) }

// remainder is x % divisor. The quotient from the reciprocal is at most one too small.
func remainder(x, divisor, reciprocal uint64) uint64 {
	quotient, _ := bits.Mul64(x, reciprocal)
	rest := x - (quotient+1)*divisor
	return rest + divisor&uint64(int64(rest)>>63)
}
