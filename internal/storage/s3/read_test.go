package s3

import (
	"bytes"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

const mib = 1 << 20

// openMock opens an object of random bytes, which the server gives only to a request with If-Match.
func openMock(t *testing.T, size int, tamper func(http.ResponseWriter, *http.Request)) (*mock, storage.File, []byte) {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	m := newMock(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("If-Match") != `"1"` {
			t.Errorf("If-Match is %q", r.Header.Get("If-Match"))
		}
		if w.Header().Set("ETag", `"1"`); tamper != nil {
			tamper(w, r)
		}
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
	})
	file, err := m.Open(m.ctx, testPath, storage.Identity{Size: int64(size), ETag: "1"})
	must(t, err)
	m.wantRequests(t, 0)
	return m, file, data
}

func TestPrefetchedRangesAreRequestedOnce(t *testing.T) {
	m, file, data := openMock(t, 4*mib, nil)
	ranges := []storage.Range{{Offset: 3 * mib, Length: 10}, {Offset: 0, Length: 100}}
	must(t, file.(storage.Prefetcher).Prefetch(ranges))
	for _, r := range ranges {
		got := make([]byte, r.Length)
		if err := file.ReadAt(got, r.Offset); err != nil || !bytes.Equal(got, data[r.Offset:r.End()]) {
			t.Errorf("wrong bytes at %v: %v", r, err)
		}
	}
	m.wantRequests(t, 2)
	if file.BytesRead() != 110 {
		t.Errorf("read %d bytes", file.BytesRead())
	}
}

func TestIgnoredHeadersAreNoticed(t *testing.T) {
	_, file, _ := openMock(t, mib, func(_ http.ResponseWriter, r *http.Request) { r.Header.Del("Range") })
	wantError(t, file.ReadAt(make([]byte, 1), 7), fault.ErrStorage, testPath, "range")
	_, file, _ = openMock(t, mib, func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("If-Match")
		w.Header().Set("ETag", `"2"`)
	})
	wantError(t, file.ReadAt(make([]byte, 1), 7), fault.ErrChanged, testPath)
}
