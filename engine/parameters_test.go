package engine

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
)

func TestTimeParameterIsAnInstantOnlyBesideOne(t *testing.T) {
	// In Tokyo it is the next day already.
	moment := time.Date(2024, 3, 2, 0, 0, 0, 500_000_000, time.FixedZone("", 9*3600))
	l := newLake(t, Config{Schema: "s"})
	file := orctest.File{
		Columns: []types.Field{field("clock", types.Timestamp), field("day", types.Date)},
		Rows:    [][]any{{"2024-03-02 00:00:00.5", "2024-03-02"}}, Statistics: true,
	}
	must(t, os.Chtimes(l.write("s.db/t/dt=2024-3-2/0.orc", file.Bytes()), moment, moment))
	check := func(condition string, value time.Time) {
		t.Helper()
		statement := "SELECT count(*) FROM t WHERE " + strings.ReplaceAll(condition, "instant", `"$file_modified_time"`)
		args := make([]any, strings.Count(condition, "?"))
		for i := range args {
			args[i] = value
		}
		if r := l.run(statement, args...); r.String() != "1" {
			t.Errorf("%s is not true for %v", condition, value)
		}
	}
	for _, condition := range []string{
		"instant = ?", "? = instant", "NOT instant < ?", "instant BETWEEN ? AND ?", "instant IN (?, ?)", "? IN (instant)",
		"instant IN (SELECT ?)", `? IN (SELECT instant FROM t)`, "instant IS NOT DISTINCT FROM ?", "nullif(?, instant) IS NULL",
		"coalesce(?, instant) = instant", "contains(ARRAY[instant], ?)", "contains(ARRAY[?], instant)",
		"instant - ? = INTERVAL '0' SECOND", "instant - INTERVAL '1' HOUR = ? - INTERVAL '1' HOUR", "CASE instant WHEN ? THEN true END",
		"to_unixtime(?) = to_unixtime(instant)",
	} {
		for _, value := range []time.Time{moment, moment.UTC(), moment.In(time.FixedZone("", -5*3600))} {
			check(condition, value)
		}
	}
	for _, condition := range []string{
		"clock = ?", "? = clock", "clock IN (?, ?)", "? IN (clock)", "? IN (SELECT clock FROM t)", "clock IN (SELECT ?)", "clock BETWEEN ? AND ?",
		"clock - ? = INTERVAL '0' SECOND", "date_diff('hour', clock, ?) = 0", "contains(ARRAY[?], clock)", "coalesce(clock, ?) > instant",
		"clock - INTERVAL '1' HOUR = ? - INTERVAL '1' HOUR", "date_trunc('hour', clock) = date_trunc('hour', ?)", "date_add('day', 1, clock) = date_add('day', 1, ?)",
		"day = CAST(? AS date)", "day = date_trunc('day', ?)", "day < ?", "hour(?) = 0", "CAST(? AS timestamp) > instant",
	} {
		check(condition, moment)
	}
	// Go has no type for a date, so programs pass midnight in their own zone.
	for _, condition := range []string{
		"day = ?", "? = day", "day IN (?, ?)", "? IN (day)", "? IN (SELECT day FROM t)", "day IN (SELECT ?)", "day BETWEEN ? AND ?",
		"contains(ARRAY[?], day)", "date_diff('day', day, ?) = 0", "dt = ?", "dt IN (?, ?)",
	} {
		for _, hours := range []int{9, 0, -5} {
			check(condition, time.Date(2024, 3, 2, 0, 0, 0, 0, time.FixedZone("", hours*3600)))
		}
	}
}

func TestSliceFillsIn(t *testing.T) {
	l := newLake(t, Config{})
	l.write("t/p=1/0", idFile(1, 2))
	l.write("t/p=2/0", idFile(3))
	for _, c := range []struct {
		condition string
		args      []any
		want      string
	}{
		{"id IN (?)", []any{[]int{3, 1}}, "1\n3"},
		{"id IN (?, 2, ?) AND id > ?", []any{[]int{}, &[]string{"1", "3"}, 1}, "2\n3"},
		{"id IN (?)", []any{[]any{2, nil}}, "2"},
		{"id NOT IN (?)", []any{[]any{2, nil}}, ""},
		{"id IN (?)", []any{[]int64(nil)}, ""},
		{"p IN (?) OR p = 2 OR p = 3", []any{[]int{}}, "3"},
		{"p NOT IN (?)", []any{[]string{}}, "1\n2\n3"},
		{"'x' IN (?)", []any{[]string{"x') OR ('1"}}, ""},
		{"id = 1 AND X'01' IN (?) AND X'02' IN (?)", []any{[]byte{1}, [][]byte{{1}, {2}}}, "1"},
	} {
		if r := l.run("SELECT id FROM t WHERE "+c.condition, c.args...); r.String() != c.want {
			t.Errorf("%s with %v: got %q", c.condition, c.args, r.rows)
		}
	}
	for _, statement := range []string{"SELECT ?", "VALUES (?)", "SELECT 1 FROM t WHERE id = ?", "SELECT 1 FROM t WHERE id IN (p, ?)", "SELECT 1 LIMIT ?"} {
		if _, err := l.try(statement, []int{1}); !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), "only in IN (?)") {
			t.Errorf("%s: %v", statement, err)
		}
	}
	if _, err := l.try("SELECT 1 IN (?)", [][]int{{1}}); !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), "parameter 1: element 0") {
		t.Errorf("nested slices: %v", err)
	}

	const create = "CREATE INDEX i USING bloom ON t (id) WHERE p IN (?)"
	if _, err := l.try(create, []int{}); !errors.Is(err, ErrUnsupported) {
		t.Errorf("an empty slice in an index's condition: %v", err)
	}
	l.run(create, []int{2, 5})
	if shown := l.run("SHOW INDEX").String(); !strings.Contains(shown, "p IN (2, 5)") {
		t.Errorf("the index is %s", shown)
	}
}
