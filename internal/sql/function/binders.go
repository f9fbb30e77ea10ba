package function

import (
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

var (
	boolean   = types.Of(types.Boolean)
	integer   = types.Of(types.Integer)
	bigint    = types.Of(types.BigInt)
	double    = types.Of(types.Double)
	varchar   = types.Of(types.Varchar)
	varbinary = types.Of(types.Binary)
	date      = types.Of(types.Date)
	timestamp = types.Of(types.Timestamp)
	instant   = &types.Type{Kind: types.Timestamp, Instant: true}
	texts     = types.ListOf(varchar)
)

// The parameters that several families have, beside those that they share with the operators.
var (
	aNumber       = expr.Parameter{Accepts: (*types.Type).IsNumber, Null: bigint}
	aBinary       = expr.Parameter{Accepts: func(t *types.Type) bool { return t.Kind == types.Binary }, Null: varbinary}
	aTextOrBinary = expr.Parameter{Accepts: func(t *types.Type) bool { return t.Layout() == types.Bytes }, Null: varchar}
)

// The orders whose first value is the greatest and the least. In both, NaN wins only where there is nothing else.
var (
	greatestFirst = vector.Order{Descending: true, NullsFirst: true}
	leastFirst    = vector.Order{}
)

// simple binds a function with a fixed result type.
func simple(result *types.Type, f expr.RowFunc, optional int, parameters ...expr.Parameter) expr.Binder {
	return func(c *expr.Call) (*expr.Expr, error) {
		if !c.Takes(optional, parameters...) {
			return nil, c.Mismatch()
		}
		return c.Returns(result, expr.PerRow(f))
	}
}

// withPattern binds a function with a fixed result type whose second argument is compiled.
func withPattern[T any](result *types.Type, compile func(string) (T, error), rowsOf func(T) expr.RowFunc, optional int, parameters ...expr.Parameter) expr.Binder {
	return func(c *expr.Call) (*expr.Expr, error) {
		if !c.Takes(optional, parameters...) {
			return nil, c.Mismatch()
		}
		return expr.ReturnsCompiled(c, result, 1, compile, rowsOf)
	}
}
