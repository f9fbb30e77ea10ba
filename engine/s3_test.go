package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/minisql/minisql/internal/storage"
)

// s3Folder returns a new prefix on the server of scripts/with_s3.
func s3Folder(t *testing.T) string {
	endpoint := os.Getenv("MINISQL_TEST_S3")
	if endpoint == "" {
		t.Skip("needs a server: run it under scripts/with_s3")
	}
	t.Setenv("AWS_ENDPOINT_URL_S3", endpoint)
	return "s3://minisql/" + rand.Text()
}

// remoteFolder returns a new folder on the server of scripts/with_s3 or scripts/with_store.
func remoteFolder(t *testing.T) string {
	root := os.Getenv("MINISQL_TEST_STORE")
	if root == "" {
		t.Skip("needs a server: run it under scripts/with_s3 or scripts/with_store")
	}
	return root + "/" + rand.Text()
}

// s3Table writes s.t, in which file i is in partition i%4 and has the ids from 10i to 10i+7.
func s3Table(t *testing.T, warehouse string, files int) Config {
	store := storage.New(storage.Settings{})
	for i := range files {
		must(t, store.WriteFile(t.Context(), s3File(warehouse, i), idFile(span(10*i, 8)...)))
	}
	return Config{Warehouse: warehouse, IndexDir: warehouse + "/.minisql", Schema: "s"}
}

func s3File(warehouse string, i int) string {
	return fmt.Sprintf("%s/s.db/t/p=%d/part %d+.orc", warehouse, i%4, i)
}

func createOnS3(kind string) string { return "CREATE INDEX i USING " + kind + " ON t (id)" }

func TestRemoteInEachMix(t *testing.T) { eachKind(t, checkRemoteInEachMix) }

func checkRemoteInEachMix(t *testing.T, kind string) {
	for _, remote := range []struct{ data, index bool }{{true, true}, {true, false}, {false, true}} {
		t.Run(fmt.Sprintf("%+v", remote), func(t *testing.T) {
			folder := map[bool]string{true: remoteFolder(t), false: t.TempDir()}
			config := s3Table(t, folder[remote.data], 40)
			config.IndexDir = strings.Replace(folder[remote.index], "s3:", "s3a:", 1) + "/indexes"
			newLakeOn(t, config, storage.New(storage.Settings{})).run(createOnS3(kind))

			l := newLakeOn(t, config, storage.New(storage.Settings{}))
			if r := l.want("SELECT * FROM t WHERE id = 215", "215|1"); r.FilesOpened != 1 || r.Requests == 0 || r.Requests > 15 {
				t.Errorf("the lookup took %+v", r.Stats)
			}
			if r := l.want("SELECT count(id) FROM t WHERE p = 2", "80"); r.Files != 10 {
				t.Errorf("the partition has %d files", r.Files)
			}
			l.want("SELECT max(id) FROM '"+s3File(config.Warehouse, 3)+"'", "37")
			l.want("SHOW TABLES", "t")
			l.wantError("SELECT * FROM u", ErrNotFound, `"u"`)

			must(t, storage.New(storage.Settings{}).WriteFile(t.Context(), s3File(config.Warehouse, 0), idFile(span(1000, 8)...)))
			if r := l.want("SELECT id FROM t WHERE id IN (1, 1001)", "1001"); r.FilesUnindexed != 1 || !strings.Contains(l.warned(), "UPDATE INDEX") {
				t.Errorf("%d files are unindexed", r.FilesUnindexed)
			}
			l.run("UPDATE INDEX i")
			if r := l.want("SELECT id FROM t WHERE id IN (1, 1001)", "1001"); r.FilesUnindexed != 0 || r.StripesRead != 1 {
				t.Errorf("after the update: %+v", r.Stats)
			}
			l.run("DROP INDEX i")
			if left := filesBelow(t, l, ".segment"); len(left) > 0 || l.warned() != "" {
				t.Errorf("DROP INDEX left %q", left)
			}
		})
	}
}

func TestRemoteHoldsEveryKindOfKey(t *testing.T) {
	config := Config{Warehouse: remoteFolder(t)}
	config.IndexDir = config.Warehouse + "/.minisql"
	must(t, storage.New(storage.Settings{}).WriteFile(t.Context(), config.Warehouse+"/people/data", peopleFile(0)))
	for i, key := range []string{"ngram ON people (line)", "bloom ON people (tags)", "bloom ON people (lower(email))"} {
		newLakeOn(t, config, storage.New(storage.Settings{})).run(fmt.Sprintf("CREATE INDEX i%d USING %s", i, key))
	}
	for _, condition := range []string{"line LIKE '%" + traceOf(7) + "%'", "contains(tags, 'Tag7')", "lower(email) = 'user7@example.com'"} {
		if r := newLakeOn(t, config, storage.New(storage.Settings{})).want("SELECT n FROM people WHERE "+condition, "7"); r.RowGroupsRead != 1 || r.Requests > 12 {
			t.Errorf("%s: %+v", condition, r.Stats)
		}
	}
	newLakeOn(t, config, storage.New(storage.Settings{})).run("CHECK INDEXES")
}

// filesBelow returns the files in the folders of a lake's indexes that have the given suffix.
func filesBelow(t *testing.T, l *lake, suffix string) (paths []string) {
	store := storage.New(storage.Settings{})
	dir, err := storage.Resolve(l.config.IndexDir)
	must(t, err)
	folders, err := store.List(t.Context(), dir, storage.ListOptions{Deep: true})
	must(t, err)
	for _, folder := range folders {
		if folder.Dir && folder.Children == nil {
			folder.Children, err = store.List(t.Context(), dir+"/"+folder.Name, storage.ListOptions{})
			must(t, err)
		}
		for _, file := range folder.Children {
			if strings.HasSuffix(file.Name, suffix) {
				paths = append(paths, dir+"/"+folder.Name+"/"+file.Name)
			}
		}
	}
	return paths
}

func TestRemoteRivalWritersAllSucceed(t *testing.T) { eachKind(t, checkRemoteRivalWritersAllSucceed) }

func checkRemoteRivalWritersAllSucceed(t *testing.T, kind string) {
	const writers = 16
	config := s3Table(t, remoteFolder(t), 4)
	race := func(statement func(writer int) string) {
		var group errgroup.Group
		for writer := range writers {
			db := newLakeOn(t, config, storage.New(storage.Settings{})).db
			group.Go(func() error { return db.Exec(t.Context(), statement(writer)) })
		}
		must(t, group.Wait())
	}
	race(func(writer int) string {
		return fmt.Sprintf("CREATE INDEX IF NOT EXISTS i%d USING "+kind+" ON t (id) WHERE p = %d", writer/2, writer/2%4)
	})
	s3Table(t, config.Warehouse, 8)
	race(func(writer int) string { return fmt.Sprint("UPDATE INDEX i", writer/2) })

	l := newLakeOn(t, config, storage.New(storage.Settings{}))
	if r := l.run("SHOW INDEX"); len(r.rows) != writers/2 {
		t.Errorf("the indexes are:\n%s", r)
	}
	for p := range 4 {
		id := 10*(4+p) + 1
		if r := l.want(fmt.Sprintf("SELECT id FROM t WHERE p = %d AND id = %d", p, id), fmt.Sprint(id)); r.StripesRead != 1 || l.warned() != "" {
			t.Errorf("the lookup took %+v", r.Stats)
		}
	}
}

// racedStore changes a file once, after it has been listed and just before it is opened.
type racedStore struct {
	storage.Store
	path   string
	meddle func()
}

func (s racedStore) Open(ctx context.Context, path string, want storage.Identity) (storage.File, error) {
	if path == s.path {
		s.meddle()
	}
	return s.Store.Open(ctx, path, want)
}

func TestRemoteObjectChangesInMidQuery(t *testing.T) {
	for name, c := range map[string]struct {
		data []byte
		want string
	}{"replaced": {idFile(span(100, 8)...), "16|107"}, "deleted": {nil, "8|7"}} {
		t.Run(name, func(t *testing.T) {
			config, store := s3Table(t, remoteFolder(t), 2), storage.New(storage.Settings{})
			path := s3File(config.Warehouse, 1)
			l := newLakeOn(t, config, racedStore{store, path, sync.OnceFunc(func() {
				err := store.Remove(t.Context(), path)
				if c.data != nil {
					err = errors.Join(err, store.WriteFile(t.Context(), path, c.data))
				}
				if err != nil {
					t.Error(err)
				}
			})})
			l.want("SELECT count(id), max(id) FROM t", c.want)
		})
	}
}

func TestRemoteDamagedSegmentLeadsToAScan(t *testing.T) {
	eachKind(t, checkRemoteDamagedSegmentLeadsToAScan)
}

func checkRemoteDamagedSegmentLeadsToAScan(t *testing.T, kind string) {
	store := storage.New(storage.Settings{})
	for name, damage := range map[string]func(path string) error{
		"cut":     func(path string) error { return store.WriteFile(t.Context(), path, []byte("cut")) },
		"emptied": func(path string) error { return store.WriteFile(t.Context(), path, nil) },
		"missing": func(path string) error { return store.Remove(t.Context(), path) },
	} {
		t.Run(name, func(t *testing.T) {
			l := newLakeOn(t, s3Table(t, remoteFolder(t), 4), store)
			l.run(createOnS3(kind))
			must(t, damage(filesBelow(t, l, ".segment")[0]))
			l.want("SELECT id FROM t WHERE id = 21", "21")
			if warning := l.warned(); !strings.Contains(warning, "damaged") {
				t.Errorf("the warning is %q", warning)
			}
			l.run("UPDATE INDEX i")
			if r := l.want("SELECT id FROM t WHERE id = 21", "21"); r.StripesRead != 1 {
				t.Errorf("the mended index left %d stripes", r.StripesRead)
			}
		})
	}
}

// useMock points the AWS settings at a handler on loopback, with no credentials.
func useMock(t *testing.T, handler http.HandlerFunc) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("AWS_ENDPOINT_URL", server.URL)
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_CONFIG_FILE", os.DevNull)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
}

func TestS3SettingsReachTheStore(t *testing.T) {
	useMock(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/silent" {
			<-r.Context().Done()
		}
		if !r.URL.Query().Has("list-type") {
			http.NotFound(w, r)
			return
		}
		folders := ""
		if r.URL.Query().Get("prefix") == "" {
			folders = "<CommonPrefixes><Prefix>s.db/</Prefix></CommonPrefixes>"
		}
		_, _ = fmt.Fprint(w, "<ListBucketResult><Name>b</Name>", folders, "</ListBucketResult>")
	})
	for want, config := range map[string]Config{
		"s <nil>":           {Warehouse: "s3://public", NoSignRequest: true},
		"--no-sign-request": {Warehouse: "s3://public"},
		"does not answer":   {Warehouse: "s3://silent", NoSignRequest: true, S3Timeout: 10 * time.Millisecond},
	} {
		db, err := Open(config)
		must(t, err)
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		r, err := collect(ctx, db, "SHOW SCHEMAS")
		cancel()
		if got := fmt.Sprint(r, err); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
		must(t, db.Close())
	}
}

func TestFileURLs(t *testing.T) {
	for _, scheme := range []string{"file:", "file://"} {
		local := newLake(t, Config{})
		path := local.write("s.db/t/0.orc", idFile(1, 2))
		l := newLake(t, Config{Warehouse: scheme + local.config.Warehouse, IndexDir: scheme + local.config.IndexDir})
		l.run("CREATE INDEX i USING bloom ON s.t (id)")
		l.want("SELECT max(id) FROM '"+scheme+path+"'", "2")
		if r := local.run("SHOW INDEX"); len(r.rows) != 1 {
			t.Errorf("%s: the indexes are %q", scheme, r.rows)
		}
	}
}

func TestS3WrongBucketOrCredentials(t *testing.T) {
	config := s3Table(t, s3Folder(t), 1)
	newLakeOn(t, Config{Warehouse: "s3://missing/w"}, storage.New(storage.Settings{})).wantError("SELECT * FROM s.t", ErrStorage, "s3://missing/w", "no such bucket")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong")
	newLakeOn(t, config, storage.New(storage.Settings{})).wantError("SELECT * FROM t", ErrStorage, config.Warehouse, "credentials are wrong")
}

func TestS3FoldersWithALog(t *testing.T) {
	store := storage.New(storage.Settings{})
	l := newLakeOn(t, Config{Warehouse: s3Folder(t), Schema: "s", NoIndex: true}, store)
	for path, data := range map[string][]byte{
		"plain/_k=1/a": idFile(1), "plain/_k=1/b._COPYING_": idFile(2),
		"stream/p=1/a": idFile(1), "stream/p=1/failed": idFile(2),
		"stream/_spark_metadata/0": []byte("v1\n" + `{"path":"s3a://old/sink/p=1/a","action":"add"}`),
		"cow/p=1/a":                idFile(1), "cow/.hoodie/hoodie.properties": nil,
		"ice/data/p=1/a": idFile(1), "ice/metadata/v1.metadata.json": nil,
	} {
		must(t, store.WriteFile(t.Context(), l.config.Warehouse+"/s.db/"+path, data))
	}
	// Beside the listing and the data file, the log takes a request, and so does a look at a parent.
	for table, requests := range map[string]int64{"plain": 2, "stream": 3, "'" + l.config.Warehouse + "/s.db/plain/_k=1'": 3} {
		if r := newLakeOn(t, l.config, store).want("SELECT count(*) FROM "+table, "1"); r.Requests != requests {
			t.Errorf("%s took %d requests, want %d", table, r.Requests, requests)
		}
	}
	l.wantError("SELECT * FROM cow", ErrUnsupported, "Hudi")
	l.wantError("SELECT * FROM 's.db/cow/p=1'", ErrUnsupported, "Hudi")
	l.wantError("SELECT * FROM 's.db/ice/data/p=1'", ErrUnsupported, "Iceberg")
	l.want("SELECT id FROM 's.db/ice/data/p=1/a'", "1")
}
