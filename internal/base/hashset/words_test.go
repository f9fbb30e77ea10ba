package hashset

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestKeepNewKeepsTheFirstOfEachValue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var set Words
	for range 100 {
		set.Reset(0)
		seen, span := map[uint64]bool{}, uint64(1)<<random.IntN(12)
		for range 5 {
			var values, want []uint64
			for range random.IntN(300) {
				value := random.Uint64N(span)
				values = append(values, value)
				if !seen[value] {
					want = append(want, value)
				}
				seen[value] = true
			}
			if got := KeepNew(&set, values); !slices.Equal(got, want) {
				t.Fatalf("got %v, want %v", got, want)
			}
		}
	}
}
