package driver_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net/url"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/minisql/minisql/engine"
	_ "github.com/minisql/minisql/engine/driver"
)

func Example() {
	db, err := sql.Open("minisql", "../../testdata/warehouse?schema=hindex")
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()

	var name string
	if err := db.QueryRow("SELECT name FROM users WHERE phone = ?", 123456789).Scan(&name); err != nil {
		log.Fatal(err)
	}
	fmt.Println(name)
	// Output: user4242
}

func open(t *testing.T) *sql.DB {
	db, err := sql.Open("minisql", "../../testdata/warehouse?index_dir="+url.PathEscape(t.TempDir()))
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestPreparedStatementFromManyGoroutines(t *testing.T) {
	db := open(t)
	_, err := db.Exec("CREATE INDEX i USING bloom ON users (name)")
	must(t, err)
	lookup, err := db.Prepare("SELECT id FROM users WHERE name = ?")
	must(t, err)
	defer lookup.Close()
	var group sync.WaitGroup
	for worker := range 16 {
		group.Go(func() {
			for want := 1 + worker; want < 200; want += 16 {
				var id int
				if err := lookup.QueryRow(fmt.Sprint("user", want)).Scan(&id); err != nil || id != want {
					t.Errorf("got %d, %v; want %d", id, err, want)
				}
			}
		})
	}
	group.Wait()
	if err := lookup.QueryRow("x' OR 'a' = 'a").Scan(new(int)); !errors.Is(err, sql.ErrNoRows) {
		t.Errorf("a parameter did not stay a value: %v", err)
	}
	if _, err := db.Prepare("SELECT FROM ?"); !errors.Is(err, engine.ErrSyntax) {
		t.Errorf("got %v", err)
	}
}

func TestColumnTypes(t *testing.T) {
	rows, err := open(t).Query("SELECT c_boolean, c_tinyint, c_real, c_decimal, c_date, c_char, c_binary, ARRAY[n] FROM typed WHERE c_real = ? OR n < 19", float32(0.25))
	must(t, err)
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	must(t, err)
	var described []string
	var targets []any
	for _, column := range columns {
		precision, scale, _ := column.DecimalSize()
		length, _ := column.Length()
		described = append(described, fmt.Sprint(column.DatabaseTypeName(), " ", precision, scale, min(length, 99)))
		targets = append(targets, reflect.New(column.ScanType()).Interface())
	}
	if got, want := strings.Join(described, ", "),
		"BOOLEAN 0 0 0, TINYINT 0 0 0, REAL 0 0 0, DECIMAL 12 2 0, DATE 0 0 0, CHAR 0 0 6, VARBINARY 0 0 99, ARRAY 0 0 0"; got != want {
		t.Errorf("got %s", got)
	}
	count := 0
	for ; rows.Next(); count++ {
		must(t, rows.Scan(targets...))
	}
	// The last row is the one whose real is 0.25, which has the key 1.
	if must(t, rows.Err()); count != 20 || targets[3].(*sql.NullString).String != "1.01" {
		t.Errorf("%d rows, the last with %v", count, targets[3])
	}
}

func TestCancellation(t *testing.T) {
	db := open(t)
	ctx, cancel := context.WithCancel(context.Background())
	rows, err := db.QueryContext(ctx, "SELECT * FROM users")
	must(t, err)
	defer rows.Close()
	count := 0
	for ; rows.Next(); count++ {
		cancel()
	}
	if cancel(); count > 1 || !errors.Is(rows.Err(), context.Canceled) {
		t.Errorf("%d rows, then %v", count, rows.Err())
	}
}

func TestSessionsEndWithTheirConnection(t *testing.T) {
	db, ctx := open(t), context.Background()
	db.SetMaxOpenConns(1)
	conn, err := db.Conn(ctx)
	must(t, err)
	_, err = conn.ExecContext(ctx, "USE sample")
	must(t, err)
	if _, err := conn.ExecContext(ctx, "DESCRIBE users"); !errors.Is(err, engine.ErrNotFound) {
		t.Errorf("USE did not hold on its connection: %v", err)
	}
	must(t, conn.Close())
	_, err = db.Exec("DESCRIBE users")
	must(t, err)
}

func TestRefusals(t *testing.T) {
	for source, word := range map[string]string{
		"lake?indexdir=x": `did you mean "index_dir"`, "lake?threads=many": "threads", "viewfs://lake": "viewfs",
		"lake?s3_timeout=30": "s3_timeout", "lake?s3_timeout=-1s": "negative",
	} {
		if _, err := sql.Open("minisql", source); err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("%s: got %v", source, err)
		}
	}
	db := open(t)
	_, transaction := db.Begin()
	_, named := db.Exec("SELECT ?", sql.Named("a", 1))
	if !errors.Is(transaction, engine.ErrUnsupported) || !errors.Is(named, engine.ErrUnsupported) {
		t.Errorf("got %v and %v", transaction, named)
	}
}

func TestSliceFillsIn(t *testing.T) {
	count, err := open(t).Prepare("SELECT count(*) FROM users WHERE id IN (?)")
	must(t, err)
	defer count.Close()
	for want, ids := range [][]int64{{}, {7}, {7, 8, 9999}} {
		var got int
		must(t, count.QueryRow(ids).Scan(&got))
		if got != want {
			t.Errorf("%v match %d rows", ids, got)
		}
	}
}

func TestPingNeedsTheWarehouse(t *testing.T) {
	must(t, open(t).Ping())
	db, err := sql.Open("minisql", t.TempDir()+"/missing?warehouse_only=true")
	must(t, err)
	defer db.Close()
	if err := db.Ping(); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "missing") {
		t.Errorf("Ping: %v", err)
	}
}
