package expr

import (
	"bytes"
	"cmp"
	"math"

	"github.com/minisql/minisql/internal/base/hashset"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// matchWhere makes a matcher from a test of one row.
func matchWhere(passes func(v *vector.Vector, i int) bool) matcher {
	return func(v *vector.Vector, hits []int32) (n int) {
		for i := range v.Len {
			if passes(v, i) {
				hits[n] = int32(i)
				n++
			}
		}
		return n
	}
}

func matchCompared(t *types.Type, passes outcomes, value types.Value) matcher {
	text := []byte(value.Text)
	switch layout := t.Layout(); {
	case layout == types.Ints && passes == outcomes{false, true, false}:
		return func(v *vector.Vector, hits []int32) int { return selectEqual(v.Ints, value.Int, hits) }
	case layout == types.Ints:
		return func(v *vector.Vector, hits []int32) int { return selectOrdered(v.Ints, value.Int, passes, hits) }
	case layout == types.Floats && passes == outcomes{true, false, true}:
		return matchWhere(func(v *vector.Vector, i int) bool { return v.Floats[i] != value.Float })
	case layout == types.Floats:
		return func(v *vector.Vector, hits []int32) int { return selectOrdered(v.Floats, value.Float, passes, hits) }
	case layout == types.Wides:
		mask := uint64(math.MaxUint64)
		if t.Kind == types.Timestamp {
			mask = types.NanosMask
		}
		return func(v *vector.Vector, hits []int32) int { return selectWides(v.Wides, value.Wide, mask, passes, hits) }
	case passes[0] == passes[2]:
		return matchWhere(func(v *vector.Vector, i int) bool { return bytes.Equal(v.Bytes(i), text) == passes[1] })
	case t.Kind == types.Char:
		return matchWhere(func(v *vector.Vector, i int) bool { return passes[1+types.CompareChars(v.Bytes(i), text)] })
	default:
		return matchWhere(func(v *vector.Vector, i int) bool { return passes[1+bytes.Compare(v.Bytes(i), text)] })
	}
}

// selectEqual branches, because a value that is looked up is rare.
func selectEqual(values []int64, wanted int64, hits []int32) (n int) {
	for i, value := range values {
		if value == wanted {
			hits[n] = int32(i)
			n++
		}
	}
	return n
}

// selectOrdered does not branch, because a range may keep any share of the rows.
func selectOrdered[T cmp.Ordered](values []T, bound T, passes outcomes, hits []int32) int {
	less, equal, greater := types.Bool(passes[0]), types.Bool(passes[1]), types.Bool(passes[2])
	n := int64(0)
	for i, value := range values {
		hits[n] = int32(i)
		n += less&types.Bool(value < bound) | equal&types.Bool(value == bound) | greater&types.Bool(value > bound)
	}
	return int(n)
}

// selectWides compares only those bits of each value's Lo that are in mask.
func selectWides(values []types.Int128, bound types.Int128, mask uint64, passes outcomes, hits []int32) int {
	n := int64(0)
	for i, value := range values {
		hits[n] = int32(i)
		value.Lo &= mask
		low := types.Bool(value.Lo > bound.Lo) - types.Bool(value.Lo < bound.Lo)
		order := 2*(types.Bool(value.Hi > bound.Hi)-types.Bool(value.Hi < bound.Hi)) + low
		n += types.Bool(passes[1+types.Bool(order > 0)-types.Bool(order < 0)])
	}
	return int(n)
}

func matchAmong(t *types.Type, values []types.Value) matcher {
	switch layout := t.Layout(); {
	case len(values) == 1:
		return matchCompared(t, outcomesOf("="), values[0])
	case len(values) == 0:
		return func(*vector.Vector, []int32) int { return 0 }
	case layout == types.Ints:
		return matchInts(values)
	case layout == types.Floats:
		return matchFloats(values)
	case layout == types.Wides:
		set := make(map[types.Int128]bool, len(values))
		for _, value := range values {
			set[value.Wide] = true
		}
		return matchWhere(func(v *vector.Vector, i int) bool { return set[v.WideKey(i)] })
	}
	var set hashset.Keys
	for _, value := range values {
		set.Add([]byte(value.Text))
	}
	return matchWhere(func(v *vector.Vector, i int) bool { return set.Has(v.Bytes(i)) })
}

func matchFloats(values []types.Value) matcher {
	set := new(hashset.Words)
	// In a sparse table nearly every miss ends at its first slot, which the processor can predict.
	set.Reset(max(len(values), min(16*len(values), 1<<14)))
	for _, value := range values {
		set.Add(types.FloatKey(value.Float))
	}
	return matchWhere(func(v *vector.Vector, i int) bool {
		return !math.IsNaN(v.Floats[i]) && set.Has(types.FloatKey(v.Floats[i]))
	})
}
