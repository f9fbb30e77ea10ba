package hindex

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"syscall"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

// HasTraces reports whether an index that is not listed has files: those of an unfinished build, or a lost index.
func (s *Store) HasTraces(ctx context.Context, r *Registry, name string) (bool, error) {
	ids, err := s.listIDs(ctx)
	return r.IsLost(name) || slices.Contains(ids, r.freeID(name)), err
}

// Drop makes garbage of the index with the given name, or of its traces, whatever state its files are in.
func (s *Store) Drop(ctx context.Context, seen *Registry, name string) error {
	id := cmp.Or(seen.lostID(name), seen.freeID(name))
	if entry := seen.Find(name); entry != nil {
		id = entry.id
	}
	isLast := false
	retire := func(r *Registry) error {
		if now := r.byID(id); now != nil && !strings.EqualFold(now.Name, name) {
			return storage.ErrConflict
		}
		r.retire(id)
		isLast = len(r.Entries)+len(r.others) == 0
		return nil
	}
	full := s.change(ctx, retire)
	if !isDiskFull(full) {
		return full
	}
	// The files go first, to make room. A reader that misses them scans.
	ctx = context.WithoutCancel(ctx)
	s.closeUnless(func(e *Entry) bool { return e.id != id })
	if err := s.empty(ctx, id); err != nil {
		return errors.Join(full, err)
	}
	full = s.change(ctx, retire)
	switch {
	case !isDiskFull(full):
		return full
	case isLast:
		return s.files.Remove(ctx, s.registryPath())
	default:
		return fault.New(fault.ErrStorage, "the files of the index are removed, but it is still listed; free more space and drop it again: %w", full)
	}
}

func isDiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}
