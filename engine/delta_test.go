package engine

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/local"
	dt "github.com/minisql/minisql/internal/table/delta/deltatest"
)

// deltaTable is the table t of a lake.
type deltaTable struct {
	*lake
	*dt.Table
}

func newDelta(t testing.TB) deltaTable { return deltaIn(newLake(t, Config{})) }

func deltaIn(l *lake) deltaTable {
	return deltaTable{l, dt.New(func(path string, data []byte) { l.write("t/"+path, data) })}
}

func (d deltaTable) append(path string, ids ...int64) { d.Commit(dt.Add(d.IDs(path, ids...))) }

func (d deltaTable) pathOf(name string) string { return filepath.Join(d.warehouse(), "t", name) }

func (d deltaTable) lose(names ...string) {
	for _, name := range names {
		must(d, os.Remove(d.pathOf(name)))
	}
}

func (d deltaTable) content(name string) []byte {
	data, err := os.ReadFile(d.pathOf(name))
	must(d, err)
	return data
}

// wantIDs checks the rows that a running engine gives, and those that a new one does.
func (d deltaTable) wantIDs(ids string) {
	d.Helper()
	for _, l := range []*lake{d.lake, newLake(d.TB, d.config)} {
		l.want("SELECT id FROM t ORDER BY id", strings.Fields(ids)...)
		l.want("SELECT count(*) FROM t", fmt.Sprint(len(strings.Fields(ids))))
	}
}

// wantDamage is wantIDs for an error.
func (d deltaTable) wantDamage(kind error, words ...string) {
	d.Helper()
	d.wantError("SELECT id FROM t", kind, words...)
	newLake(d.TB, d.config).wantError("SELECT count(*) FROM t", kind, words...)
}

func TestDeltaRowsAreThoseOfItsLog(t *testing.T) {
	d := newDelta(t)
	d.Commit()
	d.wantIDs("")
	d.append("a", 1, 2)
	d.IDs("uncommitted", 9)
	d.append("b", 3)
	d.wantIDs("1 2 3")
	d.Commit(d.Remove("a"), dt.Add(d.IDs("c", 2)), dt.Object{"cdc": dt.Object{"path": "uncommitted"}}, dt.Object{"later": 1})
	d.wantIDs("2 3")
	d.Commit(dt.Add(d.Live["b"]))
	d.wantIDs("2 3")
	d.want("SELECT sum(id) FROM t FOR VERSION AS OF 2", "6")
	d.want("SELECT count(*) FROM t FOR VERSION AS OF 0", "0")
	d.wantError("SELECT * FROM t FOR VERSION AS OF 5", ErrNotFound, "no version 5", "latest is 4")
	d.wantError("SELECT * FROM t FOR VERSION AS OF -1", ErrNotFound, "no version -1")
	if plan := d.run("EXPLAIN SELECT * FROM t WHERE id = 3").String(); !strings.Contains(plan, "Delta: version 4; its log rules out 1 of 2 files") {
		t.Error(plan)
	}
}

func TestDeltaPathsAreURIs(t *testing.T) {
	d := newDelta(t)
	elsewhere := d.IDs("../else where/c", 3)
	d.Commit(
		dt.Add(dt.With(d.IDs("k=a%2Fb/x y+:", 1), "path", "k=a%252Fb/x%20y+:")),
		dt.Add(dt.With(d.IDs("b", 2), "path", "file:"+d.pathOf("b"))),
		dt.Add(dt.With(elsewhere, "path", "file://"+d.pathOf("../else%20where/c"))),
		dt.Add(d.IDs("./d", 4)),
	)
	d.wantIDs("1 2 3 4")
	d.Commit(d.Remove("b"), d.Remove("%64"))
	d.wantIDs("1 3")
	d.Commit(dt.Add(dt.With(elsewhere, "path", "100%")))
	d.wantDamage(ErrCorrupt, `"100%"`, "00002.json")
}

func TestDeltaCheckpointsOfEachKind(t *testing.T) {
	const uuid = "checkpoint.80a083e8-7026-4e79-81be-64bd76c43a11."
	withSidecar := func(d deltaTable) []dt.Object {
		sidecar := dt.CheckpointFile(append(d.State()[2:], dt.Object{"remove": dt.Object{"path": "gone"}})...)
		d.Put("_delta_log/_sidecars/s 1.parquet", sidecar)
		return append(d.State()[:2], dt.Object{"sidecar": dt.Object{"path": "s%201.parquet", "sizeInBytes": len(sidecar)}})
	}
	for name, write := range map[string]func(deltaTable){
		"single": func(d deltaTable) { d.Checkpoint() },
		"in parts": func(d deltaTable) {
			d.Put(dt.LogPath(2, "checkpoint.0000000001.0000000002.parquet"), dt.CheckpointFile(d.State()[3:]...))
			d.Put(dt.LogPath(2, "checkpoint.0000000002.0000000002.parquet"), dt.CheckpointFile(d.State()[:3]...))
			d.Put(dt.LogPath(2, "checkpoint.0000000003.0000000003.parquet"), dt.CheckpointFile(d.State()[:2]...))
		},
		"JSON":                   func(d deltaTable) { d.Put(dt.LogPath(2, uuid+"json"), dt.Lines(d.State()...)) },
		"JSON with a sidecar":    func(d deltaTable) { d.Put(dt.LogPath(2, uuid+"json"), dt.Lines(withSidecar(d)...)) },
		"Parquet with a sidecar": func(d deltaTable) { d.Put(dt.LogPath(2, uuid+"parquet"), dt.CheckpointFile(withSidecar(d)...)) },
	} {
		t.Run(name, func(t *testing.T) {
			d := newDelta(t)
			d.Commit(dt.Add(d.IDs("a", 1, 2)), dt.Add(d.IDs("gone", 9)), dt.Add(d.IDs("c", 5, 6)))
			d.Commit(d.Remove("gone"), dt.Add(d.IDs("b", 3, 4)))
			vector, _ := d.Vector(1)
			d.Commit(append(d.Delete("a", dt.Inline(0)), d.Delete("c", vector)...)...)
			write(d)
			d.lose(dt.LogPath(0, "json"), dt.LogPath(1, "json"))
			d.wantIDs("2 3 4 5")
			d.Commit(d.Remove("c"), d.Remove("a"))
			d.wantIDs("3 4")
			d.want("SELECT sum(id) FROM t FOR VERSION AS OF 2", "14")
			d.wantError("SELECT * FROM t FOR VERSION AS OF 1", ErrNotFound, "no longer has version 1")
			if r := newLake(t, d.config).want("SELECT id FROM t FOR VERSION AS OF 2 WHERE id = 3", "3"); r.FilesOpened != 1 {
				t.Errorf("the statistics left %d files", r.FilesOpened)
			}
		})
	}
}

func TestDeltaStatisticsAsAStruct(t *testing.T) {
	type values struct {
		ID int64 `parquet:"id"`
	}
	type stats struct {
		Rows int64  `parquet:"numRecords"`
		Min  values `parquet:"minValues"`
		Max  values `parquet:"maxValues"`
	}
	type add struct {
		Path  string `parquet:"path"`
		Size  int    `parquet:"size"`
		Stats stats  `parquet:"stats_parsed"`
	}
	type row struct {
		Add add `parquet:"add"`
	}
	d := newDelta(t)
	d.Commit()
	rowOf := func(path string, id int64) row {
		return row{add{path, d.IDs(path, id)["size"].(int), stats{1, values{id}, values{id}}}}
	}
	d.Put(dt.LogPath(0, "checkpoint.0000000001.0000000002.parquet"), dt.CheckpointFile(d.State()...))
	d.Put(dt.LogPath(0, "checkpoint.0000000002.0000000002.parquet"), dt.Parquet(rowOf("a", 1), rowOf("b", 2)))
	if r := d.want("SELECT id FROM t WHERE id = 2", "2"); r.FilesOpened != 1 {
		t.Errorf("the statistics left %d files", r.FilesOpened)
	}
}

func TestDeltaLogThatIsNotWholeIsAnError(t *testing.T) {
	checkpoint, last := dt.LogPath(1, "checkpoint.parquet"), dt.LogPath(3, "json")
	cut := func(name string, keep func(data string) int) func(deltaTable) {
		return func(d deltaTable) {
			data := d.content(name)
			d.Put(name, data[:keep(string(data))])
		}
	}
	half := func(data string) int { return len(data) / 2 }
	for name, test := range map[string]struct {
		damage func(deltaTable)
		words  string
	}{
		"a gap":                {func(d deltaTable) { d.lose(dt.LogPath(2, "json")) }, "lacks the commit 00000000000000000002.json"},
		"no checkpoint":        {func(d deltaTable) { d.lose(checkpoint) }, filepath.Base(checkpoint)},
		"a cut checkpoint":     {cut(checkpoint, half), checkpoint},
		"a cut commit":         {cut(last, func(data string) int { return len(data) - 9 }), last + ": damaged Delta table: this file of its log is cut short in action 2"},
		"an empty commit":      {cut(last, func(string) int { return 0 }), last},
		"a line less":          {cut(last, func(data string) int { return strings.Index(data, "\n") + 1 }), "fails the checksum 00000000000000000003.crc"},
		"only the checksum":    {func(d deltaTable) { d.lose(last) }, "lacks the commit 00000000000000000003.json"},
		"a lost vector":        {func(d deltaTable) { d.Put(dt.LogPath(3, "crc"), []byte(`{"numFiles":3,"numDeletedRecordsOpt":2}`)) }, "0 deleted rows, but 2"},
		"no JSON":              {func(d deltaTable) { d.Put(last, []byte("{}\n<html>")) }, "action 2"},
		"a file twice":         {func(d deltaTable) { d.Put(checkpoint, dt.CheckpointFile(append(d.State(), d.State()[2])...)) }, "twice"},
		"only files":           {func(d deltaTable) { d.Put(checkpoint, dt.CheckpointFile(d.State()[2:]...)) }, "lacks the table's protocol"},
		"data as a checkpoint": {func(d deltaTable) { d.Put(checkpoint, d.content("b")) }, "no column of actions"},
		"nothing but the hint": {func(d deltaTable) {
			d.lose(checkpoint, dt.LogPath(1, "json"), dt.LogPath(2, "json"), last, dt.LogPath(3, "crc"))
		}, filepath.Base(checkpoint)},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDelta(t)
			d.append("a", 1)
			d.append("b", 2)
			d.Checkpoint()
			d.lose(dt.LogPath(0, "json"))
			d.append("c", 3)
			d.Commit(dt.Add(d.IDs("d", 4)), d.Remove("a"))
			d.Put(dt.LogPath(3, "crc"), dt.JSON(dt.Object{"numFiles": 3, "tableSizeBytes": 3 * d.Live["b"]["size"].(int)}))
			d.wantIDs("2 3 4")
			test.damage(d)
			d.wantDamage(ErrCorrupt, test.words)
		})
	}
}

func TestDeltaCheckpointInJSONMustLeadToAllItsFiles(t *testing.T) {
	d := newDelta(t)
	d.Commit(dt.Add(d.IDs("a", 1)), dt.Add(d.IDs("b", 2)))
	name := dt.LogPath(0, "checkpoint.u.json")
	d.Put(name, dt.Lines(append(d.State()[:2], dt.Object{"sidecar": dt.Object{"path": "lost.parquet"}})...))
	d.wantDamage(fs.ErrNotExist, "_sidecars/lost.parquet")
	d.Put(name, dt.Lines(d.State()[:3]...))
	d.Put("_delta_log/_last_checkpoint", dt.JSON(dt.Object{"version": 0, "numOfAddFiles": 2}))
	d.wantDamage(ErrCorrupt, name, "leads to 1 file, but 2")
}

func TestDeltaDoesNotDependOnItsHints(t *testing.T) {
	d := newDelta(t)
	d.append("a", 1)
	d.append("b", 2)
	d.Checkpoint()
	d.lose(dt.LogPath(1, "checkpoint.parquet"))
	d.wantIDs("1 2")
	d.Put("_delta_log/_last_checkpoint", []byte(`{"version":9`))
	d.Put(dt.LogPath(1, "crc"), []byte(`{"numFiles":`))
	d.Put(dt.LogPath(2, "json.tmp"), dt.Lines(d.Remove("a")))
	d.Put(dt.LogPath(1, "checkpoint.0000000002.0000000002.parquet"), []byte("PAR1"))
	d.Put(dt.LogPath(0, "checkpoint.parquet"), nil)
	d.wantIDs("1 2")
}

func TestDeltaFeaturesAreRefusedByName(t *testing.T) {
	for words, protocol := range map[string]dt.Object{
		"someFeature":                {"minReaderVersion": 3, "readerFeatures": []string{"timestampNtz", "someFeature"}},
		"catalogManaged":             {"minReaderVersion": 3, "readerFeatures": []string{"catalogManaged"}},
		"coordinatedCommits-preview": {"minReaderVersion": 1, "writerFeatures": []string{"coordinatedCommits-preview"}},
		"reader version 4":           {"minReaderVersion": 4},
	} {
		d := newDelta(t)
		d.append("a", 1)
		d.Commit(dt.Object{"protocol": dt.Object{"minReaderVersion": 1, "writerFeatures": []string{"onlyForWriters"}}})
		d.wantIDs("1")
		d.Commit(dt.Object{"protocol": protocol})
		d.wantDamage(ErrUnsupported, words)
	}
}

func TestDeltaTableWithFoldersIsNoSchema(t *testing.T) {
	d := newDelta(t)
	d.append("r4/a", 1)
	d.want("SELECT table_schema, table_name FROM information_schema.columns WHERE table_schema <> 'information_schema'", "default|t")
}

func TestDeltaTableThatIsMadeAgainIsAnother(t *testing.T) {
	d := newDelta(t)
	d.append("a", 1, 3)
	d.run("CREATE INDEX i USING bloom ON t (id)")
	d.wantIDs("1 3")
	must(t, os.RemoveAll(d.pathOf("")))
	d = deltaIn(d.lake)
	d.Metadata["id"] = "table-2"
	d.append("a", 2, 4)
	d.want("SELECT id FROM t WHERE id = 2", "2")
	d.run("UPDATE INDEX i")
	d.Commit(dt.Add(dt.With(d.IDs("a", 5, 7), "modificationTime", 2000)))
	d.want("SELECT id FROM t WHERE id = 5", "5")
}

// spyingStore tells of the listings and the files that an engine asks for.
type spyingStore struct {
	local.Store
	see func(path string, listed []storage.Entry)
}

func (s spyingStore) List(ctx context.Context, dir string, options storage.ListOptions) ([]storage.Entry, error) {
	entries, err := s.Store.List(ctx, dir, options)
	s.see(dir, entries)
	return entries, err
}

func (s spyingStore) Open(ctx context.Context, path string, want storage.Identity) (storage.File, error) {
	s.see(path, nil)
	return s.Store.Open(ctx, path, want)
}

func TestDeltaReadsOnlyTheEndOfItsLog(t *testing.T) {
	var listed, opened []string
	store := spyingStore{see: func(path string, entries []storage.Entry) {
		for _, entry := range entries {
			listed = append(listed, strings.TrimLeft(entry.Name, "0"))
		}
		if strings.Contains(path, "_delta_log/") {
			opened = append(opened, strings.TrimLeft(filepath.Base(path), "0"))
		}
	}}
	d := deltaIn(newLakeOn(t, Config{Threads: 1}, store))
	check := func(wantListed, wantOpened string) {
		t.Helper()
		last, err := store.Stat(t.Context(), d.pathOf(dt.LogPath(d.Next-1, "json")))
		must(t, err)
		time.Sleep(last.Unsettled())
		listed, opened = nil, nil
		d.want("SELECT id FROM '"+d.pathOf("")+"' WHERE id = 1", "1")
		if got := strings.Join(listed, " "); got != wantListed || strings.Join(opened, " ") != wantOpened {
			t.Errorf("listed %q and opened %q", got, opened)
		}
	}
	for id := range int64(3) {
		d.append(fmt.Sprint("f", id), id)
	}
	d.Checkpoint()
	d.append("f3", 3)
	check("_delta_log 2.checkpoint.parquet 2.json 3.json", "2.checkpoint.parquet 3.json")
	check("_delta_log 2.checkpoint.parquet 2.json 3.json", "")
	d.Commit(d.Remove("f0"))
	d.Checkpoint()
	d.append("f5", 5)
	check("_delta_log 2.checkpoint.parquet 2.json 3.json 4.checkpoint.parquet 4.json 5.json", "4.json 5.json")
	check("_delta_log 4.checkpoint.parquet 4.json 5.json", "")
}

func TestDeltaLogOfManyCommitsAndALongOne(t *testing.T) {
	d := newDelta(t)
	file := d.IDs("a", 1)
	for range 70 {
		d.Commit(dt.Add(file))
		d.Commit(d.Remove("a"))
	}
	padding := dt.Object{"commitInfo": dt.Object{"note": strings.Repeat("x", 5<<20)}}
	d.Commit(padding, dt.Add(d.IDs("b", 2)))
	d.wantIDs("2")
}
