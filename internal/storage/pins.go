package storage

import (
	"context"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/storage/posix"
)

const (
	// A statement pins the newest of the files that changed lately. One that is
	// being repeated, because a file changed under it, pins the newest however old they are.
	newestFiles = 64
	// maxPins leaves room for the files that change while a table is being listed.
	maxPins = 256
	// A handle is no help against a rewrite in place, so a small file at risk of one is copied.
	largestCopy = 1 << 20
	maxCopied   = 16 << 20
)

// pinnedHandles counts the pins of all statements, which may take an eighth of the process's handles.
var pinnedHandles atomic.Int64

var maxPinnedHandles = sync.OnceValue(func() int64 {
	var limit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_NOFILE, &limit); err != nil {
		return 0
	}
	return int64(min(limit.Cur, 1<<20) / 8)
})

// pin keeps one version of a local file readable after the file has been replaced or deleted.
type pin struct {
	handle   *os.File
	identity Identity
	content  []byte // nil unless it was copied
}

type pinKey struct {
	path     string
	identity Identity
}

// pins are those of one attempt at a statement.
type pins struct {
	repeated       bool
	count, copied  atomic.Int64
	mutex          sync.RWMutex
	listedVersions map[pinKey]*pin
}

type pinsKey struct{}

// WithPins returns a context under which a listing holds on to the local files that are likely to
// be replaced soon, so that Open still finds the versions that were listed. repeated says that a
// change has already stopped the statement. Call release once nothing reads under the context.
func WithPins(ctx context.Context, repeated bool) (_ context.Context, release func()) {
	p := &pins{repeated: repeated}
	return context.WithValue(ctx, pinsKey{}, p), func() {
		for _, held := range p.listedVersions {
			p.drop(held)
		}
		p.listedVersions = nil
	}
}

// pinsFrom may return nil, which pins nothing.
func pinsFrom(ctx context.Context) *pins {
	p, _ := ctx.Value(pinsKey{}).(*pins)
	return p
}

// changedSince returns the ctime from which a file is worth a pin.
func (p *pins) changedSince(now time.Time, recent time.Duration) int64 {
	if p != nil && p.repeated {
		return 0
	}
	return now.Add(-recent).UnixNano()
}

// take pins the present version of a file. It returns nil if it cannot: a statement that
// needs the file learns why when it opens it, and any other must not fail.
func (p *pins) take(path string, rewrittenInPlace bool) *pin {
	if p == nil {
		return nil
	}
	held := new(pin)
	ours := p.count.Add(1)
	all := pinnedHandles.Add(1)
	if ours > maxPins || all > maxPinnedHandles() || !held.open(path) {
		p.drop(held)
		return nil
	}
	if rewrittenInPlace || p.repeated {
		p.copyContent(held)
	}
	return held
}

func (held *pin) open(path string) bool {
	var err error
	held.handle, err = posix.Open(path, 0)
	return err == nil && held.examine()
}

func (held *pin) examine() bool {
	stat, err := posix.Fstat(held.handle)
	entry := entryOf("", &stat)
	held.identity = entry.Identity
	return err == nil && !entry.Dir
}

// copyContent tries a few times, since a copy counts only if no write can have overlapped it.
func (p *pins) copyContent(held *pin) {
	const tries = 3
	for range tries {
		size, wait := held.identity.Size, held.identity.Unsettled()
		if size > largestCopy || p.copied.Load()+size > maxCopied || wait > fineTick {
			return
		}
		time.Sleep(wait)
		content := make([]byte, size)
		_, err := held.handle.ReadAt(content, 0)
		if size > 0 && err == nil && CheckHandle(held.handle, held.identity) == nil {
			held.content = content
			p.copied.Add(size)
			return
		}
		if !held.examine() {
			return
		}
	}
}

func (p *pins) drop(held *pin) {
	if held == nil {
		return
	}
	if held.handle != nil {
		_ = held.handle.Close()
	}
	p.count.Add(-1)
	p.copied.Add(-int64(len(held.content)))
	pinnedHandles.Add(-1)
}

// keep makes Open use a pin until the statement ends.
func (p *pins) keep(path string, held *pin) {
	if held == nil {
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	key := pinKey{path, held.identity}
	if p.listedVersions[key] != nil {
		p.drop(held)
		return
	}
	if p.listedVersions == nil {
		p.listedVersions = map[pinKey]*pin{}
	}
	p.listedVersions[key] = held
}

// Pinned returns the handle of a version that the statement has pinned, and its content if that was copied.
// Both are nil if there is no such pin. The caller must not close the handle.
func Pinned(ctx context.Context, path string, identity Identity) (handle *os.File, content []byte) {
	p := pinsFrom(ctx)
	if p == nil {
		return nil, nil
	}
	p.mutex.RLock()
	defer p.mutex.RUnlock()
	held := p.listedVersions[pinKey{path, identity}]
	if held == nil {
		return nil, nil
	}
	return held.handle, held.content
}

// Pin holds on to a single file if it is likely to be replaced soon, and returns the version to read.
func Pin(ctx context.Context, path string, seen Identity) Identity {
	p := pinsFrom(ctx)
	if p == nil || !TraitsOf(path).Mounted || seen.ChangeTime < p.changedSince(time.Now(), tuning.From(ctx).RecentChange) {
		return seen
	}
	held := p.take(path, false)
	if held == nil {
		return seen
	}
	p.keep(path, held)
	return held.identity
}
