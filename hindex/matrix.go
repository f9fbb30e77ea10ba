package hindex

import (
	"encoding/binary"
	"math"

	"github.com/bits-and-blooms/bloom/v3"

	"github.com/minisql/minisql/internal/base/sysmem"
)

// shape is the size of a Bloom filter. A filter is cut into pages, and a key's bits all lie in one,
// so that on an object store one ranged read answers a probe.
type shape struct {
	pages  int // a power of two
	rows   int // bits in a page; a multiple of 64
	hashes int
}

const (
	leastStripeBits  = 1024 // smaller filters miss their rate
	pageBitsPerHash  = 1024 // enough keys to a page that their uneven spread costs under 5% of the rate
	classesPerOctave = 8
)

// shapeFor sizes a filter. With rounded, sizes are 9% apart, so that many filters share a shape.
func shapeFor(keys int, fpp float64, rounded bool) shape {
	const manyKeys = 1 << 20
	_, hashes := bloom.EstimateParameters(manyKeys, fpp)
	// The usual size assumes that the number of hashes can be a fraction; this is the one for a whole number.
	size := max(1, -float64(hashes)*float64(keys)/math.Log1p(-math.Pow(fpp, 1/float64(hashes))))
	if rounded {
		size = math.Exp2(math.Ceil(math.Log2(max(size, leastStripeBits))*classesPerOctave) / classesPerOctave)
	}
	return shapeOfSize(size, int(hashes))
}

// shapeWithin is a rounded shapeFor that lets the rate of false positives rise rather than take more than some bits.
func shapeWithin(keys int, fpp float64, mostBits int) shape {
	s := shapeFor(keys, fpp, true)
	if s.bits() <= mostBits {
		return s
	}
	best := int(math.Ln2 * float64(mostBits) / float64(max(keys, 1)))
	return shapeOfSize(float64(mostBits), max(1, min(best, s.hashes)))
}

func (s shape) bits() int { return s.pages * s.rows }

func shapeOfSize(size float64, hashes int) shape {
	s := shape{pages: 1, hashes: hashes}
	for size/float64(2*s.pages) >= float64(pageBitsPerHash*s.hashes) {
		s.pages *= 2
	}
	s.rows = 64 * int(math.Ceil(size/float64(s.pages)/64))
	return s
}

// matrix is the place of width filters of one shape, stored transposed: in each page,
// bit row*width+i is that row of filter i. So a probe reads one short run of bits for each hash.
type matrix struct {
	shape
	width          int
	offset, stride int // of the first page, and from one page to the next, in bytes
}

func (m matrix) pageSize() int { return m.rows / 8 * m.width }

func (m matrix) size() int { return m.pages * m.pageSize() }

func (m matrix) pageAt(page int) int { return m.offset + page*m.stride }

// packed returns a matrix whose pages follow each other from offset.
func packed(s shape, width, offset int) matrix {
	m := matrix{shape: s, width: width, offset: offset}
	m.stride = m.pageSize()
	return m
}

// wordSlack is the room after a matrix that lets its last bits be reached with 64-bit loads and stores.
const wordSlack = 8

// bitmap is a matrix in memory. data has wordSlack.
type bitmap struct {
	matrix
	data []byte
}

func newBitmap(s shape, width int) bitmap {
	m := packed(s, width, 0)
	return bitmap{m, sysmem.Zeros[byte](m.size() + wordSlack)}
}

// bitsPerLoad is how many bits one 64-bit load gives at any offset.
const bitsPerLoad = 56

func loadBits(data []byte, at, n int) uint64 {
	return binary.LittleEndian.Uint64(data[at>>3:]) >> (at & 7) & (1<<n - 1)
}
