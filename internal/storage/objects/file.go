package objects

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

const (
	smallObject = 512 << 10 // fetched whole, once
	// A read that was not announced reads ahead, twice as far each time that it goes on from the last.
	minReadAhead, maxReadAhead = 64 << 10, 1 << 20
)

// Fetch makes one request for a part of an object. It returns less than r if the object ends sooner,
// and fails with fault.ErrChanged if the object is not the version that was opened.
type Fetch func(ctx context.Context, r storage.Range) ([]byte, error)

// rangedFile reads an object by ranges, and holds what it has fetched.
type rangedFile struct {
	path  string
	fetch Fetch
	ctx   context.Context
	size  int64 // math.MaxInt64 if unknown
	read  atomic.Int64

	mutex sync.Mutex
	held  extents
}

// Open is storage.Store.Open for an object. It makes no request, and the file is a storage.Prefetcher.
func Open(ctx context.Context, path string, want storage.Identity, fetch Fetch) storage.File {
	f := &rangedFile{path: path, fetch: fetch, ctx: ctx, size: want.Size}
	if want == (storage.Identity{}) {
		f.size = math.MaxInt64
	}
	return f
}

func (f *rangedFile) ReadAt(p []byte, offset int64) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for len(p) > 0 {
		data := f.held.from(offset)
		if data == nil && offset >= 0 && offset < f.size {
			ahead := min(max(2*int64(len(f.held.endingAt(offset))), minReadAhead), maxReadAhead)
			if err := f.load([]storage.Range{{Offset: offset, Length: min(max(int64(len(p)), ahead), maxRequest)}}); err != nil {
				return err
			}
			data = f.held.from(offset)
		}
		if data == nil {
			return fault.InFile(fault.New(fault.ErrCorrupt, "the object is cut short"), f.path)
		}
		n := copy(p, data)
		p, offset = p[n:], offset+int64(n)
	}
	return nil
}

func (f *rangedFile) Prefetch(ranges []storage.Range) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.load(ranges)
}

func (f *rangedFile) load(ranges []storage.Range) error {
	if f.size <= smallObject && len(ranges) > 0 {
		ranges = []storage.Range{{Offset: 0, Length: f.size}}
	}
	requests := f.held.requestsFor(ranges, f.size)
	fetched := make([]extent, len(requests))
	group, ctx := errgroup.WithContext(f.ctx)
	group.SetLimit(storage.RemoteParallelism)
	for i, r := range requests {
		group.Go(func() (err error) {
			defer fault.Recover(&err)
			fetched[i].offset = r.Offset
			fetched[i].data, err = f.fetch(ctx, r)
			f.read.Add(int64(len(fetched[i].data)))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	f.held.add(slices.DeleteFunc(fetched, func(e extent) bool { return len(e.data) == 0 }))
	return nil
}

// Release keeps a short end: that is all of a small object, and an ORC tail brings the last stripe's footer along.
func (f *rangedFile) Release() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	end := f.held.endingAt(f.size)
	f.held = extents{}
	if 0 < len(end) && len(end) <= smallObject {
		f.held.add([]extent{{offset: f.size - int64(len(end)), data: end}})
	}
}

// Check has nothing to do, since each request has checked the version.
func (*rangedFile) Check() error { return nil }

func (f *rangedFile) BytesRead() int64 { return f.read.Load() }

func (f *rangedFile) Close() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.held = extents{}
}
