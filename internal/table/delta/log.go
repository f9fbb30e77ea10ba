package delta

import (
	"context"
	"errors"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// log reads the log of one table for one statement.
type log struct {
	// home is the table's folder, and dir that of its log.
	home, dir string
	store     storage.Store
	threads   int
	cache     *memory.Cache[any, any]
}

func logOf(request *table.Request) *log {
	r := request.Reader
	return &log{home: request.Path, dir: storage.Join(request.Path, logFolder), store: r.StoreOf(&request.Ref), threads: r.Threads, cache: r.Metadata}
}

func (l *log) pathOf(f logFile) string { return storage.Join(l.dir, f.Name) }

// stateKey is the key of a *state in the cache. A table has one for its latest version, and one for the last other that was asked for.
type stateKey struct {
	home     string
	isLatest bool
}

func (l *log) stateAt(ctx context.Context, asOf *table.AsOf) (*state, error) {
	key := stateKey{l.home, asOf == nil}
	cached, _ := l.cache.Get(key)
	known, _ := cached.(*state)
	listed, wanted, err := l.findSegment(ctx, asOf, known)
	if err != nil {
		return nil, err
	}
	commits, followsKnown := listed.commitsAfter(known, wanted.version)
	if followsKnown && len(commits) == 0 && known.segment.isSame(wanted) {
		return known, nil
	}
	r := newReplay(l)
	if followsKnown {
		r.startFrom(known)
	} else {
		commits = wanted.commits
		err = r.readCheckpoint(ctx, wanted.checkpoint)
	}
	if err == nil {
		err = r.readCommits(ctx, commits)
	}
	if err != nil {
		return nil, err
	}
	s, err := r.finish(ctx, wanted)
	if err == nil && wanted.isSettled() {
		l.cache.Put(key, s, s.footprint())
	}
	return s, err
}

func (l *log) findSegment(ctx context.Context, asOf *table.AsOf, known *state) (*listing, segment, error) {
	if asOf != nil {
		return l.findEarlier(ctx, asOf)
	}
	if known != nil {
		listed, err := l.list(ctx, known.segment.first().version)
		if err != nil {
			return nil, segment{}, err
		}
		if found, err := listed.segmentOf(listed.latest); err == nil && found.version >= known.segment.version {
			return listed, found, nil
		}
	}
	hint, err := l.readHint(ctx)
	if err != nil {
		return nil, segment{}, err
	}
	listed, found, err := l.findLatest(ctx, hint, hint.Version)
	if errors.Is(err, fault.ErrCorrupt) {
		// The hinted checkpoint may be gone, and a listing beside a writer may miss a commit and see the next.
		return l.findLatest(ctx, hint, 0)
	}
	return listed, found, err
}

func (l *log) findLatest(ctx context.Context, hint checkpointHint, from int64) (*listing, segment, error) {
	listed, err := l.list(ctx, from)
	if err != nil {
		return nil, segment{}, err
	}
	listed.hint = hint
	found, err := listed.segmentOf(max(listed.latest, hint.Version))
	return listed, found, err
}
