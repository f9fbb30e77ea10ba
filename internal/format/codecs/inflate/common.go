package inflate

import "encoding/binary"

const (
	// copySize is how many bytes of a match are copied at a time, at most.
	copySize = 32
	// outputMargin is more than one turn of decodeCommon can write, and inputMargin more than it can load.
	outputMargin = 4 + longestMatch + copySize
	inputMargin  = 24
)

// decodeCommonPortable goes on while the output is below end. It stops near the end of the input, and before
// whatever is no plain literal or match: a long code, the end of a block, or damage.
func decodeCommonPortable(d *Decoder, end int) {
	src, dst, position, size := d.src, d.dst, d.position, d.size
	for size < end && position>>3 < len(src)-inputMargin {
		word := binary.LittleEndian.Uint64(src[position>>3:]) >> (position & 7)
		first := d.symbols.table[word&d.symbols.mask%(1<<tableBits)]
		if first&isLiteral != 0 {
			for n := 0; n < 4 && first&isLiteral != 0; n++ {
				dst[size] = byte(first >> 16)
				size++
				position += int(first.bits())
				word >>= first.bits()
				first = d.symbols.table[word&d.symbols.mask%(1<<tableBits)]
			}
			continue
		}
		length := first.value(word)
		word >>= first.bits()
		second := d.distances.table[word&d.distances.mask%(1<<tableBits)]
		distance := second.value(word)
		if first&second&isMatch == 0 || distance > size {
			break
		}
		position += int(first.bits() + second.bits())
		if length <= min(distance, 16) {
			*(*[16]byte)(dst[size:]) = [16]byte(dst[size-distance:])
			size += length
			continue
		}
		// A match that is longer than its distance repeats itself. Each copy doubles what there is to copy from.
		for from, to := size-distance, size+length; size < to; {
			size += copy(dst[size:to], dst[from:size])
		}
	}
	d.position, d.size = position, size
}
