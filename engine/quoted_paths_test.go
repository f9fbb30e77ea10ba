package engine

import (
	"fmt"
	"strings"
	"testing"
)

func TestQuotedPathNeedsNoAlias(t *testing.T) {
	l := newLake(t, Config{})
	l.write("a/p=1/0", idFile(1, 2))
	l.write("a/p=2/0", idFile(3))
	l.write("b/0", idFile(2, 3, 4))
	l.write("keys.csv", []byte("id\n3\n9\n"))
	for statement, want := range map[string]string{
		"SELECT id FROM 'a' JOIN 'b' USING (id)":                                 "2 3",
		"SELECT id FROM 'a' JOIN 'b/0' USING (id) WHERE p = 2":                   "3",
		"SELECT id FROM 'a' FULL JOIN 'b' USING (id)":                            "1 2 3 4",
		"SELECT id FROM 'a' JOIN 'b' USING (id) JOIN 'keys.csv' USING (id)":      "3",
		"SELECT b.id FROM 'a' RIGHT JOIN b ON p = b.id":                          "2 3 4",
		"SELECT p FROM 'a', b WHERE b.id = 4":                                    "1 1 2",
		"SELECT count(*) FROM (SELECT * FROM 'a' CROSS JOIN 'b')":                "9",
		"SELECT id + n FROM 'b', UNNEST(ARRAY[id]) AS u (n)":                     "4 6 8",
		"SELECT j.p FROM ('a' JOIN 'b' USING (id)) AS j":                         "1 2",
		"SELECT id FROM 'a' WHERE id IN (SELECT id FROM 'b')":                    "2 3",
		"SELECT id FROM 'a' WHERE id NOT IN (TABLE 'b')":                         "1",
		"SELECT id FROM 'a' WHERE EXISTS (SELECT * FROM 'b' WHERE id = p)":       "3",
		"SELECT (SELECT min(id) FROM 'b' WHERE id > p) FROM 'a'":                 "2 2 3",
		"SELECT max(id) FROM 'a' GROUP BY p HAVING p IN (SELECT id FROM 'b')":    "3",
		"WITH w AS (SELECT id FROM 'b') SELECT id FROM 'a' JOIN w USING (id)":    "2 3",
		"SELECT id FROM 'a' WHERE id IN (TABLE 'b' EXCEPT SELECT p FROM 'a')":    "3",
		"SELECT count(*) FROM 'b' JOIN 'keys.csv' USING (id) CROSS JOIN 'a/p=1'": "2",
	} {
		l.want(statement+" ORDER BY 1", strings.Fields(want)...)
		l.run("EXPLAIN " + statement)
	}
	l.wantError("SELECT id FROM 'a', 'b'", ErrInvalid, `"id" is ambiguous`, "alias")
	l.wantError("SELECT id FROM 'a', b", ErrInvalid, `"id" is ambiguous`, "alias")
	l.wantError("SELECT a.id FROM 'a', 'b'", ErrNotFound, `unknown column "a"`)
}

func TestSpellingDoesNotChooseBetweenRelations(t *testing.T) {
	l := newLake(t, Config{})
	for _, width := range []int{1, 100} {
		var others strings.Builder
		for i := range width {
			fmt.Fprintf(&others, ", %d AS größe%[1]d", i)
		}
		l.wantError("SELECT id FROM (SELECT 1 AS id"+others.String()+"), (SELECT 2 AS ID)", ErrInvalid, "ambiguous")
		l.want("SELECT "+strings.Repeat("größe0 + ", width)+"id, ID, GRÖßE0, k FROM (SELECT 1 AS id, 2 AS ID, 3 AS \u212a"+others.String()+")", "1|2|0|3")
	}
}
