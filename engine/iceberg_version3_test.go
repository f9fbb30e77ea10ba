package engine

import (
	"encoding/binary"
	"io/fs"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
	"github.com/minisql/minisql/internal/table/deletionvector/vectortest"
)

func newIcebergVersion3(t *testing.T) *icebergTable {
	l := newIceberg(t)
	l.metadata["format-version"] = 3
	return l
}

// vector writes a Puffin file in which another blob comes first. It has no footer, since no reader needs that.
func (t *icebergTable) vector(name string, partition int, target string, positions ...uint64) object {
	before := slices.Concat([]byte("PFA1"), vectortest.Framed(vectortest.Bitmap(0, 1, 2)))
	blob := vectortest.Framed(vectortest.Bitmap(positions...))
	file := t.anyFile(name, partition, slices.Concat(before, blob), len(positions))
	file["content"], file["file_format"], file["referenced_data_file"] = 1, "PUFFIN", t.home+"/data/"+target
	file["content_offset"], file["content_size_in_bytes"] = len(before), len(blob)
	return file
}

func TestIcebergVectorReplacesPositionDeletes(t *testing.T) {
	l := newIcebergVersion3(t)
	l.commit(l.vector("older", 1, "a", 2))
	l.commit(l.ids("a", 1, span(0, 7)...), l.ids("b", 1, 10, 11), l.ids("c", 1, 20, 21), l.vector("same-commit", 1, "c", 1))
	l.commit(l.deletes("da", 1, "a", 0), l.deletes("db", 1, "b", 0))
	l.commit(l.vector("v", 1, "a", 1, 5), comparing(l.ids("e", 1, 5, 6), 1))
	l.want("SELECT id FROM t", "0", "2", "3", "4", "11", "20")
	l.want("SELECT count(*) FROM t", "6")
	l.commit(l.vector("second", 1, "a", 1))
	l.wantError("SELECT count(*) FROM t", ErrCorrupt, "two deletion vectors", "data/v", "data/second")
}

func TestIcebergDamagedVectors(t *testing.T) {
	l := newIcebergVersion3(t)
	l.commit(l.ids("a", 1, 0, 1, 2), l.vector("v", 1, "a", 1))
	whole, err := os.ReadFile(l.pathOf("data/v"))
	must(t, err)
	l.put("data/v", whole[:len(whole)-1])
	l.wantError("SELECT count(*) FROM t", ErrCorrupt, "data/v", "cut short")
	whole[len(whole)-6] ^= 2
	l.put("data/v", whole)
	l.wantError("SELECT id FROM t LIMIT 1", ErrCorrupt, "data/v", "checksum")
	must(t, os.Remove(l.pathOf("data/v")))
	l.wantError("SELECT id FROM t", fs.ErrNotExist, "data/v")
	l.commit(with(l.vector("w", 1, "a", 1), "content_offset", nil))
	l.wantError("SELECT id FROM t", ErrCorrupt, "data/w", "offset")
}

func TestIcebergNanosecondsAndPromotedDates(t *testing.T) {
	l := newIcebergVersion3(t)
	l.setColumns(icebergField(1, "k", "date"), icebergField(2, "p", "int"))
	day := binary.LittleEndian.AppendUint32(nil, 19_723)
	l.commit(withBounds(l.keys("a", types.Of(types.Date), "2024-01-01"), 1, day, day))
	l.run("CREATE INDEX i USING bloom ON t (k)")
	l.setColumns(icebergField(1, "k", "timestamp_ns"), icebergField(2, "p", "int"),
		with(icebergField(3, "z", "timestamptz_ns"), "initial-default", "2017-11-16T22:31:08.123456789+00:00"))
	const late = "2025-01-01 00:00:00.000000007"
	nanos := binary.LittleEndian.AppendUint64(nil, uint64(time.Date(2025, 1, 1, 0, 0, 0, 7, time.UTC).UnixNano()))
	l.commit(withBounds(l.keys("b", types.Of(types.Timestamp), late), 1, nanos, nanos))
	check := func() {
		for _, at := range []string{"2024-01-01 00:00:00", late} {
			if r := newLake(t, l.config).want("SELECT k FROM t WHERE k = TIMESTAMP '"+at+"'", at); r.FilesOpened != 1 {
				t.Errorf("%s: opened %d files", at, r.FilesOpened)
			}
		}
		l.want("SELECT count(*) FROM t WHERE k < TIMESTAMP '2024-01-01 00:00:00.5'", "1")
	}
	check()
	l.run("CREATE INDEX j USING bloom ON t (k)")
	check()
	l.want("SELECT count(*) FROM t WHERE z = TIMESTAMP '2017-11-16 22:31:08.123456789 UTC'", "2")
}

func TestIcebergTypesThatAreNullOrRefused(t *testing.T) {
	for _, refused := range []string{"variant", "geometry(srid:4326)", "geography(srid:4326, spherical)", "time"} {
		l := newIcebergVersion3(t)
		l.setColumns(icebergField(1, "id", "long"), icebergField(2, "p", refused), icebergField(3, "v", refused), icebergField(4, "u", "unknown"),
			icebergField(5, "s", icebergStruct(icebergField(6, "a", "int"), icebergField(7, "v", refused))),
			icebergField(8, "n", icebergStruct(icebergField(9, "a", "int"), icebergField(10, "u", "unknown"))),
			icebergField(11, "l", object{"type": "list", "element-id": 12, "element": "unknown"}))
		pair := &types.Type{Kind: types.Struct, Fields: []types.Field{field("a", types.Integer), field("b", types.Binary)}}
		l.commit(l.orcFile("a", 1, orctest.File{
			Columns: []types.Field{
				field("id", types.BigInt), field("v", types.Binary), field("u", types.Integer),
				{Name: "s", Type: pair}, {Name: "n", Type: pair}, {Name: "l", Type: types.ListOf(types.Of(types.Integer))},
			},
			Rows: [][]any{{1, "x", 2, []any{3, "y"}, []any{4, "z"}, []any{5, 6, 7}}},
		}, 1, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12))
		l.want("SELECT id, u, s.a, n, l FROM t WHERE u IS NULL", `1|NULL|3|{"a":4,"u":null}|[null,null,null]`)
		for _, use := range []string{"* FROM t", "p FROM t", "count(v) FROM t", "id FROM t WHERE v IS NULL", "id FROM t WHERE p IS NOT NULL", "s FROM t", "s.v FROM t"} {
			l.wantError("SELECT "+use, ErrUnsupported, "Iceberg type "+refused)
		}
	}
}

func TestIcebergTransformsThatPruneNothing(t *testing.T) {
	for _, by := range []object{
		{"transform": "zorder", "source-id": 1},
		{"transform": "bucket[64]", "source-ids": []int{1, 2}},
		{"transform": "bucket[64]", "source-id": 1, "source-ids": []int{1, 2}},
	} {
		l := newIcebergVersion3(t)
		l.metadata["partition-specs"] = []object{{"spec-id": 0, "fields": []object{with(by, "name", "p")}}}
		l.commit(l.ids("a", 1, 1, 2), l.ids("b", 2, 1, 2))
		l.commit(comparing(l.ids("d", 2, 1), 1))
		l.want("SELECT count(*) FROM t WHERE id = 1", "1")
		l.want("SELECT count(*) FROM t WHERE id = 2", "2")
	}
}

func TestIcebergEncryptedTableIsRefused(t *testing.T) {
	l := newIcebergVersion3(t)
	l.metadata["encryption-keys"] = []object{{"key-id": "k"}}
	l.commit(l.ids("a", 1, 1))
	l.wantError("SELECT count(*) FROM t", ErrUnsupported, "encrypted")
}
