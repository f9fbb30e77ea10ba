package expr

import (
	"cmp"
	"math"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// takesDoubles is takes for some numbers, which it makes doubles.
func (c *call) takesDoubles(count int) bool {
	if len(c.args) != count || !c.takesAll(aNumber) {
		return false
	}
	for i, arg := range c.args {
		c.args[i] = promote(arg, double)
	}
	return true
}

// ofDouble binds a function from a double to a double.
func ofDouble(f func(float64) float64) func(*call) (*Expr, error) {
	return func(c *call) (*Expr, error) {
		if !c.takesDoubles(1) {
			return nil, c.mismatch()
		}
		return c.returns(double, func(out *vector.Vector, args []*vector.Vector) error {
			extendLike(out, args)
			for i, x := range args[0].Floats {
				out.Floats[i] = f(x)
			}
			return nil
		})
	}
}

func bindPower(c *call) (*Expr, error) {
	if !c.takesDoubles(2) {
		return nil, c.mismatch()
	}
	return c.returns(double, perRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		out.AppendFloat(pow(args[0].Floats[i], args[1].Floats[i]))
		return nil
	}))
}

func bindMod(c *call) (*Expr, error) {
	if !c.takes(0, aNumber, aNumber) {
		return nil, c.mismatch()
	}
	return Operator("%", c.span, c.args...)
}

func bindSignum(c *call) (*Expr, error) {
	if !c.takes(0, aNumber) {
		return nil, c.mismatch()
	}
	t := c.args[0].Type
	if t.Kind == types.Decimal {
		t = types.DecimalOf(1, 0)
	}
	return c.returns(t, perRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		v := args[0].Value(i)
		v.Int = int64(cmp.Compare(v.Int, 0))
		v.Wide = types.Wide(int64(v.Wide.Compare(types.Int128{})))
		if v.Float != 0 && !math.IsNaN(v.Float) {
			v.Float = math.Copysign(1, v.Float)
		}
		out.AppendValue(v)
		return nil
	}))
}

func bindTruncate(c *call) (*Expr, error) {
	if !c.takes(1, aNumber, aWhole) || len(c.args) == 2 && c.args[0].Type.IsFloat() {
		return nil, c.mismatch()
	}
	from, to := c.args[0].Type, c.args[0].Type
	if from.Kind == types.Decimal && len(c.args) == 1 {
		to = types.DecimalOf(from.Precision-from.Scale, 0)
	}
	return c.returns(to, perRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		v := args[0].Value(i)
		if from.IsFloat() {
			out.AppendFloat(math.Trunc(v.Float))
			return nil
		}
		if from.IsInteger() {
			v.Wide = types.Wide(v.Int)
		}
		places := 0
		if len(args) == 2 {
			places = int(max(-types.MaxPrecision, min(args[1].Ints[i], int64(from.Scale))))
		}
		cut := v.Wide.Big()
		cut.Quo(cut, types.BigPow10(from.Scale-places))
		v.Wide, _ = types.FromBig(cut.Mul(cut, types.BigPow10(to.Scale-places))) // it has no more digits than before
		v.Int, _ = v.Wide.Int64()
		out.AppendValue(v)
		return nil
	}))
}

// The orders whose first value is the greatest and the least. In both, NaN wins only where there is nothing else.
var (
	greatestFirst = vector.Order{Descending: true, NullsFirst: true}
	leastFirst    = vector.Order{}
)

// firstArgumentIn binds greatest or least.
func firstArgumentIn(order vector.Order) func(*call) (*Expr, error) {
	return func(c *call) (*Expr, error) {
		t, err := c.promoteAll()
		if err != nil {
			return nil, err
		}
		if len(c.args) == 0 || t.Kind == types.Map {
			return nil, c.mismatch()
		}
		return c.passesOn(t, perRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
			best := args[0]
			for _, arg := range args[1:] {
				if order.Compare(arg, i, best, i) < 0 {
					best = arg
				}
			}
			out.AppendRow(best, i)
			return nil
		}))
	}
}
