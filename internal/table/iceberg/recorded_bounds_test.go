package iceberg

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
)

// wantManifestBounds checks what the manifests say of a column in each file.
func (m *madeTable) wantManifestBounds(name string, want ...string) {
	m.Helper()
	t, path := must(m.open()), strings.Split(name, ".")
	var got []string
	for _, f := range t.Files {
		got = append(got, describeBounds(t.Bounds(f, types.FindField(t.Columns, path[0]), path[1:])))
	}
	if !slices.Equal(got, want) {
		m.Errorf("the recorded bounds of %s: got %q, want %q", name, got, want)
	}
}

func long(n int64) string { return string(binary.LittleEndian.AppendUint64(nil, uint64(n))) }

func withNulls(file object, id, nulls int) object {
	return with(file, "null_value_counts", []object{{"key": id, "value": nulls}})
}

func TestImpossibleRecordsOfAColumnPruneNothing(t *testing.T) {
	for _, test := range []struct {
		of           string
		lower, upper string
		nulls        int
		want         string
	}{
		{"long", long(1), long(5), 0, "no NULLs, 1 to 5"},
		{"long", long(1), long(5), 1, "1 to 5"},
		{"long", "", "", 2, "only NULLs"},
		{"long", long(5), long(1), 0, ""},
		{"string", "b", "a", 0, ""},
		{"long", long(1), long(5), 2, ""},
		{"long", long(1), long(5), 3, ""},
		{"long", long(1), long(5), -1, ""},
		{"int", long(1 << 40), long(1 << 41), 0, ""},
	} {
		m := newMadeTable(t, "/t")
		m.setColumns(column(1, "id", test.of), column(2, "p", "int"))
		m.commit(withNulls(withBounds(m.ids("a", 1, 5), 1, test.lower, test.upper), 1, test.nulls))
		m.wantManifestBounds("id", test.want)
	}
}

func TestARangeOfFloatsCountsOnlyIfNoNaNIsRecorded(t *testing.T) {
	f := &field{id: 1, sqlType: types.Of(types.Double)}
	one := byField[string]{{1, long(int64(math.Float64bits(1)))}}
	for _, test := range []struct {
		nans byField[int64]
		want string
	}{{byField[int64]{{1, 0}}, "DOUBLE '1.0' to DOUBLE '1.0'"}, {byField[int64]{{1, 1}}, ""}, {nil, ""}} {
		e := &entry{lower: one, upper: one, nans: test.nans}
		if got := describeBounds(e.asRead(e.recordedRange(f), f)); got != test.want {
			t.Errorf("with the NaNs %v: got %q, want %q", test.nans, got, test.want)
		}
	}
}

func TestTheNULLsOfAFieldAreNotCountedOn(t *testing.T) {
	m := newMadeTable(t, "/t")
	m.setColumns(column(2, "p", "int"), column(3, "s", structOf(column(4, "x", "long"))))
	m.commit(withNulls(withBounds(parquetEntry(m, "a", rowWithPoint{&storedPoint{5}}, rowWithPoint{}), 4, long(5), long(5)), 4, 0))
	m.wantManifestBounds("s.x", "5 to 5")
}

func TestTimesThatAFileMayStoreOtherwiseAreNotBounded(t *testing.T) {
	m := newMadeTable(t, "/t")
	m.setColumns(column(1, "d", "date"), column(2, "p", "int"), column(3, "ts", "timestamp"))
	m.commit(
		withBounds(m.ids("a", 1), 1, long(types.GregorianStart), long(0)),
		withBounds(m.ids("b", 1), 1, long(types.GregorianStart-1), long(0)),
		withBounds(m.ids("c", 1), 3, long(60e6+1e3), long(120e6-1e3)),
	)
	m.wantManifestBounds("d", "DATE '1582-10-15' to DATE '1970-01-01'", "", "")
	m.wantManifestBounds("ts", "", "", "TIMESTAMP '1970-01-01 00:01:00' to TIMESTAMP '1970-01-01 00:02:00'")
	m.metadata["properties"] = object{"schema.name-mapping.default": `[{"field-id": 3, "names": ["ts"]}]`}
	m.wantManifestBounds("ts", "", "", "")
}
