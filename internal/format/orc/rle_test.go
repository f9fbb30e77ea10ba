package orc

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

func fromHex(text string) []byte {
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		panic(err)
	}
	return data
}

func sequence(n int, first, delta int64) []int64 {
	values := make([]int64, n)
	for i := range values {
		values[i] = first + int64(i)*delta
	}
	return values
}

var integerRuns = []struct {
	name       string
	v2, signed bool
	encoded    string
	want       []int64
}{
	{"v1 repeat", false, false, "61 00 07", sequence(100, 7, 0)},
	{"v1 descent", false, false, "61 ff 64", sequence(100, 100, -1)},
	{"v1 literals", false, false, "fb 02 03 06 07 0b", []int64{2, 3, 6, 7, 11}},
	{"v1 extremes", false, true, "fe ffffffffffffffffff01 feffffffffffffffff01", []int64{math.MinInt64, math.MaxInt64}},
	{"short repeat", true, false, "0a 2710", sequence(5, 10000, 0)},
	{"short repeat of 8 bytes", true, true, "3f ffffffffffffffff", sequence(10, math.MinInt64, 0)},
	{"direct", true, false, "5e 03 5ca1 ab1e dead beef", []int64{23713, 43806, 57005, 48879}},
	{"direct, 3 bits, signed", true, true, "44 02 2b 80", []int64{-1, 1, -4}},
	{"direct, 512 values", true, false, "41 ff" + strings.Repeat("ff", 64), sequence(512, 1, 0)},
	{"delta", true, false, "c6 09 02 02 22424246", []int64{2, 3, 5, 7, 11, 13, 17, 19, 23, 29}},
	{"delta, descending", true, true, "c6 03 14 03 1f", []int64{10, 8, 7, -8}},
	{"delta, first step 0", true, true, "c6 02 14 00 30", []int64{10, 10, 13}},
	{"delta, fixed", true, true, "c1 ff 01 05", sequence(512, -1, -3)},
	{
		"patched", true, false, "8e 13 2b 21 07d0 1e 00 14 70 28 32 3c 46 50 5a 64 6e 78 82 8c 96 a0 aa b4 be fce8",
		append([]int64{2030, 2000, 2020, 1000000}, sequence(16, 2040, 10)...),
	},
	{"patched, negative base", true, true, "8e 02 03 81 e4 00 05 ff 0980", []int64{-100, 0x305 - 100, 155}},
	{
		// A patch of 56 bits above values of 16 bits; its entry of 57 bits is padded to 64.
		"patched, widths past 64", true, true, "9e 01 1e 01 81 0000 ffff 01007fffffffffff",
		[]int64{-1, math.MaxInt64 - 1},
	},
	{
		// A gap of 300 is an empty patch at 255 and a real one 45 further.
		"patched, long gap", true, false, "81 2c 07 e2 00" + strings.Repeat("00", 38) + "ff00 2d09",
		append(make([]int64, 300), 18),
	},
}

func TestIntegerRuns(t *testing.T) {
	for _, test := range integerRuns {
		t.Run(test.name, func(t *testing.T) {
			// Repeats let reads and skips start anywhere and span whole runs; chunks cut runs anywhere.
			repeats := 2 + 2*maxRun/len(test.want)
			encoded, want := slices.Repeat(fromHex(test.encoded), repeats), slices.Repeat(test.want, repeats)
			for _, chunkSize := range []int{1, 7, 1 << 16} {
				for _, skip := range []int{0, 1, len(test.want), maxRun + 3, len(want) - 1} {
					in := streamOf(compression{codecZlib, 1 << 16}, chunked(encoded, chunkSize))
					d := intDecoder{in: in, v2: test.v2, signed: test.signed}
					got := make([]int64, len(want)-skip)
					d.skip(skip)
					d.read(got[:1])
					if d.read(got[1:]); in.err != nil || !slices.Equal(got, want[skip:]) {
						t.Fatalf("chunks of %d, skipping %d: got %v and %v", chunkSize, skip, got[:min(len(got), 30)], in.err)
					}
					d.read(got[:1])
					expectError(t, in.err, fault.ErrCorrupt, "ends too early")
				}
			}
		})
	}
}

func TestCutIntegerRuns(t *testing.T) {
	for _, test := range integerRuns {
		encoded := fromHex(test.encoded)
		for size := range encoded {
			d := intDecoder{in: streamOf(compression{}, encoded[:size]), v2: test.v2, signed: test.signed}
			d.read(make([]int64, len(test.want)))
			expectError(t, d.in.err, fault.ErrCorrupt, "ends too early")
		}
	}
}

func TestMalformedIntegerRuns(t *testing.T) {
	for encoded, words := range map[string]string{
		"c6 00 02 02":                  "has one value",
		"8e 00 1f 01 00 00":            "wider than 64 bits",
		"8e 00 03 61 00 00 51":         "outside its run",
		"c0 00 ffffffffffffffffffff01": "longer than 64 bits",
	} {
		d := intDecoder{in: streamOf(compression{}, fromHex(encoded)), v2: true}
		d.read(make([]int64, 1))
		expectError(t, d.in.err, fault.ErrCorrupt, words)
	}
}

func TestUnpackAgreesWithReadingBitByBit(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for _, width := range bitWidths {
		for _, count := range []int{0, 1, 2, 7, 8, 9, 15, 16, 17, 63, 64, 65, 130, 511, 512} {
			src := make([]byte, packedSize(count, width))
			_, _ = random.Read(src)
			plain, zigzag := make([]int64, count), make([]int64, count)
			unpack(plain, src, width, false)
			unpack(zigzag, src, width, true)
			for i := range count {
				var want uint64
				for bit := i * width; bit < (i+1)*width; bit++ {
					want = want<<1 | uint64(src[bit/8]>>(7-bit%8)&1)
				}
				if uint64(plain[i]) != want || uint64(zigzag[i]<<1^zigzag[i]>>63) != want {
					t.Fatalf("width %d, value %d of %d: got %x and %d, want %x", width, i, count, plain[i], zigzag[i], want)
				}
			}
		}
	}
}

func TestByteRuns(t *testing.T) {
	want := slices.Concat(make([]byte, 100), []byte{0x44, 0x45}, slices.Repeat([]byte{9}, 130))
	for skip := range want {
		d := byteDecoder{in: streamOf(compression{}, fromHex("61 00 fe 44 45 7f 09"))}
		d.skip(skip)
		for i := skip; i < len(want); i++ {
			if got := d.next(); got != want[i] || d.in.err != nil {
				t.Fatalf("skipping %d, byte %d: got %d and %v", skip, i, got, d.in.err)
			}
		}
		d.next()
		expectError(t, d.in.err, fault.ErrCorrupt, "ends too early")
	}
}

func TestBitRuns(t *testing.T) {
	const bits = "10000000" + "10100101" + "11111111" + "11111111" + "11111111"
	for skip := range len(bits) {
		d := bitDecoder{bytes: byteDecoder{in: streamOf(compression{}, fromHex("fe 80 a5 00 ff"))}}
		zeros := make([]bool, len(bits)-skip)
		skipped, read := d.skip(skip), d.readInverted(zeros)
		if skipped != strings.Count(bits[:skip], "1") || read != strings.Count(bits[skip:], "1") {
			t.Errorf("skipping %d: counted %d and %d ones", skip, skipped, read)
		}
		for i, zero := range zeros {
			if zero != (bits[skip+i] == '0') {
				t.Errorf("skipping %d: bit %d is wrong", skip, skip+i)
			}
		}
	}
}

func TestDecimalsHaveTheirOwnScales(t *testing.T) {
	read := func(digits, scales string, n int) ([]string, error) {
		in := streamOf(compression{}, fromHex(digits))
		d := decimalDecoder{
			digits: &lazyStream{in: in}, scales: &intDecoder{in: streamOf(compression{}, fromHex(scales)), signed: true}, scale: 2,
		}
		v := vector.New(types.DecimalOf(38, 2))
		d.read(v, n)
		return appendTexts(nil, v), in.err
	}
	// 125, 125, -125, 125, 125 and 2^139, at the scales 2, 0, 3, 3, -1 and 40.
	got, err := read("fa01 fa01 f901 fa01 fa01"+strings.Repeat("80", 20)+"01", "fa 04 00 06 06 01 50", 6)
	if want := strings.Fields("1.25 125.00 -0.13 0.13 1250.00 69.69"); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
	_, err = read(strings.Repeat("80", 20)+"01", "ff 04", 1)
	expectError(t, err, fault.ErrCorrupt, "more than 38 digits")
	_, err = read(strings.Repeat("80", 100), "ff 04", 1)
	expectError(t, err, fault.ErrCorrupt, "malformed")
}

func TestMixedIntegerRuns(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, signed := range []bool{false, true} {
		var encoded []byte
		var want []int64
		for len(want) < 100_000 {
			if run := integerRuns[random.IntN(len(integerRuns))]; run.v2 && run.signed == signed {
				encoded, want = append(encoded, fromHex(run.encoded)...), append(want, run.want...)
			}
		}
		d := intDecoder{in: streamOf(compression{codecZlib, 1 << 16}, chunked(encoded, 1000)), v2: true, signed: signed}
		for len(want) > 0 {
			got := make([]int64, min(len(want), random.IntN(1<<random.IntN(12))))
			if random.IntN(2) == 0 {
				d.skip(len(got))
			} else if d.read(got); d.in.err != nil || !slices.Equal(got, want[:len(got)]) {
				t.Fatalf("wrong with %d values left: %v", len(want), d.in.err)
			}
			want = want[len(got):]
		}
	}
}

func TestVarintsAgreeWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		var src []byte
		var want []types.Int128
		var ends []int
		for width := 1 + random.IntN(58); len(src) < 400; {
			value := int64(random.Uint64()) >> (63 - random.IntN(width))
			src, want = binary.AppendVarint(src, value), append(want, types.Wide(value))
			ends = append(ends, len(src))
		}
		src = src[:random.IntN(len(src))]
		got, portable := make([]types.Int128, random.IntN(len(want))), make([]types.Int128, len(want))
		count, size := decodeVarints(got, src)
		portableCount, portableSize := decodeVarintsPortable(portable[:len(got)], src)
		if count != portableCount || size != portableSize || !slices.Equal(got[:count], want[:count]) || !slices.Equal(portable[:count], want[:count]) {
			t.Fatalf("%d values in %d bytes, and %d in %d from the twin", count, size, portableCount, portableSize)
		}
		isStuck := count == len(got) || len(src)-size < 2*varintWindow+8 || ends[count]-size > 8
		if count > 0 && size != ends[count-1] || !isStuck {
			t.Fatalf("it stopped after %d values, at %d of %d bytes", count, size, len(src))
		}
	}
}
