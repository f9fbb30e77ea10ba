package compat

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/minisql/minisql/engine"
	"github.com/minisql/minisql/engine/driver"
)

const (
	warehouse   = "../testdata/warehouse"
	createIndex = "CREATE INDEX by_id USING bloom ON hindex.users (id)"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func want[T comparable](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("%s is %v, want %v", what, got, wanted)
	}
}

func open(t *testing.T, config engine.Config) *engine.DB {
	t.Helper()
	config.IndexDir = t.TempDir()
	db, err := engine.Open(config)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

// queryRow scans a statement's only row, and returns the rows at their end.
func queryRow(t *testing.T, db *engine.DB, statement string, args []any, dest ...any) *engine.Rows {
	t.Helper()
	rows, err := db.Query(t.Context(), statement, args...)
	must(t, err)
	if !rows.Next() {
		t.Fatalf("%s gives no row: %v", statement, rows.Err())
	}
	must(t, rows.Scan(dest...))
	want(t, "a second row", rows.Next(), false)
	must(t, rows.Err())
	must(t, rows.Close())
	return rows
}

func TestIndexedLookup(t *testing.T) {
	var progress engine.Progress
	db := open(t, engine.Config{
		Warehouse:   warehouse,
		Schema:      "hindex",
		Threads:     2,
		MemoryLimit: 64 << 20,
		OnWarning:   func(message string) { t.Errorf("warning: %s", message) },
		OnProgress:  func(p engine.Progress) { progress = p },
	})
	must(t, db.Exec(t.Context(), createIndex))
	want(t, "the last progress", progress, engine.Progress{Index: "by_id", Done: 6000, Total: 6000})

	var id int
	stats := queryRow(t, db, "SELECT id FROM users WHERE id = ?", []any{1101}, &id).Stats()
	want(t, "id", id, 1101)
	want(t, "Files", stats.Files, int64(5))
	want(t, "FilesOpened", stats.FilesOpened, int64(1))
	want(t, "FilesUnindexed", stats.FilesUnindexed, int64(0))
	want(t, "Stripes", stats.Stripes, int64(15))
	want(t, "StripesRead", stats.StripesRead, int64(1))
	want(t, "RowGroupsRead", stats.RowGroupsRead, int64(1))
	want(t, "BytesRead > 0", stats.BytesRead > int64(0), true)
	want(t, "Requests", stats.Requests, int64(0))
	want(t, "Rows", stats.Rows, int64(1))
	want(t, "Elapsed > 0", stats.Elapsed > time.Duration(0), true)
	want(t, "Stats is comparable, and zero", stats == engine.Stats{}, false)
}

func TestSessionsKeepTheirOwnSettings(t *testing.T) {
	db := open(t, engine.Config{Warehouse: warehouse, Schema: "hindex", NoIndex: true})
	must(t, db.Exec(t.Context(), createIndex))
	session := db.Session()
	must(t, session.Exec(t.Context(), "USE sample"))
	must(t, session.Exec(t.Context(), "SELECT n FROM typed"))

	stats := queryRow(t, db, "SELECT id FROM users WHERE id = 1101", nil, new(int)).Stats()
	want(t, "FilesOpened without the index", stats.FilesOpened, int64(5))
}

func TestArgumentsAndValues(t *testing.T) {
	db := open(t, engine.Config{Warehouse: warehouse})
	moment := time.Date(2024, 2, 29, 12, 30, 0, 5, time.UTC)
	text := "it's"
	for _, c := range []struct{ argument, value any }{
		{nil, nil},
		{true, true},
		{uint8(7), int64(7)},
		{float32(0.5), 0.5},
		{&text, text},
		{moment, moment},
		{sql.NullInt64{Int64: 3, Valid: true}, int64(3)},
	} {
		var value any
		queryRow(t, db, "SELECT ?", []any{c.argument}, &value)
		want(t, "the argument as a value", value, c.value)
	}

	var zoned time.Time
	queryRow(t, db, "SELECT ?", []any{moment.In(time.FixedZone("", 3600))}, &zoned)
	want(t, "a time with an offset", zoned.Format(time.RFC3339Nano), "2024-02-29T13:30:00.000000005+01:00")

	var price, list any
	var bytes []byte
	var missing *int
	statement := "SELECT CAST(1.5 AS decimal(12, 2)) AS price, ARRAY[1, 2] AS list, ? AS bytes, CAST(NULL AS varchar(3)) AS missing"
	rows := queryRow(t, db, statement, []any{[]byte("ab")}, &price, &list, &bytes, &missing)
	want(t, "a decimal", price, any("1.50"))
	want(t, "an array", list, any("[1,2]"))
	want(t, "a varbinary", string(bytes), "ab")
	want(t, "a NULL", missing, nil)

	names, err := rows.Columns()
	must(t, err)
	want(t, "Columns", strings.Join(names, " "), "price list bytes missing")
	types := rows.ColumnTypes()
	want(t, "a decimal's type", types[0], engine.ColumnType{Name: "price", Type: "decimal(12,2)", Kind: "decimal", Precision: 12, Scale: 2})
	want(t, "a varchar's type", types[3], engine.ColumnType{Name: "missing", Type: "varchar(3)", Kind: "varchar", Length: 3})
}

func TestErrors(t *testing.T) {
	kinds := []error{
		engine.ErrSyntax, engine.ErrNotFound, engine.ErrExists, engine.ErrUnsupported, engine.ErrInvalid, engine.ErrValue,
		engine.ErrCorrupt, engine.ErrChanged, engine.ErrLimit, engine.ErrStorage, engine.ErrInternal,
	}
	damaged := filepath.Join(t.TempDir(), "damaged")
	must(t, os.WriteFile(damaged, []byte("ORC, but no more than that"), 0o666))
	db := open(t, engine.Config{Warehouse: warehouse})
	must(t, db.Exec(t.Context(), createIndex))
	for statement, kind := range map[string]error{
		"SELECT FROM":                     engine.ErrSyntax,
		"SELECT * FROM absent":            engine.ErrNotFound,
		createIndex:                       engine.ErrExists,
		"DELETE FROM hindex.users":        engine.ErrUnsupported,
		"SELECT true + 1":                 engine.ErrInvalid,
		"SELECT 1 / 0":                    engine.ErrValue,
		"SELECT * FROM '" + damaged + "'": engine.ErrCorrupt,
	} {
		err := db.Exec(t.Context(), statement)
		matches := slices.DeleteFunc(slices.Clone(kinds), func(other error) bool { return !errors.Is(err, other) })
		if !slices.Equal(matches, []error{kind}) {
			t.Errorf("%s: %v is of the kinds %v, want %v", statement, err, matches, kind)
		}
	}

	var failure *engine.Error
	if err := db.Exec(t.Context(), "SELECT\n  idd FROM hindex.users"); !errors.As(err, &failure) {
		t.Fatalf("%v is no engine.Error", err)
	}
	want(t, "Line", failure.Line, 2)
	want(t, "Column", failure.Column, 3)
	want(t, "Word", failure.Word, "idd")
	want(t, "the kind among Unwrap", slices.Contains(failure.Unwrap(), engine.ErrNotFound), true)
	if err := db.Exec(t.Context(), "SELECT * FROM ?", damaged); !errors.As(err, &failure) {
		t.Fatalf("%v is no engine.Error", err)
	}
	want(t, "Path", failure.Path, damaged)
}

func TestDriver(t *testing.T) {
	indexes := t.TempDir()
	byName, err := sql.Open("minisql", warehouse+"?schema=hindex&no_index=false&threads=2&memory_limit=67108864&index_dir="+indexes)
	must(t, err)
	must(t, byName.PingContext(t.Context()))
	_, err = byName.ExecContext(t.Context(), createIndex)
	must(t, err)

	connector, err := driver.NewConnector(engine.Config{Warehouse: warehouse, Schema: "hindex", IndexDir: indexes})
	must(t, err)
	for _, db := range []*sql.DB{byName, sql.OpenDB(connector)} {
		lookup, err := db.PrepareContext(t.Context(), "SELECT id, regionkey FROM users WHERE id = ?")
		must(t, err)
		var id, region int
		must(t, lookup.QueryRowContext(t.Context(), 1101).Scan(&id, &region))
		want(t, "the row", [2]int{id, region}, [2]int{1101, 0})
		_, err = db.ExecContext(t.Context(), createIndex)
		want(t, "a second index is ErrExists", errors.Is(err, engine.ErrExists), true)
		must(t, db.Close())
	}
}
