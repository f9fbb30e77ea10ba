package plan

import (
	"hash/maphash"
	"math"
	"slices"

	"github.com/minisql/minisql/internal/sql/expr"
)

// exprFinder finds expressions in a list that only grows, without a pass over all of a long one.
// The zero value is ready for use, with one list.
type exprFinder struct {
	byHash map[uint64][]int
	hashed int // how many of the list are in byHash
}

// find returns the position of the first in list that equals e, or -1.
func (f *exprFinder) find(list []*expr.Expr, e *expr.Expr) int {
	const short = 16
	if len(list) <= short {
		return slices.IndexFunc(list, e.Equal)
	}
	if f.byHash == nil {
		f.byHash = map[uint64][]int{}
	}
	for ; f.hashed < len(list); f.hashed++ {
		hash := hashOf(list[f.hashed])
		f.byHash[hash] = append(f.byHash[hash], f.hashed)
	}
	for _, at := range f.byHash[hashOf(e)] {
		if e.Equal(list[at]) {
			return at
		}
	}
	return -1
}

var exprSeed = maphash.MakeSeed()

// hashOf is the same for expressions that are Equal.
func hashOf(e *expr.Expr) uint64 {
	var hash maphash.Hash
	hash.SetSeed(exprSeed)
	e.Walk(func(part *expr.Expr) {
		if part.Op == expr.OpColumn {
			maphash.WriteComparable(&hash, part.Column)
			return
		}
		maphash.WriteComparable(&hash, part.Op)
		value := part.Value
		if len(part.Values) > 0 {
			value = part.Values[0]
		}
		if math.IsNaN(value.Float) {
			value.Float = 0 // the hash of NaN is random
		}
		maphash.WriteComparable(&hash, value)
	})
	return hash.Sum64()
}
