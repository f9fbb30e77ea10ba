package expr

import (
	"fmt"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// Accumulator holds the state of one aggregate for each group. Groups are numbered from 0.
type Accumulator interface {
	// Grow makes room for n groups.
	Grow(n int)
	// Add takes a value, from v, for each of groups. v is nil for count(*).
	Add(groups []int32, v *vector.Vector)
	// Merge takes in later rows from an accumulator of the same aggregate, which may be itself.
	// That one's group first+i is groups[i] here.
	Merge(groups []int32, other Accumulator, first int)
	// Result appends the value of a group.
	Result(out *vector.Vector, group int) error
	// Size returns about how many bytes it takes.
	Size() int
}

// NewAccumulator returns an empty accumulator for the aggregate e. DISTINCT is left to the caller.
func (e *Expr) NewAccumulator() Accumulator { return e.accumulate() }

// CountsDistinct reports whether the aggregate e is count(DISTINCT).
func (e *Expr) CountsDistinct() bool { return e.Distinct && e.Name == "count" }

// NeedsRowsInOrder reports whether the aggregate e must take all rows in one stream, and not merge parts.
func (e *Expr) NeedsRowsInOrder() bool {
	return e.Distinct && !e.CountsDistinct() || e.has(NeedsRowsInOrder)
}

// OfNoRows returns the value that the aggregate e has without rows, which is a NULL or else not nested.
func (e *Expr) OfNoRows() *Expr {
	a, result := e.NewAccumulator(), vector.New(e.Type)
	a.Grow(1)
	_ = a.Result(result, 0) // only rows can make it fail
	return Constant(e.Type, result.Value(0), e.Span)
}

// Aggregates makes the expression of an aggregate with results of type t.
func (c *Call) Aggregates(t *types.Type, accumulate func() Accumulator) (*Expr, error) {
	return &Expr{Op: OpAggregate, Name: c.Name, Args: c.Args, Span: c.Span, Type: t, accumulate: accumulate, properties: c.properties()}, nil
}

// SortKey is an entry of the ORDER BY in an aggregate.
type SortKey struct {
	Value *Expr
	vector.Order
}

const packing = "pack"

// KeepsAllRows tells Pack that no field is required.
const KeepsAllRows = -1

// Tuple returns one expression whose Args are the given ones, and stay so when its columns are replaced.
func Tuple(parts ...*Expr) *Expr {
	var later []SortKey
	for _, part := range parts[1:] {
		later = append(later, SortKey{Value: part})
	}
	return Pack(parts[0], later, KeepsAllRows)
}

// Pack returns a struct of a value and its sort keys. It is NULL where the field at the required position is.
func Pack(value *Expr, keys []SortKey, required int) *Expr {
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
		if required != KeepsAllRows {
			out.Nulls = append(out.Nulls, args[required].Nulls...)
		}
		return nil
	}
	return e
}
