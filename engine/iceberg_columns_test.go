package engine

import (
	"bytes"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
)

func TestIcebergColumnsGoByID(t *testing.T) {
	type pair struct {
		A int32  `parquet:"a,id(4)"`
		B string `parquet:"b,id(5)"`
	}
	type row struct {
		ID int32 `parquet:"id,id(1)"`
		S  *pair `parquet:"s,id(3)"`
	}
	var data bytes.Buffer
	must(t, parquet.Write(&data, []row{{3, &pair{30, "z"}}, {4, nil}}))
	stored := &types.Type{Kind: types.Struct, Fields: []types.Field{field("a", types.Integer), field("b", types.Varchar)}}
	file := orctest.File{
		Columns: []types.Field{field("id", types.Integer), {Name: "s", Type: stored}, {Name: "l", Type: types.ListOf(stored)}},
		Rows:    [][]any{{1, []any{10, "x"}, []any{[]any{11, "y"}, nil}}, {2, nil, nil}},
	}
	l := newIceberg(t)
	l.commit(l.orcFile("a", 1, file, 1, 3, 4, 5, 6, 7, 8, 9), with(l.anyFile("b", 2, data.Bytes(), 2), "file_format", "PARQUET"))
	// In s the names are swapped. In l, a is dropped and added again. The new id is another column.
	l.setColumns(
		icebergField(1, "n", "long"), icebergField(10, "id", "long"),
		icebergField(3, "s", icebergStruct(icebergField(5, "a", "string"), icebergField(4, "b", "long"), icebergField(11, "c", "date"))),
		icebergField(6, "l", object{"type": "list", "element-id": 7, "element": icebergStruct(icebergField(12, "a", "int"), icebergField(9, "b", "string"))}),
	)
	l.publish()
	l.want("SELECT n, id, s.a, s.b, s.c FROM t", "1|NULL|x|10|NULL", "2|NULL|NULL|NULL|NULL", "3|NULL|z|30|NULL", "4|NULL|NULL|NULL|NULL")
	l.want("SELECT ARRAY[s][1].a, ARRAY[s][1].b, s IS NULL FROM t", "x|10|false", "NULL|NULL|true", "z|30|false", "NULL|NULL|true")
	l.want("SELECT l[1].a, l[1].b, l[2] IS NULL FROM t WHERE n = 1", "NULL|y|true")
	l.want("SELECT n FROM t WHERE s.b = 30", "3")
	l.want("SELECT id, p FROM t FOR VERSION AS OF 1 WHERE id > 1", "2|1", "3|2", "4|2")
}

func TestIcebergTypesThatFilesStoreOtherwise(t *testing.T) {
	l := newIceberg(t)
	l.setColumns(icebergField(2, "p", "int"), icebergField(3, "u", "uuid"), icebergField(4, "at", "time"), icebergField(5, "d", "date"))
	file := orctest.File{
		Columns: []types.Field{field("u", types.Binary), field("at", types.BigInt), field("d", types.Varchar)},
		Rows:    [][]any{{types.Value{Text: "0123456789abcdef"}, 5, "x"}, {nil, 6, "y"}}, Statistics: true,
	}
	l.commit(l.orcFile("a", 1, file, 3, 4, 5))
	const id = "30313233-3435-3637-3839-616263646566"
	l.want("SELECT u FROM t", id, "NULL")
	l.want("SELECT p FROM t WHERE u = '"+id+"'", "1")
	l.run("CREATE INDEX i USING bloom ON t (u)")
	l.want("SELECT p FROM t WHERE u = '"+id+"'", "1")
	l.wantError(`SELECT "at" FROM t`, ErrUnsupported, "Iceberg type time")
	l.wantError(`SELECT p FROM t WHERE "at" > 5`, ErrUnsupported, "Iceberg type time")
	l.wantError("SELECT d FROM t", ErrUnsupported, "date", "varchar")
}

func TestIcebergImportedFiles(t *testing.T) {
	l := newIceberg(t)
	l.setColumns(icebergField(1, "n", "long"), icebergField(2, "p", "int"))
	l.commit(l.anyFile("a", 7, idFile(1), 1), l.anyFile("b", 8, idFile(2), 1))
	l.wantError("SELECT n FROM t", ErrUnsupported, "name mapping")
	l.metadata["properties"] = object{"schema.name-mapping.default": `[{"field-id": 1, "names": ["id", "n"]}]`}
	l.publish()
	l.want("SELECT * FROM t", "1|7", "2|8")
	l.want("SELECT n FROM t WHERE p + n = 10", "2")
}

func TestIcebergPrunesByPeriods(t *testing.T) {
	for transform, partition := range map[string]int{"year": 54, "month": 54*12 + 1, "day": 19782, "hour": 19782*24 + 23} {
		l := newIceberg(t)
		l.setColumns(icebergField(1, "ts", "timestamp"))
		l.partitionBy(transform, 1)
		at := func(ts string) orctest.File {
			return orctest.File{Columns: []types.Field{field("ts", types.Timestamp)}, Rows: [][]any{{ts}}}
		}
		const last = "2024-02-29 23:59:59.999999"
		l.commit(l.orcFile("a", partition, at(last), 1), l.orcFile("early", 0, at("1969-12-31 23:59:58"), 1))
		if r := l.want("SELECT ts FROM t WHERE ts < TIMESTAMP '1970-01-01 00:00:00'", "1969-12-31 23:59:58"); r.FilesOpened != 1 {
			t.Errorf("by %s, %d files were opened", transform, r.FilesOpened)
		}
		l.want("SELECT ts FROM t WHERE ts = TIMESTAMP '"+last+"'", last)
	}
}

func TestIcebergIndexFollowsItsField(t *testing.T) {
	l := newIceberg(t)
	l.put("metadata/version-hint.text", []byte("1"))
	l.commit(l.ids("a", 1, 0, 5, 100), l.ids("b", 1, 0, 6, 100))
	l.run("CREATE INDEX i USING bloom ON t (id)")
	l.setColumns(icebergField(1, "n", "long"), icebergField(3, "id", "long"))
	l.publish()
	wantOpened := func(statement string, files int64, rows ...string) {
		t.Helper()
		if r := newLake(t, l.config).want(statement, rows...); r.FilesOpened != files {
			t.Errorf("%s opened %d files, want %d", statement, r.FilesOpened, files)
		}
	}
	wantOpened("SELECT n FROM t WHERE n = 5", 1, "5")
	l.want("SELECT n FROM t WHERE id = 5")
	if found := l.run("FIND 5").String(); !strings.Contains(found, "|n|i|1|") {
		t.Errorf("FIND gave %s", found)
	}
	l.commit(l.ids("c", 1, 0, 7, 100))
	wantOpened("UPDATE INDEX i", 1)
	wantOpened("SELECT n FROM t WHERE n = 7", 1, "7")

	l.setColumns(icebergField(4, "n", "long"))
	l.commit(l.orcFile("d", 1, orctest.File{Columns: []types.Field{field("n", types.BigInt)}, Rows: [][]any{{5}}}, 4))
	l.want("SELECT n FROM t WHERE n = 5", "5")
	l.run("UPDATE INDEX i")
	if warning := l.warned(); !strings.Contains(warning, "has been dropped") {
		t.Errorf("the warning is %q", warning)
	}
	if plan := l.run("EXPLAIN SELECT n FROM t WHERE n = 5").String(); strings.Contains(plan, "used for") {
		t.Errorf("the new column has an index:\n%s", plan)
	}
}
