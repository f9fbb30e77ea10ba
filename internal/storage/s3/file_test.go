package s3

import (
	"bytes"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

const mib = 1 << 20

func part(offset, length int64) storage.Range { return storage.Range{Offset: offset, Length: length} }

// openMock opens an object of random bytes, which the server gives only to a request with If-Match.
func openMock(t *testing.T, size int, tamper func(http.ResponseWriter, *http.Request)) (*mock, *rangedFile, []byte) {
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
	return m, file.(*rangedFile), data
}

func wantBytes(t *testing.T, file storage.File, data []byte, r storage.Range) {
	t.Helper()
	got := make([]byte, r.Length)
	if err := file.ReadAt(got, r.Offset); err != nil || !bytes.Equal(got, data[r.Offset:r.End()]) {
		t.Errorf("wrong bytes at %v: %v", r, err)
	}
}

func TestPrefetchSavesRequests(t *testing.T) {
	m, file, data := openMock(t, 4*mib, nil)
	ranges := []storage.Range{part(3*mib, 10), part(5000, 100), part(0, 100), part(50, 100), part(2*mib, 0)}
	must(t, file.Prefetch(ranges))
	m.wantRequests(t, 2)
	must(t, file.Prefetch(ranges))
	for _, r := range ranges {
		wantBytes(t, file, data, r)
	}
	if m.wantRequests(t, 0); file.BytesRead() != 5110 {
		t.Errorf("read %d bytes", file.BytesRead())
	}
	wantBytes(t, file, data, part(4*mib-100, 100))
	file.Release()
	wantBytes(t, file, data, part(4*mib-50, 10))
	m.wantRequests(t, 1)
	for offset := int64(0); offset < 15*leastReadAhead; offset += 4096 {
		wantBytes(t, file, data, part(offset, 4096))
	}
	m.wantRequests(t, 4)
}

func TestSmallObjectIsFetchedOnce(t *testing.T) {
	m, file, data := openMock(t, smallObject, nil)
	wantBytes(t, file, data, part(smallObject-10, 10))
	file.Release()
	must(t, file.Prefetch([]storage.Range{part(100, 10)}))
	wantBytes(t, file, data, part(0, smallObject))
	m.wantRequests(t, 1)
}

func TestRandomReadsFromSeveralGoroutines(t *testing.T) {
	_, file, data := openMock(t, 6*mib, nil)
	var group errgroup.Group
	for seed := range uint64(3) {
		group.Go(func() error {
			random := rand.New(rand.NewPCG(seed, 0))
			some := func() storage.Range {
				return part(random.Int64N(5*mib), random.Int64N(1<<random.IntN(20)))
			}
			for range 40 {
				if random.IntN(8) == 0 {
					file.Release()
				}
				if err := file.Prefetch([]storage.Range{some(), some(), some()}); err != nil {
					return err
				}
				wantBytes(t, file, data, some())
			}
			return nil
		})
	}
	must(t, group.Wait())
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

func TestRequestsForRanges(t *testing.T) {
	var held extents
	held.add([]extent{{offset: 100, data: make([]byte, 100)}})
	for _, c := range []struct{ ranges, want []storage.Range }{
		{[]storage.Range{part(0, 300)}, []storage.Range{part(0, 100), part(200, 100)}},
		{[]storage.Range{part(0, 10), part(90, 10), part(210, 10)}, []storage.Range{part(0, 100), part(210, 10)}},
		{[]storage.Range{part(99*mib, 9*mib)}, []storage.Range{part(99*mib, mib)}},
		{[]storage.Range{part(mib, maxRequest+1)}, []storage.Range{part(mib, maxRequest), part(mib+maxRequest, 1)}},
		{[]storage.Range{part(mib, 1), part(2*mib, 1), part(3*mib, 1), part(4*mib, 1), part(5*mib, 1), part(6*mib, 1)}, []storage.Range{part(mib, 4*mib+1), part(6*mib, 1)}},
	} {
		if got := held.requestsFor(c.ranges, 100*mib); !slices.Equal(got, c.want) {
			t.Errorf("for %v: got %v, want %v", c.ranges, got, c.want)
		}
	}
}

func TestHeldMemoryIsBounded(t *testing.T) {
	var held extents
	var fetched []extent
	block := make([]byte, maxRequest)
	for _, r := range held.requestsFor([]storage.Range{part(0, 10*maxHeld)}, 10*maxHeld) {
		fetched = append(fetched, extent{offset: r.Offset, data: block[:r.Length]})
	}
	if len(fetched) != maxHeld/maxRequest {
		t.Fatalf("%d requests", len(fetched))
	}
	held.add(fetched)
	held.from(0)
	held.add([]extent{{offset: maxHeld, data: block}})
	if held.size != maxHeld || held.from(0) == nil || held.from(maxHeld) == nil {
		t.Errorf("holds %d bytes, or has dropped what is in use", held.size)
	}
}
