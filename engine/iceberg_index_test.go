package engine

import (
	"strings"
	"testing"
)

func TestIcebergExpressionIndexFollowsItsFields(t *testing.T) {
	l := newIceberg(t)
	l.put("metadata/version-hint.text", []byte("1"))
	l.commit(l.ids("a", 1, 0, 5, 100), l.ids("b", 1, 0, 6, 100))
	l.run(`CREATE INDEX i USING bloom ON t (id * 10 + "ID")`)
	l.setColumns(icebergField(1, "new name", "long"), icebergField(3, "id", "long"))
	l.publish()
	const lookup = `SELECT "new name" FROM t WHERE "new name" * 10 + "new name" = `
	if r := newLake(t, l.config).want(lookup+"55", "5"); r.FilesOpened != 1 {
		t.Errorf("opened %d files", r.FilesOpened)
	}
	l.want("SELECT count(*) FROM t WHERE id * 10 + id = 55", "0")

	l.commit(l.ids("c", 1, 0, 7, 100))
	if r := newLake(t, l.config).run("UPDATE INDEX i"); r.FilesOpened != 1 {
		t.Errorf("the update opened %d files", r.FilesOpened)
	}
	if r := newLake(t, l.config).want(lookup+"77", "7"); r.FilesOpened != 1 {
		t.Errorf("opened %d files after the update", r.FilesOpened)
	}

	l.setColumns(icebergField(4, "new name", "long"))
	l.publish()
	if plan := l.run("EXPLAIN " + lookup + "55").String(); strings.Contains(plan, "used for") {
		t.Errorf("the new column has an index:\n%s", plan)
	}
}

func TestIcebergIndexIsBuiltInShards(t *testing.T) { eachKind(t, checkIcebergIndexIsBuiltInShards) }

func checkIcebergIndexIsBuiltInShards(t *testing.T, kind string) {
	l := newIceberg(t)
	l.put("metadata/version-hint.text", []byte("1"))
	l.commit(l.ids("a", 1, 0, 5, 100), l.ids("b", 1, 0, 6, 100))
	l.commit(l.deletes("d", 1, "a", 0))
	create := "CREATE INDEX i USING " + kind + " ON t (id)"
	shards := l.run("SHOW SHARDS 2 FOR " + create).rows
	if len(shards) != 2 {
		t.Fatalf("%d shards", len(shards))
	}
	for _, row := range shards {
		shard := row[strings.Index(row, "{"):]
		if r := newLake(t, l.config).run("BUILD SHARD '" + shard + "'"); r.FilesOpened != 1 {
			t.Errorf("a shard opened %d files", r.FilesOpened)
		}
	}
	if r := newLake(t, l.config).run(create); r.FilesOpened != 0 {
		t.Errorf("the commit opened %d files", r.FilesOpened)
	}
	if r := newLake(t, l.config).want("SELECT id FROM t WHERE id = 6", "6"); r.FilesOpened != 1 {
		t.Errorf("the lookup opened %d files", r.FilesOpened)
	}
	l.want("SELECT count(*) FROM t WHERE id = 0", "1")
}
