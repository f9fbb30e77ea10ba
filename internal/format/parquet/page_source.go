package parquet

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"sync"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	spec "github.com/parquet-go/parquet-go/format"

	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format/codecs"
	"github.com/minisql/minisql/internal/storage"
)

// header is what we use of a PageHeader.
type header struct {
	kind     spec.PageType
	stored   storage.Range // of the page's body
	size     int64         // of the body when it is decompressed
	checksum uint32
	checked  bool // whether there is a checksum
	entries  int64
	encoding spec.Encoding // of the values

	// Version 1 compresses its levels with its values, and says how they are encoded.
	repetitionEncoding, definitionEncoding spec.Encoding
	// Version 2 has them uncompressed, and says how long they are.
	repetitionSize, definitionSize int64
	uncompressed                   bool
}

func (h *header) isData() bool { return h.kind == spec.DataPage || h.kind == spec.DataPageV2 }

func (h *header) isCoded() bool {
	return h.encoding == spec.RLEDictionary || h.encoding == plainDictionary
}

// pageSource reads the pages of one chunk.
type pageSource struct {
	stripe *stripe
	chunk  *chunk
	window []byte
}

// firstHeaderGuess is enough for a header, unless it has long statistics.
const firstHeaderGuess = 256

// header reads the header of the page at an offset.
func (s *pageSource) header(offset int64) (header, error) {
	// Before 1.2.9, parquet-mr left the dictionary's header out of a chunk's length.
	const uncounted = 100
	end := min(s.chunk.End()+uncounted, s.stripe.tail.footerStart)
	for guess := int64(firstHeaderGuess); ; guess *= 16 {
		s.window = vector.Resize(s.window, int(min(guess, end-offset)))
		if err := s.stripe.source.ReadAt(s.window, offset); err != nil {
			return header{}, err
		}
		m := newMessage(s.window, thrift.STRUCT)
		h := parseHeader(m)
		isCut := errors.Is(m.err, io.EOF) || errors.Is(m.err, io.ErrUnexpectedEOF)
		if isCut && guess < min(end-offset, maxHeaderSize) {
			continue
		}
		if err := m.done("page header"); err != nil {
			return h, err
		}
		h.stored.Offset = offset + int64(m.in.BytesRead())
		if !h.isPossible() || h.stored.End() > end {
			return h, corrupt("the page at byte %d has impossible sizes", offset)
		}
		return h, nil
	}
}

func (h *header) isPossible() bool {
	for _, n := range [...]int64{h.stored.Length, h.size, h.entries, h.repetitionSize, h.definitionSize} {
		if n < 0 || n > math.MaxInt32 {
			return false
		}
	}
	return h.repetitionSize+h.definitionSize <= min(h.size, h.stored.Length)
}

func parseHeader(m *message) header {
	h := header{stored: storage.Range{Length: -1}, size: -1}
	for field := range m.fields() {
		switch field {
		case 1:
			h.kind = spec.PageType(m.int())
		case 2:
			h.size = m.int()
		case 3:
			h.stored.Length = m.int()
		case 4:
			h.checksum, h.checked = uint32(m.int()), true
		case 5, 7:
			h.parseVersion1(m, field == 5)
		case 8:
			h.parseVersion2(m)
		}
	}
	return h
}

// parseVersion1 also reads a dictionary's header, which starts in the same way.
func (h *header) parseVersion1(m *message, hasLevels bool) {
	for field := range m.fields() {
		switch {
		case field == 1:
			h.entries = m.int()
		case field == 2:
			h.encoding = spec.Encoding(m.int())
		case field == 3 && hasLevels:
			h.definitionEncoding = spec.Encoding(m.int())
		case field == 4 && hasLevels:
			h.repetitionEncoding = spec.Encoding(m.int())
		}
	}
}

func (h *header) parseVersion2(m *message) {
	for field := range m.fields() {
		switch field {
		case 1:
			h.entries = m.int()
		case 4:
			h.encoding = spec.Encoding(m.int())
		case 5:
			h.definitionSize = m.int()
		case 6:
			h.repetitionSize = m.int()
		case 7:
			h.uncompressed = !m.bool()
		}
	}
}

// inflater is what a goroutine needs while it decompresses a page.
type inflater struct {
	codecs.Decoder
	stored []byte
}

var inflaters = sync.Pool{New: func() any { return new(inflater) }}

// body returns a page's decompressed body, which it keeps in into.
func (s *pageSource) body(h *header, into *buffer) ([]byte, error) {
	if s.chunk.codec == spec.Uncompressed || h.uncompressed {
		data, err := into.resize(s.stripe, h.stored.Length)
		if err != nil {
			return nil, err
		}
		return data, s.readStored(h, data)
	}
	data, err := into.resize(s.stripe, h.size)
	if err != nil {
		return nil, err
	}
	in := inflaters.Get().(*inflater)
	defer inflaters.Put(in)
	in.stored = vector.Resize(in.stored, int(h.stored.Length))
	if err := s.readStored(h, in.stored); err != nil {
		return nil, err
	}
	levels := copy(data, in.stored[:h.repetitionSize+h.definitionSize])
	if levels == len(data) {
		return data, nil
	}
	return data, in.inflate(s.chunk.codec, data[levels:], in.stored[levels:])
}

func (s *pageSource) readStored(h *header, dst []byte) error {
	if err := s.stripe.source.ReadAt(dst, h.stored.Offset); err != nil {
		return err
	}
	if h.checked && crc32.ChecksumIEEE(dst) != h.checksum {
		return corrupt("the page at byte %d fails its checksum", h.stored.Offset)
	}
	return nil
}

var codecKinds = map[spec.CompressionCodec]codecs.Kind{
	spec.Snappy: codecs.Snappy, spec.Gzip: codecs.Gzip, spec.LZO: codecs.LZO, spec.Brotli: codecs.Brotli,
	spec.Lz4: codecs.LZ4, spec.Zstd: codecs.Zstd, spec.Lz4Raw: codecs.LZ4,
}

// inflate fills dst, which has codecs.Slack after it.
func (in *inflater) inflate(codec spec.CompressionCodec, dst, src []byte) error {
	kind, known := codecKinds[codec]
	if !known {
		return unsupported("Parquet compression %d", codec)
	}
	// Under these two names, Hadoop writes frames of its own and other writers a bare block.
	if (codec == spec.Lz4 || codec == spec.LZO) && in.inflateFrames(kind, dst, src) {
		return nil
	}
	got, err := in.Decode(kind, dst[:len(dst)+codecs.Slack], src)
	if err != nil {
		return corrupt("a page does not decompress as %s: %v", codec, err)
	}
	if len(got) != len(dst) {
		return corrupt("a %s page does not have the size that it states", codec)
	}
	return nil
}

// inflateFrames reads Hadoop's frames: the decompressed size, and then blocks that each have their stored size before them.
func (in *inflater) inflateFrames(kind codecs.Kind, dst, src []byte) bool {
	for inFrame := 0; len(src) >= 4; {
		size := int64(binary.BigEndian.Uint32(src))
		src = src[4:]
		if inFrame == 0 {
			inFrame = int(size)
			continue
		}
		if size > int64(len(src)) || inFrame > len(dst) {
			return false
		}
		got, err := in.Decode(kind, dst[:inFrame], src[:size])
		if err != nil {
			return false
		}
		inFrame -= len(got)
		dst, src = dst[len(got):], src[size:]
	}
	return len(dst) == 0 && len(src) == 0
}
