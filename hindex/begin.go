package hindex

import (
	"context"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/tuning"
)

// Begin starts on the index base or, if that is nil, on a new one. It takes up the segments
// that an interrupted build or the tasks of a distributed one have finished.
func (s *Store) Begin(ctx context.Context, registry *Registry, base *Entry, definition Definition) (*Writer, error) {
	w, err := s.begin(ctx, registry, base, definition)
	if err != nil {
		return nil, err
	}
	return w, w.loadRecords(ctx)
}

// BeginAppending is Begin for a generation that keeps all the files of a base of runs, whose records it leaves unread and
// out of Stored. It returns nil if the base is not sound.
func (s *Store) BeginAppending(ctx context.Context, registry *Registry, base *Entry, definition Definition) (*Writer, error) {
	w, err := s.begin(ctx, registry, base, definition)
	if err == nil {
		err = w.DiscardDamaged(ctx)
	}
	if err != nil || w.old == nil {
		return nil, err
	}
	w.inherited = map[*segment]bool{}
	for _, old := range w.old.segments {
		if !slices.Contains(w.segments, old) {
			return nil, nil
		}
		w.inherited[old] = true
	}
	return w, w.loadRecords(ctx)
}

// loadRecords leaves out the runs whose heads are damaged.
func (w *Writer) loadRecords(ctx context.Context) error {
	return w.dropDamaged(func(s *segment) error {
		if w.inherited[s] {
			return nil
		}
		return s.loadRecords(ctx, w.store.files)
	})
}

func (s *Store) begin(ctx context.Context, registry *Registry, base *Entry, definition Definition) (*Writer, error) {
	w := s.newWriter(&Entry{Definition: definition, id: registry.freeID(definition.Name), generation: 1}, tuning.From(ctx).FirstSegmentBytes)
	w.base, w.trusted = base, true
	if base != nil {
		w.entry.id, w.entry.generation = base.id, base.generation+1
		old, err := s.readManifest(ctx, base.id, base.manifest)
		if err == nil {
			w.old = old
		} else if !IsDamage(err) {
			return nil, err
		}
	}
	files, err := s.list(ctx, s.folder(w.entry.id))
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		w.listed[file.Name] = file.Identity
	}
	oldest := 1
	if w.old != nil {
		// Older segments that the manifest does not name are garbage, which another writer may be removing.
		oldest = w.entry.generation
		w.untouched = registry.Damage == nil
		w.trusted = w.listed.showsNoDamage(w.old)
		for _, segment := range w.old.segments {
			w.takeUp(segment)
		}
	}
	for _, file := range files {
		generation, isOurs := generationOf(file.Name)
		if !isOurs || generation < oldest || generation > w.entry.generation {
			continue
		}
		w.untouched = false
		if !strings.HasSuffix(file.Name, segmentSuffix) {
			continue
		}
		unlisted := s.newSegment(w.entry, file.Name, int(file.Size))
		if err := unlisted.discover(ctx, s.files); err == nil {
			w.takeUp(unlisted)
		} else if !IsDamage(err) {
			return nil, err
		}
	}
	if slices.ContainsFunc(w.segments, w.isFresh) {
		// The commit may merge these with old ones, whatever else the caller changes.
		return w, w.DiscardDamaged(ctx)
	}
	return w, nil
}

func (w *Writer) takeUp(s *segment) {
	isAmiss := func(file *segment) bool { return w.listed[file.name].Size != int64(file.size) }
	if s.recipe == w.entry.recipe() && !slices.ContainsFunc(storedFiles([]*segment{s}), isAmiss) {
		w.segments = append(w.segments, s)
	} else {
		w.untouched = false
	}
}
