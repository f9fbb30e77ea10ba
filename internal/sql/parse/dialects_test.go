package parse

import (
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
)

func TestOtherDialectsAreNamed(t *testing.T) {
	checkErrors(t, map[error]map[string]string{
		fault.ErrUnsupported: {
			"SELECT 1 WHERE a »SIMILAR TO 'b'":             "regexp_like",
			"SELECT a »~ 'b'":                              "regexp_like",
			"SELECT t.»* EXCEPT (a) FROM t":                "* EXCEPT",
			"»FROM t":                                      "SELECT *",
			"SELECT * FROM (»FROM t)":                      "SELECT *",
			"SELECT a», FROM t":                            "comma before FROM",
			"SELECT »[1, 2]":                               "ARRAY[",
			"SELECT 2 »** 3":                               "power",
			"SELECT 2 »| 3":                                "bitwise",
			"SELECT a »== 1":                               "write =",
			"SELECT 1 WHERE a = »$1":                       "write ?",
			"SELECT 1 WHERE a = »:id":                      "write ?",
			"SELECT * FROM »read_parquet('a')":             "FROM 'folder'",
			"SELECT * FROM t »PIVOT (sum(a) FOR b IN (1))": "PIVOT",
			"TABLE t »UNION ALL BY NAME TABLE u":           "UNION BY NAME",

			// These would parse, with the keyword as an alias.
			"SELECT * FROM t »ANTI JOIN u USING (a)":  "NOT EXISTS",
			"SELECT * FROM t »SEMI JOIN u USING (a)":  "WHERE EXISTS",
			"SELECT * FROM t »LEFT ANTI JOIN u ON a":  "NOT EXISTS",
			"SELECT * FROM t »ASOF LEFT JOIN u ON a":  "ASOF JOIN",
			"SELECT * FROM t »POSITIONAL JOIN u ON a": "POSITIONAL JOIN",
			"SELECT a »ISNULL FROM t":                 "IS NULL",
		},
		fault.ErrSyntax: {
			"SELECT qualify, top, exclude b »c": `at "c"`,
			"SELECT a || »|| c":                 `at "||"`,
		},
	})
}

func TestWordsOfOtherDialectsStayNames(t *testing.T) {
	for _, text := range []string{
		"SELECT qualify, a qualify, a * exclude, top, minus, a IS NULL isnull, a AS notnull FROM t qualify",
		"SELECT * FROM anti JOIN t AS semi ON asof JOIN u positional ON glob",
		"SELECT * FROM t AS anti JOIN u USING (a)",
		"SELECT transform(a, x -> 'k') FROM t",
	} {
		if _, err := Parse(text, nil); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
}
