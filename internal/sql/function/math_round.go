package function

import (
	"math"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

// wholeType is the type of a number of type t without its fraction.
func wholeType(t *types.Type) *types.Type {
	if t.Kind != types.Decimal {
		return t
	}
	return types.DecimalOf(t.Precision-t.Scale+min(t.Scale, 1), 0)
}

func bindRound(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(1, aNumber, expr.AnInteger) {
		return nil, c.Mismatch()
	}
	from, to := c.Args[0].Type, wholeType(c.Args[0].Type)
	if from.Kind == types.Decimal && len(c.Args) == 2 {
		to = types.DecimalOf(from.Precision+1, from.Scale)
	}
	return c.Returns(to, expr.PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		places := 0
		if len(args) == 2 {
			places = int(max(-1000, min(args[1].Ints[i], 1000)))
		}
		if from.IsFloat() {
			out.AppendFloat(roundFloat(args[0].Floats[i], places))
			return nil
		}
		v := args[0].Value(i)
		if from.IsInteger() {
			v.Wide = types.Wide(v.Int)
		}
		places = min(places, from.Scale)
		rounded, _ := v.Wide.Rescale(places - from.Scale)
		rounded, fits := rounded.Rescale(to.Scale - places)
		n, small := rounded.Int64()
		if !fits || !rounded.HasDigits(types.MaxPrecision) || to.IsInteger() && (!small || !to.Holds(n)) {
			return expr.Overflow(to)
		}
		out.AppendValue(types.Value{Int: n, Wide: rounded})
		return nil
	}))
}

func roundFloat(f float64, places int) float64 {
	const exactPlaces = 22 // past those, math.Pow10 may round twice
	factor := math.Pow10(places)
	if max(places, -places) > exactPlaces {
		factor = pow(10, float64(places))
	}
	switch scaled := f * factor; {
	case math.IsInf(scaled, 0) || math.IsNaN(scaled):
		return f
	case factor == 0 || f == 0: // Trino rounds -0.0 to 0.0
		return 0
	default:
		return math.Round(scaled) / factor
	}
}

// bindStep binds floor, with a direction of -1, and ceil, with 1.
func bindStep(direction int, ofFloat func(float64) float64) expr.Binder {
	return func(c *expr.Call) (*expr.Expr, error) {
		if !c.Takes(0, aNumber) {
			return nil, c.Mismatch()
		}
		from := c.Args[0].Type
		if from.IsInteger() {
			return c.Args[0], nil
		}
		return c.Returns(wholeType(from), expr.PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
			if from.IsFloat() {
				out.AppendFloat(ofFloat(args[0].Floats[i]))
				return nil
			}
			nearest, _ := args[0].Wides[i].Rescale(-from.Scale)
			if back, _ := nearest.Rescale(from.Scale); args[0].Wides[i].Compare(back) == direction {
				nearest, _ = nearest.Add(types.Wide(int64(direction)))
			}
			out.AppendWide(nearest)
			return nil
		}))
	}
}
