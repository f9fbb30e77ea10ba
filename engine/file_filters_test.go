package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
	"github.com/minisql/minisql/internal/storage/local"
)

// filteredLakes returns engines with and without pruning, whose table t is a file with Bloom filters of its own.
func filteredLakes(t *testing.T, name string) (l, plain *lake) {
	data, err := os.ReadFile(filepath.Join("../testdata/filters", name))
	must(t, err)
	l = newLake(t, Config{})
	written, err := local.Store{}.Stat(t.Context(), l.write("t/"+name, data))
	must(t, err)
	time.Sleep(written.Unsettled()) // until then, its tail is read again for each use
	return l, newLake(t, Config{Warehouse: l.config.Warehouse, NoIndex: true})
}

// absentValues has for each column a value that is within the range of every row group.
var absentValues = map[string]string{
	"i8": "14", "i16": "3507", "i32": "245000007", "i64": "1008806316531077519", "f32": "REAL '0.7'", "f64": "0.7e0",
	"txt": "'07xxxxxxx'", "bytes": "X'0031'", "dt": "DATE '1977-09-01'", "ts": "TIMESTAMP '2001-01-08 00:00:00.007007'",
	"price": "1.75", "wide": "17500000000000000000.00",
}

func TestFiltersInsideFilesLoseNoValueAndPrune(t *testing.T) {
	for name, pruning := range map[string]string{
		"cpp.orc":   "i16 i32 i64 f64 txt bytes dt",
		"spark.orc": "i8 i16 i32 i64 f32 f64 txt bytes dt",
		"trino.orc": "i16 i32 i64 f32 f64 txt dt",

		"arrow.parquet":        "i8 i16 i32 i64 f32 f64 txt bytes dt ts price wide",
		"duckdb.parquet":       "i8 i16 i32 i64 f32 f64 txt bytes dt ts price",
		"spark.parquet":        "i8 i16 i32 i64 f32 f64 txt bytes dt ts price wide",
		"spark_julian.parquet": "i8 i16 i32 i64 f32 f64 txt bytes dt ts price wide",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l, plain := filteredLakes(t, name)
			for column, absent := range absentValues {
				findEveryValue(l, plain, column)
				statement := fmt.Sprintf("SELECT count(*) FROM t WHERE %s = %s", column, absent)
				with, without := l.want(statement, "0").RowGroupsRead, plain.want(statement, "0").RowGroupsRead
				if prunes := with < without; prunes != slices.Contains(strings.Fields(pruning), column) {
					t.Errorf("%s read %d row groups, and %d without indexes", statement, with, without)
				}
			}
		})
	}
}

func findEveryValue(l, plain *lake, column string) {
	asText, constant := column, "?"
	if column == "bytes" {
		asText, constant = "to_hex(bytes)", "from_hex(?)"
	}
	counts := plain.run(fmt.Sprintf("SELECT %s, count(*) FROM t WHERE %s = %[2]s GROUP BY 1", asText, column)).rows
	if len(counts) < 89 {
		l.Fatalf("%s has only %d values", column, len(counts))
	}
	for _, row := range counts {
		value, count, _ := strings.Cut(row, "|")
		got := l.run(fmt.Sprintf("SELECT count(*) FROM t WHERE %s = %s", column, constant), value)
		if got.String() != count {
			l.Errorf("%s = %q has %s rows, want %s", column, value, got, count)
		}
	}
}

func TestConditionsThatFiltersInsideFilesServe(t *testing.T) {
	l, plain := filteredLakes(t, "spark.orc")
	// The row groups have the values 501 × (4k), 501 × (4k + 1) and 501 × (4k + 2) of i16.
	for condition, groups := range map[string]int64{
		"i16 = 501":                           1,
		"i16 IN (501, 1002, 1503)":            2,
		"i16 = 501 OR i16 = 1002":             2,
		"i16 = 501 OR i8 = 4":                 2,
		"i16 = 501 AND i8 = 4":                0,
		"i16 = 501 OR i16 = 7 AND i8 > 0":     1,
		"i16 = 501 OR i8 > 100":               3,
		"i16 = 501 OR i16 IS NULL":            3,
		"i16 <> 501":                          3,
		"i16 NOT IN (7, 8)":                   3,
		"i16 IN (501.0, 1002.5)":              1,
		"i16 = 501e0":                         1,
		"f64 = 0":                             1,
		"f32 = 0":                             1,
		"f32 = 0.5e0":                         1,
		"i64 = 144115188075868217e0":          3, // several bigints round to it
		"i16 IN (SELECT * FROM (VALUES 501))": 1,
		"EXISTS (SELECT 1 FROM (VALUES 501) v (k) WHERE k = i16)": 1,
	} {
		statement := "SELECT count(*) FROM t WHERE " + condition
		got := l.want(statement, plain.run(statement).rows...)
		if got.RowGroupsRead != groups || got.StripesRead != min(groups, 1) {
			t.Errorf("%s read %d stripes and %d row groups, want %d row groups", condition, got.StripesRead, got.RowGroupsRead, groups)
		}
	}
}

func TestFiltersInsideFilesServeAllTestsOfAColumnOrNone(t *testing.T) {
	l, _ := filteredLakes(t, "spark.orc")
	// Several bigints round to the double, so no filter can be asked about it.
	inexact, absent := "i64 = 144115188075868217e0", "i64 = "+absentValues["i64"]
	l.want("SELECT count(*) FROM t WHERE "+inexact+" OR "+absent, "34")
	l.want("SELECT count(*) FROM t WHERE "+absent+" OR "+inexact, "34")
}

func TestLongListLeavesFiltersInsideFilesUnread(t *testing.T) {
	l, plain := filteredLakes(t, "cpp.orc")
	list := strings.ReplaceAll(strings.Trim(fmt.Sprint(span(1, tuning.Default().FreeKeys+1)), "[]"), " ", ",")
	statement := "SELECT count(*) FROM t WHERE i32 IN (" + list + ")"
	with, without := l.want(statement, "0"), plain.want(statement, "0")
	if with.BytesRead != without.BytesRead || with.RowGroupsRead != 3 {
		t.Errorf("got %+v, and %+v without indexes", with.Stats, without.Stats)
	}
}

func TestFiltersInsideFilesServeAWidenedColumn(t *testing.T) {
	l, plain := filteredLakes(t, "spark.orc")
	wider := []types.Field{field("i16", types.Double), field("f32", types.Double), field("i64", types.Double)}
	l.write("t/wider", orctest.File{Columns: wider}.Bytes())
	for condition, groups := range map[string]int64{"i16 = 501": 1, "f32 = 0.5": 1, "f32 = 0.7": 0, "i64 = 144115188075868217": 3} {
		statement := "SELECT count(*) FROM t WHERE " + condition
		got := l.want(statement, plain.run(statement).rows...)
		if got.RowGroupsRead != groups {
			t.Errorf("%s read %d row groups, want %d", condition, got.RowGroupsRead, groups)
		}
	}
}

func TestFiltersInsideFilesServeADeclaredColumnUnlessItIsConverted(t *testing.T) {
	for _, name := range []string{"spark.orc", "arrow.parquet"} {
		l, _ := filteredLakes(t, name)
		l.run("CREATE TABLE d (i8 varchar, i16 bigint, i32 real, txt varchar(40)) WITH (external_location = 't')")
		// 35000001 is stored, and becomes the real 35000000.
		for condition, groups := range map[string]int64{"i8 = '2'": 3, "i16 = 501": 1, "i32 = 35000000e0": 3, "txt = '01x'": 1} {
			got := l.want("SELECT count(*) FROM d WHERE "+condition, "34")
			if got.RowGroupsRead != groups {
				t.Errorf("%s in %s read %d row groups, want %d", condition, name, got.RowGroupsRead, groups)
			}
		}
	}
}
