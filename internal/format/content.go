package format

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/base/stats"
	"github.com/minisql/minisql/internal/storage"
)

// Content gives the same bytes, from their start, each time that it is called.
type Content func(ctx context.Context) (io.ReadCloser, error)

// ContentOf returns the content of one version of a file. Reading it fails with fault.ErrChanged once there is another.
func ContentOf(store storage.Store, path string, version storage.Identity) Content {
	chunk := int64(64 << 10)
	if storage.TraitsOf(path).HighLatency {
		chunk = 4 << 20
	}
	return func(ctx context.Context) (io.ReadCloser, error) {
		// The counters are about tables.
		file, err := store.Open(stats.With(ctx, new(stats.Counters)), path, version)
		if err != nil {
			return nil, err
		}
		whole := io.NewSectionReader(checkedFile{file}, 0, version.Size)
		return openFile{bufio.NewReaderSize(whole, int(min(chunk, version.Size))), file}, nil
	}
}

// checkedFile gives only bytes that are known to be of the version that was opened.
type checkedFile struct{ file storage.File }

func (f checkedFile) ReadAt(p []byte, offset int64) (int, error) {
	if remote, holdsReads := f.file.(storage.Prefetcher); holdsReads {
		defer remote.Release()
	}
	if err := f.file.ReadAt(p, offset); err != nil {
		return 0, err
	}
	if err := f.file.Check(); err != nil {
		return 0, err
	}
	return len(p), nil
}

type openFile struct {
	io.Reader
	file storage.File
}

func (f openFile) Close() error {
	f.file.Close()
	return nil
}

// StreamContent returns the content of a reader, which it reads to its end on the first call, and then holds.
func StreamContent(source io.Reader, held *memory.Reservation) Content {
	var data []byte
	var err error
	done := make(chan struct{})
	// A read cannot be cancelled, so a statement only waits for it.
	start := sync.OnceFunc(func() {
		go func() {
			defer close(done)
			data, err = readAll(source, held)
		}()
	})
	return func(ctx context.Context) (io.ReadCloser, error) {
		start()
		select {
		case <-done:
			return io.NopCloser(bytes.NewReader(data)), err
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func readAll(source io.Reader, held *memory.Reservation) (_ []byte, err error) {
	defer fault.Recover(&err)
	var data bytes.Buffer
	for err == nil {
		_, err = io.CopyN(&data, source, 64<<10)
		if err == nil {
			err = held.Resize(data.Len())
		}
	}
	if !errors.Is(err, io.EOF) {
		held.Release()
		return nil, err
	}
	return data.Bytes(), nil
}
