package iceberg

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/types"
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
