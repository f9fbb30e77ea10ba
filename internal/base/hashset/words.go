// Package hashset has open-addressed tables for the loops in which a Go map is too slow.
package hashset

import (
	"math/bits"

	"github.com/minisql/minisql/internal/base/sysmem"
)

// Words is a set of 64-bit values. The zero value is empty.
type Words struct {
	slots   []uint64 // 0 marks a free slot
	shift   uint
	count   int
	hasZero bool
}

// Mix spreads the bits of x, so that regular keys do not crowd into a few slots.
func Mix(x uint64) uint64 {
	x *= 0x9e3779b97f4a7c15
	return (x ^ x>>32) * 0xd6e8feb86659fd93
}

// Reset empties the set and makes room for n values. It must come before Add.
func (s *Words) Reset(n int) {
	width := bits.Len(uint(2*n) | 8)
	if size := 1 << width; size <= cap(s.slots) {
		s.slots = s.slots[:size]
		clear(s.slots)
	} else {
		s.slots = sysmem.Zeros[uint64](size)
	}
	s.shift, s.count, s.hasZero = uint(64-width), 0, false
}

// Add puts x in the set and reports whether it is new.
func (s *Words) Add(x uint64) bool {
	if x == 0 {
		isNew := !s.hasZero
		s.hasZero = true
		return isNew
	}
	slot := s.find(x)
	if *slot == x {
		return false
	}
	*slot = x
	s.count++
	s.makeRoom(0)
	return true
}

// KeepNew adds values to a set, and returns, in their own buffer, those that were new.
func KeepNew[T ~uint64](s *Words, values []T) []T {
	s.makeRoom(len(values))
	slots, shift, mask := s.slots, s.shift&63, uint64(len(s.slots)-1)
	kept := 0
	for _, value := range values {
		at := Mix(uint64(value)) >> shift
		for slots[at] != 0 && slots[at] != uint64(value) {
			at = (at + 1) & mask
		}
		if slots[at] != uint64(value) || value == 0 && s.Add(0) {
			slots[at], values[kept] = uint64(value), value
			kept++
		}
	}
	s.count += kept
	return values[:kept]
}

func (s *Words) makeRoom(more int) {
	needed := 2 * (s.count + more)
	if needed <= len(s.slots) {
		return
	}
	old, width := s.slots, bits.Len(uint(needed-1))
	s.slots, s.shift = sysmem.Zeros[uint64](1<<width), uint(64-width)
	for _, kept := range old {
		if kept != 0 {
			*s.find(kept) = kept
		}
	}
}

// Len returns about the number of values.
func (s *Words) Len() int { return s.count }

// Has reports whether x is in the set.
func (s *Words) Has(x uint64) bool {
	if x == 0 {
		return s.hasZero
	}
	return *s.find(x) == x
}

// find returns the slot that holds x, or the free one where it belongs.
func (s *Words) find(x uint64) *uint64 {
	mask := uint64(len(s.slots) - 1)
	at := Mix(x) >> (s.shift & 63)
	for s.slots[at] != x && s.slots[at] != 0 {
		at = (at + 1) & mask
	}
	return &s.slots[at]
}
