package engine

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/local"
)

// smallTable writes t with two files in each of the partitions p=0, 1 and 2. File f of p has the ids 100p+10f to 100p+10f+7.
func smallTable(l *lake) {
	for p := range 3 {
		for f := range 2 {
			l.write(fmt.Sprintf("t/p=%d/%d", p, f), idFile(span(100*p+10*f, 8)...))
		}
	}
}

// status returns SHOW INDEX's files covered, stale and new, and its status.
func (l *lake) status(name string) string {
	l.Helper()
	values := strings.Split(l.run("SHOW INDEX "+name).String(), "|")
	return strings.Join(values[len(values)-4:], " ")
}

func (l *lake) wantStatus(name, want string) {
	l.Helper()
	if got := l.status(name); got != want {
		l.Fatalf("SHOW INDEX %s says %q, want %q", name, got, want)
	}
}

// indexFiles returns the paths of the files in the index folder, without the lock.
func (l *lake) indexFiles() (paths []string) {
	l.Helper()
	must(l, filepath.WalkDir(l.config.IndexDir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && entry.Name() != "lock" {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

// wantTidy checks that just the registry, one manifest and one segment are stored, with its pages if it is a run.
func (l *lake) wantTidy() {
	l.Helper()
	isPages := func(path string) bool { return strings.HasSuffix(path, ".pages") }
	files := l.indexFiles()
	if others := slices.DeleteFunc(slices.Clone(files), isPages); len(others) != 3 || len(files) > 4 {
		l.Fatalf("the index folder holds %q", files)
	}
}

func (l *lake) indexMentions(text string) bool {
	l.Helper()
	for _, path := range l.indexFiles() {
		data, err := os.ReadFile(path)
		if must(l, err); bytes.Contains(data, []byte(text)) {
			return true
		}
	}
	return false
}

func TestUpdateReadsOnlyWhatChanged(t *testing.T) { eachKind(t, checkUpdateReadsOnlyWhatChanged) }

func checkUpdateReadsOnlyWhatChanged(t *testing.T, kind string) {
	writer := newLake(t, Config{})
	smallTable(writer)
	writer.run("CREATE INDEX i USING " + kind + " ON t (id)")
	writer.wantStatus("i", "6 0 0 OK")
	// A long-lived engine, which has the index open, must see what the other one does.
	reader := newLake(t, writer.config)
	reader.want("SELECT p FROM t WHERE id = 211", "2")

	writer.write("t/p=0/0", idFile(span(500, 8)...))
	writer.write("t/p=3/0", idFile(501))
	must(t, os.Remove(filepath.Join(writer.config.Warehouse, "t/p=2/1")))
	got := reader.want("SELECT p FROM t WHERE id IN (501, 1, 211)", "0", "3")
	if warned := reader.warned(); got.FilesUnindexed != 2 || got.FilesOpened != 2 || strings.Count(warned, "UPDATE INDEX i") != 1 {
		t.Errorf("with stale files: %+v, warned %q", got.Stats, warned)
	}
	reader.wantStatus("i", "4 2 1 Out-of-sync")

	for _, wantOpened := range []int64{2, 0} {
		if got := newLake(t, writer.config).run("UPDATE INDEX i"); got.FilesOpened != wantOpened {
			t.Errorf("UPDATE INDEX opened %d files, want %d", got.FilesOpened, wantOpened)
		}
	}
	if got := reader.want("SELECT p FROM t WHERE id = 505", "0"); got.FilesUnindexed != 0 || got.StripesRead != 1 || reader.warned() != "" {
		t.Errorf("after UPDATE INDEX: %+v", got.Stats)
	}
	reader.wantStatus("i", "6 0 0 OK")
	if reader.wantTidy(); reader.indexMentions("p=2/1") {
		t.Error("the deleted file's filters are still stored")
	}

	must(t, os.RemoveAll(filepath.Join(writer.config.Warehouse, "t")))
	reader.wantStatus("i", "0 6 0 Table Deleted")
	reader.wantError("UPDATE INDEX i", ErrNotFound, "DROP INDEX i")
	if reader.run("DROP INDEX i"); len(reader.indexFiles()) != 1 {
		t.Errorf("after DROP INDEX: %q", reader.indexFiles())
	}
}

func TestFileRewrittenWithTheSameSizeTimeAndTail(t *testing.T) {
	eachKind(t, checkFileRewrittenWithTheSameSizeTimeAndTail)
}

func checkFileRewrittenWithTheSameSizeTimeAndTail(t *testing.T, kind string) {
	l := newLake(t, Config{})
	before, after := idFile(1, 2, 3, 4, 5), idFile(1, 2, 9, 4, 5)
	if len(before) != len(after) || !bytes.Equal(before[len(before)-60:], after[len(after)-60:]) {
		t.Fatal("the two versions should differ only inside a stripe")
	}
	path := l.write("t/0", before)
	l.run("CREATE INDEX i USING " + kind + " ON t (id)")
	l.want("SELECT id FROM t WHERE id = 9")
	info, err := os.Stat(path)
	must(t, err)
	l.write("t/0", after)
	must(t, os.Chtimes(path, info.ModTime(), info.ModTime()))
	if got := l.want("SELECT id FROM t WHERE id IN (3, 9)", "9"); got.FilesUnindexed != 1 {
		t.Errorf("%+v", got.Stats)
	}
}

// meddlingStore calls a function after each data file has been opened.
type meddlingStore struct {
	local.Store
	opened func(path string)
}

func (s meddlingStore) Open(ctx context.Context, path string, want storage.Identity) (storage.File, error) {
	defer s.opened(path)
	return s.Store.Open(ctx, path, want)
}

func TestFileChangedDuringTheBuild(t *testing.T) { eachKind(t, checkFileChangedDuringTheBuild) }

func checkFileChangedDuringTheBuild(t *testing.T, kind string) {
	// The change comes at each of the build's reads of the file in turn.
	for turn, opens := 1, 1; turn <= opens; turn++ {
		plain := newLake(t, Config{Threads: 1})
		smallTable(plain)
		opens = 0
		l := newLakeOn(t, plain.config, meddlingStore{opened: func(path string) {
			if strings.HasSuffix(path, "p=1/0") {
				if opens++; opens == turn {
					plain.write("t/p=1/0", idFile(span(700, 8)...))
				}
			}
		}})
		l.run("CREATE INDEX i USING " + kind + " ON t (id)")
		plain.want("SELECT id FROM t WHERE id IN (100, 107, 700, 707)", "700", "707")
		plain.run("UPDATE INDEX i")
		if got := plain.want("SELECT id FROM t WHERE id = 700", "700"); got.StripesRead != 1 {
			t.Errorf("change at read %d: %+v", turn, got.Stats)
		}
	}
}

func TestPartitionsOfAnIndex(t *testing.T) {
	l := newLake(t, Config{})
	smallTable(l)
	wantRead := func(stripes int64) {
		t.Helper()
		if got := l.want("SELECT id FROM t WHERE id = -1"); got.StripesRead != stripes || got.FilesUnindexed != 0 || l.warned() != "" {
			t.Fatalf("got %+v, want %d stripes read", got.Stats, stripes)
		}
	}
	l.run("CREATE INDEX i USING bloom ON t (id) WHERE p = ? WITH (autoload = false, level = 'STRIPE')", 0)
	wantRead(8)
	l.wantError("CREATE INDEX i USING bloom ON t (id) WHERE p IN (0)", ErrExists, "these partitions")
	l.wantError("CREATE INDEX i USING bloom ON t (id) WITH (bloom.fpp = 0.1) WHERE p = 1", ErrExists, "other properties")
	l.wantError("CREATE INDEX I USING bloom ON t (other)", ErrExists, "hive.default.t (id)")
	l.run("CREATE INDEX IF NOT EXISTS i USING bloom ON t (other)")

	if got := l.run("CREATE INDEX i USING bloom ON t (id) WHERE p >= 2"); got.FilesOpened != 2 {
		t.Errorf("adding a partition: %+v", got.Stats)
	}
	wantRead(4)
	l.run("DROP INDEX i WHERE p = 0")
	if wantRead(8); l.indexMentions("p=0/") {
		t.Error("the dropped partition's filters are still stored")
	}
	l.write("t/p=3/0", idFile(300))
	l.run("UPDATE INDEX i")
	wantRead(8)
	if shown := l.run("SHOW INDEX").String(); !strings.Contains(shown, "|p = (0); also p >= 2; except p = 0|") || !strings.HasSuffix(shown, "|3|0|0|OK") {
		t.Errorf("SHOW INDEX: %s", shown)
	}
	l.run("CREATE INDEX i USING bloom ON t (id)")
	wantRead(0)
	l.wantTidy()
}

func TestNamesOfIndexes(t *testing.T) {
	l := newLake(t, Config{})
	smallTable(l)
	for _, name := range []string{`"../../outside"`, `"/"`, `"."`, `"猴"`, `"` + strings.Repeat("long", 100) + `"`, "plain"} {
		l.run("CREATE INDEX " + name + " USING bloom ON t (id)")
		l.wantStatus(name, "6 0 0 OK")
	}
	if beside, err := os.ReadDir(filepath.Dir(l.config.IndexDir)); err != nil || len(beside) != 1 {
		t.Errorf("beside the index folder: %v, %v", beside, err)
	}
	l.wantError(`ALTER INDEX plain RENAME TO "/"`, ErrExists)
	l.run("ALTER INDEX PLAIN RENAME TO renamed")
	l.wantError("SHOW INDEX plain", ErrNotFound)
	l.run("CREATE INDEX plain USING bloom ON ? (id)", filepath.Join(l.config.Warehouse, "t/p=1/0"))
	l.run("DROP INDEX renamed")
	l.wantStatus("plain", "1 0 0 OK")
	if got := l.run("SELECT id FROM ? WHERE id = 107", filepath.Join(l.config.Warehouse, "t/p=1/0")); got.Rows != 1 || got.StripesRead != 1 {
		t.Errorf("on a path: %+v", got.Stats)
	}

	inside := newLake(t, Config{Warehouse: l.config.Warehouse, IndexDir: filepath.Join(l.config.Warehouse, "t/indexes")})
	inside.wantError("CREATE INDEX i USING bloom ON t (id)", ErrInvalid, "--index-dir")
}

func TestShardsBuildTheSameIndex(t *testing.T) {
	l := newLake(t, Config{})
	smallTable(l)
	const create = "CREATE INDEX i USING bloom ON t (id) WHERE p < 2"
	shards := l.run("SHOW SHARDS 3 FOR " + create).rows
	if len(shards) != 3 {
		t.Fatalf("got the shards %q", shards)
	}
	for _, shard := range append(shards, shards[0]) {
		newLake(t, l.config).run("BUILD SHARD ?", strings.SplitN(shard, "|", 3)[2])
	}
	l.want("SHOW INDEX")
	if got := newLake(t, l.config).run(create); got.FilesOpened != 0 {
		t.Errorf("the commit opened %d files", got.FilesOpened)
	}
	l.wantStatus("i", "4 0 0 OK")
	l.wantTidy()
	l.want("SHOW SHARDS 3 FOR UPDATE INDEX i")
	l.wantError("BUILD SHARD 'nonsense'", ErrValue, "SHOW SHARDS")
}
