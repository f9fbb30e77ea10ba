package engine

import (
	"context"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/local"
)

// notingStore notes the paths that are listed or read whole.
type notingStore struct {
	local.Store
	mutex sync.Mutex
	paths []string
}

func (s *notingStore) note(path string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.paths = append(s.paths, path)
}

func (s *notingStore) List(ctx context.Context, dir string, options storage.ListOptions) ([]storage.Entry, error) {
	s.note(dir)
	return s.Store.List(ctx, dir, options)
}

func (s *notingStore) ReadFile(ctx context.Context, path string) ([]byte, string, error) {
	s.note(path)
	return s.Store.ReadFile(ctx, path)
}

// touched runs a statement in a new engine, and counts the listings and reads of paths with a suffix.
func (l *lake) touched(ctx context.Context, statement, suffix string) (n int) {
	l.Helper()
	store := new(notingStore)
	_, err := collect(ctx, newLakeOn(l.TB, l.config, store).db, statement)
	must(l, err)
	for _, path := range store.paths {
		if strings.HasSuffix(path, suffix) {
			n++
		}
	}
	return n
}

func TestFirstCreateListsOnce(t *testing.T) {
	l := newLake(t, Config{})
	smallTable(l)
	if n := l.touched(t.Context(), "CREATE INDEX i USING bloom ON t (id)", "p=1"); n != 1 {
		t.Errorf("a partition was listed %d times", n)
	}
	l.wantStatus("i", "6 0 0 OK")
}

func TestStatementsThatChangeNoFilterReadNone(t *testing.T) {
	limits := tuning.Default()
	limits.NegligibleBytes = 1
	l := newLake(t, Config{})
	smallTable(l)
	l.run("CREATE INDEX i USING bloom ON t (id)")
	for _, statement := range []string{"UPDATE INDEX i", "ALTER INDEX i RENAME TO j", "SHOW SHARDS 2 FOR UPDATE INDEX j", "UPDATE INDEX j"} {
		if n := l.touched(tuning.With(t.Context(), limits), statement, ".segment"); n > 0 {
			t.Errorf("%s read %d segments", statement, n)
		}
	}
	l.wantStatus("j", "6 0 0 OK")
}

func TestManyIndexesStayUnopened(t *testing.T) {
	l := newLake(t, Config{})
	smallTable(l)
	for i := range 12 {
		l.run(fmt.Sprintf("CREATE INDEX i%d USING bloom ON t (id) WHERE p < 2", i))
	}
	l.run("CREATE INDEX last USING bloom ON t (id) WHERE p = 2")
	if got := l.want("SELECT id FROM t WHERE p = 2 AND id = 211", "211"); got.StripesRead != 1 {
		t.Errorf("the one index on the partition was not used: %+v", got.Stats)
	}
	l.write("t/p=1/new", idFile(999))
	for statement, most := range map[string]int{
		"SELECT sum(id) FROM t": 4, "SELECT * FROM t WHERE id = 999": 4,
		"UPDATE INDEX i9": 2, "CREATE INDEX more USING bloom ON t (id)": 1, "DROP INDEX i8": 0,
	} {
		if n := l.touched(t.Context(), statement, ".manifest"); n > most {
			t.Errorf("%s read %d manifests", statement, n)
		}
	}
}

// guardedStore may not remove the files of the index a, as if they were another user's.
type guardedStore struct{ local.Store }

func (s guardedStore) Remove(ctx context.Context, path string) error {
	if strings.Contains(path, "/a-1.index") {
		return fault.InFile(fs.ErrPermission, path)
	}
	return s.Store.Remove(ctx, path)
}

func TestFailureToTidyUpIsANote(t *testing.T) {
	l := newLakeOn(t, Config{}, guardedStore{})
	smallTable(l)
	l.run("CREATE INDEX a USING bloom ON t (id)")
	for _, statement := range []string{"DROP INDEX a", "CREATE INDEX b USING bloom ON t (id)", "UPDATE INDEX b", "DROP INDEX b"} {
		l.run(statement)
		if warned := l.warned(); !strings.Contains(warned, "could not be removed") || !strings.Contains(warned, "a-1.index") {
			t.Errorf("%s warned %q", statement, warned)
		}
	}
	l.want("SHOW INDEX")
	if files := strings.Join(l.indexFiles(), " "); strings.Contains(files, "b-1.index") {
		t.Errorf("the sweep stopped short: %s", files)
	}
}

func TestDropSaysWhatItFreedIfTheDiskStaysFull(t *testing.T) {
	l := newLake(t, Config{})
	smallTable(l)
	l.run("CREATE INDEX a USING bloom ON t (id)")
	l.run("CREATE INDEX b USING bloom ON t (id)")
	newLakeOn(t, l.config, dyingStore{left: new(int), failure: syscall.ENOSPC}).wantError("DROP INDEX a", ErrStorage, "drop it again", "no space left")
	l.wantTidy()
	l.run("DROP INDEX a")
	l.wantStatus("b", "6 0 0 OK")
}

// probed returns the one value of a query, and what it took.
func (l *lake) probed(ctx context.Context, query string) (value int, work int64, done Stats) {
	l.Helper()
	rows, err := l.db.Query(ctx, query)
	must(l, err)
	defer rows.Close()
	for rows.Next() {
		must(l, rows.Scan(&value))
	}
	must(l, rows.Err())
	return value, rows.counters.Load().ProbeWork.Load(), rows.Stats()
}

func inList(keys []int) string {
	return "id IN (" + strings.ReplaceAll(strings.Trim(fmt.Sprint(keys), "[]"), " ", ", ") + ")"
}

func TestProbesStayWithinTheirBudget(t *testing.T) {
	const stripes, groupRows = 300, 50
	// The first row group of each stripe has the same keys, so a probe for them is never done with a stripe.
	file := orctest.File{Columns: []types.Field{field("id", types.BigInt)}, StripeRows: 2 * groupRows, GroupRows: groupRows}
	for stripe := range stripes {
		for _, id := range append(span(0, groupRows), span(1000+stripe*groupRows, groupRows)...) {
			file.Rows = append(file.Rows, []any{id})
		}
	}
	l := newLake(t, Config{Threads: 1})
	l.write("t/0", file.Bytes())
	l.run("CREATE INDEX i USING bloom ON t (id)")
	const scanCost = stripes * (30_000 + 2*groupRows*10)
	var branches []string
	for key := range 20 {
		branches = append(branches, fmt.Sprintf("(%s AND %s)", inList([]int{key, -1}), inList([]int{key, -2})))
	}
	for _, freeKeys := range []int{2, 64, 512} {
		limits := tuning.Default()
		limits.FreeKeys = freeKeys
		for _, c := range []struct {
			where  string
			rows   int
			prunes bool
		}{
			// The last keys are in row groups that a probe which stops early has not yet kept.
			{inList(append(span(0, groupRows), 1000, 9000)), stripes*groupRows + 2, false},
			{inList(span(0, 16_000)), 2 * stripes * groupRows, false},
			{strings.Join(branches, " OR "), 20 * stripes, false},
			{inList(span(1000, 200)), 200, true},
		} {
			rows, work, done := l.probed(tuning.With(t.Context(), limits), "SELECT count(*) FROM t WHERE "+c.where)
			if rows != c.rows || work > scanCost*45/100+int64(freeKeys)*3000 || c.prunes && done.StripesRead > stripes/3 {
				t.Errorf("%.40s, with %d free keys: %d rows, %d stripes, and %d%% of a scan's work", c.where, freeKeys, rows, done.StripesRead, 100*work/scanCost)
			}
		}
	}
	if _, work, _ := l.probed(t.Context(), "SELECT id FROM t WHERE "+inList(span(0, groupRows))+" LIMIT 1"); work > scanCost/10 {
		t.Errorf("under a LIMIT, %d%% of a whole scan's work", 100*work/scanCost)
	}
}

func TestLongListOnSortedDataIsLeftToStatistics(t *testing.T) {
	workWith := func(statistics bool) int64 {
		file := orctest.File{Columns: []types.Field{field("id", types.BigInt)}, StripeRows: 10, GroupRows: 10, Statistics: statistics}
		for id := range 10_000 {
			file.Rows = append(file.Rows, []any{id})
		}
		l := newLake(t, Config{Threads: 1})
		l.write("t/0", file.Bytes())
		l.run("CREATE INDEX i USING bloom ON t (id)")
		limits := tuning.Default()
		limits.FreeKeys = 16
		rows, work, done := l.probed(tuning.With(t.Context(), limits), "SELECT count(*) FROM t WHERE "+inList(span(0, 400)))
		if rows != 400 || done.StripesRead > 100 {
			t.Errorf("%d rows from %d stripes", rows, done.StripesRead)
		}
		return work
	}
	if with, without := workWith(true), workWith(false); with > without/10 {
		t.Errorf("the probe took %d with statistics, and %d without", with, without)
	}
}
