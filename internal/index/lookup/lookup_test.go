package lookup_test

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	_ "github.com/minisql/minisql/internal/builtin"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
	"github.com/minisql/minisql/internal/index/indextest"
	"github.com/minisql/minisql/internal/index/lookup"
	"github.com/minisql/minisql/internal/scan"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/plan"
)

type fixture struct {
	*indextest.Lake
	options lookup.Options
}

// idFile has n ids from first on, in stripes of four rows and row groups of two. The name of 7 is n7.
func idFile(first, n int) orctest.File {
	file := orctest.File{StripeRows: 4, GroupRows: 2}
	file.Columns = []types.Field{{Name: "id", Type: types.Of(types.BigInt)}, {Name: "name", Type: types.Of(types.Varchar)}}
	for id := first; id < first+n; id++ {
		file.Rows = append(file.Rows, []any{id, fmt.Sprint("n", id)})
	}
	return file
}

// newFixture has the ids 0 to 23 in three partitions of one file each.
func newFixture(t *testing.T) *fixture {
	f := &fixture{Lake: indextest.NewLake(t)}
	f.options.Warn = f.Warn
	for p := range 3 {
		f.Write(fmt.Sprintf("p=%d/a.orc", p), idFile(8*p, 8))
	}
	return f
}

// index makes one with so few false positives that what it keeps is exact.
func (f *fixture) index(name, column, where string) {
	f.Helper()
	f.Execute(fmt.Sprintf(`CREATE INDEX %s USING bloom ON t (%s) WITH ("bloom.fpp" = 0.00001) %s`, name, column, where))
}

func (f *fixture) begin(filter string) (*lookup.Indexes, *plan.Scan) {
	f.Helper()
	ctx, provider := f.Begin(scan.Options{})
	return lookup.NewIndexes(ctx, &f.Env, f.options), f.Node(provider, filter)
}

func (f *fixture) lookUp(filter string) (*lookup.Lookup, *plan.Scan) {
	f.Helper()
	indexes, node := f.begin(filter)
	found, err := indexes.Lookup(node, false, func(*plan.Scan) (float64, bool) { return 1, true })
	f.Must(err)
	return found, node
}

// wantKept checks the row groups that a filter leaves, which are numbered through the table.
func (f *fixture) wantKept(filter string, want ...int) *lookup.Lookup {
	f.Helper()
	found, node := f.lookUp(filter)
	var kept []int
	for _, file := range found.Candidates(lookup.Filter) {
		for stripe := range node.Table.Files[file].Stripes {
			groups, anyMay := found.Groups(lookup.Filter, file, stripe)
			for group := range 2 {
				if anyMay && groups.Has(group) {
					kept = append(kept, 4*file+2*stripe+group)
				}
			}
		}
	}
	if !slices.Equal(kept, want) {
		f.Errorf("%s keeps the row groups %v, want %v", filter, kept, want)
	}
	return found
}

func (f *fixture) wantExplained(found *lookup.Lookup, want ...string) {
	f.Helper()
	if got, _ := found.ExplainFilter(true, nil); !slices.Equal(got, want) {
		f.Errorf("got %q, want %q", got, want)
	}
}

var allGroups = []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}

func TestAnswersOfIndexesAreCombined(t *testing.T) {
	f := newFixture(t)
	f.index("by_id", "id", "")
	f.index("by_name", "name", "")
	f.wantKept("id = 13", 6)
	f.wantKept("id = 99")
	f.wantKept("id = 1 OR name = 'n22' OR id = 9", 0, 4, 11)
	f.wantKept("id IN (1, 13) AND name = 'n13'", 6)
	f.wantKept("id = 13 AND name > 'a'", 6)
	found := f.wantKept("id = 13 OR name > 'a'", allGroups...)
	f.wantExplained(found,
		"index by_id on id: not used: another OR branch has no index",
		"index by_name on name: not used: only = and IN can use it, not a range")
}

func TestStaleFilesAreKeptAndReportedOnce(t *testing.T) {
	f := newFixture(t)
	f.index("by_id", "id", "")
	f.Write("p=0/a.orc", idFile(50, 3))
	f.wantExplained(f.wantKept("id = 13", 0, 1, 6), "index by_id on id: used for 1 key; not used for 1 stale file")

	found, node := f.lookUp("id = 13")
	narrowed, err := found.Narrow(node, 1, []*expr.Expr{node.Filter})
	f.Must(err)
	if !narrowed.IsAnswered(0) || len(f.Warnings) != 1 || f.Counters.FilesUnindexed.Load() != 1 {
		t.Errorf("%d files were counted, with the warnings %q", f.Counters.FilesUnindexed.Load(), f.Warnings)
	}
}

func TestFilesOutsideTheScopeAreKeptButNotStale(t *testing.T) {
	f := newFixture(t)
	f.index("by_id", "id", "WHERE p > 0")
	f.wantKept("id = 13", 0, 1, 2, 3, 6)
	if f.Warnings != nil {
		t.Errorf("got the warnings %q", f.Warnings)
	}
}

func TestRedundantIndexesAreLeftUnopened(t *testing.T) {
	f := newFixture(t)
	var want []string
	for i := range 5 {
		f.index(fmt.Sprint("i", i), "id", "")
		want = append(want, fmt.Sprintf("index i%d on id: used for 1 key", i))
	}
	want[4] = "index i4 on id: not used: enough other indexes on the column were asked"
	f.wantExplained(f.wantKept("id = 13", 6), want...)
}

func TestListThatCostsMoreThanAScanIsNotProbed(t *testing.T) {
	f := newFixture(t)
	f.index("by_id", "id", "")
	ids := make([]string, 1000)
	for i := range ids {
		ids[i] = strconv.Itoa(100 + i)
	}
	f.Limits.FreeKeys = 1
	found := f.wantKept("id IN ("+strings.Join(ids, ", ")+")", allGroups...)
	f.wantExplained(found, "index by_id on id: not used: too many keys (1000) for probing to beat a scan")
	if work := f.Counters.ProbeWork.Load(); work != 0 {
		t.Errorf("the probes cost %d", work)
	}
}

func TestIndexThatIsDroppedMeanwhile(t *testing.T) {
	for _, isLast := range []bool{false, true} {
		f := newFixture(t)
		f.options.Last = isLast
		f.index("by_id", "id", "")
		indexes, node := f.begin("id = 13")
		indexes.Declared() // reads the registry
		f.Execute("DROP INDEX by_id")
		found, err := indexes.Lookup(node, false, nil)
		if errors.Is(err, fault.ErrChanged) == isLast || found.IsAnswered(lookup.Filter) {
			t.Errorf("with Last %t, got %v", isLast, err)
		}
	}
}

func TestServes(t *testing.T) {
	f := newFixture(t)
	f.index("by_id", "id", "")
	f.Execute("CREATE INDEX in_name USING ngram ON t (name)")
	for _, f.options.NoIndex = range []bool{false, true} {
		indexes, node := f.begin("name > 'a' AND id > p")
		var got []bool
		for position, c := range node.Columns {
			got = append(got, indexes.Serves(node, expr.Column(position, c.Name, c.Type, fault.Span{})))
		}
		if !slices.Equal(got, []bool{false, !f.options.NoIndex, false}) {
			t.Errorf("with NoIndex %t, got %v", f.options.NoIndex, got)
		}
	}
}
