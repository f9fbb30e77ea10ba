package rest

import (
	"errors"
	"fmt"
	"net/http"
	"path"
	"strconv"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/stats"
)

func TestALookupIsOneCall(t *testing.T) {
	m := newMock(t)
	m.addTable("s3a://b/users", "crm", "eu", "users")
	c := m.anonymous()
	for _, want := range []int64{2, 1, 1} {
		counters := new(stats.Counters)
		ref, err := c.Table(stats.With(t.Context(), counters), "crm.eu", "users")
		if err != nil || counters.CatalogCalls.Load() != want {
			t.Fatalf("got %v after %d calls, want %d", err, counters.CatalogCalls.Load(), want)
		}
		r := ref.Registered
		got := fmt.Sprintf("%s %s %s %s %v", ref.Path, r.Kind, r.MetadataFile, r.Metadata, r.Grant)
		if got != `s3://b/users Iceberg s3://b/users/metadata/1.metadata.json {"location":"s3a://b/users","table-uuid":"s3a://b/users"} <nil>` {
			t.Errorf("got %s", got)
		}
	}
	m.wantCount("GET", 4)
}

func TestMetadataIsCutOutOfAnyLayout(t *testing.T) {
	const metadata = `{ "properties": {"location": "no"}, "location" : "/t" }`
	var loaded loadResult
	err := loaded.decode([]byte("{\n\"config\": null, \"metadata\" :\n\t" + metadata + " ,\"metadata-location\": \"/m\"}"))
	if err != nil || string(loaded.metadata) != metadata || loaded.location != "/t" || loaded.metadataLocation != "/m" {
		t.Errorf("got %+v and %v", loaded, err)
	}
	for _, body := range []string{"", "null", "[]", "{}", `{"metadata": null}`, `{"metadata": {}`, "<html>"} {
		if err := new(loadResult).decode([]byte(body)); !errors.Is(err, errNotIceberg) {
			t.Errorf("%q gives %v", body, err)
		}
	}
}

func TestListingsArePagedAndNested(t *testing.T) {
	m := newMock(t)
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		m.addTable("/"+name, "x", "y", name)
		m.addNamespace(name)
	}
	m.addNamespace("x", "y", "z")
	c := m.anonymous()
	m.wantSchemas(c, "a", "b", "c", "d", "e", "x", "x.y", "x.y.z")
	m.wantTables(c, "x.y", "a", "b", "c", "d", "e")
	m.wantCount("/tables?pageToken=", 3)
}

func TestAServerMayLackNestedNamespaces(t *testing.T) {
	for _, status := range []int{http.StatusOK, http.StatusBadRequest} {
		m := newMock(t)
		m.before = func(w http.ResponseWriter, r *http.Request) bool {
			if r.URL.Query().Has("parent") {
				return answer(w, status, object{"namespaces": [][]string{{"a"}, {"b"}}})
			}
			return false
		}
		m.addNamespace("a")
		m.addNamespace("b")
		m.wantSchemas(m.anonymous(), "a", "b")
		m.wantCount("/namespaces", 3)
	}
}

func TestEndlessListingsFail(t *testing.T) {
	m := newMock(t)
	m.before = func(w http.ResponseWriter, r *http.Request) bool {
		switch query := r.URL.Query(); path.Base(r.URL.Path) {
		case "tables":
			return answer(w, http.StatusOK, object{"next-page-token": map[string]string{"": "a", "a": "b", "b": "a"}[query.Get("pageToken")]})
		case "namespaces":
			return answer(w, http.StatusOK, object{"namespaces": [][]string{append(strings.Fields(strings.ReplaceAll(query.Get("parent"), "\x1f", " ")), "x")}})
		}
		return false
	}
	_, err := m.anonymous().Tables(t.Context(), "s")
	m.wantError(err, fault.ErrStorage, "repeats a page token")
	_, err = m.anonymous().Schemas(t.Context())
	m.wantError(err, fault.ErrLimit, "32 levels")
}

func TestAFailedLaterPageIsNoEmptyListing(t *testing.T) {
	m := newMock(t)
	for _, name := range []string{"a", "b", "c"} {
		m.addNamespace("s", name)
	}
	m.before = func(w http.ResponseWriter, r *http.Request) bool {
		return r.URL.Query().Get("pageToken") != "" && refuse(w, http.StatusBadRequest, "BadRequestException", "stale token")
	}
	_, err := m.anonymous().Schemas(t.Context())
	m.wantError(err, fault.ErrStorage, "stale token")
}

func TestALevelMayHaveADot(t *testing.T) {
	m := newMock(t)
	m.addTable("/t", "example.com", "eu", "t")
	c := m.anonymous()
	m.wantTables(c, "example.com.eu", "t")
	m.wantPath(c, "example.com.eu", "t", "/t")
	m.wantTableError(c, "example.org", "t", fault.ErrNotFound, "unknown schema")
	m.addNamespace("example", "com")
	_, err := c.Schemas(t.Context())
	m.wantError(err, fault.ErrUnsupported, `would both be the schema "example.com"`)
}

var oddNames = []string{"a/b", "..", ".", "a?b", "a#b", "100%", "%41", "a+b", "a b", "a;b", `a\b`, "é:@&="}

func TestOddNamesAreText(t *testing.T) {
	m := newMock(t)
	for i, name := range oddNames {
		m.addTable(fmt.Sprint("/", i), name, name)
	}
	m.addTable("/nested", "x", "y", "t")
	m.addTable("/separator", "x", "a\x1fb")
	c := m.anonymous()
	for i, name := range oddNames {
		m.wantTables(c, name, name)
		m.wantPath(c, name, name, fmt.Sprint("/", i))
	}
	m.wantPath(c, "x", "a\x1fb", "/separator")
	m.wantTableError(c, "x\x1fy", "t", fault.ErrNotFound, "unknown schema")
	m.wantTableError(c, "x", "", fault.ErrNotFound, "unknown table")
	m.wantCount("/../", 0)
}

func TestACleanedPathLeadsToNoOtherTable(t *testing.T) {
	for _, redirects := range []bool{false, true} {
		m := newMock(t)
		m.addTable("/users", "crm", "users")
		m.before = func(w http.ResponseWriter, r *http.Request) bool {
			cleaned := path.Clean(r.URL.Path)
			if redirects && cleaned != r.URL.Path {
				http.Redirect(w, r, cleaned, http.StatusMovedPermanently)
				return true
			}
			r.RequestURI = cleaned
			return false
		}
		c := m.anonymous()
		for _, name := range []string{"x/../users", "users/", "%75sers", ".", ".."} {
			m.wantTableError(c, "crm", name, fault.ErrNotFound, "unknown table")
		}
		m.wantTableError(c, "/crm", "users", fault.ErrNotFound, "unknown schema")
	}
}

func TestThe404OfAWrongURLIsNoUnknownTable(t *testing.T) {
	m := newMock(t)
	m.addTable("/t", "s", "t")
	m.config["overrides"] = object{"prefix": "wrong"}
	m.wantTableError(m.anonymous(), "s", "t", fault.ErrStorage, "HTTP 404")
}

func TestAListingDecidesWhatAnUnclearRefusalMeans(t *testing.T) {
	for _, status := range []int{http.StatusBadRequest, http.StatusNotFound, http.StatusInternalServerError} {
		m := newMock(t)
		m.addTable("/t", "s", "t")
		m.before = func(w http.ResponseWriter, r *http.Request) bool {
			isRefused := strings.Contains(r.URL.Path, "/tables/") || strings.Contains(r.URL.Path, "/S/")
			return isRefused && refuse(w, status, "SomeException", "")
		}
		c := m.anonymous()
		m.wantTableError(c, "s", "t", fault.ErrStorage, fmt.Sprint("HTTP ", status))
		m.wantTableError(c, "s", "T", fault.ErrNotFound, "unknown table")
		m.wantTableError(c, "S", "t", fault.ErrNotFound, "unknown schema")
	}
}

func TestListingsAreBounded(t *testing.T) {
	m := newMock(t)
	m.before = func(w http.ResponseWriter, r *http.Request) bool {
		switch path.Base(r.URL.Path) {
		case "tables":
			last, _ := strconv.Atoi(r.URL.Query().Get("pageToken"))
			return answer(w, http.StatusOK, object{"next-page-token": strconv.Itoa(last + 1)})
		case "namespaces":
			all := make([][]string, mostNamespaces+1)
			for i := range all {
				all[i] = []string{strconv.Itoa(i)}
			}
			return answer(w, http.StatusOK, object{"namespaces": all})
		}
		return false
	}
	_, err := m.anonymous().Tables(t.Context(), "s")
	m.wantError(err, fault.ErrLimit, "10000 pages")
	_, err = m.anonymous().Schemas(t.Context())
	m.wantError(err, fault.ErrLimit, "100000")
}

func TestWhatCannotBeReadIsListedAndRefusedByName(t *testing.T) {
	m := newMock(t)
	m.config["endpoints"] = []string{listNamespaces, listTables, loadTable, listViews}
	m.addNamespace("s")["view"] = nil
	m.addTable("/p", "s", "planned")["config"] = object{"scan-planning-mode": "server"}
	m.addTable("/s", "s", "staged")["metadata-location"] = nil
	m.addTable("ftp://host/t", "s", "remote")
	m.addTable("relative", "s", "relative")
	c := m.anonymous()
	m.wantTables(c, "s", "planned", "relative", "remote", "staged", "view")
	refusals := map[string]string{"view": "it is a view", "planned": "server-side scan planning", "staged": "metadata-location", "remote": "ftp://", "relative": "absolute"}
	refs, err := c.Refs(t.Context(), "s")
	if len(refs) != len(refusals) || err != nil {
		t.Fatalf("got %v and %v", refs, err)
	}
	for _, listed := range refs {
		named, err := c.Table(t.Context(), "s", listed.TableName)
		if err != nil {
			t.Fatal(err)
		}
		m.wantError(listed.Registered.Refusal, fault.ErrUnsupported, refusals[listed.TableName])
		m.wantError(named.Registered.Refusal, fault.ErrUnsupported, refusals[listed.TableName])
	}
}

func TestRefsOutlastOneTablesTrouble(t *testing.T) {
	m := newMock(t)
	for _, name := range []string{"denied", "dropped", "fine"} {
		m.addTable("/t", "s", name)
	}
	m.before = func(w http.ResponseWriter, r *http.Request) bool {
		name := path.Base(r.URL.Path)
		return name == "denied" && refuse(w, http.StatusForbidden, "ForbiddenException", "") ||
			name == "dropped" && refuse(w, http.StatusNotFound, "NoSuchTableException", "")
	}
	refs, err := m.anonymous().Refs(t.Context(), "s")
	if err != nil || len(refs) != 2 || refs[1].Path != "/t" {
		t.Fatalf("got %v and %v", refs, err)
	}
	m.wantError(refs[0].Registered.Refusal, fault.ErrStorage, "access is denied")
}

func TestRefsHoldOnlySoMuchMetadata(t *testing.T) {
	m := newMock(t)
	for _, name := range []string{"a", "b"} {
		m.addTable("/t", "s", name)["metadata"] = object{"location": "/t", "padding": strings.Repeat("x", mostHeldMetadata/2)}
	}
	refs, err := m.anonymous().Refs(t.Context(), "s")
	if err != nil || len(refs) != 2 || (refs[0].Registered.Metadata == nil) == (refs[1].Registered.Metadata == nil) {
		t.Errorf("got %d tables and %v, want one of two with its metadata", len(refs), err)
	}
}

// BenchmarkLoadTable has the metadata of 1,000 snapshots.
func BenchmarkLoadTable(b *testing.B) {
	snapshot := `{"snapshot-id": 1234567890123456789, "manifest-list": "s3://bucket/t/metadata/snap-1234567890123456789-1.avro", "summary": {` +
		strings.Repeat(`"total-data-files": "12345", `, 12) + `"operation": "append"}}`
	body := []byte(`{"metadata-location": "s3://bucket/m", "metadata": {"snapshots": [` + strings.Repeat(snapshot+",", 999) + snapshot + `]}}`)
	b.SetBytes(int64(len(body)))
	for b.Loop() {
		if err := new(loadResult).decode(body); err != nil {
			b.Fatal(err)
		}
	}
}
