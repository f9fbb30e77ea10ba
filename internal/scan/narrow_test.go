package scan_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
	"github.com/minisql/minisql/internal/scan"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/function"
)

// lookUp narrows a scan of id and name to some ids.
func (f *fixture) lookUp(ids ...any) *scan.Scan {
	f.Helper()
	q := f.selecting("id", "name")
	return q.narrowed([]scan.Keys{q.keys(q.column(0), ids...)}, 1)
}

func TestKeysUseAnIndex(t *testing.T) {
	f := threeFiles(t)
	f.index("id")
	s := f.lookUp(22, 3, nil, 3, 99)
	f.wantRows(s, "n3", "n22")
	f.wantRead(2, 2)
	f.wantLines(s,
		"listed: 3 files, 3 splits, 6 stripes, 12 row groups",
		"keys for id: 3 values",
		"index by_id on id: used for 3 keys",
		"kept by keys: 2 of 3 files, 2 of 3 splits, 2 of 6 stripes, 2 of 12 row groups",
		"read, after min/max statistics: 2 of 3 files, 2 of 6 stripes, 2 of 12 row groups; 2 rows matched")
	c := f.counters.Snapshot()
	if c.Files != 3 || c.Stripes != 6 || c.FilesOpened != 2 {
		t.Errorf("got %+v", c)
	}

	f.noIndex = true
	f.wantRows(f.lookUp(22, 3), "n3", "n22")
	f.wantRead(6, 12)
}

func TestKeysOfAWiderTypeUseAnIndex(t *testing.T) {
	f := threeFiles(t)
	f.index("id")
	q := f.selecting("id")
	operand, _, err := expr.Comparable(q.column(0), constant(double, 0.0), fault.Span{})
	f.must(err)
	f.wantRows(q.narrowed([]scan.Keys{q.keys(operand, 5.0, 9.5, math.NaN())}, 0), "5")
	f.wantRead(1, 1)
}

func TestNoKeysLeaveNothingToRead(t *testing.T) {
	f := threeFiles(t)
	for _, values := range [][]any{{}, {nil}} {
		q := f.selecting("name")
		s := q.narrowed([]scan.Keys{q.keys(function.Known("lower", q.column(0)), values...)}, 0)
		f.wantRows(s)
		f.wantLines(s, "keys for lower(name): none", "kept by keys: 0 of 3 files, 0 of 3 splits, 0 of 6 stripes, 0 of 12 row groups")
	}
}

func TestManyKeysBecomeARange(t *testing.T) {
	f := newFixture(t)
	f.limits.ListedKeys = 3
	f.write("a.orc", withStatistics(idFile(idsFrom(10, 16)...)))
	f.wantRows(f.lookUp(19, 12, nil, 12, 13), "n12", "n13", "n19")
	f.wantRead(2, 2)

	s := f.lookUp(19, 12, nil, 18, 13)
	f.wantRows(s, strings.Fields("n12 n13 n14 n15 n16 n17 n18 n19")...)
	f.wantRead(3, 4)
	f.wantLines(s, "keys for id: too many to list, so (id >= 12) AND (id <= 19)")

	for count, want := range map[int]string{3: "3 values", 4: "too many to list, so (name >= 'n12') AND (name <= 'n19')"} {
		q := f.selecting("name")
		names := []any{"n13", "n19", "n12", "n18"}[:count]
		f.wantLines(q.narrowed([]scan.Keys{q.keys(q.column(0), append(names, nil, "n13")...)}, 0), "keys for name: "+want)
	}
}

func TestLongKeysBecomeARange(t *testing.T) {
	f := threeFiles(t)
	f.limits.BatchBytes = 2
	q := f.selecting("name")
	s := q.narrowed([]scan.Keys{q.keys(q.column(0), "n1", "n2", "n3")}, 0)
	f.wantLines(s, "keys for name: too many to list, so (name >= 'n1') AND (name <= 'n3')")
}

func TestKeysThatDoNotPayAreNotProbed(t *testing.T) {
	f := threeFiles(t)
	f.index("id")
	s := f.lookUp(idsFrom(23, 50_000)...)
	f.wantRows(s, "n23")
	f.wantLines(s, "keys for id: 50000 values", "index by_id on id: not used: too many keys (50000) for probing to beat a scan")
}

func TestKeysPrunePartitions(t *testing.T) {
	f := newFixture(t)
	for p := range 4 {
		f.write(fmt.Sprintf("p=%d/a.orc", p), idFile(p))
	}
	q := f.selecting("id", "p")
	s := q.narrowed([]scan.Keys{q.keys(expr.Known("%", q.column(1), constant(bigint, 2)), 1)}, 0)
	f.wantRows(s, "1", "3")
	f.wantRead(2, 2)
	f.wantLines(s, "partitions: 2 kept, 2 ruled out by the keys")

	// The division by zero is the join's to report, if a row of that partition reaches it.
	q = f.selecting("id", "p")
	f.wantRows(q.narrowed([]scan.Keys{q.keys(expr.Known("/", constant(bigint, 6), q.column(1)), 3)}, 0), "0", "1", "2", "3")
}

func TestKeysFindAPartitionKeyThatAFileStores(t *testing.T) {
	f := newFixture(t)
	f.write("p=1/a.orc", idFile(10))
	f.write("p=2/a.orc", idFile(20))
	f.write("loose.orc", orctest.File{Columns: []types.Field{{Name: "id", Type: bigint}, {Name: "p", Type: bigint}}, Rows: [][]any{{30, 2}, {40, 3}}})
	q := f.selecting("id", "p")
	f.wantRows(q.narrowed([]scan.Keys{q.keys(q.column(1), 2)}, 0), "30", "20")
	f.wantRead(2, 2)
}

func TestKeysRaiseNoErrorInRowsThatTheFilterDrops(t *testing.T) {
	f := newFixture(t)
	file := func(id int, t *types.Type, amount string) orctest.File {
		return orctest.File{Columns: []types.Field{{Name: "id", Type: bigint}, {Name: "amount", Type: t}}, Rows: [][]any{{id, amount}}}
	}
	// The table's type has no room for the first amount.
	f.write("a.orc", file(1, types.DecimalOf(38, 0), strings.Repeat("9", 38)))
	f.write("b.orc", file(2, types.DecimalOf(38, 10), "0"))
	f.index("amount")
	f.write("a.orc", file(1, types.DecimalOf(38, 0), strings.Repeat("8", 38)))
	q := f.selecting("id", "amount").whereIDIs(2)
	f.wantRows(q.narrowed([]scan.Keys{q.keys(q.column(1), types.Value{})}, 0), "2")
}

func TestStaleFilesAreReportedOnce(t *testing.T) {
	f := threeFiles(t)
	f.index("id")
	f.write("3.orc", idFile(5, 50))
	f.wantRows(f.lookUp(5), "n5", "n5")
	wantOnce := func() {
		t.Helper()
		if len(f.warnings) != 1 || !strings.Contains(f.warnings[0], "1 file of") || f.counters.FilesUnindexed.Load() != 1 {
			t.Errorf("got the warnings %q and %d unindexed files", f.warnings, f.counters.FilesUnindexed.Load())
		}
	}
	wantOnce()

	q := f.selecting("id").whereIDIs(5)
	f.wantRows(q.narrowed([]scan.Keys{q.keys(q.column(0), 5, 6)}, 0), "5", "5")
	wantOnce()
}

func TestKeysSkipAnIndexThatWasDropped(t *testing.T) {
	f := threeFiles(t)
	f.index("id")
	q := f.selecting("id")
	s := q.prepare(0)
	f.execute("DROP INDEX by_id")
	f.must(s.Narrow([]scan.Keys{q.keys(q.column(0), 5)}))
	f.wantRows(s, "5")
}

func TestKeysThatKeepMostRowsStopBeingTested(t *testing.T) {
	f := newFixture(t)
	f.limits.BatchRows = 2
	f.write("a.orc", idFile(1, 1, 2, 1))
	f.write("b.orc", idFile(2, 2, 3, 1))
	f.wantRows(f.lookUp(1), "n1", "n1", "n2", "n1", "n1")
}

func TestKeysLeaveTheEndsOfSplits(t *testing.T) {
	f := newFixture(t)
	f.write("a.orc", idFile(idsFrom(10, 24)...))
	f.index("id")
	f.limits.SplitBytes = 2 * f.selecting().node.Table.Files[0].Stripes[0].Length
	got := fmt.Sprint(f.rowsBySplit(f.lookUp(14, 18, 22)))
	if got != "[[n14] [n18 n22]]" {
		t.Errorf("got the splits %s", got)
	}
}
