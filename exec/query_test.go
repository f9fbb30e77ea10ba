package exec

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/table/tabletest"
)

func TestASubqueryRunsOnceAndPrunesPartitions(t *testing.T) {
	f := newFixture(t, Options{})
	f.Write("lake/shop.db/last/data", tabletest.DataFile(3))
	o := f.want("SELECT id FROM shop.orders WHERE day = (SELECT id FROM shop.last)", "5", "6")
	if o.FilesOpened != 2 || o.StripesRead != 2 {
		t.Errorf("%d files are opened, and %d stripes read", o.FilesOpened, o.StripesRead)
	}
}

func TestExplainShowsTheSubqueriesInTheOrderThatTheyRan(t *testing.T) {
	o := newFixture(t, Options{}).run("EXPLAIN SELECT (SELECT 10 + (SELECT 1)) FROM shop.orders WHERE day IN (SELECT 2)")
	unindented := slices.DeleteFunc(o.rows, func(line string) bool { return strings.HasPrefix(line, "    ") })
	want := []string{"Subquery of an IN, run first", "  Output 2", "Subquery, run first", "  Output 1", "Subquery, run first", "  Output 11"}
	if got := unindented[len(unindented)-len(want):]; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestTheRowsOfASubqueryCountUntilTheStatementEnds(t *testing.T) {
	f := newFixture(t, Options{MemoryLimit: 4 << 20})
	const statement = "SELECT count(*) FROM shop.orders WHERE id = 1 OR id IN (SELECT 100 * a + b FROM UNNEST(sequence(1, %d)) x(a), UNNEST(sequence(1, 100)) y(b))"
	f.wantError(fmt.Sprintf(statement, 500), fault.ErrLimit, "memory")
	for range 10 {
		f.want(fmt.Sprintf(statement, 80), "1")
	}
}

func TestShowSplitsPrunesByASubquery(t *testing.T) {
	f := newFixture(t, Options{})
	f.run("CREATE INDEX by_id USING bloom ON shop.orders (id)")
	o := f.run("SHOW SPLITS FOR SELECT * FROM shop.orders WHERE id IN (SELECT 4)")
	if len(o.rows) != 1 || !strings.HasPrefix(o.rows[0], f.Path("lake/shop.db/orders/day=2/data|")) {
		t.Errorf("got %q", o.rows)
	}
}
