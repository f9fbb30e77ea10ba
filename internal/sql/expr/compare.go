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

func (c *Call) comparableType() (*types.Type, error) {
	t, err := c.unify()
	c.checkTexts()
	return t, err
}

func isNaN(t *types.Type, v types.Value) bool { return t.IsFloat() && math.IsNaN(v.Float) }

func bindComparison(c *Call) (*Expr, error) {
	if c.hasTwoRows() {
		return c.compareRows()
	}
	c.compareStartAsText()
	t, err := c.comparableType()
	if err != nil {
		return nil, err
	}
	if t.Layout() == types.Nested {
		return c.compareCollections(t)
	}
	if c.Args[0].Op == OpConstant {
		c.Name, c.Args[0], c.Args[1] = mirrored[c.Name], c.Args[1], c.Args[0]
	}
	operand, other := c.Args[0], c.Args[1]
	if other.Op == OpConstant && other.Value.Null {
		return NullOf(boolean, c.Span), nil
	}
	if other.Op == OpConstant && !isNaN(other.Type, other.Value) {
		// A constant that the operand's own type can hold spares converting every row.
		value, match := narrowed(other.Type, other.Value, operand.Type)
		switch {
		case match == types.MatchOne:
			return test(c.Name, operand, c.Span, value), nil
		case match == types.MatchNone && c.Name == "=":
			return test("in", operand, c.Span), nil
		}
		return test(c.Name, promoteToCompare(operand, t), c.Span, promoteToCompare(other, t).Value), nil
	}
	c.Args[0], c.Args[1] = promoteToCompare(operand, t), promoteToCompare(other, t)
	return c.Returns(boolean, compareKernel(outcomesOf(c.Name)))
}

// narrowed converts a constant to the type of an exact or time operand, for which that loses nothing.
func narrowed(t *types.Type, v types.Value, operand *types.Type) (types.Value, types.Match) {
	if t.IsExact() && operand.IsExact() || t.IsTime() && operand.IsTime() && !operand.Instant {
		return types.Narrow(v, t, operand)
	}
	return v, types.MatchUnknown
}

func compareKernel(passes outcomes) Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		ExtendLike(out, args)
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

func bindIsNull(c *Call) (*Expr, error) {
	return c.SeeingNulls(boolean, func(out *vector.Vector, args []*vector.Vector) error {
		out.Extend(args[0].Len)
		for i := range out.Ints {
			out.Ints[i] = types.Bool(args[0].IsNull(i))
		}
		return nil
	})
}

func bindIsDistinct(c *Call) (*Expr, error) {
	if c.hasTwoRows() {
		return c.rowsAreDistinct()
	}
	c.compareStartAsText()
	t, err := c.unify()
	if err != nil {
		return nil, err
	}
	c.checkTexts()
	c.Args[0], c.Args[1] = promoteToCompare(c.Args[0], t), promoteToCompare(c.Args[1], t)
	return c.SeeingNulls(boolean, func(out *vector.Vector, args []*vector.Vector) error {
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

func bindBetween(c *Call) (*Expr, error) {
	ends, err := Comparisons(c.Args[0], c.Args[1:], c.Span, ">=", "<=")
	if err != nil {
		return nil, err
	}
	return Operator("and", c.Span, ends...)
}

// RowsEqual reports whether = is true of row i of a and row j of b.
func RowsEqual(a *vector.Vector, i int, b *vector.Vector, j int) bool {
	return !a.IsNull(i) && vector.Compare(a, i, b, j) == 0 && (!a.Type.IsFloat() || !math.IsNaN(a.Floats[i]))
}
