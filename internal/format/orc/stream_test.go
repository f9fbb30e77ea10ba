package orc

import (
	"bytes"
	"compress/flate"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/minisql/minisql/internal/format/codecs/codectest"
	"github.com/minisql/minisql/internal/format/codecs/unzstd"
)

const testBlock = 32 << 10

// packed is some content as a stream, and where its chunks start.
type packed struct {
	content, stored []byte
	starts          []int64
}

func pack(t *testing.T, kind codec, content []byte) packed {
	p := packed{content: content}
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderCRC(false), zstd.WithAllLitEntropyCompression(true), zstd.WithEncoderConcurrency(1))
	if err != nil {
		t.Fatal(err)
	}
	for block := range slices.Chunk(content, testBlock) {
		var out bytes.Buffer
		if kind == codecZstd {
			out.Write(encoder.EncodeAll(block, nil))
		} else {
			w, _ := flate.NewWriter(&out, 4)
			_, _ = w.Write(block)
			_ = w.Close()
		}
		p.starts = append(p.starts, int64(len(p.stored)))
		p.stored = append(p.stored, chunk(out.Bytes(), false)...)
	}
	return p
}

func (p packed) placeOf(at int) place { return place{p.starts[at/testBlock], int64(at % testBlock)} }

func (p packed) seek(in *stream, at, extra int) {
	target := p.placeOf(at)
	in.seek(&positions{uint64(target.chunk), uint64(target.within)}, extra)
}

// digits compress to literals alone.
func digits(random *rand.Rand, n int) []byte {
	content := make([]byte, n)
	for i := range content {
		content[i] = byte(random.IntN(64))
	}
	return content
}

func TestWhatALookupExpectsToReadDoesNotChangeWhatItReads(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, kind := range []codec{codecZstd, codecZlib} {
		content := digits(random, 3*testBlock)
		for len(content) < 8*testBlock {
			content = append(content, codectest.Content(random, 20_000)...)
		}
		p := pack(t, kind, content)
		in, at := streamOf(compression{kind, testBlock}, p.stored), 0
		upTo := func(most int) int { return random.IntN(1 + min(most, 1<<random.IntN(17))) }
		for range 4000 {
			switch n := upTo(len(content) - at); random.IntN(5) {
			case 0, 1:
				at = random.IntN(len(content))
				in.expected.end, in.expected.fewBytes = p.placeOf(at+upTo(len(content)-at-1)), upTo(100)*random.IntN(2)
				n = upTo(len(content) - at)
				p.seek(in, at, n)
				at += n
			case 2:
				in.skip(n)
				at += n
			case 3:
				here := in.position()
				p.seek(in, random.IntN(len(content)), 0)
				in.seek(&here, 0)
			default:
				if got := in.appendTo(nil, n); in.err != nil || !bytes.Equal(got, content[at:at+n]) {
					t.Fatalf("%s: %d bytes at %d are wrong: %v", codecNames[kind], n, at, in.err)
				}
				at += n
			}
		}
	}
}

func TestALookupExpandsOnlyAPartOfAChunk(t *testing.T) {
	for _, kind := range []codec{codecZstd, codecZlib} {
		if kind == codecZstd && !unzstd.HasAssembly {
			continue
		}
		p := pack(t, kind, digits(rand.New(rand.NewPCG(3, 4)), 3*testBlock))
		in := streamOf(compression{kind, testBlock}, p.stored)
		in.expected.fewBytes = 8
		p.seek(in, testBlock, 5000)
		ofValue := len(in.data)
		in.expected.end = p.placeOf(2*testBlock).towards(p.placeOf(2*testBlock+27_000), 1.0/3, testBlock)
		p.seek(in, 2*testBlock+100, 0)
		if ofValue > testBlock/4 || len(in.data) > testBlock/2 || in.err != nil {
			t.Errorf("%s: %d bytes for a value, and %d for a row group: %v", codecNames[kind], ofValue, len(in.data), in.err)
		}
	}
}
