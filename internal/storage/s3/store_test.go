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
			t.Errorf("misleading or indiscreet: %v", err)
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

// describe writes folders with their Children in brackets, or with a slash if those are not known.
func describe(entries []storage.Entry) string {
	var words []string
	for _, e := range entries {
		switch {
		case e.Children != nil:
			e.Name += "[" + describe(e.Children) + "]"
		case e.Dir:
			e.Name += "/"
		}
		words = append(words, e.Name)
	}
	return strings.Join(words, " ")
}

func TestListingPages(t *testing.T) {
	keys := func(keys ...string) string {
		return "<Contents><Key>key/" + strings.Join(keys, "</Key></Contents><Contents><Key>key/") + "</Key></Contents>"
	}
	const more = "<IsTruncated>true</IsTruncated><NextContinuationToken>2</NextContinuationToken>"
	const folders = "<CommonPrefixes><Prefix>key/b/</Prefix></CommonPrefixes><CommonPrefixes><Prefix>key/a/</Prefix></CommonPrefixes>"
	nested := map[string]string{"": keys("b/2", "a/1") + more, "2": keys("b/1"), "/": folders}
	iceberg := map[string]string{
		"": keys("data/1") + more, "2": keys("data/2") + strings.Replace(more, "2", "3", 1), "3": keys("metadata/1"),
		"/": "<CommonPrefixes><Prefix>key/data/</Prefix></CommonPrefixes><CommonPrefixes><Prefix>key/metadata/</Prefix></CommonPrefixes>",
	}
	for name, c := range map[string]struct {
		pages    map[string]string // by delimiter and continuation token
		options  storage.ListOptions
		want     string
		requests int64
	}{
		"one page":      {map[string]string{"": keys("b/2", "a/c/1", "a")}, storage.ListOptions{}, "a a[c[1]] b[2]", 1},
		"markers":       {map[string]string{"": keys("", "a/", "a_$folder$", "b/", "b/1", "/x")}, storage.ListOptions{}, "a[] b[1]", 1},
		"encoded":       {map[string]string{"": keys("a+b%2B%01") + "<EncodingType>url</EncodingType>"}, storage.ListOptions{}, "a b+\x01", 1},
		"not encoded":   {map[string]string{"": keys("a+b%2B")}, storage.ListOptions{}, "a+b%2B", 1},
		"only files":    {map[string]string{"": keys("2") + more, "2": keys("1")}, storage.ListOptions{}, "1 2", 2},
		"deep":          {nested, storage.ListOptions{Deep: true}, "a[1] b[1 2]", 2},
		"long data/":    {iceberg, storage.ListOptions{Deep: true}, "data/ metadata/", 2},
		"short data/":   {map[string]string{"": keys("data/1", "metadata/1")}, storage.ListOptions{Deep: true}, "data[1] metadata[1]", 1},
		"not data/":     {map[string]string{"": keys("a/data/1", "data", "database/1") + more, "2": keys("e/1")}, storage.ListOptions{Deep: true}, "a[data[1]] data database[1] e[1]", 2},
		"to be pruned":  {nested, storage.ListOptions{}, "a/ b/", 2},
		"folders only":  {nested, storage.ListOptions{FoldersOnly: true}, "a/ b/", 1},
		"endless pages": {map[string]string{"": more, "2": more}, storage.ListOptions{}, testPath + ": the object store's listing does not lead on to its next page", 2},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMock(t, func(w http.ResponseWriter, r *http.Request) {
				page := c.pages[r.FormValue("delimiter")+r.FormValue("continuation-token")]
				_, _ = fmt.Fprint(w, "<ListBucketResult><Name>bucket</Name>", page, "</ListBucketResult>")
			})
			entries, err := m.List(m.ctx, testPath, c.options)
			got := describe(entries)
			if err != nil {
				got = err.Error()
			}
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			m.wantRequests(t, c.requests)
		})
	}
}

func TestKeysWithTwoSlashes(t *testing.T) {
	sizes := map[string]int{"t/p=1/a": 1, "t/p=2//b": 1, "t/p=3///c/d": 1, "t/p=4//": 0, "t/p=4//_temporary/e": 1, "t/p=4/f": 1}
	for _, pagesAreShort := range []bool{false, true} {
		m := newMock(t, func(w http.ResponseWriter, r *http.Request) {
			prefix, page := r.FormValue("prefix"), ""
			for key, size := range sizes {
				rest, inside := strings.CutPrefix(key, prefix)
				folder, _, isBelow := strings.Cut(rest, "/")
				if inside && isBelow && r.FormValue("delimiter") != "" {
					page += "<CommonPrefixes><Prefix>" + prefix + folder + "/</Prefix></CommonPrefixes>"
				} else if inside {
					page += fmt.Sprintf("<Contents><Key>%s</Key><Size>%d</Size></Contents>", key, size)
				}
			}
			if pagesAreShort && r.FormValue("delimiter")+r.FormValue("continuation-token") == "" {
				page += "<IsTruncated>true</IsTruncated><NextContinuationToken>2</NextContinuationToken>"
			}
			_, _ = fmt.Fprint(w, "<ListBucketResult><Name>bucket</Name>", page, "</ListBucketResult>")
		})
		options := storage.ListOptions{Skip: func(name string) bool { return name[0] == '_' }}
		for dir, key := range map[string]string{"t/p=2": "t/p=2//b", "t/p=3": "t/p=3///c/d"} {
			_, err := m.List(m.ctx, "s3://bucket/"+dir, options)
			wantError(t, err, fault.ErrUnsupported, "s3://bucket/"+key+": ", `"//"`)
		}
		if entries, err := m.List(m.ctx, "s3://bucket/t/p=4", options); err != nil || describe(entries) != "f" {
			t.Errorf("got %q, %v", describe(entries), err)
		}
		options.Deep = true
		if entries, err := m.List(m.ctx, "s3://bucket/t", options); err != nil || describe(entries) != "p=1[a] p=2/ p=3/ p=4/" {
			t.Errorf("got %q, %v", describe(entries), err)
		}
	}
}

func TestWebPageIsNoListing(t *testing.T) {
	m := newMock(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "<html>Welcome</html>") })
	_, err := m.List(m.ctx, testPath, storage.ListOptions{})
	wantError(t, err, fault.ErrStorage, "not an S3 listing")
}
