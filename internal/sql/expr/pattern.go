package expr

import (
	"bytes"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// ReturnsCompiled is Returns for a function one of whose arguments must be compiled, such as a pattern, a path or a zone.
// A constant is compiled once, so that a bad one fails before any row is read.
func ReturnsCompiled[T any](c *Call, t *types.Type, position int, compile func(string) (T, error), rowsOf func(T) RowFunc) (*Expr, error) {
	arg := c.Args[position]
	if arg.Op == OpConstant && !arg.Value.Null {
		compiled, err := compile(arg.Value.Text)
		if err != nil {
			return nil, fault.Place(err, arg.Span)
		}
		return c.Returns(t, func(out *vector.Vector, args []*vector.Vector) error {
			return PerRow(rowsOf(compiled))(out, args)
		})
	}
	return c.Returns(t, func(out *vector.Vector, args []*vector.Vector) error {
		var source []byte
		var current RowFunc
		return PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
			if current == nil || !bytes.Equal(source, args[position].Bytes(i)) {
				source = args[position].Bytes(i)
				compiled, err := compile(string(source))
				if err != nil {
					return fault.Place(err, arg.Span)
				}
				current = rowsOf(compiled)
			}
			return current(out, args, i)
		})(out, args)
	})
}
