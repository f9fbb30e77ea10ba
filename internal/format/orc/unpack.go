package orc

import "encoding/binary"

// unpack fills dst with big-endian numbers of the given width in bits, one of bitWidths.
// src holds at least their bytes.
func unpack(dst []int64, src []byte, width int, zigzag bool) {
	done := unpackBulk(dst, src, width, zigzag)
	if done < len(dst) {
		unpackPortable(dst[done:], src[done*width/8:], width, zigzag)
	}
}

// unpackPortable takes each number out of one 64-bit load. That is enough because widths past 32 are whole bytes.
func unpackPortable(dst []int64, src []byte, width int, zigzag bool) {
	var padded [16]byte
	drop := uint(64-width) & 63
	bit := uint(0)
	for i := range dst {
		if int(bit/8)+8 > len(src) {
			copy(padded[:], src[bit/8:])
			src, bit = padded[:], bit%8
		}
		value := binary.BigEndian.Uint64(src[bit/8:]) << (bit % 8) >> drop
		if zigzag {
			value = value>>1 ^ -(value & 1)
		}
		dst[i] = int64(value)
		bit += uint(width)
	}
}
