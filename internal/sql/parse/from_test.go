package parse

import (
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
)

func TestRelations(t *testing.T) {
	checkTrees(t, "SELECT * FROM ", map[string]string{
		"a JOIN b ON c = d AND e OR f WHERE g":            "* from [a join b on (or (and (= c d) e) f)] where g",
		"a x INNER JOIN b AS y USING (c, \"D\")":          "* from [a as x join b as y using(c D)]",
		"a LEFT OUTER JOIN b ON c RIGHT JOIN d ON e":      "* from [[a left b on c] right d on e]",
		"a FULL JOIN b ON c LIMIT 1":                      "* from [a full b on c] limit 1",
		"a FULL OUTER JOIN b USING (c) ORDER BY d":        "* from [a full b using(c)] order d",
		"a CROSS JOIN b x RIGHT JOIN c ON d":              "* from [[a join b as x] right c on d]",
		"a CROSS JOIN b CROSS JOIN c":                     "* from [[a join b] join c]",
		"a, b RIGHT JOIN c ON d, e":                       "* from [[a join [b right c on d]] join e]",
		"a JOIN b ON c, d CROSS JOIN e":                   "* from [[a join b on c] join [d join e]]",
		"a LEFT JOIN b JOIN c ON d ON e":                  "* from [a left [b join c on d] on e]",
		"a LEFT JOIN b CROSS JOIN c USING (d)":            "* from [a left [b join c] using(d)]",
		"a JOIN b ON left(c, 1) = right LEFT JOIN d ON e": "* from [[a join b on (= (left c 1) right)] left d on e]",

		"a CROSS JOIN (b FULL JOIN c ON d)":   "* from [a join [b full c on d]]",
		"((a CROSS JOIN b)) x (c, d)":         "* from [a join b] as x(c d)",
		"(a x) y":                             "* from a as x as y",
		"'path' AS x (a)":                     "* from path as x(a)",
		"((SELECT 1) x JOIN (SELECT 2) ON a)": "* from [{1} as x join {2} on a]",
		"(((SELECT 1))) x":                    "* from {1} as x",
		"((SELECT 1) UNION (SELECT 2)) x":     "* from {* from [UNION {1} {2}]} as x",
		"((SELECT 1) LIMIT 2)":                "* from {1 limit 2}",
		"(VALUES 1, 2) AS v (k), (TABLE s.t)": "* from [{* from [values <1> <2>]} as v(k) join {* from s.t}]",

		"UNNEST(a)": "* from [unnest a]",
		"t, UNNEST(t.a, ARRAY[1]) WITH ORDINALITY u (b, c, n)": "* from [t join [unnest t.a (array 1) ordinality] as u(b c n)]",
		"t LEFT JOIN UNNEST(a) AS u (b) ON c":                  "* from [t left [unnest a] as u(b) on c]",
	})
}

func TestErrorsInRelations(t *testing.T) {
	checkErrors(t, map[error]map[string]string{
		fault.ErrSyntax: {
			"SELECT * FROM a »JOIN b":                  "needs ON or USING",
			"SELECT * FROM a »LEFT JOIN b WHERE c":     "needs ON or USING",
			"SELECT * FROM a »JOIN b, c ON d":          "needs ON or USING",
			"SELECT * FROM (a »JOIN b) ON c":           "needs ON or USING",
			"SELECT * FROM a »JOIN b JOIN c ON d":      "needs ON or USING",
			"SELECT * FROM a CROSS JOIN b »ON c":       "at \"ON\"",
			"SELECT * FROM a, b »USING (c)":            "at \"USING\"",
			"SELECT * FROM a JOIN b ON »WHERE c":       "at \"WHERE\"",
			"SELECT * FROM a JOIN b ON c »d":           "at \"d\"",
			"SELECT * FROM a JOIN b ON c »NULLS FIRST": "NULLS FIRST",
			"SELECT * FROM a JOIN b USING (c».d)":      "expected )",
			"SELECT * FROM a CROSS JOIN»":              "ends too early",
			"SELECT * FROM a »OUTER JOIN b ON c":       "LEFT, RIGHT or FULL",
			"SELECT * FROM a WHERE b »JOIN c ON d":     "at \"JOIN\"",
			"SELECT * FORM »a JOIN b ON c":             "did you mean \"FROM\"",
			"SELECT * FROM a JION »b ON c":             "did you mean \"JOIN\"",
			"SELECT * FROM (a »WHERE b)":               "at \"WHERE\"",
			"SELECT * FROM (a »LIMIT 1)":               "at \"LIMIT\"",
			"SELECT * FROM a x (»)":                    "a column's name",
			"SELECT * FROM »1":                         "a table",
			"SELECT * FROM UNNEST(»)":                  "at \")\"",
			"SELECT * FROM UNNEST(a »b)":               "at \"b\"",
			"SELECT * FROM UNNEST(a »FROM b)":          "at \"FROM\"",
		},
		fault.ErrInvalid: {
			"SELECT * FROM a JOIN b USING (c, »C)": "twice",
		},
		fault.ErrUnsupported: {
			"SELECT * FROM a »NATURAL JOIN b":      "NATURAL JOIN",
			"SELECT * FROM a »LATERAL VIEW f(b) c": "LATERAL",
			"SELECT * FROM »TABLE(f(1))":           "table function",
			"SELECT »UNNEST(a) FROM t":             "UNNEST outside FROM",
		},
	})
}
