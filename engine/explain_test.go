package engine

import (
	"fmt"
	"strings"
	"testing"
)

func joined(n int, separator string, item func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, separator)
}

func (l *lake) wantExplained(where string, parts ...string) {
	l.Helper()
	got := l.run("EXPLAIN ANALYZE SELECT count(*) FROM t WHERE " + where).String()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			l.Errorf("%.80s: no %q in\n%s", where, part, got)
		}
	}
}

func TestExplainAnalyzeSaysWhyAnIndexIsNotUsed(t *testing.T) {
	l := newLake(t, Config{})
	smallTable(l)
	l.run("CREATE INDEX i USING bloom ON t (id)")
	const notUsed = "index i on id: not used: "
	l.wantExplained("id = 101 AND p > 0", "partitions: 2 kept, 1 ruled out", "index i on id: used for 1 key",
		"kept by indexes: 1 of 4 files, 1 of 4 splits, 1 of 8 stripes, 1 of 16 row groups, in ", "1 row matched", "stripes_read=1", "Time: ")
	l.wantExplained("p = 1", notUsed+"the filter does not name its column", "no stripe is read")
	l.wantExplained("id BETWEEN 1 AND 2", notUsed+"only = and IN can use it, not a range")
	l.wantExplained("id NOT IN (1, 2)", notUsed+"only = and IN can use it, not <>")
	l.wantExplained("id + 1 = 2", notUsed+"the column is inside an expression")
	l.wantExplained("id = 1 OR id > 200", notUsed+"another OR branch")
	l.wantExplained(`id = 1 OR "$path" LIKE '%x'`, notUsed+"another OR branch")
	l.wantExplained("id = 1e17", notUsed+"the constant stands for several values")
	l.wantExplained("id IN ("+joined(20_000, ",", func(i int) string { return fmt.Sprint(i) })+")", notUsed+"too many keys (20000)")

	l.write("t/p=0/0", idFile(1))
	l.write("t/p=0/1", idFile(2))
	l.wantExplained("id = 1", "used for 1 key; not used for 2 stale files", "files_unindexed=2")
	l.wantExplained("id = 1 AND p = 0", notUsed+"its files are stale")
	l.run("SET SESSION heuristicindex_filter_enabled = false")
	l.wantExplained("id = 1", notUsed+"indexes are switched off")
}

func TestKeyLists(t *testing.T) {
	l := newLake(t, Config{})
	smallTable(l)
	l.write("keys/0", idFile(3, 3, 211, 5000))
	l.run("CREATE INDEX i USING bloom ON t (id)")
	if got := l.want("SELECT id FROM t WHERE id IN (SELECT id FROM keys)", "3", "211"); got.StripesRead != 1+2 {
		t.Errorf("a subquery's keys: %+v", got.Stats)
	}
	odd := func(i int) string { return fmt.Sprint(2*i + 1) }
	l.want("SELECT count(*) FROM t WHERE id IN ("+joined(100_000, ", ", odd)+")", "24")
	l.want("SELECT count(*) FROM t WHERE id = "+joined(10_000, " OR id = ", odd), "24")
	l.want("SELECT count(*) FROM t WHERE id <> "+joined(10_000, " AND id <> ", odd), "24")
	pairs := joined(400, " OR ", func(i int) string { return fmt.Sprintf("(id = %d AND p = %d)", 1000*i+1, i%3) })
	if got := l.want("SELECT id FROM t WHERE "+pairs, "1"); got.StripesRead != 1 {
		t.Errorf("an OR of ANDs: %+v", got.Stats)
	}
}

func TestCountComesFromFootersOrTheManifest(t *testing.T) {
	l := newLake(t, Config{})
	smallTable(l)
	if got := l.want("SELECT count(*) FROM t", "48"); got.StripesRead != 0 || got.FilesOpened != 6 {
		t.Errorf("from footers: %+v", got.Stats)
	}
	l.run("CREATE INDEX i USING bloom ON t (id)")
	fresh := newLake(t, l.config)
	for _, got := range []result{
		fresh.want("SELECT count(*) FROM t WHERE p = 0 OR p > 1", "32"),
		fresh.want("SELECT p, count(1) FROM t GROUP BY p", "0|16", "1|16", "2|16"),
	} {
		if got.FilesOpened != 0 {
			t.Errorf("from the manifest: %+v", got.Stats)
		}
	}
}

func TestMemoryLimit(t *testing.T) {
	l := newLake(t, Config{Warehouse: fixtures, MemoryLimit: 200 << 10})
	for _, statement := range []string{
		"SELECT array_agg(name) FROM users",
		"SELECT histogram(name) FROM users",
	} {
		l.wantError(statement, ErrLimit, "--memory-limit")
	}
	// These fit only if the failures above gave their memory back.
	l.want("SELECT id FROM users ORDER BY id DESC LIMIT 2", "6000", "5999")
	l.want("SELECT count(*) FROM (SELECT regionkey, max(name) FROM users GROUP BY 1)", "5")
}
