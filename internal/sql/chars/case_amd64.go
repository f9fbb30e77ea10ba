//go:build !purego

package chars

import "golang.org/x/sys/cpu"

// changeBlocks does the start of changeASCII's work, 32 bytes at a time, and returns how far it came.
func (c Case) changeBlocks(dst, text []byte, stopsAtHighBit bool) int {
	const block = 32
	if !cpu.X86.HasAVX2 || len(text) < block {
		return 0
	}
	var stops uint32
	if stopsAtHighBit {
		stops = 1<<block - 1
	}
	return changeCaseAVX2(&dst[:len(text)][0], &text[0], len(text)/block*block, c.first, stops)
}

// changeCaseAVX2 copies n bytes, a multiple of 32, with the 26 from first on changed.
// It stops before a block in which a byte's high bit is set where stops has a bit.
//
//go:noescape
func changeCaseAVX2(dst, text *byte, n int, first byte, stops uint32) int
