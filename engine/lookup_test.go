package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestLookupReadsOneStripe(t *testing.T) {
	const lookup = "SELECT * FROM hive.database.animals WHERE name = 'Monkey'"
	for _, mapped := range []bool{true, false} {
		l := newLake(t, Config{Warehouse: fixtures})
		if got := l.want(lookup, "Monkey"); got.Stripes != 4 || got.StripesRead != 4 {
			t.Errorf("without an index: %+v", got.Stats)
		}
		l.run(`CREATE INDEX i USING bloom ON animals (name) WITH ("bloom.mmapEnabled" = ?)`, mapped)
		if got := l.want(lookup, "Monkey"); got.Stripes != 4 || got.StripesRead != 1 || got.Rows != 1 {
			t.Errorf("with an index: %+v", got.Stats)
		}
		l.run("SET SESSION heuristicindex_filter_enabled = false")
		if got := l.want(lookup, "Monkey"); got.StripesRead != 4 {
			t.Errorf("with the index switched off: %+v", got.Stats)
		}
	}
}

func TestWhatPrunes(t *testing.T) {
	l := newLake(t, Config{Warehouse: fixtures})
	l.run("CREATE INDEX by_id USING bloom ON users (id) WITH (bloom.fpp = 1e-6)")
	l.run("CREATE INDEX by_name USING bloom ON users (name) WITH (bloom.fpp = 1e-6)")
	for _, c := range []struct {
		where                 string
		rows, opened, stripes int64
	}{
		{"id = 4242", 1, 1, 1},
		{"4242.0 = id", 1, 1, 1},
		{"id = 4242e0", 1, 1, 1},
		{"id = '4242'", 1, 1, 1},
		{"id IN (4242, -1, NULL)", 1, 1, 1},
		{"NOT (id <> 4242)", 1, 1, 1},
		{"id = 4242 OR name = 'user4242'", 1, 1, 1},
		{"id = 4242 AND phone > 0", 1, 1, 1},
		{"(id = 4242 AND phone > 0) OR (id = -1 AND phone < 0)", 1, 1, 1},
		{"id IN (SELECT 4242)", 1, 1, 1},
		{"id = 4242 AND name = 'nobody'", 0, 0, 0},
		{"id = 4242 AND regionkey = 1", 0, 0, 0},
		{"id = 4242.5", 0, 0, 0},
		{"id = NULL", 0, 0, 0},
		{"name = 'user0'", 0, 0, 0},
		{"id + 0 = 4242", 1, 5, 15},
		{"id = 4242 OR name LIKE '%nobody%'", 1, 5, 15},
	} {
		got := l.run("SELECT phone FROM users WHERE " + c.where)
		if got.Rows != c.rows || got.FilesOpened != c.opened || got.StripesRead != c.stripes {
			t.Errorf("%s: got %+v, want %+v", c.where, got.Stats, c)
		}
	}
	if got := l.want("SELECT n FROM (SELECT name AS n, id FROM users) u WHERE u.id = 4242", "user4242"); got.StripesRead != 1 {
		t.Errorf("through a subquery: %+v", got.Stats)
	}
}

func TestRowGroupFilters(t *testing.T) {
	groupsRead := func(rowGroups bool) (total int64) {
		l := newLake(t, Config{Warehouse: fixtures})
		l.run(`CREATE INDEX i USING bloom ON users (id) WITH ("bloom.rowGroups" = ?)`, rowGroups)
		for id := 3000; id < 3100; id++ {
			total += l.want(fmt.Sprint("SELECT name FROM users WHERE id = ", id), fmt.Sprint("user", id)).RowGroupsRead
		}
		return total
	}
	if with, without := groupsRead(true), groupsRead(false); with > 120 || without < 400 {
		t.Errorf("100 lookups read %d row groups with their filters and %d without", with, without)
	}
}

func TestLookupWithSpareThreadsFetchesTheSameRow(t *testing.T) {
	many, one := newLake(t, Config{Warehouse: fixtures, Threads: 8}), newLake(t, Config{Warehouse: fixtures, Threads: 1, NoIndex: true})
	for table, keys := range map[string]int{"typed": 3000, "nested": 60} {
		many.run(fmt.Sprintf("CREATE INDEX %s USING bloom ON %[1]s (n)", table))
		for n := 0; n < keys; n += 1 + keys/40 {
			lookup := fmt.Sprintf("SELECT * FROM %s WHERE n IN (%d, %d, %d)", table, n, n+3, n+keys/11)
			many.want(lookup, one.run(lookup).rows...)
		}
	}
}

// indexedColumns are those of sample.typed, each with a way to write the value for a key, or one near it.
var indexedColumns = []struct {
	name    string
	literal func(k int) string
}{
	{"c_boolean", func(k int) string { return fmt.Sprint(k%2 == 0) }},
	{"c_tinyint", func(k int) string { return fmt.Sprint(k%300 - 150) }},
	{"c_smallint", func(k int) string { return fmt.Sprint(10*k - 15000) }},
	{"c_integer", func(k int) string { return fmt.Sprintf("%d%s", 1000*k, []string{"", ".0", ".5", "e0"}[k%4]) }},
	{"c_bigint", func(k int) string { return fmt.Sprintf("%d%s", k, []string{"0000000000", "e10", "0000000000.00"}[k%3]) }},
	{"c_real", func(k int) string { return fmt.Sprintf("%.2f%s", float64(k)/4, []string{"", "e0", "1"}[k%3]) }},
	{"c_double", func(k int) string { return fmt.Sprintf("%.3f%s", float64(k)/8, []string{"", "e0"}[k%2]) }},
	{"c_decimal", func(k int) string {
		return fmt.Sprintf("%d.%02d%s", 101*k/100, 101*k%100, []string{"", "0", "1", "e0"}[k%4])
	}},
	{"c_date", func(k int) string {
		return fmt.Sprintf("%s + INTERVAL '%d' DAY", []string{"DATE '2020-01-01'", "TIMESTAMP '2020-01-01'", "TIMESTAMP '2020-01-01 00:01'"}[k%3], k)
	}},
	{"c_varchar", func(k int) string { return fmt.Sprintf([]string{"'v%d'", "'v%d '", "CHAR 'v%d '"}[k%3], k) }},
	{"c_char", func(k int) string { return fmt.Sprintf([]string{"'c%d'", "'c%d  '"}[k%2], k) }},
}

func randomPredicate(random *rand.Rand, depth int) string {
	if depth > 0 && random.IntN(3) > 0 {
		format := []string{"(%s AND %s)", "(%s OR %s)", "(%s OR %s)", "NOT (%s OR NOT %s)", "NOT (NOT %s AND NOT %s)"}[random.IntN(5)]
		return fmt.Sprintf(format, randomPredicate(random, depth-1), randomPredicate(random, depth-1))
	}
	column := indexedColumns[random.IntN(len(indexedColumns))]
	value := func() string {
		if random.IntN(25) == 0 {
			return "NULL"
		}
		return column.literal(random.IntN(3100))
	}
	switch random.IntN(12) {
	case 0:
		return column.name + " IS NULL"
	case 1, 2:
		return column.name + []string{" < ", " >= ", " <> "}[random.IntN(3)] + value()
	case 3, 4, 5:
		return fmt.Sprintf("%s %sIN (%s, %s, %s)", column.name, []string{"", "", "NOT "}[random.IntN(3)], value(), value(), value())
	default:
		return column.name + " = " + value()
	}
}

func TestPruningNeverChangesRows(t *testing.T) {
	t.Parallel()
	indexed, plain := newLake(t, Config{Warehouse: fixtures}), newLake(t, Config{Warehouse: fixtures, NoIndex: true, Threads: 1})
	for _, column := range indexedColumns {
		indexed.run(fmt.Sprintf("CREATE INDEX %s USING bloom ON typed (%[1]s)", column.name))
	}
	random := rand.New(rand.NewPCG(1, 2))
	var groupsIndexed, groupsPlain, withRows int64
	for range rounds(600) {
		predicate := randomPredicate(random, 3)
		// Inside coalesce, the predicate is hidden from the statistics too.
		want := plain.run("SELECT n FROM typed WHERE coalesce(" + predicate + ", false)")
		got := indexed.run("SELECT n FROM typed WHERE " + predicate)
		if !slices.Equal(got.rows, want.rows) {
			t.Fatalf("%s: %d rows with indexes, %d without", predicate, len(got.rows), len(want.rows))
		}
		groupsIndexed, groupsPlain, withRows = groupsIndexed+got.RowGroupsRead, groupsPlain+want.RowGroupsRead, withRows+min(want.Rows, 1)
	}
	if groupsIndexed > groupsPlain*2/3 || withRows < int64(rounds(300)) {
		t.Errorf("the test is too weak: %d of %d row groups were read, and %d queries had rows", groupsIndexed, groupsPlain, withRows)
	}
}

func TestBadIndexStatementsLeaveNothing(t *testing.T) {
	l := newLake(t, Config{Warehouse: fixtures})
	for _, c := range []struct {
		statement string
		kind      error
		word      string
	}{
		{"CREATE INDEX i USING btree ON users (id)", ErrUnsupported, "btree"},
		{"CREATE INDEX i USING bloom ON usres (id)", ErrNotFound, `did you mean "users"`},
		{"CREATE INDEX i USING bloom ON users (idd)", ErrNotFound, `1:38: unknown column "idd"`},
		{"CREATE INDEX i USING bloom ON users (id, name)", ErrUnsupported, "several columns"},
		{"CREATE INDEX i USING bloom ON users (regionkey)", ErrUnsupported, "partition"},
		{"CREATE INDEX i USING bloom ON users (regionkey + 1)", ErrUnsupported, "partition"},
		{`CREATE INDEX i USING bloom ON users (name || "$path")`, ErrUnsupported, "hidden"},
		{"CREATE INDEX i USING bloom ON nested (person)", ErrUnsupported, "row("},
		{"CREATE INDEX i USING bloom ON nested (ARRAY[tags])", ErrUnsupported, "array(array("},
		{"CREATE INDEX i USING ngram ON users (id)", ErrUnsupported, "bigint"},
		{"CREATE INDEX i USING bloom ON users (id + to_unixtime(now()))", ErrInvalid, "1:55 at \"now\""},
		{"CREATE INDEX i USING bloom ON users (id + (SELECT 1))", ErrUnsupported, "subquery"},
		{"CREATE INDEX i USING bloom ON users (id IN (SELECT 1))", ErrUnsupported, "subquery"},
		{"CREATE INDEX i USING bloom ON users (max(id))", ErrInvalid, "aggregate max"},
		{"CREATE INDEX i USING bloom ON users (lower(nick))", ErrNotFound, `unknown column "nick"`},
		{"CREATE INDEX i USING bloom ON users (1 + 1)", ErrInvalid, "depend on a column"},
		{"CREATE INDEX i USING bloom ON users (lower(name), id)", ErrUnsupported, "several columns"},
		{"CREATE INDEX i USING ngram ON users (name) WITH (ngram.minLength = 7)", ErrValue, "from 8 to 64"},
		{"CREATE INDEX i USING ngram ON users (name) WITH (bloom.fpp = 0.1)", ErrNotFound, "properties of ngram"},
		{"CREATE INDEX i USING bloom ON users (id) WITH (freshness = 'never')", ErrValue, "strict or mtime"},
		{"CREATE INDEX i USING bloom ON users (id) WITH (bloom.ffp = 0.1)", ErrNotFound, `did you mean "bloom.fpp"`},
		{"CREATE INDEX i USING bloom ON users (id) WITH (bloom.fpp = 'NaN')", ErrValue, "above 0 and below 1"},
		{"CREATE INDEX i USING bloom ON users (id) WITH (level = partition)", ErrValue, "stripe"},
		{"CREATE INDEX i USING bloom ON users (id) WHERE name = 'x'", ErrInvalid, "not a partition column"},
		{"CREATE INDEX i USING bloom ON '../testdata/demo.sql' (id)", ErrCorrupt, "demo.sql: not an ORC file"},
		{"UPDATE INDEX i", ErrNotFound, `unknown index "i"`},
		{"DROP INDEX i", ErrNotFound, `unknown index "i"`},
		{"SHOW INDEX i", ErrNotFound, `unknown index "i"`},
		{"ALTER INDEX i RENAME TO j", ErrNotFound, `unknown index "i"`},
	} {
		l.wantError(c.statement, c.kind, c.word)
	}
	for _, harmless := range []string{"DROP INDEX IF EXISTS i", "UPDATE INDEX IF EXISTS i", "ALTER INDEX IF EXISTS i RENAME TO j", "SHOW INDEX"} {
		l.want(harmless)
	}
	if _, err := os.Stat(l.config.IndexDir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the index folder was made: %v", err)
	}
}

func TestExplainShowsTheIndex(t *testing.T) {
	l := newLake(t, Config{Warehouse: fixtures})
	l.run("CREATE INDEX by_id USING bloom ON users (id)")
	got := l.run("EXPLAIN SELECT name FROM users WHERE id = 4242")
	for _, part := range []string{"index by_id on id: used for 1 key", "1 of 5 splits, 1 of 15 stripes"} {
		if !strings.Contains(got.String(), part) {
			t.Errorf("no %q in\n%s", part, got)
		}
	}
	if got.StripesRead != 0 {
		t.Errorf("EXPLAIN read %d stripes", got.StripesRead)
	}
}
