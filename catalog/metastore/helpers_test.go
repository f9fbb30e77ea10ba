package metastore

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/catalog/hivetable"
	"github.com/minisql/minisql/catalog/metastore/metastoretest"
)

// shortTimeout is for a call that is meant to run out of time.
const shortTimeout = 100 * time.Millisecond

func inEachVersion(t *testing.T, test func(*testing.T, metastoretest.Version)) {
	for _, version := range []metastoretest.Version{metastoretest.Hive21, metastoretest.Hive2, metastoretest.Hive3, metastoretest.Hive4} {
		t.Run(fmt.Sprint("Hive", version), func(t *testing.T) { test(t, version) })
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func clientOf(t *testing.T, url string) *client {
	t.Helper()
	c, err := newClient(url, catalog.Settings{Name: "lake"})
	must(t, err)
	t.Cleanup(c.Close)
	return c
}

// addUsers adds crm.users with some partition keys.
func addUsers(server *metastoretest.Server, keys ...string) *hivetable.Table {
	users := metastoretest.ORC("crm", "users", "/lake/users", []string{"id bigint"}, keys...)
	server.AddTable(users)
	return &users
}

func wantError(t *testing.T, err, kind error, words ...string) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Fatalf("got %v, want %v", err, kind)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q lacks %q", err, word)
		}
	}
}

type calls = map[string]int

func wantCalls(t *testing.T, server *metastoretest.Server, want calls) {
	t.Helper()
	if got := server.TakeCalls(); !maps.Equal(got, want) {
		t.Errorf("the calls were %v, want %v", got, want)
	}
}

// listSchemas makes the simplest call, to a server that has only the schema default.
func listSchemas(t *testing.T, c *client) error {
	t.Helper()
	schemas, err := c.Schemas(t.Context())
	if err == nil && fmt.Sprint(schemas) != "[default]" {
		t.Errorf("the schemas are %q", schemas)
	}
	return err
}
