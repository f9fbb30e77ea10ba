package function

import (
	"math"

	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

// ofPairs binds a statistic of the rows in which neither of two numbers is NULL. A result that is not finite is NULL.
func ofPairs(statistic func(coMoments) float64) expr.Binder {
	return func(c *expr.Call) (*expr.Expr, error) {
		if !takesDoubles(c, 2) {
			return nil, c.Mismatch()
		}
		c.Args = []*expr.Expr{expr.Tuple(c.Args...)}
		return c.Aggregates(double, func() expr.Accumulator { return &pairs{statistic: statistic} })
	}
}

type coMoments struct {
	y, x     moments
	products float64
}

func (m *coMoments) merge(other coMoments) {
	if other.x.count == 0 {
		return
	}
	weight := m.x.count * other.x.count / (m.x.count + other.x.count)
	m.products += other.products + weight*(other.x.mean-m.x.mean)*(other.y.mean-m.y.mean)
	m.x.merge(other.x)
	m.y.merge(other.y)
}

func (m coMoments) correlation() float64 {
	return m.products / math.Sqrt(m.x.squares) / math.Sqrt(m.y.squares)
}

func (m coMoments) populationCovariance() float64 { return m.products / m.x.count }

func (m coMoments) sampleCovariance() float64 { return m.products / (m.x.count - 1) }

func (m coMoments) slope() float64 { return m.products / m.x.squares }

func (m coMoments) intercept() float64 { return m.y.mean - m.slope()*m.x.mean }

type pairs struct {
	statistic func(coMoments) float64
	groups    []coMoments
}

func (a *pairs) Grow(n int) { a.groups = grown(a.groups, n) }

func (a *pairs) Size() int { return 56 * cap(a.groups) }

func (a *pairs) Add(groups []int32, v *vector.Vector) {
	y, x := v.Children[0], v.Children[1]
	for i, group := range groups {
		if !v.IsNull(i) && !y.IsNull(i) && !x.IsNull(i) {
			a.groups[group].merge(coMoments{y: moments{count: 1, mean: y.Floats[i]}, x: moments{count: 1, mean: x.Floats[i]}})
		}
	}
}

func (a *pairs) Merge(groups []int32, other expr.Accumulator, first int) {
	for i, group := range groups {
		a.groups[group].merge(other.(*pairs).groups[first+i])
	}
}

func (a *pairs) Result(out *vector.Vector, group int) error {
	if result := a.statistic(a.groups[group]); a.groups[group].x.count > 0 && isFinite(result) {
		out.AppendFloat(result)
	} else {
		out.AppendNull()
	}
	return nil
}
