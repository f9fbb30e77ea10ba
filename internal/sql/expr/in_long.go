package expr

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"iter"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// InLongList names an IN whose list is too long, for the memory limit, to be kept as the Values of a test.
// It holds only the keys, so statistics prune by its range alone, and no index is asked.
const InLongList = "in_list"

// bytesPerMember is what a member of an ordinary IN takes beside its text: as a value, in a set, and as an index's key.
const bytesPerMember = 128

// longMembership is membership for at most size values.
func longMembership(operand *Expr, values iter.Seq[types.Value], size int, budget *memory.Budget, span fault.Span) (*Expr, error) {
	t := operand.Type
	keyBytes := 16
	if t.Layout() == types.Ints || t.Layout() == types.Floats {
		keyBytes = 8
	}
	if err := budget.Take(size * (keyBytes + 2*filterBitsPerKey/8)); err != nil {
		return nil, err
	}
	var ends []types.Value
	match := matchKeys(t, size, func(yield func(types.Value) bool) {
		for value := range values {
			ends = widened(t, ends, value)
			if !yield(value) {
				return
			}
		}
	})
	if ends == nil {
		return membership(operand, nil, false, span), nil
	}
	among := &Expr{Op: OpCall, Name: InLongList, Type: boolean, Args: []*Expr{operand}, Span: span, kernel: matching(match)}
	among.Value.Text = fmt.Sprintf("%p", among) // so that it equals no other list
	if operand.Operand().Op != OpColumn {
		return fold(among), nil
	}
	return And(test(">=", operand, span, ends[0]), test("<=", operand, span, ends[1]), among), nil
}

// widened returns the least and the greatest of some values, given those of all but one.
func widened(t *types.Type, ends []types.Value, value types.Value) []types.Value {
	switch {
	case ends == nil:
		return []types.Value{value, value}
	case types.Compare(t, value, ends[0]) < 0:
		ends[0] = value
	case types.Compare(t, value, ends[1]) > 0:
		ends[1] = value
	}
	return ends
}

func matching(match matcher) Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		ExtendLike(out, args)
		clear(out.Ints)
		hits := make([]int32, out.Len)
		for _, hit := range hits[:match(args[0], hits)] {
			out.Ints[hit] = 1
		}
		return nil
	}
}

func matchKeys(t *types.Type, size int, values iter.Seq[types.Value]) matcher {
	switch t.Layout() {
	case types.Ints:
		keys := keysOf(values, size, func(v types.Value) int64 { return v.Int })
		return matchSorted(keys, cmp.Compare, func(v *vector.Vector, i int) int64 { return v.Ints[i] })
	case types.Floats:
		keys := keysOf(values, size, func(v types.Value) float64 { return v.Float })
		return matchSorted(keys, cmp.Compare, func(v *vector.Vector, i int) float64 { return v.Floats[i] })
	case types.Wides:
		keys := keysOf(values, size, func(v types.Value) types.Int128 { return t.WideKey(v.Wide) })
		return matchSorted(keys, types.Int128.Compare, (*vector.Vector).WideKey)
	default:
		// The keys share the statement's text, and a row's text is only looked at, so neither is copied.
		keys := keysOf(values, size, func(v types.Value) string { return v.Text })
		return matchSorted(keys, cmp.Compare, func(v *vector.Vector, i int) string {
			text := v.Bytes(i)
			return unsafe.String(unsafe.SliceData(text), len(text))
		})
	}
}

func keysOf[K any](values iter.Seq[types.Value], size int, keyOf func(types.Value) K) []K {
	keys := make([]K, 0, size)
	for value := range values {
		keys = append(keys, keyOf(value))
	}
	return keys
}

// filterBitsPerKey, rounded up to a power of two for all keys, spares nine in ten misses their search.
const filterBitsPerKey = 8

func matchSorted[K comparable](keys []K, compare func(a, b K) int, keyAt func(v *vector.Vector, i int) K) matcher {
	slices.SortFunc(keys, compare)
	seed := maphash.MakeSeed()
	slots := uint64(1) << bits.Len(uint(filterBitsPerKey*len(keys)|64))
	likely := make(bitmap, slots/64)
	for _, key := range keys {
		likely.set(maphash.Comparable(seed, key) & (slots - 1))
	}
	return matchWhere(func(v *vector.Vector, i int) bool {
		key := keyAt(v, i)
		if likely.get(maphash.Comparable(seed, key)&(slots-1)) == 0 {
			return false
		}
		_, found := slices.BinarySearchFunc(keys, key, compare)
		return found
	})
}
