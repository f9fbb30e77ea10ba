package expr

import (
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/hashset"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

var (
	aMap          = parameter{func(t *types.Type) bool { return t.Kind == types.Map }, &types.Type{Kind: types.Map, Fields: slices.Repeat(aList.null.Fields, 2)}}
	anOrderedList = parameter{func(t *types.Type) bool { return t.Kind == types.List && t.Fields[0].Type.Kind != types.Map }, aList.null}
	aFlatList     = parameter{func(t *types.Type) bool { return t.Kind == types.List && t.Fields[0].Type.Layout() != types.Nested }, aList.null}
	aListOfLists  = parameter{func(t *types.Type) bool { return t.Kind == types.List && t.Fields[0].Type.Kind == types.List }, types.ListOf(aList.null)}
)

// rearranges binds a function that gives some of an array's elements. choose gets all their rows, and may change that slice.
func rearranges(choose func(elements *vector.Vector, rows []int) []int) func(*call) (*Expr, error) {
	return func(c *call) (*Expr, error) {
		if !c.takes(0, anOrderedList) {
			return nil, c.mismatch()
		}
		return c.returns(c.args[0].Type, perRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
			elements, first := args[0].Children[0], args[0].Offsets[i]
			rows := make([]int, args[0].Offsets[i+1]-first)
			for at := range rows {
				rows[at] = first + at
			}
			for _, row := range choose(elements, rows) {
				out.Children[0].AppendRow(elements, row)
			}
			out.EndRow()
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
func firstElementIn(order vector.Order) func(*call) (*Expr, error) {
	return func(c *call) (*Expr, error) {
		if !c.takes(0, anOrderedList) {
			return nil, c.mismatch()
		}
		return c.returns(c.args[0].Type.Fields[0].Type, perRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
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
		if err := checkRoom(out, -given); err != nil {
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
			text, _ := toText(elements.Value(at), elements.Type, varchar) // only a length can make it fail
			out.Data = append(out.Data, text.Text...)
		}
	}
	out.EndRow()
	return nil
}

func bindArrayPosition(c *call) (*Expr, error) {
	if !c.takes(0, aList, anything) {
		return nil, c.mismatch()
	}
	return c.returnsSearch(bigint, func(out *vector.Vector, args []*vector.Vector, i, found int) error {
		out.AppendInt(int64(max(0, 1+found-args[0].Offsets[i])))
		return nil
	})
}

// ArraysOverlap names that function.
const ArraysOverlap = "arrays_overlap"

func bindArraysOverlap(c *call) (*Expr, error) {
	if !c.takes(0, aList, aList) {
		return nil, c.mismatch()
	}
	if _, err := c.promoteAll(); err != nil {
		return nil, err
	}
	return c.returns(boolean, perRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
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
	if a.Offsets[i+1]-a.Offsets[i] > b.Offsets[i+1]-b.Offsets[i] {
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
		if found && equal(few, sorted[place], many, at) {
			return true
		}
	}
	return false
}

func bindSlice(c *call) (*Expr, error) {
	if !c.takes(0, aList, aWhole, aWhole) {
		return nil, c.mismatch()
	}
	return c.returns(c.args[0].Type, perRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		first, start, length := args[0].Offsets[i], args[1].Ints[i], args[2].Ints[i]
		size := int64(args[0].Offsets[i+1] - first)
		switch {
		case length < 0:
			return fault.New(fault.ErrValue, "the length must be 0 or more, not %d", length)
		case start == 0:
			return errSubscriptZero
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

func bindFlatten(c *call) (*Expr, error) {
	if !c.takes(0, aListOfLists) {
		return nil, c.mismatch()
	}
	return c.returns(c.args[0].Type.Fields[0].Type, perRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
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

// mapPart binds map_keys, which is part 0, or map_values.
func mapPart(part int) func(*call) (*Expr, error) {
	return func(c *call) (*Expr, error) {
		if !c.takes(0, aMap) {
			return nil, c.mismatch()
		}
		return c.returns(types.ListOf(c.args[0].Type.Fields[part].Type), perRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
			out.Children[0].AppendRange(args[0].Children[part], args[0].Offsets[i], args[0].Offsets[i+1])
			out.EndRow()
			return nil
		}))
	}
}
