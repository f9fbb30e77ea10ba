package hindex

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/storage"
)

// Writer makes the next generation of an index. Nothing that it does is seen before Commit.
// It is for one goroutine.
type Writer struct {
	// Workers is how many goroutines may share the making of a segment. Zero is one.
	Workers int

	store *Store
	base  *Entry // nil for a new index
	old   *Index // of base; nil if its manifest is damaged
	entry *Entry

	listed    folderListing
	segments  []*segment // those that can be used, committed or not
	kept      map[*File]bool
	untouched bool // whether segments are exactly those of a sound base
	trusted   bool // whether segments are verified, or show no sign of damage

	listings []storage.Listing // of the table's folders

	allowed                storage.Readers // the most that the index's folder may have
	hasFolder, wasNarrowed bool

	pending     []loadedFile
	pendingSize int
	flushAt     int
	written     []*segment
	common      commonness
}

// Begin starts on the index base or, if that is nil, on a new one. It takes up the segments
// that an interrupted build or the tasks of a distributed one have finished.
func (s *Store) Begin(ctx context.Context, registry *Registry, base *Entry, definition Definition) (*Writer, error) {
	w := &Writer{store: s, base: base, listed: folderListing{}, kept: map[*File]bool{}, trusted: true, allowed: storage.Everyone}
	w.flushAt = tuning.From(ctx).FirstSegmentBytes
	w.entry = &Entry{Definition: definition, id: registry.freeID(definition.Name), generation: 1}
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
		unlisted := s.newSegment(w.entry.id, file.Name, int(file.Size))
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
	if s.recipe == w.entry.recipe() && w.listed[s.name].Size == int64(s.size) {
		w.segments = append(w.segments, s)
	} else {
		w.untouched = false
	}
}

// isFresh reports whether a segment is one that the base does not list.
func (w *Writer) isFresh(s *segment) bool { return w.old == nil || !slices.Contains(w.old.segments, s) }

// Stored returns the files for which there are filters, in path order. A path may have several.
func (w *Writer) Stored() []*File { return wholeFiles(w.records()) }

func (w *Writer) records() (records []*File) {
	for _, s := range w.segments {
		records = s.appendFiles(records)
	}
	return records
}

// Keep carries one of Stored into the new generation. The filters of all others leave the disk.
func (w *Writer) Keep(f *File) {
	for _, record := range f.records() {
		w.kept[record] = true
	}
}

// Add takes in the filters of some of a file's stripes, from the given one on. The file counts once all have come.
func (w *Writer) Add(ctx context.Context, f File, first int, filters []Filters) error {
	end := first + len(filters)
	f.firstStripe, f.stripesAfter, f.Stripes = first, len(f.Stripes)-end, f.Stripes[first:end]
	added := newLoadedFile(f, filters)
	w.pending = append(w.pending, added)
	w.pendingSize += added.size()
	for _, stripe := range filters {
		w.common.add(stripe)
	}
	largest := tuning.From(ctx).MaxSegmentBytes
	if w.pendingSize < min(w.flushAt, largest) {
		return nil
	}
	w.flushAt = 2 * min(w.flushAt, largest)
	return w.Flush(ctx)
}

// Forget takes back the parts of a file that cannot be finished.
func (w *Writer) Forget(path string) {
	w.pending = slices.DeleteFunc(w.pending, func(f loadedFile) bool { return f.Path == path })
	w.pendingSize = 0
	for i := range w.pending {
		w.pendingSize += w.pending[i].size()
	}
	maps.DeleteFunc(w.kept, func(f *File, _ bool) bool { return f.Path == path })
}

// Flush stores the files added so far, where a later Begin finds them.
func (w *Writer) Flush(ctx context.Context) error {
	if len(w.pending) == 0 {
		return nil
	}
	s, err := w.write(ctx, w.pending)
	if err != nil {
		return err
	}
	w.pending, w.pendingSize, w.untouched = nil, 0, false
	w.segments = append(w.segments, s)
	for i := range s.files {
		w.Keep(&s.files[i])
	}
	return nil
}

func (w *Writer) write(ctx context.Context, files []loadedFile) (*segment, error) {
	ctx, err := w.privately(ctx)
	if err != nil {
		return nil, err
	}
	s, err := w.store.writeSegment(ctx, w.entry, files, w.Workers)
	if s != nil {
		w.written = append(w.written, s)
	}
	return s, err
}
