package orc

import (
	"bytes"
	"slices"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
)

// compressedRuns are chunks that expand to 20 times "a": one literal and a copy, where the codec has them.
var compressedRuns = map[codec]string{
	codecZlib:   "4b4cc40400",
	codecSnappy: "14 00 61 4a 0100",
	codecLZO:    "12 61 31 0000 11 0000",
	codecLZ4:    "1a 61 0100 50 6161616161",
	codecZstd:   "28b52ffd 20 14 a30000 61",
	codecBrotli: "1b13000024c262994002",
}

func TestChunkMayExpandToTheBlockSizeAndNoFurther(t *testing.T) {
	for kind, encoded := range compressedRuns {
		stored := chunk(fromHex(encoded), false)
		got, err := compression{kind, 20}.expandAll(slices.Concat(stored, chunk(nil, true), chunk([]byte("b"), true), stored))
		if run := bytes.Repeat([]byte("a"), 20); err != nil || !bytes.Equal(got, slices.Concat(run, []byte("b"), run)) {
			t.Errorf("%s: got %q and %v", codecNames[kind], got, err)
		}
		_, err = compression{kind, 19}.expandAll(stored)
		expectError(t, err, fault.ErrCorrupt, codecNames[kind])
		_, err = compression{kind, 20}.expandAll(chunk(fromHex(encoded)[:3], false))
		expectError(t, err, fault.ErrCorrupt, codecNames[kind])
	}
}

func TestSkipDoesNotDecompressChunksThatStateTheirSize(t *testing.T) {
	for kind, undecodable := range map[codec]string{codecSnappy: "14 ffff", codecZstd: "28b52ffd 20 14 a30000"} {
		in := streamOf(compression{kind, 20}, slices.Concat(chunk(fromHex(undecodable), false), chunk([]byte("xy"), true)))
		in.skip(21)
		if got := in.byte(); got != 'y' || in.err != nil {
			t.Errorf("%s: got %q and %v", codecNames[kind], got, in.err)
		}
	}
}
