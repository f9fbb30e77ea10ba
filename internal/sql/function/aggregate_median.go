package function

import (
	"math"
	"slices"

	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

func bindMedian(c *expr.Call) (*expr.Expr, error) {
	if !takesDoubles(c, 1) {
		return nil, c.Mismatch()
	}
	return c.Aggregates(double, func() expr.Accumulator { return new(medians) })
}

type medians struct {
	groups [][]float64
	values int
}

func (a *medians) Grow(n int) { a.groups = grown(a.groups, n) }

// Size allows for the spare room of each group.
func (a *medians) Size() int { return 24*cap(a.groups) + 12*a.values }

func (a *medians) Add(groups []int32, v *vector.Vector) {
	for i, group := range groups {
		if !v.IsNull(i) {
			a.groups[group] = append(a.groups[group], v.Floats[i])
			a.values++
		}
	}
}

func (a *medians) Merge(groups []int32, other expr.Accumulator, first int) {
	for i, group := range groups {
		part := other.(*medians).groups[first+i]
		a.groups[group] = append(a.groups[group], part...)
		a.values += len(part)
	}
}

func (a *medians) Result(out *vector.Vector, group int) error {
	values := a.groups[group]
	if len(values) == 0 {
		out.AppendNull()
		return nil
	}
	// Go sorts NaN first, and SQL last.
	slices.Sort(values)
	nans := 0
	for nans < len(values) && math.IsNaN(values[nans]) {
		nans++
	}
	lower := values[((len(values)-1)/2+nans)%len(values)]
	upper := values[(len(values)/2+nans)%len(values)]
	out.AppendFloat(lower/2 + upper/2)
	return nil
}
