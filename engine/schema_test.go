package engine

import (
	"os"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
)

// oneRowFile takes a column and its value by turns.
func oneRowFile(columnsAndValues ...any) []byte {
	f := orctest.File{Rows: make([][]any, 1), Statistics: true}
	for i := 0; i < len(columnsAndValues); i += 2 {
		column, isTyped := columnsAndValues[i].(types.Field)
		if !isTyped {
			column = field(columnsAndValues[i].(string), types.BigInt)
		}
		f.Columns, f.Rows[0] = append(f.Columns, column), append(f.Rows[0], columnsAndValues[i+1])
	}
	return f.Bytes()
}

func structColumn(name string, fields ...types.Field) types.Field {
	return types.Field{Name: name, Type: &types.Type{Kind: types.Struct, Fields: fields}}
}

func TestColumnsAreMatchedByName(t *testing.T) {
	l := newLake(t, Config{})
	l.write("t/k=1/f", oneRowFile("a", 1, "b", 2))
	l.write("t/k=2/f", oneRowFile("B", 4, "c", 5, "a", 3))
	l.write("t/k=3/f", oneRowFile("c", 6))
	l.want("SELECT * FROM t", "1|2|NULL|1", "3|4|5|2", "NULL|NULL|6|3")
	l.want("SELECT k FROM t WHERE c IS NULL OR b = 4", "1", "2")
	l.want("SELECT count(a), count(*) FROM t", "2|3")

	// The schema is that of the files left, unless the query needs more.
	l.want("SELECT * FROM t WHERE k = 3", "6|3")
	l.want("SELECT a, c FROM t WHERE k = 3", "NULL|6")
	l.want("SELECT count(a) FROM t WHERE k = 4", "0")
	l.wantError("SELECT d FROM t WHERE k = 3", ErrNotFound, `"d"`)
}

func TestColumnsWiden(t *testing.T) {
	of, decimal := types.Of, types.DecimalOf
	for _, c := range []struct {
		first, second *types.Type
		a, b, wide    string
	}{
		{of(types.TinyInt), of(types.BigInt), "-128", "5000000000", "bigint"},
		{of(types.Real), of(types.Double), "0.5", "0.1", "double"},
		{of(types.Integer), of(types.Real), "16777217", "0.5", "double"},
		{decimal(5, 2), decimal(12, 2), "1.50", "1234567890.12", "decimal(12,2)"},
		{of(types.Date), of(types.Timestamp), "2024-02-29", "2024-02-29 12:00:00", "timestamp"},
		{of(types.Integer), decimal(3, 2), "2147483647", "1.25", "decimal(12,2)"},
		{decimal(4, 1), decimal(4, 3), "123.4", "1.234", "decimal(6,3)"},
		{&types.Type{Kind: types.Char, Length: 3}, of(types.Varchar), "a", "long ", "varchar"},
	} {
		l := newLake(t, Config{})
		l.write("t/a", oneRowFile(types.Field{Name: "v", Type: c.first}, c.a))
		l.write("t/b", oneRowFile(types.Field{Name: "v", Type: c.second}, c.b))
		l.want("DESCRIBE t", "v|"+c.wide+"|")
		for _, text := range []string{c.a, c.b} {
			value := "CAST('" + text + "' AS " + c.wide + ")"
			l.want("SELECT v FROM t WHERE v = "+value, l.run("SELECT "+value).rows...)
		}
	}
}

func TestStructFieldsEvolve(t *testing.T) {
	l := newLake(t, Config{})
	l.write("t/k=1/f", oneRowFile(structColumn("s", field("x", types.Integer), field("gone", types.Varchar)), []any{1, "g"}))
	l.write("t/k=2/f", oneRowFile(structColumn("s", field("new", types.Boolean), field("X", types.BigInt)), []any{true, 5000000000}))
	l.want("DESCRIBE t", "s|row(x bigint, gone varchar, new boolean)|", "k|bigint|partition key")
	l.want("SELECT s FROM t", `{"x":1,"gone":"g","new":null}`, `{"x":5000000000,"gone":null,"new":true}`)
	l.want("SELECT s.x, s.gone FROM t WHERE s.new IS NULL", "1|g")
	l.want("SELECT s.new FROM t WHERE k = 1", "NULL")
}

func TestGeneratedNamesAreMatchedByPosition(t *testing.T) {
	l := newLake(t, Config{})
	l.write("t/k=1/f", oneRowFile("_col0", 1, "_col1", 2, "_col2", 3))
	l.want("SELECT _col1 FROM t", "2")
	l.write("t/k=2/f", oneRowFile("a", 4, "b", 5))
	l.write("t/k=3/f", oneRowFile("b", 7, "a", 6))
	l.write("t/k=4/f", oneRowFile("_col0", 8))
	l.want("SELECT a, b, _col2 FROM t", "1|2|3", "4|5|NULL", "6|7|NULL", "8|NULL|NULL")
	l.want("SELECT b FROM t WHERE k = 1", "2")

	root, err := os.ReadFile("../testdata/orc/bigint_root.orc")
	must(t, err)
	l.write("bare/f", root)
	l.want("SELECT max(_col0) FROM bare", "81")
}

func TestIrreconcilableTypesNameBothFiles(t *testing.T) {
	for _, columns := range [][4]any{
		{"v", 1, field("V", types.Varchar), "x"},
		{field("v", types.Boolean), true, "v", 1},
		{structColumn("v", field("x", types.Date)), nil, structColumn("v", field("x", types.Double)), nil},
	} {
		l := newLake(t, Config{})
		l.write("t/k=0/f", idFile(1))
		first, second := l.write("t/k=1/f", oneRowFile(columns[:2]...)), l.write("t/k=2/f", oneRowFile(columns[2:]...))
		l.wantError("SELECT * FROM t", ErrInvalid, first, second)
		for _, query := range []string{
			"SELECT id FROM t WHERE v IS NULL", "SELECT v FROM (SELECT * FROM t)", "SELECT * FROM (SELECT * FROM t)",
			"SELECT count(*) FROM (SELECT DISTINCT * FROM t)", "CREATE INDEX i USING bloom ON t (v)", "EXPLAIN (FORMAT JSON) SELECT * FROM t WHERE k = 0",
		} {
			l.wantError(query, ErrInvalid, first, second)
		}
		l.want("SELECT count(*) FROM t WHERE k < 2", "2")
		l.run("CREATE INDEX i USING bloom ON t (id)")
		l.want("SELECT id, k FROM t", "1|0", "NULL|1", "NULL|2")
		l.want("SELECT k FROM (SELECT * FROM t) WHERE id = 1", "0")
		l.want("SELECT count(id), count(v) >= 0 FROM t WHERE k = 2", "0|true")
		if described := l.run("DESCRIBE t").rows[1]; !strings.HasPrefix(described, "v|unknown|") || !strings.Contains(described, second) {
			t.Errorf("DESCRIBE gives %s", described)
		}
	}
}

func TestTypesComeFromThePartitionsLeft(t *testing.T) {
	l := newLake(t, Config{})
	l.write("t/p=1/f", oneRowFile("x", 7, structColumn("s", field("a", types.Integer)), []any{7}))
	l.write("t/p=2/f", oneRowFile(field("x", types.Double), 7, "y", 1,
		structColumn("s", field("a", types.Double), field("b", types.BigInt)), []any{7, 1}))
	for query, want := range map[string]string{
		"SELECT x / 2 FROM t WHERE p = 1":                                                      "3",
		"SELECT x / 2, s, y FROM t WHERE p = 1":                                                `3|{"a":7}|NULL`,
		"SELECT x / 2, s.a / 2, s.b FROM t WHERE p = 1":                                        "3|3|NULL",
		"SELECT x / 2, y FROM (SELECT * FROM t) WHERE p = 1":                                   "3|NULL",
		"SELECT x / 2, y FROM (SELECT * FROM t WHERE p = 1)":                                   "3|NULL",
		"SELECT h FROM (SELECT x / 2 AS h, t.p AS q FROM t ORDER BY 1) u WHERE u.q = 1":        "3",
		"SELECT m / 2 FROM (SELECT * FROM (SELECT p, max(x) m FROM t GROUP BY p)) WHERE p = 1": "3",
		// These conditions say nothing of the partitions that the subquery must read.
		"SELECT x FROM (SELECT x, y AS p FROM t) WHERE p = 1":                   "7.0",
		"SELECT k FROM (SELECT p AS k, p - 1 AS p FROM t) WHERE p = 1":          "2",
		"SELECT count(*) FROM (SELECT p FROM t LIMIT 1) WHERE p = 2":            "0",
		"SELECT count(*) FROM (SELECT p FROM t OFFSET 1) WHERE p = 2":           "1",
		"SELECT count(*) FROM (SELECT p, y FROM t) WHERE NOT (p = 2 AND y = 2)": "2",
	} {
		l.want(query, want)
	}
}

func TestMistypedFunctionOpensNoFiles(t *testing.T) {
	l := newLake(t, Config{})
	l.write("t/p=1/f", []byte("not ORC"))
	for _, query := range []string{
		"SELECT lngth(s) FROM t", "SELECT 1 FROM t WHERE p = 2 ORDER BY lngth(s)", "SELECT lngth(s) FROM (SELECT * FROM t)",
		"SELECT 1 FROM t WHERE p IN (SELECT 1 FROM t GROUP BY 1 HAVING lngth(DISTINCT s))",
	} {
		l.wantError(query, ErrNotFound, `unknown function "lngth"`)
	}
}

func TestIndexSurvivesWidening(t *testing.T) {
	for _, c := range []struct {
		indexed, added types.Kind
		value, where   string
	}{
		{types.Integer, types.BigInt, "7", "v IN (7, 5000000000)"},
		{types.Integer, types.Double, "7", "v = 7e0"},
		{types.BigInt, types.Double, "9007199254740993", "v = 9007199254740992e0"},
		{types.Real, types.Double, "0.1", "v = CAST(REAL '0.1' AS double)"},
		{types.Date, types.Timestamp, "2024-02-29", "v = TIMESTAMP '2024-02-29 00:00:00'"},
	} {
		l := newLake(t, Config{})
		l.write("t/a", oneRowFile("id", 1, field("v", c.indexed), c.value))
		l.run("CREATE INDEX i USING bloom ON t (v)")
		l.write("t/b", oneRowFile("id", 2, field("v", c.added), nil))
		l.want("SELECT id FROM t WHERE "+c.where, "1")
		if c.added != types.Timestamp { // which no index takes
			l.run("UPDATE INDEX i")
			if r := l.want("SELECT id FROM t WHERE "+c.where, "1"); r.FilesUnindexed != 0 {
				t.Errorf("%s: %d files are not indexed", c.where, r.FilesUnindexed)
			}
		}
	}
}

func TestIndexSurvivesRemappedNames(t *testing.T) {
	l := newLake(t, Config{})
	l.write("t/b", oneRowFile("x", 1, "y", 2))
	l.write("t/old", oneRowFile("_col0", 3, "_col1", 4))
	l.run("CREATE INDEX i USING bloom ON t (x)")
	l.want("SELECT y FROM t WHERE x = 3", "4")

	// The new file comes first, so that x is now the old file's second column.
	l.write("t/a", oneRowFile("y", 5, "x", 6))
	if r := l.want("SELECT y FROM t WHERE x = 4", "3"); r.FilesUnindexed != 2 || !strings.Contains(l.warned(), "UPDATE INDEX") {
		t.Errorf("%d files are not indexed, want 2 and a note", r.FilesUnindexed)
	}
	l.run("UPDATE INDEX i")
	if r := l.want("SELECT y FROM t WHERE x = 4", "3"); r.FilesUnindexed != 0 || r.FilesOpened != 1 {
		t.Errorf("after UPDATE INDEX: %+v", r.Stats)
	}
	l.want("SELECT y FROM t WHERE x = 3")
}

func TestIndexOnAColumnThatSomeFilesLack(t *testing.T) {
	l := newLake(t, Config{})
	l.write("t/a", oneRowFile("id", 1))
	l.write("t/b", oneRowFile("id", 2, "v", 7))
	l.run("CREATE INDEX by_v USING bloom ON t (v)")
	l.write("t/c", oneRowFile("extra", 0, "v", 7, "id", 3))
	l.want("SELECT id, extra FROM t WHERE v = 7", "2|NULL", "3|0")
	l.want("SELECT id FROM t WHERE v = 8 OR v IS NULL", "1")
	l.run("UPDATE INDEX by_v")
	if r := l.want("SELECT id FROM t WHERE v = 7", "2", "3"); r.FilesOpened != 2 {
		t.Errorf("%d files were opened, want 2", r.FilesOpened)
	}
}
