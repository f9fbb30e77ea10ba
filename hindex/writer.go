package hindex

import (
	"context"
	"slices"
	"strings"
	"sync"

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

	structure segmentWriter
	bookmark  Bookmark
	// renoted has the heads with a record whose Note has changed, and inherited those that are kept without being read.
	renoted, inherited map[*segment]bool

	writing sync.Mutex // guards written and the making of the folder, since builders store what they cannot hold
	written []*segment
}

// segmentWriter is the part of a Writer that depends on the index's Structure.
type segmentWriter interface {
	add(ctx context.Context, f File, first int, filters []Filters) error
	forget(path string)
	hasPending() bool
	flush(ctx context.Context) error
	// compact returns segments that hold the kept and the pending files, and no others.
	compact(ctx context.Context) ([]*segment, error)
	keysAreCommon() bool
}

// newWriter takes the size of the first segment of filters.
func (s *Store) newWriter(entry *Entry, flushAt int) *Writer {
	w := &Writer{store: s, entry: entry, listed: folderListing{}, kept: map[*File]bool{}, renoted: map[*segment]bool{}, allowed: storage.Everyone}
	w.structure = &filterWriter{Writer: w, flushAt: flushAt}
	if entry.Kind.Structure() == SortedRuns {
		w.structure = &runWriter{Writer: w}
	}
	return w
}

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
	var sound []*segment
	for _, s := range w.segments {
		var err error
		if !w.inherited[s] {
			err = s.loadRecords(ctx, w.store.files)
		}
		switch {
		case err == nil:
			sound = append(sound, s)
		case IsDamage(err):
			w.untouched = false
		default:
			return err
		}
	}
	w.segments = sound
	return nil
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

// isFresh reports whether a segment is one that the base does not list.
func (w *Writer) isFresh(s *segment) bool { return w.old == nil || !slices.Contains(w.old.segments, s) }

// Stored returns the files for which there are filters, in path order. A path may have several.
func (w *Writer) Stored() []*File { return wholeFiles(w.records()) }

func (w *Writer) records() (records []*File) {
	for _, s := range w.segments {
		if !w.inherited[s] {
			records = s.appendFiles(records)
		}
	}
	return records
}

// Keep carries one of Stored into the new generation. The filters of all others leave the disk.
func (w *Writer) Keep(f *File) {
	for _, record := range f.records() {
		w.kept[record] = true
	}
}

func (w *Writer) keptIn(s *segment) []*File {
	return slices.DeleteFunc(s.appendFiles(nil), func(f *File) bool { return !w.kept[f] && !w.inherited[s] })
}

func (w *Writer) keepsAll(s *segment) bool {
	return w.inherited[s] || !slices.ContainsFunc(s.appendFiles(nil), func(f *File) bool { return !w.kept[f] })
}

// Add takes in the filters of some of a file's stripes, from the given one on. The file counts once all have come.
func (w *Writer) Add(ctx context.Context, f File, first int, filters []Filters) error {
	return w.structure.add(ctx, f, first, filters)
}

// Forget takes back the parts of a file that cannot be finished.
func (w *Writer) Forget(path string) { w.structure.forget(path) }

// Flush stores the files added so far, where a later Begin finds them.
func (w *Writer) Flush(ctx context.Context) error { return w.structure.flush(ctx) }

// KeysAreCommon reports whether the keys of the added files seem to be in nearly all their stripes. It takes five stripes to tell.
func (w *Writer) KeysAreCommon() bool { return w.structure.keysAreCommon() }

// takeFresh keeps all of a segment that has just been written.
func (w *Writer) takeFresh(s *segment) {
	w.segments, w.untouched = append(w.segments, s), false
	for _, f := range s.appendFiles(nil) {
		w.Keep(f)
	}
}

// writeFile stores a segment. Several goroutines may call it at once.
func (w *Writer) writeFile(ctx context.Context, s *segment, stored []byte) error {
	w.writing.Lock()
	ctx, err := w.privately(ctx)
	w.written = append(w.written, s)
	w.writing.Unlock()
	if err != nil {
		return err
	}
	return w.store.files.WriteFile(ctx, s.path, stored)
}
