// Package codecs decompresses into a buffer of a given size, so that no file can ask for more.
package codecs

import (
	"bytes"
	"errors"
	"io"
	"math"

	"github.com/anchore/go-lzo"
	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/minisql/minisql/internal/format/codecs/inflate"
	"github.com/minisql/minisql/internal/format/codecs/unzstd"
)

// Kind is a compression format. LZ4 and LZO are bare blocks.
type Kind uint8

// The kinds.
const (
	Deflate Kind = iota
	Gzip
	Snappy
	LZO
	LZ4
	Zstd
	Brotli
)

// Slack is the room after a result with which the decoders copy fastest.
const Slack = 64

// Decoder keeps tables and buffers from one call to the next. It is for one goroutine.
type Decoder struct {
	unzstd  *unzstd.Decoder
	inflate *inflate.Decoder
	zstd    *zstd.Decoder
	gzip    gzip.Reader
	brotli  *brotli.Reader
	input   bytes.Reader
}

// End, as the end of a part, is past that of any result.
const End = math.MaxInt

// Decode returns the start of dst, filled with what src expands to. If that is longer, it fails or fills all of dst.
func (d *Decoder) Decode(kind Kind, dst, src []byte) ([]byte, error) {
	data, _, err := d.DecodePart(kind, dst, src, 0, End)
	return data, err
}

// DecodePart is Decode for a caller that needs only the bytes from from to to-1. Those of data before start
// are arbitrary. If data reaches to, it may lack the rest.
func (d *Decoder) DecodePart(kind Kind, dst, src []byte, from, to int) (data []byte, start int, err error) {
	var end int
	switch {
	case kind == Zstd && unzstd.HasAssembly:
		if d.unzstd == nil {
			d.unzstd = new(unzstd.Decoder)
		}
		start, end, err = d.unzstd.Decode(dst, src, from, to)
	case kind == Deflate:
		if d.inflate == nil {
			d.inflate = new(inflate.Decoder)
		}
		end, err = d.inflate.Decode(dst, src, to)
	default:
		data, err = d.decodeByLibrary(kind, dst, src)
		return data, 0, err
	}
	return dst[:end], start, err
}

func (d *Decoder) decodeByLibrary(kind Kind, dst, src []byte) ([]byte, error) {
	var n int
	var err error
	switch kind {
	case Zstd:
		return d.decodeZstd(dst, src)
	case Snappy:
		if size, err := s2.DecodedLen(src); err != nil || size > len(dst) {
			return nil, s2.ErrCorrupt
		}
		return s2.Decode(dst, src)
	case LZ4:
		n, err = lz4.UncompressBlock(src, dst)
	case LZO:
		n, err = lzo.Decompress(src, dst)
	default:
		n, err = d.decodeStream(kind, dst, src)
	}
	if err != nil {
		return nil, err
	}
	return dst[:n], nil
}

func (d *Decoder) decodeZstd(dst, src []byte) (_ []byte, err error) {
	if d.zstd == nil {
		d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderLowmem(false))
		if err != nil {
			return nil, err
		}
	}
	return d.zstd.DecodeAll(src, dst[:0])
}

func (d *Decoder) decodeStream(kind Kind, dst, src []byte) (int, error) {
	d.input.Reset(src)
	stream, err := d.open(kind)
	filled := 0
	for err == nil && filled < len(dst) {
		var n int
		n, err = stream.Read(dst[filled:])
		filled += n
	}
	if errors.Is(err, io.EOF) {
		return filled, nil
	}
	return filled, err
}

func (d *Decoder) open(kind Kind) (io.Reader, error) {
	switch {
	case kind == Gzip:
		return &d.gzip, d.gzip.Reset(&d.input)
	case d.brotli == nil:
		d.brotli = brotli.NewReader(&d.input)
		return d.brotli, nil
	default:
		return d.brotli, d.brotli.Reset(&d.input)
	}
}
