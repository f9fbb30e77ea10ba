package engine

import (
	"testing"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
)

func TestIcebergDefaultsAgreeWithFiltersAndIndexes(t *testing.T) {
	l := newIceberg(t)
	stored := &types.Type{Kind: types.Struct, Fields: []types.Field{field("x", types.Integer)}}
	old := orctest.File{Columns: []types.Field{field("id", types.Integer), {Name: "s", Type: stored}}, Rows: [][]any{{1, []any{1}}, {2, nil}}}
	recent := orctest.File{Columns: []types.Field{field("id", types.Integer), field("tier", types.Integer)}, Rows: [][]any{{3, 5}, {4, nil}}}
	l.setColumns(
		icebergField(1, "id", "long"), icebergField(2, "p", "int"), with(icebergField(5, "tier", "long"), "initial-default", 7),
		icebergField(3, "s", icebergStruct(icebergField(4, "x", "int"), with(icebergField(6, "y", "string"), "initial-default", "a"))),
		with(icebergField(7, "tags", object{"type": "list", "element-id": 8, "element": "string"}), "initial-default", []string{"new"}),
	)
	l.commit(l.orcFile("a", 1, old, 1, 3, 4), l.orcFile("b", 1, recent, 1, 5))
	check := func() {
		l.want("SELECT id, tier, s.y FROM t", "1|7|a", "2|7|NULL", "3|5|NULL", "4|NULL|NULL")
		l.want("SELECT id FROM t WHERE tier = 7", "1", "2")
		l.want("SELECT id FROM t WHERE tier + 1 = 8", "1", "2")
		l.want("SELECT id FROM t WHERE tier IS NULL", "4")
		l.want("SELECT id FROM t WHERE s.y = 'a'", "1")
		l.want("SELECT id FROM t WHERE s.y IS NULL", "2", "3", "4")
		l.want("SELECT count(*) FROM t WHERE contains(tags, 'new')", "4")
		l.want("SELECT id FROM t JOIN (VALUES 7) v (k) ON tier = k", "1", "2")
	}
	check()
	for name, key := range map[string]string{"a": "tier", "b": "tier + 1", "c": "s.y", "d": "tags"} {
		l.run("CREATE INDEX " + name + " USING bloom ON t (" + key + ")")
	}
	check()
	if r := l.want("SELECT id FROM t WHERE tier + 1 = 3"); r.StripesRead != 0 || r.FilesUnindexed != 0 {
		t.Errorf("the index was not used: %+v", r.Stats)
	}
}

func TestIcebergFiltersAndScansTakeTheIdentityPartition(t *testing.T) {
	l := newIceberg(t)
	stored := func(id int) orctest.File {
		return orctest.File{Columns: []types.Field{field("id", types.Integer), field("p", types.Integer)}, Rows: [][]any{{id, 5}}, Statistics: true}
	}
	l.metadata["partition-specs"] = append(l.metadata["partition-specs"].([]object),
		object{"spec-id": 1, "fields": []object{{"name": "p", "transform": "void", "source-id": 2}}})
	l.commit(l.orcFile("a", 1, stored(1), 1, 2))
	l.manifests[0]["partition_spec_id"] = 1
	l.commit(l.orcFile("b", 2, stored(2), 1, 2))
	check := func() {
		l.want("SELECT id, p FROM t", "1|5", "2|2")
		l.want("SELECT id FROM t WHERE p = 2", "2")
		l.want("SELECT id FROM t WHERE p = 5", "1")
		l.want("SELECT id FROM t WHERE p + 0 = 5", "1")
	}
	check()
	l.run("CREATE INDEX i USING bloom ON t (p)")
	check()
}
