package plan

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/sql/parse"
)

func repeated(count int, format string) string {
	var text strings.Builder
	for i := 1; i <= count; i++ {
		fmt.Fprintf(&text, format, i, i-1)
	}
	return text.String()
}

func TestALongChainOfJoinsHasNoCrossJoin(t *testing.T) {
	const tables = 200
	statement := "SELECT 1 FROM users t0" + repeated(tables-1, ", users t%[1]d") + " WHERE TRUE" + repeated(tables-1, " AND t%d.id = t%d.region")
	q, err := newTestLake(t).plan(statement, nil)
	must(t, err)
	joins := nodesOf[*Join](q.Root)
	for _, join := range joins {
		if len(join.Keys) != 1 {
			t.Fatalf("a join has the keys %v", join.Keys)
		}
	}
	if len(joins) != tables-1 {
		t.Errorf("%d joins", len(joins))
	}
}

func TestStatementsPastALimitAreRefused(t *testing.T) {
	lake := newTestLake(t)
	for statement, word := range map[string]string{
		"WITH w0 AS (SELECT 1 AS n)" + repeated(40, ", w%d AS (SELECT n FROM w%[2]d UNION ALL SELECT n FROM w%[2]d)") + " SELECT * FROM w40": "queries",
		"WITH w0 AS (SELECT 1 AS n)" + repeated(11, ", w%d AS (SELECT a.n FROM w%[2]d a, w%[2]d b)") + " SELECT * FROM w11":                  "joins",
	} {
		_, err := lake.plan(statement, nil)
		if !errors.Is(err, fault.ErrLimit) || !strings.Contains(err.Error(), word) {
			t.Errorf("too many %s: %v", word, err)
		}
	}
}

func TestAFilterDoesNotGrowAtEachLevel(t *testing.T) {
	statement := "WITH w0 AS (SELECT id AS n FROM users)" + repeated(60, ", w%d AS (SELECT n + n AS n FROM w%d)") + " SELECT n FROM w60 WHERE n = 1"
	q, err := newTestLake(t).plan(statement, nil)
	must(t, err)
	filters := nodesOf[*Filter](q.Root)
	if len(filters) != 1 || filters[0].Terms[0].Size() > 200 {
		t.Errorf("the filters are %v", filters)
	}
}

// It stays in memory, for EXPLAIN.
func TestThePlanOfASubqueryStillCountsOnceItHasRun(t *testing.T) {
	usedBy := func(subquery string) int {
		parsed, err := parse.Parse("SELECT ("+subquery+")", nil)
		must(t, err)
		budget := memory.NewPool(0).NewBudget()
		_, err = Plan(t.Context(), parsed.(*parse.Select), newTestLake(t), Options{Budget: budget})
		must(t, err)
		return budget.Used()
	}
	if small, large := usedBy("SELECT 1"), usedBy("SELECT id FROM users WHERE id > 0"+repeated(20, " AND id <> %d * %d")); large < small+20*bytesPerExpr {
		t.Errorf("%d bytes stay after a small one, and %d after a large one", small, large)
	}
}
