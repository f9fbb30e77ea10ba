package engine

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/minisql/minisql/internal/base/tuning"
)

func TestIcebergDataWithoutItsMetadataIsRefused(t *testing.T) {
	l := newIceberg(t)
	l.commit(l.ids("p=1/a", 1, 1, 2))
	elsewhere := filepath.Join(l.warehouse(), "elsewhere")
	must(t, os.Mkdir(elsewhere, 0o777))
	must(t, os.Rename(l.pathOf("metadata"), filepath.Join(elsewhere, "metadata")))
	l.write("linking/plain", idFile(9))
	must(t, os.Symlink(l.pathOf("data/p=1"), filepath.Join(l.warehouse(), "linking/link")))
	for _, table := range []string{"'linking'", "'linking/link'", "t", "'s.db'", "'s.db/t/data'", "'s.db/t/data/p=1'", "t WHERE p = 5"} {
		l.wantError("SELECT id FROM "+table, ErrUnsupported, "Iceberg", l.pathOf("data"))
	}
	l.want("SELECT id FROM 's.db/t/data/p=1/a'", "1", "2")

	must(t, os.Rename(l.pathOf("data/p=1"), l.pathOf("data/0110")))
	l.wantError("SELECT id FROM 's.db/t/data/0110'", ErrUnsupported, "Iceberg")

	must(t, os.Rename(l.pathOf("data"), l.pathOf("export")))
	l.write("s.db/t/data/p=2/plain", idFile(3))
	l.want("SELECT id FROM t ORDER BY id", "1", "2", "3")
}

func TestKeptTableNoticesATableAboveIt(t *testing.T) {
	for _, log := range []string{"s.db/_delta_log/0.json", "far/_delta_log/0.json"} {
		l := newLake(t, Config{Schema: "s"})
		l.write("s.db/t/a", idFile(1))
		l.write("far/away/b", idFile(2))
		must(t, os.Symlink(filepath.Join(l.warehouse(), "far/away"), filepath.Join(l.warehouse(), "s.db/t/linked")))
		l.run("CREATE INDEX i USING bloom ON t (id) WITH (freshness = 'folders')")
		for range 3 {
			l.want("SELECT id FROM t WHERE id = 2", "2")
		}
		l.write(log, []byte("{}"))
		l.wantError("SELECT id FROM t WHERE id = 2", ErrUnsupported, "Delta")
	}
}

func TestFileThatIsBeingWrittenHasNoRowsYet(t *testing.T) {
	l := newLake(t, Config{})
	l.write("t/a", idFile(1))
	l.run("CREATE INDEX i USING bloom ON t (id)")
	whole := idFile(span(2, 20000)...)
	file, err := os.Create(l.write("t/b", nil))
	must(t, err)
	defer file.Close()
	_, err = file.Write(whole[:10])
	must(t, err)

	writing, stop := context.WithCancel(t.Context())
	stopped := make(chan int)
	go func() {
		written := 10
		for ; writing.Err() == nil && written < len(whole)-1; written++ {
			time.Sleep(2 * time.Millisecond)
			_, _ = file.Write(whole[written : written+1])
		}
		stopped <- written
	}()
	thresholds := tuning.Default()
	thresholds.GrowthPause = time.Minute
	patient := tuning.With(t.Context(), thresholds)
	for _, statement := range []string{"SELECT count(*) FROM t", "UPDATE INDEXES", "SELECT count(*) FROM t WHERE id IN (1, 2)"} {
		r, err := collect(patient, l.db, statement)
		if err != nil || statement != "UPDATE INDEXES" && r.String() != "1" {
			t.Errorf("%s: %q, %v", statement, r.rows, err)
		}
	}
	stop()
	written := <-stopped

	l.wantError("SELECT count(*) FROM t", ErrCorrupt, "t/b")
	_, err = file.Write(whole[written:])
	must(t, err)
	l.want("SELECT count(*) FROM t WHERE id IN (1, 2)", "2")
}

func TestLinkToAPartOfAnAcidTableIsRefused(t *testing.T) {
	l := newLake(t, Config{TrustFolders: true})
	l.write("acid/delta_0000001_0000001_0000/000000_0", idFile(1))
	l.write("linking/plain", idFile(2))
	must(t, os.Symlink("../acid/delta_0000001_0000001_0000", filepath.Join(l.warehouse(), "linking/link")))
	for _, table := range []string{"'linking'", "'linking/link'"} {
		l.wantError("SELECT id FROM "+table, ErrUnsupported, "part of a Hive ACID table")
	}
}
