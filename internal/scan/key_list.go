package scan

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/hashset"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

// KeyList is the values of a key on the side of a join that ran first. Several scans may share it.
type KeyList struct {
	// test is true of at least the values other than NULL and NaN. Its operand is column 0.
	// It is nil for a nested type, of which nothing is known.
	test            *expr.Expr
	isEmpty         bool
	hasNull, hasNaN bool
	// isRange says that there were too many values to list, so that test has only the least and the greatest.
	isRange bool
	// summary, if set, describes a list that is not one of values.
	summary string
}

// NewKeyList returns the list of the values in v, to which it keeps no reference.
func NewKeyList(ctx context.Context, v *vector.Vector) *KeyList {
	list := &KeyList{isEmpty: v.Len == 0, hasNull: slices.Contains(v.Nulls, true)}
	if v.Type.Layout() == types.Nested {
		return list
	}
	for row, x := range v.Floats {
		if math.IsNaN(x) && !v.IsNull(row) {
			list.hasNaN = true
		}
	}
	distinct, ends := distinctValues, leastAndGreatest
	if v.Type.Layout() == types.Ints {
		distinct, ends = distinctInts, leastAndGreatestInt
	}
	operand := expr.Column(0, "", v.Type.WithoutKey(), fault.Span{})
	values, areFew := distinct(v, tuning.From(ctx))
	if areFew {
		list.test = expr.Among(operand, values)
		return list
	}
	least, greatest := ends(v)
	list.isRange = true
	list.test = expr.And(
		expr.Known(">=", operand, expr.Constant(operand.Type, least, operand.Span)),
		expr.Known("<=", operand, expr.Constant(operand.Type, greatest, operand.Span)),
	)
	return list
}

// hasValues reports whether there may be a value other than NULL and NaN.
func (l *KeyList) hasValues() bool {
	return !l.isEmpty && (l.test == nil || l.isRange || l.summary != "" || len(l.test.Values) > 0)
}

func isNullOrNaN(v *vector.Vector, row int) bool {
	return v.IsNull(row) || len(v.Floats) > 0 && math.IsNaN(v.Floats[row])
}

// rankedRow lets most comparisons end without a look at the vector.
type rankedRow struct {
	rank uint64
	row  int
}

// distinctValues gives up as soon as the values are too many or too long to list.
func distinctValues(v *vector.Vector, limits *tuning.Thresholds) (values []types.Value, areFew bool) {
	const mostBatches = 4
	var seen hashset.Keys
	var key []byte
	var firsts []rankedRow
	bytes := 0
	for row := range v.Len {
		if isNullOrNaN(v, row) {
			continue
		}
		key = v.AppendKey(key[:0], row)
		_, isNew := seen.Add(key)
		if !isNew {
			continue
		}
		firsts = append(firsts, rankedRow{v.Rank(row), row})
		bytes += len(key)
		if len(firsts) > limits.ListedKeys || bytes > mostBatches*limits.BatchBytes {
			return nil, false
		}
	}
	slices.SortFunc(firsts, func(a, b rankedRow) int {
		if a.rank != b.rank {
			return cmp.Compare(a.rank, b.rank)
		}
		return vector.Compare(v, a.row, v, b.row)
	})
	values = make([]types.Value, len(firsts))
	for i, first := range firsts {
		values[i] = v.Value(first.row)
	}
	return values, true
}

// distinctInts is distinctValues for the usual key, at a fraction of the cost.
func distinctInts(v *vector.Vector, limits *tuning.Thresholds) (values []types.Value, areFew bool) {
	var seen hashset.Words
	seen.Reset(min(v.Len, limits.ListedKeys))
	var ints []int64
	for row, n := range v.Ints {
		if v.IsNull(row) || !seen.Add(uint64(n)) {
			continue
		}
		if len(ints) == limits.ListedKeys {
			return nil, false
		}
		ints = append(ints, n)
	}
	slices.Sort(ints)
	values = make([]types.Value, len(ints))
	for i, n := range ints {
		values[i].Int = n
	}
	return values, true
}

// leastAndGreatest needs a value that is neither NULL nor NaN.
func leastAndGreatest(v *vector.Vector) (least, greatest types.Value) {
	low, high := -1, -1
	for row := range v.Len {
		switch {
		case isNullOrNaN(v, row):
		case low < 0:
			low, high = row, row
		case vector.Compare(v, row, v, high) > 0:
			high = row
		case vector.Compare(v, row, v, low) < 0:
			low = row
		}
	}
	return v.Value(low), v.Value(high)
}

func leastAndGreatestInt(v *vector.Vector) (least, greatest types.Value) {
	low, high := int64(math.MaxInt64), int64(math.MinInt64)
	for row, n := range v.Ints {
		if !v.IsNull(row) {
			low = min(low, n)
			high = max(high, n)
		}
	}
	return types.Value{Int: low}, types.Value{Int: high}
}
