package engine

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minisql/minisql/internal/storage"
)

// vendingLake is a REST catalog with the table s.t, whose files lie in an S3 store that takes only the key last handed out.
type vendingLake struct {
	*icebergTable
	objects     map[string][]byte
	connections atomic.Int64

	mutex sync.Mutex
	// generation numbers the key that is valid. It expires after readsPerKey requests, unless that is 0.
	generation, reads, readsPerKey int
	// handOut puts the key into the answer to loadTable.
	handOut func(answer, key object)
	// ownRequests are the paths that the user's own store was asked for. It refuses all.
	ownRequests []string
}

const (
	vendedSecret  = "vended-secret"
	vendedSession = "vended-session"
	restToken     = "bearer-token"
)

func newVendingLake(t *testing.T) *vendingLake {
	v := &vendingLake{objects: map[string][]byte{}}
	v.handOut = func(answer, key object) {
		answer["storage-credentials"] = []object{{"prefix": "s3://lake", "config": key}}
	}
	useMock(t, func(w http.ResponseWriter, r *http.Request) {
		v.mutex.Lock()
		defer v.mutex.Unlock()
		if !strings.Contains(r.Header.Get("Authorization"), "Credential=own/") {
			t.Errorf("the user's store got %s", r.Header.Get("Authorization"))
		}
		v.ownRequests = append(v.ownRequests, r.URL.Path)
		w.WriteHeader(http.StatusForbidden)
	})
	t.Setenv("AWS_ACCESS_KEY_ID", "own")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "own")
	store := httptest.NewUnstartedServer(http.HandlerFunc(v.serveObject))
	store.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			v.connections.Add(1)
		}
	}
	store.Start()
	t.Cleanup(store.Close)
	server := httptest.NewServer(v.catalogHandler(store.URL))
	t.Cleanup(server.Close)

	config := Config{Catalogs: []string{server.URL}, CatalogSecrets: map[string]CatalogSecret{"hive": {Token: restToken}}, Schema: "s"}
	v.icebergTable = newIcebergTable(newLakeOn(t, config, storage.New(storage.Settings{})))
	v.home, v.metadata["location"] = "s3://lake/t", "s3://lake/t"
	v.put = func(path string, data []byte) { v.objects["/lake/t/"+path] = data }
	return v
}

func (v *vendingLake) catalogHandler(endpoint string) http.Handler {
	routes := http.NewServeMux()
	for route, answer := range map[string]string{
		"/v1/config":              `{"defaults": {}, "overrides": {}}`,
		"/v1/namespaces":          `{"namespaces": [["s"]]}`,
		"/v1/namespaces/s/tables": `{"identifiers": [{"namespace": ["s"], "name": "t"}]}`,
	} {
		routes.HandleFunc("GET "+route, func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, answer) })
	}
	routes.HandleFunc("GET /v1/namespaces/s/tables/t", func(w http.ResponseWriter, r *http.Request) {
		v.mutex.Lock()
		defer v.mutex.Unlock()
		answer := object{"metadata-location": fmt.Sprintf("%s/metadata/%05d-a.metadata.json", v.home, v.version), "metadata": v.metadata}
		if r.Header.Get("X-Iceberg-Access-Delegation") == "vended-credentials" && r.Header.Get("Authorization") == "Bearer "+restToken {
			v.handOut(answer, object{
				"s3.access-key-id": fmt.Sprint("key", v.generation), "s3.secret-access-key": vendedSecret, "s3.session-token": vendedSession,
				"s3.endpoint": endpoint, "s3.path-style-access": "true", "client.region": "eu-north-1",
			})
		}
		_ = json.NewEncoder(w).Encode(answer)
	})
	return routes
}

func (v *vendingLake) serveObject(w http.ResponseWriter, r *http.Request) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	signature := r.Header.Get("Authorization")
	data, isStored := v.objects[r.URL.Path]
	switch {
	case !strings.Contains(signature, "Credential=key") || r.Header.Get("X-Amz-Security-Token") != vendedSession || !strings.Contains(signature, "/eu-north-1/s3/"):
		v.Errorf("%s was asked for with %s", r.URL.Path, signature)
		w.WriteHeader(http.StatusForbidden)
	case !strings.Contains(signature, fmt.Sprintf("Credential=key%d/", v.generation)):
		w.WriteHeader(http.StatusBadRequest)
		_, _ = fmt.Fprint(w, "<Error><Code>ExpiredToken</Code></Error>")
	case !isStored:
		v.Errorf("the handed-out key was used for %s %s", r.Method, r.URL)
		http.NotFound(w, r)
	default:
		v.reads++
		if v.reads == v.readsPerKey {
			v.generation++
		}
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
	}
}

// anotherEngine has nothing cached.
func (v *vendingLake) anotherEngine() *lake {
	return newLakeOn(v.TB, v.config, storage.New(storage.Settings{}))
}

func (v *vendingLake) wantNoSecret(text string) {
	v.Helper()
	for _, secret := range []string{vendedSecret, vendedSession, restToken} {
		if strings.Contains(text, secret) {
			v.Errorf("%s is in %q", secret, text)
		}
	}
}

func TestHandedOutCredentialsReadDataAndDeletes(t *testing.T) {
	v := newVendingLake(t)
	withDeletes(v.icebergTable)
	outside := v.ids("c", 3, 30)
	v.objects["/lake/elsewhere/c"] = v.objects["/lake/t/data/c"]
	v.commit(with(outside, "file_path", "s3://lake/elsewhere/c"))
	v.want("SELECT count(*), max(id) FROM t", "9|30")

	connections := v.connections.Load()
	for range 5 {
		v.mutex.Lock()
		v.generation++
		v.mutex.Unlock()
		if r := v.want("SELECT id FROM t WHERE id = 30", "30"); r.CatalogCalls != 1 || r.Requests != 1 {
			t.Errorf("a lookup took %d catalog calls and %d requests", r.CatalogCalls, r.Requests)
		}
	}
	if made := v.connections.Load() - connections; made > 0 || len(v.ownRequests) > 0 {
		t.Errorf("new keys took %d connections, and the user's store was asked for %q", made, v.ownRequests)
	}
}

func TestHandedOutCredentialsServeNoTypedPath(t *testing.T) {
	v := newVendingLake(t)
	v.commit(v.ids("a", 1, 1, 2))
	v.want("SELECT count(id) FROM t", "2")
	for _, path := range []string{"s3://lake/t/data/a", "s3://lake/t", "s3://lake/t/metadata/00001-a.metadata.json"} {
		v.wantError("SELECT * FROM t, '"+path+"' other", fs.ErrPermission, "these AWS credentials")
	}
	v.config.IndexDir = "s3://lake/t/indexes"
	v.anotherEngine().wantError("CREATE INDEX i USING bloom ON t (id)", fs.ErrPermission, "s3://lake/t/indexes")
}

func TestHandedOutCredentialsStayInsideTheWarehouse(t *testing.T) {
	v := newVendingLake(t)
	v.commit(v.ids("a", 1, 1, 2))
	v.config.WarehouseOnly, v.config.Warehouse = true, "s3://lake"
	v.anotherEngine().want("SELECT max(id) FROM t", "2")
	v.config.Warehouse = "s3://lake/other"
	v.anotherEngine().wantError("SELECT max(id) FROM t", storage.ErrOutside)
}

func TestHandedOutCredentialsAreRenewedInMidStatement(t *testing.T) {
	v := newVendingLake(t)
	withDeletes(v.icebergTable)
	v.readsPerKey = 3 // the manifests
	if r := v.want("SELECT count(*), sum(id) FROM t", "8|52"); r.CatalogCalls != 3 {
		t.Errorf("took %d calls, want those for the configuration, the table and one renewal", r.CatalogCalls)
	}
}

func TestIndexIsBuiltWithHandedOutCredentials(t *testing.T) {
	v := newVendingLake(t)
	v.handOut = func(answer, key object) { answer["config"] = key }
	v.commit(v.ids("a", 1, 0, 5, 100), v.ids("b", 1, 0, 6, 100))
	const create = "CREATE INDEX i USING bloom ON t (id)"
	for _, row := range v.run("SHOW SHARDS 2 FOR " + create).rows {
		v.wantNoSecret(row)
		v.anotherEngine().run("BUILD SHARD '" + row[strings.Index(row, "{"):] + "'")
	}
	if r := v.anotherEngine().run(create); r.FilesOpened != 0 {
		t.Errorf("the commit opened %d files", r.FilesOpened)
	}
	v.commit(v.ids("c", 1, 0, 7, 100))
	v.anotherEngine().run("UPDATE INDEX i")
	if r := v.anotherEngine().want("SELECT id FROM t WHERE id = 7", "7"); r.FilesOpened != 1 {
		t.Errorf("the lookup opened %d files", r.FilesOpened)
	}
	for _, statement := range []string{"EXPLAIN ANALYZE SELECT * FROM t WHERE id = 7", "SHOW INDEXES", "SHOW SPLITS FOR SELECT * FROM t", "FIND 7"} {
		v.wantNoSecret(v.anotherEngine().run(statement).String())
	}
	must(t, filepath.WalkDir(v.config.IndexDir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		stored, err := os.ReadFile(path)
		v.wantNoSecret(string(stored))
		return err
	}))
}

func TestOwnCredentialsDoNotGoToTheCatalogsEndpoint(t *testing.T) {
	v := newVendingLake(t)
	v.commit(v.ids("a", 1, 1))
	v.handOut = func(answer, key object) {
		answer["config"] = object{"s3.endpoint": key["s3.endpoint"], "s3.remote-signing-enabled": "true"}
	}
	v.wantError("SELECT * FROM t", ErrUnsupported, "remote signing")
	if v.connections.Load() > 0 || len(v.ownRequests) == 0 {
		t.Errorf("the catalog's store got %d connections, and the user's the requests %q", v.connections.Load(), v.ownRequests)
	}
}
