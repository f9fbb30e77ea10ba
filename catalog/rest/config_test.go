package rest

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/base/fault"
)

func TestBadURLsAreExplained(t *testing.T) {
	for location, want := range map[string]string{
		"http://":                          "not of the form",
		"http://h:port":                    "not of the form",
		"http://u@h":                       "user",
		"http://h?warehouse=a#b":           "%23",
		"http://h?warehouse=100%":          "%25",
		"http://h?warehose=a":              `unknown parameter "warehose"`,
		"http://h?scope=a&scope=b":         "twice",
		"http://h?sigv4=perhaps":           "true or false",
		"http://h?signing-name=glue":       "sigv4=true",
		"http://h?oauth2-server-uri=/here": "oauth2-server-uri: it is not",
	} {
		if _, err := Driver.New(location, catalog.Settings{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", location, err, want)
		}
	}
}

func TestConfigurationIsFetchedOnceButAFailureIsNotKept(t *testing.T) {
	m := newMock(t)
	m.addTable("/t", "s", "t")
	m.before = func(w http.ResponseWriter, _ *http.Request) bool {
		return m.count("/config") == 1 && refuse(w, http.StatusNotFound, "NoSuchWarehouseException", "which one?")
	}
	c := m.client("/?warehouse=s3://b/a+b", catalog.Secret{})
	m.wantTableError(c, "s", "t", fault.ErrStorage, `"which one?"; check the URL`)
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() { m.wantPath(c, "s", "t", "/t") })
	}
	all.Wait()
	m.wantCount("/api/v1/config?warehouse=s3%3A%2F%2Fb%2Fa%20b", 2)
}

func TestThePrefixIsTheOverrideTheURLsOrTheDefault(t *testing.T) {
	for _, c := range []struct{ byDefault, query, override, want string }{
		{"a", "", "", "a/"},
		{"a", "?prefix=b", "", "b/"},
		{"a", "?prefix=b", "c", "c/"},
		{"", "", "/catalogs/1:b/", "catalogs/1:b/"},
		{"", "", "arn%3Aaws%2Fb", "arn%3Aaws%2Fb/"},
		{"", "", "main|s3%2Fb?", "main%7Cs3%2Fb%3F/"},
	} {
		m := newMock(t)
		m.addTable("/t", "s", "t")
		m.prefix, m.config["defaults"] = c.want, object{"prefix": c.byDefault, "clients": 4}
		if c.override != "" {
			m.config["overrides"] = object{"prefix": c.override}
		}
		m.wantPath(m.client(c.query, catalog.Secret{}), "s", "t", "/t")
	}
}

func TestTheServerChoosesTheSeparator(t *testing.T) {
	m := newMock(t)
	m.separator, m.config["overrides"] = ".", object{"namespace-separator": "%2E"}
	m.addTable("/t", "a", "b", "c", "t")
	c := m.anonymous()
	m.wantSchemas(c, "a", "a.b", "a.b.c")
	m.wantPath(c, "a.b.c", "t", "/t")
	m.wantCount("/namespaces/a%2Eb%2Ec/tables/t", 1)
	m.wantCount("%1F", 0)
}

func TestOnlyOfferedEndpointsAreCalled(t *testing.T) {
	m := newMock(t)
	m.addNamespace("s")["view"] = nil
	m.wantTables(m.anonymous(), "s")
	m.config["defaults"] = object{"view-endpoints-supported": true}
	m.wantTables(m.anonymous(), "s", "view")
	m.config["endpoints"] = []string{listNamespaces}
	m.wantTableError(m.anonymous(), "s", "t", fault.ErrUnsupported, loadTable)
}

func TestAnotherKindOfServerIsNoEmptyCatalog(t *testing.T) {
	for _, route := range []string{"/config", "/namespaces"} {
		for _, body := range []any{"<html>", nil, object{"status": "ok"}} {
			m := newMock(t)
			m.before = func(w http.ResponseWriter, r *http.Request) bool {
				return strings.HasSuffix(r.URL.Path, route) && answer(w, http.StatusOK, body)
			}
			_, err := m.anonymous().Schemas(t.Context())
			m.wantError(err, fault.ErrStorage, "not that of an Iceberg REST catalog")
		}
	}
}
