package engine

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/local"
)

var errInjectedFault = errors.New("injected fault")

// faultyStore fails one call: the one that counts countdown down to zero.
type faultyStore struct {
	local local.Store

	mutex      sync.Mutex
	countdown  int
	call, path string // of the call that failed
}

func (s *faultyStore) step(call, path string) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.countdown--; s.countdown != 0 {
		return nil
	}
	s.call, s.path = call, path
	return fault.InFile(errInjectedFault, path)
}

func (s *faultyStore) List(ctx context.Context, dir string, options storage.ListOptions) ([]storage.Entry, error) {
	if err := s.step("List", dir); err != nil {
		return nil, err
	}
	return s.local.List(ctx, dir, options)
}

func (s *faultyStore) Stat(ctx context.Context, path string) (storage.Entry, error) {
	if err := s.step("Stat", path); err != nil {
		return storage.Entry{}, err
	}
	return s.local.Stat(ctx, path)
}

func (s *faultyStore) Open(ctx context.Context, path string, want storage.Identity) (storage.File, error) {
	if err := s.step("Open", path); err != nil {
		return nil, err
	}
	file, err := s.local.Open(ctx, path, want)
	if err != nil {
		return nil, err
	}
	return faultyFile{file, s, path}, nil
}

func (s *faultyStore) ReadFile(ctx context.Context, path string) ([]byte, string, error) {
	if err := s.step("ReadFile", path); err != nil {
		return nil, "", err
	}
	return s.local.ReadFile(ctx, path)
}

func (s *faultyStore) Map(path string) ([]byte, func() error, error) {
	if err := s.step("Map", path); err != nil {
		return nil, nil, err
	}
	return s.local.Map(path)
}

func (s *faultyStore) WriteFile(ctx context.Context, path string, data []byte) error {
	if err := s.step("WriteFile", path); err != nil {
		return err
	}
	return s.local.WriteFile(ctx, path, data)
}

func (s *faultyStore) Lock(ctx context.Context, dir string) (func(), error) {
	if err := s.step("Lock", dir); err != nil {
		return nil, err
	}
	return s.local.Lock(ctx, dir)
}

func (s *faultyStore) Swap(ctx context.Context, path string, data []byte, version string) error {
	if err := s.step("Swap", path); err != nil {
		return err
	}
	return s.local.Swap(ctx, path, data, version)
}

func (s *faultyStore) Remove(ctx context.Context, path string) error {
	if err := s.step("Remove", path); err != nil {
		return err
	}
	return s.local.Remove(ctx, path)
}

type faultyFile struct {
	storage.File
	store *faultyStore
	path  string
}

func (f faultyFile) ReadAt(p []byte, offset int64) error {
	if err := f.store.step("ReadAt", f.path); err != nil {
		return err
	}
	return f.File.ReadAt(p, offset)
}

func (f faultyFile) Check() error {
	if err := f.store.step("Check", f.path); err != nil {
		return err
	}
	return f.File.Check()
}

func TestEachStorageCallFailsInTurn(t *testing.T) {
	t.Parallel()
	eachKind(t, checkEachStorageCallFailsInTurn)
}

func checkEachStorageCallFailsInTurn(t *testing.T, kind string) {
	base := newLake(t, Config{Threads: 1})
	base.write("s.db/t/k=1/a", idFile(span(0, 6)...))
	base.write("s.db/t/k=2/b", idFile(span(4, 6)...))
	base.run("CREATE INDEX i USING " + kind + " ON t (id)")
	base.write("s.db/t/k=2/new", idFile(5))
	const lookup = "SELECT k FROM t WHERE id = 5"

	failed := map[string]bool{}
	for _, statement := range []string{
		lookup, "SELECT sum(id) FROM s.t", "SELECT id FROM 's.db/t/k=1/a'", "SELECT count(*) FROM t WHERE k = 3",
		"SHOW SPLITS FOR SELECT * FROM t WHERE id > 5", "DESCRIBE t", "SHOW PARTITIONS t", "SHOW SCHEMAS", "SHOW TABLES", "SHOW INDEX",
		"CREATE INDEX j USING " + kind + " ON t (id)", "UPDATE INDEX i", "ALTER INDEX i RENAME TO j", "DROP INDEX i WHERE k = 1", "DROP INDEX i",
	} {
		t.Run(statement, func(t *testing.T) {
			// fresh opens an engine with cold caches, on its own copy of the index.
			fresh := func(store storage.Store) *lake {
				config := Config{Warehouse: base.config.Warehouse, IndexDir: t.TempDir(), Threads: 1}
				must(t, os.CopyFS(config.IndexDir, os.DirFS(base.config.IndexDir)))
				return newLakeOn(t, config, store)
			}
			want := fresh(local.Store{}).run(statement)
			for turn := 1; ; turn++ {
				store := &faultyStore{countdown: turn}
				l := fresh(store)
				got, err := l.try(statement)
				if store.call == "" {
					must(t, err)
					return
				}
				failed[store.call] = true
				switch inIndex := strings.HasPrefix(store.path, l.config.IndexDir); {
				case err != nil:
					if !errors.Is(err, errInjectedFault) || !strings.Contains(err.Error(), store.path) || inIndex && strings.HasPrefix(statement, "SELECT") {
						t.Errorf("%s of %s: %v", store.call, store.path, err)
					}
				case statement == "SHOW INDEX" && strings.Contains(l.warned(), errInjectedFault.Error()):
					if len(got.rows) != 1 {
						t.Errorf("%s of %s hid the index", store.call, store.path)
					}
				case !inIndex:
					t.Errorf("%s of %s failed, but the statement did not: %q", store.call, store.path, got.rows)
				case !slices.Equal(got.rows, want.rows):
					t.Errorf("%s of %s\n got %q\nwant %q", store.call, store.path, got.rows, want.rows)
				case want.rows == nil && store.call == "ReadFile" && strings.HasSuffix(store.path, ".manifest"):
					// The sweep after a write leaves the garbage of a manifest that it cannot read to the next one.
				case !strings.Contains(l.warned(), errInjectedFault.Error()):
					t.Errorf("%s of %s failed without a warning", store.call, store.path)
				}
				// The fault has passed, and must have left nothing wrong in a cache or on disk.
				l.want(lookup, "1", "2", "2")
				newLake(t, l.config).want(lookup, "1", "2", "2")
			}
		})
	}
	for _, call := range strings.Fields("List Stat Open ReadAt Check ReadFile Map WriteFile Lock Swap Remove") {
		if !failed[call] {
			t.Errorf("no statement called %s", call)
		}
	}
}
