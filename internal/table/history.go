package table

import (
	"maps"
	"slices"
	"time"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// History has a row for each of a table's versions, the oldest first.
type History struct {
	Columns []types.Field
	// Values has a vector for each of Columns.
	Values []*vector.Vector
}

// The types of a History's columns, besides the plain ones.
var (
	InstantType = &types.Type{Kind: types.Timestamp, Instant: true}
	TextMapType = &types.Type{Kind: types.Map, Fields: []types.Field{{Type: types.Of(types.Varchar)}, {Type: types.Of(types.Varchar)}}}
)

// NewHistory returns one without rows.
func NewHistory(columns ...types.Field) *History {
	h := &History{Columns: columns}
	for _, column := range columns {
		h.Values = append(h.Values, vector.New(column.Type))
	}
	return h
}

// Add adds a row. A cell is an int64, a *int64, a *bool, a string, a time.Time or a map[string]string. Nil and "" are NULL.
func (h *History) Add(cells ...any) {
	for i, cell := range cells {
		entries, _ := cell.(map[string]string)
		if entries == nil {
			h.Values[i].AppendValue(valueOfCell(cell))
			continue
		}
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			h.Values[i].Children[0].AppendValue(types.Value{Text: key})
			h.Values[i].Children[1].AppendValue(types.Value{Text: entries[key]})
		}
		h.Values[i].EndRow()
	}
}

func valueOfCell(cell any) types.Value {
	switch v := cell.(type) {
	case int64:
		return types.Value{Int: v}
	case *int64:
		if v != nil {
			return types.Value{Int: *v}
		}
	case *bool:
		if v != nil {
			return types.Value{Int: types.Bool(*v)}
		}
	case string:
		return types.Value{Text: v, Null: v == ""}
	case time.Time:
		return types.Value{Wide: types.FromTime(v)}
	}
	return types.Value{Null: true}
}
