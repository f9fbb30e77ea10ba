package s3

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"golang.org/x/sync/errgroup"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

const (
	smallObject = 512 << 10 // fetched whole, once
	// A read that was not announced reads ahead, twice as far each time that it goes on from the last.
	leastReadAhead, mostReadAhead = 64 << 10, 1 << 20
)

// rangedFile reads an object by ranges, and holds what it has fetched.
type rangedFile struct {
	object
	ctx  context.Context
	want storage.Identity
	size int64 // math.MaxInt64 if unknown
	read atomic.Int64

	mutex sync.Mutex
	held  extents
}

func (s *store) Open(ctx context.Context, path string, want storage.Identity) (storage.File, error) {
	o, err := s.object(path)
	if err != nil {
		return nil, err
	}
	f := &rangedFile{object: o, ctx: ctx, want: want, size: want.Size}
	if want == (storage.Identity{}) {
		f.size = math.MaxInt64
	}
	return f, nil
}

func (f *rangedFile) ReadAt(p []byte, offset int64) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for len(p) > 0 {
		data := f.held.from(offset)
		if data == nil && offset >= 0 && offset < f.size {
			ahead := min(max(2*int64(len(f.held.endingAt(offset))), leastReadAhead), mostReadAhead)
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
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	f.held.add(slices.DeleteFunc(fetched, func(e extent) bool { return len(e.data) == 0 }))
	return nil
}

// fetch makes one request. It returns less than r if the object ends sooner.
func (f *rangedFile) fetch(ctx context.Context, r storage.Range) ([]byte, error) {
	pinned := f.want != storage.Identity{}
	data, result, err := f.getRange(ctx, r)
	pastEnd := hasStatus(err, http.StatusRequestedRangeNotSatisfiable)
	switch {
	case pinned && (pastEnd || hasStatus(err, http.StatusPreconditionFailed) || errors.Is(err, fs.ErrNotExist)):
		return nil, storage.Changed(f.path)
	case pastEnd:
		return nil, nil
	case err != nil:
		return nil, err
	}
	f.read.Add(int64(len(data)))
	// A store or a proxy may ignore either header.
	first, last, size := int64(0), int64(len(data))-1, int64(len(data))
	if result.ContentRange != nil {
		_, err = fmt.Sscanf(*result.ContentRange, "bytes %d-%d/%d", &first, &last, &size)
	}
	switch {
	case err != nil || first != r.Offset || last != min(r.End(), size)-1 || int64(len(data)) != last+1-first:
		return nil, fault.InFile(errors.New("the object store did not send the range that was asked for"), f.path)
	case pinned && (size != f.size || f.want.ETag != "" && unquoted(result.ETag) != f.want.ETag):
		return nil, storage.Changed(f.path)
	}
	return data, nil
}

// getRange sends If-Match, unless the store refuses even a true one. The caller checks the answer's ETag either way.
func (f *rangedFile) getRange(ctx context.Context, r storage.Range) ([]byte, *s3.GetObjectOutput, error) {
	bytes := aws.String(fmt.Sprintf("bytes=%d-%d", r.Offset, r.End()-1))
	if f.want.ETag == "" || f.bucket.refusesMatch.Load() {
		return f.get(ctx, &s3.GetObjectInput{Range: bytes})
	}
	data, result, err := f.get(ctx, &s3.GetObjectInput{Range: bytes, IfMatch: quoted(f.want.ETag)})
	if !hasStatus(err, http.StatusPreconditionFailed) {
		return data, result, err
	}
	data, result, err = f.get(ctx, &s3.GetObjectInput{Range: bytes})
	if err == nil && unquoted(result.ETag) == f.want.ETag {
		f.bucket.refusesMatch.Store(true)
	}
	return data, result, err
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
