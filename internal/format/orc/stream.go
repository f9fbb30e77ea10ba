package orc

import (
	"bytes"
	"encoding/binary"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

// memory is a format.File of bytes that are already read.
type memory []byte

func (m memory) ReadAt(p []byte, offset int64) error {
	copy(p, m[offset:])
	return nil
}

const (
	chunkHeader = 3
	plainChunk  = 64 << 10 // how much of an uncompressed stream is read at a time
	leastRead   = 4 << 10
)

// stream gives the decompressed bytes of one ORC stream. It reads and decompresses a chunk only
// when a byte of it is asked for.
//
// The first failure stays in err, and reads give zeros from then on. So decoders check once a run.
type stream struct {
	source format.File
	compression
	extent storage.Range
	err    error

	expansion       // of the current chunk
	at        int   // the next byte of data
	dataStart int64 // where the current chunk starts in the stream
	next      int64 // where the next one does

	expected expectation

	window      []byte // stored bytes, from windowStart in the stream
	windowStart int64
	expanded    []byte
	joined      []byte
}

func (s *stream) reset(source format.File, c compression, extent storage.Range) {
	*s = stream{
		source: source, compression: c, extent: extent,
		window: s.window[:0], expanded: s.expanded, joined: s.joined,
	}
}

func (s *stream) fail(err error) {
	if s.err == nil {
		s.err = err
	}
	s.dropChunk()
}

func (s *stream) dropChunk() { s.expansion, s.at = expansion{}, 0 }

// stored returns n stored bytes. It reads a little more, so that the next chunk's header comes along.
func (s *stream) stored(offset int64, n int) []byte {
	if offset+int64(n) > s.extent.Length {
		s.fail(corrupt("a stream ends too early"))
		return nil
	}
	if at := offset - s.windowStart; at >= 0 && at+int64(n) <= int64(len(s.window)) {
		return s.window[at:][:n]
	}
	size := min(int64(max(n+chunkHeader+chunkPrefix, leastRead)), s.extent.Length-offset)
	s.window, s.windowStart = vector.Resize(s.window[:0], int(size)), offset
	if err := s.source.ReadAt(s.window, s.extent.Offset+offset); err != nil {
		s.fail(err)
		return nil
	}
	return s.window[:n]
}

// header returns the stored size of the next chunk, and whether it is stored uncompressed.
func (s *stream) header() (size int, original bool) {
	raw := s.stored(s.next, chunkHeader)
	if raw == nil {
		return 0, true
	}
	word := int(raw[0]) | int(raw[1])<<8 | int(raw[2])<<16
	return word >> 1, word&1 == 1
}

// load moves to the next chunk that has any bytes, and reports whether it could.
func (s *stream) load() bool {
	if s.isCut {
		s.skipFurther(0)
	}
	for s.at == len(s.data) && s.err == nil {
		s.loadChunk(0)
	}
	return s.err == nil
}

// loadChunk may leave out the bytes before from.
func (s *stream) loadChunk(from int) {
	s.dropChunk()
	s.dataStart = s.next
	size, original := int(max(1, min(plainChunk, s.extent.Length-s.next))), true
	if s.codec != codecNone {
		size, original = s.header()
		s.next += chunkHeader
	}
	if s.err != nil {
		return
	}
	if original {
		s.data = s.stored(s.next, size)
		s.next += int64(size)
	} else {
		s.expandChunk(size, from)
	}
}

// expandChunk reads a large chunk into a buffer that all streams share, and keeps only the bytes after it.
// In a short process, touching a fresh buffer for each stream would cost as much as decompressing.
func (s *stream) expandChunk(size, from int) {
	d := decompressors.Get().(*decompressor)
	defer decompressors.Put(d)
	own, shared := s.window, size > leastRead
	if shared {
		s.window = d.stored[:0]
	}
	chunk := s.stored(s.next, size)
	s.next += int64(size)
	if s.err == nil {
		var err error
		if s.expansion, err = d.expand(s.compression, s.expanded, chunk, from, s.expected.endIn(s.dataStart, from)); err != nil {
			s.fail(err)
		}
		s.expanded = s.data
	}
	if shared {
		after := s.window[min(size, len(s.window)):]
		d.stored, s.window, s.windowStart = s.window, append(own[:0], after...), s.next
	}
}

func (s *stream) byte() byte {
	if s.at == len(s.data) && !s.load() {
		return 0
	}
	s.at++
	return s.data[s.at-1]
}

// take returns the next n bytes, valid until the next call. n is small: at most a run.
func (s *stream) take(n int) []byte {
	if n <= len(s.data)-s.at {
		s.at += n
		return s.data[s.at-n : s.at]
	}
	s.joined = vector.Resize(s.appendTo(s.joined[:0], n), n)
	if s.err != nil {
		clear(s.joined)
	}
	return s.joined
}

// appendTo appends the next n bytes, or fewer if it fails.
func (s *stream) appendTo(dst []byte, n int) []byte {
	for n > 0 && (s.at < len(s.data) || s.load()) {
		step := min(n, len(s.data)-s.at)
		dst = append(dst, s.data[s.at:s.at+step]...)
		s.at, n = s.at+step, n-step
	}
	return dst
}

// readAll returns the whole stream, which holds metadata.
func (s *stream) readAll() ([]byte, error) {
	// One buffer that grows would leave several times the limit behind as garbage.
	var chunks [][]byte
	for total := 0; s.next < s.extent.Length && s.err == nil; {
		s.loadChunk(0)
		total += len(s.data)
		if total > maxTailSize {
			return nil, errTailTooLarge
		}
		chunks = append(chunks, bytes.Clone(s.data))
	}
	if len(chunks) == 1 {
		return chunks[0], s.err
	}
	return bytes.Join(chunks, nil), s.err
}

var errTailTooLarge = fault.New(fault.ErrLimit, "the file's tail or other metadata is over the limit of %d MiB", maxTailSize>>20)

func (s *stream) uvarint() uint64 {
	if value, n := binary.Uvarint(s.data[s.at:]); n > 0 {
		s.at += n
		return value
	}
	var value uint64
	for shift := 0; shift < 64; shift += 7 {
		b := s.byte()
		if value |= uint64(b&0x7f) << shift; b < 0x80 {
			return value
		}
	}
	s.fail(corrupt("a number is longer than 64 bits"))
	return 0
}
