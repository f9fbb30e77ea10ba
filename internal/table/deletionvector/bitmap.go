package deletionvector

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/RoaringBitmap/roaring/v2"
)

// The numbers with which a bitmap begins.
const (
	// portableMagic is little-endian. A count of 64 bits follows, and then each bucket after its key.
	portableMagic = 1681511377
	// nativeMagic is big-endian, and is what the first releases of Delta wrote. A count of 32 bits follows,
	// and then the buckets from key 0 on, each after its length.
	nativeMagic = 1681511376
)

// bitmap is a set of positions, in buckets whose keys ascend.
type bitmap []bucket

// bucket has the positions whose upper 32 bits are those of first.
type bucket struct {
	first int64
	*roaring.Bitmap
}

func decode(data []byte) (bitmap, error) {
	var count uint64
	var isNative bool
	switch {
	case len(data) >= 12 && binary.LittleEndian.Uint32(data) == portableMagic:
		count, data = binary.LittleEndian.Uint64(data[4:]), data[12:]
	case len(data) >= 8 && binary.BigEndian.Uint32(data) == nativeMagic:
		count, data, isNative = uint64(binary.BigEndian.Uint32(data[4:])), data[8:], true
	default:
		return nil, damaged("it does not begin as one")
	}
	decoded := bitmap{}
	rest := bytes.NewReader(data)
	for i := range count {
		var key uint32
		if err := binary.Read(rest, binary.LittleEndian, &key); err != nil {
			return nil, damaged("it is cut short")
		}
		if isNative {
			key = uint32(i)
		}
		next := bucket{first: int64(key) << 32, Bitmap: roaring.New()}
		if key > math.MaxInt32 || i > 0 && next.first <= decoded[i-1].first {
			return nil, damaged("its keys do not ascend")
		}
		if err := next.readFrom(rest); err != nil {
			return nil, damaged("%v", err)
		}
		decoded = append(decoded, next)
	}
	return decoded, nil
}

func (b bucket) readFrom(rest *bytes.Reader) error {
	if _, err := b.ReadFrom(rest); err != nil {
		return err
	}
	return b.Validate()
}

// countAndLast gives -1 as the last of no positions.
func (b bitmap) countAndLast() (count, last int64) {
	last = -1
	for _, part := range b {
		if !part.IsEmpty() {
			count += int64(part.GetCardinality())
			last = part.first + int64(part.Maximum())
		}
	}
	return count, last
}

// between returns the positions from one to just before another, ascending.
func (b bitmap) between(from, to int64) (positions []int64) {
	for _, part := range b {
		if part.first >= to || from-part.first > math.MaxUint32 {
			continue
		}
		values := part.Iterator()
		values.AdvanceIfNeeded(uint32(max(from-part.first, 0)))
		for values.HasNext() && part.first+int64(values.PeekNext()) < to {
			positions = append(positions, part.first+int64(values.Next()))
		}
	}
	return positions
}
