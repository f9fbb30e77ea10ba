package parquetout

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/minisql/minisql/engine"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/data/columnar"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func query(t *testing.T, statement string, args ...any) columnar.Result {
	db, err := engine.Open(engine.Config{Warehouse: "../../../testdata/warehouse"})
	must(t, err)
	rows, err := db.Query(t.Context(), statement, args...)
	must(t, err)
	t.Cleanup(func() { _, _ = rows.Close(), db.Close() })
	return columnar.Of(rows)
}

// vectors is a result of one column, with a batch for each vector.
type vectors []*vector.Vector

func (vectors) Reserve(what string) *memory.Reservation {
	return memory.NewPool(0).NewAccount().Reserve(what)
}

func (r vectors) Fields() []types.Field { return []types.Field{{Name: "c", Type: r[0].Type}} }

func (r vectors) Each(use func(*vector.Batch) error) error {
	for _, v := range r {
		if err := use(&vector.Batch{Len: v.Len, Columns: []*vector.Vector{v}}); err != nil {
			return err
		}
	}
	return nil
}

func export(t *testing.T, result columnar.Result) *parquet.File {
	t.Helper()
	var out bytes.Buffer
	must(t, Write(&out, result))
	file, err := parquet.OpenFile(bytes.NewReader(out.Bytes()), int64(out.Len()))
	must(t, err)
	return file
}

// describe gives a line for each leaf: its path, its type, and its values with their repetition and definition levels.
func describe(t *testing.T, file *parquet.File) (text string) {
	rows := make([]parquet.Row, file.NumRows())
	if n, err := parquet.NewReader(file).ReadRows(rows); n < len(rows) {
		t.Fatal(err)
	}
	for i, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		text += fmt.Sprintf("\n%s %s", strings.Join(path, "/"), leaf.Node.Type())
		for _, value := range slices.Concat(rows...) {
			if value.Column() == i {
				text += fmt.Sprintf(" %q:%d:%d", value.String(), value.RepetitionLevel(), value.DefinitionLevel())
			}
		}
	}
	return text
}

func TestTypesAndLevels(t *testing.T) {
	for statement, want := range map[string]string{
		`SELECT true AS z, CAST(-1 AS tinyint) AS z, REAL '1.5' AS "a.b", -1.50 AS d, CAST(-2 AS decimal(20,0)) AS w,
			DATE '1969-12-31' AS day, TIMESTAMP '1969-12-31 23:59:59.5' AS us, TIMESTAMP '1970-01-01 00:00:00.000000001' AS ns,
			X'41' AS bytes, '' AS text, INTERVAL '-14' MONTH AS span, NULL AS nothing`: `
z BOOLEAN "true":0:1
z_2 INT(8,true) "-1":0:1
a.b FLOAT "1.5":0:1
d DECIMAL(3,2) "-150":0:1
w DECIMAL(20,0) "` + strings.Repeat(`\xff`, 15) + `\xfe":0:1
day DATE "-1":0:1
us TIMESTAMP(isAdjustedToUTC=false,unit=MICROS) "-500000":0:1
ns TIMESTAMP(isAdjustedToUTC=false,unit=NANOS) "1":0:1
bytes BYTE_ARRAY "A":0:1
text STRING "":0:1
span STRING "-1-2":0:1
nothing NULL "<null>":0:0`,
		`SELECT * FROM (VALUES ARRAY[ARRAY[1, NULL], NULL, ARRAY[]], ARRAY[], NULL) AS t (a)`: `
a/list/element/list/element INT(32,true) "1":0:5 "<null>":2:4 "<null>":1:2 "<null>":1:3 "<null>":0:1 "<null>":0:0`,
		`SELECT person, scores, either FROM '../../../testdata/orc/zstd.orc' LIMIT 0`: `
person/name STRING
person/address/city STRING
person/address/zip INT(32,true)
scores/key_value/key STRING
scores/key_value/value DOUBLE
either/tag INT(32,true)
either/field0 INT(32,true)
either/field1 STRING`,
	} {
		file := export(t, query(t, statement))
		if got := describe(t, file); got != want {
			t.Errorf("%s\ngot%s\nwant%s", statement, got, want)
		}
	}
}

func TestWhatParquetCannotHoldIsRefused(t *testing.T) {
	times := func(rows int, value types.Int128) *vector.Vector {
		return &vector.Vector{Type: types.Of(types.Timestamp), Len: rows, Wides: slices.Repeat([]types.Int128{value}, rows)}
	}
	null := &vector.Vector{Type: types.Of(types.BigInt), Len: 1, Ints: []int64{0}, Nulls: []bool{true}}
	mapType := &types.Type{Kind: types.Map, Fields: []types.Field{{Type: null.Type}, {Type: null.Type}}}
	for want, result := range map[string]vectors{
		"cannot hold 9999-12-31": {times(sampleRows, types.Time(0, 1)), times(1, types.Time(253402300799, 0))},
		"cut 1970-01-01 00:00:00.000000001; write CAST(… AS varchar)": {times(sampleRows, types.Time(0, 0)), times(1, types.Time(0, 1))},
		"cut 9999-12-31 23:59:59.999999999":                           {times(1, types.Time(253402300799, 999999999))},
		"write CAST(… AS varbinary)":                                  {{Type: types.Of(types.Varchar), Len: 1, Offsets: []int{0, 2}, Data: []byte("a\xff")}},
		"has a date":                                                  {{Type: types.Of(types.Date), Len: 1, Ints: []int64{1 << 31}}},
		`"c.\xff" is not UTF-8`:                                       {{Type: &types.Type{Kind: types.Struct, Fields: []types.Field{{Name: "\xff", Type: null.Type}}}, Len: 1, Children: []*vector.Vector{null}}},
		`"c.key" has a NULL`:                                          {{Type: mapType, Len: 1, Offsets: []int{0, 1}, Children: []*vector.Vector{null, null}}},
		"no fields":                                                   {{Type: &types.Type{Kind: types.Struct}, Len: 1}},
	} {
		if err := Write(io.Discard, result); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestRowGroupsAreBounded(t *testing.T) {
	zeros := &vector.Vector{Type: types.Of(types.BigInt), Len: groupRows / 4, Ints: make([]int64, groupRows/4)}
	noise := &vector.Vector{Type: types.Of(types.Binary), Len: 1, Offsets: []int{0, pageBytes}, Data: make([]byte, pageBytes)}
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Data)
	const rows = groupBytes / pageBytes / 4
	large := &vector.Vector{Type: noise.Type, Len: rows, Ints: make([]int64, rows), Dict: noise}
	for _, v := range []*vector.Vector{zeros, large} {
		file := export(t, slices.Repeat(vectors{v}, 5))
		if groups := file.RowGroups(); len(groups) != 2 || file.NumRows() != int64(5*v.Len) {
			t.Errorf("%s: %d rows in %d groups", v.Type, file.NumRows(), len(groups))
		}
	}
}
