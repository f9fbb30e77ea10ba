package expr

import (
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/vector"
)

// Single returns the aggregate that makes a value of a scalar subquery's rows: NULL for none, and an error for several.
func Single(value *Expr, span fault.Span) *Expr {
	c := &call{name: "single", args: []*Expr{value}, span: span}
	return sure(c.aggregates(value.Type, func() Accumulator { return &single{values: vector.New(value.Type)} }))
}

type single struct {
	values *vector.Vector
	rows   []int32 // for each group, 1 + its row in values, 0 or several
}

const several = -1

func (a *single) Grow(n int) { a.rows = grown(a.rows, n) }

func (a *single) Size() int { return 4*cap(a.rows) + a.values.Size() }

func (a *single) offer(group int32, v *vector.Vector, i int) {
	if a.rows[group] != 0 {
		a.rows[group] = several
		return
	}
	a.values.AppendRow(v, i)
	a.rows[group] = int32(a.values.Len)
}

func (a *single) Add(groups []int32, v *vector.Vector) {
	for i, group := range groups {
		a.offer(group, v, i)
	}
}

func (a *single) Merge(groups []int32, other Accumulator, first int) {
	part := other.(*single)
	for i, group := range groups {
		switch row := part.rows[first+i]; {
		case row == several:
			a.rows[group] = several
		case row > 0:
			a.offer(group, part.values, int(row-1))
		}
	}
}

func (a *single) Result(out *vector.Vector, group int) error {
	switch row := a.rows[group]; row {
	case several:
		return errSeveralRows
	case 0:
		out.AppendNull()
	default:
		out.AppendRow(a.values, int(row-1))
	}
	return nil
}
