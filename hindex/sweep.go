package hindex

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/types"
)

// abandonedAfter is how long the segments of a build that never finished wait to be taken up.
const abandonedAfter = 7 * 24 * time.Hour

// HasTraces reports whether an index that is not listed has files: those of an unfinished build, or a lost index.
func (s *Store) HasTraces(ctx context.Context, r *Registry, name string) (bool, error) {
	ids, err := s.listIDs(ctx)
	return r.IsLost(name) || slices.Contains(ids, r.freeID(name)), err
}

// Drop removes the index with the given name, or its traces, whatever state its files are in.
func (s *Store) Drop(ctx context.Context, seen *Registry, name string) error {
	id := cmp.Or(seen.lostID(name), seen.freeID(name))
	if entry := seen.Find(name); entry != nil {
		id = entry.id
	}
	_, err := s.change(ctx, func(r *Registry) error {
		if now := r.byID(id); now != nil && !strings.EqualFold(now.Name, name) {
			return storage.ErrConflict
		}
		r.Entries = slices.DeleteFunc(r.Entries, func(e *Entry) bool { return e.id == id })
		if !slices.Contains(r.retired, id) {
			r.retired = append(r.retired, id)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return s.Sweep(context.WithoutCancel(ctx))
}

// Sweep removes the files that no index needs and no build can take up. The caller holds the lock.
// It touches only names that the store makes, since the folder may hold other things.
func (s *Store) Sweep(ctx context.Context) error {
	entries, err := s.list(ctx, s.dir)
	if err != nil {
		return err
	}
	r, err := s.Registry(ctx)
	for i := 0; err == nil && r.Damage == nil && i < len(entries); i++ {
		if id, ok := idOfFolder(entries[i]); ok {
			err = s.sweepFolder(ctx, r, id)
		} else if digits, ok := strings.CutPrefix(entries[i].Name, "."+registryName); ok && digits != "" && types.AllDigits(digits) {
			err = s.files.Remove(ctx, storage.Join(s.dir, entries[i].Name))
		}
	}
	return err
}

func (s *Store) sweepFolder(ctx context.Context, r *Registry, id string) error {
	files, err := s.list(ctx, s.folder(id))
	if err != nil {
		return err
	}
	needed, current := map[string]bool{}, 0
	entry, retired := r.byID(id), slices.Contains(r.retired, id)
	if entry != nil {
		ix, err := s.Open(ctx, entry)
		if err != nil {
			return nil //nolint:nilerr // without the manifest, any of its segments may be needed
		}
		needed[entry.manifest], current = true, entry.generation
		for _, segment := range ix.segments {
			needed[segment.name] = true
		}
	}
	inUse := slices.ContainsFunc(files, func(file storage.Entry) bool {
		generation, _ := generationOf(file.Name)
		return generation > current && time.Since(time.Unix(0, file.ModTime)) < abandonedAfter
	})
	left := len(files)
	for _, file := range files {
		if generation, ok := generationOf(file.Name); ok && !needed[file.Name] && (retired || generation <= current || !inUse) {
			if err := s.files.Remove(ctx, s.path(id, file.Name)); err != nil {
				return err
			}
			left--
		}
	}
	if left == 0 && (retired || len(files) > 0) {
		return s.files.Remove(ctx, s.folder(id))
	}
	return nil
}
