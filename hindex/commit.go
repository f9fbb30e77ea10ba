package hindex

import (
	"context"
	"slices"

	"github.com/minisql/minisql/internal/storage"
)

// Commit makes the new generation current, unless it is the same as the old one. What is no longer needed
// is left to SweepIndex. It fails with storage.ErrConflict if the index is not as Begin found it.
func (w *Writer) Commit(ctx context.Context) error {
	private, err := w.privately(ctx)
	if err != nil {
		return err
	}
	if w.isUnchanged() {
		if w.wasNarrowed {
			return w.store.Rewrite(ctx) // the registry may need fewer readers too
		}
		return nil
	}
	segments, err := w.structure.compact(ctx)
	if err != nil {
		return err
	}
	if err := w.store.makeRegistry(ctx); err != nil {
		return err
	}
	suffix, err := w.manifestSuffix(ctx, segments)
	if err != nil {
		return err
	}
	w.entry.manifest = newFileName(w.entry.generation, suffix)
	manifest := encodeManifest(w.entry, segments, w.foldersBeside(segments), w.bookmark)
	if err := w.store.files.WriteFile(private, w.store.path(w.entry.id, w.entry.manifest), manifest); err != nil {
		return err
	}
	return w.store.change(ctx, w.register)
}

// manifestSuffix has a stamp only if the segments are trusted. Those that Begin saw
// are stamped as they were then, so that damage since then still shows.
func (w *Writer) manifestSuffix(ctx context.Context, segments []*segment) (string, error) {
	if !w.trusted {
		return manifestSuffix, nil
	}
	for _, s := range storedFiles(segments) {
		if _, seen := w.listed[s.name]; seen {
			continue
		}
		file, err := w.store.files.Stat(ctx, s.path)
		if err != nil {
			return "", err
		}
		w.listed[s.name] = file.Identity
	}
	return w.listed.stampedSuffix(segments), nil
}

func (w *Writer) isUnchanged() bool {
	if !w.untouched || w.structure.hasPending() || len(w.kept) != len(w.records()) || len(w.renoted) > 0 || !w.bookmark.equals(w.old.Bookmark) {
		return false
	}
	if !slices.EqualFunc(w.old.folders, w.foldersBeside(w.segments), folder.equals) {
		return false
	}
	same := *w.base
	same.Definition = w.entry.Definition
	return same.encoded() == w.base.encoded()
}

func (w *Writer) register(r *Registry) error {
	// A write that is retried after it succeeded, or a recovered registry, lists this generation already.
	if r.Has(w.entry) {
		return nil
	}
	if w.isOvertaken(r) {
		return storage.ErrConflict
	}
	r.Entries = append(slices.DeleteFunc(r.Entries, func(e *Entry) bool { return e.id == w.entry.id }), w.entry)
	return nil
}

func (w *Writer) isOvertaken(r *Registry) bool {
	if namesake := r.Find(w.entry.Name); namesake != nil && namesake.id != w.entry.id {
		return true
	}
	if w.base == nil {
		return r.freeID(w.entry.Name) != w.entry.id
	}
	return !r.Has(w.base)
}

// Abort cleans up after a failure, and returns storage.ErrConflict in its place if another writer
// has changed the index, which may well be what caused it.
func (w *Writer) Abort(ctx context.Context, failure error) error {
	registry, err := w.store.Registry(ctx)
	switch {
	case err != nil || registry.Has(w.entry):
		return failure
	case w.isOvertaken(registry):
		return storage.ErrConflict
	case storage.TraitsOf(w.store.dir).ConditionalWrites:
		// Without a lock, a rival may have taken up these segments, and a commit may still land.
		return failure
	}
	// What cannot be removed now is garbage to a later sweep.
	if w.entry.manifest != "" {
		_ = w.store.files.Remove(ctx, w.store.path(w.entry.id, w.entry.manifest))
	}
	for _, path := range w.written {
		_ = w.store.files.Remove(ctx, path)
	}
	if w.base == nil {
		_ = w.store.files.Remove(ctx, w.store.folder(w.entry.id))
	}
	return failure
}
