package hindex

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/storage"
)

// An update has to mend damage, but should not read a sound index to learn that there is none.
// So it verifies the segments only if there is a sign of trouble:
//
//   - A manifest's name ends in a stamp of what a listing said of its segments. Whatever removes,
//     cuts or writes to one of them breaks the stamp.
//   - Decay on the disk changes no listing. The reader that meets it leaves a flag beside the manifest.
//
// No answer rests on either, since a probe verifies what it reads.

// folderListing is the files in the folder of an index, by name.
type folderListing map[string]storage.Identity

// stampedSuffix returns how the name of a manifest with these segments ends.
func (l folderListing) stampedSuffix(segments []*segment) string {
	digest := xxhash.New()
	for _, s := range storedFiles(segments) {
		id := l[s.name]
		if id.ETag != "" {
			id.ModTime, id.ChangeTime = 0, 0
		}
		_, _ = fmt.Fprintln(digest, s.name, id.Size, id.ModTime, id.ChangeTime, id.ETag)
	}
	return fmt.Sprintf("-%016x%s", digest.Sum64(), manifestSuffix)
}

// showsNoDamage reports whether there is no sign of damage to the segments of ix.
func (l folderListing) showsNoDamage(ix *Index) bool {
	_, flagged := l[ix.manifest+flagSuffix]
	return !flagged && strings.HasSuffix(ix.manifest, l.stampedSuffix(ix.segments))
}

// isTiny reports whether every update verifies ix, whatever the signs.
func (ix *Index) isTiny(ctx context.Context) bool {
	size := 0
	for _, s := range ix.segments {
		size += s.wholeSize()
	}
	return size <= tuning.From(ctx).NegligibleBytes
}

// flagDamage makes the next update verify ix, if err says that a segment is corrupt.
// A reader may lack the right to write, and has the damage to report either way.
func (ix *Index) flagDamage(ctx context.Context, err error) {
	if !errors.Is(err, fault.ErrCorrupt) || ix.isTiny(ctx) {
		return
	}
	files, flag := ix.store.files, ix.store.path(ix.id, ix.manifest+flagSuffix)
	if _, err := files.Stat(ctx, flag); err != nil {
		_ = files.WriteFile(ctx, flag, nil)
	}
}

// DiscardDamaged leaves the files of damaged segments out of Stored. It must come before Keep.
func (w *Writer) DiscardDamaged(ctx context.Context) error {
	if w.old == nil {
		return nil
	}
	isTiny := w.old.isTiny(ctx)
	if w.trusted && !isTiny {
		return nil
	}
	err := w.dropDamaged(func(s *segment) error {
		if w.isFresh(s) {
			return nil
		}
		return s.verify(ctx, w.store.files)
	})
	if err != nil {
		return err
	}
	// A new stamp spares the next update this work.
	w.untouched = w.untouched && isTiny
	w.trusted = true
	return nil
}

// dropDamaged leaves out the segments in which check finds damage.
func (w *Writer) dropDamaged(check func(*segment) error) error {
	var sound []*segment
	for _, s := range w.segments {
		switch err := check(s); {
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
