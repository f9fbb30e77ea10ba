package text

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"context"
	"encoding/binary"
	"io"
	"slices"

	"github.com/klauspost/compress/flate"

	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/format"
)

// mostRestarts bounds what a lookup reads to choose one.
const mostRestarts = 256

// restart is a point at which a file of gzip can be entered, as docs/index-format.md specifies it.
type restart struct {
	restartHead
	// window is the unpacked bytes before the point, which later ones may repeat. It is compressed.
	window []byte
}

type restartHead struct {
	// Offset and Bit are where a deflate block ends. IsFinal says that its member ends with it.
	Offset  int64
	Bit     uint8
	IsFinal bool
	// Skip is how many unpacked bytes lie between there and the start of a row, which has so many Rows and Lines before it.
	Skip, Rows, Lines int64
	WindowSize        uint32
}

// FindRestarts implements format.Sequential. Only gzip has any, since the other codecs need megabytes to go on from a point.
func (f *Format) FindRestarts(ctx context.Context, file format.TextFile) ([]byte, error) {
	magic, err := readMagic(file, file.Size)
	if err != nil || !isGzip(magic) {
		return nil, err
	}
	finder := &restartFinder{spacing: max(tuning.From(ctx).RestartBytes, file.Size/mostRestarts)}
	content, err := openAs(file, file.Size, func(packed *bufio.Reader, stored *fileReader) (io.Reader, error) {
		return &gzipMembers{packed: packed, stored: stored, atBlockEnd: finder.noteCheckpoint}, nil
	})
	if err != nil || content.isUTF16 {
		return nil, err
	}
	p := newPass(file, content)
	p.atBlock = func() { finder.noteBlock(p) }
	err = f.describe(ctx, p)
	return finder.encoded, err
}

// restartFinder pairs some checkpoints of the decoder with the first block of rows after each.
type restartFinder struct {
	spacing, lastOffset int64
	// waiting has the checkpoints that the pass has not yet reached, since the decoder runs ahead of it.
	waiting []flate.InflateCheckpoint
	encoded []byte
}

func (r *restartFinder) noteCheckpoint(c flate.InflateCheckpoint) {
	if c.CompressedOffset-r.lastOffset >= r.spacing {
		r.lastOffset = c.CompressedOffset
		c.Window = slices.Clone(c.Window)
		r.waiting = append(r.waiting, c)
	}
}

func (r *restartFinder) noteBlock(p *pass) {
	passed := 0
	for passed < len(r.waiting) && r.waiting[passed].UncompressedOffset <= p.offset {
		passed++
	}
	if passed == 0 || p.rows == 0 { // a header may still be to come
		return
	}
	c := r.waiting[passed-1]
	r.waiting = slices.Delete(r.waiting, 0, passed)
	var window bytes.Buffer
	packer := zlib.NewWriter(&window)
	// Neither a buffer nor a struct of numbers can fail.
	_, _ = packer.Write(c.Window)
	_ = packer.Close()
	r.encoded, _ = binary.Append(r.encoded, binary.LittleEndian, restartHead{
		Offset: c.CompressedOffset, Bit: c.BitOffset, IsFinal: c.Final,
		Skip: p.offset - c.UncompressedOffset, Rows: p.rows, Lines: p.line - 1, WindowSize: uint32(window.Len()),
	})
	r.encoded = append(r.encoded, window.Bytes()...)
}

// decodeRestarts takes bytes that their store has verified.
func decodeRestarts(encoded []byte) (all []restart) {
	for {
		var r restart
		n, err := binary.Decode(encoded, binary.LittleEndian, &r.restartHead)
		if err != nil || int(r.WindowSize) > len(encoded)-n {
			return all
		}
		r.window, encoded = encoded[n:][:r.WindowSize], encoded[n:][r.WindowSize:]
		all = append(all, r)
	}
}

// open returns the content of a file from the point's row on.
func (r *restart) open(file format.File, size int64) (io.Reader, error) {
	const windowSize, readSize = 32 << 10, 512 << 10
	stored := &fileReader{file: file, offset: r.Offset, end: size}
	resume := func(packed *bufio.Reader, _ *fileReader) (io.Reader, error) {
		packedWindow, err := zlib.NewReader(bytes.NewReader(r.window))
		if err != nil {
			return nil, err
		}
		window, err := io.ReadAll(io.LimitReader(packedWindow, windowSize))
		from := flate.InflateCheckpoint{BitOffset: r.Bit, Final: r.IsFinal, Window: window}
		return &gzipMembers{packed: packed, member: flate.NewReaderOpts(packed, flate.WithResumeFrom(from))}, err
	}
	content := &unpacker{open: resume, packed: bufio.NewReaderSize(stored, int(min(size, readSize))), stored: stored}
	_, err := io.CopyN(io.Discard, content, r.Skip)
	return content, err
}
