package storage

import (
	"context"
	"errors"

	"github.com/minisql/minisql/internal/base/work"
)

// Validator tells whether a view would come out the same again, without making it.
//
// It has the identities of all folders, and of the files that were examined rather than recalled. Each had settled
// when it was taken. If each is still the same, then none changed until the first was looked at again,
// so the listings are those of that instant.
type Validator struct {
	store   Store
	threads int
	seen    []sighting
	hot     []sighting
}

type sighting struct {
	path     string
	identity Identity
}

// Validator returns the witness of a settled view, or nil if something in it changed too lately to tell.
func (v *View) Validator() *Validator {
	if len(v.folders) == 0 || v.incomplete {
		return nil
	}
	w := &Validator{store: v.store, threads: v.threads}
	var files []sighting
	for _, f := range v.folders {
		if !f.isAsFirstRead() {
			return nil
		}
		w.seen = append(w.seen, sighting{f.path, f.identity})
		examined := f.entries
		if f.recalled {
			examined = f.examined
		}
		for _, entry := range examined {
			if entry.Dir {
				continue
			}
			if !entry.settledBy(v.started) {
				return nil
			}
			files = append(files, sighting{Join(f.path, entry.Name), entry.Identity})
		}
		for name, file := range f.hot {
			if file.identity.Size > 0 {
				w.hot = append(w.hot, sighting{Join(f.path, name), file.identity})
			}
		}
	}
	w.seen = append(w.seen, files...)
	return w
}

// Size returns about how many bytes the witness takes.
func (w *Validator) Size() (bytes int) {
	const bytesOfSighting = 64
	for _, s := range w.seen {
		bytes += bytesOfSighting + len(s.path)
	}
	return bytes
}

var errMoved = errors.New("the identity has changed")

// IsValid reports whether nothing has changed. Like a view, it pins the files that changed lately.
func (w *Validator) IsValid(ctx context.Context) bool {
	const sightingsPerTask = 256
	tasks := (len(w.seen) + sightingsPerTask - 1) / sightingsPerTask
	err := work.Each(ctx, tasks, w.threads, func(task int) error {
		from := task * sightingsPerTask
		for _, s := range w.seen[from:min(from+sightingsPerTask, len(w.seen))] {
			now, err := w.store.Stat(ctx, s.path)
			if err != nil || now.Identity != s.identity {
				return errMoved
			}
		}
		return nil
	})
	if err != nil {
		return false
	}
	for _, s := range w.hot {
		if Pin(ctx, s.path, s.identity) != s.identity {
			return false
		}
	}
	return true
}
