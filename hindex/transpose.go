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
	for i := range 8 {
		swapSquares((*[57]uint64)(block[i:]))
	}
	for i := 0; i < 64; i += 8 {
		swapSmallSquares((*[8]uint64)(block[i:]))
	}
}

// swapSquares takes the sides 32, 16 and 8 for every eighth word, which stay in registers meanwhile.
func swapSquares(w *[57]uint64) {
	const by32, by16, by8 = 0x00000000ffffffff, 0x0000ffff0000ffff, 0x00ff00ff00ff00ff
	a, e := swap(w[0], w[32], 32, by32)
	b, f := swap(w[8], w[40], 32, by32)
	c, g := swap(w[16], w[48], 32, by32)
	d, h := swap(w[24], w[56], 32, by32)
	a, c = swap(a, c, 16, by16)
	b, d = swap(b, d, 16, by16)
	e, g = swap(e, g, 16, by16)
	f, h = swap(f, h, 16, by16)
	w[0], w[8] = swap(a, b, 8, by8)
	w[16], w[24] = swap(c, d, 8, by8)
	w[32], w[40] = swap(e, f, 8, by8)
	w[48], w[56] = swap(g, h, 8, by8)
}

// swapSmallSquares takes the sides 4, 2 and 1.
func swapSmallSquares(w *[8]uint64) {
	const by4, by2, by1 = 0x0f0f0f0f0f0f0f0f, 0x3333333333333333, 0x5555555555555555
	a, e := swap(w[0], w[4], 4, by4)
	b, f := swap(w[1], w[5], 4, by4)
	c, g := swap(w[2], w[6], 4, by4)
	d, h := swap(w[3], w[7], 4, by4)
	a, c = swap(a, c, 2, by2)
	b, d = swap(b, d, 2, by2)
	e, g = swap(e, g, 2, by2)
	f, h = swap(f, h, 2, by2)
	w[0], w[1] = swap(a, b, 1, by1)
	w[2], w[3] = swap(c, d, 1, by1)
	w[4], w[5] = swap(e, f, 1, by1)
	w[6], w[7] = swap(g, h, 1, by1)
}

func swap(upper, lower uint64, side uint, mask uint64) (uint64, uint64) {
	swapped := (upper>>side ^ lower) & mask
	return upper ^ swapped<<side, lower ^ swapped
}
