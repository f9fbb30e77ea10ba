package unzstd

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/huff0"
	"github.com/klauspost/compress/zstd"

	"github.com/minisql/minisql/internal/format/codecs/codectest"
)

func newEncoders(t testing.TB) (encoders []*zstd.Encoder) {
	for level := zstd.SpeedFastest; level <= zstd.SpeedBetterCompression; level++ {
		for _, hasChecksum := range []bool{false, true} {
			e, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(level), zstd.WithEncoderCRC(hasChecksum),
				zstd.WithAllLitEntropyCompression(true), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<18))
			if err != nil {
				t.Fatal(err)
			}
			encoders = append(encoders, e)
		}
	}
	return encoders
}

// shared has what earlier frames left in it, as a decoder in use has.
var shared Decoder

// decodeTwice fails unless the assembly and its twin agree, and keep to their buffer. It returns the bytes from from to to-1.
func decodeTwice(t *testing.T, src []byte, room, from, to int) ([]byte, error) {
	t.Helper()
	defer func(usual bool) { HasAssembly = usual }(HasAssembly)
	var results [2][]byte
	var errs [2]error
	for i := range results {
		dst, isIntact := codectest.Guarded(room)
		start, end, err := shared.Decode(dst, src, from, to)
		if !isIntact() || start > from {
			t.Fatalf("it wrote outside its buffer, or started at %d for %d", start, from)
		}
		results[i], errs[i] = dst[min(from, end):min(to, end)], err
		HasAssembly = false
	}
	if (errs[0] == nil) != (errs[1] == nil) || !bytes.Equal(results[0], results[1]) {
		t.Fatalf("the twins differ: %v", errs)
	}
	return results[0], errs[0]
}

func checkWholeAndPart(t *testing.T, random *rand.Rand, src, content []byte) {
	t.Helper()
	from := random.IntN(1 + len(content))
	for _, part := range [][2]int{{0, math.MaxInt}, {from, from + 1 + random.IntN(1<<random.IntN(16))}} {
		got, err := decodeTwice(t, src, len(content)+random.IntN(2)*64, part[0], part[1])
		if err != nil || !bytes.Equal(got, content[part[0]:min(part[1], len(content))]) {
			t.Fatalf("%d of %d bytes came as %d others: %v", part, len(content), len(got), err)
		}
	}
	if _, err := decodeTwice(t, src, len(content)/2, 0, math.MaxInt); err == nil && len(content) > 0 {
		t.Fatal("it fitted in half of its size")
	}
}

func TestDecodesWhatTheLibraryWrites(t *testing.T) {
	random, encoders := rand.New(rand.NewPCG(1, 2)), newEncoders(t)
	for range 300 {
		var content, src []byte
		for range 1 + random.IntN(8)/7 {
			frame := codectest.Content(random, 400_000)
			content = append(content, frame...)
			src = encoders[random.IntN(len(encoders))].EncodeAll(frame, src)
			if random.IntN(8) == 0 {
				src = append(src, 0x53, 0x2a, 0x4d, 0x18, 2, 0, 0, 0, 'n', 'o') // a skippable frame
			}
		}
		checkWholeAndPart(t, random, src, content)
	}
}

// frameOfLiterals returns nil for content that a Huffman code does not shrink.
func frameOfLiterals(content []byte) []byte {
	streams, _, err := huff0.Compress4X(content, nil)
	if err != nil {
		return nil
	}
	const fourLargeStreams, lastCompressed = 3<<2 | kindCompressed, kindCompressed<<1 | 1
	header := binary.LittleEndian.AppendUint64(nil, uint64(len(streams))<<22|uint64(len(content))<<4|fourLargeStreams)
	block := slices.Concat(header[:5], streams, []byte{0})
	blockHeader := binary.LittleEndian.AppendUint32(nil, uint32(len(block)<<3|lastCompressed))
	return slices.Concat([]byte{0x28, 0xb5, 0x2f, 0xfd, 0, 7 << 3}, blockHeader[:3], block)
}

func TestLanesAreJoined(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	uneven, unsynchronized := make([]byte, maxBlock), make([]byte, maxBlock)
	for i := range maxBlock {
		// Half of a stream's bits are more symbols than a lane has room for.
		if i%(maxBlock/4) > maxBlock/4-3000 {
			uneven[i] = byte(random.Uint32())
		}
		// One long code puts all later ones out of step with where the lanes start.
		unsynchronized[i] = byte(1 + i/1000%3)
		if i%(maxBlock/4) == 0 {
			unsynchronized[i] = byte(4 + i/(maxBlock/4)%2)
		}
	}
	contents := [][]byte{uneven, unsynchronized}
	for range 200 {
		contents = append(contents, codectest.Content(random, maxBlock))
	}
	for i, content := range contents {
		if src := frameOfLiterals(content); src != nil {
			checkWholeAndPart(t, random, src, content)
		} else if i < 2 {
			t.Fatal("the content does not shrink")
		}
	}
}

func TestDecodesLittleMoreThanIsWanted(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	digits, dst := make([]byte, 40_000), make([]byte, 200_000)
	for i := range digits {
		digits[i] = byte(random.IntN(10))
	}
	if start, end, err := shared.Decode(dst, frameOfLiterals(digits), 25_000, 25_008); start != 20_000 || end != 30_000 {
		t.Errorf("it decoded literals from %d to %d: %v", start, end, err)
	}
	text := newEncoders(t)[0].EncodeAll(bytes.Join(slices.Collect(slices.Chunk(digits, 10)), []byte("@example.com")), nil)
	if _, end, err := shared.Decode(dst, text, 5000, 5008); end < 5008 || end > 5100 {
		t.Errorf("it decoded sequences up to %d: %v", end, err)
	}
}

func TestMoreLiteralsFollowIfTooFewWereDecoded(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 14))
	content := make([]byte, 100_000)
	for i := range 20_000 {
		content[i] = byte(random.IntN(64))
	}
	got, err := decodeTwice(t, newEncoders(t)[0].EncodeAll(content, nil), len(content), 15_000, 15_008)
	if err != nil || !bytes.Equal(got, content[15_000:15_008]) {
		t.Errorf("got %x and %v", got, err)
	}
}

// The library's encoder writes neither of these. Each sequence copies three bytes and no literal, by tables of one symbol.
func TestRareSequences(t *testing.T) {
	const oneSymbolEach = kindRepeated<<6 | kindRepeated<<4 | kindRepeated<<2
	for name, test := range map[string]struct {
		count   int
		section []byte
	}{
		"a count in three bytes":     {0x7f00 + 0x0102, []byte{0xff, 0x02, 0x01, oneSymbolEach, 0, 0, 0, 1}},
		"the latest offset less one": {87, slices.Concat([]byte{87, oneSymbolEach, 0, 1, 0}, make([]byte, 10), []byte{0b1010_0000})},
	} {
		start := append([]byte{0x28, 0xb5, 0x2f, 0xfd, 0, 7 << 3, 8 << 3, 0, 0}, "abcdefgh"...)
		header := binary.LittleEndian.AppendUint16(nil, uint16((1+len(test.section))<<3|kindCompressed<<1|1))
		src := slices.Concat(start, header, []byte{0, 0}, test.section)
		want, err := newLibrary(t).DecodeAll(src, make([]byte, 0, maxBlock))
		if err != nil || len(want) != 8+3*test.count {
			t.Fatalf("%s: the library gives %d bytes and %v", name, len(want), err)
		}
		checkWholeAndPart(t, rand.New(rand.NewPCG(15, 16)), src, want)
	}
}

// agreesWithLibrary lets either be stricter, since the format leaves that open in places.
func agreesWithLibrary(t *testing.T, library *zstd.Decoder, src []byte) (isAsStrict bool) {
	const room = 50_000
	got, err := decodeTwice(t, src, room, 0, math.MaxInt)
	want, libraryErr := library.DecodeAll(src, make([]byte, 0, room))
	if err == nil && libraryErr == nil && !bytes.Equal(got, want) {
		t.Fatalf("%d bytes, where the library has %d others", len(got), len(want))
	}
	if _, _, partErr := shared.Decode(make([]byte, room), src, len(src), 2*len(src)); partErr != nil && err == nil {
		t.Fatalf("only a part fails: %v", partErr)
	}
	return err != nil || libraryErr == nil
}

func newLibrary(t testing.TB) *zstd.Decoder {
	library, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
	if err != nil {
		t.Fatal(err)
	}
	return library
}

func TestDamageIsFoundAsOftenAsTheLibraryFindsIt(t *testing.T) {
	random, encoders, library := rand.New(rand.NewPCG(7, 8)), newEncoders(t), newLibrary(t)
	missed := 0
	for range 100 {
		src := encoders[random.IntN(len(encoders))].EncodeAll(codectest.Content(random, 40_000), nil)
		for range 20 {
			if !agreesWithLibrary(t, library, codectest.Damaged(random, src)) {
				missed++
			}
		}
	}
	// The library also holds a frame to the size of its window, which does not matter with all output at hand.
	if missed > 10 {
		t.Errorf("%d of 2,000 were missed", missed)
	}
}

func FuzzDecode(f *testing.F) {
	random, encoders, library := rand.New(rand.NewPCG(9, 10)), newEncoders(f), newLibrary(f)
	for i := range 30 {
		f.Add(encoders[i%3*2].EncodeAll(codectest.Content(random, 30_000), nil))
	}
	f.Fuzz(func(t *testing.T, src []byte) { agreesWithLibrary(t, library, src) })
}

func BenchmarkDecode(b *testing.B) {
	random := rand.New(rand.NewPCG(11, 12))
	var content []byte
	for len(content) < 256<<10 {
		content = append(content, codectest.Content(random, 20_000)...)
	}
	src, dst, library := newEncoders(b)[0].EncodeAll(content, nil), make([]byte, len(content)+64), newLibrary(b)
	for name, decode := range map[string]func() error{
		"own":     func() error { _, _, err := shared.Decode(dst, src, 0, math.MaxInt); return err },
		"library": func() error { _, err := library.DecodeAll(src, dst[:0]); return err },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				if err := decode(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
