package text

import (
	"bufio"
	"errors"
	"io"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
)

// gzipMembers unpacks a file of gzip like the library's reader, but can start at the end of any deflate block, and tell of those.
// It cannot verify a member that it enters in the middle, so it verifies none: a pass has done that before.
type gzipMembers struct {
	packed *bufio.Reader
	// stored is what packed reads from.
	stored *fileReader
	// atBlockEnd, if set, is given checkpoints whose offsets count from the start of the file.
	atBlockEnd func(flate.InflateCheckpoint)

	header gzip.Reader
	member io.Reader // nil before a member's header
	given  int64
}

func (g *gzipMembers) Read(p []byte) (n int, err error) {
	const trailerSize = 8
	if g.member == nil {
		if err := g.beginMember(); err != nil {
			return 0, err
		}
	}
	n, err = g.member.Read(p)
	g.given += int64(n)
	if errors.Is(err, io.EOF) {
		g.member = nil
		_, err = g.packed.Discard(trailerSize)
	}
	return n, err
}

func (g *gzipMembers) beginMember() error {
	if err := g.header.Reset(g.packed); err != nil {
		return err
	}
	if g.atBlockEnd == nil {
		g.member = flate.NewReader(g.packed)
		return nil
	}
	packedStart := g.stored.offset - int64(g.packed.Buffered())
	unpackedStart := g.given
	g.member = flate.NewReaderOpts(g.packed, flate.WithEobCallback(func(end flate.InflateCheckpoint) {
		end.CompressedOffset += packedStart
		end.UncompressedOffset += unpackedStart
		g.atBlockEnd(end)
	}))
	return nil
}
