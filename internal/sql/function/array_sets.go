package function

import (
	"slices"

	"github.com/minisql/minisql/internal/base/hashset"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

// These take arrays for sets, in which NULL is a member like any other.

// ofTwoArrays binds a function of two arrays, which it gives one type. A nil result is that type.
func ofTwoArrays(result *types.Type, f expr.RowFunc) expr.Binder {
	return func(c *expr.Call) (*expr.Expr, error) {
		if !c.Takes(0, expr.AnArray, expr.AnArray) {
			return nil, c.Mismatch()
		}
		common, err := c.PromoteAll()
		if err != nil {
			return nil, err
		}
		if result != nil {
			common = result
		}
		return c.Returns(common, expr.PerRow(f))
	}
}

func arrayUnion(out *vector.Vector, args []*vector.Vector, i int) error {
	var seen hashset.Keys
	for _, array := range args {
		for _, row := range elementsOf(array, i) {
			if _, isNew := seen.Add(array.Children[0].AppendKey(nil, row)); isNew {
				out.Children[0].AppendRow(array.Children[0], row)
			}
		}
	}
	out.EndRow()
	return nil
}

// membersOfFirst gives those that the second array has too, or else those that it lacks.
func membersOfFirst(inSecond bool) expr.RowFunc {
	return func(out *vector.Vector, args []*vector.Vector, i int) error {
		var seen hashset.Keys
		for _, row := range elementsOf(args[1], i) {
			seen.Add(args[1].Children[0].AppendKey(nil, row))
		}
		ofSecond, elements := seen.Len(), args[0].Children[0]
		rows := slices.DeleteFunc(distinctElements(elements, elementsOf(args[0], i)), func(row int) bool {
			number, _ := seen.Add(elements.AppendKey(nil, row))
			return (int(number) < ofSecond) != inSecond
		})
		appendArray(out, elements, rows)
		return nil
	}
}

func containsSequence(out *vector.Vector, args []*vector.Vector, i int) error {
	all, sought := elementsOf(args[0], i), elementsOf(args[1], i)
	isSame := func(a, b int) bool { return vector.Compare(args[0].Children[0], a, args[1].Children[0], b) == 0 }
	found := false
	for ; !found && len(all) >= len(sought); all = all[min(1, len(all)):] {
		found = slices.EqualFunc(all[:len(sought)], sought, isSame)
	}
	out.AppendInt(types.Bool(found))
	return nil
}

func bindArrayRemove(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(0, expr.AnArray, expr.Anything) {
		return nil, c.Mismatch()
	}
	pair := []*expr.Expr{expr.Column(0, "", c.Args[0].Type.Fields[0].Type, c.Span), c.Args[1]}
	common, err := expr.Unify(pair, c.Name)
	if err != nil {
		return nil, err
	}
	c.Args = []*expr.Expr{expr.Promote(c.Args[0], types.ListOf(common)), pair[1]}
	return c.Returns(c.Args[0].Type, expr.PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		elements := args[0].Children[0]
		isRemoved := func(row int) bool { return expr.RowsEqual(elements, row, args[1], i) }
		appendArray(out, elements, slices.DeleteFunc(elementsOf(args[0], i), isRemoved))
		return nil
	}))
}

func bindArrayHistogram(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(0, expr.AnArray) {
		return nil, c.Mismatch()
	}
	return c.Returns(types.MapOf(c.Args[0].Type.Fields[0].Type, bigint), expr.PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		elements, counts, first := args[0].Children[0], out.Children[1], out.Children[1].Len
		var seen hashset.Keys
		for _, row := range slices.DeleteFunc(elementsOf(args[0], i), elements.IsNull) {
			number, isNew := seen.Add(elements.AppendKey(nil, row))
			if isNew {
				out.Children[0].AppendRow(elements, row)
				counts.AppendInt(0)
			}
			counts.Ints[first+int(number)]++
		}
		out.EndRow()
		return nil
	}))
}
