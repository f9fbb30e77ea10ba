package storage

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
)

// ErrOutside is the cause of an error about a path that a confined store refuses. It is an fs.ErrPermission.
var ErrOutside error = outsideError{}

type outsideError struct{}

func (outsideError) Error() string { return "only paths inside the warehouse may be read" }

func (outsideError) Is(target error) bool { return target == fs.ErrPermission }

// confined checks each path that is read.
type confined struct {
	Store
	root string
}

// Confine returns a store that reads only below root, wherever symbolic links lead.
// It does not guard against someone who changes those links while it reads.
func Confine(store Store, root string) Store { return confined{store, root} }

func (c confined) check(path string) error {
	if c.holds(path) {
		return nil
	}
	return fault.InFile(fault.New(fault.ErrInvalid, "%w", ErrOutside), path)
}

func (c confined) holds(path string) bool {
	// Local paths are clean by now, but an object store, or a proxy before it, may go up at a "..".
	if slices.Contains(strings.Split(path, "/"), "..") {
		return false
	}
	_, isInside := Within(c.root, path)
	if !TraitsOf(c.root).Mounted {
		return isInside
	}
	root, err := filepath.EvalSymlinks(c.root)
	if err != nil {
		return isInside // nothing can be read there, and trying says why
	}
	_, isInsideTarget := Within(root, path)
	// A path that is plainly outside is not looked at, so that the answer tells nothing about it.
	if !isInside && !isInsideTarget {
		return false
	}
	target, err := filepath.EvalSymlinks(existingPart(path))
	_, isInside = Within(root, target)
	return err == nil && isInside
}

// existingPart returns the longest start of an absolute path at which there is something, if only a link.
func existingPart(path string) string {
	if _, err := os.Lstat(path); err == nil {
		return path
	}
	part := "/"
	for name := range strings.SplitSeq(path, "/") {
		longer := filepath.Join(part, name)
		if _, err := os.Lstat(longer); err != nil {
			break
		}
		part = longer
	}
	return part
}

func (c confined) List(ctx context.Context, dir string, options ListOptions) ([]Entry, error) {
	if err := c.check(dir); err != nil {
		return nil, err
	}
	return c.Store.List(ctx, dir, options)
}

func (c confined) Stat(ctx context.Context, path string) (Entry, error) {
	if err := c.check(path); err != nil {
		return Entry{}, err
	}
	return c.Store.Stat(ctx, path)
}

func (c confined) Open(ctx context.Context, path string, want Identity) (File, error) {
	if err := c.check(path); err != nil {
		return nil, err
	}
	return c.Store.Open(ctx, path, want)
}

func (c confined) ReadFile(ctx context.Context, path string) ([]byte, string, error) {
	if err := c.check(path); err != nil {
		return nil, "", err
	}
	return c.Store.ReadFile(ctx, path)
}

func (c confined) Map(path string) ([]byte, func() error, error) {
	if err := c.check(path); err != nil {
		return nil, nil, err
	}
	return c.Store.Map(path)
}
