package expr

import (
	"math"
	"math/big"

	"github.com/minisql/minisql/internal/fault"
	"github.com/minisql/minisql/internal/types"
	"github.com/minisql/minisql/internal/vector"
)

func bindArithmetic(c *call) (*Expr, error) {
	for _, arg := range c.args {
		if arg.Type.IsTime() || arg.Type.IsInterval() {
			return bindTimeArithmetic(c)
		}
	}
	t, err := c.unify()
	switch {
	case err != nil:
		return nil, err
	case t.Kind == types.Unknown:
		return nullOf(types.Of(types.Integer), c.span), nil
	case !t.IsNumber():
		return nil, c.mismatch()
	case t.Kind == types.Decimal:
		return bindDecimalArithmetic(c, t)
	}
	c.args[0], c.args[1] = promote(c.args[0], t), promote(c.args[1], t)
	if t.IsFloat() {
		return c.returns(t, floatArithmetic(c.name[0]))
	}
	return c.returns(t, integerArithmetic(c.name[0]))
}

func floatArithmetic(op byte) kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		extendLike(out, args)
		for i, a := range args[0].Floats {
			switch b := args[1].Floats[i]; op {
			case '+':
				a += b
			case '-':
				a -= b
			case '*':
				a *= b
			case '/':
				a /= b
			default:
				a = math.Mod(a, b)
			}
			if out.Type.Kind == types.Real {
				a = float64(float32(a))
			}
			out.Floats[i] = a
		}
		return nil
	}
}

func integerArithmetic(op byte) kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		extendLike(out, args)
		for i, a := range args[0].Ints {
			b := args[1].Ints[i]
			result, ok := integerOperation(op, a, b)
			if out.Ints[i] = result; ok && out.Type.Holds(result) || out.IsNull(i) {
				continue
			}
			if b == 0 {
				return errDivisionByZero
			}
			return fault.New(fault.ErrValue, "%s overflow: %d %c %d", out.Type, a, op, b)
		}
		return nil
	}
}

func integerOperation(op byte, a, b int64) (int64, bool) {
	switch {
	case op == '+':
		return a + b, (a+b > a) == (b > 0)
	case op == '-':
		return a - b, (a-b < a) == (b > 0)
	case op == '*':
		product, _ := types.Wide(a).Mul(types.Wide(b))
		return product.Int64()
	case b == 0:
		return 0, false
	case op == '/':
		return a / b, a != math.MinInt64 || b != -1
	default:
		return a % b, true
	}
}

func bindDecimalArithmetic(c *call, common *types.Type) (*Expr, error) {
	for i, arg := range c.args {
		if arg.Type.Kind == types.Unknown {
			c.args[i] = promote(arg, common)
		} else {
			c.args[i] = promote(arg, arg.Type.AsDecimal())
		}
	}
	op, a, b := c.name[0], c.args[0].Type, c.args[1].Type
	// Each operand is scaled up by its shift, so that the operation gives the result's scale.
	scale := max(a.Scale, b.Scale)
	aShift, bShift := scale-a.Scale, scale-b.Scale
	precision := max(a.Precision-a.Scale, b.Precision-b.Scale) + scale + 1
	switch op {
	case '*':
		precision, scale, aShift, bShift = a.Precision+b.Precision, a.Scale+b.Scale, 0, 0
	case '/':
		precision, aShift, bShift = a.Precision+b.Scale+aShift, aShift+b.Scale, 0
	case '%':
		precision = min(a.Precision-a.Scale, b.Precision-b.Scale) + scale
	}
	if scale > types.MaxPrecision {
		return nil, fault.At(c.span, fault.ErrValue, "decimal overflow: the product would have a scale of %d", scale)
	}
	return c.returns(types.DecimalOf(precision, scale), perRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		x, y := args[0].Wides[i], args[1].Wides[i]
		if y == (types.Int128{}) && (op == '/' || op == '%') {
			return errDivisionByZero
		}
		result, fits := decimalOperation(op, x, aShift, y, bShift)
		if !fits {
			result, fits = bigOperation(op, shifted(x, aShift), shifted(y, bShift))
		}
		if !fits || !result.HasDigits(types.MaxPrecision) {
			return overflow(out.Type)
		}
		out.AppendWide(result)
		return nil
	}))
}

// decimalOperation fails if a step needs more than 128 bits.
func decimalOperation(op byte, x types.Int128, xShift int, y types.Int128, yShift int) (types.Int128, bool) {
	x, xFits := x.Rescale(xShift)
	y, yFits := y.Rescale(yShift)
	switch {
	case !xFits || !yFits:
		return x, false
	case op == '+':
		return x.Add(y)
	case op == '-':
		return x.Add(y.Neg())
	case op == '*':
		return x.Mul(y)
	case op == '/':
		return x.DivRound(y), true
	}
	a, aFits := x.Int64()
	b, bFits := y.Int64()
	if !aFits || !bFits {
		return x, false
	}
	return types.Wide(a % b), true
}

func shifted(x types.Int128, shift int) *big.Int {
	return new(big.Int).Mul(x.Big(), types.BigPow10(shift))
}

func bigOperation(op byte, x, y *big.Int) (types.Int128, bool) {
	switch op {
	case '+':
		x.Add(x, y)
	case '-':
		x.Sub(x, y)
	case '*':
		x.Mul(x, y)
	case '/':
		x = types.BigDivRound(x, y)
	default:
		x.Rem(x, y)
	}
	return types.FromBig(x)
}

// bindSign binds unary minus, unary plus and abs.
func bindSign(c *call) (*Expr, error) {
	signed := parameter{func(t *types.Type) bool { return t.IsNumber() || t.IsInterval() }, bigint}
	if !c.takes(0, signed) {
		return nil, c.mismatch()
	}
	if c.name == "unary plus" {
		return c.args[0], nil
	}
	always := c.name == "negate"
	return c.returns(c.args[0].Type, perRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		v := args[0].Value(i)
		if always || v.Int < 0 || v.Wide.Hi < 0 || math.Signbit(v.Float) {
			if v.Int == math.MinInt64 || !out.Type.Holds(-v.Int) {
				return overflow(out.Type)
			}
			v = types.Value{Int: -v.Int, Float: -v.Float, Wide: v.Wide.Neg()}
		}
		out.AppendValue(v)
		return nil
	}))
}
