package engine

import (
	"bytes"
	"testing"

	"github.com/parquet-go/parquet-go"
)

func TestAcidInsertOnlyTableOfParquet(t *testing.T) {
	type row struct {
		ID int64 `parquet:"id"`
	}
	l := newLake(t, Config{TrustFolders: true})
	write := func(path string, id int64) {
		var out bytes.Buffer
		must(t, parquet.Write(&out, []row{{id}}))
		l.write("t/k=1/"+path, out.Bytes())
	}
	const all = "SELECT id FROM t ORDER BY id"
	write("000000_0", 1)
	write("delta_0000001_0000001_0000/000000_0", 2)
	write("delta_0000001_0000001_0001/000000_0", 3)
	write("delta_0000002_0000002_0000/00000_0", 4) // as Trino names it
	l.want(all, "1", "2", "3", "4")
	l.run("CREATE INDEX i USING bloom ON t (id)")

	write("delta_0000001_0000002_v0000007/000000_0", 2)
	write("delta_0000001_0000002_v0000007/000001_0", 3)
	write("delta_0000001_0000002_v0000007/000002_0", 4)
	l.want(all, "1", "2", "3", "4")
	l.want("SELECT * FROM t WHERE id = 3", "3|1")

	// INSERT OVERWRITE, and an insert after it.
	write("base_0000003/000000_0", 5)
	write("delta_0000004_0000004_0000/000000_0", 6)
	l.want(all, "5", "6")
	l.want("SELECT count(*) FROM t", "2")
	l.want("SELECT id FROM t WHERE id IN (1, 3, 6)", "6")
	if r := l.run("UPDATE INDEX i"); r.FilesOpened != 2 {
		t.Errorf("the update opened %d files, want 2", r.FilesOpened)
	}
	l.want("SELECT id FROM t WHERE id IN (1, 3, 6)", "6")
	l.wantError("SELECT * FROM 't/k=1/delta_0000001_0000001_0000'", ErrUnsupported, "part of a Hive ACID table")
}
