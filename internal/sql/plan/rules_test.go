package plan

import (
	"fmt"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/expr"
)

// scanOf returns the one scan of a table in the plan of a statement.
func (l *testLake) scanOf(t *testing.T, table, statement string) *Scan {
	t.Helper()
	q, err := l.plan(statement, nil)
	must(t, err)
	for _, scan := range q.Scans() {
		if shortName(scan.Table) == table {
			return scan
		}
	}
	t.Fatalf("%s does not read %s", statement, table)
	return nil
}

// checkFilters checks which filter reaches the scan of a table, for each condition in a statement.
func checkFilters(t *testing.T, table, statement string, filters map[string]string) {
	t.Helper()
	lake := newTestLake(t)
	for condition, want := range filters {
		got := ""
		if filter := lake.scanOf(t, table, fmt.Sprintf(statement, condition)).Filter; filter != nil {
			got = filter.String()
		}
		if got != want {
			t.Errorf("%s: %s is filtered by %q, want %q", condition, table, got, want)
		}
	}
}

// A NULL among the orders makes NOT IN unknown for every user, and the copy would drop that NULL.
func TestFilterIsNotCopiedAcrossANullAwareJoin(t *testing.T) {
	checkFilters(t, "orders", "SELECT 1 FROM users WHERE %s AND id = 5", map[string]string{
		"id IN (SELECT user_id FROM orders)":                                 "user_id = 5",
		"NOT EXISTS (SELECT 1 FROM orders WHERE user_id = users.id)":         "user_id = 5",
		"id NOT IN (SELECT user_id FROM orders)":                             "",
		"(id IN (SELECT user_id FROM orders WHERE amount = region)) IS NULL": "",
	})
}

// 0.0 and -0.0 are one group. Dropping the rows with one of them first would change that group's count.
func TestOnlyAPlainTestOfAFloatKeyPassesItsGrouping(t *testing.T) {
	const rows = "(SELECT CAST(amount AS double) AS d, id FROM orders)"
	for _, grouped := range []string{
		"SELECT d, id, count(*) FROM " + rows + " GROUP BY d, id",
		"SELECT DISTINCT d, id FROM " + rows,
		"SELECT d, id, count(*) OVER (PARTITION BY d, id) FROM " + rows,
	} {
		checkFilters(t, "orders", "SELECT * FROM ("+grouped+") WHERE %s", map[string]string{
			"d >= 0":                       "CAST(amount AS double) >= DOUBLE '0.0'",
			"1 / id > 0":                   "(1 / id) > 0",
			"1 / d > 0":                    "",
			"CAST(d AS varchar) LIKE '-%'": "",
		})
	}
}

// The constant of a test has the type of its own operand, so it means something else beside another type.
func TestFilterIsCopiedOnlyBetweenKeysOfOneType(t *testing.T) {
	const statement = `SELECT 1 FROM (SELECT CAST(id AS %s) AS k FROM users LIMIT 9)
		JOIN (SELECT CAST(user_id AS decimal(10, 2)) AS k FROM orders) USING (k) WHERE k = 5`
	checkFilters(t, "orders", statement, map[string]string{"decimal(10, 2)": "CAST(user_id AS decimal(10,2)) = 5.00"})

	tenths := expr.Column(1, "a", types.DecimalOf(5, 1), fault.Span{})
	hundredths := expr.Column(2, "b", types.DecimalOf(5, 2), fault.Span{})
	test := expr.Among(tenths, []types.Value{{Wide: types.Wide(50)}})
	if copies := withCopies(nil, []*expr.Expr{test}, []JoinKey{{Left: tenths, Right: hundredths}}, false); copies != nil {
		t.Errorf("%s became %s", test, copies[0])
	}
}

// Only one of the branches keeps the rows in which both keys are NULL.
func TestOnlyTheSameEqualityIsTakenOutOfAnOr(t *testing.T) {
	const statement = "SELECT 1 FROM orders WHERE id = user_id AND amount = 1 OR %s AND amount = 2"
	checkFilters(t, "orders", statement, map[string]string{
		"user_id = id":                    "(id = user_id) AND ((amount = 1) OR (amount = 2))",
		"id IS NOT DISTINCT FROM user_id": "((id = user_id) AND (amount = 1)) OR (not(id IS DISTINCT FROM user_id) AND (amount = 2))",
	})
}

// A row without elements is kept beside a NULL, which passes IS NULL although no element does.
func TestOnlyATestThatRejectsNullsIsAskedOfAnArray(t *testing.T) {
	const statement = "SELECT 1 FROM users LEFT JOIN UNNEST(split(email, ',')) AS u (part) ON TRUE WHERE %s"
	checkFilters(t, "users", statement, map[string]string{
		"part = 'a'":                "any_match(split(email, ','), x -> x = 'a')",
		"part IS NULL":              "",
		"coalesce(part, 'a') = 'a'": "",
	})
}

func TestLimitReachesAScanOnlyIfNoRowIsDroppedBetweenThem(t *testing.T) {
	lake := newTestLake(t)
	for statement, want := range map[string]int64{
		"SELECT id + 1 FROM users OFFSET 2 LIMIT 3":                                       5,
		"SELECT id FROM users WHERE id > 1 LIMIT 3":                                       3,
		"SELECT id FROM users, UNNEST(split(email, ',')) LIMIT 3":                         AllRows,
		"SELECT DISTINCT region FROM users LIMIT 3":                                       AllRows,
		"SELECT * FROM (" + growing + ") WHERE n * n * n * n * n * n * n * n > 0 LIMIT 3": AllRows,
	} {
		if got := lake.scanOf(t, "users", statement).Wanted; got != want {
			t.Errorf("%.100s: the scan stops after %d rows, want %d", statement, got, want)
		}
	}
}

// growing has a column whose expression is too large to be put into a filter many times, so that the filter stays above it.
var growing = "SELECT id" + repeated(20, " + %d + id + %d") + " AS n FROM users"

func TestNegatedTestPrunesExactlyTheOtherValues(t *testing.T) {
	lake := newTestLake(t)
	for _, test := range []string{"id < 2", "id <= 2", "id > 2", "id >= 2", "id = 2", "id <> 2", "id IN (1, 2)", "id IS NULL"} {
		plain := lake.scanOf(t, "users", "SELECT 1 FROM users WHERE "+test).Prune
		negated := lake.scanOf(t, "users", "SELECT 1 FROM users WHERE NOT ("+test+")").Prune
		for id := range int64(4) {
			bounds := func(int) prune.Bounds { return prune.Exactly(types.Of(types.BigInt), types.Value{Int: id}) }
			if plain.MayMatch(bounds) == negated.MayMatch(bounds) {
				t.Errorf("%s and its negation agree on %d", test, id)
			}
		}
	}
}
