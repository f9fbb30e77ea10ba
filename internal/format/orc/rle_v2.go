package orc

import (
	"encoding/binary"

	"google.golang.org/protobuf/encoding/protowire"
)

// The modes of version 2, in the top two bits of a run's header.
const (
	modeShortRepeat = iota
	modeDirect
	modePatchedBase
	modeDelta
)

// bitWidths maps the five-bit code of a width to the width.
var bitWidths = [32]int{
	1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24,
	26, 28, 30, 32, 40, 48, 56, 64,
}

func packedSize(count, width int) int { return (count*width + 7) / 8 }

func (d *intDecoder) runLength(header byte) int { return int(header&1)<<8 | int(d.in.byte()) + 1 }

func (d *intDecoder) bigEndian(size int) (value uint64) {
	for _, b := range d.in.take(size) {
		value = value<<8 | uint64(b)
	}
	return value
}

func (d *intDecoder) unpack(dst []int64, width int, zigzag bool) {
	unpack(dst, d.in.take(packedSize(len(dst), width)), width, zigzag)
}

func (d *intDecoder) decodeRunV2(header byte, dst []int64) int {
	if header>>6 == modeShortRepeat {
		count := int(header&7) + 3
		fillSequence(dst[:count], d.value(d.bigEndian(int(header>>3&7)+1)), 0)
		return count
	}
	dst = dst[:d.runLength(header)]
	switch widthCode := header >> 1 & 31; header >> 6 {
	case modeDirect:
		d.unpack(dst, bitWidths[widthCode], d.signed)
	case modePatchedBase:
		d.decodePatched(dst, bitWidths[widthCode])
	default:
		d.decodeDelta(dst, widthCode)
	}
	return len(dst)
}

func (d *intDecoder) decodeDelta(dst []int64, widthCode byte) {
	first := d.value(d.in.uvarint())
	delta := protowire.DecodeZigZag(d.in.uvarint())
	if widthCode == 0 {
		fillSequence(dst, first, delta)
		return
	}
	if len(dst) < 2 {
		d.in.fail(corrupt("a run of varying deltas has one value"))
		return
	}
	dst[0], dst[1] = first, first+delta
	d.unpack(dst[2:], bitWidths[widthCode], false)
	sign := delta>>63 | 1
	for i := 2; i < len(dst); i++ {
		dst[i] = dst[i-1] + sign*dst[i]
	}
}

func (d *intDecoder) decodePatched(dst []int64, width int) {
	third, fourth := d.in.byte(), d.in.byte()
	baseSize, patchWidth := int(third>>5)+1, bitWidths[third&31]
	gapWidth, patchCount := int(fourth>>5)+1, int(fourth&31)
	if patchWidth+gapWidth > 64 {
		d.in.fail(corrupt("a patch is wider than 64 bits"))
		return
	}
	// The base is a sign and a magnitude, not zigzag.
	stored, signBit := d.bigEndian(baseSize), uint64(1)<<(8*baseSize-1)
	base := int64(stored &^ signBit)
	if stored&signBit != 0 {
		base = -base
	}
	d.unpack(dst, width, false)

	// An entry is padded to the next width that has a code.
	code := 0
	for bitWidths[code] < patchWidth+gapWidth {
		code++
	}
	var patches [31]int64
	d.unpack(patches[:patchCount], bitWidths[code], false)
	at := uint64(0)
	for _, entry := range patches[:patchCount] {
		at += uint64(entry) >> patchWidth
		if at >= uint64(len(dst)) {
			d.in.fail(corrupt("a patch lies outside its run"))
			return
		}
		// Widths are rounded up, so together they may pass 64; the bits shifted out are zeros.
		dst[at] |= entry & (1<<patchWidth - 1) << width
	}
	for i := range dst {
		dst[i] += base
	}
}

// decodeSimpleRuns is decodeRun for as long as the runs are repeats or direct, and far from the ends of dst
// and of the chunk. Writing past a run's end spares it the branches on its length. It returns the number of values.
func (d *intDecoder) decodeSimpleRuns(dst []int64) (filled int) {
	const longestRepeat, spareValues, spareBytes = 10, 10, 96
	data, at := d.in.data, d.in.at
	for d.v2 && len(dst)-filled >= longestRepeat && len(data)-at >= spareBytes {
		header, room := data[at], dst[filled:]
		if header>>6 == modeShortRepeat {
			size := int(header>>3&7) + 1
			v := d.value(binary.BigEndian.Uint64(data[at+1:]) >> ((64 - 8*size) & 63))
			r := (*[longestRepeat]int64)(room)
			r[0], r[1], r[2], r[3], r[4] = v, v, v, v, v
			r[5], r[6], r[7], r[8], r[9] = v, v, v, v, v
			at, filled = at+1+size, filled+int(header&7)+3
			continue
		}
		count, width := int(header&1)<<8|int(data[at+1])+1, bitWidths[header>>1&31]
		end := at + 2 + packedSize(count, width)
		if header>>6 != modeDirect || len(room)-count < spareValues || len(data)-end < spareBytes {
			break
		}
		unpack(room[:(count+7)&^7], data[at+2:], width, d.signed)
		at, filled = end, filled+count
	}
	d.in.at = at
	return filled
}
