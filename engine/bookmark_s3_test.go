package engine

import (
	"fmt"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/storage"
	dt "github.com/minisql/minisql/internal/table/delta/deltatest"
)

func newS3Lake(t *testing.T) *lake {
	warehouse := s3Folder(t)
	return newLakeOn(t, Config{Warehouse: warehouse, IndexDir: warehouse + "/.minisql", Schema: "s"}, storage.New(storage.Settings{}))
}

func (l *lake) anotherOnS3() *lake { return newLakeOn(l.TB, l.config, storage.New(storage.Settings{})) }

// putterOf returns a function that stores the files of a table of the schema s.
func (l *lake) putterOf(table string) func(path string, data []byte) {
	store := storage.New(storage.Settings{})
	return func(path string, data []byte) {
		must(l, store.WriteFile(l.Context(), l.config.Warehouse+"/s.db/"+table+"/"+path, data))
	}
}

// appenderOnS3 starts s.t, and returns a function that commits a file with the ids 10n and 10n+1.
func appenderOnS3(l *lake, format string) func(n int) {
	if format == "Iceberg" {
		t := newIcebergTable(l)
		t.put = l.putterOf("t")
		return func(n int) { t.commit(t.ids(fmt.Sprint("f", n), 1, 10*n, 10*n+1)) }
	}
	t := dt.New(l.putterOf("t"))
	return func(n int) {
		t.Commit(dt.Add(t.IDs(fmt.Sprintf("%08x%s", n, deltaUUID[len("-3935a07c"):]), int64(10*n), int64(10*n+1))))
	}
}

func TestS3HashLookupTakesFewRequests(t *testing.T) {
	eachLogFormat(t, func(t *testing.T, format string) {
		l := newS3Lake(t)
		appendFile := appenderOnS3(l, format)
		wantRequests := func(first, later int64) {
			t.Helper()
			reader := l.anotherOnS3()
			for n, most := range []int64{first, later, later} {
				r := reader.want(fmt.Sprint("SELECT id FROM t WHERE id = ", 10*n+1), fmt.Sprint(10*n+1))
				if r.Requests > most || r.FilesUnindexed != 0 {
					t.Errorf("want at most %d: %+v", most, r.Stats)
				}
			}
		}
		for n := range 20 {
			appendFile(n)
		}
		l.run("CREATE INDEX i ON t (id)")
		wantRequests(16, 8)
		for n := 20; n < 45; n++ {
			appendFile(n)
			must(t, l.db.Exec(inSmallChunks(t.Context()), "UPDATE INDEX i"))
		}
		wantRequests(2*16, 2*8)
	})
}

func TestS3RunningEngineSeesANewRegistryAtOnce(t *testing.T) {
	l := newS3Lake(t)
	appendFile := appenderOnS3(l, "Delta")
	appendFile(0)
	appendFile(1)
	l.putterOf("other")("0", idFile(11, 11))
	writer := l.anotherOnS3()
	writer.run("CREATE INDEX i ON t (id)")
	const lookup = "SELECT count(*) FROM t WHERE id = 11"
	l.want(lookup, "1")

	writer.run("DROP INDEX i")
	writer.run("CREATE INDEX j ON t (id)")
	if plan := l.run("EXPLAIN " + lookup).String(); !strings.Contains(plan, "index j on id: used") || strings.Contains(plan, "index i ") {
		t.Error(plan)
	}
	writer.run("CREATE TABLE t (id bigint) WITH (external_location = 's.db/other')")
	l.want(lookup, "2")
	writer.run("DROP TABLE t")
	if l.want(lookup, "1"); l.warned() != "" {
		t.Error("a replaced index gave a warning")
	}
}

func TestS3RunningEngineSeesIcebergBecomeDelta(t *testing.T) {
	l := newS3Lake(t)
	appenderOnS3(l, "Iceberg")(1)
	l.run("CREATE INDEX i ON t (id)")
	const lookup = "SELECT id FROM t WHERE id IN (10, 20)"
	l.want(lookup, "10")
	l.want(lookup, "10")
	appenderOnS3(l, "Delta")(2)
	l.anotherOnS3().want(lookup, "20")
	l.want(lookup, "20")
}
