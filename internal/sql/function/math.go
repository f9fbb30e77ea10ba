package function

import (
	"cmp"
	"math"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

func mathFunctions() []Function {
	return []Function{
		scalar("abs", "number", "the same", "the magnitude", expr.BindSign),
		scalar("sign", "number", "the same", "-1, 0 or 1", bindSignum),
		scalar("mod", "number, number", "their common type", "the remainder, like %", bindMod),

		scalar("round", "number [, places]", "the same", "rounds half away from zero", bindRound).
			revised(1),
		scalar("floor", "number", "the same", "rounds down", bindStep(-1, math.Floor)),
		scalar("ceil", "number", "the same", "rounds up", bindStep(1, math.Ceil)).
			alias("ceiling"),
		scalar("truncate", "number [, places]", "the same", "rounds towards zero", bindTruncate),

		scalar("power", "base, exponent", "double", "the power", ofTwoDoubles(pow)).
			alias("pow").with(expr.UsesGoLibrary).revised(1),
		scalar("sqrt", "number", "double", "the square root", ofDouble(math.Sqrt)),
		scalar("ln", "number", "double", "the natural logarithm", ofDouble(ln)).
			with(expr.UsesGoLibrary).revised(1),
		scalar("log10", "number", "double", "the logarithm to base 10", ofDouble(log10)).
			with(expr.UsesGoLibrary).revised(1),
		scalar("exp", "number", "double", "e to that power", ofDouble(exp)).
			with(expr.UsesGoLibrary).revised(1),
		scalar("log", "base, number", "double", "the logarithm to that base", ofTwoDoubles(logarithm)).
			with(expr.UsesGoLibrary),
		scalar("atan2", "y, x", "double", "the angle of that point", ofTwoDoubles(math.Atan2)).
			with(expr.UsesGoLibrary),
		fromGo("log2", "the logarithm to base 2", log2),
		fromGo("cbrt", "the cube root", math.Cbrt),
		fromGo("sin", "the sine", math.Sin),
		fromGo("cos", "the cosine", math.Cos),
		fromGo("tan", "the tangent", math.Tan),
		fromGo("asin", "the arc sine", math.Asin),
		fromGo("acos", "the arc cosine", math.Acos),
		fromGo("atan", "the arc tangent", math.Atan),
		fromGo("sinh", "the hyperbolic sine", math.Sinh),
		fromGo("cosh", "the hyperbolic cosine", math.Cosh),
		fromGo("tanh", "the hyperbolic tangent", math.Tanh),
		scalar("degrees", "radians", "double", "the angle in degrees", ofDouble(degrees)),
		scalar("radians", "degrees", "double", "the angle in radians", ofDouble(radians)),

		scalar("pi", "", "double", "π", constantDouble(math.Pi)),
		scalar("e", "", "double", "Euler's number", constantDouble(math.E)),
		scalar("nan", "", "double", "NaN", constantDouble(math.NaN())),
		scalar("infinity", "", "double", "infinity", constantDouble(math.Inf(1))),
		scalar("is_nan", "number", "boolean", "whether it is NaN", testsDouble(math.IsNaN)),
		scalar("is_infinite", "number", "boolean", "whether it is infinite", testsDouble(isInfinite)),
		scalar("is_finite", "number", "boolean", "whether it is neither", testsDouble(isFinite)),

		scalar("width_bucket", "number, from, to, buckets | number, bounds", "bigint", "the number's bucket, from 1, or 0 before the first", bindWidthBucket),
		scalar("to_base", "integer, radix", "varchar", "its digits in that base", simple(varchar, toBase, 0, expr.AnInteger, expr.AnInteger)),
		scalar("from_base", "text, radix", "bigint", "the number with those digits", simple(bigint, fromBase, 0, expr.AText, expr.AnInteger)),
		scalar("random", "[[from,] below]", "double, or an integer", "a random number from 0 up to 1, or in that range", bindRandom).
			alias("rand"),
	}
}

func fromGo(name, description string, f func(float64) float64) Function {
	return scalar(name, "number", "double", description, ofDouble(f)).with(expr.UsesGoLibrary)
}

// takesDoubles is Takes for some numbers, which it makes doubles.
func takesDoubles(c *expr.Call, count int) bool {
	if len(c.Args) != count || !c.TakesAll(aNumber) {
		return false
	}
	for i, arg := range c.Args {
		c.Args[i] = expr.Promote(arg, double)
	}
	return true
}

// ofDouble binds a function from a double to a double.
func ofDouble(f func(float64) float64) expr.Binder {
	return func(c *expr.Call) (*expr.Expr, error) {
		if !takesDoubles(c, 1) {
			return nil, c.Mismatch()
		}
		return c.Returns(double, func(out *vector.Vector, args []*vector.Vector) error {
			expr.ExtendLike(out, args)
			for i, x := range args[0].Floats {
				out.Floats[i] = f(x)
			}
			return nil
		})
	}
}

func ofTwoDoubles(f func(a, b float64) float64) expr.Binder {
	return func(c *expr.Call) (*expr.Expr, error) {
		if !takesDoubles(c, 2) {
			return nil, c.Mismatch()
		}
		return c.Returns(double, expr.PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
			out.AppendFloat(f(args[0].Floats[i], args[1].Floats[i]))
			return nil
		}))
	}
}

func bindMod(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(0, aNumber, aNumber) {
		return nil, c.Mismatch()
	}
	return expr.Operator("%", c.Span, c.Args...)
}

func bindSignum(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(0, aNumber) {
		return nil, c.Mismatch()
	}
	t := c.Args[0].Type
	if t.Kind == types.Decimal {
		t = types.DecimalOf(1, 0)
	}
	return c.Returns(t, expr.PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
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

func bindTruncate(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(1, aNumber, expr.AnInteger) || len(c.Args) == 2 && c.Args[0].Type.IsFloat() {
		return nil, c.Mismatch()
	}
	from, to := c.Args[0].Type, c.Args[0].Type
	if from.Kind == types.Decimal && len(c.Args) == 1 {
		to = types.DecimalOf(from.Precision-from.Scale, 0)
	}
	return c.Returns(to, expr.PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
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
