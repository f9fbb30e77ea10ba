package s3

import (
	"context"
	"encoding/hex"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

// fixedGrant counts its renewals, which change nothing.
type fixedGrant struct {
	access   storage.Access
	renewals int
}

func (g *fixedGrant) Access(_ context.Context, _ string, rejected *storage.Access) (*storage.Access, error) {
	if rejected != nil {
		g.renewals++
	}
	return &g.access, nil
}

const grantedSession = "granted-session"

func newKeyGrant() *fixedGrant {
	return &fixedGrant{access: storage.Access{Properties: map[string]string{keyIDProperty: "granted", secretProperty: "s", sessionProperty: grantedSession}}}
}

func TestAGrantServesOnlyReadsOfFiles(t *testing.T) {
	var signature string
	m := newMock(t, func(w http.ResponseWriter, r *http.Request) {
		signature = r.Header.Get("Authorization")
		answerAll(w, r)
	})
	for _, isAnonymous := range []bool{false, true} {
		store := storage.WithGrant(newStore(storage.Settings{Anonymous: isAnonymous}), newKeyGrant())
		wantGranted := func(call string, want bool) {
			if strings.Contains(signature, "Credential=granted/") != want {
				t.Errorf("%s is signed with %q", call, signature)
			}
		}
		_, _ = store.Stat(m.ctx, testPath)
		wantGranted("Stat", true)
		_, _ = store.List(m.ctx, testPath, storage.ListOptions{})
		wantGranted("List", false)
		_, _, _ = store.ReadFile(m.ctx, testPath)
		wantGranted("ReadFile", true)
		_ = store.WriteFile(m.ctx, testPath, nil)
		wantGranted("WriteFile", false)
		_ = store.Remove(m.ctx, testPath)
		wantGranted("Remove", false)
	}
}

func TestAMissingFileOfAGrantTakesNoListing(t *testing.T) {
	m := newMock(t, refuse(404, "NoSuchKey"))
	_, err := storage.WithGrant(m.store, newKeyGrant()).Stat(m.ctx, testPath)
	wantError(t, err, fs.ErrNotExist, testPath)
	m.wantRequests(t, 1)
}

func TestARejectedGrantIsRenewedOnce(t *testing.T) {
	m := newMock(t, refuse(403, "AccessDenied"))
	grant := newKeyGrant()
	_, _, err := storage.WithGrant(m.store, grant).ReadFile(m.ctx, testPath)
	wantError(t, err, fs.ErrPermission, "the credentials that the catalog hands out")
	if grant.renewals != 1 {
		t.Errorf("%d renewals", grant.renewals)
	}
}

func TestAGrantIsNeitherQuotedNorRedirected(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	echo := hex.EncodeToString([]byte(grantedSession))
	for name, handler := range map[string]http.HandlerFunc{
		"code": refuse(409, echo),
		"redirect": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere.URL+"/"+echo, http.StatusTemporaryRedirect)
		},
		"not HTTP": func(w http.ResponseWriter, _ *http.Request) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			_, _ = fmt.Fprint(conn, echo, "\r\n\r\n")
			_ = conn.Close()
		},
		"header": func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Last-Modified", echo) },
	} {
		m := newMock(t, handler)
		_, _, err := storage.WithGrant(m.store, newKeyGrant()).ReadFile(m.ctx, testPath)
		wantError(t, err, fault.ErrStorage, testPath)
		if strings.Contains(fmt.Sprint(err), echo) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestRemoteSigningIsBlamedOnlyIfOwnCredentialsFail(t *testing.T) {
	m := newMock(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/private") {
			refuse(403, "AccessDenied")(w, r)
		}
	})
	store := storage.WithGrant(m.store, &fixedGrant{access: storage.Access{Properties: map[string]string{remoteSigningProperty: "true"}}})
	_, _, err := store.ReadFile(m.ctx, testPath)
	must(t, err)
	_, _, err = store.ReadFile(m.ctx, "s3://private/key")
	wantError(t, err, fault.ErrUnsupported, "remote signing")
}
