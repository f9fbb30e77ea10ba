package s3

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

// memoryBucket serves whole objects, and honours conditions on PUT as S3 does.
type memoryBucket struct {
	mutex   sync.Mutex
	objects map[string][]byte
}

func (b *memoryBucket) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	data, exists := b.objects[r.URL.Path]
	etag := fmt.Sprintf("%x", sha256.Sum256(data))
	match := strings.Trim(r.Header.Get("If-Match"), `"`)
	switch {
	case r.Method == http.MethodDelete:
		delete(b.objects, r.URL.Path)
	case !exists && (r.Method == http.MethodGet || match != ""):
		refuse(404, "NoSuchKey")(w, r)
	case r.Method == http.MethodGet:
		w.Header().Set("ETag", `"`+etag+`"`)
		_, _ = w.Write(data)
	case exists && r.Header.Get("If-None-Match") == "*", match != "" && match != etag:
		refuse(412, "PreconditionFailed")(w, r)
	default:
		b.objects[r.URL.Path], _ = io.ReadAll(r.Body)
	}
}

// quirk stands before a sound store, and may change a request or answer it.
type quirk func(w http.ResponseWriter, r *http.Request, sound http.Handler)

func newQuirkyMock(t *testing.T, q quirk) (*mock, *memoryBucket) {
	sound := &memoryBucket{objects: map[string][]byte{}}
	m := newMock(t, func(w http.ResponseWriter, r *http.Request) { q(w, r, sound) })
	t.Setenv("AWS_MAX_ATTEMPTS", "2")
	return m, sound
}

func (b *memoryBucket) wantObjects(t *testing.T, want int) {
	t.Helper()
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if len(b.objects) != want {
		t.Errorf("the bucket holds %q, want %d objects", b.objects, want)
	}
}

func ignoring(header string) quirk {
	return func(w http.ResponseWriter, r *http.Request, sound http.Handler) {
		r.Header.Del(header)
		sound.ServeHTTP(w, r)
	}
}

// refusing answers each request that has a header whose value starts as given.
func refusing(header, start string, status int, code string) quirk {
	return func(w http.ResponseWriter, r *http.Request, sound http.Handler) {
		if value := r.Header.Get(header); value != "" && strings.HasPrefix(value, start) {
			refuse(status, code)(w, r)
		} else {
			sound.ServeHTTP(w, r)
		}
	}
}

// once has a quirk only for the first request with the given header.
func once(header string, q quirk) quirk {
	var first sync.Once
	return func(w http.ResponseWriter, r *http.Request, sound http.Handler) {
		isFirst := false
		if r.Header.Get(header) != "" {
			first.Do(func() { isFirst = true })
		}
		if isFirst {
			q(w, r, sound)
		} else {
			sound.ServeHTTP(w, r)
		}
	}
}

func losingTheAnswer(w http.ResponseWriter, r *http.Request, sound http.Handler) {
	sound.ServeHTTP(w, r)
	refuse(500, "InternalError")(w, r)
}

func TestStoresWithoutConditionalWritesAreRefused(t *testing.T) {
	for words, q := range map[string]quirk{
		"ignores If-None-Match":        ignoring("If-None-Match"),
		"ignores If-Match":             ignoring("If-Match"),
		"whose If-None-Match is true":  refusing("If-None-Match", "", 412, "PreconditionFailed"),
		"whose If-Match is true":       refusing("If-Match", "", 412, "PreconditionFailed"),
		"keeps answering HTTP 409":     refusing("If-Match", "", 409, "ConditionalRequestConflict"),
		"not implement conditional wr": refusing("If-None-Match", "", 501, "NotImplemented"),
	} {
		t.Run(words, func(t *testing.T) {
			m, bucket := newQuirkyMock(t, q)
			_, err := m.Lock(m.ctx, "s3://bucket/indexes")
			wantError(t, err, fault.ErrUnsupported, "s3://bucket/indexes: ", words, "--index-dir")
			wantError(t, m.Swap(m.ctx, testPath, nil, ""), fault.ErrUnsupported, words)
			bucket.wantObjects(t, 0)
		})
	}
}

func TestConditionalWritesAreCheckedOnce(t *testing.T) {
	for name, c := range map[string]struct {
		quirk
		requests int64
	}{
		"sound":            {ignoring("Nothing"), 7},
		"only bare ETags":  {refusing("If-Match", `"`, 412, "PreconditionFailed"), 9},
		"one 409":          {once("If-Match", refusing("If-Match", "", 409, "ConditionalRequestConflict")), 8},
		"creation is lost": {once("If-None-Match", losingTheAnswer), 8},
		"change is lost":   {once("If-Match", losingTheAnswer), 8},
	} {
		t.Run(name, func(t *testing.T) {
			m, bucket := newQuirkyMock(t, c.quirk)
			_, err := m.Lock(m.ctx, "s3://bucket")
			must(t, err)
			m.wantRequests(t, c.requests)

			must(t, m.Swap(m.ctx, testPath, []byte("1"), ""))
			_, version, err := m.ReadFile(m.ctx, testPath)
			must(t, err)
			must(t, m.Swap(m.ctx, testPath, []byte("2"), version))
			wantError(t, m.Swap(m.ctx, testPath, []byte("3"), version), storage.ErrConflict)
			m.wantRequests(t, 4)
			bucket.wantObjects(t, 1)
		})
	}
}

func TestSwapConflicts(t *testing.T) {
	for status, code := range map[int]string{409: "ConditionalRequestConflict", 412: "PreconditionFailed", 404: "NoSuchKey"} {
		m, _ := newQuirkyMock(t, refusing("If-Match", `"stale"`, status, code))
		wantError(t, m.Swap(m.ctx, testPath, nil, "stale"), storage.ErrConflict, testPath)
	}
}

func TestLockNeedsNoRightToWrite(t *testing.T) {
	m := newMock(t, refuse(403, "AccessDenied"))
	_, err := m.Lock(m.ctx, "s3://bucket")
	must(t, err)
	wantError(t, m.Swap(m.ctx, testPath, nil, ""), fs.ErrPermission)
}
