package hindex

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/storage"
)

const (
	// Each conflict with a rival means that one of them is done, so this many can write at once.
	mostConflicts = 100
	// A conflict after which the registry is the same had no rival, and waiting will hardly cure it.
	mostSpuriousConflicts    = 6
	firstPause, longestPause = 10 * time.Millisecond, time.Second
)

// change replaces the registry with an edited copy of the current one. It starts again when a
// writer without a lock gets in between; edit fails with storage.ErrConflict if that matters to it.
func (s *Store) change(ctx context.Context, edit func(*Registry) error) error {
	var refusal error
	var refused *Registry
	spurious, pause := 0, firstPause
	for range mostConflicts {
		current, err := s.Registry(ctx)
		if err != nil {
			return err
		}
		if refused != nil && refused.version == current.version {
			spurious++
		}
		if spurious == mostSpuriousConflicts {
			return s.gaveUp("the store refuses a conditional write although nobody else has written", refusal)
		}
		next := &Registry{Entries: slices.Clone(current.Entries), others: slices.Clone(current.others), retired: slices.Clone(current.retired), lost: current.lost}
		if err := edit(next); err != nil {
			return err
		}
		refusal = s.replaceRegistry(ctx, current, next)
		if refusal == nil {
			s.closeUnless(next.Has)
		}
		if !errors.Is(refusal, storage.ErrConflict) {
			return refusal
		}
		refused = current
		// Rivals that pause for different times do not meet again.
		if err := work.Sleep(ctx, pause/2+rand.N(pause/2)); err != nil {
			return err
		}
		pause = min(2*pause, longestPause)
	}
	return s.gaveUp("other writers keep getting there first", refusal)
}

func (s *Store) replaceRegistry(ctx context.Context, current, next *Registry) error {
	if len(current.unrecognized) > 0 {
		if err := s.setAside(ctx, current.unrecognized); err != nil {
			return err
		}
	}
	ctx, err := s.forRegistry(ctx, next)
	if err != nil {
		return err
	}
	return s.files.Swap(ctx, s.registryPath(), next.encode(), current.version)
}

// makeRegistry comes before a manifest or a declaration's copy, which without a registry would look like damage.
func (s *Store) makeRegistry(ctx context.Context) error {
	registry, err := s.Registry(ctx)
	if err != nil || registry.Exists() {
		return err
	}
	return s.Rewrite(ctx)
}

// Rewrite stores the registry as it is read, which mends a damaged one. The caller holds the lock.
func (s *Store) Rewrite(ctx context.Context) error {
	return s.change(ctx, func(*Registry) error { return nil })
}

// gaveUp is no storage.ErrConflict, for which the caller would start again.
func (s *Store) gaveUp(why string, refusal error) error {
	return fault.New(fault.ErrStorage, "cannot replace the list of indexes: %s (%v)", why, refusal)
}

func (r *Registry) encode() []byte {
	out := newEncoder(registryMagic)
	out.count(len(r.Entries) + len(r.others))
	for _, entry := range slices.SortedFunc(slices.Values(r.Entries), byName) {
		entry.encode(out)
	}
	for _, other := range r.others {
		other.encode(out)
	}
	out.texts(r.retired)
	return out.sealed()
}
