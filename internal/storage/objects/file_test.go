package objects

import (
	"bytes"
	"context"
	"math/rand/v2"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/minisql/minisql/internal/storage"
)

const mib = 1 << 20

func part(offset, length int64) storage.Range { return storage.Range{Offset: offset, Length: length} }

// randomObject is an open object of random bytes, which counts its requests.
type randomObject struct {
	*rangedFile
	data     []byte
	requests counter
}

func openRandom(t *testing.T, size int64) *randomObject {
	f := &randomObject{data: make([]byte, size)}
	_, _ = rand.NewChaCha8([32]byte{}).Read(f.data)
	f.rangedFile = Open(t.Context(), listedPath, storage.Identity{Size: size}, func(_ context.Context, r storage.Range) ([]byte, error) {
		f.requests.Add(1)
		return f.data[r.Offset:r.End()], nil
	}).(*rangedFile)
	return f
}

func wantBytes(t *testing.T, file *randomObject, r storage.Range) {
	t.Helper()
	got := make([]byte, r.Length)
	if err := file.ReadAt(got, r.Offset); err != nil || !bytes.Equal(got, file.data[r.Offset:r.End()]) {
		t.Errorf("wrong bytes at %v: %v", r, err)
	}
}

func TestPrefetchSavesRequests(t *testing.T) {
	file := openRandom(t, 4*mib)
	ranges := []storage.Range{part(3*mib, 10), part(5000, 100), part(0, 100), part(50, 100), part(2*mib, 0)}
	must(t, file.Prefetch(ranges))
	file.requests.want(t, 2)
	must(t, file.Prefetch(ranges))
	for _, r := range ranges {
		wantBytes(t, file, r)
	}
	if file.requests.want(t, 0); file.BytesRead() != 5110 {
		t.Errorf("read %d bytes", file.BytesRead())
	}
	wantBytes(t, file, part(4*mib-100, 100))
	file.Release()
	wantBytes(t, file, part(4*mib-50, 10))
	file.requests.want(t, 1)
	for offset := int64(0); offset < 15*minReadAhead; offset += 4096 {
		wantBytes(t, file, part(offset, 4096))
	}
	file.requests.want(t, 4)
}

func TestSmallObjectIsFetchedOnce(t *testing.T) {
	file := openRandom(t, smallObject)
	wantBytes(t, file, part(smallObject-10, 10))
	file.Release()
	must(t, file.Prefetch([]storage.Range{part(100, 10)}))
	wantBytes(t, file, part(0, smallObject))
	file.requests.want(t, 1)
}

func TestRandomReadsFromSeveralGoroutines(t *testing.T) {
	file := openRandom(t, 6*mib)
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
				wantBytes(t, file, some())
			}
			return nil
		})
	}
	must(t, group.Wait())
}
