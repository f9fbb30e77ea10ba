package engine

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/zone"
	"github.com/minisql/minisql/internal/format/orc/orctest"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/function"
)

// moments has one instant in three zones, then an earlier one whose clock is later, and a later one whose clock is earlier.
const moments = `WITH m (n, t) AS (VALUES
	(1, TIMESTAMP '2024-01-01 09:00 Asia/Tokyo'), (2, TIMESTAMP '2024-01-01 00:00 UTC'), (3, TIMESTAMP '2023-12-31 16:00 -08:00'),
	(4, TIMESTAMP '2024-01-01 10:00 +14:00'), (5, TIMESTAMP '2023-12-31 12:00:00.5 -12:00')) `

func TestZonedValuesCompareByInstantAndKeepTheirZone(t *testing.T) {
	const paris = "TIMESTAMP '2024-01-01 01:00 Europe/Paris'"
	l := newLake(t, Config{})
	for statement, want := range map[string]string{
		"SELECT n FROM m WHERE t = " + paris:                                                   "1 2 3",
		"SELECT n FROM m WHERE t > " + paris:                                                   "5",
		"SELECT n FROM m WHERE t <= TIMESTAMP '2024-01-01'":                                    "1 2 3 4",
		"SELECT n FROM m WHERE t IN (now(), " + paris + ")":                                    "1 2 3",
		"SELECT n FROM m WHERE t IN (" + paris + ", TIMESTAMP '2020-01-01 +01:00')":            "1 2 3",
		"SELECT n FROM m WHERE t IN (SELECT t FROM m WHERE n = 1)":                             "1 2 3",
		"SELECT n FROM m WHERE t IS DISTINCT FROM " + paris:                                    "4 5",
		"SELECT n FROM m WHERE contains(ARRAY[t], " + paris + ")":                              "1 2 3",
		"SELECT n FROM m ORDER BY t, n DESC":                                                   "4 3 2 1 5",
		"SELECT hour(t) FROM m ORDER BY t DESC LIMIT 2":                                        "12 9",
		"SELECT hour(t), count(*) FROM m GROUP BY t":                                           "9|3 10|1 12|1",
		"SELECT count(DISTINCT t), approx_distinct(t), count(DISTINCT ARRAY[t]) FROM m":        "3|3|3",
		"SELECT cardinality(array_distinct(array_agg(t))) FROM m":                              "3",
		"SELECT hour(min(t)), hour(max(t)), hour(array_max(array_agg(t))) FROM m":              "10|12|12",
		"SELECT rank() OVER (ORDER BY t), count(*) OVER (PARTITION BY t) FROM m ORDER BY n":    "2|3 2|3 2|3 1|1 5|1",
		"SELECT hour(b.t) FROM m a JOIN m b ON a.t = b.t WHERE a.n = 1 ORDER BY b.n":           "9 0 16",
		"SELECT count(*) FROM m a JOIN m b ON a.t = b.t WHERE hour(a.t) = 9":                   "3",
		"SELECT count(*) FROM (SELECT t FROM m UNION SELECT " + paris + ")":                    "3",
		"SELECT hour(t) FROM (SELECT t FROM m EXCEPT SELECT " + paris + ") ORDER BY t":         "10 12",
		"SELECT hour(t) FROM (SELECT t FROM m WHERE n = 1 UNION ALL SELECT DATE '2024-01-01')": "9 0",
		"SELECT hour(CASE WHEN n < 4 THEN coalesce(t, DATE '2020-01-01') END) FROM m":          "9 0 16 NULL NULL",
		"SELECT hour(e) FROM m, UNNEST(ARRAY[t]) AS u (e) WHERE n > 3":                         "10 12",
		// A test of the zone must not be taken below the grouping, where it would split a group.
		"SELECT c FROM (SELECT t, count(*) AS c FROM m GROUP BY t) WHERE hour(t) = 9":            "3",
		"SELECT c FROM (SELECT t, count(*) OVER (PARTITION BY t) AS c FROM m) WHERE hour(t) = 0": "3",
	} {
		if got := strings.Join(l.run(moments+statement).rows, " "); got != want {
			t.Errorf("%s: got %q, want %q", statement, got, want)
		}
	}
}

func TestLongListOfZonedValues(t *testing.T) {
	l := newLake(t, Config{MemoryLimit: 16 << 20})
	times := make([]time.Time, 100_000)
	for i := range times {
		times[i] = time.Date(2024, 1, 1, 1, 0, i, 0, time.FixedZone("", 3600))
	}
	const statement = "SELECT n FROM m WHERE t IN (?)"
	if plan := l.run("EXPLAIN "+moments+statement, times).String(); !strings.Contains(plan, expr.InLongList) {
		t.Fatalf("the list is not a long one:\n%s", plan)
	}
	if got := l.run(moments+statement, times).String(); got != "1\n2\n3" {
		t.Errorf("got %q", got)
	}
	const clocks = "SELECT hour(t) FROM (VALUES TIMESTAMP '2024-01-01 00:00', TIMESTAMP '2024-01-01 01:00') AS m (t) WHERE t IN (?)"
	if got := l.run(clocks, times).String(); got != "1" {
		t.Errorf("beside plain timestamps, got %q", got)
	}
}

// hourlyFile has a stripe for each hour of a day, with that hour as a timestamp and as the text of one in +02:00.
func hourlyFile(statistics bool) []byte {
	file := orctest.File{StripeRows: 1, Statistics: statistics, Columns: []types.Field{
		field("n", types.BigInt), field("ts", types.Timestamp), field("text", types.Varchar),
	}}
	for n := range 24 {
		file.Rows = append(file.Rows, []any{n, fmt.Sprintf("2024-01-01 %02d:00:00", n), fmt.Sprintf("2024-01-01T%02d:00:00+02:00", n)})
	}
	return file.Bytes()
}

func TestPruningGoesByTheInstant(t *testing.T) {
	const tokyo = "TIMESTAMP '2024-01-01 14:00 Asia/Tokyo'"
	conditions := []string{
		"ts = " + tokyo, "ts IN (" + tokyo + ", now())", "ts = '2024-01-01 07:00+02:00'", "ts IN (SELECT " + tokyo + ")",
		"ts IS NOT DISTINCT FROM " + tokyo, "contains(ARRAY[" + tokyo + "], ts)", "ts AT TIME ZONE 'America/Lima' = " + tokyo,
	}
	check := func(l *lake, conditions ...string) {
		for _, condition := range conditions {
			if got := l.want("SELECT n FROM t WHERE "+condition, "5"); got.StripesRead != 1 {
				t.Errorf("%s read %d stripes", condition, got.StripesRead)
			}
		}
	}
	l := newLake(t, Config{})
	l.write("t/0.orc", hourlyFile(false))
	l.run("CREATE INDEX by_time USING bloom ON t (ts)")
	check(l, conditions...)

	l.run("CREATE INDEX by_text USING bloom ON t (from_iso8601_timestamp(text))")
	check(l, "from_iso8601_timestamp(text) = TIMESTAMP '2024-01-01 12:00 Asia/Tokyo'", "from_iso8601_timestamp(text) = TIMESTAMP '2024-01-01 03:00'")

	l = newLake(t, Config{})
	l.write("t/0.orc", hourlyFile(true))
	check(l, "ts BETWEEN "+tokyo+" AND "+tokyo, "ts IN ("+tokyo+", now())")
}

func TestScannedTimesHaveTheirLocation(t *testing.T) {
	paris, _ := zone.Find("Europe/Paris")
	moment := time.Date(2024, 7, 1, 12, 0, 0, 5, time.UTC)
	l := newLake(t, Config{})
	for _, c := range []struct {
		expression string
		parameter  time.Time
		want       string
	}{
		{"?", moment, "12:00 UTC"},
		{"?", moment.In(paris), "14:00 Europe/Paris"},
		{"?", moment.In(time.FixedZone("Europe/Paris", -3600)), "11:00 -01:00"},
		{"? AT TIME ZONE 'Asia/Tokyo'", moment.In(paris), "21:00 Asia/Tokyo"},
		{"? AT TIME ZONE '+05:30'", moment, "17:30 +05:30"},
	} {
		rows, err := l.db.Query(t.Context(), "SELECT "+c.expression, c.parameter)
		must(t, err)
		var got time.Time
		rows.Next()
		must(t, rows.Scan(&got))
		must(t, rows.Close())
		if text := got.Format("15:04 ") + got.Location().String(); !got.Equal(moment) || text != c.want {
			t.Errorf("%s for %v: got %v in %s, want %s", c.expression, c.parameter, got, got.Location(), c.want)
		}
	}
}

func TestCurrentDateIsTheDayOfNowInAnyZone(t *testing.T) {
	for _, hours := range []int{-12, 14} {
		now := time.Date(2024, 7, 1, 11, 0, 0, 0, time.UTC).In(time.FixedZone("", hours*3600))
		today := function.Clock("current_date", now, fault.Span{})
		if got := today.String() + " " + function.Clock("now", now, fault.Span{}).String(); got != "DATE '2024-07-01' TIMESTAMP '2024-07-01 11:00:00 UTC'" {
			t.Errorf("at %v: %s", now, got)
		}
	}
}

// The sample is hourlyFile with these indexes, as the last release whose values had no zone stored them.
func TestIndexesFromBeforeZonesChangeNoAnswer(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("../testdata/index-before-zones")))
	l := openStored(t, dir)
	for _, c := range []struct {
		name, condition string
		isOutdated      bool
	}{
		{"by_cast", "CAST(text AS timestamp) = TIMESTAMP '2024-01-01 03:00'", true},
		{"by_iso", "hour(from_iso8601_timestamp(text)) = 5", true},
		{"by_zone", "ts AT TIME ZONE 'Asia/Tokyo' = TIMESTAMP '2024-01-01 05:00'", true},
		{"by_parse", "date_parse(CAST(n + 1 AS varchar), '%d') = TIMESTAMP '2000-01-06'", true},
		{"by_print", "CAST(from_unixtime(n) AS varchar) = '1970-01-01 00:00:05 UTC'", true},
		{"by_join", "array_join(ARRAY[from_unixtime(n)], '') = '1970-01-01 00:00:05 UTC'", true},
		{"by_folded", "n + hour(TIMESTAMP '2024-01-01 02:00 +02:00') = 7", true},
		{"by_number", "CAST(n * 2 AS varchar) = '10'", false},
	} {
		statement := "SELECT n FROM t WHERE " + c.condition
		if got := l.want(statement, "5"); (got.StripesRead > 1) != c.isOutdated {
			t.Errorf("before an update of %s, %d stripes are read", c.name, got.StripesRead)
		}
		l.run("UPDATE INDEX " + c.name)
		if got := l.want(statement, "5"); got.StripesRead != 1 {
			t.Errorf("after an update of %s, %d stripes are read", c.name, got.StripesRead)
		}
	}
}
