package s3

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

// answerAll gives an answer that will do for any request.
func answerAll(w http.ResponseWriter, _ *http.Request) {
	_, _ = fmt.Fprint(w, "<ListBucketResult><Name>bucket</Name></ListBucketResult>")
}

// eachCall has one request of each kind. A write sends its path.
var eachCall = map[string]func(m *mock, path string) error{
	"list": func(m *mock, path string) error {
		_, err := m.List(m.ctx, strings.TrimSuffix(path, "/key"), storage.ListOptions{})
		return err
	},
	"stat": func(m *mock, path string) error {
		_, err := m.Stat(m.ctx, path)
		return err
	},
	"read": func(m *mock, path string) error {
		_, _, err := m.ReadFile(m.ctx, path)
		return err
	},
	"write":  func(m *mock, path string) error { return m.WriteFile(m.ctx, path, []byte(path)) },
	"remove": func(m *mock, path string) error { return m.Remove(m.ctx, path) },
}

func TestAcceptEncodingIsSentButNotSigned(t *testing.T) {
	m := newMock(t, func(w http.ResponseWriter, r *http.Request) {
		signature := r.Header.Get("Authorization")
		if r.Header.Get("Accept-Encoding") != "identity" || !strings.Contains(signature, "host;") || strings.Contains(signature, "accept-encoding") {
			t.Errorf("%s has %v", r.Method, r.Header)
		}
		refuse(500, "InternalError")(w, r) // so that a retry is seen too
	})
	t.Setenv("AWS_MAX_ATTEMPTS", "2")
	for _, call := range eachCall {
		wantError(t, call(m, testPath), fault.ErrStorage, "HTTP 500")
	}
}

func TestUnsignedRequests(t *testing.T) {
	m := newMock(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization")+r.Header.Get("X-Amz-Security-Token") != "" || !strings.HasPrefix(r.URL.Path, "/bucket") {
			refuse(403, "AccessDenied")(w, r)
		} else {
			answerAll(w, r)
		}
	})
	for _, keyID := range []string{"id", ""} {
		t.Setenv("AWS_ACCESS_KEY_ID", keyID)
		m.store = newStore(storage.Settings{Anonymous: true})
		for _, call := range eachCall {
			must(t, call(m, testPath))
			wantError(t, call(m, "s3://private/key"), fs.ErrPermission, "without credentials")
		}
	}
}

// inRegions serves each bucket only to requests that are signed for the region of the same name.
func inRegions(t *testing.T, status int, code string, alwaysNamed bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		region, key, _ := strings.Cut(r.URL.Path[1:], "/")
		body, _ := io.ReadAll(r.Body)
		if r.Method == http.MethodPut && string(body) != "s3:/"+r.URL.Path {
			t.Errorf("the body is %q", body)
		}
		if strings.Contains(r.Header.Get("Authorization"), "/"+region+"/s3/") {
			answerAll(w, r)
			return
		}
		if alwaysNamed || r.Method == http.MethodHead && key == "" {
			w.Header().Set("X-Amz-Bucket-Region", region)
		}
		w.WriteHeader(status)
		_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code)
	}
}

func TestEachBucketsRegionIsFoundOnce(t *testing.T) {
	for _, c := range []struct {
		status      int
		code        string
		alwaysNamed bool
		requests    int64
	}{
		{301, "PermanentRedirect", true, 2},
		{301, "PermanentRedirect", false, 3},
		{400, "AuthorizationHeaderMalformed", true, 2},
		{400, "IllegalLocationConstraintException", false, 3},
	} {
		for name, call := range eachCall {
			t.Run(fmt.Sprint(c, name), func(t *testing.T) {
				m := newMock(t, inRegions(t, c.status, c.code, c.alwaysNamed))
				for _, want := range []int64{c.requests, 1} {
					for _, region := range []string{"eu-west-1", "ap-south-1"} {
						must(t, call(m, "s3://"+region+"/key"))
						m.wantRequests(t, want)
					}
				}
			})
		}
	}
}

func TestNonsenseIsNoRegion(t *testing.T) {
	m := newMock(t, inRegions(t, 301, "PermanentRedirect", true))
	wantError(t, eachCall["read"](m, "s3://no.region/key"), fault.ErrStorage, `"no.region"`)
	m.wantRequests(t, 1)
}

func TestParallelRequestsOutlastAnOutage(t *testing.T) {
	m := newMock(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.Header.Get("Amz-Sdk-Request"), "attempt=4; max=6") {
			answerAll(w, r)
		} else {
			refuse(500, "InternalError")(w, r)
		}
	})
	t.Setenv("AWS_MAX_ATTEMPTS", "")
	const parallel = 4 * storage.RemoteParallelism
	var group errgroup.Group
	for range parallel {
		group.Go(func() error { return eachCall["read"](m, testPath) })
	}
	must(t, group.Wait())
	m.wantRequests(t, 4*parallel)
}

func TestSecondTimeoutIsTheLast(t *testing.T) {
	m := newMock(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	t.Setenv("AWS_MAX_ATTEMPTS", "")
	m.store = newStore(storage.Settings{Timeout: 30 * time.Millisecond})
	wantError(t, eachCall["list"](m, testPath), fault.ErrStorage, "does not answer", "--s3-timeout")
	m.wantRequests(t, 2)
}

func TestArchivedObject(t *testing.T) {
	err := eachCall["read"](newMock(t, refuse(403, "InvalidObjectState")), testPath)
	if wantError(t, err, fault.ErrStorage, testPath, "archived"); errors.Is(err, fs.ErrPermission) {
		t.Errorf("%v passes for a denial", err)
	}
}

func TestReadsFromAStoreThatRefusesIfMatch(t *testing.T) {
	var version atomic.Int64
	m := newMock(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("If-Match") != "" {
			refuse(412, "PreconditionFailed")(w, r)
			return
		}
		w.Header().Set("ETag", fmt.Sprintf(`"%d"`, version.Load()))
		_, _ = fmt.Fprint(w, "x")
	})
	read := func() error {
		file, err := m.Open(m.ctx, testPath, storage.Identity{Size: 1, ETag: "0"})
		must(t, err)
		return file.ReadAt(make([]byte, 1), 0)
	}
	for _, requests := range []int64{2, 1} {
		must(t, read())
		m.wantRequests(t, requests)
	}
	version.Add(1)
	wantError(t, read(), fault.ErrChanged)
}
