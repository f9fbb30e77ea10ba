package storage

import (
	"context"
	"errors"

	"github.com/minisql/minisql/internal/base/work"
)

// Validator tells whether a view would come out the same again, without making it.
//
// It has the identities of all folders, and of the files that were examined rather than taken from a stored listing.
// Each had settled when it was taken. If each is still the same, then none changed until the first was looked
// at again, so the listings are those of that instant.
type Validator struct {
	store   Store
	threads int
	seen    []pathIdentity
	hot     []pathIdentity
}

type pathIdentity struct {
	path     string
	identity Identity
}

// Validator returns the Validator of a settled view, or nil if something in it changed too lately to tell.
func (v *View) Validator() *Validator {
	if len(v.folders) == 0 || v.incomplete {
		return nil
	}
	validator := &Validator{store: v.store, threads: v.threads}
	var files []pathIdentity
	for _, f := range v.folders {
		if !f.isAsFirstRead() {
			return nil
		}
		validator.seen = append(validator.seen, pathIdentity{f.path, f.identity})
		examined := f.entries
		if f.isStored {
			examined = f.examined
		}
		for _, entry := range examined {
			if entry.Dir {
				continue
			}
			if !entry.settledBy(v.started) {
				return nil
			}
			files = append(files, pathIdentity{Join(f.path, entry.Name), entry.Identity})
		}
		for name, file := range f.hot {
			if file.identity.Size > 0 {
				validator.hot = append(validator.hot, pathIdentity{Join(f.path, name), file.identity})
			}
		}
	}
	validator.seen = append(validator.seen, files...)
	return validator
}

// Size returns about how many bytes the validator takes.
func (v *Validator) Size() (bytes int) {
	const bytesPerPath = 64
	for _, s := range v.seen {
		bytes += bytesPerPath + len(s.path)
	}
	return bytes
}

var errMoved = errors.New("the identity has changed")

// IsValid reports whether nothing has changed. Like a view, it pins the files that changed lately.
func (v *Validator) IsValid(ctx context.Context) bool {
	const pathsPerTask = 256
	tasks := (len(v.seen) + pathsPerTask - 1) / pathsPerTask
	err := work.Each(ctx, tasks, v.threads, func(task int) error {
		from := task * pathsPerTask
		for _, s := range v.seen[from:min(from+pathsPerTask, len(v.seen))] {
			now, err := v.store.Stat(ctx, s.path)
			if err != nil || now.Identity != s.identity {
				return errMoved
			}
		}
		return nil
	})
	if err != nil {
		return false
	}
	for _, s := range v.hot {
		if Pin(ctx, s.path, s.identity) != s.identity {
			return false
		}
	}
	return true
}
