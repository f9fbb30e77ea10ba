package engine

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
)

func TestExplainSaysWhichStatisticsAreNotUsed(t *testing.T) {
	type row struct {
		ID    int64   `parquet:"id"`
		Name  *string `parquet:"name,dict"`
		Score float64 `parquet:"score"`
	}
	l := newLake(t, Config{Schema: "s"})
	write := func(path, writer string, id int64) {
		var data bytes.Buffer
		must(t, parquet.Write(&data, []row{{id, new("a"), 1}}, parquet.CreatedBy(writer, "1", "0")))
		l.write("s.db/"+path, data.Bytes())
	}
	write("polars/a", "Polars", 1)
	write("polars/b", "Polars", 2)
	write("other/a", "someone", 1)
	l.write("s.db/bare/a", idFile(1))
	l.write("s.db/chars/a", orctest.File{Columns: []types.Field{field("c", types.Binary)}, Rows: [][]any{{nil}, {types.Value{Text: "a"}}}, Statistics: true}.Bytes())
	for query, want := range map[string]string{
		"polars WHERE id = 1":           "",
		"polars WHERE score = 1":        "min/max statistics of score: not used in 2 files: a range of floats leaves NaN out",
		"polars WHERE name = 'a'":       "min/max statistics of name: not used in 2 files: polars has",
		"polars WHERE name IS NULL":     "counts of NULLs of name: not used in 2 files: polars has",
		"other WHERE id > 0 AND id < 5": `min/max statistics of id: not used in 1 file: the writer is not known to get them right: "someone`,
		"bare WHERE id = 1":             "min/max statistics of id: not used in 1 file: they are missing",
		"chars WHERE c = X'61'":         "min/max statistics of c: not used in 1 file: ORC has no sound range",
	} {
		for _, explain := range []string{"EXPLAIN", "EXPLAIN ANALYZE"} {
			lines := slices.DeleteFunc(l.run(explain+" SELECT * FROM "+query).rows, func(line string) bool { return !strings.Contains(line, "not used") })
			if got := strings.Join(lines, "\n"); !strings.Contains(got, want) || len(lines) != min(len(want), 1) {
				t.Errorf("%s %s\n got %s\nwant %s", explain, query, got, want)
			}
		}
	}
	if r := l.want("SELECT id FROM polars WHERE id = 2", "2"); r.StripesRead != 1 {
		t.Errorf("the ranges of polars did not prune: %+v", r.Stats)
	}
}
