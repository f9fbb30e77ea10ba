// Package vectortest writes deletion vectors for tests.
package vectortest

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// Bitmap returns the magic number and the portable form of some positions.
func Bitmap(positions ...uint64) []byte {
	set := roaring64.BitmapOf(positions...)
	set.RunOptimize()
	portable, err := set.ToBytes()
	if err != nil {
		panic(err)
	}
	return append([]byte{0xd1, 0xd3, 0x39, 0x64}, portable...)
}

// Framed returns a bitmap as a file has it, between its length and its checksum.
func Framed(bitmap []byte) []byte {
	framed := binary.BigEndian.AppendUint32(nil, uint32(len(bitmap)))
	framed = append(framed, bitmap...)
	return binary.BigEndian.AppendUint32(framed, crc32.ChecksumIEEE(bitmap))
}
