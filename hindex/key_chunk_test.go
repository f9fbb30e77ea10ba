package hindex

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPlacesAreExactForEverySizeOfPage(t *testing.T) {
	random, c := rand.New(rand.NewPCG(1, 2)), new(keyChunk)
	for rows := uint64(64); rows < 1<<17+1000; rows += 64 {
		m := matrix{shape: shape{rows: int(rows)}, width: 1 + random.IntN(100_000)}
		hash := random.IntN(100)
		starts, steps := c.termsOf(hash)
		c.count = 1 + random.IntN(chunkKeys)
		want := make([]uint64, c.count)
		for i := range want {
			// Most are beside a multiple of rows, where an inexact quotient would show.
			multiple := random.Uint64() / rows * rows
			location := []uint64{multiple, multiple - 1, multiple + 1, math.MaxUint64 - uint64(i), random.Uint64()}[i%5]
			steps[i], c.pageBits[i] = random.Uint64(), random.Uint64N(1<<40)
			starts[i] = location - uint64(hash)*steps[i]
			want[i] = c.pageBits[i] + location%rows*uint64(m.width)
		}
		for _, locate := range []func(*matrix, int){c.locate, c.locatePortable} {
			clear(c.places[:])
			locate(&m, hash)
			if !slices.Equal(c.places[:c.count], want) {
				t.Fatalf("hash %d of %+v: got %v, want %v", hash, m, c.places[:c.count], want)
			}
		}
	}
}

func TestSetBitsAgreesWithItsTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for size := 1; size < 100; size++ {
		places := make([]uint64, random.IntN(20))
		for i := range places {
			places[i] = random.Uint64N(uint64(8 * size))
		}
		got, want := make([]byte, size+wordSlack), make([]byte, size+wordSlack)
		setBits(got, places)
		setBitsPortable(want, places)
		if !slices.Equal(got, want) {
			t.Fatalf("%v give %x, not %x", places, got, want)
		}
	}
}

func TestHashValuesAgreesWithItsTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, count := range []int{1, chunkKeys - 1, chunkKeys} {
		keys := make([]Key, count)
		for i := range keys {
			keys[i] = Key(random.Uint64() >> (i % 65))
		}
		got, want := new(keyChunk), new(keyChunk)
		got.hashValues(keys)
		want.hashValuesPortable(keys)
		if *got != *want {
			t.Errorf("%d keys have other hashes", count)
		}
	}
}
