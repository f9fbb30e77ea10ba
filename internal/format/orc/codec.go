package orc

import (
	"errors"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"

	"github.com/minisql/minisql/internal/format/codecs"
)

type codec uint64

const (
	codecNone codec = iota
	codecZlib
	codecSnappy
	codecLZO
	codecLZ4
	codecZstd
	codecBrotli
)

var codecKinds = [...]codecs.Kind{
	codecZlib: codecs.Deflate, codecSnappy: codecs.Snappy, codecLZO: codecs.LZO, codecLZ4: codecs.LZ4, codecZstd: codecs.Zstd, codecBrotli: codecs.Brotli,
}

var codecNames = [...]string{"NONE", "ZLIB", "SNAPPY", "LZO", "LZ4", "ZSTD", "BROTLI"}

// compression is how a file's streams are compressed.
type compression struct {
	codec     codec
	blockSize int // no chunk expands to more
}

// chunkPrefix is enough of a compressed chunk for expandedSize.
const chunkPrefix = 18

// expandedSize returns the size to which a chunk expands, if the start of the chunk says so.
func (c compression) expandedSize(prefix []byte) (int, bool) {
	switch c.codec {
	case codecSnappy:
		n, err := s2.DecodedLen(prefix)
		return n, err == nil && n <= c.blockSize
	case codecZstd:
		var header zstd.Header
		err := header.Decode(prefix)
		return int(header.FrameContentSize), err == nil && header.HasFCS && header.FrameContentSize <= uint64(c.blockSize)
	default:
		return 0, false
	}
}

// decompressor holds the state that codecs reuse from chunk to chunk.
type decompressor struct {
	codecs.Decoder

	stored, scratch []byte
}

var decompressors = sync.Pool{New: func() any { return new(decompressor) }}

// expansion is a chunk, or a part of it.
type expansion struct {
	data  []byte
	start int  // the bytes before it are missing
	isCut bool // those after data may be missing too
}

// expand decompresses at least the bytes from from to to-1 of a chunk, reusing dst.
func (d *decompressor) expand(c compression, dst, chunk []byte, from, to int) (part expansion, err error) {
	size, known := c.expandedSize(chunk)
	if known {
		part.data, part.start, err = d.DecodePart(codecKinds[c.codec], roomFor(dst, size), chunk, from, to)
	} else {
		// The copy keeps each of a wide table's streams from holding a whole block for a few bytes.
		size = c.blockSize
		d.scratch = roomFor(d.scratch, size)
		part.data, part.start, err = d.DecodePart(codecKinds[c.codec], d.scratch, chunk, from, to)
		part.data = append(dst[:0], part.data...)
	}
	part.isCut = len(part.data) >= to && len(part.data) < size
	switch {
	case err != nil:
	case known && len(part.data) != size && !part.isCut:
		err = errors.New("it has another size than it states")
	case len(part.data) > size:
		err = errors.New("it expands past the block size")
	}
	if err != nil {
		return expansion{}, corrupt("a %s chunk cannot be decompressed: %v", codecNames[c.codec], err)
	}
	return part, nil
}

// roomFor reuses a buffer if it can. Unlike growing one, making one leaves alone the pages that a lookup does not fill.
func roomFor(buffer []byte, size int) []byte {
	size += codecs.Slack
	if cap(buffer) < size {
		return make([]byte, size, size+size/8)
	}
	return buffer[:size]
}
