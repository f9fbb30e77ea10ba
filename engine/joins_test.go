package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
)

// chainTables writes a, b and c, each with 16 stripes of 4 rows. A row's next is the id of a row in the next table.
// Neither column is in order, so only an index can prune.
func chainTables(l *lake) {
	for _, name := range []string{"a", "b", "c"} {
		f := orctest.File{Columns: []types.Field{field("id", types.BigInt), field("next", types.BigInt)}, StripeRows: 4, Statistics: true}
		for i := range 64 {
			id := i * 27 % 64
			f.Rows = append(f.Rows, []any{id, (id + 1) % 64})
		}
		l.write(name+"/0", f.Bytes())
		l.run(fmt.Sprintf("CREATE INDEX %s USING bloom ON %[1]s (id)", name))
	}
}

func TestKeysAreFollowedThroughIndexes(t *testing.T) {
	l := newLake(t, Config{})
	chainTables(l)
	for _, c := range []struct {
		statement, row string
		stripes        int64
	}{
		{"SELECT c.id FROM a JOIN b ON b.id = a.next JOIN c ON c.id = b.next WHERE a.id = 30", "32", 3},
		{"SELECT c.id FROM c, b, a WHERE c.id = b.next AND b.id = a.next AND a.id = 30", "32", 3},
		{"SELECT c.id FROM a LEFT JOIN b ON b.id = a.next LEFT JOIN c ON c.id = b.next WHERE a.id = 30", "32", 3},
		{"SELECT id FROM c WHERE id IN (SELECT next FROM b WHERE id IN (SELECT next FROM a WHERE id = 30))", "32", 3},
		{"SELECT next FROM b WHERE id = (SELECT next FROM a WHERE id = 30)", "32", 2},
		{"SELECT (SELECT max(next) FROM b WHERE b.id = a.next) FROM a WHERE id = 30", "32", 2},
		{"SELECT (SELECT next FROM b WHERE b.id = a.next) FROM a WHERE id = 30", "32", 2},
		{"SELECT count(*) FROM (VALUES 30) v (k) JOIN (SELECT id FROM a UNION ALL SELECT DISTINCT id FROM b) ON id = k", "2", 2},
		{"SELECT k FROM (VALUES 30, 99) v (k) WHERE k NOT IN (SELECT id FROM a)", "99", 1},
		{"SELECT k FROM (VALUES 30, 99) v (k) WHERE NOT EXISTS (SELECT * FROM a WHERE id = k)", "99", 1},
		{"SELECT k FROM (VALUES 30, 99) v (k) LEFT JOIN a ON id = k WHERE id IS NULL", "99", 1},
		{"VALUES 30, 99 EXCEPT SELECT id FROM a", "99", 1},
		{"SELECT count(*) FROM a JOIN b ON b.id = a.next WHERE a.id = 99", "0", 0},
		{"SELECT count(*) FROM a LEFT JOIN (VALUES 30) v (k) ON id = k", "64", 16},
		{"SELECT count(*) FROM a WHERE id NOT IN (VALUES 30)", "63", 16},
	} {
		if got := l.want(c.statement, c.row); got.StripesRead != c.stripes {
			t.Errorf("%s read %d stripes, want %d", c.statement, got.StripesRead, c.stripes)
		}
	}
	plan := l.run("EXPLAIN ANALYZE SELECT 1 FROM a JOIN b ON b.id = a.next WHERE a.id = 30").String()
	for _, part := range []string{"Join on a.next = b.id", "keys for id: the values of a.next", "index b on id: used for 1 key"} {
		if !strings.Contains(plan, part) {
			t.Errorf("no %q in\n%s", part, plan)
		}
	}
}

func TestKeysPrunePartitions(t *testing.T) {
	l := newLake(t, Config{})
	smallTable(l)
	if got := l.want("SELECT max(id) FROM t JOIN (VALUES 0) v (k) ON p - 1 = k", "117"); got.StripesRead != 4 {
		t.Errorf("read %d stripes of the 4 in one partition", got.StripesRead)
	}
}

func TestNotInFindsTheOneNullOfAnIndexedTable(t *testing.T) {
	for _, statistics := range []bool{false, true} {
		l := newLake(t, Config{})
		chainTables(l)
		l.write("a/1", orctest.File{Columns: []types.Field{field("id", types.BigInt)}, Rows: [][]any{{70}, {nil}}, Statistics: statistics}.Bytes())
		l.run("UPDATE INDEX a")
		l.want("SELECT k IN (SELECT id FROM a) FROM (VALUES 30, 99) v (k)", "true", "NULL")
		l.want("SELECT k FROM (VALUES 30, 99) v (k) WHERE k NOT IN (SELECT id FROM a)")
	}
}

func TestAnOuterNameIsSoughtInAllThePartitionsOfASubquery(t *testing.T) {
	l := newLake(t, Config{})
	l.write("t/p=0/0", idFile(1))
	l.write("t/p=1/0", orctest.File{Columns: []types.Field{field("k", types.BigInt)}, Rows: [][]any{{5}}}.Bytes())
	l.want("SELECT (SELECT k FROM t WHERE p = 0) FROM (VALUES 7) v (k)", "NULL")
}

// Each of these would run for hours, and gives no row meanwhile.
func TestLongJoinsCanBeCancelled(t *testing.T) {
	l := newLake(t, Config{Warehouse: fixtures})
	for _, statement := range []string{
		"SELECT count(*) FROM users a, users b, users c, users d",
		"SELECT 1 FROM users a, users b, users c WHERE a.id + b.id + c.id < 0",
		"SELECT 1 FROM users a, users b WHERE EXISTS (SELECT 1 FROM users c WHERE a.id + b.id + c.id < 0)",
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		_, err := collect(ctx, l.db, statement)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: %v", statement, err)
		}
	}
}
