package expr

import (
	"github.com/minisql/minisql/internal/data/vector"
)

// BindConcat binds || and concat.
func BindConcat(c *Call) (*Expr, error) {
	if len(c.Args) < 2 || !c.TakesAll(AText) {
		return nil, c.Mismatch()
	}
	c.Name = "concat"
	return c.Returns(varchar, PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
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
