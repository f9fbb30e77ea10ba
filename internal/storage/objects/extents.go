package objects

import (
	"cmp"
	"slices"
	"sort"

	"github.com/minisql/minisql/internal/storage"
)

// A request costs about as much time as two megabytes of transfer, so it pays to read across gaps.
// The budget keeps many scattered ranges, which go in parallel anyway, from adding up to the whole object.
const (
	freeGap    = 32 << 10 // always read across
	widestGap  = 2 << 20
	gapBudget  = 4 << 20 // for the gaps between those two, in one call
	maxRequest = 8 << 20
	maxHeld    = 80 << 20 // for one open file: an index segment or a usual stripe fits
)

// extent is a part of an object in memory.
type extent struct {
	offset int64
	data   []byte
	used   int64 // on the clock of its extents
}

func (e extent) end() int64 { return e.offset + int64(len(e.data)) }

// extents are in order, and do not overlap.
type extents struct {
	all         []extent
	size, clock int64
}

// after returns the first extent that ends past offset.
func (h *extents) after(offset int64) int {
	return sort.Search(len(h.all), func(i int) bool { return h.all[i].end() > offset })
}

// from returns the bytes that one extent holds from offset on, or nil.
func (h *extents) from(offset int64) []byte {
	i := h.after(offset)
	if i == len(h.all) || h.all[i].offset > offset {
		return nil
	}
	h.clock++
	h.all[i].used = h.clock
	return h.all[i].data[offset-h.all[i].offset:]
}

func (h *extents) endingAt(offset int64) []byte {
	if i := h.after(offset) - 1; i >= 0 && h.all[i].end() == offset {
		return h.all[i].data
	}
	return nil
}

// add takes in extents of at most maxHeld bytes, and drops the least recently used to make room.
func (h *extents) add(more []extent) {
	h.clock++
	for _, e := range more {
		e.used = h.clock
		h.all, h.size = append(h.all, e), h.size+int64(len(e.data))
	}
	if h.size > maxHeld {
		slices.SortFunc(h.all, func(a, b extent) int { return cmp.Compare(a.used, b.used) })
		n := 0
		for ; h.size > maxHeld; n++ {
			h.size -= int64(len(h.all[n].data))
		}
		h.all = slices.Delete(h.all, 0, n)
	}
	slices.SortFunc(h.all, func(a, b extent) int { return cmp.Compare(a.offset, b.offset) })
}

// requestsFor returns what to fetch so as to hold ranges of an object of the given size, or as much of them as fits.
func (h *extents) requestsFor(ranges []storage.Range, size int64) (requests []storage.Range) {
	room := int64(maxHeld)
	for _, r := range h.bridge(h.missing(ranges, size)) {
		for r.Length > 0 && room > 0 {
			n := min(r.Length, maxRequest, room)
			requests, room = append(requests, storage.Range{Offset: r.Offset, Length: n}), room-n
			r = storage.Range{Offset: r.Offset + n, Length: r.Length - n}
		}
	}
	return requests
}

// missing returns the parts of ranges that are not held, in order and without overlap.
func (h *extents) missing(ranges []storage.Range, size int64) (parts []storage.Range) {
	at := int64(0)
	for _, r := range slices.SortedFunc(slices.Values(ranges), func(a, b storage.Range) int { return cmp.Compare(a.Offset, b.Offset) }) {
		at = max(at, r.Offset)
		for end := min(r.End(), size); at < end; {
			stop, next := end, end
			if i := h.after(at); i < len(h.all) && h.all[i].offset < end {
				stop, next = h.all[i].offset, h.all[i].end()
			}
			if at < stop {
				parts = append(parts, storage.Range{Offset: at, Length: stop - at})
			}
			at = next
		}
	}
	return parts
}

// bridge joins parts across the narrowest gaps between them, but not across what is held.
func (h *extents) bridge(parts []storage.Range) (joined []storage.Range) {
	gapBefore := func(i int) int64 { return parts[i].Offset - parts[i-1].End() }
	var open []int
	for i := 1; i < len(parts); i++ {
		if gapBefore(i) <= widestGap && h.after(parts[i-1].End()) == h.after(parts[i].Offset) {
			open = append(open, i)
		}
	}
	slices.SortStableFunc(open, func(a, b int) int { return cmp.Compare(gapBefore(a), gapBefore(b)) })
	bridged, budget := make([]bool, len(parts)), int64(gapBudget)
	for _, i := range open {
		if gap := gapBefore(i); gap > freeGap {
			budget -= gap
		}
		bridged[i] = budget >= 0
	}
	for i, part := range parts {
		if bridged[i] {
			last := len(joined) - 1
			joined[last].Length = part.End() - joined[last].Offset
		} else {
			joined = append(joined, part)
		}
	}
	return joined
}
