package hindex

import (
	"math/bits"
	"slices"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// Pieces have a filter for each row group, and none for a stripe. A text is probed for by several keys, its pieces,
// which a row group must all have. Their chances multiply, so loose filters are enough.
const (
	pieceFPP    = 0.065 // six bits a piece
	pieceHashes = 4
)

// locatePiece fills locations for a piece. It is part of the format.
func (k Key) locatePiece(locations *[pieceHashes]uint64) hashedKey {
	first, step := k.pieceHashes()
	for i := range locations {
		locations[i] = first + uint64(i)*step
	}
	return hashedKey{k, locations[:]}
}

func (k Key) pieceHashes() (first, step uint64) {
	return uint64(k) * 0xc2b2ae3d27d4eb4f, bits.RotateLeft64(uint64(k), 32) * 0x165667b19e3779f9
}

// recentKeys has, for each value of some bits, the last key with them. It drops most repeats, and without a branch, so that
// the processor overlaps its cache misses. A repeat that it lets through only makes a filter a little larger.
type recentKeys [1 << 19]Key

func (r *recentKeys) appendNew(dst, keys []Key) []Key {
	n := len(dst)
	dst = vector.Resize(dst, n+len(keys))
	for _, key := range keys {
		slot := &r[key%Key(len(r))]
		dst[n] = key
		n += int(types.Bool(*slot != key))
		*slot = key
	}
	return dst[:n]
}

// forget empties the table, which has no other keys than the given ones.
func (r *recentKeys) forget(keys []Key) {
	if len(keys) > len(r)/16 {
		clear(r[:])
		keys = nil
	}
	for _, key := range keys {
		r[key%Key(len(r))] = 0
	}
	r[0] = 1 // or the key 0 would seem to be there
}

// PieceBuilder makes the filters of pieces for one whole stripe after another. It is for one goroutine.
type PieceBuilder struct {
	mostKeys, mostBits int // of a row group

	keys   []Key
	recent *recentKeys
	chunk  keyChunk
	large  *bitmap // set once a row group has more keys than may be held
	count  int     // those that have gone into it
	built  Filters
}

// Start begins a stripe of some row groups. Their filters take at most the given bytes, however loose that makes them.
func (b *PieceBuilder) Start(groups, mostKeys, mostBytes int) {
	b.mostKeys, b.mostBits = mostKeys, max(8*mostBytes/groups, leastStripeBits)
	b.built = Filters{}
	if b.recent == nil {
		b.recent = new(recentKeys)
		b.recent.forget(nil)
	}
}

// Add takes in keys of the current row group.
func (b *PieceBuilder) Add(keys []Key) {
	b.keys = b.recent.appendNew(b.keys, keys)
	if len(b.keys) <= b.mostKeys {
		return
	}
	if b.large == nil {
		const fewHashes = 2
		b.large = new(newBitmap(shapeOfSize(float64(b.mostBits), fewHashes), 1))
	}
	b.fill(b.large)
}

// fill moves the keys that are held to f.
func (b *PieceBuilder) fill(f *bitmap) {
	for some := range slices.Chunk(b.keys, chunkKeys) {
		b.chunk.hashPieces(some)
		b.chunk.addTo(*f, 0)
	}
	if len(b.keys) > 0 {
		b.built.sample, b.built.hasSample = b.keys[len(b.keys)/2], true
	}
	b.count += len(b.keys)
	b.recent.forget(b.keys)
	b.keys = b.keys[:0]
}

// EndGroup ends a row group.
func (b *PieceBuilder) EndGroup() {
	f := b.large
	if f == nil {
		f = new(newBitmap(shapeWithin(len(b.keys), pieceFPP, b.mostBits), 1))
	}
	b.fill(f)
	built := *f
	const enoughBits = 8 // a piece
	for b.large != nil && built.pages > 1 && built.bits() > 2*enoughBits*b.count {
		built = built.halved()
	}
	b.built.byGroup = append(b.built.byGroup, Filters{keys: int64(b.count), stripe: built})
	b.large, b.count = nil, 0
}

// EndStripe returns the filters of the row groups since Start.
func (b *PieceBuilder) EndStripe() Filters { return b.built }

// halved returns one filter with half the pages. Two neighbours become one, as a key's choice of a page allows.
func (m bitmap) halved() bitmap {
	half := newBitmap(shape{m.pages / 2, m.rows, m.hashes}, 1)
	for page := range m.pages {
		target := half.data[half.pageAt(page/2):]
		for i, set := range m.data[m.pageAt(page):][:m.pageSize()] {
			target[i] |= set
		}
	}
	return half
}
