package engine

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/local"
)

// fixturesOnlyStore keeps the paths that the fuzzer makes up from reaching the rest of the machine.
type fixturesOnlyStore struct {
	local.Store
	warehouse, indexDir string
}

func (s fixturesOnlyStore) admit(path string) error {
	for _, root := range []string{s.warehouse, s.indexDir} {
		if strings.HasPrefix(filepath.Clean(path)+"/", root+"/") {
			return nil
		}
	}
	return fault.InFile(fs.ErrNotExist, path)
}

func (s fixturesOnlyStore) List(ctx context.Context, dir string, options storage.ListOptions) ([]storage.Entry, error) {
	if err := s.admit(dir); err != nil {
		return nil, err
	}
	return s.Store.List(ctx, dir, options)
}

func (s fixturesOnlyStore) Stat(ctx context.Context, path string) (storage.Entry, error) {
	if err := s.admit(path); err != nil {
		return storage.Entry{}, err
	}
	return s.Store.Stat(ctx, path)
}

// hangsAfter is thousands of times what a statement on the fixtures takes, so that a busy machine is not taken for a hang.
// With -fuzz, Go itself fails an input sooner, after ten seconds, and saves it.
const hangsAfter = time.Minute

func FuzzStatement(f *testing.F) {
	for _, seed := range []string{
		`SELECT name, count(*) FROM animals WHERE name IN ('Ant', 'Cat') OR name LIKE '%e_' GROUP BY 1 HAVING count(*) > 0 ORDER BY 2, 1`,
		`SELECT id, "$path", "$file_size" FROM users WHERE regionkey = 1 AND NOT id BETWEEN 5 AND 5990 LIMIT 3 OFFSET 1`,
		`SELECT DISTINCT person.address.city, cardinality(tags), element_at(scores, 's0'), either FROM nested ORDER BY 1 NULLS FIRST`,
		`SELECT tags[1], person, ARRAY[n, 1.5] FROM nested WHERE person.name <> 'p1' AND cardinality(tags) > 0`,
		`SELECT sum(c_decimal * 1.5), avg(c_real), min(c_char), max(c_timestamp), count(DISTINCT c_date) FROM typed WHERE n < 9`,
		`SELECT CAST(c_double AS decimal(9, 1)), try_cast(c_varchar AS date), -c_tinyint / 2 % 3, c_binary FROM typed LIMIT 5`,
		`SELECT CASE WHEN n IS NULL THEN 1e0 ELSE round(n, -1) END, coalesce(nullif(n, 2), NULL), if(n > 1, 'a', 'b') FROM nested`,
		`SELECT DATE '2024-02-29' + INTERVAL '1' YEAR, date_trunc('month', TIMESTAMP '2024-02-29 12:00:00'), extract(day FROM current_date)`,
		`SELECT substr(upper(name), -2, 1) || trim(' a'), replace(name, 'a', ''), length(name), abs(-1.5) FROM animals`,
		`SELECT x FROM (SELECT n + 1 x FROM nested) t WHERE x NOT IN (SELECT length(name) FROM animals) AND x IS DISTINCT FROM 2`,
		`EXPLAIN ANALYZE SELECT * FROM 'database.db/animals' WHERE name = 'Ape'`,
		`EXPLAIN (FORMAT JSON) SELECT max(n) FROM nested WHERE n = '3' OR n > 1.5`,
		`SHOW SPLITS FOR SELECT * FROM hive.hindex.users WHERE id = 7`,
		`CREATE INDEX IF NOT EXISTS i USING bloom ON users (id) WITH ("bloom.fpp" = 0.1) WHERE regionkey = 1`,
		`UPDATE INDEX IF EXISTS i`, `SHOW INDEX`, `DROP INDEX IF EXISTS i WHERE regionkey > 0`,
		`SHOW PARTITIONS users`, `SHOW TABLES FROM sample LIKE 't%'`, `DESCRIBE nested`, `USE sample`,
	} {
		f.Add(seed)
	}
	warehouse, err := filepath.Abs(fixtures)
	must(f, err)
	store := fixturesOnlyStore{warehouse: warehouse, indexDir: f.TempDir()}
	db, err := open(Config{Warehouse: warehouse, IndexDir: store.indexDir, Threads: 1, MemoryLimit: 64 << 20}, store)
	must(f, err)
	defer db.Close()

	f.Fuzz(func(t *testing.T, statement string) {
		ctx, cancel := context.WithTimeout(t.Context(), hangsAfter)
		defer cancel()
		_, err := collect(ctx, db.Session(), statement)
		if ctx.Err() != nil {
			t.Fatalf("%q did not end within %v", statement, hangsAfter)
		}
		_, hasKind := errors.AsType[*Error](err)
		if err != nil && !hasKind || errors.Is(err, ErrInternal) {
			t.Fatalf("%q: %v", statement, err)
		}
	})
}
