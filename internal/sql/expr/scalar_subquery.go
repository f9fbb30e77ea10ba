package expr

import (
	"fmt"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

var errSeveralRows = fault.New(fault.ErrValue, "the subquery stands for one value, but has more than one row")

// OnlyValue returns the value of a scalar subquery with the given rows.
func OnlyValue(rows *vector.Vector, span fault.Span) (*Expr, error) {
	switch {
	case rows.Len > 1:
		return nil, fault.Place(errSeveralRows, span)
	case rows.Len == 0:
		return NullOf(rows.Type, span), nil
	case rows.Type.Layout() != types.Nested:
		return Constant(rows.Type, rows.Value(0), span), nil
	}
	c := &Call{Name: "subquery", Args: []*Expr{Null(span)}, Span: span}
	e, err := c.SeeingNulls(rows.Type, repeating(rows))
	e.Value.Text = fmt.Sprintf("%p", rows) // so that it equals no other subquery
	return e, err
}

// Single returns the aggregate that makes a value of a scalar subquery's rows: NULL for none, and an error for several.
func Single(value *Expr, span fault.Span) *Expr {
	c := &Call{Name: "single", Args: []*Expr{value}, Span: span}
	return must(c.Aggregates(value.Type, func() Accumulator { return &single{values: vector.New(value.Type)} }))
}

type single struct {
	values *vector.Vector
	rows   []int32 // for each group, 1 + its row in values, 0 or several
}

const several = -1

func (a *single) Grow(n int) { a.rows = append(a.rows, make([]int32, n-len(a.rows))...) }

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
