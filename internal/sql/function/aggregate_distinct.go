package function

import (
	"math"
	"slices"

	"github.com/axiomhq/hyperloglog"
	"github.com/cespare/xxhash/v2"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

func bindApproxDistinct(c *expr.Call) (*expr.Expr, error) {
	const usualError, leastError, mostError = 0.023, 0.0040625, 0.26
	if !c.Takes(1, expr.Anything, aNumber) {
		return nil, c.Mismatch()
	}
	standardError := usualError
	if len(c.Args) == 2 {
		given := expr.Promote(c.Args[1], double)
		standardError = given.Value.Float
		if isInRange := standardError >= leastError && standardError <= mostError; given.Op != expr.OpConstant || !isInRange {
			return nil, fault.At(given.Span, fault.ErrValue, "the standard error must be a constant from %v to %v", leastError, mostError)
		}
	}
	// With m registers, the standard error is 1.04 / √m.
	precision := uint8(math.Ceil(2 * math.Log2(1.04/standardError)))
	c.Args = c.Args[:1]
	e, err := c.Aggregates(bigint, func() expr.Accumulator { return &distinctCounter{precision: precision} })
	e.Value = types.Value{Int: int64(precision)}
	return e, err
}

// distinctCounter counts a group's hashes exactly until they would take more room than a sketch. The library's own
// sparse form ends at a point that depends on the order of values, which a result must not.
type distinctCounter struct {
	precision uint8
	groups    []distinctHashes
	size      int
	key       []byte
}

type distinctHashes struct {
	few    []uint64 // ascending
	sketch *hyperloglog.Sketch
}

func (a *distinctCounter) Grow(n int) { a.groups = grown(a.groups, n) }

func (a *distinctCounter) Size() int { return 32*cap(a.groups) + a.size }

func (a *distinctCounter) add(g *distinctHashes, hash uint64) {
	if g.sketch != nil {
		g.sketch.InsertHash(hash)
		return
	}
	at, found := slices.BinarySearch(g.few, hash)
	if found {
		return
	}
	g.few = slices.Insert(g.few, at, hash)
	a.size += 8
	if 8*len(g.few) > 1<<a.precision {
		a.startSketch(g)
	}
}

func (a *distinctCounter) startSketch(g *distinctHashes) {
	g.sketch, _ = hyperloglog.NewSketch(a.precision, false) // the precision is in its range
	for _, hash := range g.few {
		g.sketch.InsertHash(hash)
	}
	a.size += 1<<a.precision - 8*len(g.few)
	g.few = nil
}

func (a *distinctCounter) Add(groups []int32, v *vector.Vector) {
	for i, group := range groups {
		if !v.IsNull(i) {
			a.key = v.AppendKey(a.key[:0], i)
			a.add(&a.groups[group], xxhash.Sum64(a.key))
		}
	}
}

func (a *distinctCounter) Merge(groups []int32, other expr.Accumulator, first int) {
	for i, group := range groups {
		g, part := &a.groups[group], other.(*distinctCounter).groups[first+i]
		for _, hash := range part.few {
			a.add(g, hash)
		}
		if part.sketch == nil {
			continue
		}
		if g.sketch == nil {
			a.startSketch(g)
		}
		_ = g.sketch.Merge(part.sketch) // both have one precision
	}
}

func (a *distinctCounter) Result(out *vector.Vector, group int) error {
	if g := a.groups[group]; g.sketch != nil {
		out.AppendInt(int64(g.sketch.Estimate()))
	} else {
		out.AppendInt(int64(len(g.few)))
	}
	return nil
}
