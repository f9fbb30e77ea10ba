package engine

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/minisql/minisql/internal/storage"
)

func TestListPrunesLikeLiterals(t *testing.T) {
	l := newLake(t, Config{Warehouse: fixtures})
	l.run("CREATE INDEX i USING bloom ON users (id)")
	keys := "'" + newLake(t, Config{}).write("keys.csv", []byte("id,reason\n04242,a\n1101.0,b\n9999,c\n")) + "'"
	literals := l.want("SELECT name FROM users WHERE id IN (4242, 1101, 9999)", "user1101", "user4242")
	for statement, want := range map[string]string{
		"SELECT name FROM users WHERE id IN (SELECT id FROM %s)":                                  "user1101\nuser4242",
		"SELECT name FROM users WHERE id = -1 OR id IN (SELECT id FROM %s)":                       "user1101\nuser4242",
		"SELECT name FROM users u WHERE EXISTS (SELECT 1 FROM %s k WHERE k.id = u.id)":            "user1101\nuser4242",
		"SELECT id, reason FROM %s JOIN users USING (id) ORDER BY 1":                              "1101|b\n4242|a",
		"SELECT k.id, name FROM %s k LEFT JOIN users u ON u.id = k.id ORDER BY 1":                 "04242|user4242\n1101.0|user1101\n9999|NULL",
		"SELECT id FROM %s WHERE id NOT IN (SELECT id FROM users)":                                "9999",
		"SELECT id FROM %s k WHERE NOT EXISTS (SELECT 1 FROM users u WHERE u.id = k.id)":          "9999",
		"SELECT id FROM %s EXCEPT SELECT id FROM users":                                           "9999",
		"WITH k AS (SELECT DISTINCT * FROM %s) SELECT count(*) FROM k, users u WHERE k.id = u.id": "2",
	} {
		r := l.run(fmt.Sprintf(statement, keys))
		if r.String() != want || r.StripesRead != literals.StripesRead || r.Files != literals.Files || l.warned() != "" {
			t.Errorf("%s\ngot %q with %+v", statement, r.rows, r.Stats)
		}
	}
	if r := l.want("SELECT count(*) FROM "+keys, "3"); r.Files+r.FilesOpened+r.BytesRead+r.Stripes != 0 {
		t.Errorf("a list counts: %+v", r.Stats)
	}
}

func TestListPrunesEachTypeOfColumn(t *testing.T) {
	l := newLake(t, Config{Warehouse: fixtures})
	lists := newLake(t, Config{})
	for column, cell := range map[string]string{
		"c_smallint": "-2630", "c_integer": "1237000.00", "c_real": "309.25", "c_double": "1.54625E2", "c_decimal": "1249.370",
		"c_date": "2023/05/22", "c_varchar": "v1237", "c_char": "c1237",
	} {
		l.run(fmt.Sprintf("CREATE INDEX by_%s USING bloom ON typed (%[1]s)", column))
		path := lists.write(column+".txt", []byte(cell))
		r := l.run(fmt.Sprintf("SELECT n FROM typed JOIN '%s' ON %s = value", path, column))
		if r.String() != "1" || r.StripesRead != 1 {
			t.Errorf("%s: got %q from %d stripes", column, r.rows, r.StripesRead)
		}
	}
}

func TestListPrunesPartitions(t *testing.T) {
	l := newLake(t, Config{})
	for day := 1; day <= 3; day++ {
		l.write(fmt.Sprintf("t/day=2024-05-0%d/0", day), idFile(day))
	}
	l.write("days.txt", []byte("2024-05-02 00:00:00\n"))
	if r := l.want("SELECT id FROM t WHERE day IN (SELECT value FROM 'days.txt')", "2"); r.Files != 1 {
		t.Errorf("%d files were listed", r.Files)
	}
	if r := l.want("SELECT id FROM t JOIN 'days.txt' ON day = value", "2"); r.StripesRead != 1 {
		t.Errorf("%d stripes were read", r.StripesRead)
	}
}

func TestCellsAreReadAsTheTypeBesideThem(t *testing.T) {
	l := newLake(t, Config{})
	l.write("a.csv", []byte("n,day,ok\n012,2024.2.29,TRUE\n12.50,20240301,0\n1E-3,,\n"))
	l.write("b.txt", []byte("0.00001\n"))
	l.want("SELECT n FROM 'a.csv' WHERE n > 12", "12.50")
	l.want("SELECT n FROM 'a.csv' WHERE n IN (12, 0.001)", "012", "1E-3")
	l.want("SELECT n FROM 'a.csv' WHERE n = '12'")
	l.want("SELECT sum(n), max(month(day)), min(n) FROM 'a.csv'", "24.501|3|012")
	l.want("SELECT day FROM 'a.csv' WHERE ok AND day < DATE '2024-03-01'", "2024.2.29")
	l.want("SELECT count(*) FROM (SELECT n FROM 'a.csv' UNION ALL SELECT * FROM 'b.txt') WHERE n BETWEEN 0.000001 AND 1", "2")
	l.want("SELECT TRY_CAST(n AS bigint) FROM 'a.csv'", "12", "NULL", "NULL")
	l.want("DESCRIBE 'b.txt'", "value|varchar|")
}

func TestBadCellNamesFileLineAndCell(t *testing.T) {
	l := newLake(t, Config{})
	l.write("t/p=1/0", idFile(1, 2))
	l.write("good.txt", []byte("1\n"))
	for cell, cause := range map[string]string{
		"x1": "not a number", "1.5": "not a whole number", "1.23457E+11": "rounded by a spreadsheet", "9223372036854775808": "out of the range",
	} {
		path := l.write("k.csv", fmt.Appendf(nil, "note,key\n%s,1\n\n\"a\nb\",%[1]s\n", cell))
		for _, statement := range []string{
			"SELECT * FROM t WHERE id IN (SELECT key FROM 'k.csv')",
			"SELECT * FROM t WHERE p IN (SELECT key FROM 'k.csv')",
			"SELECT * FROM t WHERE id = 5 OR id IN (SELECT key FROM 'k.csv')",
			"SELECT * FROM t WHERE id = (SELECT key FROM 'k.csv' OFFSET 1)",
			"SELECT * FROM 'k.csv' LEFT JOIN t ON id = key",
			"SELECT * FROM t WHERE id NOT IN (SELECT * FROM 'good.txt' UNION SELECT key FROM 'k.csv')",
		} {
			l.wantError(statement, ErrValue, path+`: line 4, column "key": '`+cell+"'", cause)
		}
		l.wantError("SELECT CAST(key AS integer) FROM 'k.csv'", ErrValue, path+": line 4")
	}
	l.write("k.txt", []byte("2024-01-02\n01/02/2024\n"))
	l.wantError("SELECT value = DATE '2024-01-02' FROM 'k.txt'", ErrValue, "k.txt: line 2", "'01/02/2024'", "date_parse")
}

func TestListNotesWhatMayBeAKey(t *testing.T) {
	l := newLake(t, Config{})
	l.write("t/0", idFile(1, 2))
	path := l.write("k.csv", []byte("\nID\n1\n"))
	header := path + ": line 2 is taken as the header: ID"
	for statement, want := range map[string]string{
		"SELECT id FROM t WHERE id IN (SELECT * FROM 'k.csv')":   header,
		"SELECT key FROM 'k.csv' AS k (key)":                     header,
		"SELECT count(*) FROM 'k.csv'":                           header,
		"SELECT id FROM (SELECT DISTINCT * FROM 'k.csv')":        "",
		"SELECT * FROM t JOIN 'k.csv' USING (id)":                "",
		"SELECT id FROM t WHERE id = (SELECT id FROM 'k.csv' k)": "",
	} {
		l.want(statement, "1")
		if got := l.warned(); got != want {
			t.Errorf("%s: noted %q", statement, got)
		}
	}
	l.write("k.csv", []byte("May,\nid,reason\n"))
	l.want("SELECT id FROM 'k.csv'")
	if got, want := l.warned(), path+": line 1 is taken as a title, and skipped: May\n"+path+": the list has no rows"; got != want {
		t.Errorf("noted %q", got)
	}
}

func TestMissingListColumnIsNotTheOuterOne(t *testing.T) {
	l := newLake(t, Config{})
	l.write("t/0", idFile(1, 2))
	l.write("k.txt", []byte("1\n"))
	for _, query := range []string{
		"SELECT id FROM 'k.txt'", "SELECT DISTINCT id + 0 FROM 'k.txt'", "SELECT 1 UNION SELECT id FROM 'k.txt'", "SELECT id FROM (SELECT * FROM 'k.txt') LIMIT 5",
	} {
		l.wantError("SELECT * FROM t WHERE id IN ("+query+")", ErrInvalid, "outer query", `"value"`)
	}
	l.want("SELECT * FROM t WHERE id IN (SELECT value FROM 'k.txt' WHERE value = id)", "1")
	l.wantError("SELECT * FROM t JOIN 'k.txt' k ON t.id = k.id", ErrNotFound, `unknown column "id"; the list has "value"`)
}

func TestWhatIsNoList(t *testing.T) {
	l := newLake(t, Config{})
	l.write("folder.csv/0", idFile(1))
	l.want("SELECT id FROM 'folder.csv'", "1")
	l.write("folder.csv/k.txt", []byte("1\n"))
	l.wantError("SELECT id FROM 'folder.csv'", ErrCorrupt, "k.txt")
	l.wantError("SELECT * FROM 'missing.csv'", ErrNotFound, "missing.csv")
	l.wantError("CREATE INDEX i USING bloom ON 'folder.csv/k.txt' (value)", ErrInvalid, "key list")
	l.wantError("EXPLAIN (FORMAT JSON) SELECT * FROM 'folder.csv/k.txt'", ErrUnsupported, "key list")
	must(t, syscall.Mkfifo(l.warehouse()+"/pipe.txt", 0o666))
	l.wantError("SELECT * FROM 'pipe.txt'", ErrCorrupt, "not a regular file")
	l.write("rotated.log", nil)
	l.wantError("SELECT * FROM 'rotated.log'", ErrCorrupt, "rotated.log: it is empty")
	l.wantError("SELECT * FROM '-'", ErrInvalid, "standard input")
}

func TestStandardInputServesEveryUse(t *testing.T) {
	l := newLake(t, Config{Stdin: strings.NewReader("2\n\n03\nx\n")})
	l.write("t/0", idFile(1, 2, 3))
	l.want("SELECT count(*) FROM '-' a, '-' b", "9")
	l.want("SELECT id FROM t WHERE id IN (SELECT * FROM '-' LIMIT 2)", "2", "3")
	l.wantError("SELECT id FROM t JOIN '-' ON id = value", ErrValue, "standard input: line 4")

	l = newLake(t, Config{Stdin: strings.NewReader(strings.Repeat("1\n", 1<<20)), MemoryLimit: 1 << 20})
	l.wantError("SELECT count(*) FROM '-'", ErrLimit, "standard input", "--memory-limit")
}

func TestListThatChangesStartsTheStatementAfresh(t *testing.T) {
	l := newLake(t, Config{Stdin: strings.NewReader("22\n")})
	path := l.write("k.csv", []byte("May,\nid,reason\n1,a\n"))
	// The note comes between the check of the list and its use.
	l.db.shared.config.OnWarning = func(string) { _ = os.WriteFile(path, []byte("id\n22\n"), 0o666) }
	l.want("SELECT id FROM '-' JOIN 'k.csv' ON id = value", "22")
}

func TestS3List(t *testing.T) {
	warehouse, store := s3Folder(t), storage.New(storage.Settings{})
	const rows = 2_500_000 // more than one request's worth
	must(t, store.WriteFile(t.Context(), warehouse+"/k.csv", []byte("id\n"+strings.Repeat("1\n", rows))))
	must(t, store.WriteFile(t.Context(), warehouse+"/empty.txt", nil))
	must(t, store.WriteFile(t.Context(), warehouse+"/folder.csv/0", idFile(7)))
	l := newLakeOn(t, Config{Warehouse: warehouse, WarehouseOnly: true}, store)
	if r := l.want("SELECT sum(id) FROM 'k.csv'", fmt.Sprint(rows)); r.Requests != 0 {
		t.Errorf("%d requests were counted", r.Requests)
	}
	l.want("SELECT * FROM '" + warehouse + "/empty.txt'")
	l.want("SELECT * FROM 'folder.csv'", "7")
}
