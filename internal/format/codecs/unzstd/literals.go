package unzstd

import (
	"encoding/binary"
	"errors"
)

// copySize is how many bytes the assembly copies at a time, and so how far it can pass the end of what it copies.
const copySize = 32

// literals are those of one block. They are decoded a stream at a time, and no further than needed.
type literals struct {
	size, decoded int
	src           []byte   // the plain bytes, or the section that holds streams
	streams       []stream // those that are not decoded yet
	allStreams    [4]stream

	code   huffmanCode
	lanes  lanes
	buffer [maxBlock + copySize]byte
}

// stream is a range of bits in the section, which holds size symbols.
type stream struct{ start, end, size int }

var errLiterals = errors.New("its literals are damaged")

// open returns what follows the literals in a block.
func (l *literals) open(block []byte) (rest []byte, _ error) {
	if len(block) == 0 {
		return nil, errCut
	}
	kind, form := int(block[0]&3), block[0]>>2&3
	headerSize, stored := l.readHeader(block, kind, form)
	switch {
	case headerSize+stored > len(block):
		return nil, errCut
	case l.size > maxBlock:
		return nil, errLiterals
	}
	section, rest := block[:headerSize+stored], block[headerSize+stored:]
	l.decoded, l.streams, l.src = 0, nil, section[headerSize:]
	if kind < kindCompressed {
		return rest, nil
	}
	return rest, l.findStreams(kind == kindCompressed, form > 0)
}

func (l *literals) readHeader(block []byte, kind int, form byte) (headerSize, stored int) {
	header := int(littleEndian(block[:min(len(block), 5)]))
	if kind >= kindCompressed {
		headerSize = [...]int{3, 3, 4, 5}[form]
		width := 4*headerSize - 2
		l.size = header >> 4 & (1<<width - 1)
		return headerSize, header >> (4 + width) & (1<<width - 1)
	}
	headerSize = [...]int{1, 2, 1, 3}[form]
	l.size = header & (1<<(8*headerSize) - 1) >> (3 + form&1)
	if kind == kindRepeated {
		return headerSize, 1
	}
	return headerSize, l.size
}

func (l *literals) findStreams(hasCode, hasFour bool) (err error) {
	rest := l.src
	if hasCode {
		if rest, err = l.code.read(rest); err != nil {
			return err
		}
	}
	const jumpTable = 6
	if l.code.longest == 0 || hasFour && (len(rest) < jumpTable || l.size < jumpTable) {
		return errLiterals
	}
	from, size, left := len(l.src)-len(rest), (l.size+3)/4, l.size
	l.streams = l.allStreams[:0]
	if hasFour {
		from += jumpTable
		for i := range 3 {
			to := from + int(binary.LittleEndian.Uint16(rest[2*i:]))
			if err := l.addStream(from, to, size); err != nil {
				return err
			}
			from, left = to, left-size
		}
	}
	return l.addStream(from, len(l.src), left)
}

func (l *literals) addStream(from, to, size int) error {
	if to > len(l.src) {
		return errLiterals
	}
	start, err := startOf(l.src[from:to])
	l.streams = append(l.streams, stream{8*from + start, 8 * from, size})
	return err
}

// decode fills dst, which has the size of all literals, at least up to wanted.
func (l *literals) decode(dst []byte, wanted int) error {
	if l.streams == nil {
		fillFrom(dst, l.src)
		l.decoded = l.size
		return nil
	}
	from, count := l.decoded, 0
	for ; count < len(l.streams) && (l.decoded < wanted || count == 0 || l.decoded == l.size); count++ {
		l.decoded += l.streams[count].size
	}
	streams := l.streams[:count]
	l.streams = l.streams[count:]
	return l.lanes.decode(dst[from:l.decoded], l.src, &l.code, streams)
}

// decodeInto serves a block that has nothing but literals. In a frame's last, no later match can need the ones that it skips.
func (l *literals) decodeInto(out *output, isLast bool) error {
	start := out.size
	room, err := out.extend(l.size)
	if err != nil {
		return err
	}
	for isLast && len(l.streams) > 1 && start+l.decoded+l.streams[0].size <= out.from {
		l.decoded += l.streams[0].size
		l.streams = l.streams[1:]
		out.skipped = start + l.decoded
	}
	err = l.decode(room, out.wanted-start)
	out.size = start + l.decoded
	return err
}
