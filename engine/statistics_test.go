package engine

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
)

func TestStatisticsPruneFilesStripesAndRowGroups(t *testing.T) {
	l := newLake(t, Config{})
	// Two files of two stripes of two row groups. id counts from 0; v is id, but NULL in 4, 5 and 15.
	for file := range 2 {
		f := orctest.File{
			Columns:    []types.Field{field("id", types.BigInt), field("v", types.Integer)},
			StripeRows: 4, GroupRows: 2, Statistics: true,
		}
		for _, id := range span(8*file, 8) {
			row := []any{id, id}
			if id == 4 || id == 5 || id == 15 {
				row[1] = nil
			}
			f.Rows = append(f.Rows, row)
		}
		l.write(fmt.Sprint("t/", file), f.Bytes())
	}
	for where, want := range map[string][3]int64{ // rows, stripes read, row groups read
		"id = 9": {1, 1, 1}, "id = 16": {0, 0, 0}, "id IN (0, 15, 99)": {2, 2, 2}, "id = 1.5": {0, 0, 0},
		"id < 2": {2, 1, 1}, "id <= 2": {3, 1, 2}, "id > 13": {2, 1, 1}, "13 <= id": {3, 1, 2},
		"id BETWEEN 7 AND 8": {2, 2, 2}, "id NOT BETWEEN 2 AND 13": {4, 2, 2},
		"NOT id >= 2": {2, 1, 1}, "id = 0 OR v = 14": {2, 2, 2}, "id = 0 AND v = 14": {0, 0, 0},
		"NOT (id > 1 AND v < 14)": {3, 2, 2}, "id = 0 OR id % 16 = 9": {2, 4, 8},
		"v IS NULL": {3, 2, 2}, "v IS NOT NULL": {13, 4, 7}, "v <> 14": {12, 4, 6},
		"id IS NULL": {0, 0, 0}, "id NOT IN (1, NULL)": {0, 0, 0},
	} {
		r := l.run("SELECT id FROM t WHERE " + where)
		if got := [3]int64{r.Rows, r.StripesRead, r.RowGroupsRead}; got != want {
			t.Errorf("%s: rows, stripes and row groups are %v, want %v", where, got, want)
		}
	}
}

func TestStatisticsKeepNaNAndBothZeros(t *testing.T) {
	for _, kind := range []types.Kind{types.Real, types.Double} {
		l := newLake(t, Config{})
		f := orctest.File{Columns: []types.Field{field("id", types.BigInt), field("v", kind)}, StripeRows: 2, Statistics: true}
		negativeZero := math.Copysign(0, -1)
		for id, v := range []any{1.0, math.NaN(), negativeZero, negativeZero, 0.0, nil, math.NaN(), math.NaN()} {
			f.Rows = append(f.Rows, []any{id, v})
		}
		l.write("t/f", f.Bytes())
		l.want("SELECT id FROM t WHERE v = 0e0", "2", "3", "4")
		l.want("SELECT id FROM t WHERE v <= -0e0 AND v >= 0e0", "2", "3", "4")
		l.want("SELECT id FROM t WHERE v <> 1", "1", "2", "3", "4", "6", "7")
		l.want("SELECT id FROM t WHERE NOT v < 5", "1", "6", "7")
		l.want("SELECT id FROM t WHERE v NOT IN (0, 1)", "1", "6", "7")
		l.want("SELECT id FROM t WHERE v = DOUBLE 'NaN'")
		l.want("SELECT count(v + DOUBLE 'NaN'), min(id * 0e0), min(id * -0e0) FROM t", "7|"+l.run("SELECT 0e0, -0e0").rows[0])
	}
}

// CHAR pads with spaces, so "a\t" comes before "a", and the file's range is the wrong way round.
func TestRangeOfVarcharDoesNotBoundItAsChar(t *testing.T) {
	l := newLake(t, Config{})
	l.write("t/f", orctest.File{Columns: []types.Field{field("v", types.Varchar)}, Rows: [][]any{{"a"}, {"a\t"}}, Statistics: true}.Bytes())
	l.want("SELECT v FROM t WHERE v = CHAR 'a'", "a")
	l.want("SELECT v FROM t WHERE v < CHAR 'a'", "a\t")
}

// The answer to compare with has the predicate in the select list, where nothing prunes.
func TestStatisticsNeverChangeAnAnswer(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	pick := func(among ...string) string { return among[random.IntN(len(among))] }
	for _, c := range []struct {
		column *types.Type
		values []string
	}{
		{types.Of(types.BigInt), []string{"-9223372036854775808", "-1", "0", "9223372036854775807"}},
		{types.Of(types.Double), []string{"-Infinity", "-0.0", "0.0", "0.1", "NaN", "Infinity"}},
		{types.Of(types.Real), []string{"-0.0", "0.0", "0.1", "NaN"}},
		{types.DecimalOf(5, 2), []string{"-1.50", "0", "9.99", "10"}},
		{types.Of(types.Boolean), []string{"true", "false"}},
		{types.Of(types.Varchar), []string{"", "a", "a ", "é", "\U0001F600", "\uFF5E"}},
		{&types.Type{Kind: types.Char, Length: 3}, []string{"", "a", "a\t", "ab"}},
		{types.Of(types.Date), []string{"0001-01-01", "1969-12-31", "9999-12-31"}},
		{types.Of(types.Timestamp), []string{"1969-12-31 23:59:58.0005", "2024-01-01 00:00:00", "2024-01-01 00:00:00.0005"}},
	} {
		l := newLake(t, Config{})
		f := orctest.File{
			Columns:    []types.Field{field("id", types.BigInt), {Name: "v", Type: c.column}},
			StripeRows: 4, GroupRows: 2, Statistics: true,
		}
		for id := range 60 {
			row := []any{id, nil}
			if random.IntN(4) > 0 {
				row[1] = pick(c.values...)
			}
			f.Rows = append(f.Rows, row)
		}
		l.write("t/f", f.Bytes())
		value := func() string { return fmt.Sprintf("CAST('%s' AS %s)", pick(c.values...), c.column) }
		test := func() string {
			return pick("", "NOT ") + "v " + pick("IS NULL", "IN ("+value()+", "+pick(value(), "NULL")+")",
				pick("=", "<>")+value(), pick("<", "<=")+value(), pick(">", ">=")+value())
		}
		for range 60 {
			where := pick(test(), pick("", "NOT ")+"("+test()+pick(" AND ", " OR ")+test()+")")
			want := l.run("SELECT sum(CASE WHEN " + where + " THEN id + 1000 END) FROM t")
			l.want("SELECT sum(id + 1000) FROM t WHERE "+where, want.rows...)
		}
	}
}

func TestTimestampsByOtherZoneRulesAreNotPruned(t *testing.T) {
	// The statistics have the written clock. By our rules for these zones the rows read as another.
	for _, test := range []struct{ zone, written, read string }{
		{"Europe/Amsterdam", "1935-01-15 01:00:00", "1935-01-15 00:00:00"},
		{"America/Mexico_City", "2020-07-01 12:00:00", "2020-07-01 13:00:00"},
		{"Pacific/Apia", "2010-07-01 12:00:00", "2010-06-30 11:00:00"},
	} {
		l := newLake(t, Config{})
		f := orctest.File{
			Columns: []types.Field{field("t", types.Timestamp)}, StripeRows: 2, GroupRows: 1, Statistics: true,
			Rows: [][]any{{test.written}, {test.written}, {"2030-01-01"}, {"2030-01-01"}},
		}
		f.StripeFooter = orctest.Message{}.Bytes(3, []byte(test.zone))
		l.write("t/f", f.Bytes())
		r := l.run("SELECT t FROM t WHERE t = TIMESTAMP '" + test.read + "'")
		if r.Rows != 2 || r.StripesRead != 1 {
			t.Errorf("%s: got %d rows from %d stripes", test.zone, r.Rows, r.StripesRead)
		}
	}
}

// The release read these columns as integers, and indexed those.
func TestVersion1IndexesOnSparkTypesChangeNoAnswer(t *testing.T) {
	const dir = "../testdata/spark-index-v1"
	l := newLakeOn(t, Config{Warehouse: dir, IndexDir: dir + "/_indexes"}, pinnedStore{})
	l.wantStatus("by_id", "1 0 0 OK")
	for _, column := range []string{"clock", "wait", "term"} {
		l.wantStatus("by_"+column, "0 1 0 Out-of-sync")
	}
	const row = "3|2024-03-05 06:07:11.123456|0 00:00:03.000|0-3"
	for _, where := range []string{
		"id = 3", "clock = TIMESTAMP '2024-03-05 06:07:11.123456'", "wait = INTERVAL '3' SECOND", "term = INTERVAL '3' MONTH",
	} {
		l.want("SELECT * FROM t WHERE "+where, row)
	}
}
