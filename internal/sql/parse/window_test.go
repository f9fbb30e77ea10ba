package parse

import (
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
)

func TestWindows(t *testing.T) {
	checkTrees(t, "SELECT ", map[string]string{
		"rank() OVER ()": "(rank over[])",
		"-sum(a) OVER (PARTITION BY b, c + 1) * 2 x": "(* (negate (sum a over[partition b (+ c 1)])) 2)→x",
		"f() OVER (ORDER BY a DESC NULLS FIRST, b)":  "(f over[order a desc nulls-first order b])",
		"sum(count(*)) OVER ()":                      "(sum (count *) over[])",
		"lag(a) RESPECT NULLS OVER ()[1]":            "([] (lag a over[]) 1)",

		"f() OVER (ROWS 2 PRECEDING)":                                  "(f over[rows -2..0])",
		"f() OVER (ROWS UNBOUNDED PRECEDING)":                          "(f over[rows ..0])",
		"f() OVER (RANGE UNBOUNDED PRECEDING)":                         "(f over[])",
		"f() OVER (ORDER BY rows ROWS CURRENT ROW)":                    "(f over[order rows rows 0..0])",
		"f() OVER (ROWS BETWEEN 1 FOLLOWING AND 3 FOLLOWING)":          "(f over[rows 1..3])",
		"f() OVER (ROWS BETWEEN 1 PRECEDING AND 3 PRECEDING)":          "(f over[rows -1..-3])",
		"f() OVER (RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)": "(f over[range 0..])",
		"f() OVER (ROWS 9223372036854775807 PRECEDING)":                "(f over[rows -4611686018427387904..0])",

		"f() OVER W WINDOW w AS (ORDER BY a ROWS 1 PRECEDING)":               "(f over[order a rows -1..0])",
		"a FROM t WINDOW w AS (PARTITION BY b) ORDER BY f() OVER w":          "a from t order (f over[partition b])",
		"f() OVER (w ORDER BY b), g() OVER (w) WINDOW w AS (PARTITION BY a)": "(f over[partition a order b]) (g over[partition a])",
		"f() OVER (v ROWS 1 PRECEDING) WINDOW w AS (), v AS (w ORDER BY a)":  "(f over[order a rows -1..0])",
		"(SELECT 1 WINDOW w AS ()), f() OVER w WINDOW w AS (ORDER BY a)":     "(scalar {1}) (f over[order a])",
	})
}

func TestErrorsInWindows(t *testing.T) {
	checkErrors(t, map[error]map[string]string{
		fault.ErrSyntax: {
			"SELECT a OVER »()":                              "at \"(\"",
			"SELECT f() OVER (PARTITION »a)":                 "expected BY",
			"SELECT f() OVER (»a + 1)":                       "at \"a\"",
			"SELECT f() OVER (ORDER BY a »LIMIT 1)":          "at \"LIMIT\"",
			"SELECT f() OVER (ROWS 1 »PRECEDNG)":             "did you mean \"PRECEDING\"",
			"SELECT f() OVER (ROWS CURRENT ROW »ORDER BY a)": "expected )",
			"SELECT f() OVER (ORDER BY a ROWS»)":             "a number of rows",
			"SELECT 1 WINDOW w AS () »WHERE a":               "at \"WHERE\"",
		},
		fault.ErrNotFound: {
			"SELECT f() OVER »w":                                          "unknown window \"w\"",
			"SELECT 1 WINDOW v AS (»w), w AS ()":                          "unknown window",
			"SELECT (SELECT f() OVER »w) WINDOW w AS ()":                  "unknown window",
			"SELECT 1 WINDOW w AS () UNION SELECT f() OVER »w":            "unknown window",
			"SELECT 1 UNION SELECT 2 WINDOW w AS () ORDER BY f() OVER »w": "unknown window",
		},
		fault.ErrInvalid: {
			"SELECT 1 WINDOW w AS (), »W AS ()":                                   "two windows named \"W\"",
			"SELECT f() OVER (»w PARTITION BY a) WINDOW w AS ()":                  "its own PARTITION BY",
			"SELECT f() OVER (»w ORDER BY a) WINDOW w AS (ORDER BY b)":            "already has an ORDER BY",
			"SELECT f() OVER (»w) WINDOW w AS (RANGE UNBOUNDED PRECEDING)":        "has a frame",
			"SELECT f() OVER (»ROWS UNBOUNDED FOLLOWING)":                         "cannot start",
			"SELECT f() OVER (»ROWS BETWEEN 1 PRECEDING AND UNBOUNDED PRECEDING)": "cannot end",
			"SELECT f() OVER (»ROWS BETWEEN CURRENT ROW AND 1 PRECEDING)":         "ends before it starts",
			"SELECT f() OVER (»ROWS 1 FOLLOWING)":                                 "ends before it starts",
			"SELECT f() OVER (ROWS »-1 PRECEDING)":                                "whole number",
			"SELECT f() OVER (ROWS »1.5 PRECEDING)":                               "whole number",
			"SELECT f() OVER (ROWS »NULL PRECEDING)":                              "whole number",
		},
		fault.ErrUnsupported: {
			"SELECT f() OVER (ORDER BY a »GROUPS 1 PRECEDING)":     "GROUPS",
			"SELECT f() OVER (ROWS CURRENT ROW »EXCLUDE TIES)":     "EXCLUDE",
			"SELECT f() OVER (ROWS »a PRECEDING)":                  "an expression",
			"SELECT f() OVER (ROWS »1 + 1 PRECEDING)":              "an expression",
			"SELECT f() OVER (PARTITION BY »a DESC)":               "PARTITION BY",
			"SELECT 1 WINDOW w AS (), v AS (ORDER BY f() OVER »w)": "within the expressions of another",
		},
	})
}

func TestParameterAsOffsetOfFrame(t *testing.T) {
	const text = "SELECT f() OVER (ROWS ? PRECEDING)"
	if count, err := Check(nil, text); count != 1 || err != nil {
		t.Errorf("without values: %d parameters, error %v", count, err)
	}
	statement, err := Parse(text, parametersOf(Integer(3)))
	if err != nil {
		t.Fatal(err)
	}
	if got := renderQuery(statement.(*Select)); got != "(f over[rows -3..0])" {
		t.Errorf("got %s", got)
	}
}
