package plan

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
)

// newChangingLake adds the table events. Only its day 3 has the column extra, and the field b in item and items.
func newChangingLake(t *testing.T) *testLake {
	lake := newTestLake(t)
	number := func(name string) types.Field { return types.Field{Name: name, Type: types.Of(types.BigInt)} }
	for day := 1; day <= 3; day++ {
		item := &types.Type{Kind: types.Struct, Fields: []types.Field{number("a")}}
		file := orctest.File{Columns: []types.Field{
			number("id"), {Name: "item", Type: item}, {Name: "items", Type: &types.Type{Kind: types.List, Fields: []types.Field{{Type: item}}}},
		}}
		if day == 3 {
			item.Fields = append(item.Fields, number("b"))
			file.Columns = append(file.Columns, number("extra"))
		}
		file.Rows = [][]any{make([]any, len(file.Columns))}
		folder := filepath.Join(lake.warehouse, "events", fmt.Sprint("day=", day))
		must(t, os.MkdirAll(folder, 0o777))
		must(t, os.WriteFile(filepath.Join(folder, "0"), file.Bytes(), 0o666))
	}
	return lake
}

// partitionsRead returns how many partitions each scan of a statement has, in the order of their tables' names.
func partitionsRead(q *Query) string {
	var scans []string
	for _, scan := range q.Scans() {
		scans = append(scans, fmt.Sprint(shortName(scan.Table), "=", len(scan.Table.Partitions)))
	}
	slices.Sort(scans)
	return strings.Join(scans, " ")
}

func TestTablesAreSettledBeforeTheOneBinding(t *testing.T) {
	for _, c := range []struct {
		statement, partitions string
		listings              int
	}{
		{"SELECT id FROM events WHERE day = 1", "events=1", 1},
		{"SELECT id" + repeated(50, ", (SELECT %d + %d)") + " FROM events", "events=3", 1},
		{"SELECT id FROM events WHERE day = (SELECT max(id) FROM regions)", "events=1", 2},
		{"SELECT id FROM events e WHERE day = (SELECT max(id) FROM regions WHERE id = e.id)", "events=3 regions=1", 2},

		// A name that only other partitions have makes the table be listed whole, for its columns.
		{"SELECT extra FROM events WHERE day = 1", "events=1", 2},
		{"SELECT extra FROM (SELECT * FROM events WHERE day = 1) e", "events=1", 2},
		{"SELECT item.b FROM events WHERE day = 1", "events=1", 2},
		{"SELECT items[1].b FROM events WHERE day = 1", "events=1", 2},
		{"SELECT items[1].a, item.a FROM events WHERE day = 1", "events=1", 1},
		{"SELECT id FROM events WHERE day = 1 AND any_match(items, e -> e.b = 1)", "events=1", 2},
		{"SELECT first.b FROM (SELECT items[1] AS first FROM events WHERE day = 1) e", "events=1", 2},
		{"SELECT u.b FROM events CROSS JOIN UNNEST(items) u WHERE day = 1", "events=1", 2},
		{"SELECT a FROM events CROSS JOIN UNNEST(items) WHERE day = 1", "events=1", 1},
		{"SELECT sum(id) AS extra FROM events WHERE day = 1 ORDER BY sum(extra)", "events=1", 2},
		{"SELECT 1 FROM events JOIN (SELECT 1 AS extra) x USING (extra) WHERE day = 1", "events=1", 2},
		{"SELECT (SELECT max(extra) FROM events WHERE day = 1 AND id = x.extra) FROM (SELECT 1 AS extra) x", "events=1", 2},
		{"SELECT id FROM events WHERE day = 1 AND id IN (SELECT * FROM UNNEST((SELECT ARRAY[1])))", "events=1", 1},
		{"SELECT x.b FROM (SELECT if(id IN (SELECT id FROM regions), item) AS x FROM events WHERE day = 1) e", "events=1 regions=1", 3},
		{"SELECT name FROM events JOIN regions USING (id) WHERE day = 1", "events=1 regions=1", 2},
		{"SELECT _col0 FROM UNNEST((SELECT array_agg(id) FROM regions))", "", 1},

		// A predicate prunes a table only if its name is that table's key, unchanged.
		{"SELECT * FROM (SELECT day FROM events UNION ALL SELECT day FROM payments) u WHERE day = 1", "events=1 payments=1", 2},
		{"SELECT * FROM (SELECT day FROM events UNION ALL SELECT 0.5e0 + id FROM regions) u WHERE day = 1", "events=3 regions=1", 3},
		{"SELECT * FROM (SELECT 1 AS day, 2, 3 UNION ALL SELECT * FROM payments) u WHERE day = 1", "payments=3", 2},
		{"SELECT * FROM (SELECT r.* FROM (SELECT 1 AS day) r, payments) u WHERE day = 1", "payments=3", 2},
		{"SELECT * FROM (SELECT p.*, x.* FROM payments p, UNNEST((SELECT ARRAY[1])) x UNION ALL SELECT x.*, p.* FROM payments p, UNNEST((SELECT ARRAY[1])) x) u WHERE day = 1",
			"payments=3 payments=3", 4},
		{"SELECT 1 FROM events JOIN (SELECT (SELECT 3) AS day) d USING (day) WHERE day = 3", "events=1", 1},
		{"SELECT * FROM (SELECT day FROM events UNION ALL SELECT (SELECT max(day) FROM payments)) u WHERE day = 1", "events=1", 2},
		{"SELECT 1 FROM events JOIN payments USING (day) WHERE day = 1", "events=1 payments=1", 2},
		{"SELECT 1 FROM (SELECT id AS day FROM regions) r RIGHT JOIN events USING (day) WHERE day = 1", "events=1 regions=1", 2},
		{"SELECT 1 FROM events LEFT JOIN payments USING (day) WHERE day = 1", "events=1 payments=3", 2},
	} {
		lake := newChangingLake(t)
		bindings := 0
		q, err := lake.plan(c.statement, func(step string, _ *Query) {
			if step == "bind" {
				bindings++
			}
		})
		if err != nil {
			t.Errorf("%s: %v", c.statement, err)
			continue
		}
		if got := partitionsRead(q); got != c.partitions || lake.listings != c.listings || bindings != 1+len(q.Subqueries) {
			t.Errorf("%s\n got %s after %d listings and %d bindings\nwant %s after %d listings", c.statement, got, lake.listings, bindings, c.partitions, c.listings)
		}
	}
}

func TestTheFirstErrorOfAStatementIsTold(t *testing.T) {
	lake := newChangingLake(t)
	for statement, want := range map[string]string{
		"SELECT 1 FROM (SELECT 1 + TRUE) a, absent":         "boolean",
		"SELECT 1 FROM (SELECT extr FROM events) a, absent": `did you mean "extra"`,
		"SELECT 1 + TRUE FROM events, absent":               "no such folder",
		"SELECT extr FROM events WHERE day = 1":             `did you mean "extra"`,
	} {
		if _, err := lake.plan(statement, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", statement, err, want)
		}
	}
}
