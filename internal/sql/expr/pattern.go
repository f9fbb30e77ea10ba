package expr

import (
	"bytes"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// returnsWith is returns for a function one of whose arguments must be compiled, such as a pattern, a path or a zone.
// A constant is compiled once, so that a bad one fails before any row is read.
func returnsWith[T any](c *call, t *types.Type, position int, compile func(string) (T, error), rowsOf func(T) rowFunc) (*Expr, error) {
	arg := c.args[position]
	if arg.Op == OpConstant && !arg.Value.Null {
		compiled, err := compile(arg.Value.Text)
		if err != nil {
			return nil, fault.Place(err, arg.Span)
		}
		return c.returns(t, func(out *vector.Vector, args []*vector.Vector) error {
			return perRow(rowsOf(compiled))(out, args)
		})
	}
	return c.returns(t, func(out *vector.Vector, args []*vector.Vector) error {
		var source []byte
		var current rowFunc
		return perRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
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

// withPattern binds a function with a fixed result type whose second argument is compiled.
func withPattern[T any](result *types.Type, compile func(string) (T, error), rowsOf func(T) rowFunc, optional int, parameters ...parameter) func(*call) (*Expr, error) {
	return func(c *call) (*Expr, error) {
		if !c.takes(optional, parameters...) {
			return nil, c.mismatch()
		}
		return returnsWith(c, result, 1, compile, rowsOf)
	}
}
