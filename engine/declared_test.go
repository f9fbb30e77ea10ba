package engine

import (
	"encoding/base64"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
)

// fileOf is a file with statistics, and a stripe for each row.
func fileOf(columns []types.Field, rows ...[]any) []byte {
	return orctest.File{Columns: columns, Rows: rows, StripeRows: 1, Statistics: true}.Bytes()
}

// declare makes d a table of the folder t, whatever it was before.
func (l *lake) declare(columns string, keys ...string) {
	l.Helper()
	list := ""
	if keys != nil {
		list = "'" + strings.Join(keys, "', '") + "'"
	}
	l.run("DROP TABLE IF EXISTS d")
	l.run("CREATE TABLE d (" + columns + ") WITH (external_location = 't', partitioned_by = ARRAY[" + list + "])")
	l.warned()
}

func TestDeclaredNames(t *testing.T) {
	l := newLake(t, Config{})
	l.write("s.db/a/0", idFile(1))
	l.write("s.db/b/0", idFile(2))
	l.run("CREATE TABLE S.A (id varchar) WITH (external_location = 's.db/b/', format = 'orc')")
	l.run("CREATE TABLE hive.own.c (id bigint) WITH (external_location = ?)", "file://"+l.warehouse()+"/s.db/a")
	l.want("SELECT id || '!' FROM a", "2!")
	l.want("SELECT c.id, hive.s.a.id FROM c, s.a", "1|2")
	l.want("SHOW SCHEMAS", "default", "own", "s")
	l.want("SHOW TABLES", "own.c", "s.a", "s.b")
	l.want("SHOW TABLES FROM own", "c")
	l.want("SELECT table_schema, table_name, data_type FROM information_schema.columns WHERE column_name = 'id'", "own|c|bigint", "s|a|varchar", "s|b|bigint")
	l.wantError("SELECT * FROM own.x", ErrNotFound, `unknown table "x" in own`)

	l.wantError("CREATE TABLE s.a (x int) WITH (external_location = 's.db/a')", ErrExists, "hive.s.a")
	l.run("CREATE TABLE IF NOT EXISTS s.a (x int) WITH (external_location = 'nowhere')")
	l.want("DESCRIBE s.a", "id|varchar|")
	l.run("CREATE TABLE own.b (id bigint) WITH (external_location = 's.db/a')")
	l.wantError("SELECT * FROM b", ErrInvalid, "hive.own.b or hive.s.b")

	other := newLake(t, Config{Warehouse: l.config.Warehouse, IndexDir: l.config.IndexDir, Schema: "own", NoIndex: true})
	other.want("SELECT id FROM b", "1")
	l.run("DROP TABLE own.b")
	other.wantError("SELECT id FROM b", ErrNotFound, `"b"`)

	l.run("DROP TABLE a")
	l.want("SELECT id FROM a", "1")
	l.wantError("DROP TABLE a", ErrInvalid, "hive.s.a is not declared")
	l.wantError("DROP TABLE x", ErrNotFound, `"x"`)
	l.run("DROP TABLE IF EXISTS a")
	l.want("SELECT id FROM a", "1")
	if warned := l.warned(); warned != "" {
		t.Error(warned)
	}
}

func TestDeclarationsThatAreRefused(t *testing.T) {
	l := newLake(t, Config{})
	l.write("t/0", idFile(1))
	l.write("delta/_delta_log/0.json", []byte("{}"))
	const at = " WITH (external_location = 't'"
	for rest, word := range map[string]string{
		"d AS SELECT 1":                                            "CREATE TABLE AS",
		"d" + at + ") AS SELECT 1":                                 "CREATE TABLE AS",
		"d" + at + ")":                                             "list of columns",
		"d (LIKE t)":                                               "LIKE is not supported",
		"d (a int) STORED AS ORC":                                  "STORED is not supported",
		"d (a int NOT NULL)":                                       "NOT NULL",
		"d (a int, A int)" + at + ")":                              `"A" is declared twice`,
		"d (a row(x int, x int))":                                  `"x" is declared twice`,
		"d (a json)":                                               `"json"`,
		"d (a map(int))":                                           "two types",
		"d (a " + strings.Repeat("array<", 5000):                   "nested more than",
		"d (a int)" + at + ", format = 'AVRO')":                    "'AVRO'",
		"d (a int)" + at + ", bucket_count = 3)":                   `unknown property "bucket_count"`,
		"d (a int)" + at + ", external_location = 't')":            "given twice",
		"d (a int)" + at + ", partitioned_by = ARRAY['p'])":        `"p" is not among the columns`,
		"d (p int, a int)" + at + ", partitioned_by = ARRAY['p'])": "last columns",
		"d (p int)" + at + ", partitioned_by = ARRAY['p', 'p'])":   "each once",
		"d (p array(int))" + at + ", partitioned_by = ARRAY['p'])": "array(integer)",
		"d (a int) WITH (external_location = '')":                  "empty",
		"d (a int) WITH (external_location = 'typo')":              "typo",
		"d (a int) WITH (external_location = 'delta')":             "Delta",
		"information_schema.d (a int)" + at + ")":                  "information_schema",
		"other.s.d (a int)" + at + ")":                             "unknown catalog",
	} {
		if _, err := l.try("CREATE TABLE " + rest); err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("%.80s: got %.200v, want %q", rest, err, word)
		}
	}
	if _, err := os.Stat(l.config.IndexDir); err == nil {
		t.Error("a refused statement made the index folder")
	}
	outside := fmt.Sprintf("CREATE TABLE d (id bigint) WITH (external_location = '%s/t')", l.warehouse())
	confined := newLake(t, Config{IndexDir: l.config.IndexDir, WarehouseOnly: true})
	confined.wantError(outside, ErrInvalid, "inside the warehouse")
	l.run(outside)
	confined.wantError("SELECT * FROM d", ErrInvalid, "inside the warehouse")
}

func TestDeclaredPartitionKeys(t *testing.T) {
	l := newLake(t, Config{})
	for i, folder := range []string{"m=06/c=a%20", "m=06/c=b", "m=10/x=1/c=b", "m=__HIVE_DEFAULT_PARTITION__/c=b"} {
		l.write("t/"+folder+"/0", idFile(i))
	}
	l.declare("id int, c char(2), m tinyint, absent date", "c", "m", "absent")
	l.want("SELECT id, m, absent FROM d WHERE c = 'b'", "1|6|NULL", "2|10|NULL", "3|NULL|NULL")
	if r := l.want("SELECT id FROM d WHERE m = 6 AND c = 'a'", "0"); r.Files != 1 {
		t.Errorf("%d files are left", r.Files)
	}
	l.want("SELECT id FROM d WHERE m = 7")
	l.run("CREATE INDEX i USING bloom ON d (id) WHERE c = 'b' AND m > 5")
	l.wantStatus("i", "2 0 0 OK")

	l.declare("id int, m date", "m")
	l.wantError("SELECT id FROM d", ErrValue, "t/m=06", "date")
	l.want("DESCRIBE d", "id|integer|", "m|date|partition key")
	l.declare("id int, m varchar(1)", "m")
	l.wantError("SELECT id FROM d", ErrValue, "t/m=06", "varchar(1)")
	l.declare("id int, m int")
	l.want("SELECT count(id) FROM d", "4")
	l.wantError("SELECT m FROM d", ErrInvalid, "partitioned_by")

	l.write("t/skewed/0", fileOf([]types.Field{field("id", types.BigInt), field("m", types.BigInt)}, []any{4, 10}, []any{5, 9}))
	l.declare("id int, m varchar", "m")
	l.want("SELECT id FROM d WHERE m = '10'", "2", "4")
}

func TestDeclaredConversions(t *testing.T) {
	point := &types.Type{Kind: types.Struct, Fields: []types.Field{field("x", types.Integer), field("y", types.Integer)}}
	l := newLake(t, Config{})
	l.write("t/data", fileOf(
		[]types.Field{field("n", types.BigInt), field("f", types.Double), field("s", types.Varchar), {Name: "p", Type: types.ListOf(point)}},
		[]any{9, 1.5, "é ", []any{[]any{1, 300}}}, []any{16777217, 1e7, "abc", nil}, []any{nil, nil, nil, []any{nil}},
	))
	for _, c := range []struct{ column, query, want string }{
		{"n string", "n FROM d WHERE n > '2'", "9"},
		{"n decimal(10,2)", "n FROM d WHERE n < 10", "9.00"},
		{"n real", "count(*) FROM d WHERE n = DOUBLE '16777216'", "1"},
		{"n tinyint, s string", "n FROM d WHERE s <> 'abc'", "9"},
		{"f varchar", "f FROM d", "1.5\n1.0E7\nNULL"},
		{"s char(3)", "count(*) FROM d WHERE s = 'é'", "1"},
		{"s varchar(2)", "s FROM d WHERE s > 'b'", "é "},
		{"s binary", "length(s) FROM d", "3\n3\nNULL"},
		{"p array<struct<y:string,z:int>>", "p[1].y || '!', p[1].z FROM d", "300!|NULL\nNULL|NULL\nNULL|NULL"},
	} {
		l.declare(c.column)
		l.want("SELECT "+c.query, strings.Split(c.want, "\n")...)
	}
	for column, word := range map[string]string{
		"n smallint": "'16777217' does not fit", "n decimal(8,1)": "'16777217' does not fit", "n char(3)": "'16777217' does not fit",
		"s varchar(2)": "'abc' does not fit", "p array(row(y tinyint))": "'300' does not fit",
		"s bigint": "is varchar in", "f real": "is double in", "p array(int)": "is array(row(",
	} {
		l.declare(column + ", other int")
		l.want("SELECT count(*), count(other) FROM d", "3|0")
		if _, err := l.try("SELECT * FROM d"); err == nil || !strings.Contains(err.Error(), word) || !strings.Contains(err.Error(), "t/data") {
			t.Errorf("%s: %v", column, err)
		}
	}
	l.declare("n varchar")
	l.wantError("EXPLAIN (FORMAT JSON) SELECT * FROM d", ErrUnsupported, "declared as varchar but stored as bigint")
}

func TestShowCreateTableGivesTheSameTable(t *testing.T) {
	odd := &types.Type{Kind: types.Struct, Fields: []types.Field{field(`a "b"`, types.Date), {Name: "Select", Type: types.ListOf(types.DecimalOf(5, 2))}}}
	l := newLake(t, Config{})
	l.write("it's.db/My table/my key=1/0", fileOf([]types.Field{field("like", types.BigInt), {Name: "1\n;", Type: odd}}, []any{7, nil}))
	l.write("it's.db/positional/0", fileOf([]types.Field{field("_col0", types.BigInt), field("_col1", types.Varchar)}, []any{7, "x"}))
	for _, name := range []string{`"it's"."My table"`, "positional"} {
		statement := l.run("SHOW CREATE TABLE " + name).String()
		columns, rows := l.run("DESCRIBE "+name), l.run("SELECT * FROM "+name)
		l.run(statement)
		l.want("DESCRIBE "+name, columns.rows...)
		l.want("SELECT * FROM "+name, rows.rows...)
		if again := l.run("SHOW CREATE TABLE " + name).String(); !strings.EqualFold(again, statement) {
			t.Errorf("%s became %s", statement, again)
		}
		l.run("DROP TABLE " + name)
	}

	l.write("t/0", idFile(1))
	l.write("t/1", fileOf([]types.Field{field("id", types.Varchar)}, []any{"x"}))
	statement := "CREATE TABLE t (id varchar) WITH (external_location = 't')"
	if l.want("SHOW CREATE TABLE 't'", statement); !strings.Contains(l.warned(), "only a guess") {
		t.Error("no warning")
	}
	l.run(statement)
	l.want("SELECT id FROM t", "1", "x")

	l.write("twice/0", fileOf([]types.Field{field("a", types.BigInt), field("A", types.BigInt)}, []any{1, 2}))
	l.wantError("SHOW CREATE TABLE twice", ErrUnsupported, "twice")
	l.wantError("SHOW CREATE TABLE information_schema.tables", ErrUnsupported, "cannot be declared")
}

// Each declaration is queried with the indexes that were built under each other one.
func TestNoDeclarationMisleadsAnIndex(t *testing.T) {
	l := newLake(t, Config{})
	columns := []types.Field{field("_col0", types.BigInt), field("_col1", types.BigInt), field("_col2", types.Varchar)}
	l.write("t/p=5/0", fileOf(columns, []any{9, 10, "9 "}, []any{10, 9, "10"}, []any{16777217, 1, "9"}))
	plain := newLake(t, Config{Warehouse: l.config.Warehouse, IndexDir: l.config.IndexDir, NoIndex: true})
	declarations := []struct {
		columns string
		keys    []string
		rows    string // with k = '9'
	}{
		{"k bigint, x bigint, p int", []string{"p"}, "1"}, {"x bigint, k bigint, p int", []string{"p"}, "1"},
		{"k varchar, x bigint, s varchar, p int", []string{"p"}, "1"}, {"k varchar, x bigint, s varchar, q int, p int", []string{"q", "p"}, "1"},
		{"k real, x bigint, p int", []string{"p"}, "1"}, {"k decimal(25,2), x bigint, p int", []string{"p"}, "1"},
		{"x bigint, y bigint, k varchar, p int", []string{"p"}, "1"}, {"x bigint, y bigint, k char(2), p int", []string{"p"}, "2"},
		{"x bigint, y bigint, z varchar, k varchar, p int", []string{"p"}, "0"},
	}
	for _, built := range declarations {
		l.declare(built.columns, built.keys...)
		l.run("CREATE INDEX plain USING bloom ON d (k)")
		l.run("CREATE INDEX computed USING bloom ON d (CAST(k AS varchar) || CAST(p AS varchar))")
		if r := l.want("SELECT count(*) FROM d WHERE k IN ('9', '77')", built.rows); fmt.Sprint(r.StripesRead) != built.rows || l.warned() != "" {
			t.Errorf("%s: %+v", built.columns, r.Stats)
		}
		for _, asked := range declarations {
			l.declare(asked.columns, asked.keys...)
			l.want("SELECT count(*) FROM d WHERE k = '9'", asked.rows)
			for _, condition := range []string{"k = '16777216'", "k IN (SELECT k FROM d WHERE x = 10)", "CAST(k AS varchar) || CAST(p AS varchar) = '95'"} {
				l.want("SELECT * FROM d WHERE "+condition, plain.run("SELECT * FROM d WHERE "+condition).rows...)
			}
		}
		l.run("DROP INDEX plain")
		l.run("DROP INDEX computed")
	}
}

func TestKeyThatWasNullBecomesAPartitionKey(t *testing.T) {
	l := newLake(t, Config{})
	l.write("t/a/0", idFile(1))
	l.write("t/p=5/0", idFile(2))
	l.declare("id bigint, p bigint")
	l.run("CREATE INDEX i USING bloom ON d (id + p)")
	l.declare("id bigint, p bigint", "p")
	l.want("SELECT id FROM d WHERE id + p = 7", "2")
}

func TestIndexesOfDeclaredTables(t *testing.T) {
	l := newLake(t, Config{})
	l.write("t/p=1/0", fileOf([]types.Field{field("_col0", types.BigInt)}, []any{7}, []any{300}))
	l.run("CREATE INDEX inferred USING bloom ON t (_col0)")
	l.declare("zip varchar, p int", "p")
	const create = "CREATE INDEX i USING bloom ON d (zip)"
	shard := strings.SplitN(l.run("SHOW SHARDS 1 FOR " + create).rows[0], "|", 3)[2]
	untypedKeys := `"keys":"` + base64.StdEncoding.EncodeToString([]byte(`[{"Name":"p"}]`)) + `"`
	l.wantError("BUILD SHARD '"+regexp.MustCompile(`"keys":"[^"]*"`).ReplaceAllString(shard, untypedKeys)+"'", ErrValue, "not a shard")
	l.run("BUILD SHARD ?", shard)
	if r := l.run(create); r.StripesRead != 0 {
		t.Errorf("the shard was not taken up: %+v", r.Stats)
	}
	l.want("FIND '7'", "hive.default.d|zip|NULL|1|1|SELECT * FROM default.d WHERE has_token(zip, '7')|7",
		"hive.default.t|_col0|inferred|1|1|SELECT * FROM default.t WHERE has_token(_col0, '7')|7")

	l.declare("zip tinyint, p int", "p")
	l.wantStatus("i", "0 1 0 Out-of-sync")
	l.run("UPDATE INDEX i")
	l.wantStatus("i", "1 0 0 OK")
	l.wantError("SELECT * FROM d WHERE zip + 0 = 7", ErrValue, "'300' does not fit")
	l.want("SELECT zip FROM d WHERE zip = 7", "7")
	if l.run("DROP TABLE d"); !strings.Contains(l.warned(), "DROP INDEX i") {
		t.Error("no note of the index that stays")
	}
}

func TestShardsCarryDeclaredKeys(t *testing.T) {
	l := newLake(t, Config{})
	l.write("t/p=ab/0", idFile(1))
	l.declare("id bigint, p varbinary", "p")
	const create = "CREATE INDEX i USING bloom ON d (id + length(p))"
	l.run("BUILD SHARD ?", strings.SplitN(l.run("SHOW SHARDS 1 FOR " + create).rows[0], "|", 3)[2])
	l.run(create)
	l.want("SELECT id FROM d WHERE id + length(p) = 3", "1")
}

func TestDeclarationOverAStoredIndex(t *testing.T) {
	eachStored(t, ".", func(l *lake) {
		l.declare("id double, p int", "p")
		if r := l.want("SELECT id FROM d WHERE id = 7", "7.0"); r.StripesRead != 1 {
			l.Errorf("a widened column did not use its folder's index: %+v", r.Stats)
		}
		l.declare("id varchar, name char(5), p int", "p")
		l.want("SELECT id FROM d WHERE id = '7' AND name = 'é7 '", "7")
	})
}
