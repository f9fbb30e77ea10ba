package s3

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/stats"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/local"
	"github.com/minisql/minisql/internal/storage/storagetest"
)

const (
	testSecret = "very-secret"
	testPath   = "s3://bucket/key"
)

var must, wantError = storagetest.Must, storagetest.WantError

func init() {
	storage.Register(local.Driver)
	storage.Register(Driver)
}

func TestContract(t *testing.T) {
	endpoint := os.Getenv("MINISQL_TEST_S3")
	if endpoint == "" {
		t.Skip("needs a server: run it under scripts/with_s3")
	}
	t.Setenv("AWS_ENDPOINT_URL_S3", endpoint)
	storagetest.Run(t, Driver, func(*testing.T) string { return "s3://minisql/" + rand.Text() })
}

// mock is an S3 store whose endpoint is a handler on loopback.
type mock struct {
	*store
	ctx    context.Context
	server *httptest.Server
}

func newMock(t *testing.T, handler http.HandlerFunc) *mock {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	for name, value := range map[string]string{
		// With a host name, only the path style reaches the handler.
		"AWS_ENDPOINT_URL":  strings.Replace(server.URL, "127.0.0.1", "localhost", 1),
		"AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": testSecret, "AWS_SESSION_TOKEN": testSecret,
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_MAX_ATTEMPTS": "1",
	} {
		t.Setenv(name, value)
	}
	return &mock{newStore(storage.Settings{}), stats.With(t.Context(), new(stats.Counters)), server}
}

// wantRequests checks the number of requests since the last call.
func (m *mock) wantRequests(t *testing.T, want int64) {
	t.Helper()
	if got := stats.From(m.ctx).Requests.Swap(0); got != want {
		t.Errorf("made %d requests, want %d", got, want)
	}
}

// wantAllToFail checks that no call takes the trouble for a missing or changed file, or shows a secret.
func (m *mock) wantAllToFail(t *testing.T, kind error, words string) {
	t.Helper()
	_, listErr := m.List(m.ctx, testPath, storage.ListOptions{})
	_, _, readErr := m.ReadFile(m.ctx, testPath)
	file, rangeErr := m.Open(m.ctx, testPath, storage.Identity{Size: 1, ETag: "1"})
	if rangeErr == nil {
		rangeErr = file.ReadAt(make([]byte, 1), 0)
	}
	swapErr := m.Swap(m.ctx, testPath+"/registry", nil, "1")
	for _, err := range []error{listErr, readErr, rangeErr, swapErr, m.WriteFile(m.ctx, testPath, nil), m.Remove(m.ctx, testPath)} {
		wantError(t, err, fault.ErrStorage, testPath, words)
		if !errors.Is(err, kind) || errors.Is(err, fs.ErrNotExist) || strings.Contains(err.Error(), testSecret) {
			t.Errorf("misleading, or shows a secret: %v", err)
		}
	}
	if _, err := m.Stat(m.ctx, testPath); !errors.Is(err, kind) || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Stat: %v", err)
	}
}

func refuse(status int, code string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Amz-Bucket-Region", "eu-west-1")
		w.WriteHeader(status)
		_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%s</Message></Error>", code, r.Header.Get("X-Amz-Security-Token"))
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		status      int
		code, words string
		kind        error
	}{
		{404, "NoSuchBucket", "no such bucket", fault.ErrStorage},
		{403, "InvalidAccessKeyId", "credentials are wrong", fs.ErrPermission},
		{403, "SignatureDoesNotMatch", "credentials are wrong", fs.ErrPermission},
		{400, "ExpiredToken", "have expired", fault.ErrStorage},
		{403, "AccessDenied", "access is denied", fs.ErrPermission},
		{301, "PermanentRedirect", `region "eu-west-1"`, fault.ErrStorage},
		{503, "SlowDown", "SlowDown", fault.ErrStorage},
	} {
		t.Run(c.code, func(t *testing.T) { newMock(t, refuse(c.status, c.code)).wantAllToFail(t, c.kind, c.words) })
	}
}

func TestUnusableCredentials(t *testing.T) {
	for name, profile := range map[string]string{
		"none":       "",
		"token file": "role_arn = arn:aws:iam::1:role/r\nweb_identity_token_file = " + filepath.Join(t.TempDir(), "missing"),
		"process":    "credential_process = echo " + testSecret,
	} {
		t.Run(name, func(t *testing.T) {
			m, config := newMock(t, refuse(500, "Unexpected")), filepath.Join(t.TempDir(), "config")
			must(t, os.WriteFile(config, []byte("[default]\n"+profile+"\n"), 0o666))
			t.Setenv("AWS_CONFIG_FILE", config)
			t.Setenv("AWS_ACCESS_KEY_ID", "")
			m.wantAllToFail(t, fault.ErrStorage, "no usable AWS credentials")
			m.wantRequests(t, 0)
		})
	}
}

func TestLocalPathsReadNoAWSSettings(t *testing.T) {
	m, mux := newMock(t, refuse(500, "Unexpected")), storage.New(storage.Settings{})
	t.Setenv("AWS_PROFILE", "missing")
	_, err := mux.List(m.ctx, t.TempDir(), storage.ListOptions{})
	must(t, err)
	m.wantAllToFail(t, fault.ErrStorage, "cannot load the AWS settings")
}

func TestDeadEndpoint(t *testing.T) {
	m := newMock(t, nil)
	m.server.Close()
	m.wantAllToFail(t, fault.ErrStorage, "cannot reach the object store")
}

func TestSilentEndpoint(t *testing.T) {
	m := newMock(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // until then, the server does not notice the client leaving
		if r.Header.Get("Range") != "" {   // falls silent within the body
			w.Header().Set("Content-Length", "1")
			w.(http.Flusher).Flush()
		}
		<-r.Context().Done()
	})
	m.store = newStore(storage.Settings{Timeout: 30 * time.Millisecond})
	m.wantAllToFail(t, fault.ErrStorage, "does not answer")
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	m := newMock(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	_, _, err := m.ReadFile(ctx, testPath)
	wantError(t, err, context.Canceled)
}

func TestBrokenDownloadIsRetriedAndCounted(t *testing.T) {
	var attempts atomic.Int64
	m := newMock(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", "11")
		_, _ = fmt.Fprint(w, r.URL.Path[:min(11, 6*attempts.Add(1))])
	})
	t.Setenv("AWS_MAX_ATTEMPTS", "2")
	if data, _, err := m.ReadFile(m.ctx, testPath); err != nil || string(data) != "/bucket/key" {
		t.Errorf("read %q, %v", data, err)
	}
	m.wantRequests(t, 2)
}
