package rest

import (
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/local"
	"github.com/minisql/minisql/internal/storage/s3"
)

func init() {
	storage.Register(local.Driver)
	storage.Register(s3.Driver)
}

type object = map[string]any

// mock is a catalog by the specification, below /api. It gives two names a page.
type mock struct {
	*testing.T
	*httptest.Server
	mutex  sync.Mutex
	config object
	// prefix is escaped, and ends with a slash.
	prefix, separator string
	// namespaces have their levels joined by the unit separator. Each has its tables' answers by name, and nil for a view.
	namespaces map[string]map[string]object
	// before may answer in the catalog's place.
	before   func(w http.ResponseWriter, r *http.Request) (isAnswered bool)
	requests []string
}

func newMock(t *testing.T) *mock {
	m := &mock{T: t, config: object{"defaults": object{}, "overrides": object{}}, separator: "\x1f", namespaces: map[string]map[string]object{}}
	m.Server = httptest.NewServer(m)
	t.Cleanup(m.Close)
	return m
}

func (m *mock) addNamespace(levels ...string) map[string]object {
	key := strings.Join(levels, "\x1f")
	if m.namespaces[key] == nil {
		m.namespaces[key] = map[string]object{}
	}
	if len(levels) > 1 {
		m.addNamespace(levels[:len(levels)-1]...)
	}
	return m.namespaces[key]
}

// addTable takes the levels of a namespace and then a name.
func (m *mock) addTable(location string, name ...string) object {
	answer := object{"metadata-location": location + "/metadata/1.metadata.json", "metadata": object{"location": location, "table-uuid": location}}
	m.addNamespace(name[:len(name)-1]...)[name[len(name)-1]] = answer
	return answer
}

func (m *mock) client(query string, secret catalog.Secret) *client {
	return m.clientAt(m.URL+"/api"+query, secret)
}

func (m *mock) clientAt(location string, secret catalog.Secret) *client {
	c, err := newClient(location, catalog.Settings{Name: "lake", Secret: secret})
	if err != nil {
		m.Fatal(err)
	}
	m.Cleanup(c.Close)
	return c
}

func (m *mock) anonymous() *client { return m.client("", catalog.Secret{}) }

// count returns how many requests had some text in their method and URI.
func (m *mock) count(text string) (n int) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, request := range m.requests {
		if strings.Contains(request, text) {
			n++
		}
	}
	return n
}

func answer(w http.ResponseWriter, status int, body any) bool {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
	return true
}

func refuse(w http.ResponseWriter, status int, exception, message string) bool {
	return answer(w, status, object{"error": object{"code": status, "type": exception, "message": message}})
}

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mutex.Lock()
	m.requests = append(m.requests, r.Method+" "+r.RequestURI)
	m.mutex.Unlock()
	if m.before != nil && m.before(w, r) {
		return
	}
	path, _, _ := strings.Cut(r.RequestURI, "?")
	route, isInside := strings.CutPrefix(path, "/api/v1/"+m.prefix+"namespaces")
	segments := strings.Split(route, "/")[1:]
	for i, segment := range segments {
		segments[i], _ = url.QueryUnescape(segment)
	}
	switch {
	case path == "/api/v1/config":
		answer(w, http.StatusOK, m.config)
	case !isInside || len(segments) == 1 || len(segments) > 3:
		http.NotFound(w, r)
	case route == "":
		m.serveNamespaces(w, r)
	default:
		m.serveNamespace(w, r, strings.ReplaceAll(segments[0], m.separator, "\x1f"), segments[1:])
	}
}

func (m *mock) serveNamespaces(w http.ResponseWriter, r *http.Request) {
	parent := strings.ReplaceAll(r.URL.Query().Get("parent"), m.separator, "\x1f")
	var children []any
	for _, key := range slices.Sorted(maps.Keys(m.namespaces)) {
		levels := strings.Split(key, "\x1f")
		if strings.Join(levels[:len(levels)-1], "\x1f") == parent {
			children = append(children, levels)
		}
	}
	servePage(w, r, "namespaces", children)
}

func (m *mock) serveNamespace(w http.ResponseWriter, r *http.Request, key string, route []string) {
	tables := m.namespaces[key]
	switch {
	case tables == nil:
		refuse(w, http.StatusNotFound, "NoSuchNamespaceException", "no such namespace")
	case len(route) == 1:
		var identifiers []any
		for _, name := range slices.Sorted(maps.Keys(tables)) {
			if (tables[name] == nil) == (route[0] == "views") {
				identifiers = append(identifiers, object{"namespace": strings.Split(key, "\x1f"), "name": name})
			}
		}
		servePage(w, r, "identifiers", identifiers)
	case tables[route[1]] == nil:
		refuse(w, http.StatusNotFound, "NoSuchTableException", "no such table")
	default:
		answer(w, http.StatusOK, tables[route[1]])
	}
}

func servePage(w http.ResponseWriter, r *http.Request, member string, items []any) {
	const tokenStart = "a+b/&="
	first, _ := strconv.Atoi(strings.TrimPrefix(r.URL.Query().Get("pageToken"), tokenStart))
	end := min(first+2, len(items))
	body := object{member: items[first:end], "next-page-token": nil}
	if end < len(items) {
		body["next-page-token"] = tokenStart + strconv.Itoa(end)
	}
	answer(w, http.StatusOK, body)
}

func (m *mock) wantNames(got []string, err error, want ...string) {
	m.Helper()
	slices.Sort(got)
	if err != nil || !slices.Equal(got, want) {
		m.Errorf("got %q and %v, want %q", got, err, want)
	}
}

func (m *mock) wantSchemas(c *client, want ...string) {
	m.Helper()
	got, err := c.Schemas(m.Context())
	m.wantNames(got, err, want...)
}

func (m *mock) wantTables(c *client, schema string, want ...string) {
	m.Helper()
	got, err := c.Tables(m.Context(), schema)
	m.wantNames(got, err, want...)
}

func (m *mock) wantPath(c *client, schema, name, want string) {
	m.Helper()
	if ref, err := c.Table(m.Context(), schema, name); err != nil || ref.Path != want {
		m.Errorf("%q.%q: got %q and %v, want %s", schema, name, ref.Path, err, want)
	}
}

func (m *mock) wantError(err, kind error, words string) {
	m.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		m.Errorf("got %v, want an error of the kind %q with %q", err, kind, words)
	}
}

func (m *mock) wantTableError(c *client, schema, name string, kind error, words string) {
	m.Helper()
	_, err := c.Table(m.Context(), schema, name)
	m.wantError(err, kind, words)
}

func (m *mock) wantCount(text string, want int) {
	m.Helper()
	if got := m.count(text); got != want {
		m.Errorf("%d requests have %q, want %d", got, text, want)
	}
}
