package function

import (
	"bytes"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/hashset"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

func mapFunctions() []Function {
	return []Function{
		scalar("map", "[keys, values]", "map", "of two arrays of one length", bindMap),
		scalar("map_keys", "map", "array", "its keys", mapPart(0)).
			with(expr.NeverFails),
		scalar("map_values", "map", "array", "its values", mapPart(1)).
			with(expr.NeverFails),
		scalar("map_entries", "map", "array of rows", "its keys beside their values", bindMapEntries),
		scalar("map_from_entries", "array of rows", "map", "of those keys and values", fromEntries(false)),
		scalar("multimap_from_entries", "array of rows", "map", "with an array of the values of each key", fromEntries(true)),
		scalar("map_concat", "map, map, ...", "map", "their entries; the last of a key counts", bindMapConcat),
		scalar("split_to_map", "text, between entries, after a key", "map(varchar, varchar)", "the entries of a text such as a=1&b=2", splitsToMap(false)),
		scalar("split_to_multimap", "text, between entries, after a key", "map(varchar, array(varchar))", "the same, where a key may repeat", splitsToMap(true)),

		higherOrder("map_filter", "map, (key, value) -> condition", "the same", "the entries of which it is true"),
		higherOrder("transform_keys", "map, (key, value) -> key", "map", "with those keys"),
		higherOrder("transform_values", "map, (key, value) -> value", "map", "with those values"),
	}
}

var (
	nothing = expr.Anything.Null
	aMap    = expr.Parameter{Accepts: func(t *types.Type) bool { return t.Kind == types.Map }, Null: types.MapOf(nothing, nothing)}

	aListOfPairs = expr.Parameter{
		Accepts: func(t *types.Type) bool {
			return t.Kind == types.List && t.Fields[0].Type.Kind == types.Struct && len(t.Fields[0].Type.Fields) == 2
		},
		Null: types.ListOf(types.RowOf(nothing, nothing)),
	}
)

func bindMap(c *expr.Call) (*expr.Expr, error) {
	if len(c.Args) == 0 {
		empty, _ := expr.Operator(expr.ArrayName, c.Span) // no elements can clash
		c.Args = []*expr.Expr{empty, empty}
	}
	if !c.Takes(0, expr.AnArray, expr.AnArray) {
		return nil, c.Mismatch()
	}
	t := types.MapOf(c.Args[0].Type.Fields[0].Type, c.Args[1].Type.Fields[0].Type)
	return c.Returns(t, expr.PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		if keys, values := sizeOf(args[0], i), sizeOf(args[1], i); keys != values {
			return fault.New(fault.ErrValue, "a map of %s needs as many values, not %d", fault.Counted(keys, "key"), values)
		}
		for part, array := range args {
			out.Children[part].AppendRange(array.Children[0], array.Offsets[i], array.Offsets[i+1])
		}
		return expr.EndNested(out)
	}))
}

// mapPart binds map_keys, which is part 0, or map_values.
func mapPart(part int) expr.Binder {
	return func(c *expr.Call) (*expr.Expr, error) {
		if !c.Takes(0, aMap) {
			return nil, c.Mismatch()
		}
		return c.Returns(types.ListOf(c.Args[0].Type.Fields[part].Type), expr.PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
			out.Children[0].AppendRange(args[0].Children[part], args[0].Offsets[i], args[0].Offsets[i+1])
			out.EndRow()
			return nil
		}))
	}
}

func bindMapEntries(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(0, aMap) {
		return nil, c.Mismatch()
	}
	parts := c.Args[0].Type.Fields
	return c.Returns(types.ListOf(types.RowOf(parts[0].Type, parts[1].Type)), expr.PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		pairs := out.Children[0]
		pairs.Extend(sizeOf(args[0], i))
		for part, values := range args[0].Children {
			pairs.Children[part].AppendRange(values, args[0].Offsets[i], args[0].Offsets[i+1])
		}
		out.EndRow()
		return nil
	}))
}

// mapTypeOf returns the type of a map or, if keys may repeat, of one that has an array for each.
func mapTypeOf(key, value *types.Type, keysRepeat bool) *types.Type {
	if keysRepeat {
		value = types.ListOf(value)
	}
	return types.MapOf(key, value)
}

// appendEntries makes a map of that type from some rows of keys and values.
func appendEntries(out, keys, values *vector.Vector, rows []int, keysRepeat bool) error {
	if keysRepeat && !slices.ContainsFunc(rows, keys.IsNull) {
		appendMultimap(out, keys, values, rows)
		return nil
	}
	for _, row := range rows {
		out.Children[0].AppendRow(keys, row)
		if !keysRepeat {
			out.Children[1].AppendRow(values, row)
		}
	}
	return expr.EndNested(out)
}

func appendMultimap(out, keys, values *vector.Vector, rows []int) {
	var seen hashset.Keys
	var byKey [][]int
	for _, row := range rows {
		number, isNew := seen.Add(keys.AppendKey(nil, row))
		if isNew {
			byKey = append(byKey, nil)
		}
		byKey[number] = append(byKey[number], row)
	}
	for _, ofKey := range byKey {
		out.Children[0].AppendRow(keys, ofKey[0])
		appendArray(out.Children[1], values, ofKey)
	}
	out.EndRow()
}

func fromEntries(keysRepeat bool) expr.Binder {
	return func(c *expr.Call) (*expr.Expr, error) {
		if !c.Takes(0, aListOfPairs) {
			return nil, c.Mismatch()
		}
		pair := c.Args[0].Type.Fields[0].Type.Fields
		return c.Returns(mapTypeOf(pair[0].Type, pair[1].Type, keysRepeat), expr.PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
			if hasNullElement(args[0], i) {
				return fault.New(fault.ErrValue, "the entry of a map cannot be NULL")
			}
			pairs := args[0].Children[0]
			return appendEntries(out, pairs.Children[0], pairs.Children[1], elementsOf(args[0], i), keysRepeat)
		}))
	}
}

func bindMapConcat(c *expr.Call) (*expr.Expr, error) {
	if len(c.Args) < 2 || !c.TakesAll(aMap) {
		return nil, c.Mismatch()
	}
	t, err := c.PromoteAll()
	if err != nil {
		return nil, err
	}
	return c.Returns(t, expr.PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		type entry struct {
			of  *vector.Vector
			row int
		}
		var seen hashset.Keys
		var latest []entry
		for _, m := range args {
			for _, row := range elementsOf(m, i) {
				number, _ := seen.Add(m.Children[0].AppendKey(nil, row))
				latest = grown(latest, seen.Len())
				latest[number] = entry{m, row}
			}
		}
		for _, e := range latest {
			out.Children[0].AppendRow(e.of.Children[0], e.row)
			out.Children[1].AppendRow(e.of.Children[1], e.row)
		}
		out.EndRow()
		return nil
	}))
}

func splitsToMap(keysRepeat bool) expr.Binder {
	return simple(mapTypeOf(varchar, varchar, keysRepeat), func(out *vector.Vector, args []*vector.Vector, i int) error {
		text, between, afterKey := args[0].Bytes(i), args[1].Bytes(i), args[2].Bytes(i)
		if len(between) == 0 || len(afterKey) == 0 || bytes.Equal(between, afterKey) {
			return fault.New(fault.ErrValue, "the two delimiters must differ, and not be empty")
		}
		keys, values := vector.New(varchar), vector.New(varchar)
		var rows []int
		for len(text) > 0 {
			var entry []byte
			entry, text, _ = bytes.Cut(text, between)
			key, value, found := bytes.Cut(entry, afterKey)
			if !found || bytes.Contains(value, afterKey) {
				return fault.New(fault.ErrValue, "the entry '%s' must have '%s' exactly once", fault.Shorten(string(entry)), fault.Shorten(string(afterKey)))
			}
			rows = append(rows, keys.Len)
			keys.AppendBytes(key)
			values.AppendBytes(value)
		}
		return appendEntries(out, keys, values, rows, keysRepeat)
	}, 0, expr.AText, expr.AText, expr.AText)
}
