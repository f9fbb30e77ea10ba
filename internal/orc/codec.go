package orc

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/anchore/go-lzo"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/minisql/minisql/internal/vector"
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
	zstd  *zstd.Decoder
	flate io.ReadCloser
	input bytes.Reader

	stored, scratch []byte
}

var decompressors = sync.Pool{New: func() any { return new(decompressor) }}

// copySlack lets the codecs' assembly copy in wide steps past the end of the output.
const copySlack = 64

// expand decompresses a chunk, reusing dst.
func (d *decompressor) expand(c compression, dst, chunk []byte) ([]byte, error) {
	var err error
	if size, known := c.expandedSize(chunk); known {
		dst, err = d.decode(c.codec, vector.Resize(dst[:0], size+copySlack), chunk)
		if err == nil && len(dst) != size {
			err = errors.New("it has another size than it states")
		}
	} else {
		// The copy keeps each of a wide table's streams from holding a whole block for a few bytes.
		d.scratch = vector.Resize(d.scratch[:0], c.blockSize+copySlack)
		var expanded []byte
		if expanded, err = d.decode(c.codec, d.scratch, chunk); len(expanded) > c.blockSize {
			err = errors.New("it expands past the block size")
		}
		dst = append(dst[:0], expanded...)
	}
	if err != nil {
		return nil, corrupt("a %s chunk cannot be decompressed: %v", codecNames[c.codec], err)
	}
	return dst, nil
}

// decode fills the start of dst, and never needs more room than that.
func (d *decompressor) decode(c codec, dst, chunk []byte) ([]byte, error) {
	var n int
	var err error
	switch c {
	case codecZstd:
		if d.zstd == nil {
			d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true),
				zstd.WithDecoderLowmem(false))
			if err != nil {
				return nil, err
			}
		}
		return d.zstd.DecodeAll(chunk, dst[:0])
	case codecSnappy:
		if size, err := s2.DecodedLen(chunk); err != nil || size > len(dst) {
			return nil, s2.ErrCorrupt
		}
		return s2.Decode(dst, chunk)
	case codecLZ4:
		n, err = lz4.UncompressBlock(chunk, dst)
	case codecLZO:
		n, err = lzo.Decompress(chunk, dst)
	default:
		n, err = d.inflate(dst, chunk)
	}
	if err != nil {
		return nil, err
	}
	return dst[:n], nil
}

func (d *decompressor) inflate(dst, chunk []byte) (int, error) {
	d.input.Reset(chunk)
	if d.flate == nil {
		d.flate = flate.NewReader(&d.input)
	} else if err := d.flate.(flate.Resetter).Reset(&d.input, nil); err != nil {
		return 0, err
	}
	// io.ReadFull would report a short output and a cut input with the same error.
	for filled := 0; filled < len(dst); {
		n, err := d.flate.Read(dst[filled:])
		if filled += n; errors.Is(err, io.EOF) {
			return filled, nil
		} else if err != nil {
			return 0, err
		}
	}
	return len(dst), nil
}
