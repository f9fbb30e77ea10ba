package gcs

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/stats"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/objects"
	"github.com/minisql/minisql/internal/storage/storagetest"
)

var must, wantError = storagetest.Must, storagetest.WantError

func TestContract(t *testing.T) { storagetest.Run(t, Driver, storagetest.OnServer(t, Driver)) }

func newMock(t *testing.T, settings storage.Settings, handler http.HandlerFunc) storage.Store {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	t.Setenv("STORAGE_EMULATOR_HOST", strings.TrimPrefix(server.URL, "http://"))
	return Driver.New(settings)
}

// A range of a long listing starts at its startOffset, which belongs to the range before it.
func TestALongListingHasEachKeyOnce(t *testing.T) {
	keys := []string{"t/"} // as the console marks a folder
	for i := range 900 {
		keys = append(keys, fmt.Sprintf("t/part-%05d", i))
	}
	var ranges atomic.Int64
	s := newMock(t, storage.Settings{}, func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		if query.Has("startOffset") {
			ranges.Add(1)
		}
		first, _ := slices.BinarySearch(keys, max(query.Get("startOffset"), query.Get("pageToken"), query.Get("prefix")))
		var items []object
		next := ""
		for _, key := range keys[first:] {
			if !strings.HasPrefix(key, query.Get("prefix")) {
				break
			}
			if len(items) == 50 {
				next = key
				break
			}
			items = append(items, object{Name: key, Generation: "1"})
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"items": items, "nextPageToken": next})
	})
	options := storage.ListOptions{Paging: new(storage.Paging)}
	for range 2 {
		counters := new(stats.Counters)
		entries, err := s.List(stats.With(t.Context(), counters), "gs://b/t", options)
		must(t, err)
		if len(entries) != 900 || ranges.Swap(0) == 0 || counters.Requests.Load() > 45 {
			t.Errorf("%d entries in %d requests", len(entries), counters.Requests.Load())
		}
	}
}

func TestReadsSurviveBreaksButNotAnotherGeneration(t *testing.T) {
	var attempts atomic.Int64
	s := newMock(t, storage.Settings{}, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Accept-Encoding") != "gzip" || !r.URL.Query().Has("ifGenerationMatch") {
			t.Errorf("got %s with %v", r.URL, r.Header)
		}
		w.Header().Set("X-Goog-Generation", "7")
		w.Header().Set("Content-Length", "3")
		switch attempts.Add(1) {
		case 1:
			w.WriteHeader(http.StatusTooManyRequests)
		case 2:
			_, _ = w.Write([]byte("a"))
		default:
			_, _ = w.Write([]byte("abc"))
		}
	})
	read := func(generation string) (string, error) {
		file, err := s.Open(t.Context(), "gs://b/x", storage.Identity{Size: 3, ETag: generation})
		must(t, err)
		data := make([]byte, 3)
		err = file.ReadAt(data, 0)
		return string(data), err
	}
	if data, err := read("7"); data != "abc" || err != nil {
		t.Errorf("read %q, %v", data, err)
	}
	_, err := read("6")
	wantError(t, err, fault.ErrChanged)
}

func TestErrorsNameTheirCause(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, says string
		kind       error
	}{
		{404, "No such object: b/x", "no such object", fs.ErrNotExist},
		{404, "The specified bucket does not exist.", "no such bucket", fault.ErrStorage},
		{401, `{"error": {"errors": [{"reason": "required"}]}}`, "--no-sign-request (HTTP 401, required)", fs.ErrPermission},
		{400, "Bucket is a requester pays bucket but no user project provided.", "bills those who read it", fault.ErrStorage},
		{307, "", "refused the request (HTTP 307", fault.ErrStorage},
	} {
		s := newMock(t, storage.Settings{}, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			http.Error(w, c.body, c.status)
		})
		_, _, err := s.ReadFile(t.Context(), "gs://b/x")
		wantError(t, err, c.kind, c.says, "gs://b/x")
	}
}

func TestASilentServerIsGivenUp(t *testing.T) {
	var attempts atomic.Int64
	s := newMock(t, storage.Settings{Timeout: 50 * time.Millisecond}, func(_ http.ResponseWriter, r *http.Request) {
		attempts.Add(1)
		<-r.Context().Done()
	})
	_, err := s.List(t.Context(), "gs://b/t", storage.ListOptions{})
	wantError(t, err, fault.ErrStorage, "does not answer in time")
	if attempts.Load() > 2 {
		t.Errorf("%d attempts", attempts.Load())
	}
}

func TestDefaultCredentialsSignEachRequest(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case r.URL.Path != "/token":
			_, _ = fmt.Fprint(w, r.Header.Get("Authorization"))
		case r.FormValue("refresh_token") == "good":
			_, _ = fmt.Fprint(w, `{"access_token": "granted", "expires_in": 3600}`)
		default:
			w.WriteHeader(http.StatusBadRequest)
			_, _ = fmt.Fprint(w, `{"error": "invalid_grant"}`)
		}
	}))
	defer server.Close()
	t.Setenv("STORAGE_EMULATOR_HOST", "")
	read := func(refreshToken string) (string, error) {
		path := filepath.Join(t.TempDir(), "credentials.json")
		text := fmt.Sprintf(`{"type": "authorized_user", "refresh_token": %q, "token_uri": "%s/token"}`, refreshToken, server.URL)
		must(t, os.WriteFile(path, []byte(text), 0o600))
		t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", path)
		opened, err := (&service{client: server.Client()}).open("b")
		must(t, err)
		opened.(*bucket).endpoint = server.URL
		data, _, err := objects.NewStore(func(string) (objects.Bucket, error) { return opened, nil }).ReadFile(t.Context(), "gs://b/x")
		return string(data), err
	}
	if header, err := read("good"); header != "Bearer granted" {
		t.Errorf("sent %q, %v", header, err)
	}
	_, err := read("revoked")
	wantError(t, err, fault.ErrStorage, "log in again", "invalid_grant")
}
