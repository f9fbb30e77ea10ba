package plan

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/format/orc"
	"github.com/minisql/minisql/internal/format/orc/orctest"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/storage/local"
	"github.com/minisql/minisql/internal/table"
	"github.com/minisql/minisql/internal/table/hive"
)

// shop describes the tables of the tests. Each file stores one row, and claims to have more.
var shop = map[string]struct {
	columns []string
	folders []string
	rows    int64
}{
	"users":    {[]string{"id", "email", "region"}, []string{""}, 20_000_000},
	"orders":   {[]string{"id", "user_id", "amount"}, []string{"day=1", "day=2", "day=3"}, 20_000_000},
	"payments": {[]string{"order_id", "amount"}, []string{"day=1", "day=2", "day=3"}, 1_000_000_000},
	"regions":  {[]string{"id", "name"}, []string{""}, 25},
}

// indexed are the columns that have an index.
var indexed = []string{"users.email", "users.id", "orders.user_id", "payments.order_id"}

// testLake implements Environment and Indexes.
type testLake struct {
	ctx       context.Context
	tables    *table.Reader
	warehouse string
	listings  int
}

func newTestLake(t *testing.T) *testLake {
	warehouse := t.TempDir()
	for name, made := range shop {
		file := orctest.File{Rows: [][]any{nil}}
		for _, column := range made.columns {
			kind := types.BigInt
			if column == "email" || column == "name" {
				kind = types.Varchar
			}
			file.Columns = append(file.Columns, types.Field{Name: column, Type: types.Of(kind)})
			file.Rows[0] = append(file.Rows[0], "1")
		}
		for _, folder := range made.folders {
			path := filepath.Join(warehouse, name, folder)
			must(t, os.MkdirAll(path, 0o777))
			must(t, os.WriteFile(filepath.Join(path, "0"), file.Bytes(), 0o666))
		}
	}
	return &testLake{ctx: t.Context(), tables: table.NewReader(local.Store{}, warehouse, 1), warehouse: warehouse}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func shortName(t *table.Table) string { return t.Name[strings.LastIndex(t.Name, ".")+1:] }

func (l *testLake) Table(name *parse.Table, options table.Options, _ *parse.Expr) (*table.Table, error) {
	folder := name.Path[0].Text
	ref := catalog.NewRef(catalog.DefaultSchema, folder, filepath.Join(l.warehouse, folder))
	return l.described(l.tables.Open(l.ctx, ref, options))
}

func (l *testLake) Unpruned(t *table.Table) (*table.Table, error) {
	return l.described(l.tables.Unpruned(l.ctx, t))
}

func (l *testLake) Virtual(*parse.Table) (*VirtualTable, error) { return nil, nil }

func (l *testLake) described(t *table.Table, err error) (*table.Table, error) {
	if err != nil {
		return nil, err
	}
	l.listings++
	if err := l.tables.Describe(l.ctx, t); err != nil {
		return nil, err
	}
	for _, f := range t.Files {
		f.Stripes = slices.Clone(f.Stripes)
		f.Stripes[0].Rows = shop[shortName(t)].rows
	}
	return t, nil
}

func (l *testLake) Serves(scan *Scan, operand *expr.Expr) bool {
	return slices.Contains(indexed, shortName(scan.Table)+"."+operand.Operand().String())
}

// Run takes each subquery to have one row, with a 2 in it if that fits.
func (l *testLake) Run(s *Subquery) (*vector.Vector, error) {
	values := vector.New(s.Columns[0].Type)
	if values.Type.Layout() == types.Nested {
		values.AppendNull()
	} else {
		values.AppendValue(types.Value{Int: 2})
	}
	return values, nil
}

func (l *testLake) plan(statement string, trace func(step string, q *Query)) (*Query, error) {
	parsed, err := parse.Parse(statement, nil)
	if err != nil {
		return nil, err
	}
	return Plan(l.ctx, parsed.(*parse.Select), l, Options{trace: trace})
}

func init() {
	format.Register(orc.Format{})
	table.Register(hive.Kind{})
}
