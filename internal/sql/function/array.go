package function

import (
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/hashset"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

func arrayFunctions() []Function {
	return []Function{
		scalar("cardinality", "array | map", "bigint", "the number of elements", simple(bigint, cardinality, 0, expr.ACollection)).
			with(expr.NeverFails),
		scalar("contains", "array, value | network, ipaddress", "boolean", "whether the array has the value, or the network the address", bindContains).
			with(expr.NeverFails),
		scalar("element_at", "array, index | map, key", "the element's type", "like a subscript, but NULL where there is no such element", expr.BindSubscript),
		scalar("array_position", "array, value", "bigint", "where the value first is, from 1, or 0", bindArrayPosition),
		scalar("array_min", "array", "the element's type", "the least element, or NULL if any is", firstElementIn(leastFirst)),
		scalar("array_max", "array", "the element's type", "the greatest element, or NULL if any is", firstElementIn(greatestFirst)),
		scalar(ArraysOverlap, "array, array", "boolean", "whether they share an element", bindArraysOverlap),

		scalar("array_join", "array, separator [, text for NULL]", "varchar", "the elements joined", simple(varchar, arrayJoin, 1, aFlatList, expr.AText, expr.AText)).
			with(expr.UsesCastOfElements),
		scalar("array_distinct", "array", "the same", "without repeats", rearranges(distinctElements)),
		scalar("array_sort", "array", "the same", "ascending, with NULLs last", rearranges(sortedElements)),
		scalar("slice", "array, start, length", "the same", "elements from start, counted from 1 or from the end", bindSlice),
		scalar("flatten", "array of arrays", "array", "their elements in one array", bindFlatten),
		scalar("sequence", "start, stop [, step]", "array", "the integers, dates or timestamps from start to stop", bindSequence),

		scalar("array_union", "array, array", "array", "the elements of either, without repeats", ofTwoArrays(nil, arrayUnion)),
		scalar("array_intersect", "array, array", "array", "the elements of both, without repeats", ofTwoArrays(nil, membersOfFirst(true))),
		scalar("array_except", "array, array", "array", "the elements of only the first, without repeats", ofTwoArrays(nil, membersOfFirst(false))),
		scalar("contains_sequence", "array, array", "boolean", "whether the second is a run of the first", ofTwoArrays(boolean, containsSequence)),
		scalar("array_remove", "array, value", "array", "without the elements that equal the value", bindArrayRemove),
		scalar("array_histogram", "array", "map", "how often each element occurs", bindArrayHistogram),
		scalar("trim_array", "array, count", "the same", "without that many at its end", bindTrimArray),
		scalar("repeat", "value, count", "array", "the value that many times", bindRepeat),
		scalar("ngrams", "array, length", "array of arrays", "its runs of that length", bindNgrams),
		scalar("zip", "array, array, ...", "array of rows", "their elements side by side", bindZip),

		higherOrder("zip_with", "array, array, (x, y) -> value", "array", "that value for each pair of elements"),
		higherOrder("reduce", "array, start, (state, x) -> state, state -> value", "the value's type", "the value of the state after all elements"),
		higherOrder(expr.AnyMatch, "array, x -> condition", "boolean", "whether it is true of an element"),
		higherOrder(expr.AllMatch, "array, x -> condition", "boolean", "whether it is true of all elements"),
		higherOrder(expr.NoneMatch, "array, x -> condition", "boolean", "whether it is true of no element"),
		higherOrder(expr.Filter, "array, x -> condition", "the same", "the elements of which it is true"),
		higherOrder(expr.Transform, "array, x -> value", "array", "that value for each element"),
	}
}

var (
	anOrderedList = expr.Parameter{Accepts: func(t *types.Type) bool { return t.Kind == types.List && t.Fields[0].Type.Kind != types.Map }, Null: expr.AnArray.Null}
	aFlatList     = expr.Parameter{Accepts: func(t *types.Type) bool { return t.Kind == types.List && t.Fields[0].Type.Layout() != types.Nested }, Null: expr.AnArray.Null}
	aListOfLists  = expr.Parameter{Accepts: func(t *types.Type) bool { return t.Kind == types.List && t.Fields[0].Type.Kind == types.List }, Null: types.ListOf(expr.AnArray.Null)}
)

// rearranges binds a function that gives some of an array's elements. choose gets all their rows, and may change that slice.
func rearranges(choose func(elements *vector.Vector, rows []int) []int) expr.Binder {
	return func(c *expr.Call) (*expr.Expr, error) {
		if !c.Takes(0, anOrderedList) {
			return nil, c.Mismatch()
		}
		return c.Returns(c.Args[0].Type, expr.PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
			elements := args[0].Children[0]
			appendArray(out, elements, choose(elements, elementsOf(args[0], i)))
			return nil
		}))
	}
}

func reversedElements(_ *vector.Vector, rows []int) []int {
	slices.Reverse(rows)
	return rows
}

func sortedElements(elements *vector.Vector, rows []int) []int {
	slices.SortStableFunc(rows, func(a, b int) int { return vector.Compare(elements, a, elements, b) })
	return rows
}

func distinctElements(elements *vector.Vector, rows []int) []int {
	var seen hashset.Keys
	var key []byte
	return slices.DeleteFunc(rows, func(row int) bool {
		key = elements.AppendKey(key[:0], row)
		_, isNew := seen.Add(key)
		return !isNew
	})
}

// firstElementIn binds array_max or array_min, which a NULL element makes NULL.
func firstElementIn(order vector.Order) expr.Binder {
	return func(c *expr.Call) (*expr.Expr, error) {
		if !c.Takes(0, anOrderedList) {
			return nil, c.Mismatch()
		}
		return c.Returns(c.Args[0].Type.Fields[0].Type, expr.PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
			elements, best, end := args[0].Children[0], args[0].Offsets[i], args[0].Offsets[i+1]
			if best == end || hasNullElement(args[0], i) {
				out.AppendNull()
				return nil
			}
			for at := best + 1; at < end; at++ {
				if order.Compare(elements, at, elements, best) < 0 {
					best = at
				}
			}
			out.AppendRow(elements, best)
			return nil
		}))
	}
}

func hasNullElement(arrays *vector.Vector, i int) bool {
	nulls := arrays.Children[0].Nulls
	return len(nulls) > 0 && slices.Contains(nulls[arrays.Offsets[i]:arrays.Offsets[i+1]], true)
}

func arrayJoin(out *vector.Vector, args []*vector.Vector, i int) error {
	elements, separator := args[0].Children[0], []byte(nil)
	given := args[0].Footprint(i, i+1)
	for at := args[0].Offsets[i]; at < args[0].Offsets[i+1]; at++ {
		if elements.IsNull(at) && len(args) < 3 {
			continue
		}
		if err := expr.CheckGrowth(out, -given); err != nil {
			return err
		}
		out.Data = append(out.Data, separator...)
		separator = args[1].Bytes(i)
		switch {
		case elements.IsNull(at):
			out.Data = append(out.Data, args[2].Bytes(i)...)
		case elements.Type.IsText():
			out.Data = append(out.Data, elements.Bytes(at)...)
		default:
			out.Data = append(out.Data, expr.CastToText(elements.Value(at), elements.Type)...)
		}
	}
	out.EndRow()
	return nil
}

func bindArrayPosition(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(0, expr.AnArray, expr.Anything) {
		return nil, c.Mismatch()
	}
	return c.ReturnsSearch(bigint, func(out *vector.Vector, args []*vector.Vector, i, found int) error {
		out.AppendInt(int64(max(0, 1+found-args[0].Offsets[i])))
		return nil
	})
}

// ArraysOverlap names that function.
const ArraysOverlap = "arrays_overlap"

func bindArraysOverlap(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(0, expr.AnArray, expr.AnArray) {
		return nil, c.Mismatch()
	}
	if _, err := c.PromoteAll(); err != nil {
		return nil, err
	}
	return c.Returns(boolean, expr.PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		a, b := args[0], args[1]
		found := overlaps(a, b, i)
		isEmpty := a.Offsets[i] == a.Offsets[i+1] || b.Offsets[i] == b.Offsets[i+1]
		unknown := !found && !isEmpty && (hasNullElement(a, i) || hasNullElement(b, i))
		out.AppendValue(types.Value{Null: unknown, Int: types.Bool(found)})
		return nil
	}))
}

// overlaps sorts the shorter of two arrays, and searches it for each element of the other.
func overlaps(a, b *vector.Vector, i int) bool {
	if sizeOf(a, i) > sizeOf(b, i) {
		a, b = b, a
	}
	few, many := a.Children[0], b.Children[0]
	var room [16]int
	sorted := room[:0]
	for at := a.Offsets[i]; at < a.Offsets[i+1]; at++ {
		sorted = append(sorted, at)
	}
	sortedElements(few, sorted)
	for at := b.Offsets[i]; at < b.Offsets[i+1]; at++ {
		place, found := slices.BinarySearchFunc(sorted, at, func(x, y int) int { return vector.Compare(few, x, many, y) })
		if found && expr.RowsEqual(few, sorted[place], many, at) {
			return true
		}
	}
	return false
}

func bindSlice(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(0, expr.AnArray, expr.AnInteger, expr.AnInteger) {
		return nil, c.Mismatch()
	}
	return c.Returns(c.Args[0].Type, expr.PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		first, start, length := args[0].Offsets[i], args[1].Ints[i], args[2].Ints[i]
		size := int64(args[0].Offsets[i+1] - first)
		switch {
		case length < 0:
			return fault.New(fault.ErrValue, "the length must be 0 or more, not %d", length)
		case start == 0:
			return expr.ErrSubscriptZero
		case start < 0:
			start += size + 1
		}
		if start >= 1 && start <= size {
			first += int(start - 1)
			out.Children[0].AppendRange(args[0].Children[0], first, first+int(min(length, size-start+1)))
		}
		out.EndRow()
		return nil
	}))
}

func bindFlatten(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(0, aListOfLists) {
		return nil, c.Mismatch()
	}
	return c.Returns(c.Args[0].Type.Fields[0].Type, expr.PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		inner := args[0].Children[0]
		for at := args[0].Offsets[i]; at < args[0].Offsets[i+1]; at++ {
			if !inner.IsNull(at) {
				out.Children[0].AppendRange(inner.Children[0], inner.Offsets[at], inner.Offsets[at+1])
			}
		}
		out.EndRow()
		return nil
	}))
}

// sizeOf returns the number of elements in a row of arrays or maps.
func sizeOf(v *vector.Vector, i int) int { return v.Offsets[i+1] - v.Offsets[i] }

// elementsOf returns their positions.
func elementsOf(v *vector.Vector, i int) []int {
	rows := make([]int, sizeOf(v, i))
	for at := range rows {
		rows[at] = v.Offsets[i] + at
	}
	return rows
}

func appendArray(out, elements *vector.Vector, rows []int) {
	for _, row := range rows {
		out.Children[0].AppendRow(elements, row)
	}
	out.EndRow()
}

func cardinality(out *vector.Vector, args []*vector.Vector, i int) error {
	out.AppendInt(int64(sizeOf(args[0], i)))
	return nil
}

func bindContains(c *expr.Call) (*expr.Expr, error) {
	if len(c.Args) == 2 && c.Args[0].Type.IsText() && c.Takes(0, expr.AText, anAddress) {
		return bindNetworkContains(c)
	}
	if !c.Takes(0, expr.AnArray, expr.Anything) {
		return nil, c.Mismatch()
	}
	if t, values, _ := c.Args[0].ConstantElements(); len(values) > 0 {
		return expr.In(c.Args[1], expr.MembersAt(len(values), func(i int) expr.Member { return expr.Member{Type: t, Value: values[i], Span: c.Span} }), nil, c.Span)
	}
	return c.ReturnsSearch(boolean, func(out *vector.Vector, args []*vector.Vector, i, found int) error {
		out.AppendValue(types.Value{Null: found < 0 && hasNullElement(args[0], i), Int: types.Bool(found >= 0)})
		return nil
	})
}
