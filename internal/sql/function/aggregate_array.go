package function

import (
	"slices"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

func bindArrayAgg(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(0, expr.Anything) {
		return nil, c.Mismatch()
	}
	t, packed := c.Args[0].Type, expr.Pack(c.Args[0], c.OrderBy, expr.KeepsAllRows)
	c.Args = []*expr.Expr{packed}
	return c.Aggregates(types.ListOf(t), func() expr.Accumulator {
		return &collector{order: byPackedKeys(c.OrderBy), rows: vector.New(packed.Type)}
	})
}

// collector keeps all rows in one vector. Those of a group are linked from the last to the first.
type collector struct {
	order  rowOrder
	rows   *vector.Vector
	before []int // for each row, 1 + the one before it in its group, or 0
	last   []int // for each group, likewise
}

func (a *collector) Grow(n int) { a.last = grown(a.last, n) }

// Size counts the rows twice, since a result is a copy of them.
func (a *collector) Size() int { return 2*a.rows.Size() + 8*(2*cap(a.before)+cap(a.last)) }

func (a *collector) keep(group int32, v *vector.Vector, i int) {
	a.rows.AppendRow(v, i)
	a.before = append(a.before, a.last[group])
	a.last[group] = a.rows.Len
}

func (a *collector) rowsOf(group int) (rows []int) {
	for link := a.last[group]; link > 0; link = a.before[link-1] {
		rows = append(rows, link-1)
	}
	slices.Reverse(rows)
	return rows
}

func (a *collector) Add(groups []int32, v *vector.Vector) {
	for i, group := range groups {
		if !v.IsNull(i) {
			a.keep(group, v, i)
		}
	}
}

func (a *collector) Merge(groups []int32, other expr.Accumulator, first int) {
	part := other.(*collector)
	for i, group := range groups {
		for _, row := range part.rowsOf(first + i) {
			a.keep(group, part.rows, row)
		}
	}
}

func (a *collector) Result(out *vector.Vector, group int) error {
	rows := a.rowsOf(group)
	if rows == nil {
		out.AppendNull()
		return nil
	}
	slices.SortStableFunc(rows, func(i, j int) int { return a.order(a.rows, i, a.rows, j) })
	for _, row := range rows {
		out.Children[0].AppendRow(a.rows.Children[0], row)
	}
	out.EndRow()
	return nil
}
