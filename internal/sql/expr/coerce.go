package expr

import (
	"math"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// promotion names a conversion to a wider type that the context implies.
const promotion = "promote"

// Promote converts e to a type that types.Common gave for its own.
func Promote(e *Expr, to *types.Type) *Expr { return promoteWith(e, to, false) }

// promoteToCompare is Promote, except that a decimal too large for the type becomes the largest
// there is. Only one side of a comparison is scaled up, so the result is still right.
func promoteToCompare(e *Expr, to *types.Type) *Expr { return promoteWith(e, to, true) }

func promoteWith(e *Expr, to *types.Type, saturate bool) *Expr {
	if e.Type.Equal(to) || e.Type.Kind == to.Kind && e.Type.IsText() {
		return e
	}
	widenArg := func(out *vector.Vector, args []*vector.Vector) error { return widen(out, args[0], saturate) }
	return fold(&Expr{Op: OpCall, Name: promotion, Args: []*Expr{e}, Span: e.Span, Type: to, kernel: widenArg})
}

// Widen fills the empty vector out with the values of in, whose type widens to that of out.
func Widen(out, in *vector.Vector) error { return widen(out, in, false) }

func widen(out, in *vector.Vector, saturate bool) error {
	from, to := in.Type, out.Type
	switch {
	case from.Kind == types.Unknown:
		out.Fill(to, types.Value{Null: true}, in.Len)
	case to.Layout() == types.Nested:
		return convertParts(out, in, Widen)
	case from.Layout() == to.Layout() && from.Scale == to.Scale && (!from.Parameter || to.Instant) && (to.Kind != types.Char || from.Kind == types.Char):
		out.AppendRange(in, 0, in.Len)
	default:
		for i := range in.Len {
			value, fits := promoteValue(in.Value(i), from, to)
			if !saturate && (!fits || to.Kind == types.Decimal && !value.Wide.HasDigits(types.MaxPrecision)) {
				return Overflow(to)
			}
			out.AppendValue(value)
		}
	}
	return nil
}

// promoteValue saturates a decimal that does not fit.
func promoteValue(v types.Value, from, to *types.Type) (types.Value, bool) {
	promoted, fits := types.Promote(v, from, to)
	if !fits {
		promoted.Wide = types.Int128{Hi: math.MaxInt64}
		if v.Int < 0 || v.Wide.Hi < 0 {
			promoted.Wide = promoted.Wide.Neg()
		}
	}
	return promoted, fits
}

// convertParts fills a nested vector, each of its parts by convert.
func convertParts(out, in *vector.Vector, convert func(out, in *vector.Vector) error) error {
	out.Extend(in.Len)
	out.Nulls = append(out.Nulls, in.Nulls...)
	out.Offsets = append(out.Offsets[:0], in.Offsets...)
	copy(out.Ints, in.Ints)
	for i, field := range out.Type.Fields {
		source := i
		if out.Type.Kind == types.Struct {
			source = types.FindField(in.Type.Fields, field.Name)
		}
		if source < 0 {
			out.Children[i].Fill(field.Type, types.Value{Null: true}, in.Len)
		} else if err := convert(out.Children[i], in.Children[source]); err != nil {
			return err
		}
	}
	return nil
}

// isQuoted reports whether a constant of type t is read as a value of the type beside it.
func isQuoted(t, beside *types.Type) bool {
	return t.Kind == types.Varchar && (beside.IsNumber() || beside.IsTime() || beside.Kind == types.Boolean || beside.Kind == types.IPAddress)
}

// readAs reads quoted text as the type beside it. A decimal keeps all its digits, so none is lost to rounding.
func readAs(v types.Value, beside *types.Type) (*types.Type, types.Value, error) {
	if v.Null {
		return beside, v, nil
	}
	if beside.Kind == types.Decimal {
		x, t, ok := types.ParseDecimal(v.Text)
		if !ok {
			return nil, v, fault.New(fault.ErrValue, "'%s' is not a valid decimal", fault.Shorten(v.Text))
		}
		return t, types.Value{Wide: x}, nil
	}
	value, err := types.ParseInZone(v.Text, beside)
	return beside, value, err
}

// adapt gives e the meaning that it has beside a value of another type.
func adapt(e *Expr, beside *types.Type) (*Expr, error) {
	switch {
	case e.Op == OpConstant && isQuoted(e.Type, beside) && !e.Type.IsCell():
		t, value, err := readAs(e.Value, beside)
		return Constant(t, value, e.Span), fault.Place(err, e.Span)
	case e.Type.Digits && beside.IsNumber():
		return Cast(e, types.DecimalOf(types.MaxPrecision, 0), false, e.Span)
	case e.Type.Key != nil && isQuoted(e.Type, beside):
		return readKey(e, beside), nil
	default:
		return e, nil
	}
}

// unify adapts the arguments to each other and returns their common type.
func (c *Call) unify() (*types.Type, error) {
	common, misfit, err := c.tryUnify()
	if misfit >= 0 {
		return nil, c.Mismatch()
	}
	return common, err
}

// tryUnify is unify, but returns the first argument that does not fit, or -1, with the common type of those before it.
func (c *Call) tryUnify() (common *types.Type, misfit int, err error) {
	beside := Null(c.Span)
	for _, arg := range c.Args {
		if arg.Type.Kind != types.Unknown && arg.Type.Kind != types.Varchar {
			beside = arg
			break
		}
	}
	common = types.Of(types.Unknown)
	for i, arg := range c.Args {
		adapted, err := adaptTo(arg, beside)
		if err != nil {
			return nil, -1, err
		}
		wider := types.Common(common, adapted.Type)
		if wider == nil {
			return common, i, nil
		}
		c.Args[i], common = adapted, wider
	}
	if !common.IsCell() {
		c.checkTexts()
	}
	return common, -1, nil
}

// PromoteAll converts the arguments to their common type and returns it.
func (c *Call) PromoteAll() (*types.Type, error) {
	common, err := c.unify()
	for i := 0; err == nil && i < len(c.Args); i++ {
		c.Args[i] = Promote(c.Args[i], common)
	}
	return common, err
}
