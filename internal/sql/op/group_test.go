package op

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// randomKeys returns a column of about so many values. One of its integers has the word of NULL.
func randomKeys(random *rand.Rand, kind types.Kind, values, rows int) *vector.Vector {
	v := vector.New(types.Of(kind))
	hasNulls := random.IntN(2) == 0
	for range rows {
		n := random.IntN(values)
		v.AppendValue(types.Value{Null: hasNulls && n == 1, Int: math.MaxUint32 - int64(n), Float: float64(n), Text: fmt.Sprint(n)})
	}
	if kind != types.Varchar || random.IntN(3) == 0 {
		return v
	}
	coded := &vector.Vector{Type: v.Type, Len: rows, Dict: v}
	for range rows {
		code := random.IntN(rows)
		coded.Ints = append(coded.Ints, int64(code))
		coded.Nulls = append(coded.Nulls, v.IsNull(code))
	}
	return coded
}

var keyKinds = []types.Kind{types.BigInt, types.Varchar, types.Varchar, types.Double}

func TestGroupsAreNumberedAsTheyAppear(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 9))
	for range 300 {
		var columns []*types.Type
		for range 1 + random.IntN(3) {
			columns = append(columns, types.Of(keyKinds[random.IntN(len(keyKinds))]))
		}
		numbers, model, values := newGroupNumbers(columns), map[string]int32{}, 2<<random.IntN(11)
		var codes groupCodes
		for range 4 {
			b := &vector.Batch{Len: 1 + random.IntN(2<<random.IntN(9))}
			for _, column := range columns {
				b.Columns = append(b.Columns, randomKeys(random, column.Kind, values, b.Len))
			}
			groups := make([]int32, b.Len)
			if codes.fits(b.Columns) {
				codes.number(numbers, b, groups)
			} else {
				numbers.number(b, groups)
			}
			for row, group := range groups {
				key := rowKey(b, row)
				if _, isKnown := model[key]; !isKnown {
					model[key] = int32(len(model))
				}
				if group != model[key] || rowKey(numbers.keys, int(group)) != key {
					t.Fatalf("%q is in group %d, not %d", key, group, model[key])
				}
			}
		}
	}
}

func rowKey(b *vector.Batch, row int) string {
	var key []byte
	for _, v := range b.Columns {
		key = v.AppendKey(key, row)
	}
	return string(key)
}

func TestDistinctCountsAreThoseOfSets(t *testing.T) {
	random := rand.New(rand.NewPCG(10, 11))
	for range 200 {
		ctx, kind, values := shrunk(random), keyKinds[random.IntN(len(keyKinds))], 2<<random.IntN(11)
		model := []map[string]bool{{}, {}, {}}
		total := newDistinctCount(ctx, 3)
		total.Grow(len(model))
		for range 6 {
			into, renumbered := total, []int32{0, 1, 2}
			if random.IntN(2) == 0 {
				into, renumbered = newDistinctCount(ctx, 1), []int32{2, 0, 1}
			}
			v := randomKeys(random, kind, values, 1+random.IntN(300))
			groups := make([]int32, v.Len)
			for row := range groups {
				groups[row] = int32(random.IntN(len(model)))
				if !v.IsNull(row) {
					model[renumbered[groups[row]]][string(v.AppendKey(nil, row))] = true
				}
			}
			into.Add(groups, v)
			if into != total {
				total.Merge(renumbered, into, 0)
			}
		}
		counts := vector.New(types.Of(types.BigInt))
		for group, set := range model {
			if err := total.Result(counts, group); err != nil || counts.Ints[group] != int64(len(set)) {
				t.Fatalf("group %d has %d values of %s, not those of %v: %v", group, len(set), kind, counts.Ints, err)
			}
		}
	}
}

func TestDistinctCountForgetsRepeats(t *testing.T) {
	count, v := newDistinctCount(t.Context(), 2), vector.New(types.Of(types.BigInt))
	count.Grow(1)
	for n := range 50_000 {
		v.AppendInt(int64(n))
	}
	for range 40 {
		count.Add(make([]int32, v.Len), v)
	}
	if count.Size() > 10<<20 {
		t.Errorf("50,000 values take %d bytes", count.Size())
	}
}
