package hindex

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/bits-and-blooms/bloom/v3"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format/orc"
	"github.com/minisql/minisql/internal/storage/local"
)

// Stored indexes depend on these. The XXH64 values of "" and "a" are those of its reference implementation.
func TestKeyEncoding(t *testing.T) {
	for _, c := range []struct {
		typ   *types.Type
		value types.Value
		key   Key
		page  int
	}{
		{types.Of(types.Boolean), types.Value{Int: 1}, 1, 86},
		{types.Of(types.TinyInt), types.Value{Int: -2}, 0xfffffffffffffffe, 218},
		{types.Of(types.Date), types.Value{Int: 19782}, 19782, 182},
		{types.Of(types.Double), types.Value{Float: math.Copysign(0, -1)}, 0, 0},
		{types.Of(types.Real), types.Value{Float: 1.5}, 0x3ff8000000000000, 231},
		{types.Of(types.Varchar), types.Value{}, 0xef46db3751d8e999, 106},
		{types.Of(types.Char), types.Value{Text: "a"}, 0xd24ec4f1a98c6e5b, 147},
		{types.DecimalOf(9, 2), types.Value{Wide: types.Wide(-150)}, 0x222c5249d59081a0, 101},
	} {
		v := vector.New(c.typ)
		v.AppendValue(c.value)
		if probed, built := KeyOf(c.typ, c.value), keyAt(v, 0); probed != c.key || built != c.key || probed.page(256) != c.page {
			t.Errorf("%s %+v: key %#x, built as %#x, in page %d", c.typ, c.value, probed, built, probed.page(256))
		}
	}
}

func TestFiltersHaveTheLibrarysBits(t *testing.T) {
	const width, column = 3, 1
	for _, count := range []int{1, 100, 1303, 20_000} {
		for _, fpp := range []float64{0.3, 0.02, 0.001, 1e-12} {
			s := shapeFor(count, fpp, count > 1)
			ours, theirs := newBitmap(s, width), make([]*bloom.BloomFilter, s.pages)
			for page := range theirs {
				theirs[page] = bloom.New(uint(s.rows), uint(s.hashes))
			}
			keys := make([]Key, count)
			for i := range keys {
				keys[i] = Key(i) * 0x9e3779b97f4a7c15 >> (i % 3 * 20)
				theirs[keys[i].page(s.pages)].Add(binary.LittleEndian.AppendUint64(nil, uint64(keys[i])))
			}
			f := &filling{filters: Filters{stripe: newBitmap(s, 1), groups: ours}, chunk: new(keyChunk), ended: column}
			f.add(keys)
			for bit := range s.bits() {
				var want uint64
				if theirs[bit/s.rows].BitSet().Test(uint(bit % s.rows)) {
					want = 1
				}
				if loadBits(f.filters.stripe.data, bit, 1) != want || loadBits(ours.data, bit*width, width) != want<<column {
					t.Fatalf("%d keys: bit %d of %+v differs", count, bit, s)
				}
			}
		}
	}
}

// build commits an index of one-stripe files, of which file i has sizes[i] even keys that no other has.
func build(t testing.TB, options FilterOptions, sizes []int) (*Index, [][]Key) {
	const stride = 1000
	ctx, store := context.Background(), NewStore(local.Store{}, t.TempDir(), resolveTestKind)
	t.Cleanup(store.Close)
	w, err := store.Begin(ctx, new(Registry), nil, Definition{Name: "i", Column: []string{"id"}, Kind: testKind{FilterOptions: options}})
	check(t, err)
	builder, keys, next := NewBuilder(options), make([][]Key, len(sizes)), int64(0)
	for i, size := range sizes {
		for done := 0; done < size; done += stride {
			v := vector.New(types.Of(types.BigInt))
			for range min(stride, size-done) {
				v.AppendInt(next)
				keys[i], next = append(keys[i], Key(next)), next+2
			}
			builder.Add(v)
			builder.EndGroup()
		}
		file := File{Path: fmt.Sprintf("%06d", i), Stride: stride, Stripes: []orc.StripeInfo{{Rows: int64(size)}}}
		check(t, w.Add(ctx, file, 0, []Filters{builder.EndStripe()}))
		if i%70 == 69 {
			check(t, w.Flush(ctx)) // so that the commit has to merge
		}
	}
	check(t, w.Commit(ctx))
	ix, err := store.Open(ctx, w.entry)
	check(t, err)
	return ix, keys
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// mixedSizes has more filters of one shape than a word has bits, and filters of one page and of several.
func mixedSizes() []int {
	sizes := slices.Repeat([]int{40, 40, 700}, 60)
	return append(sizes, 1, 3000, 3300, 6500, 12000, 12000)
}

func TestEveryKeyIsFoundInItsRowGroup(t *testing.T) {
	ix, keys := build(t, DefaultFilterOptions(), mixedSizes())
	for i, file := range ix.Files {
		for row := 0; row < len(keys[i]); row += 7 {
			probe := ix.Probe(ix.Files)
			check(t, probeFully(context.Background(), probe, keys[i][row:row+1]))
			if groups := probe.Groups(file, 0); groups == nil || !groups[row/1000] {
				t.Fatalf("row %d of file %d is lost: %v", row, i, groups)
			}
		}
	}
}

func TestFalsePositivesAndSize(t *testing.T) {
	const absent = 5000
	for _, fpp := range []float64{0.001, 0.05, 0.5, 0.9} {
		sizes := make([]int, 30)
		for i := range sizes {
			sizes[i] = 2000 + 400*i
		}
		ix, _ := build(t, FilterOptions{FPP: fpp, Mmap: true}, sizes)
		kept := 0
		for key := range Key(absent) {
			probe := ix.Probe(ix.Files)
			check(t, probeFully(context.Background(), probe, []Key{2*key + 1}))
			kept += probe.StripesKept()
		}
		if rate := float64(kept) / absent / float64(len(sizes)); rate > 1.1*fpp || rate < fpp/3 {
			t.Errorf("at an fpp of %v, %v of the stripes were kept", fpp, rate)
		}
		if bytes, keys := ix.Size(); fpp == 0.001 && 8*bytes > 16*keys {
			t.Errorf("%d bytes for %d keys", bytes, keys)
		}
	}
}

func BenchmarkProbe(b *testing.B) {
	for name, sizes := range map[string][]int{"80 large stripes": slices.Repeat([]int{50_000}, 80), "10000 small stripes": slices.Repeat([]int{500}, 10_000)} {
		b.Run(name, func(b *testing.B) {
			ix, _ := build(b, DefaultFilterOptions(), sizes)
			key := Key(0)
			for b.Loop() {
				key += 7919
				check(b, probeFully(context.Background(), ix.Probe(ix.Files), []Key{key}))
			}
		})
	}
}
