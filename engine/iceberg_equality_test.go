package engine

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io/fs"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
)

// comparing turns a file's entry into that of equality deletes on some fields.
func comparing(file object, ids ...int) object {
	return with(with(file, "content", 2), "equality_ids", ids)
}

// keys writes a file in partition 1 with one column, whose field ID is 1.
func (t *icebergTable) keys(name string, of *types.Type, values ...any) object {
	file := orctest.File{Columns: []types.Field{{Name: "k", Type: of}}}
	for _, value := range values {
		file.Rows = append(file.Rows, []any{value})
	}
	return t.orcFile(name, 1, file, 1)
}

func parquetFile[T any](t *icebergTable, name string, rows ...T) object {
	var data bytes.Buffer
	must(t, parquet.Write(&data, rows))
	return with(t.anyFile(name, 1, data.Bytes(), len(rows)), "file_format", "PARQUET")
}

func withNulls(file object, id, count int) object {
	return with(file, "null_value_counts", []object{{"key": id, "value": count}})
}

// addVoidSpec adds spec 1, which is unpartitioned, and spec 2, which is like spec 0.
func (t *icebergTable) addVoidSpec() {
	by := func(id int, transform string) object {
		return object{"spec-id": id, "fields": []object{{"name": "p", "transform": transform, "source-id": 2}}}
	}
	t.metadata["partition-specs"] = []object{by(0, "identity"), by(1, "void"), by(2, "identity")}
}

func (t *icebergTable) commitGlobally(file object) {
	t.spec = 1
	t.commit(with(file, "partition", object{"p": nil}))
	t.spec = 0
}

func TestIcebergEqualityDeletesApplyToOlderFilesOfTheirPartition(t *testing.T) {
	l := newIceberg(t)
	l.addVoidSpec()
	l.commit(comparing(l.ids("older", 1, 0), 1))
	l.commit(l.ids("a", 1, span(0, 7)...), l.ids("b", 2, span(0, 7)...), comparing(l.ids("same-commit", 1, 1), 1))
	l.run("CREATE INDEX i USING bloom ON t (id)")
	l.commit(comparing(l.ids("upsert", 1, 2, 3), 1), l.ids("c", 1, 2), with(comparing(l.ids("kept-sequence", 1, 4), 1), "sequence", 2))
	l.commitGlobally(comparing(l.ids("global", 0, 5), 1))
	l.spec = 2
	l.commit(comparing(l.ids("other-spec", 1, 6), 1))
	l.want("SELECT id FROM t WHERE p = 1", "0", "1", "4", "6", "2")
	l.want("SELECT id FROM t WHERE p = 2", "0", "1", "2", "3", "4", "6")
	l.want("SELECT count(*) FROM t", "11")
	l.want("SELECT id FROM t LIMIT 3", "0", "1", "4")
	l.want("SELECT p FROM t WHERE id = 3", "2")
	l.want("SELECT count(*) FROM t JOIN (VALUES 3, 5) v (id) USING (id)", "1")
	l.wantError("SHOW SPLITS FOR SELECT * FROM t", ErrUnsupported, "deleted rows")
	if r := newLake(t, l.config).run("UPDATE INDEX i"); r.FilesOpened != 1 {
		t.Errorf("the update opened %d files, but only one is new", r.FilesOpened)
	}
	for value, isThere := range map[string]bool{"5": false, "6": true} {
		if found := l.run("FIND " + value).String(); strings.Contains(found, "|id|i|2|") != isThere {
			t.Errorf("FIND %s: %s", value, found)
		}
	}
}

func TestIcebergEqualityOfEachType(t *testing.T) {
	of, negativeZero, otherNaN := types.Of, math.Copysign(0, -1), math.Float64frombits(0xfff8000000000123)
	for _, test := range []struct {
		table         string
		data, deletes *types.Type
		rows, deleted []any
		want          []string
	}{
		{"long", of(types.Integer), of(types.BigInt), []any{0, nil, -1, 7}, []any{nil, -1, 1<<32 + 7}, []string{"0", "7"}},
		{"long", of(types.BigInt), of(types.Integer), []any{0, nil, 0x6e756c6c}, []any{0, 0x6e756c6c}, []string{"NULL"}},
		{"boolean", of(types.Boolean), of(types.Boolean), []any{true, false, nil}, []any{false}, []string{"true", "NULL"}},
		{"double", of(types.Real), of(types.Double), []any{0.0, negativeZero, math.NaN(), 1.5}, []any{negativeZero, otherNaN, 1.5}, []string{"0.0"}},
		{"decimal(30,2)", types.DecimalOf(5, 2), types.DecimalOf(30, 2), []any{"1.50", "-1.50"}, []any{"-1.50"}, []string{"1.50"}},
		{"string", of(types.Varchar), of(types.Varchar), []any{"", nil, "a", "ab", "a "}, []any{nil, "a"}, []string{"", "ab", "a "}},
		{"timestamp", of(types.Date), of(types.Timestamp), []any{"2024-01-01", "2024-01-02"}, []any{"2024-01-01 00:00:00", "2024-01-02 00:00:01"}, []string{"2024-01-02 00:00:00"}},
		{"timestamp_ns", of(types.Timestamp), of(types.Date), []any{"2024-01-01 00:00:00", "2024-01-01 00:00:00.000000001"}, []any{"2024-01-01"}, []string{"2024-01-01 00:00:00.000000001"}},
	} {
		t.Run(test.table, func(t *testing.T) {
			l := newIceberg(t)
			l.setColumns(icebergField(1, "k", test.table), icebergField(2, "p", "int"))
			l.commit(l.keys("a", test.data, test.rows...))
			l.commit(comparing(l.keys("d", test.deletes, test.deleted...), 1))
			l.want("SELECT k FROM t", test.want...)
		})
	}
}

func TestIcebergEqualityOnSeveralFieldsThatAreDropped(t *testing.T) {
	type inner struct {
		A *string `parquet:"a,id(4)"`
		B int32   `parquet:"b,id(5)"`
	}
	type row struct {
		ID int64  `parquet:"id,id(1)"`
		S  *inner `parquet:"s,id(3)"`
		N  int64  `parquet:"n,id(6)"`
	}
	x, y := "x", "y"
	l := newIceberg(t)
	id, p, b := icebergField(1, "id", "long"), icebergField(2, "p", "int"), icebergField(5, "b", "int")
	l.setColumns(id, p, icebergField(3, "s", icebergStruct(icebergField(4, "a", "string"), b)), icebergField(6, "n", "long"))
	l.commit(parquetFile(l, "a", row{1, &inner{A: &x}, 7}, row{2, &inner{A: &y}, 7}, row{3, &inner{A: &x}, 8}, row{4, nil, 8}, row{5, &inner{}, 8}, row{6, nil, 7}))
	l.commit(comparing(parquetFile(l, "d", row{99, &inner{A: &x}, 7}, row{2, nil, 8}), 6, 4))
	l.want("SELECT id, s.a FROM t", "2|y", "3|x", "6|NULL")
	for _, columns := range [][]object{{id, p, icebergField(3, "s", icebergStruct(b))}, {id, p, icebergField(7, "n", "long")}} {
		l.setColumns(columns...)
		l.publish()
		l.want("SELECT id FROM t", "2", "3", "6")
	}
}

func TestIcebergEqualityOnColumnsThatADataFileLacks(t *testing.T) {
	for _, test := range []struct {
		id           int
		other, value any
	}{{2, 2, 1}, {3, nil, 42}, {4, 0, nil}} {
		l := newIceberg(t)
		l.setColumns(icebergField(1, "id", "long"), icebergField(2, "p", "int"), with(icebergField(3, "d", "int"), "initial-default", 42), icebergField(4, "n", "int"))
		l.commit(l.ids("a", 1, 1, 2, 3))
		file := orctest.File{Columns: []types.Field{field("id", types.BigInt), field("k", types.Integer)}, Rows: [][]any{{1, test.other}, {2, test.value}}}
		l.commit(comparing(l.orcFile("d", 1, file, 1, test.id), 1, test.id))
		l.want("SELECT id FROM t", "1", "3")
		l.commit(comparing(l.orcFile("e", 1, file, 1, test.id), test.id))
		l.want("SELECT count(*) FROM t", "0")
	}
}

func TestIcebergReadsOnlyTheEqualityDeletesThatCanTouchAFile(t *testing.T) {
	for _, commits := range []int{2, 20} {
		l := newIceberg(t)
		l.commit(withNulls(l.ids("a", 1, 1, 2, 3), 1, 0), withNulls(l.ids("b", 1, span(100, 30)...), 1, 0))
		for i := range commits {
			l.commit(comparing(l.ids(fmt.Sprint("d", i), 1, 100+i), 1))
		}
		l.commit(comparing(l.ids("edge", 1, 3, 4), 1))
		l.want("SELECT count(*) FROM t", fmt.Sprint(32-commits))
		must(t, os.Remove(l.pathOf("data/d1")))
		l.want("SELECT id FROM t WHERE id < 50", "1", "2")
		l.wantError("SELECT count(*) FROM t", fs.ErrNotExist, "data/d1")
	}
}

func TestIcebergBoundsHideNoDeleteOfNull(t *testing.T) {
	l := newIceberg(t)
	only := func(file object, n uint64) object {
		bound := binary.LittleEndian.AppendUint64(nil, n)
		return withNulls(withBounds(file, 1, bound, bound), 1, 1)
	}
	l.commit(only(l.keys("a", types.Of(types.BigInt), 1, nil), 1))
	l.commit(comparing(only(l.keys("d", types.Of(types.BigInt), 9, nil), 9), 1))
	l.want("SELECT id FROM t", "1")
}

func TestIcebergEqualityDeletesThatCannotBeApplied(t *testing.T) {
	for _, test := range []struct {
		ids   []int
		kind  error
		words string
	}{
		{nil, ErrCorrupt, "which columns"},
		{[]int{9}, ErrCorrupt, "field 9"},
		{[]int{1, 3}, ErrCorrupt, `lacks the column "d"`},
		{[]int{4}, ErrUnsupported, "type time"},
		{[]int{5}, ErrCorrupt, "struct"},
	} {
		l := newIceberg(t)
		l.setColumns(icebergField(1, "id", "long"), icebergField(2, "p", "int"), with(icebergField(3, "d", "int"), "initial-default", 1),
			icebergField(4, "at", "time"), icebergField(5, "s", icebergStruct(icebergField(6, "a", "int"))))
		l.commit(l.ids("a", 1, 1, 2))
		l.commit(comparing(l.ids("odd", 1, 1), test.ids...))
		l.wantError("SELECT count(*) FROM t", test.kind, test.words, "data/odd")
	}
	l := newIceberg(t)
	l.commit(l.ids("a", 1, 1, 2))
	l.commit(comparing(l.ids("cut", 1, 1), 1))
	must(t, os.Truncate(l.pathOf("data/cut"), 40))
	l.wantError("SELECT count(*) FROM t", ErrCorrupt, "data/cut")
}

func TestIcebergManyEqualityDeletes(t *testing.T) {
	const rows = 40_000
	l := newIceberg(t)
	l.setColumns(icebergField(1, "id", "long"), icebergField(2, "p", "int"), icebergField(3, "name", "string"))
	type row struct {
		ID   int64  `parquet:"id,id(1)"`
		Name string `parquet:"name,id(3)"`
	}
	var all []row
	var byRemainder [3][]row
	for i := range int64(rows) {
		all = append(all, row{i, fmt.Sprintf("%050d", i)})
		byRemainder[i%3] = append(byRemainder[i%3], all[i])
	}
	// Without a row index, the stripe is one row group, which is too long to be asked about at once.
	file := orctest.File{Columns: []types.Field{field("id", types.BigInt), field("name", types.Varchar)}, NoRowIndex: true}
	for _, r := range all {
		file.Rows = append(file.Rows, []any{r.ID, r.Name})
	}
	l.metadata["properties"] = object{"schema.name-mapping.default": `[{"field-id": 1, "names": ["id"]}, {"field-id": 3, "names": ["name"]}]`}
	l.commit(parquetFile(l, "a", all...), l.anyFile("b", 1, file.Bytes(), rows))
	l.commit(comparing(parquetFile(l, "by-id", byRemainder[0]...), 1), comparing(parquetFile(l, "by-name", byRemainder[1]...), 3))
	l.want("SELECT count(*), min(id % 3), max(CAST(name AS bigint) - id), max(id) FROM t", "26666|2|0|39998")
	l.want("SELECT id FROM t WHERE id BETWEEN 32766 AND 32769", "32768", "32768")

	small := l.config
	small.MemoryLimit = 1 << 20
	newLake(t, small).want("SELECT count(*) FROM t FOR VERSION AS OF 1 WHERE name > ''", "80000")
	newLake(t, small).wantError("SELECT count(*) FROM t", ErrLimit, "memory")
}

func TestIcebergKeysTooWideForOneBatch(t *testing.T) {
	const width = 64 << 10
	type row struct {
		Key string `parquet:"k,plain,zstd,id(1)"`
	}
	rows := make([]row, 3*(tuning.From(t.Context()).BatchBytes/width/2))
	for i := range rows {
		rows[i].Key = fmt.Sprint(i%3, strings.Repeat("x", width))
	}
	l := newIceberg(t)
	l.setColumns(icebergField(1, "k", "string"), icebergField(2, "p", "int"))
	l.commit(parquetFile(l, "a", rows...))
	l.commit(comparing(parquetFile(l, "d", rows[:2]...), 1))
	l.want("SELECT substr(k, 1, 1), count(*) FROM t GROUP BY 1", fmt.Sprint("2|", len(rows)/3))
}
