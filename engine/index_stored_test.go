package engine

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/local"
)

var storeIndex = flag.String("store-index", "", "write a sample of the current index format to this new folder")

// pinnedStore identifies files by their sizes alone, since a checkout changes their times and inodes.
type pinnedStore struct{ local.Store }

func (s pinnedStore) List(ctx context.Context, dir string, options storage.ListOptions) ([]storage.Entry, error) {
	entries, err := s.Store.List(ctx, dir, options)
	for i := range entries {
		entries[i].Identity = storage.Identity{Size: entries[i].Size, ModTime: 1, ChangeTime: 1, ETag: "pinned"}
	}
	return entries, err
}

func (s pinnedStore) Open(ctx context.Context, path string, _ storage.Identity) (storage.File, error) {
	return s.Store.Open(ctx, path, storage.Identity{})
}

// openStored opens a sample, which is a warehouse with its index folder inside.
func openStored(t *testing.T, dir string) *lake {
	return newLakeOn(t, Config{Warehouse: dir, IndexDir: filepath.Join(dir, "_indexes")}, pinnedStore{})
}

// storedSamples returns the folder of a sample in each format version, from the first that has it.
func storedSamples(t *testing.T, sample string) (dirs []string) {
	versions, err := filepath.Glob("../testdata/index-v*")
	must(t, err)
	first := map[string]int{".": 1, "definitions": 1, "keys": 2, "hash": 3, "bookmarks": 3, "text": 3, "token": 3, "views": 3}[sample]
	if len(versions) < first {
		t.Fatalf("the sample of version %d is gone", first)
	}
	for version := first; version <= len(versions); version++ {
		dirs = append(dirs, filepath.Join(fmt.Sprint("../testdata/index-v", version), sample))
	}
	return dirs
}

// eachStored checks a copy of the sample of every format version: as it is, and after an update that finds nothing new.
// The data files have no statistics, so only an index can rule anything out.
func eachStored(t *testing.T, sample string, check func(*lake)) {
	for _, dir := range storedSamples(t, sample) {
		t.Run(strings.TrimPrefix(dir, "../testdata/"), func(t *testing.T) {
			copied := t.TempDir()
			must(t, os.CopyFS(copied, os.DirFS(dir)))
			l := openStored(t, copied)
			check(l)
			for _, index := range l.run("SHOW INDEX").rows {
				name, _, _ := strings.Cut(index, "|")
				if got := l.run("UPDATE INDEX " + name); got.StripesRead != 0 {
					t.Errorf("an update built %s again: %+v", name, got.Stats)
				}
			}
			check(l)
			if warnings := l.warned(); warnings != "" {
				t.Error(warnings)
			}
		})
	}
}

// wantDefinition checks what SHOW INDEX says of an index, but for its size.
func (l *lake) wantDefinition(name, want string) {
	l.Helper()
	const size, bitsPerKey = 4, 5
	values := strings.Split(l.run("SHOW INDEX "+name).String(), "|")
	if got := strings.Join(slices.Delete(values, size, bitsPerKey+1), "|"); got != want {
		l.Errorf("SHOW INDEX %s\n got %s\nwant %s", name, got, want)
	}
}

// storedColumn is an indexed column, with its value in row n.
type storedColumn struct {
	types.Field
	value func(n int) string
}

func storedFile(columns []storedColumn, first, rows int) orctest.File {
	file := orctest.File{Rows: make([][]any, rows)}
	for _, column := range columns {
		file.Columns = append(file.Columns, column.Field)
		for n := range file.Rows {
			file.Rows[n] = append(file.Rows[n], column.value(first+n))
		}
	}
	return file
}

// storedColumns has a column for each key encoding.
var storedColumns = []storedColumn{
	{field("id", types.BigInt), func(n int) string { return fmt.Sprint(n - 900) }},
	{field("name", types.Varchar), func(n int) string { return fmt.Sprint("é", n%50+n/1600*50) }},
	{field("score", types.Double), func(n int) string { return fmt.Sprint(n%50+n/1600*50, ".5") }},
	{types.Field{Name: "price", Type: types.DecimalOf(6, 2)}, func(n int) string { return fmt.Sprint(-n%50-n/1600*50, ".25") }},
}

// The first stripe has enough keys for a filter of two pages.
const storedRows, storedStripeRows, storedGroupRows = 1640, 1600, 400

func writeStoredFilters(t *testing.T, dir string) {
	must(t, os.Mkdir(dir, 0o777))
	l := openStored(t, dir)
	file := storedFile(storedColumns, 0, storedRows)
	file.StripeRows, file.GroupRows = storedStripeRows, storedGroupRows
	l.write("t/p=1/data.orc", file.Bytes())
	for _, column := range storedColumns {
		l.run(fmt.Sprintf("CREATE INDEX by_%s USING bloom ON t (%[1]s) WHERE p = 1", column.Name))
	}
	must(t, os.Remove(filepath.Join(l.config.IndexDir, "lock")))
}

func TestStoredIndexesKeepEveryFilter(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under the race detector, which sees the same paths in other tests")
	}
	if *storeIndex != "" {
		writeStoredFilters(t, *storeIndex)
	}
	eachStored(t, ".", func(l *lake) {
		for _, column := range storedColumns {
			l.wantDefinition("by_"+column.Name, fmt.Sprintf("by_%s|hive.default.t|%[1]s|bloom|p = 1|%s|1|0|0|OK", column.Name, storedDefaults))
			lookup := fmt.Sprintf("SELECT id FROM t WHERE %s = ?", column.Name)
			if got := l.run(lookup, column.value(9999)); got.FilesOpened != 0 {
				l.Errorf("an absent %s: %+v", column.Name, got.Stats)
			}

			rows := map[string]int64{}
			for n := range storedRows {
				rows[column.value(n)]++
			}
			var groupsRead int64
			for value, want := range rows {
				got := l.run(lookup, value)
				if got.Rows != want || got.StripesRead != 1 || got.FilesUnindexed != 0 {
					l.Fatalf("%s = %s, of %d rows: %+v", column.Name, value, want, got.Stats)
				}
				groupsRead += got.RowGroupsRead
			}
			// An id is in one row group, and each of its stripe's three others passes 2% of the time.
			if column.Name == "id" && groupsRead > storedRows*11/10 {
				l.Errorf("%d ids read %d row groups", storedRows, groupsRead)
			}
		}
	})
}

// storedKeys has the kinds of key that version 2 added. None rests on a case table or on time zones, which may change.
var storedKeys = []struct{ name, definition, lookup string }{
	{"by_text", "ngram ON t (line) WITH (ngram.minLength = 10, freshness = mtime)", "regexp_like(line, '(?i)ПРОВЕРКА %[1]d-%[1]d-%[1]d;')"},
	{"by_tag", "bloom ON t (tags)", "contains(tags, 'tag%d')"},
	{"by_bytes", "bloom ON t (bytes)", "bytes = to_utf8('%d')"},
	{"by_ref", "bloom ON t (json_extract_scalar(doc, '$.ref') || '/' || p)", "json_extract_scalar(doc, '$.ref') || '/' || p = '%d/a'"},
	{"by_sum", "bloom ON t (transform(tags, x -> CASE WHEN x IN ('a', NULL) OR 1e0 > n THEN 0.5 ELSE n * 2 + length(x) END))",
		"any_match(tags, x -> CASE WHEN x IN ('a', NULL) OR 1e0 > n THEN 0.5 ELSE n * 2 + length(x) END = 2 * %d + 5)"},
}

func writeStoredKeys(t *testing.T, dir string) {
	must(t, os.Mkdir(dir, 0o777))
	l := openStored(t, dir)
	file := orctest.File{StripeRows: 8, GroupRows: 4, Columns: []types.Field{
		field("n", types.BigInt), field("line", types.Varchar), field("doc", types.Varchar), field("bytes", types.Binary),
		{Name: "tags", Type: types.ListOf(types.Of(types.Varchar))},
	}}
	for n := 10; n < 34; n++ {
		file.Rows = append(file.Rows, []any{n, fmt.Sprintf("Проверка %[1]d-%[1]d-%[1]d; ok", n), fmt.Sprintf(`{"ref":%d}`, n), fmt.Sprint(n), []any{nil, fmt.Sprint("tag", n)}})
	}
	l.write("t/p=a/data.orc", file.Bytes())
	inParts := tuning.Default()
	inParts.MaxSegmentBytes = 2000
	for _, key := range storedKeys {
		must(t, l.db.Exec(tuning.With(t.Context(), inParts), "CREATE INDEX "+key.name+" USING "+key.definition))
	}
	must(t, os.Remove(filepath.Join(l.config.IndexDir, "lock")))
}

func TestStoredIndexesKeepTheirKindsOfKey(t *testing.T) {
	if *storeIndex != "" {
		writeStoredKeys(t, filepath.Join(*storeIndex, "keys"))
	}
	eachStored(t, "keys", func(l *lake) {
		l.wantDefinition("by_text", "by_text|hive.default.t|line|ngram|all|ngram.minLength=10, freshness=mtime|1|0|0|OK")
		for _, key := range storedKeys {
			for n := 10; n < 34; n++ {
				got := l.want("SELECT n FROM t WHERE "+fmt.Sprintf(key.lookup, n), fmt.Sprint(n))
				if got.StripesRead != 1 || got.RowGroupsRead != 1 {
					l.Errorf("%s for %d: %+v", key.name, n, got.Stats)
				}
			}
		}
	})
}

const storedDefaults = "bloom.fpp=0.001, bloom.mmapEnabled=true, bloom.rowGroups=true"

// storedKinds has the other types. Row n is in the partition p = n / 8, whose one file has two stripes of two row groups.
var storedKinds = []storedColumn{
	{field("tiny", types.TinyInt), func(n int) string { return fmt.Sprint(n - 20) }},
	{field("day", types.Date), func(n int) string { return fmt.Sprint(1950+n, "-02-03") }},
	{field("ratio", types.Real), func(n int) string { return fmt.Sprint(n, ".1") }},
	{types.Field{Name: "code", Type: &types.Type{Kind: types.Char, Length: 4}}, func(n int) string { return fmt.Sprint("c", n) }},
	{field("flag", types.Boolean), func(n int) string { return fmt.Sprint(n == 13) }},
}

func writeStoredPartition(l *lake, p int) {
	file := storedFile(storedKinds, 8*p, 8)
	file.StripeRows, file.GroupRows = 4, 2
	person := &types.Type{Kind: types.Struct, Fields: []types.Field{field("zip", types.Integer)}}
	file.Columns = append(file.Columns, types.Field{Name: "person", Type: person})
	for n := range file.Rows {
		file.Rows[n] = append(file.Rows[n], []any{8*p + n})
	}
	l.write(fmt.Sprintf("t/p=%d/data.orc", p), file.Bytes())
}

// writeStoredDefinitions uses what a definition and a registry can hold: properties, rules, generations, a new name and a retired ID.
func writeStoredDefinitions(t *testing.T, dir string) {
	must(t, os.Mkdir(dir, 0o777))
	l := openStored(t, dir)
	l.write("t/p=0/data.orc", idFile(1, 2))
	writeStoredPartition(l, 1)
	writeStoredPartition(l, 2)
	l.run("CREATE INDEX by_zip USING bloom ON t (id)")
	l.run("DROP INDEX by_zip")
	l.run(`CREATE INDEX first_name USING bloom ON t (person.zip) WITH ("bloom.fpp" = 0.0001, "bloom.mmapEnabled" = false, "bloom.rowGroups" = false)`)
	l.run("ALTER INDEX first_name RENAME TO by_zip")
	l.run("DROP INDEX by_zip WHERE p = 2")
	writeStoredPartition(l, 3)
	l.run("UPDATE INDEX by_zip")
	for _, column := range storedKinds {
		l.run(fmt.Sprintf("CREATE INDEX by_%s USING bloom ON t (%[1]s)", column.Name))
	}
	must(t, os.Remove(filepath.Join(l.config.IndexDir, "lock")))
}

func TestStoredIndexesKeepTheirDefinitions(t *testing.T) {
	if *storeIndex != "" {
		writeStoredDefinitions(t, filepath.Join(*storeIndex, "definitions"))
	}
	eachStored(t, "definitions", func(l *lake) {
		wantWork := func(where string, value any, stripes, groups int64) {
			l.Helper()
			got := l.run("SELECT p FROM t WHERE "+where, value)
			if got.Rows != 1 || got.StripesRead != stripes || got.RowGroupsRead != groups || got.FilesUnindexed != 0 {
				l.Errorf("%s with %v: %+v", where, value, got.Stats)
			}
		}
		for _, column := range storedKinds {
			l.wantDefinition("by_"+column.Name, fmt.Sprintf("by_%s|hive.default.t|%[1]s|bloom|all|%s|4|0|0|OK", column.Name, storedDefaults))
			for n := 8; n < 32; n++ {
				if column.Name != "flag" || n == 13 {
					wantWork(column.Name+" = ?", column.value(n), 1, 1)
				}
			}
		}

		l.wantDefinition("by_zip", "by_zip|hive.default.t|person.zip|bloom|all; except p = 2|bloom.fpp=0.0001, bloom.mmapEnabled=false, bloom.rowGroups=false|3|0|0|OK")
		// The two stripes of p = 2 have no filters, and no row group has.
		wantWork("person.zip = ?", 9, 1+2, 2+4)
		wantWork("person.zip = ?", 17, 2, 4)
		wantWork("person.zip = ?", 30, 1+2, 2+4)
	})
}

// writeStoredRuns gives each index two runs, and records in several chunks.
func writeStoredRuns(t *testing.T, dir string) {
	must(t, os.Mkdir(dir, 0o777))
	l := openStored(t, dir)
	limits := tuning.Default()
	limits.ChunkBytes, limits.NegligibleBytes = 1, 1
	ctx := tuning.With(t.Context(), limits)
	write := func(name string, first, rows int) {
		file := storedFile(storedColumns, first, rows)
		file.StripeRows, file.GroupRows = storedGroupRows, storedGroupRows/2
		l.write("t/p=1/"+name, file.Bytes())
	}
	write("a.orc", 0, storedStripeRows/2)
	write("b.orc", storedStripeRows/2, storedStripeRows/2)
	for _, column := range storedColumns {
		must(t, l.db.Exec(ctx, fmt.Sprintf("CREATE INDEX by_%s USING hash ON t (%[1]s)", column.Name)))
	}
	write("c.orc", storedStripeRows, storedRows-storedStripeRows)
	must(t, l.db.Exec(ctx, "UPDATE INDEXES"))
	must(t, os.Remove(filepath.Join(l.config.IndexDir, "lock")))
}

func TestStoredHashIndexesKeepEveryKey(t *testing.T) {
	if *storeIndex != "" {
		writeStoredRuns(t, filepath.Join(*storeIndex, "hash"))
	}
	eachStored(t, "hash", func(l *lake) {
		for _, column := range storedColumns {
			l.wantDefinition("by_"+column.Name, fmt.Sprintf("by_%s|hive.default.t|%[1]s|hash|all||3|0|0|OK", column.Name))
			lookup := fmt.Sprintf("SELECT id FROM t WHERE %s = ?", column.Name)
			if got := l.run(lookup, column.value(9999)); got.FilesOpened != 0 {
				l.Errorf("an absent %s: %+v", column.Name, got.Stats)
			}
			for n := 0; n < storedRows; n += 41 {
				// Each group of 200 rows in the first two files has every value but the ids four times.
				rows, groups := int64(1), int64(1)
				if column.Name != "id" && n < storedStripeRows {
					rows, groups = 32, 8
				}
				if got := l.run(lookup, column.value(n)); got.Rows != rows || got.RowGroupsRead != groups || got.FilesUnindexed != 0 {
					l.Fatalf("%s = %s: %+v", column.Name, column.value(n), got.Stats)
				}
			}
		}
	})
}

// writeStoredBookmarks has a delete before each index was built, and a file and a delete after it.
func writeStoredBookmarks(t *testing.T, dir string) {
	must(t, os.Mkdir(dir, 0o777))
	for _, format := range logFormats {
		config := configFor(format)
		config.Warehouse, config.IndexDir = dir, filepath.Join(dir, "_indexes")
		n := newNumberedTable(newLakeOn(t, config, pinnedStore{}), format, 4)
		n.files[1].positions, n.files[2].positions = 1, 1
		n.writer.deleteRows(n.files[1], nil)
		n.run("CREATE INDEX " + format + " USING hash ON t (id)")
		n.append(1)
		n.writer.deleteRows(n.files[2], nil)
	}
	must(t, os.Remove(filepath.Join(dir, "_indexes/lock")))
}

func TestStoredBookmarksSpareTheListOfFiles(t *testing.T) {
	if *storeIndex != "" {
		writeStoredBookmarks(t, filepath.Join(*storeIndex, "bookmarks"))
	}
	for _, dir := range storedSamples(t, "bookmarks") {
		copied := t.TempDir()
		must(t, os.CopyFS(copied, os.DirFS(dir)))
		for _, format := range logFormats {
			config := configFor(format)
			config.Warehouse, config.IndexDir = copied, filepath.Join(copied, "_indexes")
			l := newLake(t, config)
			const lookup = "SELECT id, p FROM t WHERE id IN (10, 11, 20, 21, 41) ORDER BY id"
			for _, unindexed := range []int64{1, 0} {
				store, work := l.trace(t.Context(), lookup, "11|2", "21|1", "41|1")
				read := strings.Join(store.metadataRead(), " ")
				if work.FilesOpened > 5 || work.FilesUnindexed != unindexed || strings.Contains(read, "checkpoint") || !l.findsFilesByIndex(lookup) {
					t.Errorf("in %s, the lookup on %s read %s: %+v", dir, format, read, work)
				}
				if got := l.run("UPDATE INDEX " + format); got.StripesRead != 2*unindexed {
					t.Errorf("in %s, the update on %s took %+v", dir, format, got.Stats)
				}
			}
		}
	}
}
