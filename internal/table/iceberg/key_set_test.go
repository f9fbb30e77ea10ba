package iceberg

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

func TestAKeySetKeepsTheHighestRankAsItGrows(t *testing.T) {
	for _, kind := range []types.Kind{types.BigInt, types.Varchar} {
		column := func(keys []int) []*vector.Vector {
			v := vector.New(types.Of(kind))
			for _, key := range keys {
				v.AppendValue(types.Value{Null: key == 7, Int: int64(key), Text: strconv.Itoa(key)})
			}
			return []*vector.Vector{v}
		}
		held := 0
		hold := func(bytes int) error {
			held += bytes
			return nil
		}
		const keys, files = 9000, 6
		random := rand.New(rand.NewPCG(1, 2))
		set, highest := keySet{isInteger: kind == types.BigInt}, map[int]rank{}
		for _, file := range random.Perm(files) {
			deleted := random.Perm(keys)[:2000]
			must(0, set.add(column(deleted), rank(file+1), hold))
			for _, key := range deleted {
				highest[key] = max(highest[key], rank(file+1))
			}
		}
		if size := slotBytes*len(set.slots) + 8*len(set.filter) + cap(set.encoded); held != size {
			t.Errorf("%d bytes are held for %d", held, size)
		}
		rows := random.Perm(keys)
		for spared := range rank(files + 1) {
			var want []int64
			for row, key := range rows {
				if highest[key] > spared {
					want = append(want, int64(100+row))
				}
			}
			if got := set.deletedAbove(spared, column(rows), 100); !slices.Equal(got, want) {
				t.Errorf("above %d: got %d rows, want %d", spared, len(got), len(want))
			}
		}
	}
}
