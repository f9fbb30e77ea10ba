package engine

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/local"
)

const fixtures = "../testdata/warehouse"

// lake is an engine under test, with the warnings that it has given.
type lake struct {
	testing.TB
	db     *DB
	config Config

	mutex    sync.Mutex
	warnings []string
}

// newLake opens an engine. An empty warehouse or index folder becomes a temporary one.
func newLake(t testing.TB, config Config) *lake { return newLakeOn(t, config, local.Store{}) }

func newLakeOn(t testing.TB, config Config, store storage.Store) *lake {
	t.Helper()
	if config.Warehouse == "" {
		config.Warehouse = t.TempDir()
	}
	if config.IndexDir == "" {
		config.IndexDir = filepath.Join(t.TempDir(), "indexes")
	}
	l := &lake{TB: t, config: config}
	config.OnWarning = func(message string) {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		l.warnings = append(l.warnings, message)
	}
	db, err := open(config, store)
	if err != nil {
		t.Fatal(err)
	}
	l.db = db
	t.Cleanup(func() { _ = db.Close() })
	return l
}

// warehouse returns the full path of a local warehouse.
func (l *lake) warehouse() string {
	path, err := filepath.Abs(l.config.Warehouse)
	must(l, err)
	return path
}

// warned returns the warnings since the last call.
func (l *lake) warned() string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	all := strings.Join(l.warnings, "\n")
	l.warnings = nil
	return all
}

// result is a statement's rows, each as its values joined by |, with NULL for NULL.
type result struct {
	rows []string
	Stats
}

func (r result) String() string { return strings.Join(r.rows, "\n") }

func collect(ctx context.Context, db *DB, statement string, args ...any) (r result, err error) {
	rows, err := db.Query(ctx, statement, args...)
	if err != nil {
		return r, err
	}
	defer rows.Close()
	values := make([]sql.RawBytes, len(rows.ColumnTypes()))
	targets, texts := make([]any, len(values)), make([]string, len(values))
	for i := range values {
		targets[i] = &values[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return r, err
		}
		for i, value := range values {
			if texts[i] = string(value); value == nil {
				texts[i] = "NULL"
			}
		}
		r.rows = append(r.rows, strings.Join(texts, "|"))
	}
	r.Stats = rows.Stats()
	return r, rows.Err()
}

func (l *lake) try(statement string, args ...any) (result, error) {
	thresholds := tuning.Default()
	thresholds.GrowthPause = time.Millisecond // or each file that a test cuts would be waited for
	return collect(tuning.With(context.Background(), thresholds), l.db, statement, args...)
}

// run fails the test if the statement fails.
func (l *lake) run(statement string, args ...any) result {
	l.Helper()
	r, err := l.try(statement, args...)
	if err != nil {
		l.Fatalf("%.300s: %v", statement, err)
	}
	return r
}

// want checks a statement's rows, in order.
func (l *lake) want(statement string, rows ...string) result {
	l.Helper()
	r := l.run(statement)
	if !slices.Equal(r.rows, rows) {
		l.Fatalf("%.300s\n got %q\nwant %q", statement, r.rows, rows)
	}
	return r
}

// wantError checks that a statement fails with an error of the given kind that says all the words.
func (l *lake) wantError(statement string, kind error, words ...string) {
	l.Helper()
	_, err := l.try(statement)
	if !errors.Is(err, kind) || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(err.Error(), word) }) {
		l.Fatalf("%.300s\n got %v\nwant %v with %q", statement, err, kind, words)
	}
}

// write puts a file at a path within the warehouse. An existing one is rewritten in place.
func (l *lake) write(path string, data []byte) string {
	l.Helper()
	path = filepath.Join(l.config.Warehouse, path)
	must(l, os.MkdirAll(filepath.Dir(path), 0o777))
	must(l, os.WriteFile(path, data, 0o666))
	return path
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func field(name string, kind types.Kind) types.Field {
	return types.Field{Name: name, Type: types.Of(kind)}
}

// idFile is a file with one column, id, in stripes of four rows and row groups of two. It has no statistics.
func idFile(ids ...int) []byte {
	f := orctest.File{Columns: []types.Field{field("id", types.BigInt)}, StripeRows: 4, GroupRows: 2}
	for _, id := range ids {
		f.Rows = append(f.Rows, []any{id})
	}
	return f.Bytes()
}

// span returns n numbers from first on.
func span(first, n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = first + i
	}
	return numbers
}

// valueKinds are the kinds of index that serve = and IN.
var valueKinds = []string{"bloom", "hash"}

// eachKind runs a test for each of them. The race detector, which is slow, gets one kind in some tests and the other in the rest.
func eachKind(t *testing.T, check func(t *testing.T, kind string)) {
	for i, kind := range valueKinds {
		if testing.Short() && i != len(t.Name())%len(valueKinds) {
			continue
		}
		t.Run(kind, func(t *testing.T) { check(t, kind) })
	}
}

// rounds is how many of a seeded test's rounds to run. The race detector, which is slow, sees the same paths in a quarter of them.
func rounds(all int) int {
	if testing.Short() {
		return all / 4
	}
	return all
}
