package expr

import (
	"fmt"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// An aggregate has at most one argument, and skips the rows in which that is NULL. So FILTER is a CASE around
// the argument, and an aggregate of several values, or one that keeps NULLs, takes them packed in a struct.

// AggregateOptions are the optional clauses of an aggregate's call.
type AggregateOptions struct {
	Distinct bool
	OrderBy  []SortKey
	Filter   *Expr
}

// SortKey is an entry of the ORDER BY in an aggregate.
type SortKey struct {
	Value *Expr
	vector.Order
}

// Aggregate is Call for an aggregate, or for a window function without options.
func Aggregate(name string, span fault.Span, args []*Expr, options AggregateOptions) (*Expr, error) {
	for _, key := range options.OrderBy {
		if options.Distinct && !slices.ContainsFunc(args, key.Value.Equal) {
			return nil, fault.At(key.Value.Span, fault.ErrInvalid, "with DISTINCT, an aggregate can be ordered only by its argument")
		}
	}
	e, err := functions()[name].bind(&call{name: name, args: slices.Clone(args), span: span, orderBy: options.OrderBy})
	if err != nil {
		return nil, err
	}
	e.Distinct = options.Distinct
	if options.Filter == nil {
		return e, nil
	}
	condition, err := Condition(options.Filter, "FILTER")
	if err != nil {
		return nil, err
	}
	if len(e.Args) == 0 {
		e.Args = []*Expr{Constant(boolean, types.Value{Int: 1}, span)}
	}
	e.Args = []*Expr{onlyWhere(condition, e.Args[0])}
	return e, nil
}

func onlyWhere(condition, value *Expr) *Expr {
	return &Expr{Op: OpCase, Name: "case", Type: value.Type, Args: []*Expr{condition, value, nullOf(value.Type, value.Span)}, Span: value.Span}
}

const (
	packing      = "pack"
	keepsAllRows = -1
)

// Tuple returns one expression whose Args are the given ones, and stay so when its columns are replaced.
func Tuple(parts ...*Expr) *Expr {
	var later []SortKey
	for _, part := range parts[1:] {
		later = append(later, SortKey{Value: part})
	}
	return pack(parts[0], later, keepsAllRows)
}

// pack returns a struct of a value and its sort keys. It is NULL where the field at the required position is.
func pack(value *Expr, keys []SortKey, required int) *Expr {
	e := &Expr{Op: OpCall, Name: packing, Args: []*Expr{value}, Span: value.Span, seesNulls: true}
	e.Type = &types.Type{Kind: types.Struct, Fields: []types.Field{{Type: value.Type}}}
	for _, key := range keys {
		e.Args = append(e.Args, key.Value)
		// The name makes aggregates that differ only in a direction unequal.
		e.Type.Fields = append(e.Type.Fields, types.Field{Name: fmt.Sprint(key.Order), Type: key.Value.Type})
	}
	e.kernel = func(out *vector.Vector, args []*vector.Vector) error {
		out.Extend(args[0].Len)
		for i, arg := range args {
			out.Children[i].AppendRange(arg, 0, arg.Len)
		}
		if required != keepsAllRows {
			out.Nulls = append(out.Nulls, args[required].Nulls...)
		}
		return nil
	}
	return e
}

// rowOrder compares two rows of an aggregate's argument.
type rowOrder func(a *vector.Vector, i int, b *vector.Vector, j int) int

// byPackedKeys orders the rows that pack has made.
func byPackedKeys(keys []SortKey) rowOrder {
	return func(a *vector.Vector, i int, b *vector.Vector, j int) int {
		for k, key := range keys {
			if order := key.Compare(a.Children[1+k], i, b.Children[1+k], j); order != 0 {
				return order
			}
		}
		return 0
	}
}
