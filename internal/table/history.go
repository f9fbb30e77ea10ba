package table

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// History has a row for each of a table's versions, the oldest first, or for each name of one.
type History struct {
	// Of and Suffix are what Reader.History was asked for.
	Of      Ref
	Suffix  string
	Columns []types.Field
	Rows    *vector.Batch
}

// CutHistorySuffix splits a name such as "t$history". The suffix is empty unless some kind has it.
func CutHistorySuffix(name string) (base, suffix string) {
	at := strings.LastIndexByte(name, '$')
	if at <= 0 {
		return name, ""
	}
	suffix = strings.ToLower(name[at:])
	for _, kind := range kinds {
		if versioned, isVersioned := kind.(Versioned); isVersioned && slices.Contains(versioned.HistorySuffixes(), suffix) {
			return name[:at], suffix
		}
	}
	return name, ""
}

// History lists the versions of a table, given a suffix from CutHistorySuffix.
func (r *Reader) History(ctx context.Context, ref Ref, suffix string, options Options) (history *History, err error) {
	options.Filter = NoPartitions
	err = r.withKind(ctx, ref, options, func(kind Kind, request *Request) (err error) {
		versioned, isVersioned := kind.(Versioned)
		if !isVersioned {
			_, err = kind.Open(ctx, request) // the table may not exist
			return cmp.Or(err, fault.New(fault.ErrUnsupported, "%s has no %s, since only Iceberg and Delta tables have versions", ref.Name, suffix))
		}
		if suffixes := versioned.HistorySuffixes(); !slices.Contains(suffixes, suffix) {
			return fault.New(fault.ErrUnsupported, "the %s table %s has no %s; it has %s", kind.Name(), ref.Name, suffix, strings.Join(suffixes, " and "))
		}
		history, err = versioned.History(ctx, request, suffix)
		return err
	})
	if err != nil {
		return nil, err
	}
	history.Of, history.Suffix = ref, suffix
	return history, nil
}

// The types of a History's columns, besides the plain ones.
var (
	InstantType = &types.Type{Kind: types.Timestamp, Instant: true}
	TextMapType = &types.Type{Kind: types.Map, Fields: []types.Field{{Type: types.Of(types.Varchar)}, {Type: types.Of(types.Varchar)}}}
)

// NewHistory returns one without rows.
func NewHistory(columns ...types.Field) *History {
	h := &History{Columns: columns, Rows: new(vector.Batch)}
	for _, column := range columns {
		h.Rows.Columns = append(h.Rows.Columns, vector.New(column.Type))
	}
	return h
}

// Add adds a row. A cell is an int64, a *int64, a *bool, a string, a time.Time or a map[string]string. Nil and "" are NULL.
func (h *History) Add(cells ...any) {
	h.Rows.Len++
	for i, cell := range cells {
		entries, _ := cell.(map[string]string)
		if entries == nil {
			h.Rows.Columns[i].AppendValue(valueOfCell(cell))
			continue
		}
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			h.Rows.Columns[i].Children[0].AppendValue(types.Value{Text: key})
			h.Rows.Columns[i].Children[1].AppendValue(types.Value{Text: entries[key]})
		}
		h.Rows.Columns[i].EndRow()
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
