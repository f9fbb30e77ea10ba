package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
)

func traceOf(n int) string { return fmt.Sprintf("%016x", uint64(n+1)*0x9e3779b97f4a7c15) }

// peopleFile has 24 rows from first on, in six stripes of two row groups, and no statistics.
func peopleFile(first int) []byte {
	f := orctest.File{StripeRows: 4, GroupRows: 2, Columns: []types.Field{
		field("n", types.Integer), field("email", types.Varchar), field("line", types.Varchar), field("code", types.Varchar),
		field("uid", types.Binary), field("seen", types.Timestamp), {Name: "tags", Type: types.ListOf(types.Of(types.Varchar))},
	}}
	for n := first; n < first+24; n++ {
		code := fmt.Sprint(n)
		if n == 20 {
			code = "none"
		}
		f.Rows = append(f.Rows, []any{
			n, fmt.Sprintf("User%d@Example.com", n), "GET / trace=" + traceOf(n), code,
			string([]byte{0xab, byte(n)}), fmt.Sprintf("2024-01-01 00:%02d:00.5", n), []any{"all", nil, fmt.Sprint("Tag", n)},
		})
	}
	return f.Bytes()
}

func peopleLake(t *testing.T, definitions ...string) *lake {
	l := newLake(t, Config{})
	l.write("people/p=1/data", peopleFile(0))
	for i, definition := range definitions {
		l.run(fmt.Sprintf("CREATE INDEX i%d USING %s", i, definition))
	}
	return l
}

func TestEachFormOfTestUsesItsIndex(t *testing.T) {
	const unnested = "people CROSS JOIN UNNEST(tags) AS u (tag)"
	for definition, sources := range map[string][]string{
		"bloom ON people (lower(people.email))": {
			"people x WHERE LOWER( x.EMAIL ) = 'user7@example.com'", "people WHERE email = 'User7@Example.com'",
			"people JOIN (VALUES 'user7@example.com') AS v (k) ON lower(email) = k",
		},
		"bloom ON people (n)": {
			"people WHERE CAST(n AS bigint) = 7", "people WHERE CAST(n AS varchar) IN ('7', '08')",
			"people WHERE n IS NOT DISTINCT FROM 7", "people WHERE contains(ARRAY[7, NULL], n)",
		},
		"bloom ON people (n * 10 + p)": {"people WHERE n * 10 + p = 71"},
		"bloom ON people (uid)":        {"people WHERE uid = from_hex('AB07')"},
		"bloom ON people (seen)":       {"people WHERE seen = TIMESTAMP '2024-01-01 00:07:00.500'"},
		"bloom ON people (tags)": {
			"people WHERE contains(tags, 'Tag7')", "people WHERE arrays_overlap(tags, ARRAY['Tag7', 'x'])", "people WHERE tags[3] = 'Tag7'",
			"people WHERE any_match(tags, x -> x = 'Tag7' AND n > 0)", unnested + " WHERE tag = 'Tag7'", unnested + " JOIN (VALUES 'Tag7') AS v (k) ON tag = k",
		},
		"bloom ON people (transform(tags, t -> lower(t)))": {
			"people WHERE any_match(tags, x -> lower(x) = 'tag7')", "people WHERE contains(tags, 'Tag7')", unnested + " WHERE lower(tag) = 'tag7'",
		},
		"ngram ON people (line)": {
			"people WHERE line LIKE 'G%" + traceOf(7) + "'", "people WHERE strpos(upper(line), upper('" + traceOf(7) + "')) > 0",
			"people WHERE starts_with(line, 'GET / trace=" + traceOf(7) + "')", "people WHERE line = 'GET / trace=" + traceOf(7) + "'",
			"people WHERE regexp_like(line, '(?i)(" + strings.ToUpper(traceOf(7)) + "|" + traceOf(99) + ")$')",
			"people JOIN (VALUES 'GET / trace=" + traceOf(7) + "') AS v (k) ON line = k",
		},
	} {
		l := peopleLake(t, definition)
		for _, source := range sources {
			if got := l.want("SELECT n FROM "+source, "7"); got.RowGroupsRead != 1 {
				t.Errorf("%s with %s: %+v", source, definition, got.Stats)
			}
		}
		if warnings := l.warned(); warnings != "" {
			t.Errorf("%s: %s", definition, warnings)
		}
	}
}

func TestTextThatACastHasCutIsNoKey(t *testing.T) {
	l := peopleLake(t, "bloom ON people (email)")
	l.want("SELECT n FROM people WHERE CAST(email AS varchar(6)) = 'User7@'", "7")
	l.want("SELECT n FROM people WHERE try_cast(email AS varchar(6)) IN ('User7@', 'User12')", "7", "12")
}

func TestExplainSaysWhyAKeyIsNotUsed(t *testing.T) {
	l := peopleLake(t, "ngram ON people (line)", "bloom ON people (lower(email))", "bloom ON people (n / 2)")
	wide := orctest.File{Columns: []types.Field{field("n", types.Double)}, Rows: [][]any{{7.0}}}
	l.write("people/p=2/data", wide.Bytes())
	for condition, reason := range map[string]string{
		"line LIKE '%trace%'":             "i0 on line: not used: a text that it would have to find is shorter than ngram.minLength, 12 bytes",
		"line > 'a'":                      "i0 on line: not used: the filter looks for no constant text in it",
		"upper(email) = 'A'":              "i1 on lower(email): not used: the filter does not compare its key",
		"lower(email) = 'a' OR code = ''": "i1 on lower(email): not used: another OR branch has no index",
		"n / 2 = 3.5":                     "i2 on n / 2: not used: the query gives its columns other types",
	} {
		if got := l.run("EXPLAIN ANALYZE SELECT n FROM people WHERE " + condition).String(); !strings.Contains(got, reason) {
			t.Errorf("no %q in\n%s", reason, got)
		}
	}
	l.want("SELECT n FROM people WHERE n / 2 = 3.5", "7.0", "7.0")
	l.run("UPDATE INDEX i2")
	l.want("SELECT n FROM people WHERE n / 2 = 3 AND p = 1", "6", "7")
}

func TestStripeInWhichTheKeyFailsMayMatch(t *testing.T) {
	l := peopleLake(t, "bloom ON people (CAST(code AS bigint))")
	if warnings := l.warned(); !strings.Contains(warnings, "fails for a value in 1 stripe") {
		t.Errorf("got %q", warnings)
	}
	l.wantError("SELECT n FROM people WHERE CAST(code AS bigint) = 7", ErrValue, "'none'")
	if got := l.want("SELECT n FROM people WHERE try(CAST(code AS bigint)) IN (7, 21)", "7", "21"); got.StripesRead != 2 {
		t.Errorf("%+v", got.Stats)
	}
}

func TestLargeFiltersAreStoredInPartsAndBounded(t *testing.T) {
	long := orctest.File{StripeRows: 2, GroupRows: 1, Columns: []types.Field{field("line", types.Varchar)}}
	for row := range 8 {
		var words []string
		for word := range 300 {
			words = append(words, traceOf(1000*row+word))
		}
		long.Rows = append(long.Rows, []any{strings.Join(words, " ")})
	}
	for _, definition := range []string{"ngram ON t (line)", "bloom ON t (split(line, ' '))"} {
		var sizes []int
		for _, most := range []int{256, 1 << 20} {
			limits := tuning.Default()
			limits.StripeFilterBytes, limits.StripeKeys, limits.MaxSegmentBytes, limits.BatchBytes = most, 100, 400, 100
			l := newLake(t, Config{})
			l.write("t/data", long.Bytes())
			must(t, l.db.Exec(tuning.With(t.Context(), limits), "CREATE INDEX i USING "+definition))
			if files := l.indexFiles(); len(files) < 4 {
				t.Errorf("%s is in %q", definition, files)
			}
			for n := 0; n < 8000; n += 1037 {
				l.want(fmt.Sprintf("SELECT count(*) FROM t WHERE line LIKE '%%%s%%' AND contains(split(line, ' '), '%[1]s')", traceOf(n)), "1")
			}
			if got := l.run("UPDATE INDEX i"); got.StripesRead != 0 {
				t.Errorf("the parts were built again: %+v", got.Stats)
			}
			size, err := strconv.Atoi(strings.Split(l.run("CHECK INDEXES").String(), "|")[4])
			must(t, err)
			sizes = append(sizes, size)
		}
		if 2*sizes[0] > sizes[1] || sizes[1] > 100_000 {
			t.Errorf("%s takes %d bytes when tightly bounded, and %d when loosely", definition, sizes[0], sizes[1])
		}
	}
}

func TestShardsBuildEveryKindOfKey(t *testing.T) { eachKind(t, checkShardsBuildEveryKindOfKey) }

func checkShardsBuildEveryKindOfKey(t *testing.T, kind string) {
	for _, key := range []string{"ngram ON people (line)", kind + " ON people (tags)", kind + " ON people (email || p || '''')", kind + " ON people (n / 2)"} {
		l := peopleLake(t)
		wide := orctest.File{Columns: []types.Field{field("n", types.Double)}, Rows: [][]any{{7.0}}}
		l.write("people/p=x/data", wide.Bytes())
		l.write("people/p=__HIVE_DEFAULT_PARTITION__/data", peopleFile(24))
		create := "CREATE INDEX i USING " + key
		for _, row := range l.run("SHOW SHARDS 3 FOR " + create).rows {
			l.run("BUILD SHARD '" + strings.SplitN(row, "|", 3)[2] + "'")
		}
		if got := l.run(create); got.StripesRead != 0 {
			t.Errorf("%s was built again: %+v", key, got.Stats)
		}
		l.run("CHECK INDEXES")
		l.want("SELECT n FROM people WHERE email || p || '''' = 'User7@Example.com1'''", "7.0")
	}
}

func TestFreshnessByModificationTime(t *testing.T) { eachKind(t, checkFreshnessByModificationTime) }

func checkFreshnessByModificationTime(t *testing.T, kind string) {
	l := peopleLake(t, kind+" ON people (n) WITH (freshness = 'mtime')", kind+" ON people (email)")
	path := filepath.Join(l.config.Warehouse, "people/p=1/data")
	before, err := os.Stat(path)
	must(t, err)
	replace := func(data []byte) {
		must(t, os.WriteFile(path+".new", data, 0o666))
		must(t, os.Chtimes(path+".new", before.ModTime(), before.ModTime()))
		must(t, os.Rename(path+".new", path))
	}
	replace(peopleFile(0))
	if got := l.want("SELECT n FROM people WHERE n = 7", "7"); got.StripesRead != 1 || l.warned() != "" {
		t.Errorf("after a copy: %+v", got.Stats)
	}
	l.wantError("CHECK INDEXES ON people", ErrChanged, "not OK: i1 (Out-of-sync)")
	l.write("people/p=1/data", peopleFile(0))
	if got := l.want("SELECT n FROM people WHERE n = 7", "7"); got.FilesUnindexed != 1 {
		t.Errorf("after a write: %+v", got.Stats)
	}
}

func TestUpdateAndCheckAllIndexes(t *testing.T) {
	l := peopleLake(t, "bloom ON people (n)", "ngram ON people (line)")
	gone := l.write("gone/data", idFile(1))
	l.run("CREATE INDEX a USING bloom ON gone (id)")
	l.write("people/p=2/data", peopleFile(24))
	l.wantError("CHECK INDEXES", ErrChanged, "i0 (Out-of-sync), i1 (Out-of-sync)")
	must(t, os.Remove(gone))
	l.run("UPDATE INDEXES ON gone")
	if warnings := l.warned(); !strings.Contains(warnings, "no data files") {
		t.Errorf("got %q", warnings)
	}
	must(t, os.Remove(filepath.Dir(gone)))
	l.wantError("UPDATE INDEXES", ErrNotFound, "1 of 3", "DROP INDEX a")
	if got := l.run("CHECK INDEXES ON people"); len(got.rows) != 2 {
		t.Errorf("got %s", got)
	}
	for _, path := range l.indexFiles() {
		if strings.Contains(path, "i1-") && strings.HasSuffix(path, ".segment") {
			data, err := os.ReadFile(path)
			must(t, err)
			data[20]++
			must(t, os.WriteFile(path, data, 0o666))
		}
	}
	l.wantError("CHECK INDEXES", ErrCorrupt, "a (Table Deleted), i1 (Damaged)")
}

func TestBuildNotesCommonKeys(t *testing.T) {
	if warnings := peopleLake(t, "bloom ON people (n % 2)").warned(); !strings.Contains(warnings, "hardly prune") {
		t.Errorf("got %q", warnings)
	}
}

func TestMissingElementIsNoElement(t *testing.T) {
	l := newLake(t, Config{})
	lists := orctest.File{StripeRows: 1, Columns: []types.Field{{Name: "a", Type: types.ListOf(types.Of(types.BigInt))}}, Rows: [][]any{{[]any{}}, {[]any{1}}}}
	l.write("t/data", lists.Bytes())
	l.run("CREATE INDEX i USING bloom ON t (transform(a, x -> x IS NULL))")
	l.want("SELECT a FROM t WHERE (element_at(a, 1) IS NULL) = TRUE", "[]")
	l.want("SELECT a FROM t LEFT JOIN UNNEST(a) AS u (x) ON TRUE WHERE x IS NULL", "[]")
}
