package parquet

import (
	"encoding/binary"
	"math"

	"github.com/parquet-go/bitpack"
)

// runs decodes the hybrid of run-length encoding and bit-packing, in which levels and codes are stored.
type runs struct {
	data  []byte // has codecs.Slack after it, into which bitpack reads
	width uint   // in bits, at most 32

	repeats int // what is left of a repeated value
	value   int32
	packed  int     // the values of a bit-packed run that are still at the start of data
	ready   []int32 // the unread part of buffer
	buffer  [512]int32
}

var errShortPage = corrupt("a page ends before its values do")

func (r *runs) reset(data []byte, width uint) {
	r.data, r.width = data, width
	r.repeats, r.packed, r.ready = 0, 0, nil
}

func (r *runs) read(dst []int32) error {
	for len(dst) > 0 {
		n := 0
		switch {
		case r.repeats > 0:
			n = min(r.repeats, len(dst))
			for i := range dst[:n] {
				dst[i] = r.value
			}
			r.repeats -= n
		case len(r.ready) > 0:
			n = copy(dst, r.ready)
			r.ready = r.ready[n:]
		case r.packed > 0 && r.packed <= len(dst):
			n = len(r.unpack(dst))
		case r.packed > 0:
			r.ready = r.unpack(r.buffer[:])
		default:
			if err := r.nextRun(); err != nil {
				return err
			}
		}
		dst = dst[n:]
	}
	return nil
}

// unpack fills the start of dst, which has room for the run's rest or for a multiple of eight values.
func (r *runs) unpack(dst []int32) []int32 {
	dst = dst[:min(len(dst), r.packed)]
	bitpack.Unpack(dst, r.data, r.width)
	r.packed -= len(dst)
	r.data = r.data[min(len(r.data), bitpack.ByteCount(uint(len(dst))*r.width)):]
	return dst
}

func (r *runs) nextRun() error {
	header, size := binary.Uvarint(r.data)
	if size <= 0 || header>>1 > math.MaxInt32 {
		return errShortPage
	}
	r.data = r.data[size:]
	count := int(header >> 1)
	switch valueSize := bitpack.ByteCount(r.width); {
	case header&1 == 1 && r.width == 0:
		r.repeats, r.value = 8*count, 0
	case header&1 == 1:
		// Some writers leave out the padding of the last group.
		r.packed = min(8*count, 8*len(r.data)/int(r.width))
	case valueSize > len(r.data):
		return errShortPage
	default:
		var value [4]byte
		copy(value[:], r.data[:valueSize])
		r.repeats, r.value = count, int32(littleEndian.Uint32(value[:]))
		r.data = r.data[valueSize:]
	}
	return nil
}

// skip passes n values, and returns how many of them are the given one.
func (r *runs) skip(n int, counted int32) (found int, err error) {
	for n > 0 && err == nil {
		switch {
		case r.repeats > 0:
			passed := min(r.repeats, n)
			if r.value == counted {
				found += passed
			}
			r.repeats -= passed
			n -= passed
		case len(r.ready) > 0:
			passed := min(len(r.ready), n)
			found += countOf(r.ready[:passed], counted)
			r.ready = r.ready[passed:]
			n -= passed
		case r.packed > 0:
			r.ready = r.unpack(r.buffer[:])
		default:
			err = r.nextRun()
		}
	}
	return found, err
}

// skipIfAll passes the next n values if one run shows them all to be the given one.
func (r *runs) skipIfAll(n int, value int32) bool {
	if r.repeats+r.packed+len(r.ready) == 0 && r.nextRun() != nil {
		r.data = nil // so that the next read fails too
	}
	if r.repeats < n || r.value != value {
		return false
	}
	r.repeats -= n
	return true
}

func countOf(values []int32, wanted int32) (count int) {
	for _, value := range values {
		if value == wanted {
			count++
		}
	}
	return count
}
