// Package codecs decompresses into a buffer of a given size, so that no file can ask for more.
package codecs

import (
	"bytes"
	"errors"
	"io"

	"github.com/anchore/go-lzo"
	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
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

// Decoder keeps the state of the libraries from one call to the next. It is for one goroutine.
type Decoder struct {
	zstd   *zstd.Decoder
	flate  io.ReadCloser
	gzip   gzip.Reader
	brotli *brotli.Reader
	input  bytes.Reader
}

// Decode returns the start of dst, filled with what src expands to. If that is longer, it fails or fills all of dst.
func (d *Decoder) Decode(kind Kind, dst, src []byte) ([]byte, error) {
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
	case kind == Brotli && d.brotli == nil:
		d.brotli = brotli.NewReader(&d.input)
		return d.brotli, nil
	case kind == Brotli:
		return d.brotli, d.brotli.Reset(&d.input)
	case d.flate == nil:
		d.flate = flate.NewReader(&d.input)
		return d.flate, nil
	default:
		return d.flate, d.flate.(flate.Resetter).Reset(&d.input, nil)
	}
}
