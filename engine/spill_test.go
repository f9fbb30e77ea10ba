package engine

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestWhatOutgrowsMemoryGivesTheSameRowsInOrder(t *testing.T) {
	dir := t.TempDir()
	small := newLake(t, Config{Warehouse: fixtures, MemoryLimit: 200 << 10, TempDir: dir})
	nowhere := newLake(t, Config{Warehouse: fixtures, MemoryLimit: 200 << 10, TempDir: filepath.Join(dir, "missing")})
	roomy := newLake(t, Config{Warehouse: fixtures})
	for _, statement := range []string{
		"SELECT * FROM typed ORDER BY c_boolean, c_varchar DESC",
		"SELECT u.id, n.* FROM users u JOIN nested n ON n.n = u.id % 9 ORDER BY u.name",
		"SELECT name, count(*), max(phone), array_agg(id) FROM users GROUP BY name",
		"SELECT DISTINCT name FROM users LIMIT 5000",
		"SELECT count(DISTINCT name), sum(DISTINCT id % 7), count(*) FROM users",
		"SELECT regionkey, count(DISTINCT name), sum(id) FROM users GROUP BY ROLLUP (1)",
		"SELECT a.id, b.id FROM users a FULL JOIN users b ON a.name = b.name || '0'",
		"SELECT name || '0' NOT IN (SELECT name FROM users) FROM users",
		"SELECT (SELECT count(*) FROM users b WHERE b.name = a.name AND b.id >= a.phone % 9000) FROM users a",
		"SELECT name FROM users EXCEPT SELECT name || '0' FROM users",
		"SELECT lag(name) OVER (PARTITION BY id % 100 ORDER BY phone) FROM users",
		"SELECT *, lead(c_varchar, 2000) OVER w, sum(n) OVER w, cume_dist() OVER w FROM typed WINDOW w AS (PARTITION BY n < 9 ORDER BY c_double)",
		"SELECT n.*, row_number() OVER (ORDER BY name) FROM users u JOIN nested n ON n.n = u.id % 9",
	} {
		if got, want := small.run(statement).rows, roomy.run(statement).rows; !slices.Equal(got, want) {
			t.Errorf("%s: %d rows differ from the %d without a limit", statement, len(got), len(want))
		}
		nowhere.wantError(statement, ErrStorage, filepath.Join(dir, "missing"), "--temp-dir")
	}

	rows, err := small.db.Query(t.Context(), "SELECT * FROM users ORDER BY name")
	must(t, err)
	defer rows.Close()
	if left, err := os.ReadDir(dir); len(left) > 0 || err != nil {
		t.Errorf("a kill would now leave %v, %v", left, err)
	}
}

func TestOneGroupMustFit(t *testing.T) {
	l := newLake(t, Config{Warehouse: fixtures, MemoryLimit: 100 << 10})
	l.wantError("SELECT array_agg(name) FROM users GROUP BY id < 0", ErrLimit, "--memory-limit")
	l.want("SELECT k FROM (VALUES 'user7', 'nobody') v (k) WHERE k NOT IN (SELECT name FROM users)", "nobody")
}
