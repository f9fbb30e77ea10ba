package expr

import (
	"slices"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// BindConcat binds || and concat.
func BindConcat(c *Call) (*Expr, error) {
	hasKind := func(kind types.Kind) bool {
		return slices.ContainsFunc(c.Args, func(arg *Expr) bool { return arg.Type.Kind == kind })
	}
	part := AText
	if hasKind(types.Binary) {
		part = Parameter{func(t *types.Type) bool { return t.Kind == types.Binary }, types.Of(types.Binary)}
	}
	switch {
	case len(c.Args) >= 2 && hasKind(types.List):
		return c.concatArrays()
	case len(c.Args) < 2 || !c.TakesAll(part):
		return nil, c.Mismatch()
	}
	c.Name = "concat"
	return c.Returns(part.Null, PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		for _, arg := range args {
			out.Data = append(out.Data, arg.Bytes(i)...)
			if err := CheckTextSize(out); err != nil {
				return err
			}
		}
		out.EndRow()
		return nil
	}))
}

// concatArrays takes a value that is no array, or is less deeply nested, for an element. As in Trino, a NULL one makes the result NULL.
func (c *Call) concatArrays() (*Expr, error) {
	depthOf := func(e *Expr) (depth int) {
		for t := e.Type; t.Kind == types.List; t = t.Fields[0].Type {
			depth++
		}
		return depth
	}
	deepest := depthOf(slices.MaxFunc(c.Args, func(a, b *Expr) int { return depthOf(a) - depthOf(b) }))
	for i, arg := range c.Args {
		if depthOf(arg) < deepest && arg.Type.Kind != types.Unknown {
			c.Args[i] = KnownCase(Known(Not, Known(IsNull, arg)), Known(ArrayName, arg), Null(arg.Span))
		}
	}
	t, err := c.PromoteAll()
	if err != nil {
		return nil, err
	}
	c.Name = "concat"
	return c.Returns(t, PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		for _, arg := range args {
			out.Children[0].AppendRange(arg.Children[0], arg.Offsets[i], arg.Offsets[i+1])
		}
		out.EndRow()
		return CheckGrowth(out, -args[0].Size())
	}))
}
