package function

import (
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

var anOrdered = expr.Parameter{Accepts: func(t *types.Type) bool { return t.Kind != types.Map }, Null: expr.Anything.Null}

// firstValueIn binds min, max, bool_and or bool_or.
func firstValueIn(order vector.Order, p expr.Parameter) expr.Binder {
	return func(c *expr.Call) (*expr.Expr, error) {
		if !c.Takes(0, p) {
			return nil, c.Mismatch()
		}
		t := c.Args[0].Type
		return c.Aggregates(t, func() expr.Accumulator { return &extreme{order: order.Compare, candidates: vector.New(t)} })
	}
}

// firstByKeyIn binds min_by or max_by.
func firstByKeyIn(order vector.Order) expr.Binder {
	return func(c *expr.Call) (*expr.Expr, error) {
		if !c.Takes(0, expr.Anything, anOrdered) {
			return nil, c.Mismatch()
		}
		return picksFirst(c, append([]expr.SortKey{{Value: c.Args[1], Order: order}}, c.OrderBy...), 1)
	}
}

func bindArbitrary(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(0, expr.Anything) {
		return nil, c.Mismatch()
	}
	return picksFirst(c, c.OrderBy, 0)
}

// picksFirst makes an aggregate of the first argument in the earliest of the rows that sort first.
func picksFirst(c *expr.Call, keys []expr.SortKey, required int) (*expr.Expr, error) {
	t, packed := c.Args[0].Type, expr.Pack(c.Args[0], keys, required)
	c.Args = []*expr.Expr{packed}
	return c.Aggregates(t, func() expr.Accumulator {
		return &extreme{order: byPackedKeys(keys), candidates: vector.New(packed.Type), isPacked: true}
	})
}

// extreme appends each value that beats its group's best, and now and then drops those that were beaten.
type extreme struct {
	order      rowOrder // the best comes first
	isPacked   bool
	candidates *vector.Vector
	best       []int32 // for each group, 1 + its row in candidates, or 0
	keptBytes  int     // the size of candidates, when the beaten were last dropped
}

func (a *extreme) Grow(n int) { a.best = grown(a.best, n) }

func (a *extreme) Size() int { return 4*cap(a.best) + a.candidates.Size() }

func (a *extreme) offer(group int32, v *vector.Vector, i int) {
	if best := int(a.best[group]) - 1; best >= 0 && a.order(v, i, a.candidates, best) >= 0 {
		return
	}
	a.candidates.AppendRow(v, i)
	a.best[group] = int32(a.candidates.Len)
	const slackRows, slackBytes = 64, 1 << 20
	if a.candidates.Len > 2*len(a.best)+slackRows || a.candidates.Size() > 2*a.keptBytes+4*len(a.best)+slackBytes {
		kept := vector.New(a.candidates.Type)
		for group, best := range a.best {
			if best > 0 {
				kept.AppendRow(a.candidates, int(best-1))
				a.best[group] = int32(kept.Len)
			}
		}
		a.candidates, a.keptBytes = kept, kept.Size()
	}
}

func (a *extreme) Add(groups []int32, v *vector.Vector) {
	for i, group := range groups {
		if !v.IsNull(i) {
			a.offer(group, v, i)
		}
	}
}

func (a *extreme) Merge(groups []int32, other expr.Accumulator, first int) {
	part := other.(*extreme)
	for i, best := range part.best[first:][:len(groups)] {
		if best > 0 {
			a.offer(groups[i], part.candidates, int(best-1))
		}
	}
}

func (a *extreme) Result(out *vector.Vector, group int) error {
	switch best := int(a.best[group]) - 1; {
	case best < 0:
		out.AppendNull()
	case a.isPacked:
		out.AppendRow(a.candidates.Children[0], best)
	default:
		out.AppendRow(a.candidates, best)
	}
	return nil
}
