package engine

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
)

func (d dice) phrase(most int, pieces ...string) string {
	var text strings.Builder
	for range d.IntN(most + 1) {
		text.WriteString(oneOf(d, pieces...))
	}
	return text.String()
}

var searchedWords = []string{"ann", "ANN", "straße", "STRASSE", "@example.com", "0123456789abcdef", "fedcba9876543210", "é", "a", "7", " ", "_", "\xc3"}

// searchedTables writes the texts t and the list k. Either may be the larger, and so the one that streams.
func (d dice) searchedTables(l *lake) {
	texts := orctest.File{StripeRows: 4, Statistics: true, Columns: []types.Field{
		field("n", types.BigInt), field("a", types.BigInt), field("b", types.Double), field("x", types.Varchar), field("y", types.Varchar),
	}}
	for n := range oneOf(d, 5, 60) {
		x, y := d.phrase(4, searchedWords...), d.phrase(1, searchedWords...)
		texts.Rows = append(texts.Rows, []any{n, d.orNull(8, d.IntN(40)), d.orNull(8, float64(d.IntN(8))), d.orNull(8, x), d.orNull(8, y)})
	}
	list := orctest.File{StripeRows: 4, Columns: []types.Field{
		field("i", types.BigInt), field("v", types.BigInt), field("w", types.Varchar), field("p", types.Varchar), field("r", types.Varchar),
	}}
	// Some lists have only long keys, which an index can look for.
	words := oneOf(d, searchedWords[:len(searchedWords)-1], searchedWords[5:7])
	for i := range oneOf(d, 2, 6, 30) {
		word := func() string { return oneOf(d, words...) + d.phrase(1, words...) }
		like := oneOf(d, "%", "%", "", "_") + word() + d.phrase(2, "%", "%", "_", "!_", word())
		regexp := oneOf(d, "", "", "(?i)", "^", `\b`) + word() + d.phrase(2, ".*", "$", `\d`, "|"+word(), "(a|7){1,2}", `\x{fffd}`)
		if d.chance(15) {
			like, regexp = "%_", `^\d*$`
		}
		list.Rows = append(list.Rows, []any{i, d.orNull(8, d.IntN(20)), d.orNull(8, word()), d.orNull(8, like), d.orNull(8, regexp)})
	}
	l.write("t/0", texts.Bytes())
	l.write("k/0", list.Bytes())
	for i, key := range []string{"bloom ON t (a)", "bloom ON t (n)", "bloom ON t (y)", "ngram ON t (x)", "bloom ON k (v)"} {
		l.run(fmt.Sprintf("CREATE INDEX i%d USING %s", i, key))
	}
}

func (d dice) searchCondition() string {
	patterns := []string{
		"x LIKE '%' || w || '%'", "lower(x) LIKE '%' || lower(w) || '%'", "x LIKE p", "x LIKE p ESCAPE '!'", "regexp_like(x, r)", "regexp_like(upper(x), r)",
		"strpos(x, w) > 0", "position(w IN y) = 1", "starts_with(x, w)", "starts_with(w, y)",
	}
	others := []string{
		"a = v", "v = n", "b = v", "y = w", "v IN (a, n)", "a IN (v, i)", "a = v AND y = w", "n = v + 1 AND a > i", "a IS NOT DISTINCT FROM v",
		"v IS NULL", "n = 3", "n > i AND (a = v OR y = w)", "strpos(x, w) = 0", "x NOT LIKE p",
	}
	branch := func() string { return oneOf(d, oneOf(d, patterns, others)...) }
	condition := oneOf(d, oneOf(d, patterns...), branch()+" OR "+branch(), branch()+" OR "+branch()+" OR "+branch())
	return "(" + condition + ")" + oneOf(d, "", "", " AND n <> i")
}

func TestSearchesGiveTheRowsOfAllPairs(t *testing.T) {
	t.Parallel()
	forms := []string{
		"SELECT n, i FROM t JOIN k ON %s", "SELECT n, i FROM k, t WHERE %s", "SELECT n, i FROM t LEFT JOIN k ON %s",
		"SELECT n, i FROM k LEFT JOIN t ON %s", "SELECT n, i FROM t FULL JOIN k ON %s",
		"SELECT n FROM t WHERE EXISTS (SELECT * FROM k WHERE %s)", "SELECT i FROM k WHERE NOT EXISTS (SELECT * FROM t WHERE %s)",
		"SELECT i, EXISTS (SELECT * FROM t WHERE %s) FROM k", "SELECT i, (SELECT count(*) FROM t WHERE %s) FROM k",
		"SELECT n, (SELECT max(i) FROM k WHERE %s) FROM t",
		"SELECT n, i FROM k JOIN (SELECT * FROM t UNION ALL SELECT n, 3, NULL, 'ann', y FROM t) ON %s",
		"SELECT n, i FROM k JOIN (SELECT t.* FROM (VALUES 1, 2, 99) s (z) FULL JOIN t ON z = n) ON %s",
	}
	searched, pruned, rows := 0, 0, 0
	for seed := range uint64(10) {
		d := dice{Rand: rand.New(rand.NewPCG(seed, 19))}
		l := newLake(t, Config{})
		d.searchedTables(l)
		engines := enginesOver(l)
		for range rounds(60) {
			form, condition := oneOf(d, forms...), d.searchCondition()
			statement := fmt.Sprintf(form, condition)
			// The planner does not look inside a function.
			pairwise := l.run(fmt.Sprintf(form, "coalesce("+condition+", FALSE)"))
			want := l.run(statement)
			if !slices.Equal(slices.Sorted(slices.Values(want.rows)), slices.Sorted(slices.Values(pairwise.rows))) {
				t.Fatalf("seed %d: %s\n got %q\nwant %q", seed, statement, want.rows, pairwise.rows)
			}
			e, ctx := oneOf(d, engines...), d.thresholds()
			if got, err := collect(ctx, e.db, statement); err != nil || !slices.Equal(got.rows, want.rows) {
				t.Fatalf("seed %d, %+v: %s\n got %q, %v\nwant %q", seed, *tuning.From(ctx), statement, got.rows, err, want.rows)
			}
			searched += strings.Count(l.run("EXPLAIN "+statement).String(), "finds pairs by")
			pruned += int(pairwise.StripesRead - want.StripesRead)
			rows += len(want.rows)
		}
	}
	if searched < rounds(400) || pruned < rounds(50) || rows < rounds(10_000) {
		t.Errorf("the test is too weak: %d searches spared %d stripes, for %d rows", searched, pruned, rows)
	}
}

func TestIndexesServeTheKeysOfSearches(t *testing.T) {
	l := newLake(t, Config{})
	f := orctest.File{Columns: []types.Field{field("a", types.BigInt), field("b", types.BigInt), field("x", types.Varchar)}, StripeRows: 4}
	for i := range 64 {
		f.Rows = append(f.Rows, []any{i, 63 - i, fmt.Sprintf("Order %x from afar", strings.Repeat(string(rune('0'+i)), 8))})
	}
	l.write("t/0", f.Bytes())
	for i, key := range []string{"bloom ON t (a)", "bloom ON t (b)", "ngram ON t (x)"} {
		l.run(fmt.Sprintf("CREATE INDEX i%d USING %s", i, key))
	}
	const needles = "(VALUES '3131313131313131', '3939393939393939') k (v)"
	for _, c := range []struct {
		from, sum, plan string
		stripes         int64
	}{
		{"t JOIN (VALUES 1, 99) k (v) ON a = v OR b = v", "63", "by a hash probe of t.a = k.v, and a hash probe of t.b = k.v", 2},
		{"(VALUES 1, 99) k (v), t WHERE v IN (a, b)", "63", "keys for a, b: 2 values, or 2 values", 2},
		{needles + " LEFT JOIN t ON lower(x) LIKE '%' || v || '%'", "10", "by one pass over lower(t.x)", 2},
		{"t WHERE EXISTS (SELECT * FROM " + needles + " WHERE regexp_like(x, '(?i)' || v))", "10", "keys for x: 2 patterns", 2},
		{"t JOIN (VALUES '3131313131313131', '[3-9]{16}') k (v) ON regexp_like(x, v) AND a < 5", "8", "not used: a pattern requires no text", 16},
		{"t LEFT JOIN " + needles + " ON strpos(x, v) > 0", "2016", "by one pass over t.x for every k.v", 16},
	} {
		statement := "SELECT sum(a) FROM " + c.from
		if got := l.want(statement, c.sum); got.StripesRead != c.stripes {
			t.Errorf("%s read %d stripes, want %d", statement, got.StripesRead, c.stripes)
		}
		if plan := l.run("EXPLAIN ANALYZE " + statement).String(); !strings.Contains(plan, c.plan) {
			t.Errorf("no %q in\n%s", c.plan, plan)
		}
	}
}

func TestASearchForNullPrunesNoNull(t *testing.T) {
	l := newLake(t, Config{})
	l.write("t/0", orctest.File{Columns: []types.Field{field("a", types.BigInt)}, Rows: [][]any{{1}, {nil}, {2}, {3}}, StripeRows: 1, Statistics: true}.Bytes())
	l.want("SELECT a FROM t JOIN (VALUES 2, NULL) k (v) ON a IS NOT DISTINCT FROM v OR a = -v", "NULL", "2")
}

func TestSearchesFailOnlyWhereAllPairsWould(t *testing.T) {
	l := newLake(t, Config{Warehouse: fixtures})
	const list = "(VALUES ('id', '7'), ('name', 'user9')) k (kind, v)"
	l.want("SELECT id FROM users JOIN "+list+" ON kind = 'id' AND id = CAST(v AS bigint) OR name = v ORDER BY id", "7", "9")
	l.want("SELECT id FROM users JOIN "+list+" ON name = kind AND CAST(name AS bigint) = length(v) OR name = v", "9")
	l.wantError("SELECT id FROM users JOIN "+list+" ON id = CAST(v AS bigint) OR name = v", ErrValue, "user9")
	l.wantError("SELECT id FROM users JOIN (VALUES 'nobody', 'nobody(?=a)') k (v) ON regexp_like(name, v)", ErrValue, "look-ahead")
	l.wantError("SELECT id FROM users JOIN (VALUES 'nobody', 'nobody!') k (v) ON name LIKE v ESCAPE '!'", ErrValue, "escape character")
}

func TestSearchesCountTowardsTheMemoryLimit(t *testing.T) {
	l := newLake(t, Config{Warehouse: fixtures, MemoryLimit: 1 << 20})
	const join = "SELECT count(*) FROM users a JOIN users b ON "
	l.want(join+"a.name = b.name", "6000")
	l.wantError(join+"a.name LIKE b.name", ErrLimit, "--memory-limit")
	l.wantError(join+"a.name = b.name OR lower(a.name) = b.name", ErrLimit, "--memory-limit")
}
