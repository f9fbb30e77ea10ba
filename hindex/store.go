package hindex

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/minisql/minisql/internal/storage"
)

// Store is a folder of indexes. It is safe for concurrent use, also by several processes.
type Store struct {
	files storage.Store
	dir   string

	mutex  sync.Mutex
	latest *Registry         // the last sound one read
	open   map[string]*Index // by the name of the manifest, which is never used again
}

// NewStore returns the store in the folder at a resolved path, which need not exist.
func NewStore(files storage.Store, dir string) *Store {
	return &Store{files: files, dir: dir, open: map[string]*Index{}}
}

// Open returns an index, ready for probes.
func (s *Store) Open(ctx context.Context, entry *Entry) (*Index, error) {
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

// retain closes the indexes that are no longer listed, so that their deleted files leave the disk.
// The caller holds the mutex.
func (s *Store) retain(entries []*Entry) {
	maps.DeleteFunc(s.open, func(manifest string, ix *Index) bool {
		listed := slices.ContainsFunc(entries, func(e *Entry) bool { return e.manifest == manifest })
		if !listed {
			ix.close()
		}
		return !listed
	})
}

// Close releases mappings and memory. Probes that are under way still finish.
func (s *Store) Close() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.retain(nil)
	s.open = nil
}

// Lock waits for other writers, and makes the folder.
func (s *Store) Lock(ctx context.Context) (unlock func(), err error) { return s.files.Lock(ctx, s.dir) }
