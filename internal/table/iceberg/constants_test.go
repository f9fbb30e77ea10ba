package iceberg

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
)

func withDefault(field object, value string) object {
	return with(field, "initial-default", json.RawMessage(value))
}

func describeBounds(b prune.Bounds) string {
	var words []string
	if b.NoNulls {
		words = append(words, "no NULLs")
	}
	if b.OnlyNulls {
		words = append(words, "only NULLs")
	}
	if b.Type != nil {
		words = append(words, types.Literal(b.Type, b.Min)+" to "+types.Literal(b.Type, b.Max))
	}
	return strings.Join(words, ", ")
}

// wantBounds checks what the first file, its stripe and its row group say of a column.
func (m *madeTable) wantBounds(name, want string) {
	m.Helper()
	t := must(m.open())
	file := must(m.openFile(t, t.Files[0]))
	c := file.find(t, name)
	group := must(must(file.OpenStripe(file, 0, nil)).GroupBounds(0, c))
	for _, bounds := range []prune.Bounds{file.FileBounds(c), file.StripeBounds(0, c), group} {
		if got := describeBounds(bounds); got != want {
			m.Errorf("the bounds of %s: got %q, want %q", name, got, want)
		}
	}
}

func TestInitialDefaultsOfEachType(t *testing.T) {
	point := structOf(withDefault(column(4, "x", "int"), "7"), column(5, "y", "string"))
	for _, test := range []struct {
		of          any
		value, want string
	}{
		{"int", "null", "NULL"},
		{"boolean", "true", "true"},
		{"long", "-9223372036854775808", "-9223372036854775808"},
		{"float", "0.34234", "0.34234"},
		{"double", `"NaN"`, "NaN"},
		{"decimal(9, 2)", `"14.20"`, "14.20"},
		{"date", `"0001-01-01"`, "0001-01-01"},
		{"timestamp", `"2017-11-16T22:31:08.123456"`, "2017-11-16 22:31:08.123456"},
		{"timestamptz", `"2017-11-16T22:31:08.123456+00:00"`, "2017-11-16 22:31:08.123456"},
		{"string", `"\u00e9 null"`, "é null"},
		{"string", `"null"`, "null"},
		{"uuid", `"F79C3E09-677c-4bbd-a479-3f349cb785e7"`, "f79c3e09-677c-4bbd-a479-3f349cb785e7"},
		{"fixed[2]", `"00FF"`, "00ff"},
		{point, "null", "NULL"},
		{point, "{}", `{"x":7,"y":null}`},
		{point, `{"4": 1, "5": "a"}`, `{"x":1,"y":"a"}`},
		{object{"type": "list", "element-id": 6, "element": point}, `[{}, null]`, `[{"x":7,"y":null},null]`},
		{object{"type": "map", "key-id": 4, "key": "string", "value-id": 5, "value": "int"}, `{"keys": ["a"], "values": [1]}`, `[{"key":"a","value":1}]`},
	} {
		m := newMadeTable(t, "/t")
		m.setColumns(withDefault(column(1, "id", "long"), "9"), column(2, "p", "int"), withDefault(column(3, "c", test.of), test.value))
		m.commit(m.ids("a", 1, 2))
		m.want("id", "1 2")
		m.want("c", test.want+" "+test.want)
	}
}

func TestADefaultThatCannotBeReadRefusesOnlyItsColumn(t *testing.T) {
	pairs := object{"type": "map", "key-id": 4, "key": "int", "value-id": 5, "value": "int"}
	for value, of := range map[string]any{`"x"`: "int", `"0g"`: "binary", `"22:31:08"`: "time", "1": structOf(), `{"keys": [1]}`: pairs} {
		m := newMadeTable(t, "/t")
		m.setColumns(column(1, "id", "long"), column(2, "p", "int"), withDefault(column(3, "c", of), value))
		m.commit(m.ids("a", 1))
		m.want("id", "1")
		m.wantFailure("c", fault.ErrUnsupported, `initial default of "c"`)
	}
}

type storedPoint struct {
	X int32 `parquet:"x,id(4)"`
}

type rowWithPoint struct {
	Point *storedPoint `parquet:"s,id(3)"`
}

func TestTheDefaultOfAFieldIsNULLWhereItsStructIs(t *testing.T) {
	inner := structOf(withDefault(column(7, "z", "int"), "8"))
	point := structOf(column(4, "x", "int"), withDefault(column(5, "y", "string"), `"a"`), withDefault(column(6, "in", inner), "{}"))
	m := newMadeTable(t, "/t")
	m.setColumns(column(2, "p", "int"), column(3, "s", point), withDefault(column(8, "added", structOf(withDefault(column(9, "n", "int"), "4"))), "{}"))
	m.commit(parquetEntry(m, "a", rowWithPoint{&storedPoint{1}}, rowWithPoint{}))
	m.want("s", `{"x":1,"y":"a","in":{"z":8}} NULL`)
	m.want("s.y", "a NULL")
	m.want("s.in.z", "8 NULL")
	m.want("added.n", "4 4")
	m.wantBounds("s.y", "'a' to 'a'")
	m.wantBounds("added.n", "no NULLs, 4 to 4")
}

func TestTheDefaultOfAFieldInAList(t *testing.T) {
	type row struct {
		Points []storedPoint `parquet:"l,list,id(3)"`
	}
	point := structOf(column(4, "x", "int"), withDefault(column(5, "y", "int"), "7"))
	m := newMadeTable(t, "/t")
	m.setColumns(column(2, "p", "int"), column(3, "l", object{"type": "list", "element-id": 6, "element": point}))
	m.commit(parquetEntry(m, "a", row{[]storedPoint{{1}, {2}}}, row{}))
	m.want("l", `[{"x":1,"y":7},{"x":2,"y":7}] []`)
}

func TestAnIdentityPartitionWinsOverTheStoredColumnAndTheDefault(t *testing.T) {
	type row struct {
		P int32 `parquet:"p,id(2)"`
	}
	m := newMadeTable(t, "/t")
	m.setColumns(column(1, "id", "long"), withDefault(column(2, "p", "int"), "7"))
	m.commit(withBounds(parquetEntry(m, "a", row{5}), 2, "\x05\x00\x00\x00", "\x05\x00\x00\x00"), with(m.ids("b", 1), "partition", object{"p": nil}))
	m.spec = 1
	m.commit(parquetEntry(m, "c", row{5}), m.ids("d", 1))
	m.want("p", "1 NULL 5 7")
	m.wantBounds("p", "no NULLs, 1 to 1")
	m.wantManifestBounds("p", "no NULLs, 1 to 1", "only NULLs", "", "")
}

func TestAnIdentityPartitionOnAField(t *testing.T) {
	m := newMadeTable(t, "/t")
	m.setColumns(column(3, "s", structOf(column(4, "x", "int"))))
	m.metadata["partition-specs"] = []object{specOf(0, identity, 4)}
	m.commit(parquetEntry(m, "a", rowWithPoint{&storedPoint{5}}, rowWithPoint{}))
	m.want("s", `{"x":1} NULL`)
	m.want("s.x", "1 NULL")
	m.wantBounds("s.x", "1 to 1")
	m.wantManifestBounds("s.x", "1 to 1")
}
