package scan_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
	"github.com/minisql/minisql/internal/scan"
	"github.com/minisql/minisql/internal/sql/expr"
)

// withOneNull has 5 stripes and 10 row groups, of which statistics rule out none for the ids from 10 to 30.
func withOneNull(t *testing.T) *fixture {
	f := newFixture(t)
	f.write("a.orc", withStatistics(idFile(10, 90, 0, 30, 1, 91, 2, 92)))
	f.write("b.orc", withStatistics(idFile(3, 93, 4, 94, 5, 95, nil, 96, 6, 97, 7, 98)))
	f.index("id")
	return f
}

func (f *fixture) notIn(ids ...any) *scan.Scan {
	f.Helper()
	q := f.selecting("id")
	keys := q.keys(q.column(0), ids...)
	keys.NullAware = true
	return q.narrowed([]scan.Keys{keys}, 0)
}

func TestNotInReadsOnlyMatchesAndNulls(t *testing.T) {
	f := withOneNull(t)
	s := f.notIn(10, 20)
	f.wantRows(s, "10", "NULL")
	f.wantRead(2, 2)
	f.wantLines(s, "keys for id: 2 values, and NULL", "index by_id on id: used for 2 keys")

	f.wantRows(f.notIn())
	f.wantRead(0, 0)

	s = f.notIn(10, nil)
	rows := slices.Concat(f.rowsBySplit(s)...)
	if len(rows) != 20 {
		t.Errorf("a NULL among the keys left only %q", rows)
	}
	f.wantLines(s, "keys for id: not used: one is NULL")
}

func TestNotInReadsWhatHasNoStatisticsOrLacksTheColumn(t *testing.T) {
	f := newFixture(t)
	f.write("a.orc", idFile(1, 2, 3, 4, 5, nil))
	f.write("b.orc", withStatistics(idFile(0, 9)))
	f.write("c.orc", orctest.File{Columns: []types.Field{{Name: "name", Type: varchar}}, Rows: [][]any{{"x"}}, Statistics: true})
	f.index("id")
	f.wantRows(f.notIn(2), "2", "NULL", "NULL")
	f.wantRead(2, 3)
}

func TestNullsMatch(t *testing.T) {
	f := withOneNull(t)
	matching := func(ids ...any) *scan.Scan {
		q := f.selecting("id")
		keys := q.keys(q.column(0), ids...)
		keys.NullsMatch = true
		return q.narrowed([]scan.Keys{keys}, 0)
	}
	f.wantRows(matching(10), "10")
	f.wantRead(1, 1)
	f.wantRows(matching(10, nil), "10", "NULL")
	f.wantRead(2, 2)
	f.wantRows(matching(nil), "NULL")
	f.wantRead(1, 1)
}

func TestNaNMatchesOnlyWhereNullsDo(t *testing.T) {
	f := newFixture(t)
	f.write("a.orc", orctest.File{Columns: []types.Field{{Name: "x", Type: double}}, Rows: [][]any{{math.NaN()}, {0.0}, {1.5}}})
	f.index("x")
	for nullsMatch, want := range map[bool]int{false: 1, true: 3} {
		q := f.selecting("x")
		keys := q.keys(q.column(0), math.NaN(), math.Copysign(0, -1))
		keys.NullsMatch = nullsMatch
		rows := slices.Concat(f.rowsBySplit(q.narrowed([]scan.Keys{keys}, 0))...)
		if len(rows) != want {
			t.Errorf("with NullsMatch %v, got %q", nullsMatch, rows)
		}
	}
}

// TestNarrowingKeepsEveryRowThatMatters compares random narrowed scans with the whole scan.
func TestNarrowingKeepsEveryRowThatMatters(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	someIDs := func(n int) (ids []any) {
		for range n {
			if random.IntN(12) == 0 {
				ids = append(ids, nil)
			} else {
				ids = append(ids, random.IntN(30))
			}
		}
		return ids
	}
	f := newFixture(t)
	for i := range 8 {
		file := idFile(someIDs(random.IntN(14))...)
		file.Statistics = i%3 > 0
		file.NoRowIndex = i == 4
		file.Dictionary = i%2 == 0
		f.write(fmt.Sprintf("p=%d/%d.orc", 7*(i%4), i), file)
	}
	f.index("id")
	f.index("name")
	f.write("p=0/late.orc", idFile(someIDs(6)...))
	for round := range 500 {
		f.limits.ListedKeys = 1 + random.IntN(12)
		f.limits.BatchRows = 1 + random.IntN(4)
		f.limits.SplitBytes = 1 + random.Int64N(400)
		f.noIndex = random.IntN(5) == 0
		q := f.selecting("id", "name", "p")
		if random.IntN(3) == 0 {
			q.where(expr.Among(q.column(1), []types.Value{{Text: "n7"}, {Text: "n14"}, {Text: "n<nil>"}, {Text: "n3"}}))
		}
		var keys []scan.Keys
		var needed []func(row string) bool
		for range 1 + random.IntN(2) {
			column, ids := 2*random.IntN(2), someIDs(random.IntN(12))
			k := q.keys(q.column(column), ids...)
			k.NullsMatch = random.IntN(3) == 0
			k.NullAware = random.IntN(3) == 0
			keys = append(keys, k)
			needed = append(needed, func(row string) bool { return matters(strings.Split(row, "|")[column], ids, k) })
		}
		relevant := func(s *scan.Scan) []string {
			rows := slices.Concat(f.rowsBySplit(s)...)
			for _, isNeeded := range needed {
				rows = slices.DeleteFunc(rows, func(row string) bool { return !isNeeded(row) })
			}
			return rows
		}
		got, want := relevant(q.narrowed(keys, 0, 1, 2)), relevant(q.prepare(0, 1, 2))
		if !slices.Equal(got, want) {
			t.Fatalf("round %d, keys %v: got %q, want %q", round, keys, got, want)
		}
	}
}

func matters(value string, ids []any, k scan.Keys) bool {
	hasNull := slices.Contains(ids, nil)
	switch {
	case k.NullAware && hasNull:
		return true
	case value == "NULL":
		return k.NullAware && len(ids) > 0 || k.NullsMatch && hasNull
	default:
		return slices.ContainsFunc(ids, func(id any) bool { return fmt.Sprint(id) == value })
	}
}
