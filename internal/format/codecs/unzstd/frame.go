// Package unzstd decodes Zstandard (RFC 8878) from one buffer into another.
//
// Most of the time of a lookup or a scan goes here. Unlike a general library, it can stop after the bytes that
// a lookup needs, and it decodes literals in eight lanes where the format has four streams.
package unzstd

import (
	"encoding/binary"
	"errors"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/zstd"
)

const maxBlock = 128 << 10

var (
	errCut      = errors.New("it ends too early")
	errTooLarge = errors.New("it expands past its size")
)

// Decoder holds tables and buffers. It is for one goroutine, and its zero value is ready.
type Decoder struct {
	sequences sequences
	literals  literals
}

// output is what one frame has given so far.
type output struct {
	data []byte // all the room that there is
	size int
	// The bytes before from are not needed, and decoding may stop at wanted.
	from, wanted int
	// skipped is how many of the first bytes have been left out.
	skipped int
}

func (o *output) isEnough() bool { return o.size >= o.wanted }

func (o *output) extend(n int) ([]byte, error) {
	if n > len(o.data)-o.size {
		return nil, errTooLarge
	}
	o.size += n
	return o.data[o.size-n : o.size], nil
}

// Decode expands src into dst, and returns the range of dst that it has filled. That may leave out bytes before
// from, and from to on. The rest of dst is overwritten at will.
func (d *Decoder) Decode(dst, src []byte, from, to int) (start, end int, err error) {
	for len(src) > 0 && end < to {
		out := output{data: dst[end:], from: from - end, wanted: to - end}
		if src, err = d.decodeFrame(&out, src); err != nil {
			return 0, 0, err
		}
		if out.skipped > 0 {
			start = end + out.skipped
		}
		end += out.size
	}
	return start, end, nil
}

func (d *Decoder) decodeFrame(out *output, src []byte) (rest []byte, err error) {
	var header zstd.Header
	if src, err = header.DecodeAndStrip(src); err != nil {
		return nil, err
	}
	switch {
	case header.Skippable && uint64(header.SkippableSize) > uint64(len(src)):
		return nil, errCut
	case header.Skippable:
		return src[header.SkippableSize:], nil
	case header.DictionaryID != 0:
		return nil, errors.New("it needs a dictionary")
	case header.HasCheckSum:
		out.from, out.wanted = 0, len(out.data)+1 // Only the whole can be checked.
	}
	d.sequences.reset()
	d.literals.code.longest = 0
	for isLast := false; !isLast; {
		if src, isLast, err = d.decodeBlock(out, src); err != nil || out.isEnough() {
			return nil, err
		}
	}
	if header.HasFCS && header.FrameContentSize != uint64(out.size) {
		return nil, errors.New("it has another size than it states")
	}
	if header.HasCheckSum {
		return cutChecksum(src, out.data[:out.size])
	}
	return src, nil
}

func cutChecksum(src, content []byte) (rest []byte, _ error) {
	if len(src) < 4 {
		return nil, errCut
	}
	if binary.LittleEndian.Uint32(src) != uint32(xxhash.Sum64(content)) {
		return nil, errors.New("it fails its checksum")
	}
	return src[4:], nil
}

// The kinds of a block, of its literals and of its tables have the same numbers.
const (
	kindPlain = iota // for a table, the predefined one
	kindRepeated
	kindCompressed
	kindAsBefore // with the table of an earlier block
)

func (d *Decoder) decodeBlock(out *output, src []byte) (rest []byte, isLast bool, err error) {
	if len(src) < 3 {
		return nil, false, errCut
	}
	header := int(littleEndian(src[:3]))
	kind, size := header>>1&3, header>>3
	stored := size
	if kind == kindRepeated {
		stored = 1
	}
	switch {
	case kind == kindAsBefore || size > maxBlock:
		return nil, false, errors.New("a block has a wrong header")
	case stored > len(src)-3:
		return nil, false, errCut
	}
	block, rest := src[3:3+stored], src[3+stored:]
	isLast = header&1 == 1
	if kind == kindCompressed {
		return rest, isLast, d.decodeCompressed(out, block, isLast)
	}
	room, err := out.extend(size)
	fillFrom(room, block)
	return rest, isLast, err
}

// fillFrom repeats a pattern.
func fillFrom(dst, pattern []byte) {
	for filled := copy(dst, pattern); filled < len(dst); {
		filled += copy(dst[filled:], dst[:filled])
	}
}

func (d *Decoder) decodeCompressed(out *output, block []byte, isLast bool) error {
	s, l := &d.sequences, &d.literals
	block, err := l.open(block)
	if err != nil {
		return err
	}
	if err := s.open(block); err != nil {
		return err
	}
	if s.left == 0 {
		return l.decodeInto(out, isLast)
	}
	start := out.size
	if err := l.decode(l.buffer[:l.size], s.guessLiterals(l.size, out)); err != nil {
		return err
	}
	if err := s.execute(out, l); err != nil {
		return err
	}
	if out.size-start > maxBlock {
		return errTooLarge
	}
	return nil
}
