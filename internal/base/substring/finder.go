package substring

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// longestWindow is how many bytes of a needle fit in a word.
const longestWindow = 8

// Finder finds which of many needles a text holds, at a cost for each byte that hardly grows with their number.
//
// Each needle is filed under one window of its bytes. A window slides over the text, a filter turns most of its places
// away, and at the others the needles are compared. That takes some 100 bytes a needle, where the tables of an
// Aho-Corasick automaton take hundreds for each of its bytes.
type Finder struct {
	byWidth [longestWindow + 1]windowTable
	needles []filedNeedle
	data    []byte
}

type filedNeedle struct {
	start, end int   // in data
	offset     int   // of its window
	owner      int32 // what finding it reports
	next       int32 // 1 + another needle with that window, or 0
}

type windowTable struct {
	firsts map[uint64]int32 // 1 + a needle
	filter []uint64
	shift  uint
}

// slid returns a window after one more byte.
func slid(window uint64, next byte, width int) uint64 {
	return (window<<8 | uint64(next)) & (math.MaxUint64 >> (uint(64-8*width) & 63))
}

func hashWindow(window uint64) uint64 { return window * 0x9e3779b97f4a7c15 }

// Add files a needle, which is not empty, under its window that starts at offset.
func (f *Finder) Add(needle []byte, offset int, owner int32) {
	width := min(len(needle), longestWindow)
	var window uint64
	for _, b := range needle[offset : offset+width] {
		window = slid(window, b, width)
	}
	table := &f.byWidth[width]
	if table.firsts == nil {
		table.firsts = map[uint64]int32{}
	}
	f.needles = append(f.needles, filedNeedle{len(f.data), len(f.data) + len(needle), offset, owner, table.firsts[window]})
	f.data = append(f.data, needle...)
	table.firsts[window] = int32(len(f.needles))
}

// Finish comes after the last Add.
func (f *Finder) Finish() {
	const leastBits, bitsPerWindow = 1 << 12, 64
	for width := range f.byWidth {
		table := &f.byWidth[width]
		if table.firsts == nil {
			continue
		}
		placeBits := bits.Len(uint(max(leastBits, bitsPerWindow*len(table.firsts))))
		table.filter, table.shift = make([]uint64, 1<<placeBits/64), uint(64-placeBits)
		for window := range table.firsts {
			place := hashWindow(window) >> table.shift
			table.filter[place/64] |= 1 << (place % 64)
		}
	}
}

// Size returns about how many bytes it holds.
func (f *Finder) Size() int {
	const entry, inMap, inFilter = 32, 36, 16
	return len(f.data) + len(f.needles)*(entry+inMap+inFilter)
}

// AppendOwners appends the owners of the needles in a text, in no order and perhaps more than once.
func (f *Finder) AppendOwners(owners []int32, text []byte) []int32 {
	const leastRoom = 256
	before, room := len(owners), leastRoom
	for width := 1; width <= longestWindow; width++ {
		table := &f.byWidth[width]
		if table.firsts == nil {
			continue
		}
		for end, window := table.nextLikely(text, 0, 0, width); end > 0; end, window = table.nextLikely(text, end, window, width) {
			owners = f.appendFound(owners, table.firsts[window], text, end-width)
			// A long text can hold one needle very often.
			if found := owners[before:]; len(found) > room {
				slices.Sort(found)
				owners = owners[:before+len(slices.Compact(found))]
				room = leastRoom + 2*(len(owners)-before)
			}
		}
	}
	return owners
}

// nextLikely slides a window on from a place until it passes the filter. It returns where the window then ends, or 0.
func (t *windowTable) nextLikely(text []byte, from int, window uint64, width int) (end int, _ uint64) {
	filter, shift := t.filter, t.shift&63
	mask := uint64(math.MaxUint64) >> (uint(64-8*width) & 63)
	isLikely := func(window uint64) bool {
		place := hashWindow(window) >> shift
		return filter[place/64]&(1<<(place%64)) != 0
	}
	for end = from + 1; end < longestWindow && end <= len(text); end++ {
		window = slid(window, text[end-1], width)
		if end >= width && isLikely(window) {
			return end, window
		}
	}
	// From here a window is one load, which does not wait for the last.
	for ; end <= len(text); end++ {
		window = binary.BigEndian.Uint64(text[end-longestWindow:end]) & mask
		if isLikely(window) {
			return end, window
		}
	}
	return 0, 0
}

// appendFound compares a chain of needles with the text around a window that starts at a place.
func (f *Finder) appendFound(owners []int32, chain int32, text []byte, at int) []int32 {
	for chain != 0 {
		n := &f.needles[chain-1]
		if at >= n.offset && bytes.HasPrefix(text[at-n.offset:], f.data[n.start:n.end]) {
			owners = append(owners, n.owner)
		}
		chain = n.next
	}
	return owners
}

// WindowCounts says about how many of a list's needles have each window. What many of them share, such as
// the domain of some addresses, is likely to be common in the text too.
type WindowCounts struct {
	counts []uint16
	shift  uint
}

// NewWindowCounts returns the counts for needles with so many bytes in all.
func NewWindowCounts(bytes int) WindowCounts {
	const leastPlaceBits, mostPlaceBits = 8, 20
	placeBits := max(leastPlaceBits, min(bits.Len(uint(4*bytes)), mostPlaceBits))
	return WindowCounts{make([]uint16, 1<<placeBits), uint(64 - placeBits)}
}

func (w WindowCounts) eachWindow(needle []byte, visit func(offset int, count *uint16)) {
	width := min(len(needle), longestWindow)
	var window uint64
	for at, b := range needle {
		window = slid(window, b, width)
		if at+1 >= width {
			visit(at+1-width, &w.counts[hashWindow(window)>>w.shift])
		}
	}
}

// Add counts the windows of a needle.
func (w WindowCounts) Add(needle []byte) {
	w.eachWindow(needle, func(_ int, count *uint16) { *count = min(*count, math.MaxUint16-1) + 1 })
}

// Rarest returns the best window of a needle, and a measure of how often it will be found in vain.
func (w WindowCounts) Rarest(needle []byte) (offset int, cost float64) {
	cost = math.Inf(1)
	ofShortness := float64(int(1) << (2 * max(0, longestWindow-len(needle))))
	w.eachWindow(needle, func(at int, count *uint16) {
		if its := float64(*count) * float64(*count) * ofShortness; its < cost {
			offset, cost = at, its
		}
	})
	return offset, cost
}
