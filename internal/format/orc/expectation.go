package orc

import (
	"slices"

	"github.com/minisql/minisql/internal/format/codecs"
)

// expectation is how far a lookup is likely to read a compressed stream, which is decompressed no further.
// If it reads on, the rest of the chunk follows. The zero value expects all.
type expectation struct {
	isLookup bool
	end      place
	fewBytes int   // if set, all that the seek under way is for
	uncut    int64 // 1 + a chunk that is known to be needed further
}

// place is a position in a compressed stream. The zero value is its start, where no row group ends.
type place struct{ chunk, within int64 }

func placeOf(p positions) place { return place{p.next(), min(p.next(), maxBlockSize)} }

// towards returns the place at a share of the way from p to end. It takes them to be in one chunk, or in neighbours.
func (p place) towards(end place, share float64, blockSize int64) place {
	if end.chunk > p.chunk {
		end.within += blockSize
	}
	within := p.within + int64(share*float64(end.within-p.within))
	if within < blockSize {
		return place{p.chunk, within}
	}
	return place{end.chunk, within - blockSize}
}

// endIn returns how far a chunk will be read, from a byte on.
func (e *expectation) endIn(chunk int64, from int) int {
	const longestRun = 8*maxRun + 256 // the one that the last row is in
	end := int(e.end.within) + longestRun
	switch {
	case e.uncut == 1+chunk:
		return codecs.End
	case e.fewBytes > 0:
		return from + e.fewBytes
	case e.end != place{} && e.end.chunk == chunk && from < end:
		return end
	default:
		return codecs.End
	}
}

// expect tells the streams that a share of a row group will be read, from the given positions on. A share of 0 stands for a scan.
func (r *ColumnReader) expect(group int, start positions, share float64) {
	var end, later positions
	if share > 0 {
		// The caller has loaded the row indexes, so nothing can fail.
		end, _ = r.appendEntry(nil, group+1)
		if at, _ := slices.BinarySearch(r.announced, group+1); at < len(r.announced) {
			later, _ = r.appendEntry(nil, r.announced[at])
		}
	}
	at := 0
	for _, p := range r.parts {
		for _, t := range p.tracks {
			e := expectation{isLookup: share > 0 && t.in.codec != codecNone}
			if e.isLookup && len(end) > 0 {
				e.end = placeOf(start[at:]).towards(placeOf(end[at:]), share, int64(t.in.blockSize))
			}
			if e.isLookup && len(later) > 0 {
				e.uncut = 1 + placeOf(later[at:]).chunk
			}
			t.in.expected = e
			at += t.positionCount()
		}
	}
}
