package engine

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/minisql/minisql/internal/orc/orctest"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/types"
)

var storeIndex = flag.String("store-index", "", "write a sample of the current index format to this new folder")

// pinnedStore identifies files by their sizes alone, since a checkout changes their times and inodes.
type pinnedStore struct{ storage.Local }

func (s pinnedStore) List(ctx context.Context, dir string, options storage.ListOptions) ([]storage.Entry, error) {
	entries, err := s.Local.List(ctx, dir, options)
	for i := range entries {
		entries[i].Identity = storage.Identity{Size: entries[i].Size, ModTime: 1, ChangeTime: 1, ETag: "pinned"}
	}
	return entries, err
}

func (s pinnedStore) Open(ctx context.Context, path string, _ storage.Identity) (storage.File, error) {
	return s.Local.Open(ctx, path, storage.Identity{})
}

// storedColumns has a column for each key encoding, with its value in row n.
var storedColumns = []struct {
	types.Field
	value func(n int) string
}{
	{field("id", types.BigInt), func(n int) string { return fmt.Sprint(n - 900) }},
	{field("name", types.Varchar), func(n int) string { return fmt.Sprint("é", n%50+n/1600*50) }},
	{field("score", types.Double), func(n int) string { return fmt.Sprint(n%50+n/1600*50, ".5") }},
	{types.Field{Name: "price", Type: types.DecimalOf(6, 2)}, func(n int) string { return fmt.Sprint(-n%50-n/1600*50, ".25") }},
}

// The first stripe has enough keys for a filter of two pages.
const storedRows, storedStripeRows = 1640, 1600

func writeStoredIndex(t *testing.T, dir string) {
	must(t, os.Mkdir(dir, 0o777))
	l := newLakeOn(t, Config{Warehouse: dir, IndexDir: filepath.Join(dir, "_indexes")}, pinnedStore{})
	file := orctest.File{StripeRows: storedStripeRows, GroupRows: 400, Rows: make([][]any, storedRows)}
	for _, column := range storedColumns {
		file.Columns = append(file.Columns, column.Field)
		for n := range file.Rows {
			file.Rows[n] = append(file.Rows[n], column.value(n))
		}
	}
	l.write("t/p=1/data.orc", file.Bytes())
	for _, column := range storedColumns {
		l.run(fmt.Sprintf("CREATE INDEX by_%s USING bloom ON t (%[1]s) WHERE p = 1", column.Name))
	}
	must(t, os.Remove(filepath.Join(l.config.IndexDir, "lock")))
}

func TestStoredIndexesStillAnswer(t *testing.T) {
	if *storeIndex != "" {
		writeStoredIndex(t, *storeIndex)
	}
	dirs, err := filepath.Glob("../testdata/index-v*")
	if must(t, err); len(dirs) == 0 {
		t.Fatal("there is no stored index")
	}
	for _, dir := range dirs {
		l := newLakeOn(t, Config{Warehouse: dir, IndexDir: filepath.Join(dir, "_indexes")}, pinnedStore{})
		for _, column := range storedColumns {
			l.wantStatus("by_"+column.Name, "1 0 0 OK")
			for n := 0; n < storedRows; n += 13 {
				got := l.run(fmt.Sprintf("SELECT 1 FROM t WHERE %s = ? AND id + 900 = ?", column.Name), column.value(n), n)
				if got.Rows != 1 || got.StripesRead != 1 || got.FilesUnindexed != 0 {
					t.Fatalf("%s, %s of row %d: %+v", dir, column.Name, n, got.Stats)
				}
			}
		}
	}
}
