package hindex

import (
	"context"
	"sync"

	"github.com/minisql/minisql/internal/storage"
)

// Store is a folder of indexes. It is safe for concurrent use, also by several processes.
type Store struct {
	files       storage.Store
	dir         string
	resolveKind KindResolver

	mutex  sync.Mutex
	latest *Registry         // the last sound one read
	open   map[string]*Index // by the name of the manifest, which is never used again
}

// NewStore returns the store in the folder at a resolved path, which need not exist.
func NewStore(files storage.Store, dir string, resolveKind KindResolver) *Store {
	return &Store{files: files, dir: dir, resolveKind: resolveKind, open: map[string]*Index{}}
}

// Open returns an index, ready for probes.
func (s *Store) Open(ctx context.Context, entry *Entry) (*Index, error) {
	ix, err := s.OpenManifest(ctx, entry)
	if err == nil {
		err = ix.loadFiles(ctx)
	}
	if err != nil {
		return nil, err
	}
	return ix, nil
}

// OpenManifest returns an index that is ready for Find. Its Files must not be used.
func (s *Store) OpenManifest(ctx context.Context, entry *Entry) (*Index, error) {
	s.mutex.Lock()
	ix := s.open[entry.manifest]
	s.mutex.Unlock()
	if ix != nil {
		return ix, nil
	}
	ix, err := s.readManifest(ctx, entry.id, entry.manifest)
	if err != nil {
		return nil, err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if first := s.open[entry.manifest]; first != nil {
		return first, nil
	}
	if s.open == nil {
		ix.close()
	} else {
		s.open[entry.manifest] = ix
	}
	return ix, nil
}

// closeUnless closes the open indexes that are not wanted, so that their deleted files leave the disk.
func (s *Store) closeUnless(wanted func(*Entry) bool) {
	var unwanted []*Index
	s.mutex.Lock()
	for manifest, ix := range s.open {
		if !wanted(ix.Entry) {
			unwanted = append(unwanted, ix)
			delete(s.open, manifest)
		}
	}
	s.mutex.Unlock()
	for _, ix := range unwanted {
		ix.close()
	}
}

// Close releases mappings and memory. Probes that are under way still finish.
func (s *Store) Close() {
	s.mutex.Lock()
	open := s.open
	s.open = nil
	s.mutex.Unlock()
	for _, ix := range open {
		ix.close()
	}
}

// Lock waits for other writers, and makes the folder.
func (s *Store) Lock(ctx context.Context) (unlock func(), err error) { return s.files.Lock(ctx, s.dir) }
