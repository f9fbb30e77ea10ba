package hindex

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestStripsPutEveryBitInItsPlace(t *testing.T) {
	random, s := rand.New(rand.NewPCG(1, 2)), shape{pages: 2, rows: 128}
	for _, widths := range [][]int{{1}, {2}, {1, 1, 1}, {3, 1, 1, 1, 9, 1, 1, 1, 1}, {1, 200, 57, 2}, slices.Repeat([]int{1}, 130)} {
		var stretches []stretch
		total := 0
		for _, width := range widths {
			source := newBitmap(s, width)
			for i := range source.data {
				source.data[i] = byte(random.Uint32())
			}
			stretches = append(stretches, stretch{source, width / 2, total, width - width/2})
			total += width - width/2
		}
		dst := newBitmap(s, total)
		dst.data = slices.Clip(dst.data[:dst.size()])
		for _, strip := range stripsOf(stretches) {
			strip.paste(dst, 1)
			strip.paste(dst, 0)
		}
		dst.data = append(dst.data, make([]byte, wordSlack)...)
		for _, r := range stretches {
			for i := range r.n * s.bits() {
				row, column := i/r.n, i%r.n
				if loadBits(dst.data, row*total+r.to+column, 1) != loadBits(r.source.data, row*r.source.width+r.from+column, 1) {
					t.Fatalf("widths %v: row %d of filter %d differs", widths, row, r.to+column)
				}
			}
		}
	}
}
