package parse

import (
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
)

func TestSetOperations(t *testing.T) {
	checkTrees(t, "", map[string]string{
		"SELECT 1 UNION SELECT 2 UNION DISTINCT SELECT 3":        "* from [UNION {1} {2} {3}]",
		"SELECT 1 UNION SELECT 2 UNION ALL SELECT ALL 3":         "* from [UNION ALL {* from [UNION {1} {2}]} {3}]",
		"SELECT 1 EXCEPT ALL SELECT 2 EXCEPT ALL SELECT 3":       "* from [EXCEPT ALL {1} {2} {3}]",
		"SELECT 1 EXCEPT (SELECT 2 EXCEPT SELECT 3)":             "* from [EXCEPT {1} {* from [EXCEPT {2} {3}]}]",
		"SELECT 1 INTERSECT ALL SELECT 2 EXCEPT SELECT 3":        "* from [EXCEPT {* from [INTERSECT ALL {1} {2}]} {3}]",
		"TABLE a UNION TABLE b INTERSECT TABLE c UNION VALUES 1": "* from [UNION {* from a} {* from [INTERSECT {* from b} {* from c}]} {* from [values <1>]}]",

		"SELECT a FROM t UNION SELECT b FROM u ORDER BY 1 LIMIT 2": "* from [UNION {a from t} {b from u}] order 1 limit 2",
		"(SELECT 1 LIMIT 2) UNION (SELECT 3 LIMIT 4) OFFSET 5":     "* from [UNION {1 limit 2} {3 limit 4}] offset 5",
		"(SELECT 1 UNION SELECT 2 LIMIT 3) UNION SELECT 4":         "* from [UNION {* from [UNION {1} {2}] limit 3} {4}]",
		"((SELECT a FROM t)) ORDER BY a":                           "a from t order a",
		"(SELECT a FROM t LIMIT 5) ORDER BY a":                     "* from {a from t limit 5} order a",
		"(SELECT a FROM t ORDER BY b) LIMIT 5":                     "* from {a from t order b} limit 5",
	})
}

func TestValues(t *testing.T) {
	checkTrees(t, "", map[string]string{
		"VALUES 1, 2":                                   "* from [values <1> <2>]",
		"VALUES (1, 'a'), (2, 'b') ORDER BY 1":          "* from [values <1 'a'> <2 'b'>] order 1",
		"VALUES (1), 2, (3) + 4, 5, -6, (SELECT 7)":     "* from [values <1> <2> <(+ 3 4)> <5> <-6> <(scalar {7})>]",
		"VALUES ROW(1, 2), (3, 4), ((5, f(6))), (7, 8)": "* from [values <1 2> <3 4> <5 (f 6)> <7 8>]",
	})
}

func TestScopeOfWith(t *testing.T) {
	checkTrees(t, "", map[string]string{
		"WITH a (x) AS (SELECT 1), b AS (SELECT 2 FROM A) TABLE b":  "with a(x) {1} with b {2 from A=1} * from b=2",
		"WITH a AS (SELECT 1 FROM a, b), b AS (SELECT 2) TABLE s.a": "with a {1 from [a join b]} with b {2} * from s.a",
		"WITH a AS (SELECT 1) TABLE a UNION TABLE 'a' LIMIT 2":      "with a {1} * from [UNION {* from a=1} {* from a}] limit 2",
		"WITH a AS (SELECT 1) (SELECT 2) ORDER BY (TABLE a)":        "with a {1} 2 order (scalar {* from a=1})",
		"WITH a AS (SELECT 1) (WITH b AS (SELECT 2) TABLE a)":       "with a {1} * from {with b {2} * from a=1}",
		"(WITH a AS (SELECT 1) TABLE a) UNION TABLE a":              "* from [UNION {with a {1} * from a=1} {* from a}]",
		"WITH recursive AS (SELECT 1) TABLE recursive":              "with recursive {1} * from recursive=1",

		"WITH a AS (SELECT 1) SELECT * FROM (WITH a AS (SELECT 2 FROM a) TABLE a), a": "with a {1} * from [{with a {2 from a=1} * from a=2} join a=1]",
	})
}

func TestSubqueries(t *testing.T) {
	checkTrees(t, "SELECT ", map[string]string{
		"(SELECT 1) + 2 x":                       "(+ (scalar {1}) 2)→x",
		"((SELECT 1) + 2), f((SELECT a)[1])":     "(+ (scalar {1}) 2) (f ([] (scalar {a}) 1))",
		"((SELECT 1) UNION SELECT 2)":            "(scalar {* from [UNION {1} {2}]})",
		"NOT EXISTS (SELECT a WHERE b) AND c":    "(and (not (exists {a where b})) c)",
		"a IN (VALUES 1, 2)":                     "(in a {* from [values <1> <2>]})",
		"a IN ((SELECT 1))":                      "(in a {1})",
		"a IN ((SELECT 1), 2)":                   "(in a (scalar {1}) 2)",
		"a = ANY (SELECT b), a = SOME (TABLE t)": "(in a {b}) (in a {* from t})",
		"a != ALL (SELECT b)":                    "(not (in a {b}))",
		"count(*) WHERE a GROUP BY b HAVING c":   "(count *) where a group b having c",
	})
}

func TestErrorsInQueries(t *testing.T) {
	checkErrors(t, map[error]map[string]string{
		fault.ErrSyntax: {
			"SELECT 1 LIMIT 1 »EXCEPT SELECT 2":            "needs brackets",
			"SELECT 1 ORDER BY 1 »UNION SELECT 2":          "needs brackets",
			"SELECT 1 UNION»":                              "ends too early",
			"SELECT 1 UNION »SELEC 2":                      "did you mean \"SELECT\"",
			"SELECT 1 UNION »WITH a AS (SELECT 1) TABLE a": "at \"WITH\"",
			"SELECT (1 »UNION SELECT 2)":                   "at \"UNION\"",
			"(SELECT 1) »WHERE a":                          "at \"WHERE\"",
			"(SELECT 1) »a":                                "at \"a\"",
			"TABLE a», b":                                  "at \",\"",
			"VALUES 1 »a":                                  "at \"a\"",
			"VALUES 1 »FROM t":                             "at \"FROM\"",
			"VALUES 1,»":                                   "ends too early",
			"WITH a »SELECT 1":                             "expected AS",
			"WITH a AS (»1) TABLE a":                       "expected SELECT",
			"WITH a AS (SELECT 1)»":                        "ends too early",
			"SELECT EXISTS (»1)":                           "expected SELECT",
			"EXPLAIN»":                                     "expected SELECT",
		},
		fault.ErrInvalid: {
			"WITH a AS (SELECT 1), »A AS (SELECT 2) TABLE a": "two queries named \"A\"",
			"VALUES (1, 2), »3, (4, 5)":                      "has 1 value, but the first has 2",
		},
		fault.ErrUnsupported: {
			"SELECT 1 UNION ALL »CORRESPONDING SELECT 2": "CORRESPONDING",
			"SELECT a = »ALL (SELECT 1)":                 "a comparison with ALL",
			"SELECT a <> »ANY (SELECT 1)":                "a comparison with ANY",
			"SELECT a = »ANY (ARRAY[1])":                 "a comparison with ANY",
		},
	})
}

func TestQueriesOfOtherStatements(t *testing.T) {
	for _, query := range []string{"WITH a AS (SELECT 1) TABLE a", "VALUES 1", "(SELECT 1) UNION SELECT 2", "TABLE t"} {
		var trees []string
		for _, prefix := range []string{"", "EXPLAIN ", "EXPLAIN ANALYZE ", "EXPLAIN (FORMAT JSON) ", "SHOW SPLITS FOR "} {
			statement, err := Parse(prefix+query, nil)
			switch s := statement.(type) {
			case *Explain:
				statement = s.Query
			case *ShowSplits:
				statement = s.Query
			}
			if err != nil {
				t.Fatalf("%s%s: %v", prefix, query, err)
			}
			trees = append(trees, renderQuery(statement.(*Select)))
		}
		if len(slices.Compact(trees)) != 1 {
			t.Errorf("%s has several trees: %q", query, trees)
		}
	}
}

func TestWalkVisitsEachPlaceOnce(t *testing.T) {
	statement, err := Parse(`WITH w AS (SELECT a) SELECT f(b) OVER (PARTITION BY c ORDER BY d), (SELECT e)
		FROM w, w x JOIN (VALUES g UNION SELECT h) y ON i, UNNEST(j) WHERE EXISTS (SELECT k)
		GROUP BY l HAVING n IN (SELECT m) ORDER BY o`, nil)
	if err != nil {
		t.Fatal(err)
	}
	var columns string
	statement.(*Select).Walk(func(e *Expr) { columns += e.Path.String() })
	if columns != "abcdeghijklmno" {
		t.Errorf("visited %s", columns)
	}
}

func TestOperatorsKeepTheirPlaces(t *testing.T) {
	// WINDOW is converted before the items that precede it.
	const text = "SELECT f(a - b) OVER w FROM t JOIN u ON c <= d OR NOT e WINDOW w AS (ORDER BY g % h) ORDER BY i || j"
	statement, err := Parse(text, nil)
	if err != nil {
		t.Fatal(err)
	}
	var calls []string
	statement.(*Select).Walk(func(e *Expr) {
		if e.Kind == Call {
			calls = append(calls, e.Name+":"+text[e.Span.Start:e.Span.End])
		}
	})
	if got, want := strings.Join(calls, " "), "f:f -:- %:% or:OR <=:<= not:NOT ||:||"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestKeywordsStayNames(t *testing.T) {
	const names = "any corresponding current exclude filter following groups ignore match_recognize ordinality outer over " +
		"partition preceding range recursive respect row rows some table ties unbounded using window"
	for name := range strings.FieldsSeq(names) {
		for text, want := range map[string]string{
			"@, (@), f(@) @ FROM @ @":                   "@ @ (f @)→@ from @ as @",
			"a FROM t @ WHERE (@ AND a = @) ORDER BY @": "a from t as @ where (and @ (= a @)) order @",
			"@.a FROM @ JOIN t @ ON @ JOIN @ USING (@)": "@.a from [[@ join t as @ on @] join @ using(@)]",
			"f() OVER (PARTITION BY @ ORDER BY @ DESC)": "(f over[partition @ order @ desc])",
		} {
			checkTrees(t, "SELECT ", map[string]string{strings.ReplaceAll(text, "@", name): strings.ReplaceAll(want, "@", name)})
		}
	}
}
