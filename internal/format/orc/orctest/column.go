package orctest

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/minisql/minisql/internal/data/types"
)

// column is one node of the type tree, with its values in each row group.
// The value of a list is its length, and a struct has none.
type column struct {
	typ    *types.Type
	groups [][]types.Value
}

// flatten returns the columns of a type in the order of their IDs.
func flatten(t *types.Type, groups [][]any) []column {
	own := column{t, make([][]types.Value, len(groups))}
	for g, group := range groups {
		for _, value := range group {
			own.groups[g] = append(own.groups[g], convert(t, value))
		}
	}
	columns := []column{own}
	for f, field := range t.Fields {
		inner := make([][]any, len(groups))
		for g, group := range groups {
			for _, value := range group {
				parts, _ := value.([]any)
				if t.Kind == types.List {
					inner[g] = append(inner[g], parts...)
				} else if value != nil {
					inner[g] = append(inner[g], parts[f])
				}
			}
		}
		columns = append(columns, flatten(field.Type, inner)...)
	}
	return columns
}

func convert(t *types.Type, value any) types.Value {
	switch v := value.(type) {
	case nil:
		return types.Value{Null: true}
	case types.Value:
		return v
	case []any:
		return types.Value{Int: int64(len(v))}
	}
	parsed, err := types.Parse(fmt.Sprint(value), t)
	if err != nil {
		panic("orctest: " + err.Error())
	}
	return parsed
}

func withoutNulls(values []types.Value) []types.Value {
	return slices.DeleteFunc(slices.Clone(values), func(v types.Value) bool { return v.Null })
}

func (c column) rowIndex(streams []stream, withStatistics bool) (index Message) {
	var rows, values int
	for _, group := range c.groups {
		var entry Message
		for _, s := range streams {
			if s.position == nil {
				continue
			}
			before := values
			if s.kind == streamPresent {
				before = rows
			}
			for _, position := range s.position(before) {
				entry = entry.Int(1, position)
			}
		}
		if withStatistics {
			entry = entry.Bytes(2, statistics(c.typ, group))
		}
		index = index.Bytes(1, entry)
		rows, values = rows+len(group), values+len(withoutNulls(group))
	}
	return index
}

func appendStatistics(m Message, field protowire.Number, columns []column) Message {
	for _, c := range columns {
		m = m.Bytes(field, statistics(c.typ, slices.Concat(c.groups...)))
	}
	return m
}

func statistics(t *types.Type, all []types.Value) Message {
	values := withoutNulls(all)
	m := Message{}.Int(1, len(values)).Int(10, int(types.Bool(len(values) < len(all))))
	if len(values) == 0 {
		return m
	}
	compare := func(a, b types.Value) int { return types.Compare(t, a, b) }
	low, high := slices.MinFunc(values, compare), slices.MaxFunc(values, compare)
	var sum types.Value
	for _, v := range values {
		sum.Int, sum.Float = sum.Int+v.Int, sum.Float+v.Float
	}
	texts := Message{}.Bytes(1, types.AppendText(nil, t, low)).Bytes(2, types.AppendText(nil, t, high))
	integers := Message{}.Signed(1, low.Int).Signed(2, high.Int)
	millis := func(v types.Value) int64 { return v.Wide.Time().UnixMilli() }
	switch {
	case t.IsInteger():
		return m.Bytes(2, integers)
	case t.IsFloat():
		return m.Bytes(3, Message{}.Double(1, low.Float).Double(2, high.Float).Double(3, sum.Float))
	case t.IsText():
		return m.Bytes(4, texts)
	case t.Kind == types.Boolean:
		return m.Bytes(5, Message{}.Bytes(1, appendPadded(nil, uint64(sum.Int))))
	case t.Kind == types.Decimal:
		return m.Bytes(6, texts)
	case t.Kind == types.Date:
		return m.Bytes(7, integers)
	case t.Kind == types.Timestamp:
		return m.Bytes(9, Message{}.Signed(3, millis(low)).Signed(4, millis(high)))
	default:
		return m
	}
}
