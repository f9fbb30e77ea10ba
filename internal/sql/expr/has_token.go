package expr

import (
	"slices"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/words"
)

// HasTokenName is the name of the function, and of its test.
const HasTokenName = "has_token"

// BindHasToken binds has_token. The value may also be a number or a date, which stands for its text.
func BindHasToken(c *Call) (_ *Expr, err error) {
	if len(c.Args) == 2 && (c.Args[1].Type.IsExact() || c.Args[1].Type.Kind == types.Date) {
		c.Args[1], err = Cast(c.Args[1], varchar, false, c.Args[1].Span)
		if err != nil {
			return nil, err
		}
	}
	if !c.Takes(0, Anything, AText) {
		return nil, c.Mismatch()
	}
	if value := c.Args[1]; value.Op == OpConstant && !value.Value.Null {
		return HasToken(c.Args[0], words.NewSet(value.Value.Text)), nil
	}
	return c.Returns(boolean, PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		row := vector.New(args[0].Type)
		row.AppendRow(args[0], i)
		out.AppendInt(types.Bool(len(words.NewSet(string(args[1].Bytes(i))).Matches(row)) > 0))
		return nil
	}))
}

// HasToken tests whether an operand has one of some values. For a number or a time that is an IN, which all pruning knows.
func HasToken(operand *Expr, sought *words.Set) *Expr {
	t := operand.Type
	if t.Layout() != types.Bytes && t.Layout() != types.Nested {
		return Among(operand, slices.Clone(sought.ValuesAs(t)))
	}
	match := func(v *vector.Vector, hits []int32) (n int) {
		typed := *v // a dictionary may have another type
		typed.Type = t
		for _, m := range sought.Matches(&typed) {
			if n == 0 || hits[n-1] != m.Row {
				hits[n] = m.Row
				n++
			}
		}
		return n
	}
	return fold(&Expr{Op: OpTest, Name: HasTokenName, Type: boolean, Args: []*Expr{operand}, Span: operand.Span, Tokens: sought, match: match})
}

// tokens returns the values of a test of has_token.
func (e *Expr) tokens() []string {
	if e.Tokens == nil {
		return nil
	}
	return e.Tokens.Values()
}
