package function

import (
	"math/big"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

func bindCount(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(1, expr.Anything) {
		return nil, c.Mismatch()
	}
	return c.Aggregates(bigint, func() expr.Accumulator { return new(counter) })
}

func bindCountIf(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(0, expr.ABoolean) {
		return nil, c.Mismatch()
	}
	c.Args[0] = onlyWhere(c.Args[0], expr.Constant(boolean, types.Value{Int: 1}, c.Span))
	return bindCount(c)
}

type counter struct{ counts []int64 }

func (a *counter) Grow(n int) { a.counts = grown(a.counts, n) }

func (a *counter) Size() int { return 8 * cap(a.counts) }

func (a *counter) Add(groups []int32, v *vector.Vector) {
	switch counts := a.counts; {
	case v != nil && len(v.Nulls) > 0:
		for i, group := range groups {
			counts[group] += types.Bool(!v.Nulls[i])
		}
	case len(counts) == 1:
		counts[0] += int64(len(groups))
	default:
		for _, group := range groups {
			counts[group]++
		}
	}
}

func (a *counter) Merge(groups []int32, other expr.Accumulator, first int) {
	for i, n := range other.(*counter).counts[first:][:len(groups)] {
		a.counts[groups[i]] += n
	}
}

func (a *counter) Result(out *vector.Vector, group int) error {
	out.AppendInt(a.counts[group])
	return nil
}

// bindSum binds sum and avg.
func bindSum(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(0, aNumber) {
		return nil, c.Mismatch()
	}
	t, mean := c.Args[0].Type, c.Name == "avg"
	switch {
	case t.IsInteger() && mean:
		t = double
	case t.IsInteger():
		t = bigint
	case t.Kind == types.Decimal && !mean:
		t = types.DecimalOf(types.MaxPrecision, t.Scale)
	}
	return c.Aggregates(t, func() expr.Accumulator { return &summer{mean: mean} })
}

// summer adds exact numbers in 128 bits and more, so that whether a sum overflows does not depend on its order.
type summer struct {
	mean bool
	sums []sum
}

type sum struct {
	exact   types.Int128
	carries int64 // multiples of 2^128 that exact has wrapped by
	float   float64
	count   int64
}

func (s *sum) add(x types.Int128) {
	var fits bool
	if s.exact, fits = s.exact.Add(x); !fits {
		s.carries += x.Hi>>63 | 1
	}
}

func (a *summer) Grow(n int) { a.sums = grown(a.sums, n) }

func (a *summer) Size() int { return 40 * cap(a.sums) }

func (a *summer) Add(groups []int32, v *vector.Vector) {
	if v.Type.Layout() == types.Wides {
		a.addWides(groups, v.Wides, v.Nulls)
		return
	}
	layout, nulls := v.Type.Layout(), v.Nulls
	for i, group := range groups {
		if len(nulls) > 0 && nulls[i] {
			continue
		}
		s := &a.sums[group]
		s.count++
		if layout == types.Floats {
			s.float += v.Floats[i]
		} else {
			s.add(types.Wide(v.Ints[i]))
		}
	}
}

// addWides adds a NULL as zero, since a branch on it cannot be predicted.
func (a *summer) addWides(groups []int32, values []types.Int128, nulls []bool) {
	sums, values := a.sums, values[:len(groups)]
	for i, group := range groups {
		present := int64(1)
		if len(nulls) > 0 {
			present -= types.Bool(nulls[i])
		}
		s := &sums[group]
		s.count += present
		s.add(types.Int128{Hi: values[i].Hi & -present, Lo: values[i].Lo & uint64(-present)})
	}
}

func (a *summer) Merge(groups []int32, other expr.Accumulator, first int) {
	for i, part := range other.(*summer).sums[first:][:len(groups)] {
		s := &a.sums[groups[i]]
		s.add(part.exact)
		s.carries, s.float, s.count = s.carries+part.carries, s.float+part.float, s.count+part.count
	}
}

func (a *summer) Result(out *vector.Vector, group int) error {
	s, divisor := a.sums[group], int64(1)
	if a.mean {
		divisor = s.count
	}
	switch n, small := s.exact.Int64(); {
	case s.count == 0:
		out.AppendNull()
	case out.Type.IsFloat():
		out.AppendFloat((s.float + types.DecimalToFloat(s.exact, 0, double)) / float64(divisor))
	case out.Type.Kind == types.BigInt && small:
		out.AppendInt(n)
	case out.Type.Kind == types.BigInt:
		return expr.Overflow(out.Type)
	default:
		result, fits := s.exact, true
		if a.mean {
			result = result.DivRound(types.Wide(divisor))
		}
		if s.carries != 0 {
			total := big.NewInt(s.carries)
			total.Lsh(total, 128).Add(total, s.exact.Big())
			result, fits = types.FromBig(types.BigDivRound(total, big.NewInt(divisor)))
		}
		if !fits || !result.HasDigits(types.MaxPrecision) {
			return expr.Overflow(out.Type)
		}
		out.AppendWide(result)
	}
	return nil
}
