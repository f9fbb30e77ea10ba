package inflate

import (
	"bytes"
	"compress/flate"
	"io"
	"math"
	"math/rand/v2"
	"testing"

	fastflate "github.com/klauspost/compress/flate"

	"github.com/minisql/minisql/internal/format/codecs/codectest"
)

func compressed(t testing.TB, content []byte, level int) []byte {
	var out bytes.Buffer
	w, err := flate.NewWriter(&out, level)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := w.Write(content); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func randomLevel(random *rand.Rand) int {
	return []int{flate.HuffmanOnly, flate.NoCompression, 1, 4, 6}[random.IntN(5)]
}

// decodeTwice fails unless the assembly and its twin agree, and keep to their buffer.
func decodeTwice(t *testing.T, src []byte, room, wanted int) ([]byte, error) {
	t.Helper()
	usual := decodeCommon
	defer func() { decodeCommon = usual }()
	var results [2][]byte
	var errs [2]error
	for i := range results {
		dst, isIntact := codectest.Guarded(room)
		var size int
		size, errs[i] = new(Decoder).Decode(dst, src, wanted)
		if !isIntact() {
			t.Fatal("it wrote outside its buffer")
		}
		results[i], decodeCommon = dst[:min(size, wanted)], decodeCommonPortable
	}
	if (errs[0] == nil) != (errs[1] == nil) || errs[0] == nil && !bytes.Equal(results[0], results[1]) {
		t.Fatalf("the twins differ: %v", errs)
	}
	return results[0], errs[0]
}

func TestDecodesWhatTheLibraryWrites(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		content := codectest.Content(random, 300_000)
		src := compressed(t, content, randomLevel(random))
		for _, wanted := range []int{math.MaxInt, random.IntN(1 + len(content))} {
			got, err := decodeTwice(t, src, len(content)+random.IntN(2)*64, wanted)
			if err != nil || !bytes.Equal(got, content[:min(wanted, len(content))]) {
				t.Fatalf("%d of %d bytes came as %d others: %v", wanted, len(content), len(got), err)
			}
		}
		if _, err := decodeTwice(t, src, len(content)/2, math.MaxInt); err == nil && len(content) > 0 {
			t.Fatal("it fitted in half of its size")
		}
	}
}

func TestStopsSoonAfterWhatIsWanted(t *testing.T) {
	content := bytes.Repeat([]byte("0123456789"), 10_000)
	size, err := new(Decoder).Decode(make([]byte, len(content)), compressed(t, content, 6), 5000)
	if err != nil || size < 5000 || size > 6000 {
		t.Errorf("it gave %d bytes: %v", size, err)
	}
}

func agreesWithLibrary(t *testing.T, src []byte) {
	const room = 50_000
	got, err := decodeTwice(t, src, room, math.MaxInt)
	want, libraryErr := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(src)), room+1))
	if isGood := libraryErr == nil && len(want) <= room; isGood != (err == nil) || isGood && !bytes.Equal(got, want) {
		t.Fatalf("%d bytes and %v, where the library has %d and %v", len(got), err, len(want), libraryErr)
	}
}

func TestDamageIsTreatedAsTheLibraryTreatsIt(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		src := compressed(t, codectest.Content(random, 40_000), randomLevel(random))
		for range 20 {
			agreesWithLibrary(t, codectest.Damaged(random, src))
		}
	}
}

func FuzzDecode(f *testing.F) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 20 {
		f.Add(compressed(f, codectest.Content(random, 8000), randomLevel(random)))
	}
	f.Fuzz(agreesWithLibrary)
}

func BenchmarkDecode(b *testing.B) {
	random := rand.New(rand.NewPCG(7, 8))
	var content []byte
	for len(content) < 256<<10 {
		content = append(content, codectest.Content(random, 20_000)...)
	}
	src, dst, d := compressed(b, content, 4), make([]byte, len(content)), new(Decoder)
	usual := decodeCommon
	for name, loop := range map[string]func(*Decoder, int){"usual": usual, "portable": decodeCommonPortable} {
		b.Run(name, func(b *testing.B) {
			decodeCommon = loop
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				if _, err := d.Decode(dst, src, math.MaxInt); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	decodeCommon = usual
	b.Run("library", func(b *testing.B) {
		library := fastflate.NewReader(nil)
		b.SetBytes(int64(len(content)))
		for b.Loop() {
			if err := library.(fastflate.Resetter).Reset(bytes.NewReader(src), nil); err != nil {
				b.Fatal(err)
			}
			if _, err := io.ReadFull(library, dst); err != nil {
				b.Fatal(err)
			}
		}
	})
}
