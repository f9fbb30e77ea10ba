package delta

import (
	"context"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// historyColumns are those that Trino has.
var historyColumns = []types.Field{
	{Name: "version", Type: types.Of(types.BigInt)},
	{Name: "timestamp", Type: table.InstantType},
	{Name: "user_id", Type: types.Of(types.Varchar)},
	{Name: "user_name", Type: types.Of(types.Varchar)},
	{Name: "operation", Type: types.Of(types.Varchar)},
	{Name: "operation_parameters", Type: table.TextMapType},
	{Name: "cluster_id", Type: types.Of(types.Varchar)},
	{Name: "read_version", Type: types.Of(types.BigInt)},
	{Name: "isolation_level", Type: types.Of(types.Varchar)},
	{Name: "is_blind_append", Type: types.Of(types.Boolean)},
}

// HistorySuffixes implements table.Versioned.
func (Kind) HistorySuffixes() []string { return []string{"$history"} }

// History implements table.Versioned.
func (Kind) History(ctx context.Context, request *table.Request, _ string) (*table.History, error) {
	l := logOf(request)
	v, err := l.versions(ctx)
	if err != nil {
		return nil, fault.InFile(err, l.dir)
	}
	infos := make([]commitInfo, len(v.commits))
	err = work.Each(ctx, len(infos), storage.Workers(l.dir, l.threads), func(i int) (err error) {
		infos[i], err = v.infoOf(ctx, i)
		return err
	})
	if err != nil {
		return nil, err
	}
	history := table.NewHistory(historyColumns...)
	for i, info := range infos {
		history.Add(v.commits[i].version, info.committed, partOf[string](info, "userId"), partOf[string](info, "userName"),
			partOf[string](info, "operation"), info.parameters(), partOf[string](info, "clusterId"), partOf[*int64](info, "readVersion"),
			partOf[string](info, "isolationLevel"), partOf[*bool](info, "isBlindAppend"))
	}
	return history, nil
}

// parameters gives those that are not strings as JSON.
func (info commitInfo) parameters() map[string]string {
	given := partOf[map[string]jsontext.Value](info, "operationParameters")
	if given == nil {
		return nil
	}
	texts := map[string]string{}
	for name, value := range given {
		text := string(value)
		if value.Kind() == '"' {
			_ = json.Unmarshal(value, &text, lenient) // it has been parsed once
		}
		texts[name] = text
	}
	return texts
}
