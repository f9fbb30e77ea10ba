package function

import (
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

func conditionalFunctions() []Function {
	return []Function{
		scalar("coalesce", "value, value, ...", "their common type", "the first that is not NULL", expr.BindCoalesce),
		scalar("nullif", "a, b", "the type of a", "NULL if a = b, else a", expr.BindNullIf),
		scalar("if", "condition, a [, b]", "their common type", "a if the condition is true, else b or NULL", bindIf),
		scalar("try", "value", "the same", "the value, or NULL where a bad value makes it fail", expr.BindTry),
		scalar("typeof", "value", "varchar", "the name of its type", bindTypeOf),
		scalar("greatest", "value, ...", "their common type", "the greatest, or NULL if any is", firstArgumentIn(greatestFirst)),
		scalar("least", "value, ...", "their common type", "the least, or NULL if any is", firstArgumentIn(leastFirst)),
	}
}

func bindIf(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(1, expr.ABoolean, expr.Anything, expr.Anything) {
		return nil, c.Mismatch()
	}
	return expr.Case(append(c.Args, expr.Null(c.Span))[:3], c.Span)
}

func bindTypeOf(c *expr.Call) (*expr.Expr, error) {
	if len(c.Args) != 1 {
		return nil, c.Mismatch()
	}
	name := expr.Constant(varchar, types.Value{Text: c.Args[0].Type.String()}, c.Span)
	if !c.Args[0].HasPlaceholder() {
		return name, nil
	}
	// An aggregate must stay, since it makes its query one of groups.
	return c.SeeingNulls(varchar, func(out *vector.Vector, args []*vector.Vector) error {
		out.Fill(varchar, name.Value, args[0].Len)
		return nil
	})
}

// firstArgumentIn binds greatest or least.
func firstArgumentIn(order vector.Order) expr.Binder {
	return func(c *expr.Call) (*expr.Expr, error) {
		t, err := c.PromoteAll()
		if err != nil {
			return nil, err
		}
		if len(c.Args) == 0 || t.Kind == types.Map {
			return nil, c.Mismatch()
		}
		return c.PassesOn(t, expr.PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
			best := args[0]
			for _, arg := range args[1:] {
				if order.Compare(arg, i, best, i) < 0 {
					best = arg
				}
			}
			out.AppendRow(best, i)
			return nil
		}))
	}
}
