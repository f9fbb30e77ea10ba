package engine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/minisql/minisql/internal/storage"
)

const (
	declareOverFolder    = "CREATE TABLE IF NOT EXISTS d (id bigint) WITH (external_location = 't')"
	inFolder, inDeclared = "1", "2"
)

// shadowedLake has a folder d, and a folder t that a declaration can put in its place.
func shadowedLake(t *testing.T) *lake {
	l := newLake(t, Config{})
	l.write("d/0", idFile(1))
	l.write("t/0", idFile(2))
	return l
}

func (l *lake) copies() []string {
	paths, err := filepath.Glob(filepath.Join(l.config.IndexDir, "*.table*"))
	must(l, err)
	return paths
}

func TestDeclarationAtEachFailingWrite(t *testing.T) {
	for _, killed := range []bool{true, false} {
		for statement, after := range map[string]string{declareOverFolder: inDeclared, "DROP TABLE IF EXISTS d": inFolder} {
			for step := 1; ; step++ {
				l, before := shadowedLake(t), inFolder
				if after == inFolder {
					l.run(declareOverFolder)
					before = inDeclared
				}
				left := step
				_, err := newLakeOn(t, l.config, dyingStore{left: &left, failure: syscall.ENOSPC, killed: killed}).try(statement)
				if err != nil {
					l.want("SELECT id FROM d", before)
				} else {
					l.want("SELECT id FROM d", after)
				}
				l.run(statement)
				l.run("CREATE TABLE other (id bigint) WITH (external_location = 't')")
				l.run("DROP TABLE other")
				l.want("SELECT id FROM d", after)
				if copies := l.copies(); len(copies) != strings.Count(after, inDeclared) || l.warned() != "" {
					t.Fatalf("%s, failing at step %d, left %q", statement, step, copies)
				}
				if left > 0 {
					must(t, err)
					break
				}
			}
		}
	}
}

func TestDeclarationOutlivesTheRegistry(t *testing.T) {
	cut := func(path string) error { return os.Truncate(path, 20) }
	for _, harm := range []func(string) error{os.Remove, cut} {
		l := shadowedLake(t)
		registry := filepath.Join(l.config.IndexDir, "indexes")
		l.run(declareOverFolder)
		must(t, harm(registry))
		if l.want("SELECT id FROM d", inDeclared); !strings.Contains(l.warned(), "UPDATE INDEXES") {
			t.Error("no warning")
		}
		l.run("UPDATE INDEXES")
		l.warned()
		if l.want("SELECT id FROM d", inDeclared); l.warned() != "" {
			t.Error("the registry was not mended")
		}

		must(t, errors.Join(harm(registry), cut(l.copies()[0])))
		l.wantError("SELECT id FROM d", ErrCorrupt, "DROP TABLE d")
		l.run("CREATE INDEX i USING bloom ON t (id)")
		l.wantError("SELECT id FROM d", ErrCorrupt, "DROP TABLE d")
		l.want("SHOW TABLES", "d", "t")
		l.run("DROP TABLE d")
		l.want("SELECT id FROM d", inFolder)
	}
}

func TestUnreadableRegistryPutsNoFolderInPlace(t *testing.T) {
	l := shadowedLake(t)
	l.run(declareOverFolder)
	failing := func() *lake { return newLakeOn(t, l.config, &faultyStore{countdown: 1}) }
	failing().wantError("SELECT id FROM d", ErrCorrupt, "declaration")
	failing().want("SELECT id FROM t", inDeclared)

	l.config.IndexDir = filepath.Join(l.warehouse(), "_loop")
	l.symlink("_loop", "_loop")
	blind := newLake(t, l.config)
	for _, statement := range []string{"SELECT id FROM d", "SHOW TABLES", "SHOW SCHEMAS", "SELECT * FROM information_schema.columns"} {
		blind.wantError(statement, ErrStorage, "CREATE TABLE", "--index-dir", "_loop")
	}
	blind.want("SELECT id FROM 'd'", inFolder)
}

// declareAtOnce has engines race for one name, and each declare one of its own.
func declareAtOnce(t *testing.T, config Config) {
	const rivals = 4
	var group errgroup.Group
	outcomes := make([]error, rivals)
	for i := range rivals {
		l := newLakeOn(t, config, storage.New(storage.Settings{}))
		group.Go(func() error {
			_, outcomes[i] = l.try(fmt.Sprintf("CREATE TABLE shared (id varchar, c%d int) WITH (external_location = 's.db/t')", i))
			_, err := l.try(fmt.Sprintf("CREATE TABLE own%d (id bigint) WITH (external_location = './s.db/t/')", i))
			return err
		})
	}
	must(t, group.Wait())
	l := newLakeOn(t, config, storage.New(storage.Settings{}))
	for i, err := range outcomes {
		if err == nil {
			l.want("DESCRIBE shared", "id|varchar|", fmt.Sprintf("c%d|integer|", i))
		} else if !errors.Is(err, ErrExists) {
			t.Error(err)
		}
	}
	l.want("SHOW TABLES", "own0", "own1", "own2", "own3", "shared", "t")
	l.run("CREATE INDEX i USING bloom ON shared (id)")
	if r := l.want("SELECT id FROM shared WHERE id = '13'", "13"); r.StripesRead != 1 {
		t.Errorf("the lookup took %+v", r.Stats)
	}
	l.run("DROP TABLE shared")
	l.wantError("SELECT * FROM shared", ErrNotFound, "shared")
	l.want("SELECT count(*) FROM own3", "32")
}

func TestRivalDeclarations(t *testing.T) { declareAtOnce(t, s3Table(t, t.TempDir(), 4)) }

func TestS3RivalDeclarations(t *testing.T) { declareAtOnce(t, s3Table(t, s3Folder(t), 4)) }
