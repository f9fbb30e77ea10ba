package hindex

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/minisql/minisql/internal/storage"
)

// A sweep touches only names that the store makes, since the folder may hold other things. It goes
// on past what it cannot remove, and returns the first failure. The caller holds the lock.

// abandonedAfter is how long the segments of a build that never finished wait to be taken up.
const abandonedAfter = 7 * 24 * time.Hour

// Sweep removes the files of dropped indexes and declarations, and of first builds that were abandoned.
func (s *Store) Sweep(ctx context.Context) error {
	entries, err := s.list(ctx, s.dir)
	if err != nil {
		return err
	}
	r, err := s.Registry(ctx)
	if err != nil || r.Damage != nil {
		return err
	}
	copies := map[string]bool{}
	for _, d := range r.Declarations() {
		copies[d.copyName] = true
	}
	for _, entry := range entries {
		var failure error
		id, isIndex := idOfFolder(entry)
		switch {
		case isTemporaryRegistry(entry):
			failure = s.removeIfOurs(ctx, entry.Name, registryMagic)
		case s.isStrayCopy(entry, copies):
			failure = s.removeIfOurs(ctx, entry.Name, copyMagic)
		case !isIndex || r.isListed(id):
		case r.isRetired(id):
			failure = s.empty(ctx, id)
		default:
			failure = s.sweepUnlisted(ctx, id)
		}
		err = cmp.Or(err, failure)
	}
	return err
}

// SweepIndex removes the files that the index with the given name, if there is one, no longer needs.
func (s *Store) SweepIndex(ctx context.Context, name string) error {
	r, err := s.Registry(ctx)
	if err != nil || r.Damage != nil {
		return err
	}
	entry := r.Find(name)
	if entry == nil {
		return nil
	}
	ix, err := s.OpenManifest(ctx, entry)
	if IsDamage(err) {
		return nil // without the manifest, any of its segments may be needed
	}
	if err != nil {
		return err
	}
	needed := map[string]bool{entry.manifest: true, entry.manifest + flagSuffix: true}
	for _, segment := range storedFiles(ix.segments) {
		needed[segment.name] = true
	}
	files, err := s.list(ctx, s.folder(entry.id))
	if err != nil {
		return err
	}
	// Only then are the records needed, of which a run may have very many.
	if slices.ContainsFunc(files, func(file storage.Entry) bool { return isRestartsName(file.Name) }) {
		if err := ix.loadFiles(ctx); err != nil {
			return err
		}
		for _, f := range ix.Files {
			needed[entry.restartsName(f)] = true
		}
	}
	return s.sweepUnneeded(ctx, entry.id, files, entry.generation, needed)
}

// sweepUnlisted is for the folder of a first build.
func (s *Store) sweepUnlisted(ctx context.Context, id string) error {
	files, err := s.list(ctx, s.folder(id))
	if err != nil {
		return err
	}
	return s.sweepUnneeded(ctx, id, files, 0, nil)
}

// sweepUnneeded spares the needed files, and those of a later generation that a build may yet take up.
func (s *Store) sweepUnneeded(ctx context.Context, id string, files []storage.Entry, current int, needed map[string]bool) error {
	if len(files) == 0 {
		return nil // an empty folder may be about to get a shard's first segment
	}
	inUse := slices.ContainsFunc(files, func(file storage.Entry) bool {
		generation, _ := generationOf(file.Name)
		return generation > current && time.Since(time.Unix(0, file.ModTime)) < abandonedAfter
	})
	return s.removeAmong(ctx, id, files, func(name string) bool {
		generation, hasGeneration := generationOf(name)
		return !needed[name] && (hasGeneration && generation <= current || !inUse)
	})
}

// empty removes all the files of an index.
func (s *Store) empty(ctx context.Context, id string) error {
	files, err := s.list(ctx, s.folder(id))
	if err != nil {
		return err
	}
	return s.removeAmong(ctx, id, files, func(string) bool { return true })
}

// removeAmong removes the garbage among the files of a folder, and the folder if that was all.
func (s *Store) removeAmong(ctx context.Context, id string, files []storage.Entry, isGarbage func(name string) bool) (err error) {
	removed := 0
	for _, file := range files {
		if isIndexFile(file.Name) && isGarbage(file.Name) {
			failure := s.files.Remove(ctx, s.path(id, file.Name))
			err = cmp.Or(err, failure)
			removed++
		}
	}
	if err != nil || removed < len(files) {
		return err
	}
	return s.files.Remove(ctx, s.folder(id))
}
