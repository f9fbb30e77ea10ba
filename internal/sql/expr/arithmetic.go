package expr

import (
	"math"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

func bindArithmetic(c *Call) (*Expr, error) {
	for _, arg := range c.Args {
		if arg.Type.IsTime() || arg.Type.IsInterval() {
			return bindTimeArithmetic(c)
		}
	}
	t, err := c.unify()
	switch {
	case err != nil:
		return nil, err
	case t.Kind == types.Unknown:
		return NullOf(types.Of(types.Integer), c.Span), nil
	case !t.IsNumber():
		return nil, c.Mismatch()
	case t.Kind == types.Decimal:
		return bindDecimalArithmetic(c, t)
	}
	c.Args[0], c.Args[1] = Promote(c.Args[0], t), Promote(c.Args[1], t)
	if t.IsFloat() {
		return c.Returns(t, floatArithmetic(c.Name[0]))
	}
	return c.Returns(t, integerArithmetic(c.Name[0]))
}

func floatArithmetic(op byte) Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		ExtendLike(out, args)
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

func integerArithmetic(op byte) Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		ExtendLike(out, args)
		for i, a := range args[0].Ints {
			b := args[1].Ints[i]
			result, ok := integerOperation(op, a, b)
			out.Ints[i] = result
			if ok && out.Type.Holds(result) || out.IsNull(i) {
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
		return types.Product(a, b).Int64()
	case b == 0:
		return 0, false
	case op == '/':
		return a / b, a != math.MinInt64 || b != -1
	default:
		return a % b, true
	}
}

// BindSign binds unary minus, unary plus and abs.
func BindSign(c *Call) (*Expr, error) {
	signed := Parameter{func(t *types.Type) bool { return t.IsNumber() || t.IsInterval() }, bigint}
	if !c.Takes(0, signed) {
		return nil, c.Mismatch()
	}
	if c.Name == "unary plus" {
		return c.Args[0], nil
	}
	always := c.Name == "negate"
	return c.Returns(c.Args[0].Type, PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		v := args[0].Value(i)
		if always || v.Int < 0 || v.Wide.Hi < 0 || math.Signbit(v.Float) {
			if v.Int == math.MinInt64 || !out.Type.Holds(-v.Int) {
				return Overflow(out.Type)
			}
			v = types.Value{Int: -v.Int, Float: -v.Float, Wide: v.Wide.Neg()}
		}
		out.AppendValue(v)
		return nil
	}))
}
