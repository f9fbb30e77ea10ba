package engine

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/local"
)

// watchedStore announces each read of a file.
type watchedStore struct {
	local.Store
	beforeRead func(path string)
}

func (s watchedStore) Open(ctx context.Context, path string, want storage.Identity) (storage.File, error) {
	file, err := s.Store.Open(ctx, path, want)
	if err != nil {
		return nil, err
	}
	return watchedFile{file, func() { s.beforeRead(path) }}, nil
}

type watchedFile struct {
	storage.File
	beforeRead func()
}

func (f watchedFile) ReadAt(p []byte, offset int64) error {
	f.beforeRead()
	return f.File.ReadAt(p, offset)
}

func TestNoRowIsMadeOfTwoVersions(t *testing.T) {
	version := func(number int) []byte {
		// The filler keeps the two columns out of one read, and out of the tail's.
		f := orctest.File{Columns: []types.Field{
			field("a", types.BigInt), field("filler", types.Varchar), field("b", types.BigInt), field("more", types.Varchar),
		}}
		filler := strings.Repeat("x", 300_000)
		f.Rows = [][]any{{number, filler, number, filler}}
		return f.Bytes()
	}
	for _, threads := range []int{1, 2} {
		for turn, rewritten := 1, true; rewritten; turn++ {
			var l *lake
			var mutex sync.Mutex
			reads := 0
			rewritten = false
			l = newLakeOn(t, Config{Threads: threads}, watchedStore{beforeRead: func(path string) {
				mutex.Lock()
				defer mutex.Unlock()
				if strings.HasSuffix(path, "/first") {
					reads++
				}
				if reads == turn && !rewritten {
					rewritten = true
					l.write("t/first", version(2))
				}
			}})
			l.write("t/first", version(1))
			l.write("t/second", version(3))
			got, err := l.try("SELECT a, b FROM t WHERE a > 0 LIMIT 1")
			isWhole := got.String() == "1|1" || got.String() == "2|2"
			if !isWhole && (got.rows != nil || !errors.Is(err, ErrChanged)) {
				t.Errorf("%d threads, rewritten before read %d: got %s, %v", threads, turn, got, err)
			}
		}
	}
}

// blindStore gives every version of a file the same identity, like a file system with no ctime under a tool that keeps mtime.
type blindStore struct{ local.Store }

func (s blindStore) List(ctx context.Context, dir string, options storage.ListOptions) ([]storage.Entry, error) {
	entries, err := s.Store.List(ctx, dir, options)
	for i := range entries {
		if !entries[i].Dir {
			entries[i].Identity = storage.Identity{Size: entries[i].Size, ModTime: 1, ChangeTime: 1}
		}
	}
	return entries, err
}

func (s blindStore) Open(ctx context.Context, path string, _ storage.Identity) (storage.File, error) {
	return s.Store.Open(ctx, path, storage.Identity{})
}

func TestChangedLayoutIsNoticedWithoutTheIdentity(t *testing.T) {
	withStripesOf := func(rows int) []byte {
		f := orctest.File{Columns: []types.Field{field("id", types.BigInt)}, StripeRows: rows}
		for id := range 10 {
			f.Rows = append(f.Rows, []any{id})
		}
		return f.Bytes()
	}
	before, after := withStripesOf(6), withStripesOf(7)
	if len(before) != len(after) {
		t.Fatalf("the versions have %d and %d bytes", len(before), len(after))
	}
	builder := newLakeOn(t, Config{}, blindStore{})
	builder.write("t/a", before)
	builder.run("CREATE INDEX i USING bloom ON t (id)")
	builder.write("t/a", after)
	// The index has 6 in the second stripe, where it no longer is.
	for _, prefix := range []string{"", "SHOW SPLITS FOR "} {
		got, err := newLakeOn(t, builder.config, blindStore{}).try(prefix + "SELECT id FROM t WHERE id = 6")
		if !errors.Is(err, ErrChanged) {
			t.Errorf("%sgot %q, %v", prefix, got.rows, err)
		}
	}
}
