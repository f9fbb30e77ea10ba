package text

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/format"
)

// A file may unpack to freeBytes, and mostRatio times its size besides. Logs shrink by a tenth of that.
const (
	freeBytes = 256 << 20
	mostRatio = 500
	// mostWindow is also the most that the zstd command accepts by default.
	mostWindow = 128 << 20
)

var (
	byteOrderMark = []byte("\ufeff")
	errCut        = fault.New(fault.ErrCorrupt, "the file is cut: its compressed data ends too soon")
)

func isNamedCompressed(name string) bool {
	return slices.Contains([]string{".gz", ".gzip", ".zst", ".zstd", ".bz2", ".deflate"}, strings.ToLower(path.Ext(name)))
}

// fileReader keeps the failure of a store apart from those of a codec.
type fileReader struct {
	file        format.File
	offset, end int64
	err         error
}

func (r *fileReader) Read(p []byte) (int, error) {
	if r.offset >= r.end {
		return 0, io.EOF
	}
	p = p[:min(int64(len(p)), r.end-r.offset)]
	r.err = r.file.ReadAt(p, r.offset)
	if r.err != nil {
		return 0, r.err
	}
	r.offset += int64(len(p))
	return len(p), nil
}

// content is a file as UTF-8, without a byte-order mark.
type content struct {
	io.Reader
	isCompressed, isUTF16 bool
	// start is the length of the mark that is left out.
	start int64
}

// openContent tells the codec by the file's first bytes.
func openContent(file format.File, size int64) (*content, error) { return openAs(file, size, nil) }

// openAs is openContent with a codec of the caller's, unless that is nil.
func openAs(file format.File, size int64, open codec) (*content, error) {
	const readSize = 1 << 20
	stored := &fileReader{file: file, end: size}
	buffered := bufio.NewReaderSize(stored, int(min(size, readSize)))
	magic, _ := buffered.Peek(longestMagic) // a file may be shorter
	if stored.err != nil {
		return nil, stored.err
	}
	if open == nil {
		open = codecOf(magic)
	}
	c := &content{isCompressed: open != nil}
	if c.isCompressed {
		buffered = bufio.NewReader(&unpacker{open: open, packed: buffered, stored: stored})
	}
	mark, err := buffered.Peek(len(byteOrderMark))
	c.Reader = buffered
	switch {
	case stored.err != nil:
		return nil, stored.err
	case err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, errCut):
		return nil, err
	case bytes.Equal(mark, byteOrderMark):
		c.start = int64(len(mark))
		_, _ = buffered.Discard(len(mark)) // it is in the buffer
	case bytes.HasPrefix(mark, []byte("\xff\xfe")) || bytes.HasPrefix(mark, []byte("\xfe\xff")):
		c.isUTF16 = true
		c.Reader = transform.NewReader(buffered, unicode.BOMOverride(transform.Nop))
	}
	return c, nil
}

// codec unpacks what packed reads from stored.
type codec func(packed *bufio.Reader, stored *fileReader) (io.Reader, error)

const longestMagic = 10

func readMagic(file format.File, size int64) ([]byte, error) {
	magic := make([]byte, min(size, longestMagic))
	if size == 0 {
		return magic, nil
	}
	return magic, file.ReadAt(magic, 0)
}

func isGzip(magic []byte) bool { return bytes.HasPrefix(magic, []byte("\x1f\x8b")) }

func codecOf(magic []byte) codec {
	has := func(at int, part string) bool { return at <= len(magic) && bytes.HasPrefix(magic[at:], []byte(part)) }
	switch {
	case isGzip(magic):
		return func(packed *bufio.Reader, _ *fileReader) (io.Reader, error) { return gzip.NewReader(packed) }
	case has(0, "\x28\xb5\x2f\xfd"), has(1, "\x2a\x4d\x18") && magic[0]>>4 == 5: // the second begins a skippable frame
		return func(packed *bufio.Reader, _ *fileReader) (io.Reader, error) {
			// On one goroutine, the decoder holds nothing that needs a Close.
			return zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(mostWindow))
		}
	case has(0, "BZh") && (has(4, "1AY&SY") || has(4, "\x17rE8P\x90")): // a block, or the end
		return func(packed *bufio.Reader, _ *fileReader) (io.Reader, error) { return bzip2.NewReader(packed), nil }
	case has(0, deflateMagic):
		return openDeflate
	default:
		return nil
	}
}

// unpacker gives a codec's failures their kinds, and bounds what it gives.
type unpacker struct {
	open     codec
	packed   *bufio.Reader
	stored   *fileReader
	unpacked io.Reader
	given    int64
	err      error
}

func (u *unpacker) Read(p []byte) (n int, err error) {
	if u.unpacked == nil && u.err == nil {
		u.unpacked, u.err = u.open(u.packed, u.stored)
	}
	if u.err == nil {
		n, u.err = u.unpacked.Read(p)
		u.given += int64(n)
	}
	switch {
	case u.given > freeBytes+mostRatio*u.stored.offset:
		return n, fault.New(fault.ErrLimit, "the file unpacks to over the limit of %d MiB plus %d times its size", freeBytes>>20, mostRatio)
	case u.stored.err != nil:
		return n, u.stored.err
	case u.err == nil || errors.Is(u.err, io.EOF):
		return n, u.err
	case errors.Is(u.err, io.ErrUnexpectedEOF):
		return n, errCut
	default:
		return n, fault.New(fault.ErrCorrupt, "the file cannot be unpacked: %v", u.err)
	}
}
