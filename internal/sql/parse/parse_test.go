package parse

import (
	"testing"

	"github.com/minisql/minisql/internal/data/types"
)

func TestQueriesFollowTrino(t *testing.T) {
	checkTrees(t, "SELECT ", map[string]string{
		"1--1":                  "1",
		"1--1\n+2":              "(+ 1 2)",
		"1 - -1":                "(- 1 -1)",
		"1 /*! + 1 */":          "1",
		"/*+ hint */ 1":         "1",
		`'a\', 'it''s', "a""b"`: `'a\' 'it's' a"b`,
		"'--', '/* */'":         "'--' '/* */'",

		"a || b + c":                                   "(|| a (+ b c))",
		"a * b || c = d":                               "(= (|| (* a b) c) d)",
		"-a || b || c":                                 "(|| (|| (negate a) b) c)",
		"a LIKE b || '%' ESCAPE '!'":                   "(like a (|| b '%') '!')",
		"a NOT LIKE b ESCAPE c":                        "(not (like a b c))",
		"NOT a = b AND c OR d":                         "(or (and (not (= a b)) c) d)",
		"a BETWEEN 1 AND 2 AND b":                      "(and (between a 1 2) b)",
		"a + 1 IS NOT NULL":                            "(not (is null (+ a 1)))",
		"a IS NOT DISTINCT FROM b + 1":                 "(not (is distinct from a (+ b 1)))",
		"a = b IN (c)":                                 "(in (= a b) c)",
		"a = (b IN (c))":                               "(= a (in b c))",
		"a < b NOT BETWEEN c AND d IN (e)":             "(in (not (between (< a b) c d)) e)",
		"a LIKE b ESCAPE c IN (d) AND e IN (f)":        "(and (in (like a b c) d) (in e f))",
		"f(a, x -> x.b OR g(c, (y, z) -> y = x), x)":   "(f a (x-> (or $x.b (g c (y,z-> (= $y $x))))) x)",
		"f(a ORDER BY b DESC, c) FILTER (WHERE d) + 1": "(+ (f a order b desc order c filter d) 1)",
		"a + b[1] AT TIME ZONE 'UTC' > c":              "(> (+ a (at time zone ([] b 1) 'UTC')) c)",
		"position(a || b IN c)":                        "(position (|| a b) c)",
		"a != b":                                       "(<> a b)",
		"a NOT IN (1, -2, NULL)":                       "(not (in a 1 -2 NULL))",
		"a IN (1, b + 1)":                              "(in a 1 (+ b 1))",
		"a IN (SELECT -b FROM t) OR c":                 "(or (in a {(negate b) from t}) c)",
		"CASE a WHEN 1 THEN 2 END + 3":                 "(+ (switch a 1 2 NULL) 3)",
		"CASE WHEN a THEN 1 ELSE -b END":               "(case a 1 (negate b))",

		"a.b.c.d.e.f": "a.b.c.d.e.f",
		"-a[1]":       "(negate ([] a 1))",
		"(-a)[1]":     "([] (negate a) 1)",
		"-a[1].b[2]":  "(negate ([] (.b ([] a 1)) 2))",
		"2 * -a[i-1]": "(* 2 (negate ([] a (- i 1))))",
		"f(a).b.c":    "(.b.c (f a))",
		"ARRAY[1][1]": "([] (array 1) 1)",

		"key, rank, offset, limit FROM index WHERE offset = 1": "key rank offset limit from index where (= offset 1)",
		"a key, b AS rank, c offset FROM t":                    "a→key b→rank c→offset from t",
		"a FROM t ORDER BY offset OFFSET 1":                    "a from t order offset offset 1",
		"date, interval, x, left FROM t":                       "date interval x left from t",

		"1.50, 1.5e0, 2147483648, -9223372036854775808":   "1.50:decimal(3,2) 1.5:double 2147483648:bigint -9223372036854775808:bigint",
		"DECIMAL '1.5', DATE '2024-02-29', X'00ff'":       "1.5:decimal(2,1) 2024-02-29:date 00ff:varbinary",
		"CAST(a AS varchar), try_cast(a AS boolean)":      "(cast varchar a) (try_cast boolean a)",
		"CAST(a AS bigint), CAST(a AS decimal(5))":        "(cast bigint a) (cast decimal(5,0) a)",
		"count(*), count(DISTINCT a), t.*":                "(count *) (count distinct a) t.*",
		"extract(year FROM d), substring(a FROM 1 FOR 2)": "(year d) (substring a 1 2)",

		"* FROM hive.s.t u":                                  "* from hive.s.t as u",
		"* FROM 'some/path';":                                "* from some/path",
		"DISTINCT a FROM (SELECT b FROM t LIMIT 2) u":        "distinct a from {b from t limit 2} as u",
		"a FROM t GROUP BY a, 2 HAVING a > 1":                "a from t group a group 2 having (> a 1)",
		"a FROM t ORDER BY a DESC NULLS FIRST, b NULLS LAST": "a from t order a desc nulls-first order b",
		"a FROM t OFFSET 2":                                  "a from t offset 2",
		"a FROM t OFFSET 2 LIMIT 3":                          "a from t limit 3 offset 2",
		"a FROM t LIMIT 3 OFFSET 2":                          "a from t limit 3 offset 2",
		"a FROM t OFFSET 2 ROWS FETCH NEXT 3 ROWS ONLY":      "a from t limit 3 offset 2",
		"a FROM t FETCH FIRST ROW ONLY":                      "a from t limit 1",
		"a FROM t LIMIT ALL":                                 "a from t",
	})
}

func TestStoredConditionHasItsParametersWrittenOut(t *testing.T) {
	quote := Literal{Type: types.Of(types.Varchar), Value: types.Value{Text: "it's"}}
	statement, err := Parse("CREATE INDEX i USING bloom ON t (a) WHERE k = 1-? -- note\nOR j IN (?) WITH (level = stripe)", parametersOf(Integer(-2), quote))
	if err != nil {
		t.Fatal(err)
	}
	create := statement.(*CreateIndex)
	stored, err := Expression(create.Where.Text)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := render(stored), "(or (= k (- 1 -2)) (in j 'it's'))"; got != want || len(create.Properties) != 1 {
		t.Errorf("got %s and %v, want %s and one property", got, create.Properties, want)
	}
}
