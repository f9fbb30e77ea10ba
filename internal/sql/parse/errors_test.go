package parse

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
)

func TestErrorsNameCauseAndPlace(t *testing.T) {
	checkErrors(t, map[error]map[string]string{
		fault.ErrSyntax: {
			"»SELEC 1":                        `did you mean "SELECT"`,
			"SELECT a FORM »t":                `did you mean "FROM"`,
			"SELECT 'é', /* x */\n  'é' + »,": `at ","`,
			"SELECT a FROM t WHERE»":          "ends too early",
			"SELECT (1»":                      "ends too early",
			"SELECT 1»)":                      `at ")"`,
			"SELECT a[1»)":                    `at ")"`,
			"SELECT »'a":                      "never closed",
			"SELECT 1 »/* a":                  "never closed",
			"SELECT »`a`":                     "backquotes",
			"SELECT »“a”":                     "typographic",
			"SELECT »1a":                      "not a number",
			`SELECT »""`:                      "empty",
			"SELECT »'\xff'":                  "UTF-8",
			"SELECT 1 »# a":                   "unexpected character",
			"SELECT 1»; SELECT 2":             "one statement",
			"SELECT 'a' »'b'":                 "'b'",
			"SELECT CAST(a»)":                 "AS and a type",
			"SELECT a FROM t LIMIT 1», 2":     `at ","`,
			"SELECT a FROM t »NULLS LAST":     "NULLS LAST",
			"SELECT a »NULLS FIRST":           "NULLS FIRST",
			"SELECT a »ESCAPE 'b'":            "ESCAPE",

			"SELECT a = »NOT b":                "NOT",
			"SELECT - »NOT b":                  "NOT",
			"SELECT a IS NULL »+ 1":            "at \"+\"",
			"SELECT a IN (1) »|| b":            "at \"||\"",
			"SELECT a IN (»)":                  "at \")\"",
			"SELECT a IN »b":                   "at \"b\"",
			"SELECT »IS NULL":                  "IS",
			"SELECT a »BETWEEN b = c AND d":    "BETWEEN needs",
			"SELECT 1 »(2)":                    "at \"(\"",
			"SELECT f(»SELECT 1)":              "SELECT",
			"SELECT a »CASE WHEN b THEN c END": "CASE",

			"SELECT a FROM t ORDER BY a NULLS FIRST »NULLS LAST": "NULLS",
			"SELECT 1 + »/ 2" + strings.Repeat(", a", 2000):      `at "/"`,
		},
		fault.ErrValue: {
			"SELECT »" + strings.Repeat("9", 90):   "38 digits",
			"SELECT »0." + strings.Repeat("9", 90): "38 digits",
			"SELECT »1e999":                        "too large",
			"SELECT DATE »'2023-02-29'":            "2023-02-29",
			"SELECT X»'0'":                         "hexadecimal",
		},
		fault.ErrInvalid:  {"SELECT »?": "1 parameters"},
		fault.ErrNotFound: {`SELECT »"and"()`: "unknown function", `SELECT »"is null"()`: "unknown function", `SELECT »"+"(1, 2)`: "unknown function"},
		fault.ErrUnsupported: {
			"SELECT f(a, x -> »(SELECT x))":               "subquery in a lambda",
			"SELECT 1 FETCH FIRST ROW »WITH TIES":         "WITH TIES",
			"DROP INDEX i WHERE k = (»SELECT 1)":          "subquery",
			"SELECT a FROM t GROUP BY »a DESC":            "GROUP BY",
			"SELECT a FROM t »FOR UPDATE":                 "FOR UPDATE",
			"SELECT a > »ALL (SELECT 1)":                  "ALL",
			"SELECT »TIME '12:00'":                        "TIME",
			"»INSERT INTO t VALUES (1)":                   "INSERT",
			"CREATE INDEX i USING bloom ON t (a + 1, »b)": "several columns",
		},
	})
}

// checkErrors parses statements in which » marks where the error must point.
func checkErrors(t *testing.T, kinds map[error]map[string]string) {
	t.Helper()
	for kind, cases := range kinds {
		for marked, words := range cases {
			before, after, _ := strings.Cut(marked, "»")
			lines := strings.Split(before, "\n")
			place := fmt.Sprintf("line %d:%d", len(lines), len([]rune(lines[len(lines)-1]))+1)
			_, err := Parse(before+after, nil)
			err = fault.Locate(err, before+after)
			if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) ||
				!strings.HasPrefix(err.Error(), place+":") && !strings.HasPrefix(err.Error(), place+" ") {
				t.Errorf("%.80s\n got %v\nwant %v at %s with %q", marked, err, kind, place, words)
			}
		}
	}
}
