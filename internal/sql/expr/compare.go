package expr

import (
	"math"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// outcomes says, for less, equal and greater, whether a comparison is true.
type outcomes [3]bool

func outcomesOf(comparison string) outcomes {
	return outcomes{comparison[0] == '<', comparison[len(comparison)-1] == '=', comparison[0] == '>' || comparison == "<>"}
}

var mirrored = map[string]string{"=": "=", "<>": "<>", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

func (c *call) comparableType() (*types.Type, error) {
	t, err := c.unify()
	c.checkTexts()
	if err == nil && t.Layout() == types.Nested {
		err = fault.At(c.span, fault.ErrUnsupported, "comparing values of type %s is not supported", t.Kind)
	}
	return t, err
}

func isNaN(t *types.Type, v types.Value) bool { return t.IsFloat() && math.IsNaN(v.Float) }

func bindComparison(c *call) (*Expr, error) {
	c.compareStartAsText()
	t, err := c.comparableType()
	if err != nil {
		return nil, err
	}
	if c.args[0].Op == OpConstant {
		c.name, c.args[0], c.args[1] = mirrored[c.name], c.args[1], c.args[0]
	}
	operand, other := c.args[0], c.args[1]
	if other.Op == OpConstant && other.Value.Null {
		return nullOf(boolean, c.span), nil
	}
	if other.Op == OpConstant && !isNaN(other.Type, other.Value) {
		// A constant that the operand's own type can hold spares converting every row.
		value, match := narrowed(other.Type, other.Value, operand.Type)
		switch {
		case match == types.MatchOne:
			return test(c.name, operand, c.span, value), nil
		case match == types.MatchNone && c.name == "=":
			return test("in", operand, c.span), nil
		}
		return test(c.name, promoteToCompare(operand, t), c.span, promoteToCompare(other, t).Value), nil
	}
	c.args[0], c.args[1] = promoteToCompare(operand, t), promoteToCompare(other, t)
	return c.returns(boolean, compareKernel(outcomesOf(c.name)))
}

// narrowed converts a constant to the type of an exact or time operand, for which that loses nothing.
func narrowed(t *types.Type, v types.Value, operand *types.Type) (types.Value, types.Match) {
	if t.IsExact() && operand.IsExact() || t.IsTime() && operand.IsTime() && !operand.Instant {
		return types.Narrow(v, t, operand)
	}
	return v, types.MatchUnknown
}

func compareKernel(passes outcomes) kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		extendLike(out, args)
		a, b := args[0], args[1]
		if a.Type.Layout() == types.Ints {
			for i, x := range a.Ints {
				out.Ints[i] = types.Bool(passes[1+types.Bool(x > b.Ints[i])-types.Bool(x < b.Ints[i])])
			}
			return nil
		}
		for i := range out.Ints {
			out.Ints[i] = types.Bool(passes[1+vector.Compare(a, i, b, i)])
		}
		// NaN is neither less, equal nor greater.
		for i, x := range a.Floats {
			if math.IsNaN(x) || math.IsNaN(b.Floats[i]) {
				out.Ints[i] = types.Bool(passes[0] && passes[2])
			}
		}
		return nil
	}
}

func bindIsNull(c *call) (*Expr, error) {
	return c.seeingNulls(boolean, func(out *vector.Vector, args []*vector.Vector) error {
		out.Extend(args[0].Len)
		for i := range out.Ints {
			out.Ints[i] = types.Bool(args[0].IsNull(i))
		}
		return nil
	})
}

func bindIsDistinct(c *call) (*Expr, error) {
	c.compareStartAsText()
	t, err := c.unify()
	if err != nil {
		return nil, err
	}
	c.checkTexts()
	c.args[0], c.args[1] = promoteToCompare(c.args[0], t), promoteToCompare(c.args[1], t)
	return c.seeingNulls(boolean, func(out *vector.Vector, args []*vector.Vector) error {
		out.Extend(args[0].Len)
		for i := range out.Ints {
			out.Ints[i] = types.Bool(vector.Compare(args[0], i, args[1], i) != 0)
		}
		return nil
	})
}

// Comparisons returns value compared with each of others, in the way that each of names says in turn.
func Comparisons(value *Expr, others []*Expr, span fault.Span, names ...string) ([]*Expr, error) {
	// Each comparison evaluates value again, which nesting would make exponential.
	const largest = 10_000
	if value.Size() > largest {
		return nil, fault.At(span, fault.ErrLimit, "an operand that is compared several times is over the limit of %d parts", largest)
	}
	tests := make([]*Expr, len(others))
	for i, other := range others {
		var err error
		if tests[i], err = Operator(names[i%len(names)], span, value, other); err != nil {
			return nil, err
		}
	}
	return tests, nil
}

func bindBetween(c *call) (*Expr, error) {
	ends, err := Comparisons(c.args[0], c.args[1:], c.span, ">=", "<=")
	if err != nil {
		return nil, err
	}
	return Operator("and", c.span, ends...)
}
