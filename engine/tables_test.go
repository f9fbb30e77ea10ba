package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/local"
)

// writeNumbered writes a one-row file at each path, with ids that count from 1.
func (l *lake) writeNumbered(paths ...string) {
	l.Helper()
	for i, path := range paths {
		l.write(path, idFile(i+1))
	}
}

func (l *lake) symlink(path, target string) {
	l.Helper()
	must(l, os.Symlink(target, filepath.Join(l.config.Warehouse, path)))
}

func TestFoldersOfATableFormatAreNoTables(t *testing.T) {
	l := newLake(t, Config{})
	l.writeNumbered("paimon/schema/schema-0", "paimon/snapshot/snapshot-1", "iceberg/data/f", "iceberg/metadata/v1.metadata.json",
		"plain/metadata/f", "plain/schema/f", "plain/snapshot/f")
	l.want("SHOW SCHEMAS", "default", "plain")
}

func TestTableNames(t *testing.T) {
	l := newLake(t, Config{})
	l.writeNumbered("s.db/t/f", "s/t/f", "s/plain/f", "default.db/d/f", "d/f", "top/f", "s.db/top/f", "Big.DB/Mixed/f", "big.db2/t/f",
		"other.db/t/f", "s.db/Upper/f", "s/upper/f")
	for name, id := range map[string]string{
		"hive.s.t": "1", "s.t": "1", `HIVE.S."T"`: "1", "s.plain": "3", "d": "4", "default.d": "4", "top": "6", "default.top": "6",
		"s.top": "7", "mixed": "8", "big.MIXED": "8", "s.upper": "11", "'s/t'": "2", "'s/t/f'": "2",
		"'" + l.config.Warehouse + "/d/'": "5",
	} {
		l.want("SELECT id FROM "+name, id)
	}
	l.wantError("SELECT * FROM t", ErrInvalid, "line 1:15", "hive.other.t", "hive.s.t")
	l.wantError("SELECT * FROM plain", ErrNotFound, `"plain"`)
	l.wantError("SELECT * FROM mixd", ErrNotFound, `did you mean "Mixed"`)
	l.wantError("SELECT * FROM othr.t", ErrNotFound, `did you mean "other"`)
	l.wantError("SELECT * FROM mysql.s.t", ErrNotFound, "catalog")
	l.wantError("SELECT * FROM hive.s.t.u", ErrInvalid, "too many parts")
	l.wantError(`SELECT * FROM s."../d"`, ErrNotFound, "unknown table")
	l.wantError("SELECT * FROM 'no/such'", ErrNotFound, "no/such")

	l.want("SHOW SCHEMAS", "Big", "big.db2", "default", "other", "s")
	l.want("SHOW TABLES FROM hive.s LIKE '%p%'", "Upper", "plain", "top", "upper")
	l.wantError("USE nowhere", ErrNotFound, "nowhere")
	l.run("USE hive.OTHER")
	l.want("SHOW TABLES", "t")
	l.want("SELECT t.id, hive.other.t.ID FROM t", "10|10")
	l.wantError("SELECT * FROM top", ErrNotFound, `"top"`)
}

func TestTablesThatDifferOnlyInCase(t *testing.T) {
	l := newLake(t, Config{})
	l.writeNumbered("s.db/Ab/f", "s.db/aB/f")
	if _, err := os.Stat(filepath.Join(l.config.Warehouse, "s.db/ab")); err == nil {
		t.Skip("the file system ignores letter case")
	}
	l.want("SELECT id FROM s.aB", "2")
	l.want("SELECT id FROM Ab", "1")
	l.wantError("SELECT id FROM s.ab", ErrInvalid, "s.Ab", "s.aB")
}

func TestWhichFilesAreData(t *testing.T) {
	l := newLake(t, Config{})
	l.writeNumbered("t/000000_0", "t/a.orc", "t/sub/deeper/part", "t/z.txt", "_hidden/f")
	for _, path := range []string{"_SUCCESS", ".a.orc.crc", "_temporary/0/part", ".hive-staging/k=1/f", "sub_$folder$", "sub/_index"} {
		l.write("t/"+path, []byte("not ORC"))
	}
	empty := l.write("t/empty", nil)
	l.write("t/no_rows", idFile())
	pipe := filepath.Join(l.config.Warehouse, "t/pipe")
	must(t, syscall.Mkfifo(pipe, 0o666))
	if r := l.want("SELECT * FROM t", "1", "2", "3", "4"); r.Files != 5 {
		t.Errorf("%d files, want 5", r.Files)
	}
	l.want("SELECT * FROM '_hidden'", "5")
	l.wantError("SELECT * FROM 't/empty'", ErrCorrupt, empty)
	l.wantError("SELECT * FROM 't/pipe'", ErrCorrupt, pipe)
	l.write("bare/_SUCCESS", nil)
	l.want("SELECT count(*) FROM bare", "0")
}

func TestUnreadableFilesFailByName(t *testing.T) {
	l := newLake(t, Config{})
	l.writeNumbered("t/k=1/good")
	whole := idFile(span(0, 10)...)
	for _, data := range [][]byte{[]byte("id\n1\n"), []byte("PAR1....PAR1"), whole[:3], whole[:len(whole)/2], whole[:len(whole)-1], whole[len(whole)/2:]} {
		path := l.write("t/k=2/bad", data)
		l.wantError("SELECT count(*) FROM t", ErrCorrupt, path)
		l.wantError("SELECT id FROM t LIMIT 1", ErrCorrupt, path)
		l.want("SELECT id FROM t WHERE k = 1", "1")
	}
}

func TestPartitionValuesAndTypes(t *testing.T) {
	for _, c := range []struct{ folders, kind, values string }{
		{"-3 10 9 __HIVE_DEFAULT_PARTITION__", "bigint", "-3 9 10 NULL"},
		{"2024-02-29 1999-12-31", "date", "1999-12-31 2024-02-29"},
		{"2024-02-29 2023-02-29", "varchar", "2023-02-29 2024-02-29"},
		{"2024-02-29 1", "varchar", "1 2024-02-29"},
		{"06 12", "varchar", "06 12"},
		{"+1 1.0 -0", "varchar", "+1 -0 1.0"},
		{"1 9223372036854775808", "varchar", "1 9223372036854775808"},
		{"a%2Fb a+b 100% %zz %2541 %C3%A9 x=y %4", "varchar", "%4 %41 %zz 100% a+b a/b x=y é"},
		{"null  __hive_default_partition__", "varchar", " __hive_default_partition__ null"},
		{"__HIVE_DEFAULT_PARTITION__", "varchar", "NULL"},
	} {
		l := newLake(t, Config{})
		for folder := range strings.SplitSeq(c.folders, " ") {
			l.writeNumbered("t/k=" + folder + "/f")
		}
		l.want("DESCRIBE t", "id|bigint|", "k|"+c.kind+"|partition key")
		l.want("SHOW PARTITIONS t", strings.Split(c.values, " ")...)
		l.want("SELECT k FROM t ORDER BY k", strings.Split(c.values, " ")...)
	}
}

func TestPartitionPruning(t *testing.T) {
	l := newLake(t, Config{})
	l.writeNumbered("t/day=2024-01-01/month=06/f", "t/day=2024-01-01/month=12/f", "t/day=2024-01-02/month=06/f",
		"t/day=__HIVE_DEFAULT_PARTITION__/month=__HIVE_DEFAULT_PARTITION__/f")
	for _, c := range []struct {
		where, ids string
		files      int64
	}{
		{"month = 6", "1 3", 2}, {"month = '06'", "1 3", 2}, {"month = '6'", "", 0}, {"month > 7", "2", 1}, {"month IN (6, 7)", "1 3", 2},
		{"day IS NULL", "4", 1}, {"NOT day = '2024-01-01'", "3", 1}, {"day = DATE '2024-01-02' OR month = 12", "2 3", 2},
		{"month = 12 OR id = 4", "2 4", 4}, {"NOT (month = 6 AND id = 1)", "2 3 4", 4}, {"NOT (month = 6 OR id = 1)", "2", 1},
		{"coalesce(month, 'none') = 'none'", "4", 1},
	} {
		if r := l.want("SELECT id FROM t WHERE "+c.where, strings.Fields(c.ids)...); r.Files != c.files {
			t.Errorf("%s: %d files, want %d", c.where, r.Files, c.files)
		}
	}
}

func TestIrregularTrees(t *testing.T) {
	l := newLake(t, Config{})
	l.writeNumbered("t/a=1/b=2/f", "t/a=1/f", "t/b=3/A=4/sub/f", "t/f")
	l.want("SELECT * FROM t", "1|1|2", "2|1|NULL", "3|4|3", "4|NULL|NULL")
	l.want("SELECT id FROM t WHERE a = 4", "3")
	l.want("SELECT id FROM t WHERE b IS NULL", "2", "4")
	l.writeNumbered("stored/id=7/f", "twice/a=1/a=2/f", "flat/f")
	l.want("SELECT * FROM stored", "7")
	l.wantError("SELECT * FROM twice", ErrUnsupported, "a=1/a=2", "twice")
	l.wantError("SHOW PARTITIONS flat", ErrInvalid, "no partition columns")
}

func TestPredicateNeverChangesTheTypeOfAKey(t *testing.T) {
	for _, paths := range [][2]string{
		{"a=1/b=5", "a=2/b=x"},
		{"a=1/c=1/b=5", "a=2/c=1/b=x"},
		{"a=1/sub/b=5", "a=2/sub/b=x"},
		{"a=1/b=5", "a=2/sub/sub/b=x"},
		{"a=1/sub/sub/b=5", "a=2/b=x"},
		{"b=5/a=1", "a=2/sub/b=x"},
	} {
		l := newLake(t, Config{})
		l.writeNumbered("t/"+paths[0]+"/f", "t/"+paths[1]+"/f")
		for _, where := range []string{"true", "a = 1", "a = 1 AND b = '5'", "a = 1 AND b > '10'", "a = 3"} {
			rows, err := l.db.Query(t.Context(), "SELECT b FROM t WHERE "+where)
			must(t, err)
			if kind, found := rows.ColumnTypes()[0].Type, rows.Next(); kind != "varchar" || found != (where != "a = 3") {
				t.Errorf("%v, %s: b is %s; a row was found: %v", paths, where, kind, found)
			}
			must(t, rows.Close())
		}
	}
}

// listRecorder notes the folders that are listed.
type listRecorder struct {
	local.Store
	mutex sync.Mutex
	dirs  []string
}

func (s *listRecorder) List(ctx context.Context, dir string, options storage.ListOptions) ([]storage.Entry, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if _, below, inTable := strings.Cut(dir, "/s.db/t/"); inTable {
		s.dirs = append(s.dirs, below)
	}
	return s.Store.List(ctx, dir, options)
}

func TestExcludedPartitionsAreListedOnlyForTyping(t *testing.T) {
	store := new(listRecorder)
	l := newLakeOn(t, Config{}, store)
	l.writeNumbered("s.db/t/a=1/b=1/sub/f", "s.db/t/a=1/b=2/sub/f", "s.db/t/a=2/b=1/sub/f", "s.db/t/a=2/b=2/sub/f")
	for where, want := range map[string]string{
		"a = 1 AND b = 2": "a=1 a=1/b=2 a=1/b=2/sub a=2",
		"a = 2":           "a=1 a=2 a=2/b=1 a=2/b=1/sub a=2/b=2 a=2/b=2/sub",
	} {
		store.dirs = nil
		l.run("SELECT id FROM s.t WHERE " + where)
		if got := strings.Join(slices.Sorted(slices.Values(store.dirs)), " "); got != want {
			t.Errorf("%s\nlisted %s\n  want %s", where, got, want)
		}
	}
}

func TestHiddenColumns(t *testing.T) {
	l := newLake(t, Config{})
	l.writeNumbered("t/k=1/a")
	path := l.write("t/k=2/b", idFile(2, 3))
	modified := time.Date(2024, 2, 29, 12, 0, 0, 0, time.UTC)
	must(t, os.Chtimes(path, modified, modified))
	l.want("SELECT * FROM t", "1|1", "2|2", "3|2")
	r := l.want(`SELECT DISTINCT "$path", "$file_size", "$FILE_MODIFIED_TIME" FROM t WHERE "$path" = '`+path+`'`,
		fmt.Sprintf("%s|%d|2024-02-29 12:00:00", path, len(idFile(2, 3))))
	if r.StripesRead > 1 {
		t.Errorf("%d stripes were read for one file's", r.StripesRead)
	}
}

func TestSymbolicLinks(t *testing.T) {
	l := newLake(t, Config{})
	l.writeNumbered("real/f", "t/k=1/f", "up/k=1/f", "self/f", "dangling/f")
	l.symlink("t/k=1/link", "../../real/f")
	l.symlink("t/k=2", "../real")
	l.symlink("t/k=3", "../real")
	l.symlink("alias", "t")
	l.symlink("up/k=1/back", "..")
	l.symlink("self/me", "me")
	l.symlink("dangling/gone", "nowhere")
	// Broken links beside the tables are none of their business.
	l.symlink("stray", "nowhere")
	l.symlink("knot", "knot")
	l.want("SELECT * FROM alias", "2|1", "1|1", "1|2", "1|3")
	l.wantError("SELECT * FROM up", ErrStorage, "loop", "up/k=1/back")
	l.wantError("SELECT * FROM self", ErrStorage, "loop", "self/me")
	l.wantError("SELECT * FROM dangling", ErrStorage, "dangling/gone")
}

func TestEncryptedColumnIsRefusedByName(t *testing.T) {
	const footerEncryption, variants, root = 10, 3, 1
	l := newLake(t, Config{})
	path := l.write("t/f", orctest.File{
		Columns: []types.Field{field("id", types.BigInt), field("pin", types.BigInt)},
		Rows:    [][]any{{1, nil}}, Statistics: true,
		Footer: orctest.Message{}.Bytes(footerEncryption, orctest.Message{}.Bytes(variants, orctest.Message{}.Int(root, 2))),
	}.Bytes())
	l.want("SELECT id FROM t", "1")
	for _, statement := range []string{
		"SELECT * FROM t", "SELECT id FROM t WHERE pin = 1234", "SELECT count(pin) FROM t", "CREATE INDEX i USING bloom ON t (pin)",
	} {
		l.wantError(statement, ErrUnsupported, "encrypted", "pin", path)
	}
}
