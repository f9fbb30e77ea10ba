package engine

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/minisql/minisql/internal/storage/local"
)

// sharedLake has the tables t and public and an index folder that anyone may read, whatever the umask is.
func sharedLake(t *testing.T) *lake {
	umask := syscall.Umask(0o022)
	t.Cleanup(func() { syscall.Umask(umask) })
	root := t.TempDir()
	l := newLake(t, Config{Warehouse: filepath.Join(root, "above/warehouse"), IndexDir: filepath.Join(root, "indexes")})
	l.write("t/k=1/a", idFile(1))
	l.write("t/k=2/b", idFile(2))
	l.write("public/a", idFile(3))
	l.write("../far/away/c", idFile(4))
	must(t, os.Symlink(filepath.Join(root, "above/far/away/c"), filepath.Join(l.warehouse(), "t/k=2/link")))
	return l
}

func (l *lake) chmod(path string, mode fs.FileMode) {
	l.Helper()
	must(l, os.Chmod(filepath.Join(l.warehouse(), path), mode))
}

// wantModes checks the mode of each file or folder of the index folder that matches a pattern.
func (l *lake) wantModes(pattern string, want fs.FileMode) {
	l.Helper()
	paths, err := filepath.Glob(filepath.Join(l.config.IndexDir, pattern))
	if err != nil || len(paths) == 0 {
		l.Fatalf("nothing matches %s: %v", pattern, err)
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		must(l, err)
		if info.Mode().Perm() != want {
			l.Errorf("%s has the mode %o, want %o", path, info.Mode().Perm(), want)
		}
	}
}

func TestIndexIsNoMoreReadableThanItsSources(t *testing.T) {
	eachKind(t, checkIndexIsNoMoreReadableThanItsSources)
}

func checkIndexIsNoMoreReadableThanItsSources(t *testing.T, kind string) {
	for _, c := range []struct {
		path                 string
		mode, folders, files fs.FileMode
	}{
		{"public", 0o700, 0o755, 0o644},
		{"../..", 0o700, 0o755, 0o644}, // it guards the index too
		{"..", 0o711, 0o755, 0o644},
		{"..", 0o700, 0o700, 0o600},
		{"t", 0o700, 0o700, 0o600},
		{"t", 0o711, 0o700, 0o600},
		{"t/k=2", 0o744, 0o700, 0o600},
		{"t/k=2", 0o750, 0o750, 0o640},
		{"t/k=2/b", 0o600, 0o700, 0o600},
		{"t/k=2/b", 0o640, 0o750, 0o640},
		{"t/k=2/b", 0o604, 0o700, 0o600},
		{"../far", 0o700, 0o700, 0o600},
	} {
		for _, isLater := range []bool{false, true} {
			l := sharedLake(t)
			if isLater {
				l.run("CREATE INDEX i USING " + kind + " ON t (id)")
			}
			l.chmod(c.path, c.mode)
			l.run("CREATE INDEX IF NOT EXISTS i USING " + kind + " ON t (id)")
			l.run("UPDATE INDEX i")
			l.wantModes("i-1.index", c.folders)
			l.wantModes("i-1.index/*", c.files)
			l.wantModes("indexes", c.files)
			if t.Failed() {
				t.Fatalf("with %s of mode %o, after the build: %v", c.path, c.mode, isLater)
			}
		}
	}
}

func TestUpdateThatFailsStillNarrowsTheIndex(t *testing.T) {
	eachKind(t, checkUpdateThatFailsStillNarrowsTheIndex)
}

func checkUpdateThatFailsStillNarrowsTheIndex(t *testing.T, kind string) {
	l := sharedLake(t)
	l.run("CREATE INDEX i USING " + kind + " ON t (id)")
	must(t, os.Symlink(filepath.Join(l.warehouse(), "public/a"), filepath.Join(l.config.IndexDir, "i-1.index/notes")))
	l.chmod("t", 0o700)
	l.write("t/_delta_log/0.json", []byte("{}"))
	l.wantError("UPDATE INDEXES", ErrCorrupt, "Delta")
	l.wantModes("i-1.index", 0o700)
	l.wantModes("i-1.index/1-*", 0o600)
	l.wantModes("indexes", 0o600)
	l.wantModes("i-1.index/notes", 0o644)
}

// privateStore stands for a user who may not enter one folder.
type privateStore struct {
	local.Store
	folder string
}

func (s privateStore) ReadFile(ctx context.Context, path string) ([]byte, string, error) {
	if strings.Contains(path, s.folder) {
		return nil, "", fs.ErrPermission
	}
	return s.Store.ReadFile(ctx, path)
}

func TestSomeoneElsesPrivateIndexHidesNoOther(t *testing.T) {
	l := sharedLake(t)
	l.run("CREATE INDEX open USING bloom ON public (id)")
	l.run("CREATE INDEX secret USING bloom ON t (id)")
	other := newLakeOn(t, l.config, privateStore{folder: "secret-1.index"})
	rows := other.run("SHOW INDEX").rows
	if len(rows) != 2 || !strings.HasSuffix(rows[0], "|OK") || !strings.HasSuffix(rows[1], "|NULL|Private") {
		t.Errorf("the indexes are %q", rows)
	}
	other.want("SELECT id FROM t WHERE id = 2", "2")
}

func TestPrivateIndexBesideAPublicOne(t *testing.T) { eachKind(t, checkPrivateIndexBesideAPublicOne) }

func checkPrivateIndexBesideAPublicOne(t *testing.T, kind string) {
	l := sharedLake(t)
	l.chmod("t", 0o700)
	l.run("CREATE INDEX secret USING " + kind + " ON t (id)")
	l.run("CREATE INDEX open USING " + kind + " ON public (id)")
	l.wantModes("indexes", 0o644)
	l.wantModes("open-1.index/*", 0o644)

	l.run("ALTER INDEX secret RENAME TO hidden")
	l.run("DROP INDEX hidden WHERE k = 1")
	l.wantModes("secret-1.index", 0o700)
	l.wantModes("secret-1.index/*", 0o600)
	l.run("DROP INDEX open")
	l.wantModes("indexes", 0o600)
}

func TestOtherPeoplesFilesInTheIndexFolderStay(t *testing.T) {
	const content = "someone's notes"
	l := sharedLake(t)
	put := func(name, content string) {
		path := filepath.Join(l.config.IndexDir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		must(t, os.WriteFile(path, []byte(content), 0o666))
	}
	wantKept := func(pattern, content string) {
		t.Helper()
		paths, _ := filepath.Glob(filepath.Join(l.config.IndexDir, pattern))
		if !slices.ContainsFunc(paths, func(path string) bool {
			data, err := os.ReadFile(path)
			return err == nil && string(data) == content
		}) {
			t.Errorf("%s is gone or changed", pattern)
		}
	}
	for _, theirs := range []string{content, ""} {
		put("indexes", theirs)
		for _, statement := range []string{"CREATE INDEX i USING bloom ON t (id)", "UPDATE INDEXES", "DROP INDEX i", "CREATE TABLE d (id bigint) WITH (external_location = 't')"} {
			l.wantError(statement, ErrInvalid, "did not write", "--index-dir")
		}
		l.want("SELECT id FROM t WHERE id = 2", "2")
		wantKept("indexes", theirs)
	}
	must(t, os.Remove(filepath.Join(l.config.IndexDir, "indexes")))

	names := []string{
		"lock", ".indexes2024", "notes-abcdefghijklmnop.table.bak", "notes-reference_tables.table",
		"i-1.index/1-notes.segment", "i-1.index/1-notes.manifest", "i-1.index/1-abcdefghijklmnop.segment.bak",
	}
	for _, name := range names {
		put(name, content)
	}
	l.run("CREATE INDEX i USING bloom ON t (id)")
	put("notes-abcdefghijklmnop.table", content)
	l.run("UPDATE INDEX i")
	wantKept("notes-abcdefghijklmnop.table", content)
	must(t, os.Remove(filepath.Join(l.config.IndexDir, "notes-abcdefghijklmnop.table")))

	put("indexes", content)
	l.run("UPDATE INDEXES")
	wantKept("indexes-*.unreadable", content)
	l.warned()
	l.run("DROP INDEX i")
	for _, name := range names {
		wantKept(name, content)
	}
	if notes := l.warned(); strings.Contains(notes, "damaged") {
		t.Errorf("the notes are %q", notes)
	}
}
