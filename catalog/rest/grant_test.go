package rest

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

func keyNamed(id string) object { return object{s3KeyID: id, "s3.secret-access-key": "secret"} }

func (m *mock) grant() storage.Grant {
	ref, err := m.anonymous().Table(m.Context(), "s", "t")
	if err != nil {
		m.Fatal(err)
	}
	return ref.Registered.Grant
}

func (m *mock) wantKey(g storage.Grant, path string, rejected *storage.Access, want string) *storage.Access {
	m.Helper()
	access, err := g.Access(m.Context(), path, rejected)
	if err != nil || access.Properties[s3KeyID] != want {
		m.Fatalf("%s: got %v and %v, want the key %s", path, access, err, want)
	}
	return access
}

func TestTheLongestPrefixWins(t *testing.T) {
	m := newMock(t)
	m.config["defaults"] = object{"client.region": "north", "s3.endpoint": "old"}
	loaded := m.addTable("s3://b/t", "s", "t")
	loaded["config"] = object{s3KeyID: "config", "s3.session-token": "of config", "s3.endpoint": "new"}
	loaded["storage-credentials"] = []object{
		{"prefix": "s3://b/", "config": keyNamed("bucket")},
		{"prefix": "s3a://b/t/data/", "config": keyNamed("data")},
		{"prefix": "s3://b/t", "config": keyNamed("table")},
	}
	g := m.grant()
	for path, want := range map[string]string{"s3://b/t/data/f": "data", "s3://b/t/data2": "table", "s3://b/f": "bucket", "s3://b2/f": "config"} {
		p := m.wantKey(g, path, nil, want).Properties
		if p["client.region"] != "north" || p["s3.endpoint"] != "new" || (p["s3.session-token"] != "") != (want == "config") {
			t.Errorf("%s has %v", path, p)
		}
	}
}

func TestAGrantIsRenewedWhenItIsDueOrRejected(t *testing.T) {
	m := newMock(t)
	loaded := m.addTable("s3://b/t", "s", "t")
	m.before = func(http.ResponseWriter, *http.Request) bool {
		loaded["config"] = object{s3KeyID: fmt.Sprint(m.count("/tables/t")), s3Expiry: fmt.Sprint(time.Now().Add(time.Hour).UnixMilli())}
		return false
	}
	g := m.grant()
	first := m.wantKey(g, "s3://b/t/f", nil, "1")
	m.wantKey(g, "s3://b/t/f", first, "2")
	m.wantKey(g, "s3://b/t/f", first, "2")
	current := g.(*grant).accesses.current
	if left := time.Until(current.renewAt).Round(5 * time.Minute); left != 55*time.Minute {
		t.Errorf("the renewal is due in %s", left)
	}
	current.renewAt = time.Now().Add(-time.Second)
	m.wantKey(g, "s3://b/t/f", nil, "3")
}

func TestAGrantIsNotRenewedFromAnotherTable(t *testing.T) {
	m := newMock(t)
	m.addTable("s3://b/t", "s", "t")["config"] = keyNamed("first")
	g := m.grant()
	first := m.wantKey(g, "s3://b/t/f", nil, "first")
	m.addTable("s3://b/other", "s", "t")["config"] = keyNamed("other")
	for range 2 {
		_, err := g.Access(t.Context(), "s3://b/t/f", first)
		m.wantError(err, fault.ErrChanged, "dropped or renamed")
		delete(m.namespaces["s"], "t")
	}
}

func TestAHandedOutSecretIsInNoError(t *testing.T) {
	m := newMock(t)
	m.addTable("s3://b/t", "s", "t")["storage-credentials"] = []object{{"prefix": "s3", "config": keyNamed("first")}}
	g := m.grant()
	m.before = func(w http.ResponseWriter, _ *http.Request) bool {
		return refuse(w, http.StatusInternalServerError, "", "secret")
	}
	_, err := g.Access(t.Context(), "s3://b/t/f", m.wantKey(g, "s3://b/t/f", nil, "first"))
	if err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v", err)
	}
}

func TestATableIsLoadedThoughTheServerHasNothingToHandOut(t *testing.T) {
	m := newMock(t)
	m.addTable("s3://b/t", "s", "t")["config"] = object{"s3.remote-signing-enabled": "false", "s3.endpoint": "http://store"}
	m.before = func(w http.ResponseWriter, r *http.Request) bool {
		return r.Header.Get("X-Iceberg-Access-Delegation") != "" && refuse(w, http.StatusBadRequest, "IllegalArgumentException", "")
	}
	if g := m.grant(); g != nil {
		t.Errorf("got %v", g)
	}
}
