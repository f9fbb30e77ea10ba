package expr

import (
	"math/big"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

func bindDecimalArithmetic(c *Call, common *types.Type) (*Expr, error) {
	for i, arg := range c.Args {
		if arg.Type.Kind == types.Unknown {
			c.Args[i] = Promote(arg, common)
		} else {
			c.Args[i] = Promote(arg, arg.Type.AsDecimal())
		}
	}
	op, a, b := c.Name[0], c.Args[0].Type, c.Args[1].Type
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
		return nil, fault.At(c.Span, fault.ErrValue, "decimal overflow: the product would have a scale of %d", scale)
	}
	anySize := PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		x, y := args[0].Wides[i], args[1].Wides[i]
		if y == (types.Int128{}) && (op == '/' || op == '%') {
			return errDivisionByZero
		}
		result, fits := decimalOperation(op, x, aShift, y, bShift)
		if !fits {
			result, fits = bigOperation(op, shifted(x, aShift), shifted(y, bShift))
		}
		if !fits || !result.HasDigits(types.MaxPrecision) {
			return Overflow(out.Type)
		}
		out.AppendWide(result)
		return nil
	})
	const mostShortShift = 18
	hasShortWay := op != '/' && op != '%' && max(aShift, bShift) <= mostShortShift
	return c.Returns(types.DecimalOf(precision, scale), func(out *vector.Vector, args []*vector.Vector) error {
		if !hasShortWay || !areShort(args[0].Wides) || !areShort(args[1].Wides) {
			return anySize(out, args)
		}
		ExtendLike(out, args)
		shortOperation(op, out.Wides, args[0].Wides, aShift, args[1].Wides, bShift)
		return nil
	})
}

// areShort reports whether all values fit 64 bits.
func areShort(values []types.Int128) bool {
	var excess int64
	for _, x := range values {
		excess |= x.Hi ^ int64(x.Lo)>>63
	}
	return excess == 0
}

// shortOperation adds, subtracts or multiplies values of 64 bits, shifted by at most 18 digits. No result has more than 38.
func shortOperation(op byte, results, xs []types.Int128, xShift int, ys []types.Int128, yShift int) {
	xs, ys = xs[:len(results)], ys[:len(results)]
	if op == '*' {
		for i, x := range xs {
			results[i] = types.Product(int64(x.Lo), int64(ys[i].Lo))
		}
		return
	}
	xFactor, yFactor := int64(types.Pow10(xShift).Lo), int64(types.Pow10(yShift).Lo)
	if op == '-' {
		yFactor = -yFactor
	}
	for i, x := range xs {
		results[i], _ = types.Product(int64(x.Lo), xFactor).Add(types.Product(int64(ys[i].Lo), yFactor))
	}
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
