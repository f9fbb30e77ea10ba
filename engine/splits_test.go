package engine

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
)

func TestShowSplitsListsWhatTheQueryReads(t *testing.T) {
	l := newLake(t, Config{})
	smallTable(l)
	l.run("CREATE INDEX i USING bloom ON t (id)")
	for query, stripes := range map[string]int{
		"SELECT * FROM t":                                       12,
		"SELECT * FROM t WHERE p = 1":                           4,
		"SELECT * FROM t WHERE id IN (1, 2, 215)":               2,
		"SELECT * FROM t WHERE id = 99":                         0,
		"SELECT * FROM t LIMIT 5":                               2,
		"SELECT max(id) FROM (SELECT id FROM t WHERE id = 101)": 1,
		"SELECT 1":                                0,
		"SELECT count(*) FROM t WHERE p = 1":      0,
		"SELECT count(*) FROM (SELECT id FROM t)": 0,
		"SELECT * FROM t LIMIT 0":                 0,
	} {
		splits, read := l.run("SHOW SPLITS FOR "+query), l.run(query).StripesRead
		if len(splits.rows) != stripes || read != int64(stripes) || splits.StripesRead != 0 {
			t.Errorf("%s: listed %d stripes, reading %d; the query read %d; want %d", query, len(splits.rows), splits.StripesRead, read, stripes)
		}
	}
}

func TestShowSplitsGivesThePlacesOfStripes(t *testing.T) {
	l := newLake(t, Config{})
	f := orctest.File{Columns: []types.Field{field("id", types.BigInt)}, Rows: [][]any{{1}, {2}, {3}}, StripeRows: 2, Statistics: true}
	path := l.write("t/a", f.Bytes())
	rows := l.run("SHOW SPLITS FOR SELECT * FROM t").rows
	var length int
	if _, err := fmt.Sscanf(strings.TrimPrefix(rows[0], path), "|3|%d|2", &length); err != nil || len(rows) != 2 {
		t.Fatalf("got %q: %v", rows, err)
	}
	if !strings.HasPrefix(rows[1], fmt.Sprintf("%s|%d|", path, 3+length)) || !strings.HasSuffix(rows[1], "|1") {
		t.Errorf("the second stripe does not follow the first: %q", rows)
	}
	l.want("SHOW SPLITS FOR SELECT * FROM t WHERE id > 2", rows[1])
}

// wantJSON checks keys of a query's plan, with single quotes for double ones and paths within the warehouse.
func (l *lake) wantJSON(query string, want map[string]string) {
	l.Helper()
	var plan map[string]json.RawMessage
	must(l, json.Unmarshal([]byte(l.run("EXPLAIN (FORMAT JSON) "+query).String()), &plan))
	shorten := strings.NewReplacer(`"`, "'", l.config.Warehouse+"/", "", `\u003c`, "<")
	for key, value := range want {
		if got := shorten.Replace(string(plan[key])); got != value {
			l.Errorf("%s: %s\n got %s\nwant %s", query, key, got, value)
		}
	}
}

func fileOfOnes(columns ...types.Field) []byte {
	return orctest.File{Columns: columns, Rows: [][]any{slices.Repeat([]any{1}, len(columns))}}.Bytes()
}

func TestExplainJSONDescribesTheWholeTable(t *testing.T) {
	l := newLake(t, Config{})
	l.write("t/m=06/a", fileOfOnes(field("id", types.Integer)))
	l.write("t/m=07/a", fileOfOnes(field("x", types.Real), field("ID", types.BigInt)))
	l.write("t/m=__HIVE_DEFAULT_PARTITION__/a", fileOfOnes(field("_col0", types.Integer)))
	const columns = "[{'name':'id','type':{'kind':'bigint'}},{'name':'x','type':{'kind':'real'}},{'name':'m','type':{'kind':'varchar','digits':true}}]"
	l.wantJSON("SELECT * FROM t WHERE m = 7", map[string]string{
		"columns": columns,
		"filter":  "null",
		"layouts": "[{'type':{'kind':'row','fields':[{'name':'x','type':{'kind':'real'}},{'name':'ID','type':{'kind':'bigint'}}]},'columns':[1,0]}]",
		"files":   "[{'path':'t/m=07/a','layout':0,'partition':['07']}]",
	})
	l.wantJSON("SELECT * FROM t WHERE m IS NULL", map[string]string{
		"layouts": "[{'type':{'kind':'row','fields':[{'name':'_col0','type':{'kind':'integer'}}]},'columns':[0,null]}]",
		"files":   "[{'path':'t/m=__HIVE_DEFAULT_PARTITION__/a','layout':0,'partition':[null]}]",
	})
	l.wantJSON("SELECT * FROM t WHERE m = 8", map[string]string{"columns": columns, "layouts": "[]", "files": "[]"})
	// The filter has the types that it has in the query itself: those of the partitions left.
	l.wantJSON("SELECT * FROM t WHERE m = 6 AND 5 > id", map[string]string{
		"columns": columns,
		"filter": "{'op':'<','type':{'kind':'boolean'},'args':[{'op':'column','type':{'kind':'integer'},'name':['id']}," +
			"{'op':'constant','type':{'kind':'integer'},'values':['5']}]}",
	})
	l.wantError("EXPLAIN (FORMAT JSON) SELECT * FROM t WHERE m IS NULL AND _col0 = 1", ErrUnsupported, `"_col0"`, "whole table")
}

func TestExplainJSONListsOnlyFilesThatMayMatch(t *testing.T) {
	l := newLake(t, Config{})
	smallTable(l)
	l.run("CREATE INDEX i USING bloom ON t (id)")
	l.wantJSON("SELECT * FROM t WHERE id IN (215, 1, 5, 1.5, NULL)", map[string]string{
		"filter": "{'op':'in','type':{'kind':'boolean'},'args':[{'op':'column','type':{'kind':'bigint'},'name':['id']}],'values':['1','5','215',null]}",
		"files":  "[{'path':'t/p=0/0','layout':0,'partition':['0']},{'path':'t/p=2/1','layout':0,'partition':['2']}]",
	})
}

func TestExplainJSONRefusals(t *testing.T) {
	l := newLake(t, Config{})
	l.write("t/a", idFile(1))
	l.write("bytes/k=%FF/a", idFile(1))
	for query, words := range map[string]string{
		"SELECT 1":                        "without a table",
		"SELECT id FROM t":                "select list",
		"SELECT DISTINCT * FROM t":        "DISTINCT",
		"SELECT * FROM t GROUP BY id":     "GROUP BY",
		"SELECT * FROM t ORDER BY id":     "ORDER BY",
		"SELECT * FROM t LIMIT 1":         "LIMIT",
		"SELECT * FROM t OFFSET 1":        "OFFSET",
		"SELECT * FROM (SELECT * FROM t)": "subquery",
		"SELECT * FROM bytes":             "not UTF-8",
	} {
		l.wantError("EXPLAIN (FORMAT JSON) "+query, ErrUnsupported, words)
	}
}
