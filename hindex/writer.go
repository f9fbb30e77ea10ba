package hindex

import (
	"context"
	"slices"
	"sync"
	"time"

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
	written []string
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
	w.structure = &filterWriter{Writer: w, flushAt: flushAt, flushed: time.Now()}
	if entry.Kind.Structure() == SortedRuns {
		w.structure = &runWriter{Writer: w}
	}
	return w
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

// writeFile stores a file of the index. Several goroutines may call it at once.
func (w *Writer) writeFile(ctx context.Context, path string, stored []byte) error {
	w.writing.Lock()
	ctx, err := w.privately(ctx)
	w.written = append(w.written, path)
	w.writing.Unlock()
	if err != nil {
		return err
	}
	return w.store.files.WriteFile(ctx, path, stored)
}
