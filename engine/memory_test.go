package engine

import (
	"context"
	"errors"
	"fmt"
	"sort"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
)

func TestBatchesAreBoundedByDecodedBytes(t *testing.T) {
	const textBytes, count = 2000, 200
	thresholds := tuning.Default()
	thresholds.BatchBytes = 5 * textBytes
	for _, dictionary := range []bool{false, true} {
		for _, distinct := range []int{2, count} {
			f := orctest.File{Columns: []types.Field{field("id", types.BigInt), field("s", types.Varchar)}, Dictionary: dictionary}
			for id := range count {
				f.Rows = append(f.Rows, []any{id, fmt.Sprintf("%0*d", textBytes, id%distinct)})
			}
			l := newLake(t, Config{})
			l.write("t/a", f.Bytes())
			for _, statement := range []string{
				"SELECT s FROM t", "SELECT s FROM t WHERE s <> ''", "SELECT s FROM t ORDER BY id DESC",
				"SELECT s FROM t GROUP BY s, id", "SELECT max(s) FROM t GROUP BY id",
			} {
				rows, err := l.db.Query(tuning.With(context.Background(), thresholds), statement)
				must(t, err)
				largest := 0
				for rows.Next() {
					largest = max(largest, rows.rows*textBytes)
				}
				if rows.Err() != nil || rows.count != count || largest > 2*thresholds.BatchBytes {
					t.Errorf("%s, dictionary %v of %d: %d rows, %d bytes in a batch, %v", statement, dictionary, distinct, rows.count, largest, rows.Err())
				}
			}
			// The first batch is small, so a LIMIT need not read on.
			if got, err := collect(tuning.With(context.Background(), thresholds), l.db, "SELECT length(s) FROM t LIMIT 1"); err != nil || got.String() != "2000" {
				t.Errorf("got %s, %v", got, err)
			}
		}
	}
}

func TestTopNOfLongTextsHoldsFewOfThem(t *testing.T) {
	const textBytes, count = 2000, 200
	thresholds := tuning.Default()
	thresholds.BatchBytes = 5 * textBytes
	// Each row beats all before it, so none can be turned away as it comes.
	f := orctest.File{Columns: []types.Field{field("s", types.Varchar)}}
	for id := range count {
		f.Rows = append(f.Rows, []any{fmt.Sprintf("%0*d", textBytes, id)})
	}
	l := newLake(t, Config{MemoryLimit: textBytes * count / 2})
	l.write("t/a", f.Bytes())
	got, err := collect(tuning.With(t.Context(), thresholds), l.db, "SELECT s FROM t ORDER BY s DESC LIMIT 1")
	must(t, err)
	if got.String() != f.Rows[count-1][0] {
		t.Errorf("got row %s", strings.TrimLeft(got.String(), "0"))
	}
}

func TestCancellingFreesAStatementThatIsNeverClosed(t *testing.T) {
	// The bubble fails the test if a goroutine is left behind.
	synctest.Test(t, func(t *testing.T) {
		l := newLake(t, Config{MemoryLimit: 1 << 20, Threads: 2})
		l.write("t/a", orctest.File{Columns: []types.Field{field("s", types.Varchar)}, Rows: [][]any{{strings.Repeat("x", 200_000)}, {"a"}}}.Bytes())
		for range 6 {
			ctx, cancel := context.WithCancel(context.Background())
			rows, err := l.db.Query(ctx, "SELECT s FROM t ORDER BY s")
			must(t, err)
			rows.Next()
			cancel()
			synctest.Wait()
			var first string
			if err := rows.Scan(&first); err != nil || first != "a" {
				t.Errorf("the current row was lost: %q, %v", first, err)
			}
		}
	})
}

func TestLookupIsNotBlamedForAFullPool(t *testing.T) {
	l := newLake(t, Config{MemoryLimit: 1 << 20})
	l.write("t/a", idFile(span(0, 10)...))
	// The longest text that can be aggregated leaves nothing of the limit.
	hold := func(size int) *Rows {
		rows, err := l.db.Query(context.Background(), "SELECT max(?)", strings.Repeat("x", size))
		if err != nil && !errors.Is(err, ErrLimit) {
			t.Fatal(err)
		}
		return rows
	}
	tooLong := sort.Search(1<<20, func(size int) bool {
		rows := hold(size)
		if rows != nil {
			must(t, rows.Close())
		}
		return rows == nil
	})
	holder := hold(tooLong - 1)
	defer holder.Close()
	l.want("SELECT count(*) FROM t WHERE id = 3", "1")
	l.wantError("SELECT max('"+strings.Repeat("x", 100_000)+"')", ErrLimit, "other statements", "--memory-limit")
}
