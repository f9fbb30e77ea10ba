//go:build !purego

package hindex

import "golang.org/x/sys/cpu"

var hasAVX512 = cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ

// locate is locatePortable. The assembly divides doubles, which is exact while a page is as small as all usual ones are.
// It takes four or eight keys at a time, so it may fill places past the last.
func (c *keyChunk) locate(m *matrix, hash int) {
	const mostRows = 1 << 17
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA || m.rows > mostRows {
		c.locatePortable(m, hash)
		return
	}
	starts, steps := c.termsOf(hash)
	rows := float64(m.rows)
	locate := locateAVX2
	if hasAVX512 {
		locate = locateAVX512
	}
	locate(&c.places, starts, steps, &c.pageBits, c.count, uint64(hash), 1<<32%uint64(m.rows), rows, 1/rows, float64(m.width))
}

//go:noescape
func locateAVX2(places, starts, steps, pageBits *[chunkKeys]uint64, count int, hash, carry uint64, rows, reciprocal, width float64)

//go:noescape
func locateAVX512(places, starts, steps, pageBits *[chunkKeys]uint64, count int, hash, carry uint64, rows, reciprocal, width float64)

func (c *keyChunk) hashValues(keys []Key) {
	if !hasAVX512 || len(keys) != chunkKeys {
		c.hashValuesPortable(keys)
		return
	}
	c.count = chunkKeys
	hashValuesAVX512(c, (*[chunkKeys]Key)(keys))
}

//go:noescape
func hashValuesAVX512(c *keyChunk, keys *[chunkKeys]Key)

// setBits is setBitsPortable. The assembly trusts the places to lie in data, and sets whole words, for which that has its wordSlack.
func setBits(data []byte, places []uint64) {
	fours := len(places) &^ 3
	if fours > 0 {
		setBitsByFour(&data[0], &places[0], fours)
	}
	setBitsPortable(data, places[fours:])
}

//go:noescape
func setBitsByFour(data *byte, places *uint64, count int)
