package hindex

import (
	"context"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/storage"
)

// Index is one generation of an index, as its manifest describes it. It is safe for concurrent use.
type Index struct {
	*Entry
	// Files are the files that it covers, in path order. OpenManifest leaves them out of an index of runs.
	Files    []*File
	Bookmark Bookmark

	store    *Store
	segments []*segment
	folders  []folder // in path order
	size     int64
	subset   *subset // nil unless Find has made it

	loading  sync.Mutex
	hasFiles bool
}

func encodeManifest(entry *Entry, segments []*segment, folders []folder, bookmark Bookmark) []byte {
	out := newEncoder(manifestMagic)
	entry.encode(out)
	out.count(len(segments))
	for _, s := range segments {
		out.text(s.name)
		out.count(s.size)
		out.count(s.version)
		out.text(s.encoded)
	}
	if entry.TrustsFolders {
		encodeFolders(out, folders)
	}
	if entry.Kind.Structure() == SortedRuns {
		bookmark.encode(out)
	}
	return out.sealed()
}

func (s *Store) readManifest(ctx context.Context, id, name string) (*Index, error) {
	path := s.path(id, name)
	data, _, err := s.files.ReadFile(ctx, path)
	if err != nil {
		return nil, err
	}
	in, err := unseal(path, data, manifestMagic)
	if err != nil {
		return nil, err
	}
	entry, _ := s.decodeEntry(in)
	if entry == nil && !in.broken {
		return nil, fault.InFile(fault.New(fault.ErrUnsupported, "this kind of index needs a later release of minisql"), path)
	}
	if entry == nil {
		return nil, damaged(path, "it cannot be parsed")
	}
	ix := &Index{Entry: entry, store: s, size: int64(len(data))}
	in.require(ix.id == id && ix.manifest == name)
	for range in.count() {
		segment := s.newSegment(entry, in.text(), in.below(math.MaxInt64))
		_, isOurs := generationOf(segment.name)
		segment.version = 1
		if in.version > 1 {
			segment.version = in.below(formatVersion + 1)
		}
		segment.encoded = in.text()
		if !isOurs || segment.decode() != nil {
			return nil, damaged(path, "it cannot be parsed")
		}
		ix.segments, ix.size = append(ix.segments, segment), ix.size+int64(segment.wholeSize())
	}
	if entry.TrustsFolders {
		ix.folders = decodeFolders(in)
	}
	if entry.Kind.Structure() == SortedRuns {
		ix.Bookmark = decodeBookmark(in)
	}
	if in.version < 3 {
		ix.folders = nil // they lack some of the hidden names that decide which files count
	}
	return ix, in.finish(path)
}

// loadFiles fills in Files.
func (ix *Index) loadFiles(ctx context.Context) error {
	ix.loading.Lock()
	defer ix.loading.Unlock()
	if ix.hasFiles {
		return nil
	}
	err := work.Each(ctx, len(ix.segments), storage.Workers(ix.store.dir, 1), func(i int) error {
		return ix.segments[i].loadRecords(ctx, ix.store.files)
	})
	if err != nil {
		ix.flagDamage(ctx, err)
		return err
	}
	for _, s := range ix.segments {
		ix.Files = s.appendFiles(ix.Files)
	}
	ix.Files, ix.hasFiles = wholeFiles(ix.Files), true
	return nil
}

// Totals counts what an index of runs covers, without its Files.
func (ix *Index) Totals() (totals Totals) {
	for _, s := range ix.segments {
		totals.add(s.run.Totals)
	}
	return totals
}

func (s *segment) appendFiles(files []*File) []*File {
	if s.run != nil {
		return append(files, s.run.records...)
	}
	files = slices.Grow(files, len(s.files))
	for i := range s.files {
		files = append(files, &s.files[i])
	}
	return files
}

func byPath(a, b *File) int { return strings.Compare(a.Path, b.Path) }

// Size returns the bytes that the index takes in its store, and the sum of its filters' distinct keys, or its postings.
func (ix *Index) Size() (bytes, keys int64) {
	for _, s := range ix.segments {
		if s.run != nil {
			keys += s.run.postings
		}
		for i := range s.files {
			for _, filter := range s.files[i].filters {
				keys += filter.keys
			}
		}
	}
	return ix.size, keys
}

// Verify reads every byte of an index from its store and checks it.
func (s *Store) Verify(ctx context.Context, entry *Entry) (*Index, error) {
	ix, err := s.readManifest(ctx, entry.id, entry.manifest)
	if err != nil {
		return nil, err
	}
	if err := ix.loadFiles(ctx); err != nil {
		return nil, err
	}
	for _, segment := range ix.segments {
		if err := segment.verify(ctx, s.files); err != nil {
			ix.flagDamage(ctx, err)
			return ix, err
		}
	}
	return ix, ctx.Err()
}

func (ix *Index) close() {
	for _, s := range storedFiles(ix.segments) {
		s.mapping.close()
	}
}
