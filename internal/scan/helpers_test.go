package scan_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/stats"
	"github.com/minisql/minisql/internal/base/tuning"
	_ "github.com/minisql/minisql/internal/builtin"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format/orc/orctest"
	"github.com/minisql/minisql/internal/index/build"
	"github.com/minisql/minisql/internal/scan"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/sql/plan"
	"github.com/minisql/minisql/internal/storage/local"
	"github.com/minisql/minisql/internal/table"
)

// fixture is a warehouse with one table, t, and what the last scan of it reported.
type fixture struct {
	*testing.T
	lake    *scan.Lake
	limits  tuning.Thresholds
	noIndex bool

	ctx      context.Context
	counters *stats.Counters
	warnings []string
}

func newFixture(t *testing.T) *fixture {
	warehouse, indexDir := t.TempDir(), t.TempDir()
	lake, err := scan.NewLake(local.Store{}, warehouse, local.Store{}, indexDir, 2)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(lake.Indexes.Close)
	return &fixture{T: t, lake: lake, limits: tuning.Default()}
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

var (
	bigint  = types.Of(types.BigInt)
	double  = types.Of(types.Double)
	varchar = types.Of(types.Varchar)
)

// idFile has the columns id and name, in stripes of four rows and row groups of two. The name of 7 is n7.
func idFile(ids ...any) orctest.File {
	file := orctest.File{Columns: []types.Field{{Name: "id", Type: bigint}, {Name: "name", Type: varchar}}, StripeRows: 4, GroupRows: 2}
	for _, id := range ids {
		file.Rows = append(file.Rows, []any{id, fmt.Sprint("n", id)})
	}
	return file
}

func withStatistics(file orctest.File) orctest.File {
	file.Statistics = true
	return file
}

// idsFrom returns n numbers from first on.
func idsFrom(first, n int) (ids []any) {
	for i := range n {
		ids = append(ids, first+i)
	}
	return ids
}

func (f *fixture) write(path string, file orctest.File) {
	f.Helper()
	path = filepath.Join(f.lake.Warehouse, "t", path)
	f.must(os.MkdirAll(filepath.Dir(path), 0o777))
	f.must(os.WriteFile(path, file.Bytes(), 0o666))
}

// newProvider starts a statement, with no work counted and no warnings.
func (f *fixture) newProvider() *scan.Provider {
	f.counters = new(stats.Counters)
	f.warnings = nil
	f.ctx = tuning.With(stats.With(f.Context(), f.counters), f.limits)
	warn := func(message string) { f.warnings = append(f.warnings, message) }
	return scan.NewProvider(f.ctx, f.lake, scan.Options{NoIndex: f.noIndex, Explaining: true, Warn: warn})
}

func (f *fixture) execute(text string) {
	f.Helper()
	statement, err := parse.Parse(text, nil)
	f.must(err)
	provider := f.newProvider()
	_, err = build.New(f.ctx, f.lake, provider, func(string, int64, int64) {}).Execute(statement)
	f.must(err)
}

// index makes the index by_COLUMN, with so few false positives that counts of stripes are exact.
func (f *fixture) index(column string) {
	f.Helper()
	f.execute(fmt.Sprintf(`CREATE INDEX by_%s USING bloom ON t (%[1]s) WITH ("bloom.fpp" = 0.00001)`, column))
}

// query is a scan of t in the making.
type query struct {
	*fixture
	provider *scan.Provider
	node     *plan.Scan
}

func (f *fixture) selecting(columns ...string) *query {
	f.Helper()
	q := &query{fixture: f, provider: f.newProvider()}
	t, err := q.provider.Table(&parse.Table{Path: parse.Path{{Text: "t"}}}, table.Options{}, nil)
	f.must(err)
	schema := t.Schema()
	q.node = &plan.Scan{Table: t, Schema: schema}
	for _, name := range columns {
		all := plan.ColumnsOf(t, schema)
		at := slices.IndexFunc(all, func(c plan.Column) bool { return c.Name == name })
		q.node.Columns = append(q.node.Columns, all[at])
	}
	return q
}

func (q *query) column(position int) *expr.Expr {
	c := q.node.Columns[position]
	return expr.Column(position, c.Name, c.Type, fault.Span{})
}

func (q *query) where(condition *expr.Expr) *query {
	q.node.Filter = condition
	q.node.Prune = plan.Prunable(condition)
	return q
}

func (q *query) prepare(outputs ...int) *scan.Scan {
	q.Helper()
	s, err := q.provider.Prepare(q.node, outputs, false)
	q.must(err)
	return s
}

func (q *query) narrowed(keys []scan.Keys, outputs ...int) *scan.Scan {
	q.Helper()
	s := q.prepare(outputs...)
	q.must(s.Narrow(keys))
	return s
}

// keys returns a list of values, of the operand's type.
func (q *query) keys(operand *expr.Expr, values ...any) scan.Keys {
	return scan.Keys{Operand: operand, List: scan.NewKeyList(q.ctx, vectorOf(operand.Type, values...))}
}

func valueOf(value any) types.Value {
	switch v := value.(type) {
	case int:
		return types.Value{Int: int64(v)}
	case float64:
		return types.Value{Float: v}
	case string:
		return types.Value{Text: v}
	case types.Value:
		return v
	default:
		return types.Value{Null: true}
	}
}

func vectorOf(t *types.Type, values ...any) *vector.Vector {
	v := vector.New(t)
	for _, value := range values {
		v.AppendValue(valueOf(value))
	}
	return v
}

func constant(t *types.Type, value any) *expr.Expr {
	return expr.Constant(t, valueOf(value), fault.Span{})
}

// rowsBySplit runs a scan. Each row is its values joined by |.
func (f *fixture) rowsBySplit(s *scan.Scan) [][]string {
	f.Helper()
	splits := make([][]string, s.Splits())
	for split := range splits {
		f.must(s.Run(f.ctx, split, func(b *vector.Batch) error {
			if b.Len == 0 {
				f.Error("a batch is empty")
			}
			for row := range b.Len {
				splits[split] = append(splits[split], formatRow(b, row))
			}
			return nil
		}))
	}
	return splits
}

func formatRow(b *vector.Batch, row int) string {
	texts := make([]string, len(b.Columns))
	for i, v := range b.Columns {
		texts[i] = "NULL"
		if !v.IsNull(row) {
			texts[i] = string(types.AppendText(nil, v.Type, v.Value(row)))
		}
	}
	return strings.Join(texts, "|")
}

func (f *fixture) wantRows(s *scan.Scan, want ...string) {
	f.Helper()
	got := slices.Concat(f.rowsBySplit(s)...)
	if !slices.Equal(got, want) {
		f.Errorf("got the rows %q, want %q", got, want)
	}
}

func (f *fixture) wantRead(stripes, groups int64) {
	f.Helper()
	c := f.counters.Snapshot()
	if c.StripesRead != stripes || c.RowGroupsRead != groups {
		f.Errorf("read %d stripes and %d row groups, want %d and %d", c.StripesRead, c.RowGroupsRead, stripes, groups)
	}
}

var times = regexp.MustCompile(`, in [0-9.]+ ms`)

// wantLines checks that the description of a scan that has run has some lines in a row, less their times.
func (f *fixture) wantLines(s *scan.Scan, want ...string) {
	f.Helper()
	lines, err := s.Describe(true)
	f.must(err)
	got := times.ReplaceAllString("\n"+strings.Join(lines, "\n")+"\n", "")
	if !strings.Contains(got, "\n"+strings.Join(want, "\n")+"\n") {
		f.Errorf("got the description%swant in it\n%s", got, strings.Join(want, "\n"))
	}
}
