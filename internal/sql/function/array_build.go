package function

import (
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

func bindZip(c *expr.Call) (*expr.Expr, error) {
	if len(c.Args) < 2 || !c.TakesAll(expr.AnArray) {
		return nil, c.Mismatch()
	}
	var fields []*types.Type
	for _, array := range c.Args {
		fields = append(fields, array.Type.Fields[0].Type)
	}
	return c.Returns(types.ListOf(types.RowOf(fields...)), expr.PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		rows, longest := out.Children[0], 0
		for _, array := range args {
			longest = max(longest, sizeOf(array, i))
		}
		rows.Extend(longest)
		for field, array := range args {
			rows.Children[field].AppendRange(array.Children[0], array.Offsets[i], array.Offsets[i+1])
			for range longest - sizeOf(array, i) {
				rows.Children[field].AppendNull()
			}
		}
		out.EndRow()
		return nil
	}))
}

func bindRepeat(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(0, expr.Anything, expr.AnInteger) {
		return nil, c.Mismatch()
	}
	return c.SeeingNulls(types.ListOf(c.Args[0].Type.WithoutKey()), func(out *vector.Vector, args []*vector.Vector) error {
		const mostRepeats = 100_000
		for i, count := range args[1].Ints[:args[1].Len] {
			if args[1].IsNull(i) {
				out.AppendNull()
				continue
			}
			if count < 0 || count > mostRepeats {
				return fault.New(fault.ErrValue, "the count must be from 0 to %d, not %d", mostRepeats, count)
			}
			if err := expr.CheckGrowth(out, int(count)*args[0].Footprint(i, i+1)); err != nil {
				return err
			}
			for range count {
				out.Children[0].AppendRow(args[0], i)
			}
			out.EndRow()
		}
		return nil
	})
}

func bindTrimArray(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(0, expr.AnArray, expr.AnInteger) {
		return nil, c.Mismatch()
	}
	return c.Returns(c.Args[0].Type, expr.PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		rows, count := elementsOf(args[0], i), args[1].Ints[i]
		if count < 0 || count > int64(len(rows)) {
			return fault.New(fault.ErrValue, "cannot take %d from an array of %d", count, len(rows))
		}
		appendArray(out, args[0].Children[0], rows[:len(rows)-int(count)])
		return nil
	}))
}

func bindNgrams(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(0, expr.AnArray, expr.AnInteger) {
		return nil, c.Mismatch()
	}
	return c.Returns(types.ListOf(c.Args[0].Type), expr.PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		if args[1].Ints[i] < 1 {
			return fault.New(fault.ErrValue, "the length must be 1 or more, not %d", args[1].Ints[i])
		}
		rows := elementsOf(args[0], i)
		length := int(min(args[1].Ints[i], int64(len(rows))))
		for first := range len(rows) - length + 1 {
			if err := expr.CheckGrowth(out, 0); err != nil {
				return err
			}
			appendArray(out.Children[0], args[0].Children[0], rows[first:first+length])
		}
		out.EndRow()
		return nil
	}))
}
