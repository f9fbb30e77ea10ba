package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
)

func TestEverydayFormsUseIndexes(t *testing.T) {
	l := peopleLake(t, "bloom ON people (n)", "ngram ON people (email)", "hash ON people (code)")
	l.run("CREATE VIEW contacts (id, mail) AS SELECT n, email FROM people")
	l.run("CREATE VIEW others AS SELECT * FROM contacts WHERE id <> 1")
	pairs := l.write("pairs.csv", []byte("n,code\n7,7\n"))
	for _, query := range []string{
		"SELECT id FROM contacts WHERE id = 7",
		"SELECT o.id FROM hive.default.others o JOIN (VALUES 7) AS v (k) ON o.id = k",
		"SELECT id FROM others WHERE mail ILIKE '%USER7@example.%'",
		"SELECT n FROM people WHERE n = 7 QUALIFY row_number() OVER (ORDER BY seen) = 1",
		"SELECT n FROM (SELECT * FROM people QUALIFY row_number() OVER (PARTITION BY n ORDER BY seen) = 1) WHERE n = 7",
		"SELECT n FROM (SELECT DISTINCT ON (n) * FROM people ORDER BY n, seen) WHERE n = 7",
		"SELECT n FROM (SELECT DISTINCT ON (code) * FROM people) JOIN (VALUES '7') AS v (k) ON code = k",
		"SELECT n FROM people WHERE (n, p) = (7, 1)",
		"SELECT n FROM people WHERE (p, n) IN ((1, 7), (2, 99))",
		"SELECT n FROM people WHERE (code, n) IN (SELECT '7', 7)",
		"SELECT n FROM people WHERE (n, code) IN (SELECT n, code FROM '" + pairs + "')",
		"SELECT n FROM people WHERE n::varchar = '7'",
		"SELECT n FROM (VALUES 7) AS v (k), LATERAL (SELECT n FROM people WHERE n = k ORDER BY seen LIMIT 1)",
		"SELECT n FROM people TABLESAMPLE BERNOULLI (100) WHERE n = 7",
		"WITH RECURSIVE r (k) AS (SELECT 0 + 7 UNION SELECT n FROM r JOIN people ON n = k) SELECT k FROM r",
	} {
		if got := l.want(query, "7"); got.RowGroupsRead != 1 {
			t.Errorf("%s: %+v", query, got.Stats)
		}
	}
}

func TestFiltersStayAboveTheChoiceOfARow(t *testing.T) {
	l := peopleLake(t, "bloom ON people (n)")
	for _, firstRows := range []string{
		"SELECT DISTINCT ON (p) * FROM people ORDER BY seen",
		"SELECT * FROM people QUALIFY row_number() OVER (PARTITION BY p ORDER BY seen) = 1",
	} {
		l.run("CREATE OR REPLACE VIEW earliest AS " + firstRows)
		l.want("SELECT n FROM earliest WHERE n IN (0, 7)", "0")
		l.want("SELECT n FROM earliest JOIN (VALUES 7) AS v (k) ON n = k")
	}
}

func TestAViewKeepsTheMeaningOfItsNames(t *testing.T) {
	l := peopleLake(t)
	l.write("other.db/people/data", peopleFile(30))
	l.run("USE other")
	l.run("CREATE VIEW default.low AS WITH w AS (SELECT people.n FROM people) SELECT min(n) AS n FROM w -- why\nWHERE n > ?", 30)
	l.run("USE default")
	l.want("WITH people AS (SELECT 1 AS n), w AS (TABLE people) SELECT low.n, w.n FROM low, w", "31|1")
	l.want("SHOW CREATE VIEW low", "CREATE VIEW hive.default.low AS WITH w AS (SELECT people.n FROM hive.other.people) SELECT min(n) AS n FROM w WHERE n > (30)")
	l.want("WITH low AS (SELECT 2) TABLE low", "2")

	l.run("CREATE VIEW clock AS SELECT now() AS t")
	l.want("SELECT t = now() FROM clock", "true")
}

func TestViewsAreListedButHoldNoData(t *testing.T) {
	l := peopleLake(t, "bloom ON people (n)")
	l.run("CREATE VIEW mails AS SELECT email FROM people")
	l.want("SHOW TABLES", "mails", "people")
	l.want("DESCRIBE mails", "email|varchar|")
	l.want("SELECT table_name, table_type FROM information_schema.tables WHERE table_schema = 'default'", "mails|VIEW", "people|BASE TABLE")
	l.want("SELECT column_name FROM information_schema.columns WHERE table_name = 'mails'", "email")
	if found := l.run("FIND 'user7@example.com'"); len(found.rows) != 1 {
		t.Errorf("FIND gave %q", found.rows)
	}
	l.run("CREATE INDEXES USING token")
	if indexes := l.run("SHOW INDEXES FROM people"); len(indexes.rows) != 2 || len(l.run("SHOW INDEXES").rows) != 2 {
		t.Errorf("the indexes are %q", indexes.rows)
	}
	l.write("more/data", peopleFile(0))
	l.want("SHOW INDEXES FROM more")
	l.wantError("CREATE INDEX ON_VIEW ON mails (email)", ErrInvalid, "mails is a view")
}

func TestViewsRefuseWhatWouldHideOrLoop(t *testing.T) {
	l := peopleLake(t)
	l.run("CREATE VIEW a AS SELECT n FROM people")
	l.run("CREATE VIEW b AS SELECT 7 / n AS q FROM a")
	l.run("CREATE TABLE declared (n integer) WITH (external_location = 'people')")
	l.run("CREATE VIEW IF NOT EXISTS a AS SELECT 1")
	l.wantError("CREATE VIEW a AS SELECT 1", ErrExists, "OR REPLACE")
	l.wantError("CREATE OR REPLACE VIEW people AS SELECT 1", ErrExists, "already a table")
	l.wantError("CREATE OR REPLACE VIEW declared AS SELECT 1", ErrExists, "already declared")
	l.wantError("CREATE TABLE a (n integer) WITH (external_location = 'people')", ErrExists, "already a view")
	l.wantError("CREATE OR REPLACE VIEW a AS SELECT q AS n FROM b", ErrInvalid, `line 1:48 at "b"`, "would read itself")
	l.wantError("CREATE VIEW c AS SELECT n, N FROM people", ErrInvalid, "two columns")
	l.wantError("CREATE VIEW c (x, y) AS SELECT 1", ErrInvalid, "names 2 columns")
	l.wantError("CREATE VIEW c AS SELECT m FROM people", ErrNotFound, "line 1:25")
	l.wantError("SELECT * FROM a FOR VERSION AS OF 1", ErrUnsupported)
	l.wantError("SELECT 1,\nq FROM b", ErrValue, `line 2:8 at "b": in the view b: division by zero`)
	l.wantError("DROP TABLE a", ErrInvalid, "DROP VIEW")
	l.wantError("DROP VIEW declared", ErrInvalid, "not a view")

	l.run("DROP VIEW a")
	l.run("DROP VIEW IF EXISTS a")
	l.wantError("DROP VIEW a", ErrNotFound, "unknown view")
	l.wantError("TABLE b", ErrNotFound, `at "b": in the view b: unknown table "a"`)
	l.run("CREATE OR REPLACE VIEW b AS SELECT 1 AS one")
	l.want("TABLE b", "1")
	if copies := l.copies(); len(copies) != 2 {
		t.Errorf("the copies are %q", copies)
	}
}

func TestViewsAndRecursionHaveLimits(t *testing.T) {
	l := newLake(t, Config{})
	l.run("CREATE VIEW v0 AS SELECT 1 AS n")
	for depth := 1; depth < 32; depth++ {
		l.run(fmt.Sprintf("CREATE VIEW v%d AS SELECT n + 1 AS n FROM v%d", depth, depth-1))
	}
	l.want("TABLE v31", "32")
	l.wantError("CREATE VIEW v32 AS TABLE v31", ErrLimit, "only 32 deep")
	if !testing.Short() {
		l.wantError("WITH RECURSIVE up (n) AS (SELECT 1 UNION ALL SELECT n FROM up) TABLE up", ErrLimit, "100000 steps")
	}
}

func TestStoredViewsOpen(t *testing.T) {
	if *storeIndex != "" {
		dir := filepath.Join(*storeIndex, "views")
		must(t, os.MkdirAll(dir, 0o755))
		l := openStored(t, dir)
		l.write("t/data", orctest.File{Columns: []types.Field{field("n", types.Integer)}, Rows: [][]any{{1}, {2}}}.Bytes())
		l.run("CREATE VIEW reports.doubled (m) AS SELECT 2 * n FROM t")
		l.run("CREATE INDEX by_n ON t (n)")
	}
	eachStored(t, "views", func(l *lake) { l.want("SELECT m FROM reports.doubled", "2", "4") })
}
