package hindex

import "encoding/binary"

// stretch is neighbouring filters of one source, which are copied together.
type stretch struct {
	source      bitmap
	from, to, n int
}

// strip is up to bitsPerLoad neighbouring filters of a matrix, so that a word holds one of their rows.
type strip struct {
	to, n     int
	singles   int       // how many of stretches are still separate filters
	stretches []stretch // whose to counts from that of the strip
}

// stripsOf takes the stretches that fill a matrix, from its first filter on.
func stripsOf(stretches []stretch) (strips []strip) {
	for _, r := range stretches {
		for r.n > 0 {
			if r.to%bitsPerLoad == 0 {
				strips = append(strips, strip{to: r.to})
			}
			last := &strips[len(strips)-1]
			n := min(r.n, bitsPerLoad-last.n)
			last.stretches = append(last.stretches, stretch{r.source, r.from, last.n, n})
			last.n += n
			if r.source.width == 1 {
				last.singles++
			}
			r.from, r.to, r.n = r.from+n, r.to+n, r.n-n
		}
	}
	return strips
}

// paste copies one page of the strip's filters to their empty places in dst, 64 rows at a time. It touches no other page.
func (s *strip) paste(dst bitmap, page int) {
	target := dst.data[dst.pageAt(page):][:dst.pageSize()]
	if only := s.stretches[0].source; dst.width == 1 && only.width == 1 {
		copy(target, only.data[only.pageAt(page):])
		return
	}
	var block [64]uint64
	for row := 0; row < dst.rows; row += len(block) {
		s.gather(&block, page, row)
		at := row*dst.width + s.to
		for _, word := range &block {
			orWord(target, at/64, word<<(at&63))
			if at&63+s.n > 64 {
				orWord(target, at/64+1, word>>(-at&63))
			}
			at += dst.width
		}
	}
}

func orWord(data []byte, i int, word uint64) {
	place := data[8*i : 8*i+8]
	binary.LittleEndian.PutUint64(place, binary.LittleEndian.Uint64(place)|word)
}

// gather fills block with the rows from first on. Separate filters are transposed together, unless they are too few for that to pay.
func (s *strip) gather(block *[64]uint64, page, first int) {
	const leastTransposed = 6
	transposes := s.singles >= leastTransposed
	clear(block[:])
	if transposes {
		for i := range s.stretches {
			if r := &s.stretches[i]; r.source.width == 1 {
				block[r.to] = binary.LittleEndian.Uint64(r.source.data[r.source.pageAt(page)+first/8:])
			}
		}
		transpose(block)
	}
	for i := range s.stretches {
		if r := &s.stretches[i]; r.source.width > 1 || !transposes {
			r.addRows(block, page, first)
		}
	}
}

func (r *stretch) addRows(block *[64]uint64, page, first int) {
	source, width := r.source.data[r.source.pageAt(page):], r.source.width
	mask, to := uint64(1)<<r.n-1, r.to&63
	at := first*width + r.from
	for i := range block {
		block[i] |= binary.LittleEndian.Uint64(source[at>>3:at>>3+8]) >> (at & 7) & mask << to
		at += width
	}
}

// transpose makes bit j of word i bit i of word j, by swapping ever smaller squares across the diagonal.
func transpose(block *[64]uint64) {
	mask := uint64(0xffffffff)
	for side := uint(32); side > 0; side /= 2 {
		for i := uint(0); i < 64; i = (i + side + 1) &^ side {
			upper, lower := &block[i&63], &block[(i+side)&63]
			swapped := (*upper>>(side&63) ^ *lower) & mask
			*upper ^= swapped << (side & 63)
			*lower ^= swapped
		}
		mask ^= mask << (side / 2)
	}
}
