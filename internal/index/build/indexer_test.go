package build

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/stats"
	"github.com/minisql/minisql/internal/base/tuning"
	_ "github.com/minisql/minisql/internal/builtin"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
	"github.com/minisql/minisql/internal/scan"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/storage/local"
)

// fixture is a warehouse with one table, t, and what the last statement reported.
type fixture struct {
	*testing.T
	lake       *scan.Lake
	limits     tuning.Thresholds
	onProgress func(done, total int64)

	counters *stats.Counters
	warnings []string
}

func newFixture(t *testing.T) *fixture {
	warehouse, indexDir := t.TempDir(), t.TempDir()
	lake, err := scan.NewLake(local.Store{}, warehouse, local.Store{}, indexDir, 1)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(lake.Indexes.Close)
	return &fixture{T: t, lake: lake, limits: tuning.Default(), onProgress: func(int64, int64) {}}
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// write stores the numbers from 0 in a file of one column, in stripes of four rows and row groups of two.
func (f *fixture) write(name, column string, rows int) {
	f.Helper()
	file := orctest.File{Columns: []types.Field{columnOf(column, types.BigInt)}, StripeRows: 4, GroupRows: 2}
	for i := range rows {
		file.Rows = append(file.Rows, []any{i})
	}
	folder := filepath.Join(f.lake.Warehouse, "t")
	f.must(os.MkdirAll(folder, 0o777))
	f.must(os.WriteFile(filepath.Join(folder, name), file.Bytes(), 0o666))
}

func (f *fixture) execute(text string) *Result {
	f.Helper()
	result, err := f.try(text)
	f.must(err)
	return result
}

func (f *fixture) try(text string) (*Result, error) {
	f.Helper()
	statement, err := parse.Parse(text, nil)
	f.must(err)
	f.counters = new(stats.Counters)
	f.warnings = nil
	ctx := tuning.With(stats.With(f.Context(), f.counters), f.limits)
	provider := scan.NewProvider(ctx, f.lake, scan.Options{Warn: func(message string) { f.warnings = append(f.warnings, message) }})
	return New(ctx, f.lake, provider, func(_ string, done, total int64) { f.onProgress(done, total) }).Execute(statement)
}

func (f *fixture) wantRead(stripes, groups int64) {
	f.Helper()
	c := f.counters.Snapshot()
	if c.StripesRead != stripes || c.RowGroupsRead != groups {
		f.Errorf("read %d stripes and %d row groups, want %d and %d", c.StripesRead, c.RowGroupsRead, stripes, groups)
	}
}

// wantFiles checks the last four columns of SHOW INDEX.
func (f *fixture) wantFiles(covered, stale, added int, status string) {
	f.Helper()
	row := f.execute("SHOW INDEX i").Rows[0]
	want := freshness{number(covered), number(stale), number(added), status, "hive.default.t"}
	got := freshness{row[8], row[9], row[10], row[11].Text, row[1].Text}
	if got != want {
		f.Errorf("got %v, want %v", got, want)
	}
}

const create = "CREATE INDEX i USING bloom ON t (id)"

func TestBuildReadsEachStripeOfTheColumn(t *testing.T) {
	for _, stripeKeys := range []int{1, 100} { // with 1, each stripe is read twice
		f := newFixture(t)
		f.limits.StripeKeys = stripeKeys
		f.write("a.orc", "id", 7)
		f.write("empty.orc", "id", 0)
		f.write("other.orc", "other", 3)
		var progress []string
		f.onProgress = func(done, total int64) { progress = append(progress, fmt.Sprint(done, "/", total)) }
		f.execute(create)
		f.wantRead(2, 4)
		if !slices.Equal(progress, []string{"0/10", "4/10", "7/10", "10/10"}) {
			t.Errorf("the progress was %q", progress)
		}
		f.wantFiles(3, 0, 0, statusOK)
	}
}

func TestUpdateReadsOnlyNewAndChangedFiles(t *testing.T) {
	f := newFixture(t)
	f.write("a.orc", "id", 8)
	f.write("b.orc", "id", 8)
	f.execute(create)
	f.write("b.orc", "id", 2)
	f.write("c.orc", "id", 3)
	f.wantFiles(1, 1, 1, statusOutOfSync)
	f.execute("UPDATE INDEX i")
	f.wantRead(2, 3)
	f.wantFiles(3, 0, 0, statusOK)
}

func TestFileThatChangesDuringABuildIsLeftOut(t *testing.T) {
	for _, column := range []string{"id", "other"} {
		f := newFixture(t)
		f.write("a.orc", "id", 4)
		f.write("b.orc", column, 4)
		f.write("c.orc", "id", 4)
		f.onProgress = func(done, _ int64) {
			if done == 4 {
				f.write("b.orc", "id", 5)
			}
		}
		f.execute(create)
		if len(f.warnings) != 1 || !strings.Contains(f.warnings[0], "b.orc changed during the build") {
			t.Errorf("with the column %s, got the warnings %q", column, f.warnings)
		}
		f.wantFiles(2, 0, 1, statusOutOfSync)
	}
}

func TestShardsLeaveNothingToBuild(t *testing.T) {
	f := newFixture(t)
	for i, rows := range []int{8, 0, 4, 4} {
		f.write(fmt.Sprintf("%d.orc", i), "id", rows)
	}
	shards := f.execute("SHOW SHARDS 2 FOR " + create).Rows
	if len(shards) != 2 {
		t.Fatalf("got %d shards", len(shards))
	}
	for _, row := range shards {
		if row[0].Int != 2 || row[1].Int != 8 {
			t.Errorf("a shard has %d files and %d rows", row[0].Int, row[1].Int)
		}
		f.execute("BUILD SHARD '" + row[2].Text + "'")
		f.wantRead(2, 4)
	}
	f.execute(create)
	f.wantRead(0, 0)
	f.wantFiles(4, 0, 0, statusOK)
}
