package parse

import (
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
)

func TestAsOfEndsWithItsValue(t *testing.T) {
	checkTrees(t, "SELECT * FROM ", map[string]string{
		"a FOR VERSION AS OF 1":                         "* from a<FOR VERSION AS OF 1>",
		"'p' for version as of 1 + 2 * 3 x (c) WHERE d": "* from p<FOR VERSION AS OF (+ 1 (* 2 3))> as x(c) where d",
		"a FOR TIMESTAMP AS OF f(1) AS x LIMIT 1":       "* from a<FOR TIMESTAMP AS OF (f 1)> as x limit 1",
		"a VERSION AS OF 1, b TIMESTAMP AS OF (2) at":   "* from [a<FOR VERSION AS OF 1> join b<FOR TIMESTAMP AS OF 2> as at]",
		"a FOR SYSTEM_VERSION AS OF 1 LEFT JOIN b ON c": "* from [a<FOR VERSION AS OF 1> left b on c]",
		"(a CROSS JOIN b FOR SYSTEM_TIME AS OF 1)":      "* from [a join b<FOR TIMESTAMP AS OF 1>]",
		"a CROSS JOIN b FOR VERSION AS OF 1":            "* from [a join b<FOR VERSION AS OF 1>]",
		"a JOIN b FOR VERSION AS OF 1 USING (c)":        "* from [a join b<FOR VERSION AS OF 1> using(c)]",
		"a version JOIN b timestamp ON c":               "* from [a as version join b as timestamp on c]",
	})
}

func TestErrorsOfAsOf(t *testing.T) {
	checkErrors(t, map[error]map[string]string{
		fault.ErrSyntax: {
			"SELECT * FROM t FOR VERSION »3":                       "expected AS",
			"SELECT * FROM t FOR VERSION AS OF»":                   "ends too early",
			"SELECT * FROM t FOR VERSION AS OF »WHERE a":           `at "WHERE"`,
			"SELECT * FROM (SELECT * FROM t VERSION AS OF »)":      `at ")"`,
			"SELECT * FROM t FOR VERSION AS OF », u":               `at ","`,
			"TABLE t »FOR VERSION AS OF 1":                         "in FROM",
			"SELECT * FROM t x »FOR VERSION AS OF 1":               "before its alias",
			"SELECT * FROM (TABLE t) »TIMESTAMP AS OF now()":       "right after a table's name",
			"SELECT * FROM t VERSION AS OF 1 »FOR VERSION AS OF 2": "right after a table's name",
		},
		fault.ErrInvalid: {
			`SELECT * FROM t FOR VERSION AS OF »"main"`:     "single quotes",
			"SELECT * FROM t FOR TIMESTAMP AS OF date(»a)":  "not a column",
			"SELECT * FROM t FOR VERSION AS OF (»SELECT 1)": "not a subquery",
		},
		fault.ErrUnsupported: {
			"SELECT * FROM s.t»$snapshots":                              "double quotes",
			"»DESCRIBE HISTORY s.t":                                     `"table$history"`,
			"WITH w AS (SELECT 1) SELECT * FROM »w FOR VERSION AS OF 1": "Iceberg and Delta tables, not for a WITH query",
		},
	})
}
