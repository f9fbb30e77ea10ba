package engine

import (
	"testing"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
)

// unmeasured writes a file with one column, of which the manifest records no bounds.
func (t *icebergTable) unmeasured(name string, partition any, kind types.Kind, values ...any) object {
	file := orctest.File{Columns: []types.Field{field("v", kind)}}
	for _, value := range values {
		file.Rows = append(file.Rows, []any{value})
	}
	return with(t.orcFile(name, 0, file, 1), "partition", object{"p": partition})
}

func (t *icebergTable) wantFiltered(condition string, filesOpened int64, rows ...string) {
	t.Helper()
	r := t.want("SELECT v FROM t WHERE "+condition, rows...)
	if r.FilesOpened != filesOpened {
		t.Errorf("%s opened %d files, want %d", condition, r.FilesOpened, filesOpened)
	}
}

func TestIcebergPrunesByBuckets(t *testing.T) {
	l := newIceberg(t)
	l.setColumns(icebergField(1, "v", "int"))
	l.partitionBy("bucket[4]", 1)
	l.commit(
		l.unmeasured("a", 0, types.Integer, 1, 2), l.unmeasured("b", 1, types.Integer, 6),
		l.unmeasured("c", 2, types.Integer, 4), l.unmeasured("d", 3, types.Integer, 3, 34),
	)
	for _, typeName := range []string{"int", "long"} {
		l.setColumns(icebergField(1, "v", typeName))
		l.publish()
		l.wantFiltered("v = 34", 1, "34")
		l.wantFiltered("v = 34.0", 1, "34")
		l.wantFiltered("v = 34e0", 1, "34")
		l.wantFiltered("v = 34.5", 0)
		l.wantFiltered("v IN (1, 2, 4)", 2, "1", "2", "4")
		l.wantFiltered("v = 6 OR v = 3", 2, "6", "3")
		l.wantFiltered("v NOT IN (1, 3, 4)", 4, "2", "6", "34")
		l.wantFiltered("v > 4", 4, "6", "34")
	}
}

func TestIcebergPrunesByTruncatedNumbers(t *testing.T) {
	l := newIceberg(t)
	l.setColumns(icebergField(1, "v", "long"))
	l.partitionBy("truncate[10]", 1)
	l.commit(l.unmeasured("a", -10, types.Integer, -10, -1), l.unmeasured("b", 0, types.Integer, 0, 9), l.unmeasured("c", 10, types.Integer, 10))
	l.wantFiltered("v = -1", 1, "-1")
	l.wantFiltered("v >= 9", 2, "9", "10")
	l.wantFiltered("v > 9", 1, "10")
	l.wantFiltered("v < 0", 1, "-10", "-1")
	l.wantFiltered("v NOT IN (-10, 0, 10)", 3, "-1", "9")
}

func TestIcebergPrunesByPrefixes(t *testing.T) {
	l := newIceberg(t)
	l.setColumns(icebergField(1, "v", "string"))
	l.partitionBy("truncate[2]", 1)
	l.commit(l.unmeasured("a", "ab", types.Varchar, "ab", "ab🐒"), l.unmeasured("b", "ac", types.Varchar, "ac"), l.unmeasured("c", "é🐒", types.Varchar, "é🐒x"))
	l.wantFiltered("v = 'ab🐒'", 1, "ab🐒")
	l.wantFiltered("v >= 'ac'", 2, "ac", "é🐒x")
	l.wantFiltered("v IN ('a', 'é🐒x')", 1, "é🐒x")
	l.wantFiltered("v <> 'ab'", 3, "ab🐒", "ac", "é🐒x")
}
