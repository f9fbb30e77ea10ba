package orc

import (
	"encoding/binary"
	"math/bits"

	"github.com/minisql/minisql/internal/data/types"
)

const (
	// continuationBits are the bits of eight varint bytes that say that another byte follows.
	continuationBits = 0x8080808080808080
	// varintWindow is how many bytes are searched at once for the ends of varints, so that no value waits for the one before it.
	varintWindow = 64
)

// decodeVarintsPortable reads zigzag varints until dst is full, one has more than eight bytes, or src is nearly at its end.
// It returns how many it has read, and their size.
func decodeVarintsPortable(dst []types.Int128, src []byte) (count, size int) {
	for len(src)-size >= varintWindow+8 {
		window, start := (*[varintWindow + 8]byte)(src[size:]), 0
		var ends uint64
		for at := 0; at < varintWindow; at += 8 {
			const gather = 0x0002040810204081 // moves the top bit of each byte into the top byte
			ends |= ^binary.LittleEndian.Uint64(window[at:]) & continuationBits * gather >> 56 << at
		}
		for ; ends != 0; ends &= ends - 1 {
			end := bits.TrailingZeros64(ends) + 1
			if end-start > 8 || count == len(dst) {
				return count, size + start
			}
			word := binary.LittleEndian.Uint64(window[start:]) & (^uint64(continuationBits) >> ((64 - 8*(end-start)) & 63))
			word = word&0x007f007f007f007f | word&0x7f007f007f007f00>>1
			word = word&0x00003fff00003fff | word&0x3fff00003fff0000>>2
			word = word&0x000000000fffffff | word&0x0fffffff00000000>>4
			dst[count] = types.Wide(int64(word>>1 ^ -(word & 1)))
			count, start = count+1, end
		}
		if start == 0 {
			break
		}
		size += start
	}
	return count, size
}
