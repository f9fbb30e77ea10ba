package engine

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/local"
)

const createByFolders = "CREATE INDEX i USING bloom ON t (id) WITH (freshness = 'folders')"

// listingStore notes which folders of the table t are read.
type listingStore struct {
	local.Store
	listed *sync.Map
}

func (s listingStore) List(ctx context.Context, dir string, options storage.ListOptions) ([]storage.Entry, error) {
	if at := strings.Index(dir+"/", "/t/"); at >= 0 {
		s.listed.Store(dir[at+1:], true)
	}
	return s.Store.List(ctx, dir, options)
}

type foldersLake struct {
	*lake
	listed *sync.Map
}

// newFoldersLake has the ids 0 to 23, in two files for each of three partitions.
func newFoldersLake(t *testing.T, config Config) foldersLake {
	listed := new(sync.Map)
	l := foldersLake{newLakeOn(t, config, listingStore{listed: listed}), listed}
	if config.Warehouse == "" {
		for n := range 6 {
			l.write(fmt.Sprintf("t/p=%d/%d", n/2, n%2), idFile(span(4*n, 4)...))
		}
		l.run(createByFolders)
	}
	return l
}

// wantListing checks a query's rows, and the folders that it reads.
func (l foldersLake) wantListing(statement, rows string, folders ...string) {
	l.Helper()
	l.listed.Clear()
	got := l.run(statement).String()
	var listed []string
	for folder := range l.listed.Range {
		listed = append(listed, folder.(string))
	}
	slices.Sort(listed)
	if got != rows || !slices.Equal(listed, folders) {
		l.Fatalf("%s\n got %q after listing %q\nwant %q after listing %q", statement, got, listed, rows, folders)
	}
}

func TestOnlyChangedFoldersAreListed(t *testing.T) {
	t.Parallel()
	l := newFoldersLake(t, Config{})
	l.wantDefinition("i", "i|hive.default.t|id|bloom|all|"+storedDefaults+", freshness=folders|6|0|0|OK")
	for range 2 {
		l.wantListing("SELECT p FROM t WHERE id = 9", "1")
		l.wantListing("SELECT count(*) FROM t WHERE p > 0", "16")
	}
	if got := l.run("SELECT * FROM t WHERE id = 9"); got.Files != 6 || got.FilesOpened != 1 || got.Stripes != 6 {
		t.Errorf("the lookup took %+v", got.Stats)
	}
	l.write("t/p=1/new", idFile(100))
	l.wantListing("SELECT p FROM t WHERE id = 100", "1", "t/p=1")
	l.write("t/p=3/new", idFile(100))
	l.wantListing("SELECT p FROM t WHERE id = 100", "1\n3", "t", "t/p=1", "t/p=3")
	l.run("UPDATE INDEX i")
	l.run("ALTER INDEX i RENAME TO j")
	newFoldersLake(t, l.config).wantListing("SELECT p FROM t WHERE id = 100", "1\n3")
}

func TestRenameAndPartialDropKeepTheListingsWhole(t *testing.T) {
	eachKind(t, func(t *testing.T, kind string) {
		l := newLake(t, Config{})
		smallTable(l)
		l.run("CREATE INDEX i USING " + kind + " ON t (id) WITH (freshness = 'folders')")
		l.run("ALTER INDEX i RENAME TO j")
		newFoldersLake(t, l.config).wantListing("SELECT p FROM t WHERE id = 111", "1")
		l.run("DROP INDEX j WHERE p = 1")
		newLake(t, l.config).want("SELECT p FROM t WHERE id IN (1, 111)", "0", "1")
	})
}

func TestAStricterReaderListsEveryFolder(t *testing.T) {
	t.Parallel()
	l := newFoldersLake(t, Config{})
	all := []string{"t", "t/p=0", "t/p=1", "t/p=2"}
	plain := newFoldersLake(t, Config{Warehouse: l.config.Warehouse, IndexDir: l.config.IndexDir, NoIndex: true})
	plain.wantListing("SELECT p FROM t WHERE id = 9", "1", all...)
	l.run("CREATE INDEX strict USING bloom ON t (id + 1)")
	l.wantListing("SELECT p FROM t WHERE id = 9", "1", all...)
}

func TestWhatChangesUnderAnUnchangedFolder(t *testing.T) {
	t.Parallel()
	l := newFoldersLake(t, Config{})
	l.write("t/p=0/empty", nil)
	must(t, os.Symlink(l.write("elsewhere", idFile(50)), filepath.Join(l.config.Warehouse, "t/p=0/link")))
	l.run("UPDATE INDEX i")
	l.want("SELECT id FROM t WHERE id IN (50, 51, 52)", "50")
	l.write("t/p=0/empty", idFile(51))
	l.write("elsewhere", idFile(52))
	l.want("SELECT id FROM t WHERE id IN (50, 51, 52)", "51", "52")

	// A rewrite in place is seen by a query that opens the file, and by the index statements.
	l.write("t/p=2/1", idFile(20, 60))
	l.want("SELECT id FROM t WHERE id IN (20, 21, 60)", "20", "60")
	l.wantError("CHECK INDEXES", ErrChanged, "Out-of-sync")
	l.run("UPDATE INDEXES")
	newFoldersLake(t, l.config).want("SELECT id FROM t WHERE id = 60", "60")
}

// changeNames adds, removes or renames a file or a folder, and writes no file in place.
func (m *lakeModel) changeNames() {
	onDisk := func(path string) string { return filepath.Join(m.config.Warehouse, path) }
	path, other := m.anyPath(), m.anyPath()
	_, exists := m.files[path]
	must(m, os.MkdirAll(filepath.Dir(onDisk(path)), 0o777))
	must(m, os.MkdirAll(filepath.Dir(onDisk(other)), 0o777))
	switch choice := m.random.IntN(5); {
	case choice == 0 && exists:
		must(m, os.Remove(onDisk(path)))
		delete(m.files, path)
	case choice == 1 && exists && other != path:
		must(m, os.Rename(onDisk(path), onDisk(other)))
		m.files[other] = m.files[path]
		delete(m.files, path)
	case choice == 2:
		must(m, os.Rename(onDisk("t/p=0"), onDisk("spare")))
		must(m, os.Rename(onDisk("t/p=1"), onDisk("t/p=0")))
		must(m, os.Rename(onDisk("spare"), onDisk("t/p=1")))
		swapped := map[string][]int{}
		for path, ids := range m.files {
			swapped[strings.NewReplacer("p=0", "p=1", "p=1", "p=0").Replace(path)] = ids
		}
		m.files = swapped
	default:
		m.files[path] = m.random.Perm(modelKeys)[:10]
		must(m, os.Rename(m.write("staged", idFile(m.files[path]...)), onDisk(path)))
	}
}

// Nothing here pauses, so changes fall right before and right after builds.
func TestFoldersAgainstModel(t *testing.T) {
	t.Parallel()
	m := &lakeModel{newLake(t, Config{}), rand.New(rand.NewPCG(5, 6)), map[string][]int{}}
	plain := newLake(t, Config{Warehouse: m.config.Warehouse, NoIndex: true})
	for p := range 3 {
		path := fmt.Sprintf("t/p=%d/fixed", p)
		m.files[path] = span(10*p, 10)
		m.write(path, idFile(m.files[path]...))
	}
	m.run(createByFolders)
	for range 100 {
		m.changeNames()
		if m.random.IntN(2) == 0 {
			newLake(t, m.config).run("UPDATE INDEX i")
		}
		for range m.random.IntN(4) {
			m.checkLookup(plain)
		}
	}
}
