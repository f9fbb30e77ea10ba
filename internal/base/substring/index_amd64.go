//go:build !purego

package substring

import (
	"bytes"

	"golang.org/x/sys/cpu"
)

// Index is bytes.Index for long texts in which the needle's first byte is common, as digits are
// in identifiers. There bytes.Index stops every few bytes; this stops only where three bytes agree.
func Index(text, needle []byte) int {
	const block = 32
	last, at := len(needle)-1, 0
	for misses := 0; cpu.X86.HasAVX2 && last > 0 && len(text)-at >= block+last; misses++ {
		blocks := (len(text) - at - last) / block
		skipped := skipAVX2(&text[at], blocks*block, &needle[0], last/2, last)
		at += skipped
		if skipped == blocks*block {
			break
		}
		if bytes.HasPrefix(text[at:], needle) {
			return at
		}
		// Where near misses crowd, bytes.Index has the better worst case.
		if at++; misses > 16+at/block {
			break
		}
	}
	if found := bytes.Index(text[at:], needle); found >= 0 {
		return at + found
	}
	return -1
}

// skipAVX2 returns the first position below n, a multiple of 32, at which text agrees with needle
// at the offsets 0, middle and last; or n.
//
//go:noescape
func skipAVX2(text *byte, n int, needle *byte, middle, last int) int
