package parse

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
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
	`WITH a (x) AS (VALUES (1, 'a'), ROW(2, ?)), b AS (TABLE a) SELECT * FROM a FULL JOIN (b CROSS JOIN c) d (e) USING (x), f`,
	`SELECT 1 FROM a LEFT OUTER JOIN b JOIN c ON d ON e OR f, UNNEST(g, h) WITH ORDINALITY AS u (i, n) RIGHT JOIN 'j' ON k`,
	`((SELECT 1 LIMIT 1) UNION ALL VALUES 2, 3 INTERSECT DISTINCT (TABLE t) EXCEPT SELECT 4) ORDER BY 1 LIMIT 2`,
	`SELECT ((SELECT 1) + 2), NOT EXISTS (SELECT * WHERE a HAVING b), a = ANY (VALUES 1), a <> ALL ((SELECT b))`,
	`SELECT f(a) OVER w, g() RESPECT NULLS OVER (v ROWS BETWEEN ? PRECEDING AND UNBOUNDED FOLLOWING)
		WINDOW w AS (PARTITION BY a, b), v AS (w ORDER BY c DESC NULLS FIRST) ORDER BY h() OVER (RANGE CURRENT ROW)`,
	`SELECT f(a, x -> x.b + g(c, (y, z) -> y), d), h(DISTINCT a ORDER BY b DESC NULLS FIRST, c) FILTER (WHERE d) OVER ()`,
	`SELECT position(a IN b), normalize(a, NFKC), current_timestamp AT TIME ZONE 'UTC'`,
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
	count, err := Check(nil, text)
	var statement Statement
	if err == nil {
		parameters := make([]Literal, count)
		for i := range parameters {
			parameters[i] = Integer(int64(-i))
		}
		statement, err = Parse(text, parametersOf(parameters...))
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
	case *Select:
		checkQuery(t, text, s)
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

// checkQuery checks that a tree is whole, and that its expressions point into the text.
func checkQuery(t *testing.T, text string, query *Select) {
	renderQuery(query) // it fails on a missing part
	query.Walk(func(e *Expr) {
		hasPlace := e.Span.Start < e.Span.End && e.Span.End <= len(text)
		lacksQuery := (e.Kind == Scalar || e.Kind == Exists) && e.Query == nil
		if !hasPlace || lacksQuery {
			t.Fatalf("%q: %s at %v is not whole", text, render(e), e.Span)
		}
	})
}

// FuzzTokens parses statements made of whole words, which changes to bytes seldom find.
func FuzzTokens(f *testing.F) {
	var words []string
	for _, seed := range fuzzSeeds {
		var picks []byte
		for _, token := range Tokens(seed) {
			if !slices.Contains(words, token.Text) {
				words = append(words, token.Text)
			}
			picks = append(picks, byte(slices.Index(words, token.Text)))
		}
		f.Add(picks)
	}
	f.Fuzz(func(t *testing.T, picks []byte) {
		picked := make([]string, len(picks))
		for i, pick := range picks {
			picked[i] = words[int(pick)%len(words)]
		}
		checkParse(t, strings.Join(picked, " "))
	})
}

// checkPieces holds the splitter to the lexer: each piece is where it says, and is one statement.
func checkPieces(t *testing.T, script string) {
	for rest := script; rest != ""; {
		_, length, problem := scanToken(rest)
		if problem != "" {
			split(t, script)
			return
		}
		rest = rest[length:]
	}
	lines := strings.Split(script, "\n")
	for _, piece := range split(t, script) {
		firstLine, _, _ := strings.Cut(piece.Text, "\n")
		if there := string([]rune(lines[piece.Line-1])[piece.Column-1:]); !strings.HasPrefix(there, string([]rune(firstLine))) {
			t.Fatalf("%q: %q is not at %d:%d", script, piece.Text, piece.Line, piece.Column)
		}
		c, err := newCursor(piece.Text, nil)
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
