package iceberg

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/table"
)

const snapshotsSuffix, refsSuffix = "$snapshots", "$refs"

// The columns are those that Trino has.
var (
	snapshotsColumns = []types.Field{
		{Name: "committed_at", Type: table.InstantType},
		{Name: "snapshot_id", Type: types.Of(types.BigInt)},
		{Name: "parent_id", Type: types.Of(types.BigInt)},
		{Name: "operation", Type: types.Of(types.Varchar)},
		{Name: "manifest_list", Type: types.Of(types.Varchar)},
		{Name: "summary", Type: table.TextMapType},
	}
	refsColumns = []types.Field{
		{Name: "name", Type: types.Of(types.Varchar)},
		{Name: "type", Type: types.Of(types.Varchar)},
		{Name: "snapshot_id", Type: types.Of(types.BigInt)},
		{Name: "max_reference_age_in_ms", Type: types.Of(types.BigInt)},
		{Name: "min_snapshots_to_keep", Type: types.Of(types.Integer)},
		{Name: "max_snapshot_age_in_ms", Type: types.Of(types.BigInt)},
	}
)

// HistorySuffixes implements table.Versioned.
func (Kind) HistorySuffixes() []string { return []string{snapshotsSuffix, refsSuffix} }

// History implements table.Versioned.
func (Kind) History(ctx context.Context, request *table.Request, suffix string) (*table.History, error) {
	current, err := readerOf(request).currentVersion(ctx, request)
	if err != nil {
		return nil, err
	}
	if suffix == refsSuffix {
		return current.metadata.listRefs(), nil
	}
	return current.metadata.listSnapshots(), nil
}

func (m *metadata) listSnapshots() *table.History {
	history := table.NewHistory(snapshotsColumns...)
	byTime := func(a, b snapshot) int { return cmp.Compare(a.Millis, b.Millis) }
	for _, s := range slices.SortedStableFunc(slices.Values(m.Snapshots), byTime) {
		summary := s.summaryTexts()
		operation := summary["operation"]
		delete(summary, "operation")
		history.Add(time.UnixMilli(s.Millis), s.ID, s.ParentID, operation, s.ManifestList, summary)
	}
	return history
}

// summaryTexts gives the values that are not strings as JSON.
func (s *snapshot) summaryTexts() map[string]string {
	if s.Summary == nil {
		return nil
	}
	texts := map[string]string{}
	for name, value := range s.Summary {
		text, isText := value.(string)
		if !isText {
			encoded, _ := json.Marshal(value) // it has come from JSON
			text = string(encoded)
		}
		texts[name] = text
	}
	return texts
}

func (m *metadata) listRefs() *table.History {
	history, refs := table.NewHistory(refsColumns...), m.refs()
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		ref := refs[name]
		history.Add(name, strings.ToUpper(ref.Type), ref.SnapshotID, ref.MaxAge, ref.MinSnapshots, ref.MaxSnapshotAge)
	}
	return history
}
