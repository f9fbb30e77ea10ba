package engine

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/minisql/minisql/internal/output/guard"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/local"
)

// wantMatches checks the ids in the files that a path names.
func (l *lake) wantMatches(path, ids string) result {
	l.Helper()
	return l.want("SELECT id FROM '"+path+"' ORDER BY id", strings.Fields(ids)...)
}

func TestGlobMatches(t *testing.T) {
	l := newLake(t, Config{Warehouse: filepath.Join(t.TempDir(), "lake[1]")})
	l.writeNumbered("t/a.orc", "t/b.orc", "t/ab", "t/x/a.orc", "t/x/y/a.orc", "t/z.orc/f", `t/x/c\[!`, "t/.c.orc", "t/_tmp/a.orc")
	l.write("t/empty.orc", nil)
	for pattern, ids := range map[string]string{
		"t/*": "1 2 3 4 5 6 7", "t/**": "1 2 3 4 5 6 7", "t/*.orc": "1 2 6", "t/a?": "3", "t/[a-b].orc": "1 2", "t/[!a].orc": "2 6",
		"t/[^a].orc": "2 6", "t/*/a.orc": "4", "t/**/a.orc": "1 4 5", "t/**/**/y/*": "5", "t/*/": "4 5 6 7", "t/[ax]*/**": "4 5 7",
		"t/?//./y": "5", "[t]/x/y": "5", "./[t]/ab": "3", "t/x/../a*": "1 3", `t/x/?\[[]!`: "7", "t/_tmp/*": "9",
	} {
		l.wantMatches(pattern, ids)
	}
	l.wantMatches(l.warehouse()+"/t/?.orc", "1 2 6")
	l.wantMatches("file://"+l.warehouse()+"/t/?.orc", "1 2 6")
	for _, pattern := range []string{"t/*.avro", "t/*.ORC", "u/*", "t/ab/*", "t/.c*", "t/_*/*", "t/e*", "t/keys*.csv"} {
		l.wantError("TABLE '"+pattern+"'", ErrNotFound, "'"+pattern+"' matches no data file")
	}
	l.wantError("TABLE 'u'", ErrNotFound, "no such folder or file")
}

func TestGlobLooksInTheCurrentFolderFirst(t *testing.T) {
	l := newLake(t, Config{})
	l.writeNumbered("a1", "b1", "here/a2")
	t.Chdir(filepath.Join(l.warehouse(), "here"))
	l.wantMatches("a?", "3")
	l.wantMatches("b?", "2")
	l.wantMatches("../?1", "1 2")
}

func TestVeryNameWinsOverGlob(t *testing.T) {
	l := newLake(t, Config{})
	l.writeNumbered("t/odd[1]/f", "t/odd1/f", "t/open[/f", "t/{a,b}/f", "t/keys1.csv/f")
	l.wantMatches("t/odd[1]", "1")
	l.wantMatches("t/odd[1]/*", "1")
	l.wantMatches("t/odd[12]/*", "2")
	l.write("t/odd1/g", idFile(6))
	l.wantError("TABLE 't/odd[1]/g'", ErrNotFound, "matches no data file")
	l.wantMatches("t/open[/?", "3")
	l.wantMatches("t/{a,b}/?", "4")
	l.wantMatches("t/keys*.csv", "5")
	l.write("t/keys*.csv", []byte("id\n9\n"))
	l.wantMatches("t/keys*.csv", "9")
}

func TestGlobMistakes(t *testing.T) {
	l := newLake(t, Config{})
	l.writeNumbered("t/a")
	for pattern, words := range map[string]string{"t/[a": "no set", "t/*/x[]": "no set", "t/**.orc": "stand alone", "t/*/../*": ".. cannot"} {
		l.wantError("TABLE '"+pattern+"'", ErrInvalid, pattern, words)
	}
	l.wantError("TABLE 's3://lake*/t.csv'", ErrUnsupported, "name of its bucket")
	l.wantError("TABLE 't/{a,b}'", ErrUnsupported, "{a,b}", "UNION ALL")
	l.wantError("TABLE 't/*.{orc,parquet}'", ErrUnsupported, "{a,b}", "UNION ALL")
	for _, statement := range []string{
		"CREATE INDEX i USING bloom ON 't/*' (id)", "SHOW CREATE TABLE 't/*'", "CREATE TABLE u (id bigint) WITH (external_location = 't/*')",
	} {
		l.wantError(statement, ErrUnsupported, "glob", "name the folder")
	}
}

// Trying each way to share the folders among the ** would never end.
func TestGlobWithManyDoubleStars(t *testing.T) {
	l := newLake(t, Config{})
	l.writeNumbered("t/" + strings.Repeat("a/", 60) + "f")
	l.wantMatches("t/"+strings.Repeat("**/a/", 30)+"f", "1")
	l.wantError("TABLE 't/"+strings.Repeat("**/a/", 30)+"g'", ErrNotFound, "matches no data file")
}

// folderRecorder notes the names of the folders that are listed in full.
type folderRecorder struct {
	local.Store
	mutex sync.Mutex
	names []string
}

func (s *folderRecorder) List(ctx context.Context, dir string, options storage.ListOptions) ([]storage.Entry, error) {
	entries, err := s.Store.List(ctx, dir, options)
	if err == nil && (options.Only == nil || options.OnlyIf != "") {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.names = append(s.names, filepath.Base(dir))
	}
	return entries, err
}

func TestGlobPartitions(t *testing.T) {
	store := new(folderRecorder)
	l := newLakeOn(t, Config{}, store)
	l.writeNumbered("t/day=1/a", "t/day=1/b", "t/day=2/a", "t/day=3/a", "t/day=none/a")
	l.want("SELECT id, day + 1 FROM 't/day=[12]/a' ORDER BY id", "1|2", "3|3")
	if listed := slices.Compact(slices.Sorted(slices.Values(store.names))); !slices.Equal(listed, []string{"day=1", "day=2", "t"}) {
		t.Errorf("listed %q", listed)
	}
	if r := l.want("SELECT id FROM 't/day=?/a' WHERE day = 2", "3"); r.FilesOpened != 1 {
		t.Errorf("%d files opened", r.FilesOpened)
	}
	l.want("SELECT * FROM 't/day=1/[b]'", "2")
	l.want("SELECT id FROM 't/day=?/b' WHERE day = 2")
	l.want("SELECT count(*) FROM 't/day=?/a' WHERE day = 9", "0")
	l.wantError("SELECT count(*) FROM 't/day=?/c' WHERE day = 9", ErrNotFound, "'t/day=?/c'")

	// Looking for a column in the other partitions must keep to the glob.
	l.write("t/day=3/junk", []byte("no data file"))
	l.wantError("SELECT other FROM 't/day=?/a' WHERE day = 1", ErrNotFound, `"other"`)
}

func TestIndexOfTheFolderServesGlobs(t *testing.T) {
	for _, with := range []string{"", " WITH (freshness = 'folders')"} {
		l := newLake(t, Config{})
		l.write("t/day=1/a", idFile(1, 9))
		l.write("t/day=1/b", idFile(2, 5, 8))
		l.write("t/day=2/a", idFile(3, 5, 7))
		l.run("CREATE INDEX i USING bloom ON t (id)" + with)
		for range 3 { // later rounds find the tables cached
			l.want("SELECT count(*) FROM t WHERE id = 5", "2")
			l.wantPruned("SELECT day FROM 't/*/a' WHERE id = 5", "2")
			l.wantPruned("SELECT day FROM 't/*/b' WHERE id = 5", "1")
		}
		l.write("t/day=3/a", idFile(5))
		l.want("SELECT day FROM 't/*/a' WHERE id = 5 ORDER BY day", "2", "3")
	}
}

func TestGlobStaysOutOfTableFormats(t *testing.T) {
	for kind, marker := range map[string]string{
		"Iceberg": "metadata/v1.metadata.json", "Delta": "_delta_log/00000000000000000000.json", "Hudi": ".hoodie/hoodie.properties",
	} {
		l := newLake(t, Config{})
		l.writeNumbered("s/plain/f", "s/t/data/k=1/f", "s/t/"+marker, "links/f")
		l.symlink("links/inner", "../s/t/data")
		for _, pattern := range []string{"s/t/*", "s/[t]", "s/t/data/**", "s/*/data/*/f", "s/**/f", "links/*/*/f", "links/inner/*"} {
			l.wantError("TABLE '"+pattern+"'", ErrUnsupported, kind)
		}
		l.wantMatches("s/p*/f", "1")
	}
}

func TestGlobTakesOnlyWholeAcidPartitions(t *testing.T) {
	l := newLake(t, Config{TrustFolders: true})
	l.writeBelow("t/k=1", smallAcidTable())
	l.writeBelow("t/k=2", smallAcidTable())
	for _, pattern := range []string{"t/k=[1]", "t/k=[1]/*", "t/k=1/**"} {
		l.wantMatches(pattern, "1 3 4 5")
	}
	for _, pattern := range []string{"t/*/delta_*", "t/**/bucket_*", "t/k=1/delta_*/*", "t/k=1/" + filepath.Dir(firstDelta) + "/*"} {
		l.wantError("TABLE '"+pattern+"'", ErrUnsupported, "ACID")
	}
}

func TestGlobMatchesOnlyCommittedFilesOfAStream(t *testing.T) {
	l := newLake(t, Config{})
	l.writeNumbered("t/k=1/a1", "t/k=1/a2", "t/k=1/b1")
	l.write("t/_spark_metadata/0", []byte(`v1
{"path":"/t/k=1/a1","action":"add"}
{"path":"/t/k=1/b1","action":"add"}`))
	for _, pattern := range []string{"t/*/a*", "t/k=1/a*", "[t]/**/a?"} {
		l.wantMatches(pattern, "1")
	}
}

func TestS3Glob(t *testing.T) {
	store := storage.New(storage.Settings{})
	l := newLakeOn(t, Config{Warehouse: s3Folder(t)}, store)
	for i, path := range []string{"t/k=1/a", "t/k=1/b", "t/k=2/x/a", "t/odd[1]/c", "t/odd1/c"} {
		must(t, store.WriteFile(t.Context(), l.config.Warehouse+"/"+path, idFile(i+1)))
	}
	for pattern, ids := range map[string]string{"t/*/a": "1", "t/**/a": "1 3", "?/k=*": "1 2 3", "t/odd[1]/*": "4"} {
		l.wantMatches(pattern, ids)
		l.wantMatches(l.config.Warehouse+"/"+pattern, ids)
	}
	l.want("SELECT id FROM 't/**/a' WHERE k = 2", "3")
	l.wantError("TABLE 't/*/z'", ErrNotFound, "'t/*/z'")
}

func TestOutputMayLieBesideAGlobsFiles(t *testing.T) {
	l := newLake(t, Config{})
	dir, linked := t.TempDir(), t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "a.parquet"), idFile(1), 0o666))
	must(t, os.Symlink(linked, filepath.Join(dir, "link")))
	for path, isRefused := range map[string]bool{
		dir + "/out.csv": false, dir + "/out.parquet": true, linked + "/out.csv": false, linked + "/out.parquet": true,
	} {
		target, err := guard.LakeOf(t.Context(), l.db).Check(t.Context(), path, path)
		must(t, err)
		_, err = collect(target.Watch(t.Context()), l.db, "TABLE '"+dir+"/**/*.parquet'")
		must(t, err)
		if refusal := target.Refusal(); (refusal != nil) != isRefused {
			t.Errorf("%s: %v", path, refusal)
		}
	}
}
