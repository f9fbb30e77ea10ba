package expr

import (
	"math"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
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
