package engine

import (
	"io/fs"
	"strings"
	"testing"

	dt "github.com/minisql/minisql/internal/table/delta/deltatest"
)

const deltaUUID = "-3935a07c-416b-4344-ad97-2a38342ee2fc.parquet"

func TestDeltaDeletedRowNeverComesBack(t *testing.T) { eachKind(t, checkDeltaDeletedRowNeverComesBack) }

func checkDeltaDeletedRowNeverComesBack(t *testing.T, kind string) {
	d := newDelta(t)
	d.Commit(dt.Add(d.IDs("a"+deltaUUID, 0, 1, 2, 99)), dt.Add(d.IDs("b", 0, 3, 4, 99)))
	d.run("CREATE INDEX i USING " + kind + " ON t (id)")
	d.Live["a"+deltaUUID] = dt.With(d.Live["a"+deltaUUID], "modificationTime", 2000)
	d.Commit(d.Delete("a"+deltaUUID, dt.Inline(0, 3))...)
	vector, path := d.Vector(0, 1, 3)
	d.Commit(d.Delete("b", vector)...)
	d.wantIDs("1 2 4")
	d.want("SELECT id FROM t LIMIT 1", "1")
	d.want("SELECT min(id), max(id) FROM t", "1|4")
	d.want("SELECT id FROM t WHERE id = 3")
	d.want("SELECT v FROM (VALUES 3, 4) l(v) JOIN t ON id = v", "4")
	d.want("FIND 3")
	d.wantError("SHOW SPLITS FOR SELECT * FROM t", ErrUnsupported, "Delta")
	if r := newLake(t, d.config).want("SELECT id FROM t WHERE id = 4", "4"); r.FilesOpened != 1 {
		t.Errorf("after a delete, a lookup opens %d files", r.FilesOpened)
	}
	if r := newLake(t, d.config).run("UPDATE INDEX i"); r.FilesOpened != 0 {
		t.Errorf("after a delete, an update reads %d files", r.FilesOpened)
	}

	// A removal must name the vector that the file has.
	d.Put(dt.LogPath(d.Next, "json"), dt.Lines(dt.Object{"remove": dt.Object{"path": "b"}}))
	d.Next++
	d.wantIDs("1 2 4")
	vector["storageType"], vector["pathOrInlineDv"] = "p", "file://"+d.pathOf(path)
	d.Commit(dt.Add(dt.With(d.Live["b"], "deletionVector", vector)))
	d.wantIDs("1 2 4")

	d.Commit(d.Remove("b"), dt.Add(d.IDs("optimized", 0, 4, 99)))
	if r := newLake(t, d.config).run("UPDATE INDEX i"); r.FilesOpened != 1 {
		t.Errorf("after a rewrite, an update reads %d files", r.FilesOpened)
	}
	d.want("SELECT id FROM t FOR VERSION AS OF 0 WHERE id = 3", "3")
}

func TestDeltaVectorThatIsNotWholeIsAnError(t *testing.T) {
	d := newDelta(t)
	d.append("a", 1, 2, 3)
	vector, path := d.Vector(0)
	d.Commit(d.Delete("a", vector)...)
	whole := d.content(path)
	d.Put(path, whole[:len(whole)-1])
	d.wantDamage(ErrCorrupt, path)
	whole[len(whole)-6]++
	d.Put(path, whole)
	d.wantDamage(ErrCorrupt, path, "checksum")
	d.lose(path)
	d.wantDamage(fs.ErrNotExist, path)
	d.Put(path, whole)
	for words, descriptor := range map[string]dt.Object{
		"cannot be decoded":  dt.With(dt.Inline(0), "pathOrInlineDv", "~~~~~"),
		"1 row, but 2":       dt.With(dt.Inline(0), "cardinality", 2),
		"the position 3":     dt.Inline(3),
		"does not name":      dt.With(vector, "pathOrInlineDv", "short"),
		"on are recorded":    dt.With(dt.With(vector, "sizeInBytes", 1<<62), "cardinality", 1<<62),
		"cut short":          dt.With(dt.With(vector, "sizeInBytes", 1<<25), "cardinality", 1<<25),
		"are recorded for 1": dt.With(vector, "sizeInBytes", 1<<30),
	} {
		d.Commit(dt.Add(dt.With(d.Live["a"], "deletionVector", descriptor)))
		d.wantDamage(ErrCorrupt, words)
	}
}

func TestDeltaFileThatIsNotTheRecordedOneIsAnError(t *testing.T) {
	d := newDelta(t)
	d.append("a", 1, 2)
	d.IDs("a", 1, 2, 3)
	d.wantDamage(ErrCorrupt, "t/a", "3 rows, but 2")
	d.lose("a")
	d.wantDamage(fs.ErrNotExist, "t/a")
}

func TestDeltaIndexIsBuiltInShards(t *testing.T) { eachKind(t, checkDeltaIndexIsBuiltInShards) }

func checkDeltaIndexIsBuiltInShards(t *testing.T, kind string) {
	for _, key := range []string{"id", "id + n"} {
		d := partitionedDelta(t)
		create := "CREATE INDEX i USING " + kind + " ON t (" + key + ")"
		shards := d.run("SHOW SHARDS 3 FOR " + create).rows
		d.Commit(d.Delete("a", dt.Inline(0))...)
		for _, row := range shards {
			if r := newLake(t, d.config).run("BUILD SHARD '" + row[strings.Index(row, "{"):] + "'"); r.FilesOpened != 1 {
				t.Errorf("a shard opened %d files", r.FilesOpened)
			}
		}
		if r := newLake(t, d.config).run(create); r.FilesOpened != 0 || len(shards) != 3 {
			t.Errorf("after %d shards, the commit opened %d files", len(shards), r.FilesOpened)
		}
		if r := newLake(t, d.config).want("SELECT count(*) FROM t WHERE "+key+" = 3", "1"); r.FilesOpened != 1 {
			t.Errorf("the lookup of %s opened %d files", key, r.FilesOpened)
		}
	}
}
