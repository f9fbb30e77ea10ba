package parse

import (
	"errors"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/fault"
)

var fuzzSeeds = []string{
	`SELECT DISTINCT a, t.*, "b""c" AS key, count(DISTINCT x) n FROM hive.s.t t WHERE a = ? GROUP BY 1, b HAVING count(*) > 1`,
	`SELECT * FROM 'some/path' ORDER BY a DESC NULLS FIRST, b NULLS LAST OFFSET 2 ROWS FETCH FIRST 3 ROWS ONLY`,
	`(SELECT a FROM (SELECT -b[1].c.d || 'x' a FROM t LIMIT ALL) u (v)) LIMIT 1 OFFSET ?`,
	`SELECT CASE a WHEN 1 THEN 2 ELSE 3 END, CASE WHEN NOT a IS NOT NULL THEN ARRAY[1, 2] END`,
	`SELECT a NOT IN (1, -2.5, 'x', NULL), a IN (b, +c), a IN (SELECT b FROM t), a IS DISTINCT FROM b, a IS TRUE`,
	`SELECT a NOT BETWEEN 1 AND 2 AND b NOT LIKE 'x' ESCAPE '\' OR c <> 1e5 * .5 % 2 / (1, 2)`,
	`SELECT CAST(a AS decimal(5, 2)), try_cast(a AS double precision), extract(year FROM d), substring(a FROM 1 FOR 2)`,
	`SELECT DATE '2024-02-29' + INTERVAL -'1' DAY, X'00ff', DECIMAL '1.5', CHAR 'a ', current_date, TRUE`,
	"SELECT 1--1\n/*! ; */ + ';'; ; -- ;\nSELECT \"é;\" /* open",
	`EXPLAIN (FORMAT JSON) SELECT a FROM t, u JOIN v ON 1 UNION SELECT sum(a) OVER ()`,
	`CREATE INDEX IF NOT EXISTS i USING bloom ON s.t (a.b) WHERE k IN (1, ?) AND - -k < 2 WITH ("bloom.fpp" = 0.1, level = stripe)`,
	`DROP INDEX IF EXISTS i WHERE k = 'a'`, `ALTER INDEX i RENAME TO j`, `SHOW SHARDS 2 FOR UPDATE INDEX i`, `BUILD SHARD 'x'`,
	`SHOW TABLES FROM hive.s LIKE 'a%'`, `SHOW SPLITS FOR SELECT 1`, `DESCRIBE 't'`, `USE s`, `SET SESSION a.b = false`,
}

func FuzzParse(f *testing.F) {
	for _, seed := range fuzzSeeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkParse(t, text)
		checkPieces(t, text)
	})
}

func checkParse(t *testing.T, text string) {
	count, err := Check(text)
	var statement Statement
	if err == nil {
		parameters := make([]Literal, count)
		for i := range parameters {
			parameters[i] = Integer(int64(-i))
		}
		statement, err = Parse(text, parameters)
	}
	if err != nil {
		// Locate leaves the line at 0 for a span that is missing or outside the text.
		located, ok := errors.AsType[*fault.Error](fault.Locate(err, text))
		if isBlank := text == "" || text[0] == ';'; !ok || located.Line == 0 && !isBlank {
			t.Fatalf("%q: the error has no place in the text: %v", text, err)
		}
		return
	}
	var stored *Condition
	switch s := statement.(type) {
	case *CreateIndex:
		stored = s.Where
	case *DropIndex:
		stored = s.Where
	}
	if stored != nil {
		if _, err := Expression(stored.Text); err != nil {
			t.Fatalf("%q: the stored condition %q does not parse: %v", text, stored.Text, err)
		}
	}
}

// checkPieces holds the splitter to the lexer: each piece is where it says, and is one statement.
func checkPieces(t *testing.T, script string) {
	if _, err := lex(script); err != nil {
		split(t, script)
		return
	}
	lines := strings.Split(script, "\n")
	for _, piece := range split(t, script) {
		firstLine, _, _ := strings.Cut(piece.Text, "\n")
		if there := string([]rune(lines[piece.Line-1])[piece.Column-1:]); !strings.HasPrefix(there, string([]rune(firstLine))) {
			t.Fatalf("%q: %q is not at %d:%d", script, piece.Text, piece.Line, piece.Column)
		}
		c, err := newCursor(piece.Text)
		if err != nil || c.atEnd() {
			t.Fatalf("%q: %q is not one statement: %v", script, piece.Text, err)
		}
	}
}

func split(t *testing.T, script string) (pieces []Piece) {
	t.Helper()
	var s Splitter
	for line := range strings.SplitSeq(script, "\n") {
		done, err := s.Line(line)
		if err != nil {
			t.Fatal(err)
		}
		pieces = append(pieces, done...)
	}
	return append(pieces, s.Finish()...)
}
