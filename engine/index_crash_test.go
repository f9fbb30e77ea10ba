package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage/local"
)

// dyingStore stops changing anything at one of its writes, as a killed process or a failing disk does.
type dyingStore struct {
	local.Store
	left    *int
	failure error
	// killed leaves half of the write in a temporary file, and keeps the writer from cleaning up.
	killed bool
}

func (s dyingStore) dies(path string, data []byte) bool {
	if *s.left--; *s.left == 0 && s.killed && data != nil {
		_ = s.Store.WriteFile(context.Background(), filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+"123"), data[:len(data)/2])
	}
	return *s.left <= 0
}

func (s dyingStore) WriteFile(ctx context.Context, path string, data []byte) error {
	if s.dies(path, data) {
		return fault.InFile(s.failure, path)
	}
	return s.Store.WriteFile(ctx, path, data)
}

func (s dyingStore) Swap(ctx context.Context, path string, data []byte, version string) error {
	if s.dies(path, data) {
		return fault.InFile(s.failure, path)
	}
	return s.Store.Swap(ctx, path, data, version)
}

func (s dyingStore) Remove(ctx context.Context, path string) error {
	if s.killed && s.dies(path, nil) {
		return s.failure
	}
	return s.Store.Remove(ctx, path)
}

func TestCrashAtEachWrite(t *testing.T) {
	t.Parallel()
	eachKind(t, checkCrashAtEachWrite)
}

func checkCrashAtEachWrite(t *testing.T, kind string) {
	create := "CREATE INDEX IF NOT EXISTS i USING " + kind + " ON t (id)"
	for _, c := range []struct {
		before, statement, name, status string
	}{
		{"", create, "i", "7 0 0 OK"},
		{create + " WHERE p = 0", create, "i", "7 0 0 OK"},
		{create, "UPDATE INDEX i", "i", "7 0 0 OK"},
		{create, "DROP INDEX i WHERE p = 1", "i", "4 0 0 OK"},
		{create, "ALTER INDEX IF EXISTS i RENAME TO j", "j", "6 0 1 Out-of-sync"},
		{create, "DROP INDEX IF EXISTS i", "", ""},
	} {
		for step := 1; ; step++ {
			l := newLake(t, Config{})
			if smallTable(l); c.before != "" {
				l.run(c.before)
			}
			l.write("t/p=1/new", idFile(999))
			left := step
			_, err := newLakeOn(t, l.config, dyingStore{left: &left, failure: errors.New("killed"), killed: true}).try(c.statement)
			if left > 0 {
				if must(t, err); step < 3 {
					t.Fatalf("%s has only %d steps", c.statement, step)
				}
				break
			}
			l.want("SELECT id FROM t WHERE id IN (3, 117, 210, 999)", "3", "117", "999", "210")
			if shown := l.run("SHOW INDEX").String() + l.warned(); strings.Contains(strings.ToLower(shown), "damaged") {
				t.Fatalf("%s, killed at step %d: %s", c.statement, step, shown)
			}
			if l.run(c.statement); c.name != "" {
				l.wantStatus(c.name, c.status)
				l.wantTidy()
			} else if files := l.indexFiles(); len(files) != 1 {
				t.Fatalf("%s, killed at step %d, left %q", c.statement, step, files)
			}
		}
	}
}

func TestFullOrReadOnlyDiskLeavesTheOldIndex(t *testing.T) {
	eachKind(t, checkFullOrReadOnlyDiskLeavesTheOldIndex)
}

func checkFullOrReadOnlyDiskLeavesTheOldIndex(t *testing.T, kind string) {
	for failure, word := range map[error]string{syscall.ENOSPC: "no space left", syscall.EROFS: "--index-dir"} {
		const writes = 3 // the segment, the manifest and the registry
		for step := 1; step <= writes; step++ {
			l := newLake(t, Config{})
			smallTable(l)
			l.run("CREATE INDEX i USING " + kind + " ON t (id)")
			l.write("t/p=1/new", idFile(999))
			left := step
			newLakeOn(t, l.config, dyingStore{left: &left, failure: failure}).wantError("UPDATE INDEX i", ErrStorage, word)
			l.wantStatus("i", "6 0 1 Out-of-sync")
			l.wantTidy()
		}
	}
}

func TestInterruptedBuildResumes(t *testing.T) { eachKind(t, checkInterruptedBuildResumes) }

func checkInterruptedBuildResumes(t *testing.T, kind string) {
	for _, again := range []string{"CREATE INDEX i", "CREATE INDEX IF NOT EXISTS i", "DROP"} {
		ctx, cancel := context.WithCancel(context.Background())
		l := newLake(t, Config{Threads: 1, OnProgress: func(p Progress) {
			if p.Done == 4*8 && p.Total == 6*8 {
				cancel()
			}
		}})
		smallTable(l)
		if err := l.db.Exec(ctx, "CREATE INDEX i USING "+kind+" ON t (id)"); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v", err)
		}
		cancel()
		l.want("SHOW INDEX")
		if again == "DROP" {
			if l.run("DROP INDEX i"); len(l.indexFiles()) != 1 {
				t.Errorf("left %q", l.indexFiles())
			}
			continue
		}
		if got := newLake(t, l.config).run(again + " USING " + kind + " ON t (id)"); got.FilesOpened != 2 {
			t.Errorf("%s opened %d files", again, got.FilesOpened)
		}
		l.wantStatus("i", "6 0 0 OK")
		l.wantTidy()
	}
}

const rivalVariable = "MINISQL_TEST_RIVAL"

func TestRivalProcesses(t *testing.T) {
	if job := strings.Split(os.Getenv(rivalVariable), "\n"); len(job) == 3 {
		l := newLake(t, Config{Warehouse: job[0], IndexDir: job[1]})
		l.run("CREATE INDEX shared USING hash ON t (id) WHERE p = " + job[2])
		l.run("CREATE INDEX IF NOT EXISTS common USING bloom ON t (id)")
		l.run("CREATE INDEX own" + job[2] + " USING " + valueKinds[job[2][0]%2] + " ON t (id)")
		l.run("UPDATE INDEX shared")
		l.run("DROP INDEX own" + job[2])
		return
	}
	l := newLake(t, Config{})
	smallTable(l)
	var rivals sync.WaitGroup
	for p := range 3 {
		rivals.Go(func() {
			rival := exec.Command(os.Args[0], "-test.run=^TestRivalProcesses$")
			rival.Env = append(os.Environ(), fmt.Sprintf("%s=%s\n%s\n%d", rivalVariable, l.config.Warehouse, l.config.IndexDir, p))
			if out, err := rival.CombinedOutput(); err != nil {
				t.Errorf("rival %d: %v\n%s", p, err, out)
			}
		})
	}
	running, done := context.WithCancel(context.Background())
	go func() {
		rivals.Wait()
		done()
	}()
	for running.Err() == nil {
		if got, err := l.try("SELECT count(*) FROM t WHERE id IN (1, 111, 217)"); err != nil || got.String() != "3" {
			t.Errorf("the reader got %v, %v", got, err)
		}
	}
	if warned := l.warned(); warned != "" {
		t.Errorf("the reader saw half an index: %s", warned)
	}
	l.wantStatus("shared", "6 0 0 OK")
	l.wantStatus("common", "6 0 0 OK")
	if files := l.indexFiles(); len(files) != 6 {
		t.Errorf("the index folder holds %q", files)
	}
}
