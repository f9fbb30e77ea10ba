package function

import (
	"math"

	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

// spreadOf binds a variance or, with root, a standard deviation. A sample has one degree of freedom less than its size.
func spreadOf(lostDegrees float64, root bool) expr.Binder {
	return func(c *expr.Call) (*expr.Expr, error) {
		if !takesDoubles(c, 1) {
			return nil, c.Mismatch()
		}
		return c.Aggregates(double, func() expr.Accumulator { return &spread{lostDegrees: lostDegrees, root: root} })
	}
}

type spread struct {
	lostDegrees float64
	root        bool
	groups      []moments
}

// moments follow Welford and Chan, so that a large mean does not swallow a small spread.
type moments struct{ count, mean, squares float64 }

func (m *moments) add(x float64) {
	m.count++
	delta := x - m.mean
	m.mean += delta / m.count
	m.squares += delta * (x - m.mean)
}

func (m *moments) merge(other moments) {
	switch {
	case other.count == 0:
	case m.count == 0:
		*m = other
	default:
		count, delta := m.count+other.count, other.mean-m.mean
		m.squares += other.squares + delta*delta*m.count*other.count/count
		m.mean += delta * other.count / count
		m.count = count
	}
}

func (a *spread) Grow(n int) { a.groups = grown(a.groups, n) }

func (a *spread) Size() int { return 24 * cap(a.groups) }

func (a *spread) Add(groups []int32, v *vector.Vector) {
	for i, group := range groups {
		if !v.IsNull(i) {
			a.groups[group].add(v.Floats[i])
		}
	}
}

func (a *spread) Merge(groups []int32, other expr.Accumulator, first int) {
	for i, group := range groups {
		a.groups[group].merge(other.(*spread).groups[first+i])
	}
}

func (a *spread) Result(out *vector.Vector, group int) error {
	m := a.groups[group]
	switch variance := m.squares / (m.count - a.lostDegrees); {
	case m.count <= a.lostDegrees:
		out.AppendNull()
	case a.root:
		out.AppendFloat(math.Sqrt(variance))
	default:
		out.AppendFloat(variance)
	}
	return nil
}
