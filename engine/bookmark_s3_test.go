package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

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

func TestS3RunningEngineSeesAViewAtOnce(t *testing.T) {
	l := newS3Lake(t)
	l.putterOf("t")("0", idFile(1, 2))
	l.putterOf("other")("0", idFile(7))
	writer := l.anotherOnS3()
	writer.run("CREATE TABLE v (id bigint) WITH (external_location = 's.db/other')")
	const sum = "SELECT sum(id) FROM v"
	l.want(sum, "7")

	writer.run("DROP TABLE v")
	writer.run("CREATE VIEW v AS SELECT * FROM t")
	l.want(sum, "3")
	writer.run("CREATE VIEW w AS SELECT * FROM t WHERE id = 2")
	l.want("SELECT id FROM t WHERE id IN (SELECT id FROM w)", "2")
	writer.run("DROP VIEW v")
	writer.run("CREATE TABLE v (id bigint) WITH (external_location = 's.db/other')")
	l.want(sum, "7")
}

// patientStore answers for the registry only after a listing has begun, once it has been told to wait.
type patientStore struct {
	storage.Store
	listings chan struct{}
}

func (s *patientStore) List(ctx context.Context, dir string, options storage.ListOptions) ([]storage.Entry, error) {
	select {
	case s.listings <- struct{}{}:
	default:
	}
	return s.Store.List(ctx, dir, options)
}

func (s *patientStore) ReadFile(ctx context.Context, path string) ([]byte, string, error) {
	if s.listings != nil && storage.LastName(path) == "indexes" {
		select {
		case <-s.listings:
		case <-time.After(10 * time.Second):
			return nil, "", errors.New("the table was not listed meanwhile")
		}
	}
	return s.Store.ReadFile(ctx, path)
}

func TestS3RunningEngineListsATableWhileItReadsTheRegistry(t *testing.T) {
	writer := newS3Lake(t)
	writer.putterOf("t")("0", idFile(1, 2))
	writer.run("CREATE INDEX i ON t (id)")
	writer.run("CREATE VIEW unused AS SELECT * FROM t")
	store := &patientStore{Store: storage.New(storage.Settings{})}
	l := newLakeOn(t, writer.config, store)
	const lookup = "SELECT id FROM t WHERE id = 2"
	l.want(lookup, "2")

	store.listings = make(chan struct{}, 1)
	l.want(lookup, "2")
	if warning := l.warned(); warning != "" {
		t.Error(warning)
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
