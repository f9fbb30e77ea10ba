package expr

import (
	"math"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// RowName is the operator of ROW(a, b) and of (a, b).
const RowName = "row"

func bindRow(c *Call) (*Expr, error) {
	if len(c.Args) == 0 {
		return nil, c.Mismatch()
	}
	return c.SeeingNulls(types.RowOf(Types(c.Args)...), func(out *vector.Vector, args []*vector.Vector) error {
		out.Extend(args[0].Len)
		for i, arg := range args {
			out.Children[i].AppendRange(arg, 0, arg.Len)
		}
		return nil
	})
}

// FieldsOf returns an expression for each field of a row. Those of ROW(…) are its arguments, so they prune as they would alone.
func FieldsOf(row *Expr) []*Expr {
	if row.IsCall(RowName) {
		return row.Args
	}
	fields := make([]*Expr, len(row.Type.Fields))
	for i := range fields {
		fields[i] = FieldAt(row, i, row.Span)
	}
	return fields
}

func (c *Call) hasTwoRows() bool {
	return c.Args[0].Type.Kind == types.Struct && c.Args[1].Type.Kind == types.Struct
}

// byField applies an operator to each pair of fields of two rows.
func (c *Call) byField(name string) (tests []*Expr, _ error) {
	a, b := FieldsOf(c.Args[0]), FieldsOf(c.Args[1])
	if len(a) != len(b) || len(a) == 0 {
		return nil, fault.At(c.Span, fault.ErrInvalid, "cannot compare a row of %s with one of %d", fault.Counted(len(a), "field"), len(b))
	}
	for i := range a {
		test, err := Comparisons(a[i], b[i:i+1], c.Span, name)
		if err != nil {
			return nil, err
		}
		tests = append(tests, test...)
	}
	return tests, nil
}

// compareRows is decided by the first pair of fields that differ.
func (c *Call) compareRows() (*Expr, error) {
	equal, err := c.byField(Equal)
	switch {
	case err != nil:
		return nil, err
	case c.Name == Equal:
		return Operator(AndName, c.Span, equal...)
	case c.Name == "<>":
		return Operator(Not, c.Span, Known(AndName, equal...))
	}
	strict, err := c.byField(c.Name[:1])
	if err != nil {
		return nil, err
	}
	last := len(equal) - 1
	result := strict[last]
	if len(c.Name) > 1 {
		result = Known(OrName, result, equal[last])
	}
	for i := last - 1; i >= 0; i-- {
		result = Known(OrName, strict[i], Known(AndName, equal[i], result))
	}
	return result, nil
}

// rowsAreDistinct tells a NULL from a row of NULLs.
func (c *Call) rowsAreDistinct() (*Expr, error) {
	distinct, err := c.byField(IsDistinct)
	if err != nil {
		return nil, err
	}
	if !c.Args[0].IsCall(RowName) || !c.Args[1].IsCall(RowName) {
		distinct = append(distinct, Known("<>", Known(IsNull, c.Args[0]), Known(IsNull, c.Args[1])))
	}
	return Operator(OrName, c.Span, distinct...)
}

// compareCollections takes two arrays or maps that have a common type.
func (c *Call) compareCollections(t *types.Type) (*Expr, error) {
	passes := outcomesOf(c.Name)
	isOrdering := passes[0] != passes[2]
	if t.Kind == types.Union || t.Kind == types.Map && isOrdering {
		return nil, c.Mismatch()
	}
	c.Args[0], c.Args[1] = promoteToCompare(c.Args[0], t), promoteToCompare(c.Args[1], t)
	c.Name = collectionPrefix + c.Name
	return c.Returns(boolean, PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		if isOrdering {
			out.AppendInt(types.Bool(passes[1+vector.Compare(args[0], i, args[1], i)]))
			return nil
		}
		switch equalityOf(args[0], i, args[1], i) {
		case unknown:
			out.AppendNull()
		case equal:
			out.AppendInt(types.Bool(passes[1]))
		default:
			out.AppendInt(types.Bool(!passes[1]))
		}
		return nil
	}))
}

// collectionPrefix keeps such a comparison from becoming the key of a join, for which NULL elements would be equal.
const collectionPrefix = "elements "

// equality is what = gives. That of a whole is the greatest of its parts'.
type equality uint8

const (
	equal equality = iota
	unknown
	unequal
)

func equalityOf(a *vector.Vector, i int, b *vector.Vector, j int) (result equality) {
	switch kind := a.Type.Kind; {
	case a.IsNull(i) || b.IsNull(j):
		return unknown
	case kind == types.Struct:
		for field := range a.Children {
			result = max(result, equalityOf(a.Children[field], i, b.Children[field], j))
		}
		return result
	case kind == types.List || kind == types.Map:
		return equalityOfElements(a, i, b, j)
	case vector.Compare(a, i, b, j) != 0 || a.Type.IsFloat() && math.IsNaN(a.Floats[i]):
		return unequal
	default:
		return equal
	}
}

func equalityOfElements(a *vector.Vector, i int, b *vector.Vector, j int) (result equality) {
	ours, theirs, count := a.Offsets[i], b.Offsets[j], a.Offsets[i+1]-a.Offsets[i]
	if count != b.Offsets[j+1]-theirs {
		return unequal
	}
	last := len(a.Children) - 1
	var byKey map[string]int
	if a.Type.Kind == types.Map {
		byKey = make(map[string]int, count)
		for at := theirs; at < theirs+count; at++ {
			byKey[string(b.Children[0].AppendKey(nil, at))] = at
		}
	}
	for n := 0; n < count && result != unequal; n++ {
		other, isThere := theirs+n, true
		if byKey != nil {
			other, isThere = byKey[string(a.Children[0].AppendKey(nil, ours+n))]
		}
		if !isThere {
			return unequal
		}
		result = max(result, equalityOf(a.Children[last], ours+n, b.Children[last], other))
	}
	return result
}
